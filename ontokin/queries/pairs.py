"""Pairs of terms as arrays, which is how every measure takes them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ontokin.catalog import lookup
from ontokin.catalog.opened import OpenSource
from ontokin.errors import BadInputError
from ontokin.taxonomy.ragged import Flags, Floats, Ints, Locator, Ragged, batches, offsets_of

Parts = dict[str, Floats]
UNKNOWN = -1
_WORTH_A_DICTIONARY = 100  # concepts for each term asked about
_SENSE_PAIRS_AT_ONCE = 1 << 20


class Terms:
    """Gives each term a code: a concept's position for its id, and a higher number for anything else."""

    def __init__(self, source: OpenSource) -> None:
        self.source = source
        self.size = len(source.index)
        self.found: list[lookup.Senses] = []
        self._codes: dict[str, int] = {}
        self._word_codes: dict[tuple[object, ...], int] = {}

    def code(self, term: str) -> int:
        if not isinstance(term, str) or term not in self._codes:
            senses = lookup.find(self.source, term)
            self._codes[term] = UNKNOWN if senses is None else self.code_of(senses)
        return self._codes[term]

    def code_of(self, senses: lookup.Senses) -> int:
        """Spellings of one word share a code."""
        if senses.word is None and len(senses.concepts) == 1:
            return senses.concepts[0]
        if (key := (senses.word, *senses.concepts)) not in self._word_codes:
            self._word_codes[key] = self.size + len(self.found)
            self.found.append(senses)
        return self._word_codes[key]

    def codes(self, terms: Sequence[str]) -> Ints:
        index = self.source.index
        if len(terms) * _WORTH_A_DICTIONARY < self.size:
            return np.array([self.code(term) for term in terms], np.int64)
        codes = self.source.remember(Locator, lambda: Locator(index.ids.tolist())).find(terms)
        others = np.flatnonzero(codes == UNKNOWN)
        codes = index.current.take(codes).astype(np.int64)
        codes[others] = [self.code(terms[place]) for place in others.tolist()]
        return codes

    def known_codes(self, terms: Sequence[str]) -> Ints:
        codes = self.codes(terms)
        if (codes == UNKNOWN).any():
            raise lookup.unknown_term([self.source], terms[int(np.argmin(codes))])
        return codes

    def word(self, code: int) -> str:
        """What the user typed, or the label where that was an id."""
        if code < self.size:
            return self.source.index.labels[code]
        senses = self.found[code - self.size]
        return senses.word or self.source.index.labels[senses.concepts[0]]

    def senses(self, codes: Ints) -> tuple[Ragged, Ints]:
        """Each code's concepts, and beside them their ranks."""
        words = Ragged.of([senses.concepts for senses in self.found])
        word_ranks = Ragged.of([senses.ranks for senses in self.found])
        is_word = codes >= self.size
        rows = codes[is_word] - self.size
        lengths = np.ones(len(codes), np.int64)
        lengths[is_word] = words.lengths(rows)
        concepts, ranks = np.repeat(codes, lengths), np.ones(lengths.sum(), np.int64)
        of_words = np.repeat(is_word, lengths)
        concepts[of_words], ranks[of_words] = words.gather(rows)[1], word_ranks.gather(rows)[1]
        return Ragged(offsets_of(lengths), concepts), ranks


@dataclass(frozen=True)
class SensePairs:
    """Every sense of each pair's one term beside every sense of the other."""

    starts: Ints  # where each pair of terms begins
    left: Ints
    right: Ints
    left_rank: Ints
    right_rank: Ints

    def best(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self.starts)


@dataclass(frozen=True)
class Scored:
    """Scores, with the senses chosen and the named parts behind them."""

    scores: Floats
    left: Ints
    right: Ints
    parts: Parts


@dataclass(frozen=True)
class Pairs:
    terms: Terms
    left: Ints
    right: Ints

    @classmethod
    def of(cls, source: OpenSource, left: Sequence[str], right: Sequence[str]) -> "Pairs":
        terms = Terms(source)
        return cls(terms, terms.known_codes(left), terms.known_codes(right))

    def __len__(self) -> int:
        return len(self.left)

    @cached_property
    def senses(self) -> SensePairs:
        (left, left_ranks), (right, right_ranks) = self.terms.senses(self.left), self.terms.senses(self.right)
        counts = left.lengths() * right.lengths()
        starts = offsets_of(counts)[:-1]
        pair = np.repeat(np.arange(len(self)), counts)
        row, column = np.divmod(np.arange(len(pair)) - starts[pair], right.lengths()[pair])
        row, column = row + left.offsets[pair], column + right.offsets[pair]
        return SensePairs(starts, left.values[row], right.values[column], left_ranks[row], right_ranks[column])

    def in_parts(self, score: Callable[["Pairs"], Scored], budget: int = _SENSE_PAIRS_AT_ONCE) -> Scored:
        """Bounds memory, however many senses the words have."""
        sense_counts = np.array([1, *(len(senses.concepts) for senses in self.terms.found)])
        left, right = (sense_counts[self._found_rows(codes)] for codes in (self.left, self.right))
        done = [score(Pairs(self.terms, self.left[part], self.right[part])) for part in batches(left * right, budget)]
        if not done:
            return Scored(np.zeros(0), self.left, self.right, {})
        return Scored(
            np.concatenate([part.scores for part in done]),
            np.concatenate([part.left for part in done]),
            np.concatenate([part.right for part in done]),
            {name: np.concatenate([part.parts[name] for part in done]) for name in done[0].parts},
        )

    def are_words(self) -> Flags:
        """Which pairs are two words of a wordnet, rather than ids or an ontology's labels."""
        pos = self.terms.source.index.pos
        lexical = np.array([False, *(bool(senses.word and pos[senses.concepts[0]]) for senses in self.terms.found)])
        both: Flags = lexical[self._found_rows(self.left)] & lexical[self._found_rows(self.right)]
        return both

    def split(
        self, chosen: Flags, score: Callable[["Pairs"], Scored], score_rest: Callable[["Pairs"], Scored]
    ) -> Scored:
        """Where both are used, their parts differ, and are left out."""
        if chosen.all() or not chosen.any():
            return score(self) if chosen.any() else score_rest(self)
        whole = Scored(np.empty(len(self)), np.empty_like(self.left), np.empty_like(self.right), {})
        for rows, scorer in ((chosen, score), (~chosen, score_rest)):
            part = scorer(Pairs(self.terms, self.left[rows], self.right[rows]))
            whole.scores[rows], whole.left[rows], whole.right[rows] = part.scores, part.left, part.right
        return whole

    def _found_rows(self, codes: Ints) -> Ints:
        """From 1 for what `terms.found` holds, and 0 for an id."""
        return np.maximum(codes - self.terms.size + 1, 0)


def as_list(items: Iterable[str]) -> Sequence[str]:
    """Also takes an array or a dataframe's column."""
    if isinstance(items, str) or not isinstance(items, Iterable):
        raise BadInputError(f"Expected a list, and got {items!r:.60}.", "Put the items in a list.")
    return items if isinstance(items, list) else items.tolist() if hasattr(items, "tolist") else list(items)


def flattened(inputs: Iterable[Any]) -> list[Any]:
    """Inputs may be given one by one, or in lists."""
    return [
        one for some in inputs for one in (some if isinstance(some, Sequence) and not isinstance(some, str) else [some])
    ]


def check_aligned(left: Iterable[str], right: Iterable[str]) -> tuple[Sequence[str], Sequence[str]]:
    left, right = as_list(left), as_list(right)
    if len(left) != len(right):
        raise BadInputError(
            f"One side has {len(left):,} items, and the other {len(right):,}.", "Pass one on each side for each pair."
        )
    return left, right
