"""Putting a source into the store, whole or not at all, and taking it out."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

import numpy as np

from ontokin.catalog.opened import Opened, OpenSource
from ontokin.catalog.sources import Catalog
from ontokin.errors import BadInputError, LimitError, OntokinError
from ontokin.language.models import mostly_foreign
from ontokin.schema.graph import IS_A, Holding
from ontokin.schema.identifiers import split_camel_case
from ontokin.schema.records import Edge, Generation, Live, Ontology, Properties
from ontokin.schema.results import Changes, ImportReport
from ontokin.store import generations, staging
from ontokin.store.links import Carried
from ontokin.store.snapshots import Digest
from ontokin.store.writer import Writer
from ontokin.taxonomy.index import Index, Outline

MAX_ID_LENGTH = 1_000
_NAME = re.compile(r"\w[\w.-]{0,63}")


@dataclass(frozen=True)
class Staged:
    """A source that is written but not yet seen, for whatever must be ready when it is."""

    writer: Writer
    live: Live
    old: Generation | None
    new: OpenSource
    element_ids: Sequence[str]  # in the index's order


def check_name(name: str) -> None:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise BadInputError(
            f"{name!r} can't be a name.", "Use up to 64 letters, digits, dots, hyphens and underscores."
        )


def check_ids(ids: Iterable[str]) -> None:
    """Neo4j can't index a much longer one, and would say so only in the middle of a switch."""
    if len(longest := max(ids, key=len)) > MAX_ID_LENGTH:
        raise LimitError(f"The id {longest[:60]}... has over {MAX_ID_LENGTH:,} characters.", "Shorten it.")


def load(
    catalog: Catalog, name: str, ontology: Ontology, origin: Sequence[str], before_switch: Callable[[Staged], Carried]
) -> ImportReport:
    check_ids(concept.id for concept in ontology.concepts)
    with catalog.progress.step("Numbering"):
        outline = Outline.build(ontology.concepts, ontology.edges)
    previous = None
    with suppress(OntokinError):  # an import is also the cure for a source that was edited into a mess
        previous = catalog.source(name).index if name in catalog.generations() else None
    with catalog.writing() as (writer, live), ThreadPoolExecutor(1) as pool:
        old = live.get((Holding.SOURCE, name))
        new = live.begin(Holding.SOURCE, name, origin=list(origin), conventions=ontology.conventions)
        new.english = _is_english(ontology)
        compiling = pool.submit(Index.build, outline)  # while the server is busy
        element_ids = _stage_nodes(writer, new, outline, ontology, digest := Digest())
        digest.add_rows(edge[:3] for edge in ontology.edges)
        with catalog.progress.step("Writing relations", len(ontology.edges)) as advance:
            by_id = {concept.id: element for concept, element in zip(outline.concepts, element_ids, strict=True)}
            edges = (
                Edge(by_id[start], name, by_id[end], kind, details)
                for start, name, end, kind, details in ontology.edges
            )
            staging.add_edges(writer, new, edges, advance)
        index = compiling.result()
        seal = catalog.vouch(new, index, str(digest))
        relinked = before_switch(Staged(writer, live, old, Opened(new, index, seal), element_ids))
        with catalog.progress.step("Switching over"):
            carried = generations.switch(writer, old, new) + relinked
        if carried.structural:
            catalog.doubt(new)
    if carried.structural:
        catalog.source(name)  # users' own links between concepts count in the numbers
    return ImportReport(
        source=name,
        concepts=len(index),
        relations=len(ontology.edges),
        kinds=dict(Counter(str(concept.kind) for concept in ontology.concepts).most_common()),
        obsolete=int(index.obsolete.sum()),
        skipped=dict(ontology.skipped.counts.most_common()),
        examples=ontology.skipped.examples,
        cycles=_cycles(index),
        changes=_changes(previous, index, carried) if old and previous else None,
    )


def remove(catalog: Catalog, name: str | None, holding: Holding) -> int:
    """Returns how many relationships from other nodes went with it."""
    key = catalog.generation(name, holding).key
    with catalog.writing() as (writer, live), catalog.progress.step(f"Removing {key[1]}"):
        for profiles in live.holding(Holding.PROFILES).values():
            if (Holding.SOURCE, profiles.source) == key:
                catalog.progress.note(f"Its profile set {profiles.name} goes with it.")
        return generations.switch(writer, live[key], None).dropped if key in live else 0


def _stage_nodes(
    writer: Writer, generation: Generation, outline: Outline, ontology: Ontology, digest: Digest
) -> list[str]:
    def concepts() -> Iterator[Properties]:
        for concept, (number, depth, cover) in zip(outline.concepts, outline.placements(), strict=True):
            properties = concept.properties()
            properties.update(source=generation.name, number=number, depth=depth, cover=cover)
            digest.add_concept(properties)
            yield properties

    keys = {key for node in (*ontology.concepts, *ontology.resources) for key in node.details}
    keys |= {key for edge in ontology.edges for key in edge.details}
    staging.begin(writer, generation, outline.relations.types, keys)
    resources = [resource.properties() | {"source": generation.name} for resource in ontology.resources]
    with writer.progress.step("Writing concepts", len(outline.concepts) + len(resources)) as advance:
        staging.add_nodes(writer, generation, "OntokinResource", resources, len(resources), advance)
        return staging.add_nodes(writer, generation, "OntokinTerm", concepts(), len(outline.concepts), advance)


def _is_english(ontology: Ontology) -> bool:
    """By the labels' language tag where there is one, and else by a sample of the texts."""
    conventions = ontology.conventions
    if language := conventions.label_key.partition("@")[2] or conventions.language:
        return language.lower().partition("-")[0] == "en"
    sample = ontology.concepts[:: len(ontology.concepts) // 60 + 1]
    texts = [f"{split_camel_case(concept.label)} {concept.definition or ''}" for concept in sample]
    return not mostly_foreign([" ".join(texts[start : start + 6]) for start in range(0, len(texts), 6)], 0.5)


def _cycles(index: Index) -> list[list[str]]:
    """Those that is-a edges help to make. Plain equivalences are meant, and need no report."""
    child, parent = index.relations.of_types({IS_A})
    leader = index.hierarchy.leader
    looped = set(leader[child[leader[child] == leader[parent]]].tolist())
    return [[index.ids[member] for member in members] for members in index.hierarchy.cycles() if members[0] in looped]


def _changes(old: Index, new: Index, carried: Carried) -> Changes:
    old_ids, new_ids = old.ids.tolist(), new.ids.tolist()
    position = dict(zip(new_ids, count(), strict=False))
    now = np.array([position.get(name, -1) for name in old_ids], np.int64)
    kept = np.zeros(len(new), bool)
    kept[now[now >= 0]] = True
    (old_child, old_parent), (child, parent) = old.relations.of_types({IS_A}), new.relations.of_types({IS_A})
    width = len(new) + 1
    differing = np.setxor1d(now[old_child] * width + now[old_parent] + 1, child.astype(np.int64) * width + parent + 1)
    moved = np.unique(differing[differing >= 0] // width)
    return Changes(
        added=[new_ids[place] for place in np.flatnonzero(~kept).tolist()],
        removed=[old_ids[place] for place in np.flatnonzero(now < 0).tolist()],
        moved=[new_ids[place] for place in moved[kept[moved]].tolist()],
        links_kept=carried.kept,
        links_dropped=carried.dropped,
    )
