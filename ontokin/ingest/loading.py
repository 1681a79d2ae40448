"""Putting a new source into the store, whole or not at all."""

import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from ontokin.catalog.opened import Opened
from ontokin.catalog.session import WriteSession
from ontokin.catalog.sources import Catalog
from ontokin.errors import BadInputError, LimitError
from ontokin.ingest import mentions
from ontokin.language.models import Encoders
from ontokin.schema.graph import RESOURCE
from ontokin.schema.records import Edge, Generation, Ontology, Properties
from ontokin.schema.releases import Release
from ontokin.store import baselines, generations, staging
from ontokin.store.snapshots import Digest
from ontokin.store.writer import Writer
from ontokin.taxonomy.index import Index, Outline

MAX_ID_LENGTH = 1_000
_NAME = re.compile(r"\w[\w.-]{0,63}")


def check_name(name: str) -> None:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise BadInputError(
            f"{name!r} can't be a name.", "Use up to 64 letters, digits, dots, hyphens and underscores."
        )


def check_ids(ids: Iterable[str]) -> None:
    """Neo4j can't index a much longer one, and would say so only in the middle of a switch."""
    if len(longest := max(ids, key=len)) > MAX_ID_LENGTH:
        raise LimitError(f"The id {longest[:60]}... has over {MAX_ID_LENGTH:,} characters.", "Shorten it.")


def load(catalog: Catalog, encoders: Encoders, session: WriteSession, ontology: Ontology, new: Generation) -> Index:
    writer = session.writer
    with catalog.progress.step("Numbering"):
        outline = Outline.build(ontology.concepts, ontology.edges)
    with ThreadPoolExecutor(1) as pool:  # works while the server is busy
        compiling = pool.submit(Index.build, outline)
        recording = pool.submit(_baseline_pages, ontology, new)
        elements = _stage_nodes(writer, new, outline, ontology, digest := Digest())
        digest.add_rows(edge[:3] for edge in ontology.edges)
        with catalog.progress.step("Writing relations", len(ontology.edges)) as advance:
            by_id = {concept.id: element for concept, element in zip(outline.concepts, elements, strict=True)}
            edges = (
                Edge(by_id[start], name, by_id[end], kind, details)
                for start, name, end, kind, details in ontology.edges
            )
            staging.add_edges(writer, new, edges, advance)
        index = compiling.result()
        baselines.stage(writer, new, recording.result())
    source = Opened(new, index, session.mark_fresh(new, index, str(digest)))
    mentions.link_to_new_source(catalog, encoders, session, source, elements)
    with catalog.progress.step("Switching over"):
        generations.switch(writer, arriving=[new])
    return index


def _baseline_pages(ontology: Ontology, generation: Generation) -> list[Properties]:
    return [
        *baselines.pages_of(Release.of_concepts(ontology.concepts, ontology.edges), generation.permanent),
        *baselines.pages_of(Release.of_concepts(ontology.resources), RESOURCE),
    ]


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
        staging.add_nodes(writer, generation, RESOURCE, resources, len(resources), advance)
        return staging.add_nodes(writer, generation, generation.permanent, concepts(), len(outline.concepts), advance)
