"""Bringing a stored source up to a new release, with its numbers, vectors and mentions, in one change."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ontokin.catalog.opened import Opened
from ontokin.catalog.session import WriteSession
from ontokin.catalog.sources import Catalog
from ontokin.catalog.vectors import VectorFile
from ontokin.errors import WouldLoseDataError
from ontokin.ingest import embedding, mentions
from ontokin.ingest.updates import differences, merging, repairs
from ontokin.ingest.updates.plan import Plan, Policy
from ontokin.ingest.updates.stored import Stored
from ontokin.language.models import Encoders
from ontokin.schema.graph import RESOURCE, Holding
from ontokin.schema.records import Concept, Generation, Ontology, Properties
from ontokin.schema.releases import Release
from ontokin.schema.results import Changes
from ontokin.store import concepts, generations, snapshots
from ontokin.store.connection import Connection
from ontokin.store.pending import Change
from ontokin.store.snapshots import Snapshot
from ontokin.taxonomy.index import Index, Outline

_MOST_ENCODED_ASIDE = 2_000  # Ctrl-C would wait for a thread that encoded more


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
    if old.conventions == new.conventions and not update.concepts.changes_nodes:
        if any(plan.changes_nodes or plan.baseline_changed for plan in plans):
            change = Change(session.writer, session.live, old.name)
            _stage(update, change, old)
            change.put_record(old, replace(new, token=old.token))  # no concept changes, so the caches stay true
            change.commit()
        else:
            generations.note_import(session.writer, old, new)
        return update.changes, None
    return update.changes, _change_concepts(catalog, encoders, session, update, new)


def _change_concepts(
    catalog: Catalog, encoders: Encoders, session: WriteSession, update: Update, new: Generation
) -> Index:
    old, plan = session.live[new.key], update.concepts
    reworded = _reworded(plan)
    with ThreadPoolExecutor(2) as pool:  # the encoder and the server work while Python does
        encode: Callable[[], list[VectorFile]] = partial(embedding.with_new_texts, catalog, encoders, old, reworded)
        if len(reworded) <= _MOST_ENCODED_ASIDE:
            encode = pool.submit(encode).result
        with catalog.progress.step("Numbering"):
            snapshot = snapshots.take(session.writer.connection, old)
            outline = _renumber(plan, snapshot)
            change = Change(session.writer, session.live, old.name)
            staging = pool.submit(_stage, update, change, old)
            index = Index.build(outline)
            source = Opened(new, index, session.mark_fresh(new, index, snapshot.digest))
        with catalog.progress.step("Writing the changes"):
            made = staging.result()
        vectors = encode()
    by_id = {str(row[0]): made.get(one, one) for one, row in zip(snapshot.elements, snapshot.rows, strict=True)}
    elements = [by_id[concept.id] for concept in outline.concepts]
    if vectors:
        imported = (concept.id for concept in reworded if concept.id not in plan.stored.users_own)
        nodes = plan.stored.nodes
        hashes = {one: nodes[one].properties.get("embedding_of") if one in nodes else None for one in imported}
        embedding.update(catalog, change, source, vectors, elements, hashes)
    changed = _with_other_senses(plan, reworded, index)
    for collection in session.live.holding(Holding.COLLECTION).values():
        if old.name in collection.tagged_with:
            mentions.update(catalog, encoders, change, collection, source, elements, changed)
    change.put_record(old, new)
    with catalog.progress.step("Switching over"):
        change.commit()
    if plan.links_moved:
        for profiles in session.live.holding(Holding.PROFILES).values():
            if profiles.source == old.name:
                session.invalidate(profiles)
    if plan.stored.users_own:  # whether they still belong to the source depends on their links
        session.invalidate(new)
    return index


def _stage(update: Update, change: Change, source: Generation) -> dict[str, str]:
    """Returns the element ids of the new concepts, by their stand-ins."""
    for properties in (*update.concepts.created.values(), *update.resources.created.values()):
        properties["source"] = source.name
    update.resources.stage(change, [RESOURCE, source.label])
    return update.concepts.stage(change, [source.visible, source.permanent, source.label])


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


def _reworded(plan: Plan) -> list[Concept]:
    """The concepts that get other values, as they will be."""
    nodes = plan.stored.nodes
    updated = (nodes[plan.stored.ids[element]].properties | values for element, values in plan.updates.items())
    return [Concept.from_properties(properties) for properties in (*plan.created.values(), *updated)]


def _with_other_senses(plan: Plan, reworded: list[Concept], index: Index) -> set[int]:
    """The concepts that may now fit a sentence better or worse, which depends on their texts and their parents'."""
    starts = [link.start for link in plan.new_links] + [link.start for link in plan.deleted_links.values()]
    ids = {concept.id for concept in reworded}
    texts = np.array([index.positions[one] for one in ids if one in index.positions], np.int64)
    relinked = (index.positions[one] for one in map(plan.id_of, starts) if one in index.positions)
    return {*texts.tolist(), *index.hierarchy.children.gather(texts)[1].tolist(), *relinked}
