"""A source's vectors: those that are stored, and any others encoded on demand."""

import threading
from dataclasses import dataclass

import numpy as np

from ontokin.catalog.opened import OpenSource
from ontokin.catalog.sources import Catalog
from ontokin.errors import BadInputError
from ontokin.language.encoder import Encoder, Vectors, unit_rows
from ontokin.language.models import DEFAULT_MODEL, MULTILINGUAL_MODEL, Encoders
from ontokin.schema.records import Generation
from ontokin.taxonomy.ragged import Ints, distinct

MOST_ENCODED_UNASKED = 5_000


@dataclass(frozen=True)
class VectorFile:
    model: str
    hashes: Ints  # of the text behind each row
    matrix: Vectors

    def rows_for(self, hashes: Ints) -> Ints:
        """-1 where the text has no vector."""
        if np.array_equal(hashes, self.hashes):
            return np.arange(len(hashes))
        if not len(self.hashes):
            return np.full(len(hashes), -1)
        order = np.argsort(self.hashes)
        rows = order[np.searchsorted(self.hashes, hashes, sorter=order) % len(order)]
        return np.where(self.hashes[rows] == hashes, rows, -1)


def save(catalog: Catalog, generation: Generation, vectors: VectorFile) -> None:
    catalog.cache.put(_file(generation), vectors)


def stored(catalog: Catalog, generation: Generation, from_store: bool) -> VectorFile | None:
    """From the cache, or else from Neo4j if that is allowed."""
    if not generation.model:
        return None
    cached = catalog.cache.open(_file(generation), VectorFile, catalog.cache.entry(_file(generation)))
    if cached and cached.model == generation.model:
        return cached
    if not from_store:
        return None
    save(catalog, generation, fetched := fetch(catalog, generation))
    return fetched


def fetch(catalog: Catalog, generation: Generation) -> VectorFile:
    from ontokin.store import vectors

    with catalog.progress.step(f"Reading the vectors of {generation.name}"), catalog.reading(generation) as connection:
        shape = [("hash", np.int64), ("vector", np.float32, (generation.dimensions,))]
        rows = np.fromiter(vectors.read(connection, generation), shape)
    return VectorFile(str(generation.model), rows["hash"], rows["vector"])


class ConceptVectors:
    def __init__(self, catalog: Catalog, source: OpenSource, encoders: Encoders, model: str | None = None) -> None:
        self.model = (
            model or source.generation.model or (DEFAULT_MODEL if source.generation.english else MULTILINGUAL_MODEL)
        )
        self._catalog = catalog
        self._source = source
        self._encoders = encoders
        self._matrix: Vectors | None = None
        self._known = np.zeros(len(source.index), bool)
        self._fetched = self._complete = False
        self._filling = threading.Lock()
        self.encoded = 0
        self._adopt_stored(from_store=False)

    @classmethod
    def of(cls, catalog: Catalog, source: OpenSource, encoders: Encoders) -> "ConceptVectors":
        return source.remember((cls, source.generation.model), lambda: cls(catalog, source, encoders))

    @property
    def encoder(self) -> Encoder:
        return self._encoders.get(self.model)

    def matrix_with(self, concepts: Ints) -> Vectors:
        """A row for each concept of the source. Only those of `concepts` are sure to be filled."""
        if self._complete and self._matrix is not None:
            return self._matrix
        with self._filling:
            return self._completed_for(distinct(concepts[~self._known[concepts]]))

    def blended(self, concepts: Ints, owners: Ints, others: Ints, weight: float = 1) -> Vectors:
        """Each concept's vector with the mean of some others, which `owners` assigns to positions in `concepts`."""
        matrix = self.matrix_with(np.append(concepts, others))
        rows = matrix[concepts]
        np.add.at(rows, owners, matrix[others] / (np.bincount(owners)[owners, None] / weight).astype(np.float32))
        return unit_rows(rows)

    def _completed_for(self, missing: Ints) -> Vectors:
        if len(missing) > MOST_ENCODED_UNASKED and not self._fetched:
            self._adopt_stored(from_store=True)
            missing = missing[~self._known[missing]]
        if len(missing) or self._matrix is None:
            glosses = [self._source.index.gloss(concept) for concept in missing.tolist()]
            self._fill(missing, self._encode(glosses))
        assert self._matrix is not None
        return self._matrix

    def for_scan(self, concepts: Ints) -> Vectors:
        """As `matrix_with`, but minutes of encoding are left to `embed`, which keeps the result."""
        missing = 0 if self._complete else np.count_nonzero(~self._known[concepts])
        if missing > MOST_ENCODED_UNASKED and not self._source.generation.model:
            raise BadInputError(
                f"{self._source.name!r} has no stored vectors, and this needs {missing:,} of them.",
                f"Run `ontokin embed {self._source.name}` once, or use a graph measure such as --measure wup.",
            )
        return self.matrix_with(concepts)

    def adopt(self, vectors: VectorFile | None) -> None:
        if vectors is None or vectors.model != self.model:
            return
        rows = vectors.rows_for(self._source.index.gloss_hashes)
        if len(rows) == len(vectors.matrix) and (rows == np.arange(len(rows))).all():
            self._matrix, self._known, self._complete = np.ascontiguousarray(vectors.matrix), rows >= 0, True
        else:
            self._fill(np.flatnonzero(rows >= 0), vectors.matrix[rows[rows >= 0]])

    def _adopt_stored(self, from_store: bool) -> None:
        found = stored(self._catalog, self._source.generation, from_store)
        self._fetched = from_store or found is not None
        self.adopt(found)

    def _encode(self, glosses: list[str]) -> Vectors:
        self.encoded += len(glosses)
        if len(glosses) < 500:
            return self.encoder.encode(glosses)
        encoder = self.encoder
        with self._catalog.progress.step("Encoding concepts", len(glosses)) as advance:
            return encoder.encode(glosses, advance)

    def _fill(self, concepts: Ints, vectors: Vectors) -> None:
        if self._matrix is None:
            self._matrix = np.zeros((len(self._known), vectors.shape[1]), np.float32)  # pages are lazy
        elif not self._matrix.flags.writeable:
            self._matrix = self._matrix.copy()
        self._matrix[concepts] = vectors
        self._known[concepts] = True


def _file(generation: Generation) -> str:
    return f"{generation.token}.vectors"
