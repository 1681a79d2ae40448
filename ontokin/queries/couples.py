"""The two ways in which concepts are set beside each other. Each measure is written once, over what they share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ontokin.language.encoder import Vectors
from ontokin.queries.scope import Scope
from ontokin.taxonomy import measures as graph
from ontokin.taxonomy.ragged import Flags, Floats, Ints, Ragged

_ROWS_AT_ONCE = 1024
Steps = Sequence[Ragged]


@dataclass(frozen=True)
class Couples(ABC):
    scope: Scope
    left: Ints

    @abstractmethod
    def sides(self) -> tuple[Ints, Ints]:
        """Both concepts of each couple."""

    @abstractmethod
    def best(self, value: graph.AncestorValue) -> Floats: ...

    @abstractmethod
    def cosines(self) -> Floats:
        """Of the encoded glosses."""

    @abstractmethod
    def _hits(self, owners: Ints, reached: Ints) -> Ints:
        """The couples whose right concept was reached from the left one at `owners`."""

    @abstractmethod
    def __len__(self) -> int: ...

    def linked(self, *ways: Steps) -> Ints:
        """The couples that one of these chains of relations joins. For symmetry, give each chain's reverse too."""
        found = []
        for steps in ways:
            owners, reached = np.arange(len(self.left)), self.left
            for step in steps:
                place, reached = step.gather(reached)
                owners = owners[place]
            found.append(self._hits(owners, reached))
        return np.concatenate(found)

    @abstractmethod
    def equivalent(self) -> Flags: ...


@dataclass(frozen=True)
class Aligned(Couples):
    """Each left concept beside one right concept."""

    right: Ints

    def __len__(self) -> int:
        return len(self.left)

    def sides(self) -> tuple[Ints, Ints]:
        return self.left, self.right

    def best(self, value: graph.AncestorValue) -> Floats:
        return graph.best_scores(value, self.scope.taxonomy, self.left, self.right)

    def cosines(self) -> Floats:
        matrix = self.scope.vectors.matrix_with(np.append(self.left, self.right))
        return row_products(matrix, self.left, matrix, self.right).clip(-1, 1)

    def equivalent(self) -> Flags:
        same: Flags = self.scope.hierarchy.leader[self.left] == self.scope.hierarchy.leader[self.right]
        return same

    def _hits(self, owners: Ints, reached: Ints) -> Ints:
        hits: Ints = owners[reached == self.right[owners]]
        return hits


@dataclass(frozen=True)
class AgainstAll(Couples):
    """Each left concept beside every concept of the source, row after row. Only `wanted` need be right."""

    wanted: Ints

    def __len__(self) -> int:
        return len(self.left) * len(self.scope.index)

    def sides(self) -> tuple[Ints, Ints]:
        return np.repeat(self.left, len(self.scope.index)), np.tile(np.arange(len(self.scope.index)), len(self.left))

    def best(self, value: graph.AncestorValue) -> Floats:
        return np.concatenate([graph.best_against_all(value, self.scope.taxonomy, one) for one in self.left.tolist()])

    def cosines(self) -> Floats:
        self.scope.vectors.for_scan(self.wanted)
        matrix = self.scope.vectors.matrix_with(self.left)
        products: Floats = (matrix @ matrix[self.left].T).T.reshape(-1).clip(-1, 1)
        return products

    def equivalent(self) -> Flags:
        leader = self.scope.hierarchy.leader
        same: Flags = (leader[self.left][:, None] == leader).reshape(-1)
        return same

    def _hits(self, owners: Ints, reached: Ints) -> Ints:
        return owners * len(self.scope.index) + reached


def row_products(one: Vectors, rows: Ints, other: Vectors, other_rows: Ints) -> Floats:
    products = np.empty(len(rows))
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        products[part] = np.einsum("ij,ij->i", one[rows[part]], other[other_rows[part]])
    return products
