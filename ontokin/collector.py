"""Python's garbage collector, kept out of jobs that make many records."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Millions of small records, none of them garbage, would cost a third of the time in collections.

    As a decorator it also lets the function's records go before the collector would look at them.
    """
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
