"""The default measure for texts. scripts/fit_texts.py makes the weights.

Sentences get a fitted mix of embeddings, word alignment and mismatches. In an article one number or negation says
little, so as texts grow the score fades into embeddings and shared words.
"""

import numpy as np

from ontokin.errors import DownloadError
from ontokin.files.paths import BUNDLED
from ontokin.language.lexical import with_shared_words
from ontokin.language.models import DEFAULT_MODEL, PARAPHRASE_MODEL
from ontokin.queries.pairs import Parts
from ontokin.queries.texts.analysis import Text, mean_best_match, tfidf_cosine
from ontokin.queries.texts.pairs import TextPairs
from ontokin.queries.weights import fitted
from ontokin.taxonomy.ragged import Floats

WEIGHTS_FILE = BUNDLED / "text-weights.json"
SENTENCE_WORDS, ARTICLE_WORDS = 30, 50
MISMATCHES = ("numbers_differ", "names_differ", "negation_differs")


def score(batch: TextPairs) -> tuple[Floats, Parts]:
    lengths = np.array([max(len(a), len(b)) for a, b in batch.pairs])
    article = ((lengths - SENTENCE_WORDS) / (ARTICLE_WORDS - SENTENCE_WORDS)).clip(0, 1)
    parts = {"embedding": batch.cosines()} if article.min() == 1 else sentence_parts(batch)
    shared = np.array([tfidf_cosine(a, b) for a, b in batch.pairs])
    scores = article * with_shared_words(
        parts["embedding"], shared, np.array([a.language == b.language for a, b in batch.pairs])
    )
    if article.min() < 1:
        scores += (1 - article) * combine(
            parts, fitted(WEIGHTS_FILE)["two encoders" if "paraphrase" in parts else "one encoder"]
        )
    scores[[a is b for a, b in batch.pairs]] = 1
    return scores.clip(0, 1), parts | ({"tfidf": shared, "as_article": article} if article.any() else {})


def combine(parts: Parts, model: dict[str, float]) -> Floats:
    """A weighted mean of the likenesses, less a share for each mismatch."""
    likeness = sum(model[name] * values.clip(0) for name, values in parts.items() if name not in MISMATCHES)
    kept = 1 - sum(model[name] * values for name, values in parts.items() if name in MISMATCHES)
    return np.asarray(likeness * kept)


def sentence_parts(batch: TextPairs) -> Parts:
    parts = {"embedding": batch.cosines()}
    if batch.model == DEFAULT_MODEL and batch.options.model is None:
        try:
            parts["paraphrase"] = batch.cosines(PARAPHRASE_MODEL)
        except DownloadError as error:
            batch.encoders.progress.note(
                f"{error.cause} Scoring with one encoder, which agrees a little less with people."
            )
    tables = zip(batch.word_cosines, batch.pairs, strict=True)
    parts["alignment"] = np.array([mean_best_match(table, a.weights, b.weights) for table, (a, b) in tables])
    found = [differences(a, b) for a, b in batch.pairs]
    parts["numbers_differ"] = np.array([all(one["numbers"]) for one in found], float)
    parts["names_differ"] = np.array([all(one["names"]) for one in found], float)
    parts["negation_differs"] = np.array([any(one["negation"]) for one in found], float)
    return parts


def differences(a: Text, b: Text) -> dict[str, tuple[list[str], list[str]]]:
    """What each text has and the other lacks. Names and negation can't be matched across languages."""

    def only_in(one: Text, other: Text) -> tuple[list[str], list[str], list[str]]:
        alike, numbers = one.language == other.language, set(other.numbers)
        return (
            [number for number in one.numbers if number not in numbers],
            [name.text for name in one.names if alike and name.stem not in other.tfidf],
            one.negation if alike and not other.negation else [],
        )

    return dict(zip(("numbers", "names", "negation"), zip(only_in(a, b), only_in(b, a), strict=True), strict=True))
