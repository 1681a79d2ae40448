"""A source's names word by word, as they are written and as lemmas."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial
from itertools import count
from typing import NamedTuple

import numpy as np

from ontokin.catalog.cache import IndexCache
from ontokin.catalog.opened import OpenSource
from ontokin.language.words import STOP_WORDS, lemmatizer, lower_words
from ontokin.taxonomy.index import Index
from ontokin.taxonomy.names import Tier
from ontokin.taxonomy.ragged import Ragged, Texts

ROOT = 0
BREAK = re.compile(r"[.!?;:]\s|\n\s*\n")


class Meaning(NamedTuple):
    """Sorts the likeliest first."""

    inflected: bool
    tier: int
    rank: int
    concept: int


@dataclass(frozen=True)
class _Openings:
    """The rows of the names, by their first word and by its lemma."""

    words: Texts
    rows: Ragged

    @classmethod
    def build(cls, index: Index, language: str) -> "_Openings":
        names, keys, lemma = index.names, index.names.keys.tolist(), lemmatizer(language)
        rows = np.flatnonzero((names.tiers != Tier.ID) & ~index.obsolete[names.concepts])
        found = defaultdict(list)
        for row, capitals in zip(rows.tolist(), names.capitals[rows].tolist(), strict=True):
            words = lower_words(keys[row])
            if words and (capitals or _is_telling(words)):
                for opening in {words[0], lemma(words[0])} if _inflects(index, row) else words[:1]:
                    found[opening].append(row)
        return cls(Texts.of(found), Ragged.of(list(found.values())))


class Trie:
    """Grows only the branches that texts call for, since all of them take seconds."""

    def __init__(self, index_cache: IndexCache, source: OpenSource, language: str) -> None:
        self._index, self._lemma = source.index, lemmatizer(language)
        name, build = f"{source.generation.token}.{language}.openings", partial(_Openings.build, source.index, language)
        self._openings = index_cache.derived(name, _Openings, source.entry.file, build)
        self._waiting = dict(zip(self._openings.words.tolist(), count()))
        self._growing = threading.Lock()
        self._rows: dict[int, list[int]] = {}  # by node: rows of the names, inverted for lemmas
        self.openers = frozenset(self._waiting)
        self.steps: dict[tuple[int, str], int] = {}
        self.named = self._rows.keys()
        self.meanings = cache(self._meanings)

    def grow(self, words: Iterable[str]) -> None:
        with self._growing:
            for opening in self._waiting.keys() & words:
                for row in self._openings.rows[self._waiting[opening]].tolist():
                    written = lower_words(self._index.names.keys[row])
                    lemmas = list(map(self._lemma, written)) if _inflects(self._index, row) else written
                    if written[0] == opening:
                        self._add(written, row)
                    if lemmas[0] == opening and lemmas != written and _is_telling(lemmas):
                        self._add(lemmas, ~row)
                del self._waiting[opening]

    def _add(self, words: list[str], row: int) -> None:
        node, steps = ROOT, self.steps
        for word in words:
            node = steps.setdefault((node, word), len(steps) + 1)
        self._rows.setdefault(node, []).append(row)

    def _meanings(self, nodes: tuple[tuple[int, bool], ...], capitals: bool, broken: bool) -> list[Meaning]:
        """The best tier's. An acronym must be in capitals, and only a name with a full stop may cross one."""
        names, found = self._index.names, []
        for node, bent in nodes:
            for signed in self._rows.get(node, ()):
                row = max(signed, ~signed)
                if (capitals or not names.capitals[row]) and (not broken or BREAK.search(names.keys[row])):
                    tier, concept = names.tiers.item(row), names.concepts.item(row)
                    inflected = bent or signed < 0 or tier == Tier.INFLECTION
                    found.append(
                        Meaning(inflected, 0 if self._index.pos[concept] else tier, names.ranks.item(row), concept)
                    )
        found.sort()
        return sorted({one.concept: one for one in reversed(found) if one[:2] == found[0][:2]}.values())


def _inflects(index: Index, row: int) -> bool:
    """Acronyms don't, and a wordnet's names are base forms already."""
    return not index.names.capitals.item(row) and not index.pos.item(index.names.concepts.item(row))


def _is_telling(words: list[str]) -> bool:
    """`A` and `in` aren't, even as the lemma of a name such as `Ins`."""
    return len(words) > 3 or any(
        word not in STOP_WORDS and not word.isdigit() and (len(word) > 1 or not word.isascii()) for word in words
    )
