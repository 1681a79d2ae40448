"""Hirst and St-Onge 1998: 8 - links - turns, for the best path of at most five links in an allowed shape.

Their shapes aren't symmetric (down then sideways is allowed, its reverse isn't), so a path may be read from either end.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ontokin.taxonomy.hierarchy import UP_BITS, UP_MASK, Hierarchy
from ontokin.taxonomy.ragged import Floats, Ints, Ragged, first_maxima, run_starts, shortest_way

BEST_SCORE = 8
MAX_LINKS = 5
_PAIRS_AT_ONCE = 1 << 17
_STARTS_AT_ONCE = 2_000


class _Walks(NamedTuple):
    owner: Ints  # which start
    bend: Ints  # where the last leg began
    node: Ints
    links: Ints

    def where(self, chosen: np.ndarray) -> "_Walks":
        return _Walks(*(column[chosen] for column in self))


class Paths(NamedTuple):
    scores: Floats
    links: Ints
    shape: Ints  # a position in SHAPES
    bend: Ints
    last_bend: Ints


# The legs that are walked from one end. The first three may go on with a descent to the other end.
SHAPES = ("U", "S", "US", "DS", "SU")


@dataclass(frozen=True)
class Network:
    hierarchy: Hierarchy
    sideways: Ragged  # between leaders, in both directions

    def best_paths(self, left: Ints, right: Ints) -> Paths:
        """Cheapest when `left` has few distinct concepts."""
        leader = self.hierarchy.leader
        starts, owners = np.unique(leader[left], return_inverse=True)
        best = Paths(np.zeros(len(left)), *np.zeros((4, len(left)), np.int64))
        by_start = np.argsort(owners, kind="stable")
        bounds = np.searchsorted(owners[by_start], np.arange(0, len(starts) + _STARTS_AT_ONCE, _STARTS_AT_ONCE))
        for group, (first, last) in enumerate(pairwise(bounds)):
            offset = group * _STARTS_AT_ONCE
            shapes = self._walks_from(starts[offset : offset + _STARTS_AT_ONCE])
            for begin in range(first, last, _PAIRS_AT_ONCE):
                pairs = by_start[begin : min(last, begin + _PAIRS_AT_ONCE)]
                self._meet(shapes, pairs, owners[pairs] - offset, leader[right[pairs]], best)
        return best

    def way(self, a: int, b: int) -> list[int]:
        """The concepts on the best path; empty where there is none."""
        found = self.best_paths(np.array([a]), np.array([b]))
        if not found.scores[0]:
            return []
        graphs = {"U": self.hierarchy.parents, "D": self.hierarchy.children, "S": self.sideways}
        legs, stops = SHAPES[found.shape[0]].rjust(2, "U"), (int(found.bend[0]), int(found.last_bend[0]))
        way = self.hierarchy.climb(a, int(self.hierarchy.leader[a]))
        for leg, stop in zip(legs, stops, strict=True):
            way += shortest_way(graphs[leg], way[-1], stop)[1:]
        return way + self.hierarchy.climb(b, way[-1])[-2::-1]

    @cached_property
    def _branching_below(self) -> Ragged:
        """Each concept's near descendants that have a sideways link, as lineage entries."""
        branching = np.flatnonzero(self.sideways.lengths())
        place, entries = self.hierarchy.lineage.gather(branching)
        near = (entries & UP_MASK) < MAX_LINKS
        packed = branching[place] << UP_BITS | entries & UP_MASK
        return Ragged.group(entries[near] >> UP_BITS, packed[near], len(self.hierarchy))

    def _walks_from(self, starts: Ints) -> list[_Walks]:
        still = _Walks(np.arange(len(starts)), starts, starts, np.zeros(len(starts), np.int64))
        up, side = self._jump(still, self.hierarchy.lineage, 0), self._sideways(still)
        down = self._jump(still, self._branching_below, 1)
        return [
            up,
            side,
            self._sideways(up.where(up.links > 0)),
            self._sideways(down),
            self._jump(side, self.hierarchy.lineage, 1),
        ]

    def _jump(self, walks: _Walks, entries_of: Ragged, fewest: int) -> _Walks:
        place, entries = entries_of.gather(walks.node)
        links = entries & UP_MASK
        jumped = _Walks(walks.owner[place], walks.node[place], entries >> UP_BITS, walks.links[place] + links)
        return self._shortest(jumped.where((links >= fewest) & (jumped.links <= MAX_LINKS)))

    def _sideways(self, walks: _Walks) -> _Walks:
        reached, walks = [], walks._replace(bend=walks.node)
        for _ in range(MAX_LINKS):
            walks = walks.where(walks.links < MAX_LINKS)
            place, nodes = self.sideways.gather(walks.node)
            walks = self._shortest(_Walks(walks.owner[place], walks.bend[place], nodes, walks.links[place] + 1))
            reached.append(walks)
        return self._shortest(_Walks(*map(np.concatenate, zip(*reached, strict=True))))

    def _shortest(self, walks: _Walks) -> _Walks:
        """One walk from each start to each node, sorted by both."""
        keys = walks.owner * len(self.hierarchy) + walks.node
        order = np.argsort(keys * 8 + walks.links, kind="stable")
        return walks.where(order[run_starts(keys[order])])

    def _meet(self, shapes: list[_Walks], pairs: Ints, owners: Ints, ends: Ints, best: Paths) -> None:
        place, entries = self.hierarchy.lineage.gather(ends)
        near = (entries & UP_MASK) <= MAX_LINKS
        place, descent, size = place[near], entries[near] & UP_MASK, len(self.hierarchy)
        wanted = owners[place] * size + (entries[near] >> UP_BITS)
        for shape, walks in enumerate(shapes):
            if not len(walks.node):
                continue
            keys = walks.owner * size + walks.node
            row = np.searchsorted(keys, wanted) % len(keys)
            hits = np.flatnonzero((keys[row] == wanted) & (descent <= (MAX_LINKS if shape < 3 else 0)))
            row, down = row[hits], descent[hits]
            links = walks.links[row] + down
            turns = len(SHAPES[shape]) - 1 + ((down > 0) & (walks.links[row] > 0))
            scores = np.where(links <= MAX_LINKS, BEST_SCORE - links - turns, 0).astype(float)
            top = first_maxima(scores, run_starts(place[hits])) if len(hits) else hits
            top = top[scores[top] > best.scores[pairs[place[hits[top]]]]]
            found = (scores[top], links[top], np.array(shape), walks.bend[row[top]], walks.node[row[top]])
            for column, values in zip(best, found, strict=True):
                column[pairs[place[hits[top]]]] = values
