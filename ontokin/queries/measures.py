"""The measures for concepts and words, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ontokin.errors import BadInputError
from ontokin.queries import hybrid
from ontokin.queries.couples import Aligned, Couples
from ontokin.queries.pairs import Pairs, Parts, Scored
from ontokin.queries.scope import Scope
from ontokin.schema import graph as types
from ontokin.taxonomy import measures as graph
from ontokin.taxonomy.ragged import Floats, Ints, first_maxima

if TYPE_CHECKING:
    from ontokin.taxonomy.hso import Network

DEFAULT_MEASURE = "hybrid"
_SIDEWAYS = (types.ANTONYM, types.SIMILAR_TO, types.CONTRARY_TO, types.RELATED, "ALSO_SEE", "ATTRIBUTE", "PERTAINS_TO")
_POINTS_AT_ONCE = 4096


@dataclass(frozen=True)
class Measure:
    name: str
    of_concepts: Callable[[Couples], tuple[Floats, Parts]]
    ancestor_value: graph.AncestorValue = graph.wup  # picks the ancestor to show
    needs_ancestor: bool = False
    sense_discount: Callable[[Ints], Floats] | None = None
    of_words: Callable[[Scope, Pairs], Scored] | None = None  # for two words of a wordnet

    def score(self, scope: Scope, pairs: Pairs) -> Scored:
        """Unless the measure knows better, two words score as their most similar senses do."""
        if not pairs.terms.found:
            scores, parts = self.of_concepts(Aligned(scope, pairs.left, pairs.right))
            return Scored(scores, pairs.left, pairs.right, parts)
        by_senses = partial(Pairs.in_parts, score=partial(self._by_best_senses, scope))
        if self.of_words is None:
            return by_senses(pairs)
        return pairs.split(pairs.are_words(), partial(self.of_words, scope), by_senses)

    def _by_best_senses(self, scope: Scope, pairs: Pairs) -> Scored:
        senses = pairs.senses
        scores, parts = self.of_concepts(Aligned(scope, senses.left, senses.right))
        if self.sense_discount:
            scores = scores * self.sense_discount(senses.left_rank * senses.right_rank)
        best = first_maxima(scores, senses.starts)
        return Scored(
            scores[best], senses.left[best], senses.right[best], {name: of[best] for name, of in parts.items()}
        )


def network(scope: Scope) -> "Network":
    from ontokin.taxonomy.hso import Network

    def build() -> Network:
        return Network(scope.hierarchy, scope.index.relations.neighbours(_SIDEWAYS, scope.hierarchy.leader))

    return scope.source.remember(("network", scope.joined), build)


def _by_ancestor(value: graph.AncestorValue, shown_by: graph.AncestorValue | None = None) -> Measure:
    return Measure(value.__name__, lambda couples: (couples.best(value), {}), shown_by or value, needs_ancestor=True)


def _embedding(couples: Couples) -> tuple[Floats, Parts]:
    return np.where(couples.equivalent(), 1.0, couples.cosines()), {}


def _hso(couples: Couples) -> tuple[Floats, Parts]:
    paths = network(couples.scope).best_paths(*couples.sides())
    return paths.scores, {
        "links": paths.links.astype(float),
        "turns": (8 - paths.links - paths.scores) * (paths.scores > 0),
    }


def _semspace(couples: Couples) -> tuple[Floats, Parts]:
    from ontokin.catalog.semspace import points_of

    points, (left, right) = points_of(couples.scope.catalog, couples.scope.source), couples.sides()
    distances = np.empty(len(left))
    for start in range(0, len(left), _POINTS_AT_ONCE):
        part = slice(start, start + _POINTS_AT_ONCE)
        gaps = points[right[part]] - points[left[part]]
        distances[part] = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
    return np.exp(-distances), {"space_distance": distances}


MEASURES = {
    measure.name: measure
    for measure in (
        Measure(
            "hybrid", hybrid.of_concepts, graph.lin, sense_discount=hybrid.sense_discount, of_words=hybrid.of_words
        ),
        *map(_by_ancestor, (graph.path, graph.wup, graph.lch, graph.resnik, graph.lin, graph.jcn)),
        _by_ancestor(graph.jaccard, shown_by=graph.wup),
        Measure("hso", _hso, graph.path),
        Measure("semspace", _semspace),
        Measure("embedding", _embedding),
    )
}


def named(name: str) -> Measure:
    if (measure := MEASURES.get(str(name).lower())) is None:
        raise BadInputError(f"There is no measure named {name!r}.", f"Use one of: {', '.join(MEASURES)}.")
    return measure
