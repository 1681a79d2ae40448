"""Hierarchical numbers and covers for a whole hierarchy. docs/numbers.md gives the rules."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ontokin.taxonomy.hierarchy import MAX_DEPTH, UP_BITS, Hierarchy, too_deep
from ontokin.taxonomy.ragged import Flags, Ints, Ragged, Texts, batches, run_starts

ROOT = -1


@dataclass(frozen=True)
class Numbering:
    numbers: Texts  # empty for a retired concept that has no place in the hierarchy
    primary: Ints  # the parent that the number extends
    digits: Ints  # beside `hierarchy.parents.values`: the child's place under that parent
    covers: Ragged  # of each leader: the concepts whose primary subtrees hold its descendants

    @classmethod
    def build(cls, hierarchy: Hierarchy, obsolete: Flags, order: Ints) -> "Numbering":
        """Siblings are counted by `order`, and then by id."""
        size = len(hierarchy)
        child, parent = hierarchy.parents.owners(), hierarchy.parents.values
        by_parent = np.lexsort((child, order[child], parent))
        digits = np.empty(len(child), np.int32)
        digits[by_parent] = np.arange(len(child)) - hierarchy.children.offsets[parent[by_parent]]

        primary, entry, steps_in_cycle = _primary_parents(hierarchy, child, parent)
        own_digit = np.zeros(size, np.int64)
        chosen = primary[child] == parent
        own_digit[child[chosen]] = digits[chosen]

        placed = ~obsolete | (hierarchy.parents.lengths() + hierarchy.children.lengths() > 0)
        roots = np.flatnonzero((primary == ROOT) & placed)
        numbers = [""] * size
        for place, root in enumerate(roots[np.argsort(order[roots], kind="stable")].tolist()):
            numbers[root] = "0" if len(roots) == 1 else f"0.{place}"
        top_down = np.lexsort((steps_in_cycle, hierarchy.depth))
        top_down = top_down[primary[top_down] != ROOT]
        columns = (top_down.tolist(), primary[top_down].tolist(), own_digit[top_down].tolist())
        for concept, above, digit in zip(*columns, strict=True):
            numbers[concept] = number = f"{numbers[above]}.{digit}"
            if len(number) > 2 * MAX_DEPTH and number.count(".") > MAX_DEPTH + 1:
                raise too_deep()
        return cls(Texts.of(numbers), primary, digits, _covers(hierarchy, primary, entry))

    def roots(self) -> Ints:
        """In the order of their numbers."""
        roots = np.flatnonzero((self.primary == ROOT) & (np.diff(self.numbers.offsets) > 0))
        return roots[np.argsort([int(self.numbers[root].rpartition(".")[2]) for root in roots.tolist()])]

    def children_in_order(self, hierarchy: Hierarchy, concept: int) -> list[int]:
        children = hierarchy.children[concept]
        owner, parent = hierarchy.parents.gather(children)
        digits = Ragged(hierarchy.parents.offsets, self.digits).gather(children)[1]
        ordered: list[int] = children[owner[parent == concept][np.argsort(digits[parent == concept])]].tolist()
        return ordered

    def addresses(self, hierarchy: Hierarchy, concept: int) -> Iterator[str]:
        """One for each root path, the primary first. Lazy, since there can be thousands."""
        pending = [(concept, "")]
        while pending:
            lower, suffix = pending.pop()
            if self.primary[lower] == ROOT:
                if self.numbers[lower]:
                    yield self.numbers[lower] + suffix
                continue
            first = hierarchy.parents.offsets[lower]
            ways = [
                (upper, f".{self.digits[first + place]}{suffix}")
                for place, upper in enumerate(hierarchy.parents[lower].tolist())
                if upper == self.primary[lower] or hierarchy.leader[upper] != hierarchy.leader[lower]
            ]
            pending += sorted(ways, key=lambda way: (way[0] == self.primary[lower], -way[0]))


def _primary_parents(hierarchy: Hierarchy, child: Ints, parent: Ints) -> tuple[Ints, Ints, Ints]:
    """The parent with most ancestors is primary. A cycle is entered once; its members hang below the entry.

    Returns the primary parents, each leader's entry, and each concept's steps from its entry.
    """
    size, leader = len(hierarchy), hierarchy.leader
    outward = leader[child] != leader[parent]
    child, parent = child[outward], parent[outward]
    ranked = np.lexsort((child, parent, -hierarchy.ancestor_counts(parent), leader[child]))
    best = ranked[run_starts(leader[child[ranked]])]
    primary, entry, steps = np.full(size, ROOT, np.int32), np.arange(size), np.zeros(size, np.int64)
    primary[child[best]] = parent[best]
    entry[leader[child[best]]] = child[best]
    for members in hierarchy.cycles():
        reached = [int(entry[members[0]])]
        waiting = set(members) - set(reached)
        for upper in reached:
            for lower in hierarchy.children[upper].tolist():
                if lower in waiting:
                    waiting.remove(lower)
                    primary[lower], steps[lower] = upper, steps[upper] + 1
                    reached.append(lower)
    return primary, entry, steps


def _covers(hierarchy: Hierarchy, primary: Ints, entry: Ints) -> Ragged:
    """A concept joins the cover of each ancestor that its primary parent doesn't have."""
    size, lineage = len(hierarchy), hierarchy.lineage
    leaders = np.flatnonzero(hierarchy.leader == np.arange(size))
    inner = leaders[primary[entry[leaders]] != ROOT]
    forks = inner[lineage.lengths(inner) > hierarchy.ancestor_counts(primary[entry[inner]]) + 1]
    owners, members = [leaders], [entry[leaders]]
    for part in batches(lineage.lengths(forks), 1 << 20):
        concepts = forks[part]
        place, own = lineage.gather(concepts)
        parent_place, inherited = lineage.gather(hierarchy.leader[primary[entry[concepts]]])
        ancestor = own >> UP_BITS
        known = np.isin(place * size + ancestor, parent_place * size + (inherited >> UP_BITS), assume_unique=True)
        extra = ~known & (ancestor != concepts[place])
        owners.append(ancestor[extra])
        members.append(entry[concepts[place[extra]]])
    return Ragged.group(np.concatenate(owners), np.concatenate(members).astype(np.int32), size)
