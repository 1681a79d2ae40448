"""Common ancestors for large batches, by a spanning tree of the hierarchy.

A way up ends in a run of tree edges, which starts at the concept itself or just after an edge outside the tree.
So only the lowest common ancestors of those starts can give a pair's best score, and in a tree each is one range
minimum over the order of a depth-first walk.
"""

from dataclasses import dataclass

import numpy as np

from ontokin.taxonomy.hierarchy import UP_BITS, UP_MASK, Hierarchy, Shared
from ontokin.taxonomy.ragged import Ints, Ragged, offsets_of, spans

_NO_PLACE = -1


@dataclass(frozen=True)
class SpanningTree:
    """A concept's place is its turn in the walk."""

    concepts: Ints  # by place
    depths: Ints  # by place
    lowest: Ints  # row k: the least place among the parents of the 2**k concepts from each place on
    rows: Ints  # by the length of a range: the row of `lowest` of which two entries cover it
    extents: Ints  # of each concept: where its starts begin, and how many it has
    starts: Ints  # of each start: its place, and its depth plus the edges up to it

    @classmethod
    def build(cls, hierarchy: Hierarchy) -> "SpanningTree":
        size, depth, leader = len(hierarchy), hierarchy.depth, hierarchy.leader
        child, parent = leader[hierarchy.parents.owners()], leader[hierarchy.parents.values]
        above, deepest = np.full(size, size), depth[parent] + 1 == depth[child]
        above[child[deepest]] = parent[deepest]
        places = _walk(above, np.where(above < size, depth, 0))
        concepts = np.argsort(places[:size])

        lowest = np.tile(places[above[concepts]].astype(np.int32), (max(size - 1, 1).bit_length(), 1))
        for row in range(1, len(lowest)):
            half = 1 << row - 1
            np.minimum(lowest[row - 1, :-half], lowest[row - 1, half:], out=lowest[row, :-half])

        outside = (parent != above[child]) & (parent != child)
        others, lineage = Ragged.group(child[outside], parent[outside], size), hierarchy.lineage
        forks = np.flatnonzero((others.lengths() > 0)[lineage.values >> UP_BITS])
        fork, start = others.gather(lineage.values[forks] >> UP_BITS)
        owners = np.append(np.arange(size), np.searchsorted(lineage.offsets, forks, "right")[fork] - 1)
        ups = np.append(np.zeros(size, np.int64), (lineage.values[forks] & UP_MASK)[fork] + 1)
        start = np.append(np.arange(size), start)
        starts = Ragged.group(owners, np.stack([places[start], depth[start] + ups], 1).astype(np.int32), size)
        extents = np.stack([starts.offsets[leader], starts.lengths(leader)], 1).astype(np.int32)
        rows = np.maximum(np.frexp(np.arange(size))[1] - 1, 0).astype(np.int8)
        return cls(concepts, depth[concepts], lowest, rows, extents, starts.values)

    def meetings(self, left: Ints, right: Ints) -> Ints:
        """How many candidates each pair has."""
        counts: Ints = self.extents[:, 1].take(left).astype(np.int64) * self.extents[:, 1].take(right)
        return counts

    def shared(self, left: Ints, right: Ints) -> Shared:
        """Some common ancestors of each pair. A measure that never favours a higher one finds its best among them."""
        (own, own_count), (other, other_count) = (self.extents.take(side, axis=0).T for side in (left, right))
        pair = np.repeat(np.arange(len(left)), own_count)
        counts = other_count.take(pair)
        one, one_reach = self.starts.take(np.repeat(spans(own, own_count), counts), axis=0).T
        two, two_reach = self.starts.take(spans(other.take(pair), counts), axis=0).T
        first, last = np.minimum(one, two), np.maximum(one, two)
        row = self.rows.take(last - first).astype(np.int64)
        base = row * len(self.concepts) + 1
        met = np.minimum(self.lowest.take(base + first, mode="clip"), self.lowest.take(base + last - (1 << row)))
        np.copyto(met, first, where=first == last)
        pair, reach = np.repeat(pair, counts), one_reach + two_reach
        if met.min(initial=0) == _NO_PLACE:  # they are in different trees
            pair, reach, met = (column[met != _NO_PLACE] for column in (pair, reach, met))
        return Shared(left, right, pair, self.concepts.take(met), reach - 2 * self.depths.take(met))


def _walk(above: Ints, depth: Ints) -> Ints:
    """Each concept's place, and last that of a root above all the roots."""
    size = len(above)
    levels = Ragged.group(depth, np.arange(size), int(depth.max(initial=0)) + 1)
    weights = np.ones(size + 1, np.int64)
    for level in reversed(range(len(levels))):
        np.add.at(weights, above[levels[level]], weights[levels[level]])
    siblings = Ragged.group(above, np.arange(size), size + 1)
    before, places = offsets_of(weights[siblings.values]), np.full(size + 1, _NO_PLACE)
    places[siblings.values] = before[:-1] - before[siblings.offsets[above[siblings.values]]] + 1
    for level in range(len(levels)):
        places[levels[level]] += places[above[levels[level]]]
    return places
