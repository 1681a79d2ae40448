"""The measures for concepts and words, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ontokin.errors import BadInputError
from ontokin.language.encoder import Vectors
from ontokin.queries.pairs import Pairs, Scored
from ontokin.queries.scope import Scope
from ontokin.taxonomy import measures as graph
from ontokin.taxonomy.ragged import Floats, Ints

DEFAULT_MEASURE = "hybrid"


@dataclass(frozen=True)
class Measure:
    name: str
    score: Callable[[Scope, Pairs], Scored]
    ancestor_value: graph.AncestorValue = graph.wup  # picks the ancestor to show
    needs_ancestor: bool = False
    needs_vectors: bool = False


def cosines(matrix: Vectors, left: Ints, right: Ints) -> Floats:
    scores = np.empty(len(left))
    for start in range(0, len(left), 1024):
        part = slice(start, start + 1024)
        scores[part] = np.einsum("ij,ij->i", matrix[left[part]], matrix[right[part]])
    return np.where(left == right, 1.0, scores.clip(-1, 1))


def _by_ancestor(name: str, value: graph.AncestorValue) -> Measure:
    def score(scope: Scope, pairs: Pairs) -> Scored:
        return pairs.by_best_senses(partial(graph.best_scores, value, scope.taxonomy))

    return Measure(name, score, value, needs_ancestor=True)


def _gloss_cosines(scope: Scope, left: Ints, right: Ints) -> Floats:
    return cosines(scope.vectors.matrix_with(np.append(left, right)), left, right)


def _embedding(scope: Scope, pairs: Pairs) -> Scored:
    return pairs.by_best_senses(partial(_gloss_cosines, scope))


def _hybrid(scope: Scope, pairs: Pairs) -> Scored:
    def parts(left: Ints, right: Ints) -> dict[str, Floats]:
        wup = graph.best_scores(graph.wup, scope.taxonomy, left, right)
        return {"graph": wup / 2, "embedding": _gloss_cosines(scope, left, right).clip(0) / 2}

    best = pairs.by_best_senses(lambda left, right: np.add(*parts(left, right).values()))
    return Scored(best.scores, best.left, best.right, parts(best.left, best.right))


MEASURES = {
    measure.name: measure
    for measure in (
        Measure("hybrid", _hybrid, needs_vectors=True),
        _by_ancestor("path", graph.path),
        _by_ancestor("wup", graph.wup),
        _by_ancestor("lch", graph.lch),
        Measure("embedding", _embedding, needs_vectors=True),
    )
}


def named(name: str) -> Measure:
    if (measure := MEASURES.get(str(name).lower())) is None:
        raise BadInputError(f"There is no measure named {name!r}.", f"Use one of: {', '.join(MEASURES)}.")
    return measure
