"""From what a person types to the concepts that it names."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple
from zlib import crc32

import numpy as np

from ontokin.schema.identifiers import local_name, split_camel_case
from ontokin.schema.records import Concept
from ontokin.taxonomy.ragged import Flags, Ints, Texts

_LONGEST_ACRONYM = 5
_SENSE = re.compile(r"(.+)#(\w)#(\d{1,6})", re.DOTALL)


class Tier(IntEnum):
    """The first tier that has a match wins."""

    ID = 0
    LABEL = 1
    SYNONYM = 2
    LOCAL_NAME = 3
    INFLECTION = 4


class Name(NamedTuple):
    tier: int
    rank: int  # which sense of the word this is, from 1
    concept: int


def fold(text: str) -> str:
    """The form in which names are compared."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    return " ".join(text.replace("_", " ").casefold().split())


@dataclass(frozen=True)
class Names:
    keys: Texts
    tiers: Ints
    ranks: Ints
    concepts: Ints
    capitals: Flags  # an acronym
    hashes: Ints  # sorted
    by_hash: Ints

    @classmethod
    def build(cls, concepts: Sequence[Concept]) -> "Names":
        keys: list[str] = []
        facts: list[int] = []
        for position, concept in enumerate(concepts):
            for text, tier, rank in _names_of(concept):
                keys.append(fold(text))
                facts += (tier, rank, position, 1 < len(text) <= _LONGEST_ACRONYM and text.isupper())
        tiers, ranks, positions, capitals = np.array(facts, np.int32).reshape(-1, 4).T
        hashes = np.fromiter(map(crc32, map(str.encode, keys)), np.int64, len(keys))
        by_hash = np.argsort(hashes).astype(np.int32)
        return cls(
            Texts.of(keys),
            tiers.astype(np.int8),
            ranks.copy(),
            positions.copy(),
            capitals > 0,
            hashes[by_hash],
            by_hash,
        )

    def find(self, text: str) -> list[Name]:
        """Best first."""
        key = fold(text)
        digest = crc32(key.encode(errors="replace"))
        first, last = self.hashes.searchsorted((digest, digest + 1)).tolist()
        return sorted(
            Name(self.tiers.item(row), self.ranks.item(row), self.concepts.item(row))
            for row in self.by_hash[first:last].tolist()
            if self.keys[row] == key
        )


def _names_of(concept: Concept) -> Iterator[tuple[str, int, int]]:
    yield concept.id, Tier.ID, 1
    for alias in concept.alt_ids:
        yield alias, Tier.ID, 1
    words = set()
    for tier, senses in ((Tier.LABEL, concept.senses), (Tier.INFLECTION, concept.inflections)):
        for sense in senses:
            if parts := _SENSE.fullmatch(sense):
                words.add(parts[1])
                yield parts[1], tier, int(parts[3])
    if concept.label not in words:
        yield concept.label, Tier.LABEL, 1
    for synonym in concept.synonyms:
        if synonym not in words:
            yield synonym, Tier.SYNONYM, 1
    if concept.iri and not concept.iri[-1].isdigit():
        for spelling in {local_name(concept.iri), split_camel_case(local_name(concept.iri))}:
            yield spelling, Tier.LOCAL_NAME, 1
