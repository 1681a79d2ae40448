"""Storing a vector for each concept of a source, and keeping them through a re-import."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from ontokin.catalog import vectors as cached
from ontokin.catalog.opened import OpenSource
from ontokin.catalog.semspace import points_of
from ontokin.catalog.sources import Catalog
from ontokin.catalog.vectors import ConceptVectors, VectorFile
from ontokin.files import tables
from ontokin.files.atomic import save
from ontokin.ingest import origins
from ontokin.language.models import Encoders
from ontokin.schema.graph import Holding
from ontokin.schema.records import Concept, Generation, hash_of
from ontokin.schema.results import EmbedReport, SpaceReport
from ontokin.store import concepts, generations, vectors
from ontokin.store.pending import Change
from ontokin.taxonomy.index import gloss_of


def embed(catalog: Catalog, encoders: Encoders, name: str, model: str | None) -> EmbedReport:
    """Encodes only what has no vector yet, and does so before it takes the writer's lock."""
    source = catalog.source(name)
    index, made = source.index, ConceptVectors(catalog, source, encoders, model)
    made.adopt(cached.stored(catalog, source.generation, from_store=made.model == source.generation.model))
    matrix = made.matrix_with(np.arange(len(index)))
    with catalog.writing() as session:
        writer, live = session.writer, session.live
        generation = source.still_in(live)
        stored = vectors.read_hashes(writer.connection, generation)
        fresh = generation.model == made.model
        hashes = index.gloss_hashes.tolist()
        places = ((element, index.positions.get(concept_id), found) for concept_id, element, found in stored)
        due = [
            (element, place)
            for element, place, found in places
            if place is not None and not (fresh and found == hashes[place])
        ]
        file = VectorFile(made.model, index.gloss_hashes, matrix)
        if due:
            batch = live.begin(Holding.VECTORS, name, model=made.model, dimensions=matrix.shape[1])
            with catalog.progress.step("Storing vectors", len(due)) as advance:
                vectors.stage(writer, batch, _rows(file, due), advance)
            with catalog.progress.step("Switching over"):
                generations.merge(writer, batch, live)
        cached.save(catalog, generation, file)
    with catalog.progress.step("Indexing the vectors"):
        vectors.await_index(catalog.database.connect(), generation)
    return EmbedReport(name, made.model, len(index), made.encoded, vectors.index_name(generation))


def with_new_texts(
    catalog: Catalog, encoders: Encoders, source: Generation, reworded: Sequence[Concept]
) -> list[VectorFile]:
    """An embedded source's vectors, and then those of any new texts of these concepts. Empty if it isn't embedded."""
    stored = cached.stored(catalog, source, from_store=True)
    if stored is None:
        return []
    texts = {hash_of(gloss): gloss for gloss in map(gloss_of, reworded)}
    hashes = np.fromiter(texts, np.int64, len(texts))
    missing = hashes[stored.rows_for(hashes) < 0]
    if not len(missing):
        return [stored]
    encoder = encoders.get(stored.model)
    with catalog.progress.step("Encoding concepts", len(missing)) as advance:
        matrix = encoder.encode([texts[one] for one in missing.tolist()], advance)
    return [stored, VectorFile(stored.model, missing, matrix)]


def update(
    catalog: Catalog,
    change: Change,
    source: OpenSource,
    files: list[VectorFile],
    elements: Sequence[str],
    reworded: Mapping[str, int | None],
) -> None:
    """Keeps an embedded source embedded through an import, with the vectors of `with_new_texts`.

    `reworded` gives, by id, the hash beside the stored vector of each concept whose text may have changed.
    """
    hashes = source.index.gloss_hashes
    matrix, known = np.zeros((len(hashes), files[0].matrix.shape[1]), np.float32), np.zeros(len(hashes), bool)
    for file in files:
        rows = file.rows_for(hashes)
        matrix[rows >= 0] = file.matrix[rows[rows >= 0]]
        known |= rows >= 0
    # A text that the user edited has no vector until it is asked for.
    usable = slice(None) if known.all() else known
    cached.save(catalog, source.generation, VectorFile(files[0].model, hashes[usable], matrix[usable]))
    for concept_id, stored_hash in reworded.items():
        place = source.index.positions.get(concept_id)
        if place is not None and known[place] and stored_hash != hashes[place]:
            change.set_vector(elements[place], concept_id, int(hashes[place]), matrix[place])


def store_semspace(catalog: Catalog, name: str, export: Path | None) -> SpaceReport:
    if export:
        origins.check_not_imported(catalog, export, "Choose another name.")
    source = catalog.source(name)
    ids, points = source.index.ids.tolist(), points_of(catalog, source)
    if export:
        rows = ([concept, *point.astype(float).round(6).tolist()] for concept, point in zip(ids, points, strict=True))
        header = ["id", *(f"x{axis}" for axis in range(points.shape[1]))]
        tables.write(chain([header], rows), text := io.StringIO(), "," if export.suffix.lower() == ".csv" else "\t")
        save(export, text.getvalue().encode())
    with catalog.writing() as session, catalog.progress.step("Storing the space", len(ids)) as advance:
        writer, generation = session.writer, source.still_in(session.live)
        elements = concepts.element_ids(writer.connection, generation, ids)
        placed = ((elements[one], point.tolist()) for one, point in zip(ids, points, strict=True) if one in elements)
        vectors.write_points(writer, generation, placed, advance)
    return SpaceReport(name, len(ids), points.shape[1], str(export) if export else None)


def _rows(file: VectorFile, due: Iterable[tuple[str, int]]) -> Iterator[tuple[str, int, list[float]]]:
    """`due` gives each concept's element id and position."""
    return ((element, int(file.hashes[place]), file.matrix[place].tolist()) for element, place in due)
