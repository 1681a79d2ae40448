"""How similar two texts are, and why."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np

from ontokin.catalog import lookup
from ontokin.catalog.sources import Catalog
from ontokin.errors import BadInputError, LimitError
from ontokin.language.encoder import MAX_TEXT_CHARACTERS
from ontokin.language.models import DEFAULT_MODEL, MULTILINGUAL_MODEL, Encoders, model_for
from ontokin.language.words import lower_words
from ontokin.queries.pairs import Parts
from ontokin.queries.scope import Scope
from ontokin.queries.texts import evidence, graph, hybrid
from ontokin.queries.texts.analysis import Text, same_stems, tfidf_cosine
from ontokin.queries.texts.pairs import TextOptions, TextPairs
from ontokin.schema.results import Difference, PairScore, TextSimilarity
from ontokin.taxonomy.ragged import Floats, batches

_CHARACTERS_AT_ONCE = 100_000
_WITHOUT_ONTOLOGY = {
    "alignment": "words are matched by their vectors",
    "kashirin": "the cosine stands uncorrected",
}


def _embedding(batch: TextPairs) -> tuple[Floats, Parts]:
    cosines = batch.cosines()
    return (1 - np.arccos(cosines) / np.pi if batch.options.angular else cosines), {"cosine": cosines}


def _tfidf(batch: TextPairs) -> tuple[Floats, Parts]:
    return np.array([1.0 if a is b else tfidf_cosine(a, b) for a, b in batch.pairs]), {}


MEASURES: dict[str, Callable[[TextPairs], tuple[Floats, Parts]]] = {
    "hybrid": hybrid.score,
    "embedding": _embedding,
    "tfidf": _tfidf,
    "alignment": graph.alignment,
    "kashirin": graph.kashirin,
}


class Comparer:
    def __init__(
        self, catalog: Catalog, encoders: Encoders, measure: str, source: str | None, options: TextOptions
    ) -> None:
        if (measure := str(measure).lower()) not in MEASURES:
            raise BadInputError(
                f"There is no measure for texts named {measure!r}.", f"Use one of: {', '.join(MEASURES)}."
            )
        if options.angular and measure != "embedding":
            raise BadInputError("--angular is a form of the cosine.", "Add --measure embedding.")
        self._catalog, self._encoders, self._measure, self._source, self._options = (
            catalog,
            encoders,
            measure,
            source,
            options,
        )

    def explain(self, a: str, b: str) -> TextSimilarity:
        if problem := _problem(a) or _problem(b):
            raise problem
        [(_, batch)] = self.batches([a], [b], self._scope([a, b]))
        (one, other), scope = batch.pairs[0], batch.scope
        scores, parts = MEASURES[self._measure](batch)
        words, encoded = (one.words, other.words), self._measure != "tfidf"
        if self._measure == "alignment" and scope:
            words, table, encoded = (
                (graph.content(one), graph.content(other)),
                graph.word_scores(batch, scope)[0],
                False,
            )
        else:
            table = batch.word_cosines[0] if encoded else same_stems(*words).astype(float)
        differences = [
            Difference(kind, *(side[: evidence.MOST_SHOWN] for side in sides))
            for kind, sides in hybrid.differences(one, other).items()
            if any(sides)
        ]
        opposites = list(evidence.opposites(one.words, other.words, scope)) if scope else []
        notes = list(self._notes(batch, encoded))
        if opposites or any(difference.kind == "negation" for difference in differences):
            notes.append(
                "The texts may contradict each other: the score says how related they are, not that they agree."
            )
        return TextSimilarity(
            a,
            b,
            self._measure,
            float(scores[0]),
            {name: float(values[0]) for name, values in parts.items()} or {self._measure: float(scores[0])},
            evidence.aligned(*words, table, scope),
            opposites,
            differences,
            batch.model if encoded else None,
            scope.source.name if scope else None,
            notes,
        )

    def score_rows(self, left: Sequence[str], right: Sequence[str]) -> list[PairScore]:
        """A pair with an empty text keeps its row."""
        problems = [_problem(a) or _problem(b) for a, b in zip(left, right, strict=True)]
        usable = [row for row, problem in enumerate(problems) if not problem]
        sides = [left[row] for row in usable], [right[row] for row in usable]
        scope = self._scope(sides[0]) if self._measure in _WITHOUT_ONTOLOGY else None
        if scope is None and self._measure in _WITHOUT_ONTOLOGY:
            self._catalog.progress.note(self._without_ontology())
        scores: dict[int, float] = {}
        for rows, batch in self.batches(*sides, scope):
            scores.update(zip((usable[row] for row in rows), MEASURES[self._measure](batch)[0].tolist(), strict=True))
        return [
            PairScore(a, b, scores.get(row), None, None, problem.cause if problem else None)
            for row, (a, b, problem) in enumerate(zip(left, right, problems, strict=True))
        ]

    def batches(
        self, left: Sequence[str], right: Sequence[str], scope: Scope | None
    ) -> Iterator[tuple[list[int], TextPairs]]:
        """With their rows. Each pair's own languages choose its model, so that its score is the same in any batch."""
        sizes = np.array([len(a) + len(b) for a, b in zip(left, right, strict=True)], np.int64)
        for part in batches(sizes, _CHARACTERS_AT_ONCE):
            analysed = cache(Text)
            by_model = defaultdict[str, dict[int, tuple[Text, Text]]](dict)
            for row in range(part.start, part.stop):
                pair = analysed(left[row].strip()), analysed(right[row].strip())
                by_model[self._options.model or model_for(text.language for text in pair)][row] = pair
            for model, pairs in by_model.items():
                yield list(pairs), TextPairs(list(pairs.values()), model, self._encoders, scope, self._options)

    def _scope(self, texts: Sequence[str]) -> Scope | None:
        """The named source, or the one that knows most of the words."""
        if self._source is not None:
            return Scope(self._catalog, self._encoders, self._catalog.source(self._source))
        words = list({word: None for text in texts[:50] for word in lower_words(text[:2000])})[:200]
        known = [(sum(bool(lookup.find(one, word)) for word in words), one) for one in self._catalog.all_sources()]
        count, source = max(known, key=lambda entry: entry[0], default=(0, None))
        return Scope(self._catalog, self._encoders, source) if source and count else None

    def _notes(self, batch: TextPairs, encoded: bool) -> Iterator[str]:
        if batch.scope is None:
            yield self._without_ontology()
        if encoded and model_for(text.language for text in batch.texts) == MULTILINGUAL_MODEL:
            if self._options.model is None:
                yield "Not both texts are English, so the multilingual model was used."
            elif batch.model == DEFAULT_MODEL:
                yield "Not both texts look like English, which is all that this model knows. Try --model multilingual."

    def _without_ontology(self) -> str:
        consequence = _WITHOUT_ONTOLOGY.get(self._measure, "no ancestors or opposites are shown")
        return f"No ontology that knows these words is imported, so {consequence}. Try: ontokin import wordnet"


def _problem(text: str) -> BadInputError | None:
    if not isinstance(text, str) or not text.strip():
        return BadInputError("A text is empty.", "Give two texts.")
    if len(text) > MAX_TEXT_CHARACTERS:
        return LimitError(f"A text has over {MAX_TEXT_CHARACTERS:,} characters.", "Compare its parts.")
    return None
