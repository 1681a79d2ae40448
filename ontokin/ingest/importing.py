"""An import from start to end, and its dry run."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from ontokin.catalog.sources import Catalog
from ontokin.collector import collector_paused
from ontokin.errors import BadInputError
from ontokin.ingest import loading, origins, reading
from ontokin.ingest.updates import differences
from ontokin.ingest.updates import sources as updates
from ontokin.ingest.updates.plan import Policy
from ontokin.language.models import Encoders, mostly_foreign
from ontokin.schema.graph import IS_A, Holding
from ontokin.schema.identifiers import split_camel_case
from ontokin.schema.records import Ontology, now
from ontokin.schema.releases import Release
from ontokin.schema.results import ImportPreview, ImportReport
from ontokin.taxonomy.index import Index, Outline


class Incoming(NamedTuple):
    name: str
    ontology: Ontology
    origin: list[str]


@collector_paused()
def read(catalog: Catalog, given: Sequence[Any], name: str | None, options: reading.Options) -> Incoming:
    inputs = [os.fspath(one) if isinstance(one, os.PathLike) else one for one in given]
    if not inputs or not all(isinstance(one, str) or hasattr(one, "namespaces") for one in inputs):
        raise BadInputError("There is nothing to import.", "Give paths, URLs, short names or rdflib graphs.")
    if name is None and not isinstance(inputs[0], str):
        raise BadInputError("A graph has no file name to call the source by.", "Pass name=.")
    chosen = origins.default_name(inputs[0]) if name is None else name
    loading.check_name(chosen)
    ontology = reading.read(inputs, options, catalog.progress)
    loading.check_ids(concept.id for concept in ontology.concepts)
    return Incoming(
        chosen, ontology, [origins.shown(one) if isinstance(one, str) else "rdflib.Graph" for one in inputs]
    )


@collector_paused()
def run(
    catalog: Catalog,
    encoders: Encoders,
    given: Sequence[Any],
    name: str | None,
    options: reading.Options,
    policy: Policy,
) -> ImportReport:
    name, ontology, origin = read(catalog, given, name, options)
    facts: dict[str, Any] = {"origin": origin, "conventions": ontology.conventions, "english": _is_english(ontology)}
    changes, index = None, None
    with catalog.writing() as session:
        if old := session.live.get((Holding.SOURCE, name)):
            new = old.successor(imported_at=now(), **facts)
            changes, index = updates.apply(catalog, encoders, session, ontology, new, policy)
        else:
            new = session.live.begin(Holding.SOURCE, name, **facts)
            index = loading.load(catalog, encoders, session, ontology, new)
    return ImportReport(**_summary(name, ontology, index or catalog.source(name).index), changes=changes)


@collector_paused()
def preview(
    catalog: Catalog, given: Sequence[Any], name: str | None, options: reading.Options, policy: Policy
) -> ImportPreview:
    name, ontology, _ = read(catalog, given, name, options)
    summary = _summary(name, ontology, Index.build(Outline.build(ontology.concepts, ontology.edges)))
    old = catalog.generations().get(name)
    if old is None:
        changes = differences.compare(Release(), Release.of_concepts(ontology.concepts), {})
        return ImportPreview(**vars(changes), **summary, refusal=None)
    with catalog.progress.step(f"Comparing with {name}"), catalog.reading(old) as connection:
        update = updates.prepare(connection, old, ontology, policy)
    refusal = None if update.refusal is None else str(update.refusal)
    return ImportPreview(**vars(update.changes), **summary, refusal=refusal)


def _summary(name: str, ontology: Ontology, index: Index) -> dict[str, Any]:
    return {
        "source": name,
        "concepts": len(ontology.concepts),
        "relations": len(ontology.edges),
        "kinds": dict(Counter(str(concept.kind) for concept in ontology.concepts).most_common()),
        "obsolete": sum(concept.obsolete for concept in ontology.concepts),
        "skipped": dict(ontology.skipped.counts.most_common()),
        "examples": ontology.skipped.examples,
        "cycles": _cycles(index),
    }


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
