"""Every concept's ancestors, with the fewest edges to each. Concepts are positions in id order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ontokin.errors import LimitError
from ontokin.taxonomy.ragged import Flags, Ints, Ragged, batches, distinct, offsets_of, run_starts, shortest_way, spans

MAX_CONCEPTS = 16_000_000
MAX_DEPTH = 1_000
MAX_ANCESTOR_LINKS = 200_000_000

# An entry packs owner, ancestor and distance into one integer, so that one sort joins or dedupes.
UP_BITS = 12
UP_MASK = (1 << UP_BITS) - 1
OWNER_SHIFT = UP_BITS + 24
ENTRY_MASK = (1 << OWNER_SHIFT) - 1


@dataclass(frozen=True)
class Shared:
    """Pairs of concepts, and one entry for each common ancestor of each pair."""

    left: Ints
    right: Ints
    pair: Ints
    ancestor: Ints
    distance: Ints  # up from one concept, plus up from the other


@dataclass(frozen=True)
class Hierarchy:
    parents: Ragged
    children: Ragged
    # The members of a cycle are equivalent: the first of them leads, and stands for all in `lineage`.
    leader: Ints
    depth: Ints  # edges on the longest path from a root
    lineage: Ragged  # of each leader: its sorted entries, itself among them

    @classmethod
    def build(cls, size: int, child: Ints, parent: Ints) -> "Hierarchy":
        if size > MAX_CONCEPTS:
            raise LimitError(f"The source has over {MAX_CONCEPTS:,} concepts.", "Split it into several.")
        child, parent = _simple_edges(child, parent, size)
        leader = np.arange(size, dtype=np.int32)
        above, depth = _layer(size, child, parent)
        if (depth < 0).any():
            leader = _cycle_leaders(size, child, parent)
            above, depth = _layer(size, *_simple_edges(leader[child], leader[parent], size))
        return cls(
            Ragged.group(child, parent, size),
            Ragged.group(parent, child, size),
            leader,
            depth[leader],
            _lineages(above, depth, leader == np.arange(size)),
        )

    def __len__(self) -> int:
        return len(self.leader)

    def ancestors(self, concept: int) -> Ints:
        """Leaders only."""
        return self.lineage[self.leader[concept]] >> UP_BITS

    def ancestor_counts(self, concepts: Ints) -> Ints:
        return self._extents[1].take(concepts)

    @cached_property
    def _extents(self) -> tuple[Ints, Ints]:
        """Where each concept's lineage starts, and its length. Narrow, to stay in the processor's cache."""
        return self.lineage.offsets[self.leader].astype(np.int32), self.lineage.lengths(self.leader).astype(np.int32)

    def under(self, tops: Ints) -> Flags:
        """Which concepts are among `tops` or descend from one."""
        found = np.zeros(len(self), bool)
        frontier = tops
        while len(frontier):
            found[frontier] = True
            below = self.children.gather(frontier)[1]
            frontier = distinct(below[~found[below]])
        return found

    def shared(self, left: Ints, right: Ints) -> Shared:
        concepts = np.concatenate([left, right])
        starts, lengths = (column.take(concepts).astype(np.int64) for column in self._extents)
        entries = self.lineage.values.take(spans(starts, lengths))
        entries += np.repeat(np.arange(len(concepts)) % len(left) << OWNER_SHIFT, lengths)
        entries.sort()
        twins = np.flatnonzero((entries[1:] ^ entries[:-1]) <= UP_MASK)
        first, second = entries.take(twins), entries[1:].take(twins)
        return Shared(left, right, first >> OWNER_SHIFT, (first & ENTRY_MASK) >> UP_BITS, (first + second) & UP_MASK)

    def shared_with_all(self, concept: int) -> Shared:
        """Pair i is `concept` beside concept i."""
        own, (offsets, members, ups) = self.lineage[self.leader[concept]], self._descendants
        ancestors = own >> UP_BITS
        parts = [slice(offsets[one], offsets[one + 1]) for one in ancestors.tolist()]
        distances = np.concatenate([ups[part] + up for part, up in zip(parts, (own & UP_MASK).tolist(), strict=True)])
        return Shared(
            np.broadcast_to(concept, len(self)),
            np.arange(len(self)),
            np.concatenate([members[part] for part in parts]),
            np.repeat(ancestors, offsets[ancestors + 1] - offsets[ancestors]),
            distances,
        )

    @property
    def descendants(self) -> Ragged:
        """Of each leader, itself among them."""
        return Ragged(*self._descendants[:2])

    @cached_property
    def _descendants(self) -> tuple[Ints, Ints, Ints]:
        """The lineages turned round: each ancestor's offset, and its descendants with their distances."""
        member, entries = self.lineage.gather(self.leader)
        turned = np.sort((entries >> UP_BITS) << OWNER_SHIFT | member << UP_BITS | entries & UP_MASK)
        offsets = offsets_of(np.bincount(entries >> UP_BITS, minlength=len(self)))
        return offsets, (turned & ENTRY_MASK) >> UP_BITS, (turned & UP_MASK).astype(np.int16)

    def climb(self, concept: int, ancestor: int) -> list[int]:
        """A shortest way up, with both ends."""
        return shortest_way(self.parents, concept, ancestor)

    def cycles(self) -> list[list[int]]:
        members: dict[int, list[int]] = {}
        for follower in np.flatnonzero(self.leader != np.arange(len(self))).tolist():
            leader = int(self.leader[follower])
            members.setdefault(leader, [leader]).append(follower)
        return sorted(members.values())


def too_deep() -> LimitError:
    return LimitError(
        f"The hierarchy is more than {MAX_DEPTH:,} levels deep.",
        "Check that its parent links mean 'is a kind of', and don't chain one row to the next.",
    )


def _simple_edges(child: Ints, parent: Ints, size: int) -> tuple[Ints, Ints]:
    """Sorted, without repeats or loops."""
    child, parent = np.divmod(distinct((child.astype(np.int64) * size + parent)[child != parent]), size)
    return child.astype(np.int32), parent.astype(np.int32)


def _layer(size: int, child: Ints, parent: Ints) -> tuple[Ragged, Ints]:
    """Each concept's parents, and its depth: -1 in or under a cycle."""
    above, below = Ragged.group(child, parent, size), Ragged.group(parent, child, size)
    waiting = above.lengths()
    depth = np.full(size, -1, np.int16)
    frontier: Ints = np.flatnonzero(waiting == 0)
    for level in range(MAX_DEPTH + 1):
        depth[frontier] = level
        reached = below.gather(frontier)[1]
        np.subtract.at(waiting, reached, 1)
        frontier = distinct(reached[waiting[reached] == 0])
        if not len(frontier):
            return above, depth
    raise too_deep()


def _cycle_leaders(size: int, child: Ints, parent: Ints) -> Ints:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(child), bool), (child, parent)), shape=(size, size))
    component = connected_components(graph, connection="strong")[1]
    leaders: Ints = np.unique(component, return_index=True)[1][component].astype(np.int32)
    return leaders


def _lineages(above: Ragged, depth: Ints, leads: Flags) -> Ragged:
    """Level by level: a concept inherits its parents' entries, each one edge farther."""
    start, length = np.zeros(len(depth), np.int64), np.zeros(len(depth), np.int64)
    pool, used = np.empty(4 * len(depth), np.int64), 0
    levels = Ragged.group(depth[leads], np.flatnonzero(leads), int(depth.max(initial=0)) + 1)
    for level in range(len(levels)):
        owner, parent = above.gather(levels[level])
        costs = np.bincount(owner, length[parent], len(levels[level])).astype(np.int64)
        for part in batches(costs, 1 << 20):
            concepts = levels[level][part]
            owner, parent = above.gather(concepts)
            inherited = pool[spans(start[parent], length[parent])] + 1
            inherited += np.repeat(owner << OWNER_SHIFT, length[parent])
            own = np.arange(len(concepts)) << OWNER_SHIFT | concepts << UP_BITS
            entries = np.sort(np.concatenate([own, inherited]))
            entries = entries[run_starts(entries >> UP_BITS)]
            if used + len(entries) > MAX_ANCESTOR_LINKS:
                raise LimitError(
                    f"The concepts have over {MAX_ANCESTOR_LINKS:,} ancestors in all.",
                    "Split the source into several.",
                )
            if used + len(entries) > len(pool):
                pool.resize((used + len(entries)) * 3 // 2, refcheck=False)
            pool[used : used + len(entries)] = entries & ENTRY_MASK
            firsts = run_starts(entries >> OWNER_SHIFT)
            start[concepts], length[concepts] = used + firsts, np.diff(firsts, append=len(entries))
            used += len(entries)
    values = [pool[spans(start[part], length[part])] for part in batches(length, 1 << 20)]
    return Ragged(np.append(0, np.cumsum(length)), np.concatenate([pool[:0], *values]))
