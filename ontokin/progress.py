"""How long jobs tell what they are doing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[int], None]


class Progress:
    """Stays silent. Subclass it to show progress."""

    def note(self, text: str) -> None:
        """Something that the user should know."""

    @contextmanager
    def step(self, title: str, total: int | None = None) -> Iterator[Advance]:
        """A stretch of work. The job calls the yielded function with each amount done."""
        yield lambda amount: None
