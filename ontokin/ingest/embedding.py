"""Storing a vector for each concept of a source, and keeping them through a re-import."""

import io
from collections.abc import Iterable, Iterator
from itertools import chain, count
from pathlib import Path

import numpy as np

from ontokin.catalog import vectors as cached
from ontokin.catalog.semspace import points_of
from ontokin.catalog.sources import Catalog
from ontokin.catalog.vectors import ConceptVectors, VectorFile
from ontokin.files import tables
from ontokin.files.atomic import save
from ontokin.ingest.loading import Staged
from ontokin.language.models import Encoders
from ontokin.schema.graph import Holding
from ontokin.schema.results import EmbedReport, SpaceReport
from ontokin.store import concepts, generations, vectors


def embed(catalog: Catalog, encoders: Encoders, name: str, model: str | None) -> EmbedReport:
    """Encodes only what has no vector yet, and does so before it takes the writer's lock."""
    source = catalog.source(name)
    index, made = source.index, ConceptVectors(catalog, source, encoders, model)
    made.adopt(cached.stored(catalog, source.generation, from_store=made.model == source.generation.model))
    matrix = made.matrix_with(np.arange(len(index)))
    with catalog.writing() as (writer, live):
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


def carry_over(catalog: Catalog, encoders: Encoders, staged: Staged) -> None:
    """An embedded source stays embedded: unchanged concepts keep their vectors, and the rest are encoded."""
    if staged.old and staged.old.model:
        made, index = ConceptVectors(catalog, staged.new, encoders, staged.old.model), staged.new.index
        made.adopt(cached.stored(catalog, staged.old, from_store=True))
        file = VectorFile(made.model, index.gloss_hashes, made.matrix_with(np.arange(len(index))))
        with catalog.progress.step("Storing vectors", len(index)) as advance:
            vectors.write(staged.writer, staged.new.generation, _rows(file, zip(staged.element_ids, count())), advance)
        cached.save(catalog, staged.new.generation, file)
        vectors.record_model(staged.writer, staged.new.generation, file.model, file.matrix.shape[1])


def store_semspace(catalog: Catalog, name: str, export: Path | None) -> SpaceReport:
    source = catalog.source(name)
    ids, points = source.index.ids.tolist(), points_of(catalog, source)
    if export:
        rows = ([concept, *point.astype(float).round(6).tolist()] for concept, point in zip(ids, points, strict=True))
        header = ["id", *(f"x{axis}" for axis in range(points.shape[1]))]
        tables.write(chain([header], rows), text := io.StringIO(), "," if export.suffix.lower() == ".csv" else "\t")
        save(export, text.getvalue().encode())
    with catalog.writing() as (writer, live), catalog.progress.step("Storing the space", len(ids)) as advance:
        generation = source.still_in(live)
        elements = concepts.element_ids(writer.connection, generation, ids)
        placed = ((elements[one], point.tolist()) for one, point in zip(ids, points, strict=True) if one in elements)
        vectors.write_points(writer, generation, placed, advance)
    return SpaceReport(name, len(ids), points.shape[1], str(export) if export else None)


def _rows(file: VectorFile, due: Iterable[tuple[str, int]]) -> Iterator[tuple[str, int, list[float]]]:
    """`due` gives each concept's element id and position."""
    return ((element, int(file.hashes[place]), file.matrix[place].tolist()) for element, place in due)
