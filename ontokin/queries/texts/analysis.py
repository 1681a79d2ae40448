"""A text taken apart for comparing: its words, numbers, names and negation."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ontokin.language.detection import language_of
from ontokin.language.encoder import Tokens, Vectors, unit_rows
from ontokin.language.words import STOP_WORDS, pattern_for, rarity, stemmer
from ontokin.taxonomy.ragged import Flags, Floats

MOST_WORDS = 300  # a long text is aligned by its most telling words
_NUMERALS = {word: str(value) for value, word in enumerate("two three four five six seven eight nine ten".split(), 2)}  # noqa: SIM905
_NEGATION = re.compile(
    r"(?i)\b(?:not|no|never|nobody|none|nothing|neither|cannot|without|не|нет|nicht|keine?n?)\b|\b\w+n['\u2019]t\b"
)


@dataclass(frozen=True)
class Word:
    """All the uses of one stem, shown by the first."""

    text: str
    stem: str
    start: int
    rarity: float
    count: int

    @property
    def is_content(self) -> bool:
        return self.text.lower() not in STOP_WORDS and not self.text[0].isdigit()

    @property
    def weight(self) -> float:
        return (1 + math.log(self.count)) * self.rarity**2


class Text:
    def __init__(self, text: str) -> None:
        self.text = text
        self.language = language_of(text)
        self._found = list(pattern_for(text).finditer(text))
        self._stems = list(map(stemmer(self.language), (found[0].lower() for found in self._found)))

    def __len__(self) -> int:
        return len(self._found)

    @cached_property
    def all_words(self) -> list[Word]:
        counts, first = Counter(self._stems), dict(zip(self._stems[::-1], self._found[::-1], strict=True))
        return [
            Word(first[stem][0], stem, first[stem].start(), rarity(first[stem][0].lower(), self.language), count)
            for stem, count in counts.items()
        ]

    @cached_property
    def words(self) -> list[Word]:
        telling = sorted(self.all_words, key=lambda word: -word.weight)[:MOST_WORDS]
        return sorted(telling, key=lambda word: word.start)

    @cached_property
    def weights(self) -> Floats:
        return np.array([word.weight for word in self.words])

    @cached_property
    def tfidf(self) -> dict[str, float]:
        weights = {word.stem: word.weight for word in self.all_words}
        length = math.hypot(*weights.values())
        return {stem: weight / length for stem, weight in weights.items()}

    @cached_property
    def numbers(self) -> list[str]:
        """Without separators, which differ between languages."""
        words = (_NUMERALS.get(found[0].lower(), found[0]) for found in self._found)
        return list(dict.fromkeys(re.sub("[.,]", "", word) for word in words if word[0].isdigit()))

    @cached_property
    def names(self) -> list[Word]:
        return [word for word in self.words if word.start and word.text[0].isupper() and word.is_content]

    @cached_property
    def negation(self) -> list[str]:
        return [found[0] for found in _NEGATION.finditer(self.text)]

    def word_vectors(self, tokens: Tokens) -> Vectors:
        """Each of `words` as the encoder saw it in this text."""
        row_of = {word.stem: row for row, word in enumerate(self.words)}
        rows = np.array([*(row_of.get(stem, -1) for stem in self._stems), -1])
        starts, ends = np.array([*(found.span() for found in self._found), (len(self.text), 0)]).T
        owner = np.searchsorted(starts, tokens.places, "right") - 1
        vectors = np.zeros((len(row_of) + 1, tokens.states.shape[1]), np.float32)
        np.add.at(vectors, np.where(np.array(tokens.places) < ends[owner], rows[owner], -1), tokens.states)
        return unit_rows(vectors[:-1])


def tfidf_cosine(a: Text, b: Text) -> float:
    return min(1.0, math.fsum(a.tfidf[stem] * b.tfidf[stem] for stem in a.tfidf.keys() & b.tfidf.keys()))


def same_stems(a: list[Word], b: list[Word]) -> Flags:
    return np.array([[one.stem == other.stem for other in b] for one in a], bool).reshape(len(a), len(b))


def mean_best_match(table: Floats, weights: Floats | None = None, other_weights: Floats | None = None) -> float:
    """Averaged over both directions."""
    if not table.size:
        return 0.0
    return float(np.average(table.max(1), weights=weights) + np.average(table.max(0), weights=other_weights)) / 2
