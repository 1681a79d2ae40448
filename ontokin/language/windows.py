"""Cutting a long text into overlapping windows, so that its end counts as much as its start."""

from collections.abc import Sequence
from typing import NamedTuple


class Window(NamedTuple):
    """Token positions. The model sees `start:stop`; `first:last` count toward the text's vector."""

    start: int
    stop: int
    first: int
    last: int


def windows(words: Sequence[int | None], size: int) -> list[Window]:
    """`words` gives each token's word. The counted parts tile the text, and cuts fall between words."""

    def boundary(position: int, earliest: int) -> int:
        cuts = range(position, earliest, -1)
        return next((cut for cut in cuts if cut == len(words) or words[cut] != words[cut - 1]), position)

    overlap = size // 8
    found, start, first = [], 0, 0
    while start + size < len(words):
        stop = boundary(start + size, start + size // 2)
        following = boundary(stop - overlap, stop - 2 * overlap)
        found.append(Window(start, stop, first, (following + stop) // 2))
        start, first = following, found[-1].last
    return [*found, Window(start, len(words), first, len(words))]
