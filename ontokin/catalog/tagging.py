"""Finding a source's concepts in a text: whole names, in any inflection, in the sense that fits."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ontokin.catalog.opened import OpenSource
from ontokin.catalog.sources import Catalog
from ontokin.catalog.trie import BREAK, ROOT, Meaning, Trie
from ontokin.catalog.vectors import ConceptVectors
from ontokin.language.detection import ENGLISH, language_of
from ontokin.language.models import Encoders
from ontokin.language.words import folded, lemmatizer, pattern_for, sentence_starts
from ontokin.taxonomy.ragged import distinct

_RANK_PENALTY = 0.08  # of a cosine, for each e-fold in a sense's rank
_POS_PENALTY = 0.25
_PARENTS_WEIGHT = 0.5
# The parts of speech that are likely after an English word.
_LIKELY_AFTER = {
    **dict.fromkeys("the a an my your his its our their of in on at for with from into".split(), b"na"),  # noqa: SIM905
    **dict.fromkeys("i we you he she they will would can could should must may might who".split(), b"vr"),  # noqa: SIM905
}
_TEXTS_AT_ONCE = 500
_Match = tuple[int, int, list[Meaning]]  # where a name starts and ends, and what it may mean


class Mention(NamedTuple):
    start: int
    end: int
    concept: int


class Tagger:
    def __init__(self, catalog: Catalog, encoders: Encoders, source: OpenSource) -> None:
        self._catalog, self._encoders, self._source = catalog, encoders, source
        self._is_wordnet = bool(source.index.pos.any())

    def tag(self, texts: Sequence[str]) -> Iterator[list[Mention]]:
        """The longest names that don't overlap, from left to right."""
        for first in range(0, len(texts), _TEXTS_AT_ONCE):
            part = texts[first : first + _TEXTS_AT_ONCE]
            yield from self._choose_senses(part, [list(self._matches(text)) for text in part])

    def count(
        self, texts: Sequence[str], earlier: Sequence[Mapping[int, int]] = (), changed: Set[int] = frozenset()
    ) -> Iterator[Counter[int]]:
        """How often each text mentions each concept.

        Choosing senses takes most of the time. So given each text's `earlier` counts, and the concepts that have
        `changed` since, it chooses again only where the outcome may differ.
        """
        for first in range(0, len(texts), _TEXTS_AT_ONCE):
            part = texts[first : first + _TEXTS_AT_ONCE]
            found, kept = [], []
            for place, text in enumerate(part, first):
                matches = list(self._matches(text))
                settled = _still_right(matches, earlier[place], changed) if earlier else {}
                found.append([match for match in matches if match[2][0].concept not in settled])
                kept.append(settled)
            for mentions, settled in zip(self._choose_senses(part, found), kept, strict=True):
                yield Counter(mention.concept for mention in mentions) + Counter(settled)

    def _matches(self, text: str) -> Iterator[_Match]:
        language = language_of(text)
        if self._is_wordnet and self._source.generation.english and language != ENGLISH:
            return  # German "war" and "die" aren't English words
        lemma = lemmatizer(language)
        trie = self._source.remember(("trie", language), lambda: Trie(self._catalog.cache, self._source, language))
        pieces = _splitter(pattern_for(text)).split(text)  # gap, word, gap, ...
        words = list(map(str.lower if text.isascii() else folded, pieces[1::2]))
        lemmas, openers, ends, free = list(map(lemma, words)), trie.openers, list(accumulate(map(len, pieces))), 0
        steps, named = trie.steps, trie.named
        trie.grow(words + lemmas)
        for first in [place for place, word in enumerate(words) if word in openers or lemmas[place] in openers]:
            if first < free:
                continue
            reached: list[tuple[int, bool]] = [(ROOT, False)]
            found, last = [], first
            while reached and last < len(words):
                word, base, before, reached = words[last], lemmas[last], reached, []
                for node, bent in before:
                    if following := steps.get((node, word)):
                        reached.append((following, bent))
                    if base != word and (following := steps.get((node, base))):
                        reached.append((following, True))
                if reached and (len(reached) > 1 or reached[0][0] in named):
                    found.append((last, tuple(reached)))
                last += 1
            for last, nodes in reversed(found):
                start, end = ends[2 * first], ends[2 * last + 1]
                capitals, broken = text[start:end].removesuffix("s").isupper(), bool(BREAK.search(text, start, end))
                if meanings := trie.meanings(nodes, capitals, broken):
                    yield start, end, meanings
                    free = last + 1
                    break

    def _choose_senses(self, texts: Sequence[str], found: list[list[_Match]]) -> list[list[Mention]]:
        """Of a name's concepts, the one whose gloss and parents fit the sentence best. A rare sense needs a lead."""
        chosen = [[Mention(start, end, meanings[0].concept) for start, end, meanings in matches] for matches in found]
        contexts: dict[str, int] = {}
        doubts = []
        for number, (text, matches) in enumerate(zip(texts, found, strict=True)):
            starts = [*sentence_starts(text), len(text)] if any(len(match[2]) > 1 for match in matches) else []
            for place, (start, _, meanings) in enumerate(matches):
                if len(meanings) > 1:
                    sentence = bisect_right(starts, start)
                    context = contexts.setdefault(text[starts[sentence - 1] : starts[sentence]], len(contexts))
                    before = text[max(0, start - 8) : start].lower().split() or [""]
                    doubts.append((number, place, context, _LIKELY_AFTER.get(before[-1]), meanings))
        if doubts:
            vectors = ConceptVectors.of(self._catalog, self._source, self._encoders)
            rivals = distinct(np.array([meaning.concept for *_, meanings in doubts for meaning in meanings]))
            matrix = vectors.blended(rivals, *self._source.index.hierarchy.parents.gather(rivals), _PARENTS_WEIGHT)
            sentences = vectors.encoder.encode(list(contexts))
            for number, place, context, likely, meanings in doubts:
                concepts = [meaning.concept for meaning in meanings]
                fit = matrix[rivals.searchsorted(concepts)] @ sentences[context]
                fit -= _RANK_PENALTY * np.log([max(one.rank, 1) for one in meanings])
                if likely:
                    fit -= [_POS_PENALTY * (pos not in likely) for pos in self._source.index.pos[concepts].tolist()]
                chosen[number][place] = chosen[number][place]._replace(concept=concepts[int(fit.argmax())])
        return chosen


def _still_right(matches: list[_Match], earlier: Mapping[int, int], changed: Set[int]) -> dict[int, int]:
    """The earlier counts of each group of rival concepts that is unchanged, and is named as often as it was."""
    group_of: dict[int, frozenset[int]] = {}
    for _, _, meanings in matches:
        if len(meanings) > 1:
            rivals = frozenset().union(*(group_of.get(one.concept, {one.concept}) for one in meanings))
            group_of.update(dict.fromkeys(rivals, rivals))
    named = Counter(group_of.get(meanings[0].concept) for _, _, meanings in matches)
    settled = {}
    for group in set(group_of.values()):
        counts = {concept: earlier.get(concept, 0) for concept in group}
        if changed.isdisjoint(group) and sum(counts.values()) == named[group]:
            settled.update(counts)
    return settled


@cache
def _splitter(word: re.Pattern[str]) -> re.Pattern[str]:
    return re.compile(f"({word.pattern})", word.flags)
