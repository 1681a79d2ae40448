"""A collection of documents, compiled: vectors, and word counts with their inverted index."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ontokin.catalog import vectors as cached
from ontokin.catalog.opened import Opened
from ontokin.catalog.sources import Catalog
from ontokin.errors import BadInputError
from ontokin.language.detection import language_of
from ontokin.language.encoder import Vectors
from ontokin.language.lexical import stem_counts
from ontokin.language.models import Encoders
from ontokin.language.words import rarity
from ontokin.schema.graph import Holding
from ontokin.schema.records import Document, Generation
from ontokin.taxonomy.ragged import Floats, Ints, Ragged, Texts, offsets_of, spans

if TYPE_CHECKING:
    from ontokin.store.connection import Connection

NO_DATE = -(1 << 30)


class Entry(NamedTuple):
    """What is kept of a document. Its text stays in Neo4j."""

    id: str
    title: str
    day: int
    language: str
    fingerprint: int
    text_hash: int
    terms: Ints
    counts: Ints


class Vocabulary:
    def __init__(self, earlier: "Collection | None") -> None:
        self.places = {stem: place for place, stem in enumerate(earlier.stems.tolist())} if earlier else {}
        self.spellings = earlier.spellings.tolist() if earlier else []

    def entry(self, document: Document) -> Entry:
        language = language_of(document.text)
        counted = stem_counts(document.content, language)
        for stem in counted.keys() - self.places.keys():
            self.places[stem] = len(self.spellings)
            self.spellings.append(counted[stem][0])
        terms = np.fromiter(map(self.places.__getitem__, counted), np.int32, len(counted))
        counts = np.array([count for _, count in counted.values()], np.int32)
        day = NO_DATE if document.date is None else document.date.toordinal()
        return Entry(
            document.id, document.title, day, language, document.fingerprint(), document.text_hash(), terms, counts
        )


@dataclass(frozen=True)
class Collection:
    ids: Texts  # sorted
    titles: Texts
    days: Ints
    languages: Texts
    fingerprints: Ints
    text_hashes: Ints
    matrix: Vectors
    stems: Texts  # sorted
    spellings: Texts
    idf: Floats
    terms: Ragged  # of each document
    counts: Ints  # beside `terms.values`
    weights: Floats  # likewise: TF-IDF, of unit length
    holders: Ragged  # of each stem: documents
    held_weights: Floats

    @classmethod
    def build(cls, entries: Iterable[Entry], vocabulary: Vocabulary, vectors: cached.VectorFile) -> "Collection":
        rows = sorted(entries, key=lambda entry: entry.id)
        hashes = np.array([entry.text_hash for entry in rows], np.int64)
        terms = np.concatenate([np.zeros(0, np.int32), *(entry.terms for entry in rows)])
        counts = np.concatenate([np.zeros(0, np.int32), *(entry.counts for entry in rows)])
        frequency = np.bincount(terms, minlength=len(vocabulary.spellings))
        stems = sorted(stem for stem, place in vocabulary.places.items() if frequency[place])
        used = np.array([vocabulary.places[stem] for stem in stems], np.int64)
        renumbered = np.zeros(len(frequency), np.int32)
        renumbered[used] = np.arange(len(used))
        forward = Ragged(offsets_of(np.array([len(entry.terms) for entry in rows], np.int64)), renumbered[terms])
        languages, owners = [entry.language for entry in rows], forward.owners().astype(np.int32)
        inverted = np.argsort(forward.values, kind="stable")
        holders = Ragged(offsets_of(frequency[used]), owners[inverted])
        spellings = [vocabulary.spellings[place] for place in used.tolist()]
        # A small or mixed collection can't tell which words are common, so their frequency at large counts too.
        first_holders = holders.values[holders.offsets[:-1]].tolist()
        at_large = np.array([rarity(word, languages[one]) for word, one in zip(spellings, first_holders, strict=True)])
        idf = ((np.log((1 + len(rows)) / (1 + frequency[used])) + 1) * at_large**2).astype(np.float32)
        weights = (1 + np.log(counts, dtype=np.float32)) * idf[forward.values]
        weights /= np.sqrt(np.bincount(owners, weights**2, len(rows))).astype(np.float32)[owners]
        return cls(
            Texts.of(entry.id for entry in rows),
            Texts.of(entry.title for entry in rows),
            np.array([entry.day for entry in rows], np.int32),
            Texts.of(languages),
            np.array([entry.fingerprint for entry in rows], np.int64),
            hashes,
            vectors.matrix[vectors.rows_for(hashes)],
            Texts.of(stems),
            Texts.of(spellings),
            idf,
            forward,
            counts,
            weights,
            holders,
            weights[inverted],
        )

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def entries(self) -> dict[str, Entry]:
        ends = self.terms.offsets[1:-1]
        texts = (
            column.tolist()
            for column in (self.ids, self.titles, self.days, self.languages, self.fingerprints, self.text_hashes)
        )
        rows = zip(*texts, np.split(self.terms.values, ends), np.split(self.counts, ends), strict=False)
        return {row[0]: Entry(*row) for row in rows}

    @cached_property
    def one_language(self) -> bool:
        """But for a stray document or two in a hundred."""
        return max(Counter(self.languages.tolist()).values(), default=0) >= 0.98 * len(self)

    def position(self, document_id: str) -> int:
        """A file's name may leave out its ending, which starts with a letter: 2301 isn't short for 2301.00001."""
        if (place := self.ids.find(str(document_id))) is not None:
            return place
        ids = self.ids.tolist()
        if len(alike := [one for one in ids if re.sub(r"\.[^\W\d]\w*$", "", one) == document_id]) == 1:
            return ids.index(alike[0])
        raise BadInputError(
            f"There is no document with the id {document_id!r}.", "See the ids with `ontokin docs list`."
        )

    def bag(self, document: int) -> tuple[Ints, Floats]:
        part = slice(*self.terms.offsets[document : document + 2])
        return self.terms.values[part], self.weights[part]

    def bag_of(self, text: str, language: str) -> tuple[Ints, Floats]:
        """Of a text that isn't in the collection."""
        places = ((self.stems.find(stem), count) for stem, (_, count) in stem_counts(text, language).items())
        terms, counts = np.array([pair for pair in places if pair[0] is not None], np.int64).reshape(-1, 2).T
        weights = (1 + np.log(counts)) * self.idf[terms]
        return terms, weights / max(float(np.linalg.norm(weights)), 1e-12)

    def lexical_cosines(self, terms: Ints, weights: Floats) -> Floats:
        """Of one bag with every document."""
        lengths = self.holders.lengths(terms)
        places = spans(self.holders.offsets[terms], lengths)
        products = self.held_weights[places] * np.repeat(weights, lengths)
        return np.bincount(self.holders.values[places], products, len(self)).astype(float)

    def shared_words(self, bag: tuple[Ints, Floats], document: int, count: int = 5) -> list[str]:
        terms, weights = self.bag(document)
        shared, here, there = np.intersect1d(bag[0], terms, assume_unique=True, return_indices=True)
        return [
            self.spellings[term] for term in shared[np.argsort(-bag[1][here] * weights[there], kind="stable")[:count]]
        ]


def with_vectors(
    known: Iterable[cached.VectorFile], texts: Mapping[int, str], catalog: Catalog, encoders: Encoders, model: str
) -> tuple[cached.VectorFile, int]:
    """The known vectors, and new ones for those of `texts` (by hash) that they lack; with how many those were."""
    files = [file for file in known if file.model == model and len(file.hashes)]
    wanted = np.fromiter(texts, np.int64, len(texts))
    for file in files:
        wanted = wanted[file.rows_for(wanted) < 0]
    if len(wanted) or not files:
        encoder = encoders.get(model)
        with catalog.progress.step("Encoding documents", len(wanted)) as advance:
            files.append(
                cached.VectorFile(model, wanted, encoder.encode([texts[one] for one in wanted.tolist()], advance))
            )
    if len(files) == 1:
        return files[0], len(wanted)
    hashes, matrix = np.concatenate([file.hashes for file in files]), np.concatenate([file.matrix for file in files])
    return cached.VectorFile(model, hashes, matrix), len(wanted)


def open_collection(catalog: Catalog, encoders: Encoders, name: str | None) -> Opened[Collection]:
    def read(connection: "Connection", generation: Generation, stale: Collection | None) -> Collection:
        from ontokin.store import documents

        vocabulary, entries, changed, model = Vocabulary(stale), [], {}, str(generation.model)
        earlier = stale.entries if stale else {}
        for _, document in documents.read_all(connection, generation):
            entry = earlier.get(document.id)
            if entry is None or entry.fingerprint != document.fingerprint():
                entry = vocabulary.entry(document)
                changed[entry.text_hash] = document.content
            entries.append(entry)
        known = [cached.VectorFile(model, stale.text_hashes, stale.matrix)] if stale else []
        if not stale or len(changed) > cached.MOST_ENCODED_UNASKED:
            known.append(cached.fetch(catalog, generation))
        return Collection.build(entries, vocabulary, with_vectors(known, changed, catalog, encoders, model)[0])

    return catalog.compiled(name, Holding.COLLECTION, Collection, read)
