"""Lists of lists and lists of strings as flat arrays, which map from a file at no cost."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]


def offsets_of(lengths: Ints) -> Ints:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The ranges `start .. start + length`, end to end."""
    offsets = offsets_of(lengths)
    positions: Ints = np.repeat(starts - offsets[:-1], lengths)
    positions += np.arange(len(positions))
    return positions


def run_starts(values: Ints) -> Ints:
    """Where each run of equal values begins."""
    first = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=first[1:])
    return np.flatnonzero(first)


def distinct(values: Ints) -> Ints:
    """As `np.unique`, which is several times slower on integers and imports `numpy.ma`."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def first_maxima(values: Floats, starts: Ints) -> Ints:
    """The position of the greatest value in each run; the first where several tie."""
    lengths = np.diff(starts, append=len(values))
    best = np.flatnonzero(values == np.repeat(np.maximum.reduceat(values, starts), lengths))
    return best[np.searchsorted(best, starts)]


def batches(costs: Ints, budget: int) -> Iterable[slice]:
    """Consecutive slices that each cost about `budget`."""
    ends = run_starts(np.cumsum(costs) // budget).tolist() if len(costs) != 1 else [0]
    return (slice(start, stop) for start, stop in pairwise([*ends, len(costs)]))


@dataclass(frozen=True)
class Ragged:
    """Row i is `values[offsets[i]:offsets[i + 1]]`."""

    offsets: Ints
    values: Ints

    @classmethod
    def group(cls, rows: Ints, values: Ints, size: int) -> "Ragged":
        """Keeps the given order within each row."""
        return cls(offsets_of(np.bincount(rows, minlength=size)), values[np.argsort(rows, kind="stable")])

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> "Ragged":
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        return cls(offsets_of(lengths), np.array([value for row in rows for value in row], np.int64))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> Ints:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def lengths(self, rows: Ints | None = None) -> Ints:
        return np.diff(self.offsets) if rows is None else self.offsets[1:][rows] - self.offsets[rows]

    def owners(self) -> Ints:
        """The row of each value."""
        return np.repeat(np.arange(len(self)), self.lengths())

    def gather(self, rows: Ints) -> tuple[Ints, Ints]:
        """The values of `rows` end to end, after the position in `rows` that each came from."""
        lengths = self.lengths(rows)
        return np.repeat(np.arange(len(rows)), lengths), self.values.take(spans(self.offsets[rows], lengths))


def shortest_way(neighbours: Ragged, start: int, goal: int) -> list[int]:
    """With both ends. The goal must be reachable."""
    reached_from = {start: start}
    queue = deque([start])
    while goal not in reached_from:
        node = queue.popleft()
        for following in neighbours[node].tolist():
            if following not in reached_from:
                reached_from[following] = node
                queue.append(following)
    way = [goal]
    while way[-1] != start:
        way.append(reached_from[way[-1]])
    return way[::-1]


@dataclass(frozen=True)
class Texts:
    offsets: Ints
    utf8: NDArray[np.uint8]

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Texts":
        encoded = list(map(str.encode, texts))
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        return cls(offsets_of(lengths), np.frombuffer(b"".join(encoded), np.uint8))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, position: int) -> str:
        offsets, utf8 = self._views
        return str(utf8[offsets[position] : offsets[position + 1]], "utf-8")

    @cached_property
    def _views(self) -> tuple[memoryview, memoryview]:
        """Several times quicker than arrays to index one by one."""
        return self.offsets.data.cast("B").cast("q"), self.utf8.data

    def find(self, text: str) -> int | None:
        """The texts must be sorted."""
        place = bisect_left(self, text)
        return place if place < len(self) and self[place] == text else None

    def tolist(self) -> list[str]:
        data = self.utf8.tobytes()
        return [data[start:stop].decode() for start, stop in pairwise(self.offsets.tolist())]


class Locator:
    """Finds many strings at once, by Python's own 64-bit hashes of them."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._hashes = np.append(np.fromiter(map(hash, texts), np.int64, len(texts)), -1)  # no hash is -1
        self._tables: list[Ints] = []
        waiting = np.arange(len(texts), dtype=np.int32)
        while len(waiting):  # each table takes those that collided in the last
            self._tables.append(table := np.full(8 * len(waiting) + 1, -1, np.int32))
            table[slots := self._hashes[waiting] % len(table)] = waiting
            waiting = waiting[table[slots] != waiting]

    def find(self, texts: Sequence[str]) -> Ints:
        """-1 for one that is absent."""
        # Slicing touches its strings in a tight loop, which brings them into the cache side by side.
        fetched = chain.from_iterable(texts[start : start + 512] for start in range(0, len(texts), 512))
        hashes = np.fromiter(map(hash, fetched), np.int64, len(texts))
        found, waiting = np.full(len(texts), -1), np.arange(len(texts))
        for table in self._tables:
            found[waiting] = candidates = table.take(hashes - hashes // len(table) * len(table))
            missed = np.flatnonzero(self._hashes.take(candidates) != hashes)
            waiting, hashes = waiting[missed], hashes[missed]
        found[waiting] = -1
        return found
