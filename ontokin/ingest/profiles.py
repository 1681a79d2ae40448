"""Storing a profile set, or applying the difference to the set of that name."""

from collections import defaultdict
from functools import cache, partial

from ontokin.catalog import lookup
from ontokin.catalog.opened import OpenSource
from ontokin.catalog.profiles import Profiles
from ontokin.catalog.session import WriteSession
from ontokin.catalog.sources import Catalog
from ontokin.collector import collector_paused
from ontokin.errors import BadInputError
from ontokin.files.inputs import Input
from ontokin.files.paths import PathLike
from ontokin.ingest import loading, origins, removal
from ontokin.ingest.formats import annotations
from ontokin.ingest.updates import merging
from ontokin.ingest.updates.plan import Policy
from ontokin.ingest.updates.stored import Stored
from ontokin.schema.graph import ANNOTATED_WITH, Holding
from ontokin.schema.records import Edge, Generation, Omissions, Properties, now
from ontokin.schema.releases import Release
from ontokin.schema.results import ProfileReport
from ontokin.store import baselines, concepts, generations, staging
from ontokin.store.pending import Change
from ontokin.store.writer import Writer


@collector_paused()
def add(
    catalog: Catalog, path: PathLike, name: str, source_name: str | None, prefix: str | None, policy: Policy
) -> ProfileReport:
    loading.check_name(name)
    file = Input.open(path)
    rows, first_in_doubt = annotations.read(file)
    source = lookup.choose_source(catalog, source_name, (row.term for row in rows[first_in_doubt:]))
    concept_of = cache(partial(_concept, source))
    skipped, labels, members = Omissions(), dict[str, str](), defaultdict[str, dict[str, None]](dict)
    for row in rows[first_in_doubt and concept_of(rows[0].term) is None :]:
        if prefix and not row.profile.casefold().startswith(prefix.casefold()):
            skipped.add(f"rows of profiles that don't start with {prefix}", row.profile)
        elif row.negated:
            skipped.add("negated rows", f"{row.profile} {row.term}")
        elif (concept := concept_of(row.term)) is None:
            skipped.add(f"rows whose term {source.name} doesn't have", row.term)
        else:
            labels.setdefault(row.profile, row.label or row.profile)
            members[row.profile][concept] = None
    if not members:
        reasons = "".join(
            f" {count:,} {kind}, such as {skipped.examples[kind]}." for kind, count in skipped.counts.items()
        )
        raise BadInputError(f"{file.name} gives no profile.{reasons}", "Check the file, and import its ontology first.")
    profiles = [{"set": name, "id": profile, "label": label} for profile, label in labels.items()]
    edges = [Edge(profile, ANNOTATED_WITH, term) for profile, terms in members.items() for term in terms]
    origin, kept = [origins.shown(str(path))], []
    with catalog.writing() as session:
        source.still_in(session.live)
        old = session.live.get((Holding.PROFILES, name))
        if old and old.source == source.name:
            new = old.successor(origin=origin, imported_at=now())
            kept = _update(session, old, new, source, Release.of(profiles, edges), policy)
        else:
            if old:  # of another source's concepts, so nothing in it can stay
                removal.check_nothing_is_lost(session, old, [], policy.force)
            new = session.live.begin(Holding.PROFILES, name, source=source.name, origin=origin)
            _stage(session.writer, new, source, profiles, edges)
            generations.switch(session.writer, [old] if old else [], [new])
            session.mark_fresh(new, Profiles.build(labels, {one: list(terms) for one, terms in members.items()}))
    return ProfileReport(name, source.name, len(profiles), len(edges), dict(skipped.counts), skipped.examples, kept)


def _stage(writer: Writer, new: Generation, source: OpenSource, profiles: list[Properties], edges: list[Edge]) -> None:
    staging.begin(writer, new, [ANNOTATED_WITH], ["set"])
    ends = concepts.element_ids(writer.connection, source.generation, {edge.end for edge in edges})
    with writer.progress.step("Writing profiles", len(profiles) + len(edges)) as advance:
        elements = staging.add_nodes(writer, new, new.permanent, profiles, len(profiles), advance)
        starts = {profile["id"]: element for profile, element in zip(profiles, elements, strict=True)}
        links = (edge._replace(start=starts[edge.start], end=ends[edge.end]) for edge in edges)
        staging.add_edges(writer, new, links, advance)
    baselines.stage(writer, new, list(baselines.pages_of(Release.of(profiles, edges), new.permanent)))


def _update(
    session: WriteSession, old: Generation, new: Generation, source: OpenSource, release: Release, policy: Policy
) -> list[str]:
    """Returns the ids of the profiles that the file lacks, but that stay for what is attached to them."""
    connection = session.writer.connection
    with session.writer.progress.step(f"Comparing with {old.name}"):
        ends = concepts.element_ids(connection, source.generation, source.index.ids.tolist())
        stored = Stored(connection, old, old.permanent, link_ends=ends)
        baseline, is_guessed = stored.baseline(release)
        if not is_guessed:
            _follow_merges(baseline, release, source)
        plan = merging.make_plan(stored, baseline, is_guessed, release, {}, policy)
    if plan.clashes and not (policy.prefer or policy.discard_edits):
        raise plan.refusal()
    if not plan.changes_nodes and not plan.baseline_changed:
        generations.note_import(session.writer, old, new)
        return []
    with session.writer.progress.step("Writing the changes"):
        change = Change(session.writer, session.live, old.name)
        plan.stage(change, [old.visible, old.permanent, old.label])
        change.put_record(old, new)
        change.commit()
    return plan.kept


def _follow_merges(baseline: Release, release: Release, source: OpenSource) -> None:
    """Imports of the source have moved the links to merged concepts since the baseline was recorded."""
    current_id = cache(partial(_concept, source, ids_only=True))
    for profile in filter(baseline.__contains__, release.differing_from(baseline)):
        entry = baseline[profile]
        links = {(name, current_id(end) or end, rest): facts for (name, end, rest), facts in entry.links.items()}
        baseline[profile] = entry._replace(links=links)


def _concept(source: OpenSource, term: str, ids_only: bool = False) -> str | None:
    senses = lookup.find(source, term)
    return source.index.ids[senses.concepts[0]] if senses and not (ids_only and senses.word) else None
