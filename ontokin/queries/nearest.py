"""The concepts most similar to a term, optionally within one branch of the hierarchy."""

import numpy as np

from ontokin.catalog import lookup
from ontokin.errors import BadInputError
from ontokin.queries.couples import AgainstAll, Aligned
from ontokin.queries.measures import Measure
from ontokin.queries.scope import Scope
from ontokin.schema.results import Match
from ontokin.taxonomy.ragged import Floats, Ints, batches

_WORTH_A_SCAN = 30  # a scan is about so many times faster for each concept
_SCORES_AT_ONCE = 1 << 21


def nearest(scope: Scope, measure: Measure, term: str, k: int, under: str | None) -> list[Match]:
    """Exact. Leaves out the term's own senses and obsolete concepts."""
    check_count(k)
    index, senses = scope.index, lookup.resolve(scope.source, term)
    allowed = ~index.obsolete
    if under is not None:
        allowed &= scope.hierarchy.under(np.array(lookup.resolve(scope.source, under).concepts))
    allowed[senses.concepts] = False
    candidates, concepts = np.flatnonzero(allowed), np.array(senses.concepts)
    discounts = measure.sense_discount(np.array(senses.ranks)) if measure.sense_discount else np.ones(len(concepts))
    scores = np.full(len(candidates), -np.inf)
    for rows in batches(np.full(len(concepts), len(index)), _SCORES_AT_ONCE):
        if len(candidates) * _WORTH_A_SCAN < len(index):
            sides = np.repeat(concepts[rows], len(candidates)), np.tile(candidates, len(concepts[rows]))
            table = measure.of_concepts(Aligned(scope, *sides))[0].reshape(len(concepts[rows]), -1)
        else:
            table = measure.of_concepts(AgainstAll(scope, concepts[rows], candidates))[0].reshape(-1, len(index))
            table = table.take(candidates, axis=1)
        for row, discount in zip(table, discounts[rows], strict=True):
            np.maximum(scores, row * discount, out=scores)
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
