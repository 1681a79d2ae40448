"""The text measures that look words up in an ontology: the lesson's alignment, and Kashirin's correction."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from ontokin.errors import BadInputError
from ontokin.language.words import STOP_WORDS
from ontokin.queries import measures
from ontokin.queries.couples import Aligned
from ontokin.queries.pairs import UNKNOWN, Pairs, Parts, Terms
from ontokin.queries.scope import Scope
from ontokin.queries.texts.analysis import Text, Word, mean_best_match, same_stems
from ontokin.queries.texts.hybrid import WEIGHTS_FILE
from ontokin.queries.texts.pairs import TextPairs
from ontokin.queries.weights import fitted
from ontokin.taxonomy.hierarchy import Shared
from ontokin.taxonomy.measures import Taxonomy
from ontokin.taxonomy.ragged import Floats, Ints

_TAGS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
_LIKELY_SENSES = 3


def content(text: Text) -> list[Word]:
    return [word for word in text.words if word.text.lower() not in STOP_WORDS] or text.words


def alignment(batch: TextPairs) -> tuple[Floats, Parts]:
    """With no ontology, words are matched by their vectors."""
    tables = word_scores(batch, batch.scope) if batch.scope else batch.word_cosines
    pairs = zip(batch.pairs, tables, strict=True)
    return np.array([mean_best_match(table) if table.size else float(a is b) for (a, b), table in pairs]), {}


def word_scores(batch: TextPairs, scope: Scope) -> list[Floats]:
    """For each pair, its content words beside each other. A word that the ontology lacks matches only itself."""
    terms, measure = Terms(scope.source), measures.named(batch.options.word_measure)
    codes = {text: np.array([terms.code(word.text) for word in content(text)], np.int64) for text in batch.texts}
    left, right = _products([(codes[a], codes[b]) for a, b in batch.pairs])
    known, scores = (left != UNKNOWN) & (right != UNKNOWN), np.zeros(len(left))
    width = terms.size + len(terms.found)
    distinct, back = np.unique(left[known] * width + right[known], return_inverse=True)
    scores[known] = measure.score(scope, Pairs(terms, *np.divmod(distinct, width))).scores[back]
    tables = np.split(scores, np.cumsum([len(codes[a]) * len(codes[b]) for a, b in batch.pairs])[:-1])
    sames = (same_stems(content(a), content(b)) for a, b in batch.pairs)
    return [np.maximum(table.reshape(same.shape), same) for table, same in zip(tables, sames, strict=True)]


def kashirin(batch: TextPairs) -> tuple[Floats, Parts]:
    cosines, constants = batch.cosines(), fitted(WEIGHTS_FILE)["kashirin"]
    if batch.scope is None:
        return cosines.clip(0), {"embedding": cosines, "correction": np.zeros(len(cosines))}
    depths = ancestor_depths(batch, batch.scope)
    matches = np.array([(table > constants["depth"]).sum() for table in depths], float)
    change = constants["lambda"] * correction(matches, np.array([table.size for table in depths]), constants["mu"])
    scores = np.where([a is b for a, b in batch.pairs], 1, (cosines + change).clip(0, 1))
    return scores, {"embedding": cosines, "matches": matches, "correction": change}


def correction(matches: Floats, pairs: Ints, mu: float) -> Floats:
    """The paper's W. Its negative branch is made monotone, so that no match never beats few."""
    shortfall = (matches - mu - 1) / (mu + 1)
    return np.where(pairs == 0, 0, np.where(matches > mu, matches / np.maximum(pairs, 1), shortfall))


def ancestor_depths(batch: TextPairs, scope: Scope) -> list[Floats]:
    """For each two words that name concepts: their common ancestor's depth, as a share of the greatest."""
    terms = Terms(scope.source)
    tags = _tags(batch.texts, batch.options.pipeline)
    senses = {text: _likely_senses(terms, text, tags.get(text)) for text in batch.texts}
    left, right = _products([(senses[a][0], senses[b][0]) for a, b in batch.pairs])
    depths = Aligned(scope, left, right).best(_relative_depth) * (scope.index.pos[left] == scope.index.pos[right])
    depths[left == right] = 1
    tables, start = [], 0
    for a, b in batch.pairs:
        (concepts, words), (others, other_words) = senses[a], senses[b]
        table = depths[start : (start := start + len(concepts) * len(others))].reshape(len(concepts), len(others))
        tables.append(
            np.maximum.reduceat(np.maximum.reduceat(table, words, 0), other_words, 1) if table.size else table
        )
    return tables


def _relative_depth(taxonomy: Taxonomy, shared: Shared) -> Floats:
    depths: Floats = taxonomy.hierarchy.depth[shared.ancestor] / taxonomy.deepest[taxonomy.pos[shared.ancestor]]
    return depths


def _likely_senses(terms: Terms, text: Text, tags: dict[int, str] | None) -> tuple[Ints, Ints]:
    """The concepts end to end, and where each word's begin."""
    pos, concepts, starts = terms.source.index.pos, list[int](), []
    for word in text.words:
        if word.is_content and (code := terms.code(word.text)) != UNKNOWN:
            found = terms.found[code - terms.size] if code >= terms.size else None
            ranked = zip(found.concepts, found.ranks, strict=True) if found else [(code, 1)]
            tag = ord(tags.get(word.start, "?")) if tags is not None else None
            if likely := [one for one, rank in ranked if rank <= _LIKELY_SENSES and (not tag or pos[one] in (0, tag))]:
                starts.append(len(concepts))
                concepts += likely
    return np.array(concepts, np.int64), np.array(starts, np.int64)


def _tags(texts: list[Text], pipeline: str | None) -> dict[Text, dict[int, str]]:
    if pipeline is None:
        return {}
    parsed = _spacy(pipeline).pipe(text.text for text in texts)
    return {
        text: {token.idx: _TAGS.get(token.pos_, "?") for token in doc} for text, doc in zip(texts, parsed, strict=True)
    }


@cache
def _spacy(pipeline: str) -> Any:
    try:
        import spacy

        return spacy.load(pipeline, exclude=["parser", "ner", "lemmatizer"])
    except (ImportError, OSError) as error:
        remedy = 'Run pip install ".[transformers]", and name an installed spaCy pipeline or its folder.'
        raise BadInputError(f"Couldn't load the pipeline {pipeline!r}.", remedy) from error


def _products(sides: Sequence[tuple[Ints, Ints]]) -> tuple[Ints, Ints]:
    left = np.concatenate([np.repeat(one, len(other)) for one, other in sides])
    return left, np.concatenate([np.tile(other, len(one)) for one, other in sides])
