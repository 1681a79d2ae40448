"""Storing a profile set, and keeping it attached when its source is imported again."""

from collections import defaultdict
from functools import cache, partial

from ontokin.catalog import lookup
from ontokin.catalog.opened import OpenSource
from ontokin.catalog.profiles import Profiles
from ontokin.catalog.sources import Catalog
from ontokin.errors import BadInputError
from ontokin.files.inputs import Input
from ontokin.files.paths import PathLike
from ontokin.ingest import loading, origins
from ontokin.ingest.formats import annotations
from ontokin.schema.graph import ANNOTATED_WITH, Holding
from ontokin.schema.records import Edge, Omissions
from ontokin.schema.results import ProfileReport
from ontokin.store import concepts, generations, profiles, staging
from ontokin.store.links import Carried


def add(catalog: Catalog, path: PathLike, name: str, source_name: str | None, prefix: str | None) -> ProfileReport:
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
    compiled = Profiles.build(labels, {profile: list(terms) for profile, terms in members.items()})
    with catalog.writing() as (writer, live):
        current = source.still_in(live)
        new = live.begin(Holding.PROFILES, name, source=source.name, origin=[origins.shown(str(path))])
        staging.begin(writer, new, [ANNOTATED_WITH], ["set"])
        ends = concepts.element_ids(writer.connection, current, compiled.terms.tolist())
        with catalog.progress.step("Writing profiles", len(members) + len(compiled.members.values)) as advance:
            nodes = ({"set": name, "id": profile, "label": labels[profile]} for profile in members)
            elements = staging.add_nodes(writer, new, new.permanent, nodes, len(members), advance)
            pairs = zip(elements, members.values(), strict=True)
            edges = (Edge(start, ANNOTATED_WITH, ends[term]) for start, terms in pairs for term in terms)
            staging.add_edges(writer, new, edges, advance)
        if not generations.switch(writer, live.get(new.key), new).kept:
            catalog.vouch(new, compiled)
    counts = len(members), len(compiled.members.values)
    return ProfileReport(name, source.name, *counts, dict(skipped.counts), skipped.examples)


def relink(catalog: Catalog, staged: loading.Staged) -> Carried:
    """An annotation follows its concept, or what replaced that."""
    carried, index = Carried(), staged.new.index
    concept_of = cache(partial(_concept, staged.new, ids_only=True))
    for generation in staged.live.holding(Holding.PROFILES).values():
        if staged.old and generation.source == staged.old.name:
            links = profiles.read_own_links(staged.writer.connection, generation, staged.old)
            kept = [(profile, concept) for profile, term in links if (concept := concept_of(term))]
            ends = {(profile, staged.element_ids[index.positions[concept]]): None for profile, concept in kept}
            with catalog.progress.step(f"Linking the profiles of {generation.name}", len(ends)) as advance:
                edges = (Edge(profile, ANNOTATED_WITH, concept) for profile, concept in ends)
                staging.add_edges(staged.writer, staged.new.generation, edges, advance)
            catalog.doubt(generation)
            carried += Carried(len(kept), len(links) - len(kept))
    return carried


def _concept(source: OpenSource, term: str, ids_only: bool = False) -> str | None:
    senses = lookup.find(source, term)
    return source.index.ids[senses.concepts[0]] if senses and not (ids_only and senses.word) else None
