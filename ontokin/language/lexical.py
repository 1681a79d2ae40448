"""Word counts of many texts, and their TF-IDF cosines."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ontokin.language.words import STOP_WORDS, lower_words, stemmer

Numbers = NDArray[np.floating[Any]]


def stem_counts(text: str, language: str) -> dict[str, tuple[str, int]]:
    """Each stem of the content words, with its commonest spelling and its count."""
    found: dict[str, tuple[str, int]] = {}
    stem_of = stemmer(language)
    for word, count in Counter(lower_words(text)).most_common():
        if word not in STOP_WORDS:
            spelling, earlier = found.get(stem := stem_of(word), (word, 0))
            found[stem] = spelling, earlier + count
    return found


def with_shared_words(cosines: Numbers, lexical: Numbers, one_language: bool | NDArray[np.bool_]) -> Numbers:
    """Shared words can only add to the embeddings' cosine. Among several languages they add little, or an article in
    the same language would beat a translation."""
    joined: Numbers = 1 - (1 - cosines.clip(0, 1)) * (1 - lexical.clip(0, 1)) ** np.where(one_language, 3, 0.5)
    return joined
