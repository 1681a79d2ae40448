"""A reconstruction of Mikhaylov and Emelyanov's ordering by closeness to the sense standard.

Their talk survives without its formulas. docs/documents.md says which steps are certain.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby

import numpy as np

from ontokin.language.detection import language_of
from ontokin.language.words import STOP_WORDS, lower_words, sentences, stemmer
from ontokin.schema.records import Document

Words = frozenset[str]
_TOLERANCE = 1 / 4
_HEAVIEST_TOP = 0.9  # the estimate has a pole at 1


@dataclass(frozen=True)
class Phrase:
    words: Sequence[str]
    score: float = 0.0
    top: Words = frozenset()
    mid: Words = frozenset()
    last: Words = frozenset()
    weighted: Words = frozenset()

    def representation(self, promoted: Words = frozenset()) -> float:
        moved = (promoted & self.weighted) - self.top
        return math.hypot(len(self.top | moved), len(self.mid - moved), len(self.last - moved)) / len(set(self.words))


@dataclass
class Rated:
    """A text, as the reference corpus sees it."""

    phrases: list[Phrase]
    combinations: set[Words] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.top = frozenset(word for phrase in self.phrases for word in phrase.top)
        self.weighted = frozenset(word for phrase in self.phrases for word in phrase.weighted)
        self.estimates = estimates([phrase.score for phrase in self.phrases])

    def representation(self, promoted: Words = frozenset()) -> tuple[float, float]:
        return estimates([phrase.representation(promoted) for phrase in self.phrases])


def phrases_of(document: Document, spellings: dict[str, str]) -> list[list[str]]:
    """Stems of content words, the title first. Adds a spelling for each stem."""
    stem_of = stemmer(language_of(document.text))
    found = [
        [word for word in lower_words(phrase) if word not in STOP_WORDS]
        for phrase in (document.title, *sentences(document.text))
    ]
    for word in (word for words in found for word in words):
        spellings.setdefault(stem_of(word), word)
    return [list(map(stem_of, words)) for words in found if words]


def is_tight(values: Sequence[float]) -> bool:
    mean = sum(values) / len(values)
    return max(values) == min(values) or max(max(values) - mean, mean - min(values)) < _TOLERANCE * mean


def cluster_sizes(weights: Sequence[float]) -> list[int]:
    """Of positive weights in falling order, heaviest cluster first."""
    start, stop = 0, len(weights)
    while stop - start > 1 and not is_tight(core := weights[start:stop]):
        mean = sum(core) / len(core)
        if core[0] - mean > mean - core[-1]:
            start += core.count(core[0])
        else:
            stop -= core.count(core[-1])
    return [*cluster_sizes(weights[:start]), stop - start, *cluster_sizes(weights[stop:])] if weights else []


def phrase_estimates(weights: Sequence[float], size: int) -> tuple[tuple[float, float, float], list[slice]]:
    """For a phrase of `size` words, of which these have weight; with where its top, middle and last clusters are."""
    sizes = cluster_sizes(weights) + [size - len(weights)] * (size > len(weights))
    chosen = [0, len(sizes) // 2, len(sizes) - 1][: len(sizes)]
    places = [slice(sum(sizes[:place]), sum(sizes[: place + 1])) for place in chosen] + [slice(0)] * (3 - len(chosen))
    counts = [sizes[place] for place in chosen] + [0] * (3 - len(chosen))
    prominence = -1 / math.log10(min(sum(weights[: sizes[0]]), _HEAVIEST_TOP))
    return (prominence, 10 ** -_deviation(counts), sum(counts) / size), places


def estimates(values: Sequence[float]) -> tuple[float, float]:
    """By the title, and by the best phrase."""
    spread = 1 + _deviation(values) if values else 1
    return (values[0] / spread, max(values) / spread) if values else (0.0, 0.0)


class Reference:
    """The corpus that gives words their weights."""

    def __init__(self, texts: list[list[list[str]]]) -> None:
        self._size = len(texts)
        self._lengths = [sum(map(len, phrases)) for phrases in texts]
        self._phrases = [list(map(frozenset, phrases)) for phrases in texts]
        counts = [Counter(word for phrase in phrases for word in phrase) for phrases in texts]
        holders = defaultdict(list)
        self._holding: defaultdict[str, set[tuple[int, int]]] = defaultdict(set)
        for text, phrases in enumerate(self._phrases):
            for word in counts[text]:
                holders[word].append(text)
            for place, phrase in enumerate(phrases):
                for word in phrase:
                    self._holding[word].add((text, place))
        idf = {word: math.log10(len(texts) / len(found)) for word, found in holders.items() if len(found) < len(texts)}
        self._weights = [
            {word: count / length * idf[word] for word, count in counted.items() if word in idf}
            for counted, length in zip(counts, self._lengths, strict=True)
        ]
        self._postings = {
            word: (np.array(holders[word]), np.array([self._weights[one][word] for one in holders[word]]))
            for word in idf
        }

    def rate(self, phrases: list[list[str]], itself: int | None) -> Rated:
        judged = [self._judge(words, itself) for words in phrases]
        combinations = {
            found for phrase, text in judged if text is not None for found in self._combinations(phrase, text)
        }
        return Rated([phrase for phrase, _ in judged], combinations)

    def _judge(self, words: list[str], itself: int | None) -> tuple[Phrase, int | None]:
        """Against the text that scores it best. An upper bound spares clustering for nearly all of them."""
        distinct = sorted(set(words))
        postings = [self._postings[word] for word in distinct if word in self._postings]
        if not postings:
            return Phrase(words), None
        texts, weights = map(np.concatenate, zip(*postings, strict=True))
        shared, total = np.bincount(texts, minlength=self._size), np.bincount(texts, weights, self._size)
        if itself is not None:
            shared[itself] = 0
        candidates = np.flatnonzero(shared)
        bounds = _evenness_bounds(len(distinct))[shared[candidates]] / -np.log10(
            np.minimum(total[candidates], _HEAVIEST_TOP)
        )
        order = np.argsort(-bounds)
        best, reference = Phrase(words), None
        for place in order.tolist():
            if bounds[place] * (1 + 1e-9) < best.score:
                break
            weight_of = self._weights[text := int(candidates[place])]
            known = sorted((word for word in distinct if word in weight_of), key=weight_of.__getitem__, reverse=True)
            values, places = phrase_estimates([weight_of[word] for word in known], len(distinct))
            if (score := math.prod(values)) > best.score or (
                score == best.score and reference is not None and text < reference
            ):
                ranked = known + [word for word in distinct if word not in weight_of]
                top, mid, last = (frozenset(ranked[part]) for part in places)
                best, reference = Phrase(words, score, top, mid, last, frozenset(known)), text
        return best, reference

    def _combinations(self, phrase: Phrase, text: int) -> Iterator[Words]:
        eligible = (phrase.top | phrase.mid) & phrase.weighted
        for inside, run in groupby(phrase.words, eligible.__contains__):
            if inside and len(words := frozenset(run)) > 1 and words & phrase.top:
                together = set.intersection(*sorted((self._holding[word] for word in words), key=len))
                if joint := sum(one == text for one, _ in together):
                    idf = math.log10(self._size / len({one for one, _ in together}))
                    weight = joint / (self._lengths[text] - joint * (len(words) - 1)) * idf
                    if weight >= min(self._weights[text][word] for word in words):
                        yield words


def ranking(texts: Sequence[Rated]) -> list[int]:
    """Best first. A text whose two estimates agree goes ahead of others near it whose don't."""
    waiting, ranked = (
        sorted(range(len(texts)), key=lambda one: (-texts[one].estimates[0], -texts[one].estimates[1], one)),
        [],
    )
    agreeing = [one for one in waiting if is_tight(texts[one].estimates)]
    while waiting:
        near = agreeing and is_tight([texts[waiting[0]].estimates[0], texts[agreeing[0]].estimates[0]])
        ranked.append(agreeing.pop(0) if near else waiting[0])
        waiting.remove(ranked[-1])
    return ranked


def complementarity(parent: Rated, child: Rated) -> tuple[Words, float, float]:
    """The words that the parent adds, and the talk's estimates (9) and (10)."""
    lacking = child.weighted - child.top
    gain = parent.top & lacking
    plain = len(gain) / len(parent.top) if parent.top else 0.0
    if not parent.combinations:
        return gain, plain, plain
    free = parent.top.difference(*parent.combinations)
    hits = sum(not lacking.isdisjoint(words) for words in parent.combinations)
    return gain, plain, (hits + len(gain & free)) / (len(parent.combinations) + len(free))


def parents(
    texts: Sequence[Rated], order: Sequence[int], partial: bool, need_combinations: bool
) -> Iterator[tuple[int, int, Words, dict[str, float]]]:
    """Child, parent, the words gained, and the estimates behind the link."""
    offers = defaultdict[str, list[tuple[int, bool]]](
        list
    )  # by word: the earlier texts that have it on top, or in a combination
    tops = np.array([max(len(texts[one].top), 1) for one in order])
    for position, number in enumerate(order):
        child = texts[number]
        offered = np.array([offer for word in child.weighted - child.top for offer in offers[word]], np.int64).reshape(
            -1, 2
        )
        shares = np.bincount(offered[:, 0], offered[:, 1], position) / tops[:position]
        candidates = np.unique(offered[:, 0])
        candidates = candidates[np.argsort(-shares[candidates], kind="stable")]
        own, fallback = child.representation(), None
        for link in _best_first(texts, order, child, candidates.tolist(), shares):
            parent, gain, plain, combined = link
            helped = child.representation(texts[parent].top)
            holds = [after >= before for before, after in zip(own, helped, strict=True)]
            figures = dict(
                zip(("k9", "k10", "e13", "e14", "e15", "e16"), (plain, combined, *own, *helped), strict=True)
            )
            if all(holds):
                fallback = number, parent, gain, figures
                break
            if partial and any(holds) and not fallback:
                fallback = number, parent, gain, figures
        if fallback:
            yield fallback
        for word in child.top.union(*child.combinations) if child.combinations or not need_combinations else ():
            offers[word].append((position, word in child.top))


def _best_first(
    texts: Sequence[Rated], order: Sequence[int], child: Rated, candidates: list[int], shares: np.ndarray
) -> Iterator[tuple[int, Words, float, float]]:
    for _, tied in groupby(candidates, shares.__getitem__):
        links = [(order[position], *complementarity(texts[order[position]], child)) for position in tied]
        yield from sorted(links, key=lambda link: (-link[3], -len(link[1])))


@cache
def _evenness_bounds(size: int) -> np.ndarray:
    """By how many of a phrase's words have weight: the most that its clusters' evenness can be."""
    rests = ((known, size - known) for known in range(size + 1))
    deviations = [
        min(_deviation([known, rest, 0]), _deviation([known / 2, known / 2, rest]) if 2 * rest > known else 0)
        for known, rest in rests
    ]
    return np.array([10**-deviation for deviation in deviations])


def _deviation(values: Sequence[float]) -> float:
    mean = sum(values) / len(values)
    return math.sqrt(sum((value - mean) ** 2 for value in values) / len(values))
