"""One source, compiled into the arrays that answer queries."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from operator import attrgetter

import numpy as np

from ontokin.schema.graph import EQUIVALENT_TO, IS_A
from ontokin.schema.identifiers import split_camel_case
from ontokin.schema.records import Concept, Edge, hash_of
from ontokin.schema.results import Term
from ontokin.taxonomy.hierarchy import Hierarchy
from ontokin.taxonomy.names import Names
from ontokin.taxonomy.numbering import Numbering
from ontokin.taxonomy.ragged import Flags, Ints, Ragged, Texts, distinct

_SYNONYMS_IN_GLOSS = 8
_WORDS = re.compile(r"[^=@#\[]{0,60}")  # SMILES and InChI have these marks


@dataclass(frozen=True)
class Relations:
    types: list[str]
    type_codes: Ints
    starts: Ints
    ends: Ints
    outgoing: Ragged  # of each concept: positions in the three arrays above
    incoming: Ragged

    @classmethod
    def build(cls, edges: Sequence[Edge], positions: dict[str, int]) -> "Relations":
        types = sorted({edge.type for edge in edges})
        code_of = {name: code for code, name in enumerate(types)}
        codes = np.array([code_of[edge.type] for edge in edges], np.int32)
        starts = np.array([positions[edge.start] for edge in edges], np.int32)
        ends = np.array([positions[edge.end] for edge in edges], np.int32)
        order = np.lexsort((ends, codes, starts))
        codes, starts, ends = codes[order], starts[order], ends[order]
        rows, size = np.arange(len(edges), dtype=np.int32), len(positions)
        return cls(types, codes, starts, ends, Ragged.group(starts, rows, size), Ragged.group(ends, rows, size))

    def wanted(self, types: Collection[str]) -> Flags:
        """By type code."""
        return np.array([name in types for name in self.types], bool)

    def of_types(self, types: Collection[str]) -> tuple[Ints, Ints]:
        chosen = self.wanted(types)[self.type_codes]
        return self.starts[chosen], self.ends[chosen]

    def neighbours(self, types: Collection[str], leader: Ints | None = None) -> Ragged:
        """In either direction; between leaders where they are given."""
        starts, ends = (side if leader is None else leader[side] for side in self.of_types(types))
        size = len(self.outgoing)
        keys = distinct(np.append(starts, ends).astype(np.int64) * size + np.append(ends, starts))
        return Ragged.group(*np.divmod(keys, size), size)

    def hierarchy(self, via: Collection[str] = ()) -> Hierarchy:
        """Equivalent concepts are each other's parents."""
        child, parent = self.of_types({IS_A, EQUIVALENT_TO, *via})
        one, other = self.of_types({EQUIVALENT_TO})
        return Hierarchy.build(len(self.outgoing), np.append(child, other), np.append(parent, one))


@dataclass(frozen=True)
class Outline:
    """The structure alone, which must be known before the nodes can be written."""

    concepts: list[Concept]  # in id order
    relations: Relations
    hierarchy: Hierarchy
    numbering: Numbering

    @classmethod
    def build(cls, concepts: Sequence[Concept], edges: Sequence[Edge]) -> "Outline":
        ordered = sorted(concepts, key=attrgetter("id"))
        relations = Relations.build(edges, {concept.id: place for place, concept in enumerate(ordered)})
        hierarchy = relations.hierarchy()
        last = np.iinfo(np.int64).max
        order = np.array([last if concept.order is None else concept.order for concept in ordered], np.int64)
        obsolete = np.array([concept.obsolete for concept in ordered], bool)
        return cls(ordered, relations, hierarchy, Numbering.build(hierarchy, obsolete, order))

    def placements(self) -> Iterator[tuple[str | None, int, list[str] | None]]:
        """Each concept's number, depth and cover."""
        numbers, covers = self.numbering.numbers.tolist(), self.numbering.covers
        offsets, members = covers.offsets.tolist(), covers.values.tolist()
        columns = (numbers, self.hierarchy.depth.tolist(), self.hierarchy.leader.tolist())
        for number, depth, leader in zip(*columns, strict=True):
            cover = [numbers[member] for member in members[offsets[leader] : offsets[leader + 1]]]
            yield number or None, depth, cover if number else None


@dataclass(frozen=True)
class Index:
    ids: Texts  # sorted
    labels: Texts
    definitions: Texts
    synonyms: Texts  # the first few, joined
    gloss_hashes: Ints
    obsolete: Flags
    current: Ints  # the concept itself, or what replaced it
    pos: Ints  # the letter's code, or 0
    names: Names
    relations: Relations
    hierarchy: Hierarchy
    numbering: Numbering

    @classmethod
    def build(cls, outline: Outline) -> "Index":
        concepts = outline.concepts
        synonyms = [_telling_synonyms(concept) if concept.synonyms else "" for concept in concepts]
        glosses = (_gloss(c.label, others, c.definition) for c, others in zip(concepts, synonyms, strict=True))
        pos = np.array([ord(concept.pos[0]) % 128 if concept.pos else 0 for concept in concepts], np.int8)
        return cls(
            Texts.of(concept.id for concept in concepts),
            Texts.of(concept.label for concept in concepts),
            Texts.of(concept.definition or "" for concept in concepts),
            Texts.of(synonyms),
            np.fromiter(map(hash_of, glosses), np.int64, len(concepts)),
            np.array([concept.obsolete for concept in concepts], bool),
            replacements(concepts),
            pos,
            Names.build(concepts),
            outline.relations,
            outline.hierarchy,
            outline.numbering,
        )

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def positions(self) -> dict[str, int]:
        """Pays for itself in a large batch only."""
        return dict(zip(self.ids.tolist(), range(len(self)), strict=True))

    def term(self, concept: int) -> Term:
        number, definition = self.numbering.numbers[concept], self.definitions[concept]
        return Term(self.ids[concept], self.labels[concept], number or None, definition or None)

    def gloss(self, concept: int) -> str:
        """The text whose vector stands for the concept."""
        return _gloss(self.labels[concept], self.synonyms[concept], self.definitions[concept])


def gloss_of(concept: Concept) -> str:
    """As `Index.gloss`, before there is an index."""
    return _gloss(concept.label, _telling_synonyms(concept), concept.definition)


def _telling_synonyms(concept: Concept) -> str:
    """Translations and chemical formulas would pull the vector away from the meaning."""
    telling = (name for name in concept.synonyms if _WORDS.fullmatch(name) and name not in concept.translations)
    return ", ".join(islice(telling, _SYNONYMS_IN_GLOSS))


def _gloss(label: str, synonyms: str, definition: str | None) -> str:
    names = split_camel_case(f"{label}, {synonyms}" if synonyms else label).replace("_", " ")
    return f"{names}: {definition}" if definition else names


def replacements(concepts: Sequence[Concept]) -> Ints:
    """For each concept, its own position or, if it is obsolete, that of the live one that replaces it."""
    current = np.arange(len(concepts), dtype=np.int32)
    retired = [place for place, concept in enumerate(concepts) if concept.obsolete]
    if not retired:
        return current
    positions = {concept.id: place for place, concept in enumerate(concepts)}
    merged_into = {alias: c.id for c in concepts if not c.obsolete for alias in c.alt_ids}
    for start in retired:
        place, seen = start, set()
        while concepts[place].obsolete and place not in seen:
            seen.add(place)
            heirs = (*concepts[place].replaced_by, concepts[place].id)
            known = (positions.get(merged_into.get(heir, heir)) for heir in heirs)
            place = next(heir for heir in known if heir is not None)
        if not concepts[place].obsolete:
            current[start] = place
    return current
