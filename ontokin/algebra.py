"""The algebra of hierarchical numbers (Kashirin 2024). docs/numbers.md says which parts are our reading.

>>> Address.parse("0.0.0").trace(Address.parse("0.1.1"))
Trace('0.0.0.-1.-1.1.1')
>>> Address.parse("0.0.1.1").inherit(Address.parse("0.1.0"))
Composite('0.0.1.1.-1.0.1.0')
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import repeat, takewhile
from typing import Self

from ontokin.errors import BadInputError, LimitError

UP = -1
MAX_STEPS = 5_000
_STEP = re.compile(r"-1|[0-9]{1,18}")


@dataclass(frozen=True, repr=False, eq=False)
class Number:
    """A sign and steps. A natural number goes to that child, and -1 goes up."""

    steps: tuple[int, ...]
    negative: bool = False

    def __post_init__(self) -> None:
        if not self.steps or min(self.steps) < UP:
            raise _malformed(".".join(map(str, self.steps)))
        if self.steps == (0,):  # the positive and the negative tree share their root
            object.__setattr__(self, "negative", False)

    @classmethod
    def parse(cls, text: str) -> Self:
        """A leading -1 is an ascent; any other leading minus is the sign."""
        parts = text.strip().removeprefix("+").split(".", MAX_STEPS)
        if len(parts) > MAX_STEPS:
            raise LimitError(f"The number has over {MAX_STEPS:,} steps.", "Use a shorter one.")
        negative = parts[0].startswith("-") and parts[0] != "-1"
        parts[0] = parts[0][negative:]
        if not all(map(_STEP.fullmatch, parts)) or (negative and parts[0] == "-1"):
            raise _malformed(text)
        return cls(tuple(map(int, parts)), negative)

    def __str__(self) -> str:
        return "-" * self.negative + ".".join(map(str, self.steps))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Number) and (self.steps, self.negative) == (other.steps, other.negative)

    def __hash__(self) -> int:
        return hash((self.steps, self.negative))

    def __add__(self, other: "Number") -> "Number":
        return self - Number(other.steps) if other.negative else Number(self.steps + other.steps, self.negative)

    def __sub__(self, other: "Number") -> "Number":
        if self.negative or self.steps == (0,):
            return Number(self.steps + other.steps, negative=True)
        return Number((*self.steps, UP))

    def __lt__(self, other: "Number") -> bool:
        """Shorter, which isn't ancestry."""
        return len(self.steps) < len(other.steps)

    def compare(self, other: "Number") -> str:
        return "=" if self == other else "<" if self < other else ">" if self > other else "≅"

    def parent(self) -> Self:
        return type(self)(self.steps[:-1] or (0,), self.negative)

    def common(self, other: "Number") -> Self:
        alike = takewhile(lambda pair: pair[0] == pair[1], zip(self.steps, other.steps, strict=False))
        prefix = tuple(step for step, _ in alike) if self.negative == other.negative else ()
        return type(self)(prefix or (0,), self.negative)


class Trace(Number):
    """A walk from the root, which may go up again."""

    def __post_init__(self) -> None:
        super().__post_init__()
        depth = 0
        for step in self.steps[1:]:
            if (depth := depth + (-1 if step == UP else 1)) < 0:
                raise BadInputError(f"{self} climbs above the root.", "Remove an ascent (-1).")
        if self.steps[0] != 0:
            raise BadInputError(f"{self} doesn't start at the root.", "Start it with 0, as in 0.1.1.")

    def end(self) -> "Address":
        reached: list[int] = []
        for step in self.steps:
            reached.pop() if step == UP else reached.append(step)
        return Address(tuple(reached), self.negative)

    def route(self, other: "Trace") -> list["Address"]:
        """The nodes up to the common one, and down."""
        start, goal = self.end(), other.end()
        shared = len(start.common(goal).steps)
        up = [Address(start.steps[:size], start.negative) for size in range(len(start.steps), shared - 1, -1)]
        return up + [Address(goal.steps[:size], goal.negative) for size in range(shared + 1, len(goal.steps) + 1)]

    def path(self, other: "Trace") -> Number:
        return Number(tuple(node.steps[-1] for node in self.route(other)))

    def trace(self, other: "Trace") -> "Trace":
        start, goal = self.end(), other.end()
        if self.negative != goal.negative and (0,) not in (self.steps, goal.steps):
            raise BadInputError("A trace can't lead from one sign's tree into the other's.", "Use `route`.")
        shared = len(start.common(goal).steps)
        steps = (*self.steps, *repeat(UP, len(start.steps) - shared), *goal.steps[shared:])
        return Trace(steps, self.negative or goal.negative)


class Address(Trace):
    """A node of the tree: it starts with 0, and never goes up."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if UP in self.steps:
            raise BadInputError(f"{self} goes up, so it is no address.", "Give a number without -1.")

    def inherit(self, other: "Address | Composite") -> "Composite":
        return Composite((self,)).inherit(other)

    def normalize(self, widths: int | Iterable[int] = 2) -> Fraction:
        """The midpoint of the node's part of [0, 1). `widths` is how many children each node on the way has."""
        if self.negative:
            raise BadInputError(f"{self} is negative, and only positive numbers are normalised.", "Drop its sign.")
        low, parts = 0, 1
        for digit, width in zip(self.steps[1:], repeat(widths) if isinstance(widths, int) else widths, strict=False):
            if digit >= width:
                remedy = "Say how many with --base N, or name a stored term."
                raise BadInputError(f"{self} has the digit {digit}, but a node has {width} children.", remedy)
            low, parts = low * width + digit, parts * width
        return Fraction(2 * low + 1, 2 * parts)


@dataclass(frozen=True, repr=False)
class Composite:
    """The addresses of a concept's parents. It prints like a trace, with -1 between them."""

    parents: tuple[Address, ...]

    def __post_init__(self) -> None:
        if any(parent.negative for parent in self.parents):
            raise BadInputError("A negative number can't be a parent.", "Give addresses that start with 0.")

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(tuple(map(Address.parse, str(Number.parse(text)).split(".-1."))))

    def __str__(self) -> str:
        return ".-1.".join(map(str, self.parents))

    def __repr__(self) -> str:
        return f"Composite({str(self)!r})"

    def inherit(self, other: "Address | Composite") -> "Composite":
        return Composite(self.parents + (other.parents if isinstance(other, Composite) else (other,)))

    def trace(self) -> Trace:
        """The walk that visits each parent in turn."""
        walk: Trace = self.parents[0]
        for parent in self.parents[1:]:
            walk = walk.trace(parent)
        return walk


def _malformed(text: str) -> BadInputError:
    return BadInputError(
        f"{text[:80]!r} is no hierarchical number.", "Write whole numbers with dots between, as in 0.1.12 or 0.0.-1.1."
    )
