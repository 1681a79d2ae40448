"""The concepts most similar to a term, optionally within one branch of the hierarchy."""

import numpy as np

from ontokin.errors import BadInputError
from ontokin.queries import lookup
from ontokin.queries.measures import Measure
from ontokin.queries.pairs import Pairs, Terms
from ontokin.queries.scope import Scope
from ontokin.schema.results import Match
from ontokin.taxonomy.ragged import Floats, Ints


def nearest(scope: Scope, measure: Measure, term: str, k: int, under: str | None) -> list[Match]:
    """Leaves out the term's own senses and obsolete concepts."""
    check_count(k)
    index = scope.index
    allowed = ~index.obsolete
    if under is not None:
        allowed &= scope.taxonomy.hierarchy.under(np.array(lookup.resolve(scope.source, under).concepts))
    allowed[lookup.resolve(scope.source, term).concepts] = False
    candidates = np.flatnonzero(allowed)
    if measure.needs_vectors:
        scope.vectors.for_scan(candidates)
    terms = Terms(scope.source)
    scores = measure.score(scope, Pairs(terms, np.full(len(candidates), terms.code(term)), candidates)).scores
    best = top(scores, k)
    found = zip(candidates[best].tolist(), scores[best].tolist(), strict=True)
    return [Match(index.ids[concept], index.labels[concept], score, scope.source.name) for concept, score in found]


def top(scores: Floats, k: int) -> Ints:
    """Positions of the k greatest, best first; ties go to the earlier."""
    floor = np.partition(scores, -k)[-k] if k < len(scores) else -np.inf
    contenders = np.flatnonzero(scores >= floor)
    return contenders[np.argsort(-scores[contenders], kind="stable")[:k]]


def check_count(k: int) -> None:
    if not isinstance(k, int | np.integer) or k < 1:
        raise BadInputError(f"The number of results is {k!r}.", "Ask for 1 or more.")
