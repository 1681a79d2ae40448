"""Measures over common ancestors. docs/measures.md gives the formulas.

Each values every common ancestor of every pair, and a pair scores its best.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ontokin.taxonomy.hierarchy import Hierarchy, Shared
from ontokin.taxonomy.ragged import Floats, Ints, batches

NO_ANCESTOR = -1
_ENTRIES_AT_ONCE = 1 << 17  # stays in the processor's cache


@dataclass(frozen=True)
class Taxonomy:
    hierarchy: Hierarchy
    pos: Ints

    @cached_property
    def deepest(self) -> Ints:
        """The greatest depth in each part of speech, by its code."""
        deepest = np.ones(128, self.hierarchy.depth.dtype)
        np.maximum.at(deepest, self.pos, self.hierarchy.depth)
        return deepest


AncestorValue = Callable[[Taxonomy, Ints, Ints, Shared], Floats]


def path(taxonomy: Taxonomy, left: Ints, right: Ints, shared: Shared) -> Floats:
    """Rada et al. 1989, as NLTK inverts it."""
    return 1 / (1.0 + shared.distance)


def lch(taxonomy: Taxonomy, left: Ints, right: Ints, shared: Shared) -> Floats:
    """Leacock and Chodorow 1998, held at 0 where the path is longer than twice the depth."""
    deepest = np.minimum(taxonomy.deepest[taxonomy.pos[left]], taxonomy.deepest[taxonomy.pos[right]])
    scores: Floats = np.maximum(np.log(2.0 * deepest[shared.pair] / (shared.distance + 1)), 0)
    return scores


def wup(taxonomy: Taxonomy, left: Ints, right: Ints, shared: Shared) -> Floats:
    """Wu and Palmer 1994. Unlike NLTK's, the ancestor is chosen by the score itself, so it is symmetric."""
    twice_the_nodes = 2.0 * taxonomy.hierarchy.depth.take(shared.ancestor) + 2
    return twice_the_nodes / (twice_the_nodes + shared.distance)


def best_scores(value: AncestorValue, taxonomy: Taxonomy, left: Ints, right: Ints) -> Floats:
    """0 for a pair with no common ancestor."""
    hierarchy, scores = taxonomy.hierarchy, np.zeros(len(left))
    for part in batches(hierarchy.ancestor_counts(left) + hierarchy.ancestor_counts(right), _ENTRIES_AT_ONCE):
        shared = hierarchy.shared(left[part], right[part])
        np.maximum.at(scores[part], shared.pair, value(taxonomy, left[part], right[part], shared))
    return scores


def best_ancestor(value: AncestorValue, taxonomy: Taxonomy, a: int, b: int) -> tuple[int, int]:
    """The ancestor behind the pair's score, and the distance through it. Ties go to the nearer, then by id."""
    left, right = np.array([a]), np.array([b])
    shared = taxonomy.hierarchy.shared(left, right)
    if not len(shared.pair):
        return NO_ANCESTOR, 0
    best = np.lexsort((shared.distance, -value(taxonomy, left, right, shared)))[0]
    leader = taxonomy.hierarchy.leader
    # Where a concept of the pair is equivalent to the ancestor, it is the plainer one to show.
    ancestor = next((one for one in sorted((a, b)) if leader[one] == shared.ancestor[best]), shared.ancestor[best])
    return int(ancestor), int(shared.distance[best])
