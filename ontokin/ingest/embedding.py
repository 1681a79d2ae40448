"""Storing a vector for each concept of a source, and keeping them through a re-import."""

from collections.abc import Sequence

import numpy as np

from ontokin.catalog import vectors as cached
from ontokin.catalog.shelf import Seal
from ontokin.catalog.sources import Catalog, OpenSource
from ontokin.catalog.vectors import ConceptVectors, VectorFile
from ontokin.errors import StoreError
from ontokin.language.encoder import Vectors
from ontokin.language.models import Encoders, canonical
from ontokin.schema.records import Generation
from ontokin.schema.results import EmbedReport
from ontokin.store import vectors
from ontokin.store.writer import Writer
from ontokin.taxonomy.index import Index


def embed(catalog: Catalog, encoders: Encoders, name: str, model: str | None) -> EmbedReport:
    """Encodes only what has no vector yet, and does so before it takes the writer's lock."""
    source = catalog.source(name)
    index, made = source.index, ConceptVectors(catalog, source, encoders, model and canonical(model))
    matrix = made.matrix_with(np.arange(len(index)))
    with catalog.writing() as (writer, live):
        generation = live.get(name)
        if generation is None or generation.token != source.generation.token:
            raise StoreError(f"{name!r} was replaced while it was being encoded.", "Run the command again.")
        stored = vectors.read_hashes(writer.connection, generation)
        fresh = generation.model == made.model
        if not fresh:  # until the last vector is written the source counts as having none, so models never mix
            vectors.record_model(writer, generation, None, None)
            vectors.align_indexes(writer, list(live.values()))
        hashes = index.gloss_hashes.tolist()
        places = ((element, index.positions.get(concept_id), found) for concept_id, element, found in stored)
        due = [
            (element, place)
            for element, place, found in places
            if place is not None and not (fresh and found == hashes[place])
        ]
        _store(catalog, writer, generation, VectorFile(made.model, index.gloss_hashes, matrix), due)
        vectors.align_indexes(writer, list(live.values()))
    with catalog.progress.step("Indexing the vectors"):
        vectors.await_index(catalog.database.connect(), name)
    return EmbedReport(name, made.model, len(index), made.encoded, vectors.index_name(name))


def carry_over(
    catalog: Catalog,
    encoders: Encoders,
    writer: Writer,
    old: Generation,
    new: Generation,
    index: Index,
    element_ids: Sequence[str],
) -> None:
    """An embedded source stays embedded: unchanged concepts keep their vectors, and the rest are encoded."""
    if old.model:
        made = ConceptVectors(catalog, OpenSource(new, index, Seal("", "", "")), encoders, old.model)
        made.adopt(cached.stored(catalog, old, fetch=True))
        file = VectorFile(old.model, index.gloss_hashes, made.matrix_with(np.arange(len(index))))
        _store(catalog, writer, new, file, [(element, place) for place, element in enumerate(element_ids)])


def _store(
    catalog: Catalog, writer: Writer, generation: Generation, file: VectorFile, due: list[tuple[str, int]]
) -> None:
    matrix: Vectors = file.matrix
    rows = ((element, int(file.hashes[place]), matrix[place].tolist()) for element, place in due)
    with catalog.progress.step("Storing vectors", len(due)) as advance:
        vectors.write(writer, generation, rows, advance)
    cached.save(catalog, generation, file)
    vectors.record_model(writer, generation, file.model, matrix.shape[1])
