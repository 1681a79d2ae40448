"""Measures over common ancestors. docs/measures.md gives the formulas.

Each values every common ancestor of every pair, and a pair scores its best.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ontokin.taxonomy.hierarchy import Hierarchy, Shared
from ontokin.taxonomy.ragged import Floats, Ints, batches

if TYPE_CHECKING:
    from ontokin.taxonomy.spanning import SpanningTree

NO_ANCESTOR = -1
_ENTRIES_AT_ONCE = 1 << 16  # stays in the processor's cache


@dataclass(frozen=True)
class Taxonomy:
    hierarchy: Hierarchy
    pos: Ints
    informativeness: Callable[[], Floats]

    @cached_property
    def deepest(self) -> Ints:
        """The greatest depth in each part of speech, by its code."""
        deepest = np.ones(128, self.hierarchy.depth.dtype)
        np.maximum.at(deepest, self.pos, self.hierarchy.depth)
        return deepest

    @cached_property
    def ic(self) -> Floats:
        return self.informativeness()

    @cached_property
    def tree(self) -> "SpanningTree":
        from ontokin.taxonomy.spanning import SpanningTree

        return SpanningTree.build(self.hierarchy)


AncestorValue = Callable[[Taxonomy, Shared], Floats]


def path(taxonomy: Taxonomy, shared: Shared) -> Floats:
    """Rada et al. 1989, as NLTK inverts it."""
    return 1 / (1.0 + shared.distance)


def lch(taxonomy: Taxonomy, shared: Shared) -> Floats:
    """Leacock and Chodorow 1998, held at 0 where the path is longer than twice the depth."""
    deepest = np.minimum(*(taxonomy.deepest[taxonomy.pos[side]] for side in (shared.left, shared.right)))
    scores: Floats = np.maximum(np.log(2.0 * deepest[shared.pair] / (shared.distance + 1)), 0)
    return scores


def wup(taxonomy: Taxonomy, shared: Shared) -> Floats:
    """Wu and Palmer 1994. Unlike NLTK's, the ancestor is chosen by the score itself, so it is symmetric."""
    twice_the_nodes = 2.0 * taxonomy.hierarchy.depth.take(shared.ancestor) + 2
    return twice_the_nodes / (twice_the_nodes + shared.distance)


def resnik(taxonomy: Taxonomy, shared: Shared) -> Floats:
    """Resnik 1995."""
    return taxonomy.ic.take(shared.ancestor)


def lin(taxonomy: Taxonomy, shared: Shared) -> Floats:
    """Lin 1998. Two concepts that both carry no information score 1."""
    own = _own_information(taxonomy, shared)
    return np.divide(2 * resnik(taxonomy, shared), own, out=np.ones(len(own)), where=own > 0)


def jcn(taxonomy: Taxonomy, shared: Shared) -> Floats:
    """Jiang and Conrath's 1997 distance, as 1 / (1 + distance). NLTK's 1 / distance has no upper bound."""
    return 1 / (1 + (_own_information(taxonomy, shared) - 2 * resnik(taxonomy, shared)))


def jaccard(taxonomy: Taxonomy, shared: Shared) -> Floats:
    """Of the two sets of ancestors."""
    both = np.bincount(shared.pair, minlength=len(shared.left))
    either = taxonomy.hierarchy.ancestor_counts(shared.left) + taxonomy.hierarchy.ancestor_counts(shared.right) - both
    scores: Floats = (both / either).take(shared.pair)
    return scores


_NEVER_FAVOURING_A_HIGHER_ANCESTOR = frozenset({path, lch, wup, resnik, lin, jcn})


def best_scores(value: AncestorValue, taxonomy: Taxonomy, left: Ints, right: Ints) -> Floats:
    """0 for a pair with no common ancestor."""
    scores, (find, costs) = np.zeros(len(left)), _cheaper_search(value, taxonomy, left, right)
    for part in batches(costs, _ENTRIES_AT_ONCE):
        shared = find(left[part], right[part])
        np.maximum.at(scores[part], shared.pair, value(taxonomy, shared))
    return scores


def best_against_all(value: AncestorValue, taxonomy: Taxonomy, concept: int) -> Floats:
    """As `best_scores`, for one concept beside every other."""
    hierarchy, scores = taxonomy.hierarchy, np.zeros(len(taxonomy.hierarchy))
    shared = hierarchy.shared_with_all(concept)
    np.maximum.at(scores, shared.pair, value(taxonomy, shared))
    return scores


def best_ancestor(value: AncestorValue, taxonomy: Taxonomy, a: int, b: int) -> tuple[int, int]:
    """The ancestor behind the pair's score, and the distance through it. Ties go to the nearer, then by id."""
    shared = taxonomy.hierarchy.shared(np.array([a]), np.array([b]))
    if not len(shared.pair):
        return NO_ANCESTOR, 0
    best = np.lexsort((shared.distance, -value(taxonomy, shared)))[0]
    leader = taxonomy.hierarchy.leader
    # Where a concept of the pair is equivalent to the ancestor, it is the plainer one to show.
    ancestor = next((one for one in sorted((a, b)) if leader[one] == shared.ancestor[best]), shared.ancestor[best])
    return int(ancestor), int(shared.distance[best])


def _own_information(taxonomy: Taxonomy, shared: Shared) -> Floats:
    own: Floats = (taxonomy.ic[shared.left] + taxonomy.ic[shared.right]).take(shared.pair)
    return own


def _cheaper_search(
    value: AncestorValue, taxonomy: Taxonomy, left: Ints, right: Ints
) -> tuple[Callable[[Ints, Ints], Shared], Ints]:
    """With its cost for each pair. The tree takes a large batch to pay for, and loses where most have many parents."""
    hierarchy = taxonomy.hierarchy
    if value in _NEVER_FAVOURING_A_HIGHER_ANCESTOR and len(left) > len(hierarchy):
        costs = taxonomy.tree.meetings(left, right)
        if costs.mean() < len(hierarchy.lineage.values) / len(hierarchy) * 2:
            return taxonomy.tree.shared, 4 * costs
    return hierarchy.shared, hierarchy.ancestor_counts(left) + hierarchy.ancestor_counts(right)
