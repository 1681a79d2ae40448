"""Bringing a stored source up to a new release, with its numbers, vectors and mentions, in one change."""

from dataclasses import dataclass, replace

from ontokin.catalog.opened import Opened
from ontokin.catalog.session import WriteSession
from ontokin.catalog.sources import Catalog
from ontokin.errors import WouldLoseDataError
from ontokin.ingest import embedding, mentions
from ontokin.ingest.updates import differences, merging, repairs
from ontokin.ingest.updates.plan import Plan, Policy
from ontokin.ingest.updates.stored import Stored
from ontokin.language.models import Encoders
from ontokin.schema.graph import RESOURCE, Holding
from ontokin.schema.records import Generation, Ontology, Properties
from ontokin.schema.releases import Release
from ontokin.schema.results import Changes
from ontokin.store import concepts, generations, snapshots
from ontokin.store.connection import Connection
from ontokin.store.pending import Change
from ontokin.store.snapshots import Snapshot
from ontokin.taxonomy.index import Index, Outline


@dataclass(frozen=True)
class Update:
    """What importing a release would do. If `refusal` is set, it may not be done."""

    concepts: Plan
    resources: Plan
    changes: Changes
    refusal: WouldLoseDataError | None


def stored_concepts(connection: Connection, source: Generation) -> Stored:
    return Stored(connection, source, source.permanent, concepts.users_own(connection, source))


def prepare(connection: Connection, source: Generation, ontology: Ontology, policy: Policy) -> Update:
    """Only reads."""
    release = Release.of_concepts(ontology.concepts, ontology.edges)
    stored = stored_concepts(connection, source)
    baseline, is_guessed = stored.baseline(release)
    survivors = differences.find_survivors(baseline, release, ontology.concepts)
    plan = merging.make_plan(stored, baseline, is_guessed, release, survivors, policy)
    changes = differences.compare(baseline, plan.baseline, survivors, ignored=stored.users_own)

    described, stored = Release.of_concepts(ontology.resources), Stored(connection, source, RESOURCE)
    resources = merging.make_plan(stored, *stored.baseline(described), described, {}, policy)
    plan.clashes += resources.clashes

    refusal = None
    if not policy.force and (reason := differences.why_unrelated(baseline, release, survivors)):
        refusal = WouldLoseDataError(
            f"This doesn't look like a new release of {source.name!r}. {reason}.",
            "Nothing was changed. If the file was cut short, get it again. If it is another ontology, give it another"
            " --name. If it is right, add --force; --dry-run shows what that would change.",
        )
    elif plan.clashes and not (policy.prefer or policy.discard_edits):
        refusal = plan.refusal()
    changes = replace(changes, kept=plan.kept, links_moved=plan.links_moved, clashes=plan.clashes)
    return Update(plan, resources, changes, refusal)


def apply(
    catalog: Catalog, encoders: Encoders, session: WriteSession, ontology: Ontology, new: Generation, policy: Policy
) -> tuple[Changes, Index | None]:
    """`new` is the source's record as it will be. Returns the report, and the new index unless nothing changed."""
    old, connection = session.live[new.key], session.writer.connection
    with catalog.progress.step(f"Comparing with {old.name}"):
        update = prepare(connection, old, ontology, policy)
        if update.refusal:
            raise update.refusal
        if policy.discard_edits and repairs.restore_identities(session, old):
            update = prepare(connection, old, ontology, policy)
    plans = (update.concepts, update.resources)
    if old.conventions == new.conventions and not any(plan.changes_nodes or plan.baseline_changed for plan in plans):
        generations.note_import(session.writer, old, new)
        return update.changes, None

    with catalog.progress.step("Numbering"):
        snapshot = snapshots.take(connection, old)
        outline = _renumber(update.concepts, snapshot)
        index = Index.build(outline)
    with catalog.progress.step("Writing the changes"):
        change = Change(session.writer, session.live, old.name)
        for plan in plans:
            for properties in plan.created.values():
                properties["source"] = old.name
        update.resources.stage(change, [RESOURCE, old.label])
        made = update.concepts.stage(change, [old.visible, old.permanent, old.label])
    by_id = {str(row[0]): made.get(one, one) for one, row in zip(snapshot.elements, snapshot.rows, strict=True)}
    elements = [by_id[concept.id] for concept in outline.concepts]
    source = Opened(new, index, session.mark_fresh(new, index, snapshot.digest))
    if old.model:
        embedding.update(catalog, encoders, change, old, source, elements, _reworded(update.concepts))
    for collection in session.live.holding(Holding.COLLECTION).values():
        if old.name in collection.tagged_with:
            mentions.update(catalog, encoders, change, collection, source, elements)
    change.put_record(old, new)
    with catalog.progress.step("Switching over"):
        change.commit()
    if update.concepts.links_moved:
        # They may be profiles', or those that hold users' own concepts in the source.
        session.invalidate(new)
        for profiles in session.live.holding(Holding.PROFILES).values():
            session.invalidate(profiles)
    return update.changes, index


def _renumber(plan: Plan, snapshot: Snapshot) -> Outline:
    """Works out the source as the plan will leave it, with users' edits, and adds the changed numbers to the plan."""
    present = set(snapshot.elements)
    changed: dict[str, Properties | None] = {one: facts for one, facts in plan.updates.items() if one in present}
    snapshot.update(changed | plan.created | dict.fromkeys(plan.deleted))
    removed = ((plan.id_of(link.start), link.type, plan.id_of(link.end)) for link in plan.deleted_links.values())
    added = ((plan.id_of(link.start), link.type, plan.id_of(link.end)) for link in plan.new_links)
    snapshot.relink(removed, added)
    outline = Outline.build(snapshot.concepts(), snapshot.edges())
    placements = zip((concept.id for concept in outline.concepts), outline.placements(), strict=True)
    for reference, _, number, depth, cover in snapshot.place(placements):
        plan.update(reference, {"number": number, "depth": depth, "cover": cover})
    return outline


def _reworded(plan: Plan) -> dict[str, int | None]:
    """The imported concepts whose text may have changed, each with the hash of the text that its vector encodes."""
    found: dict[str, int | None] = {properties["id"]: None for properties in plan.created.values()}
    for concept_id, node in plan.stored.nodes.items():
        if node.element in plan.updates and concept_id not in plan.stored.users_own:
            found[concept_id] = node.properties.get("embedding_of")
    return found
