"""Progress on standard error: bars on a terminal, and plain lines in a log."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ontokin.progress import Advance, Progress
from ontokin.service.output import printable, warn

_SECONDS_BETWEEN_LINES = 10


class TerminalProgress(Progress):
    def __init__(self) -> None:
        self._showing = threading.Lock()

    def note(self, text: str) -> None:
        warn(text)

    @contextmanager
    def step(self, title: str, total: int | None = None) -> Iterator[Advance]:
        if not sys.stderr.isatty():
            yield _logged(title, total)
        elif not self._showing.acquire(blocking=False):  # one bar at a time
            yield lambda amount: None
        else:
            from rich import progress

            columns = [progress.SpinnerColumn(), progress.TextColumn("{task.description}", markup=False)]
            columns += [progress.BarColumn(), progress.TaskProgressColumn()] if total else []
            console = progress.Console(stderr=True)  # type: ignore[attr-defined]
            try:
                with progress.Progress(*columns, progress.TimeElapsedColumn(), console=console, transient=True) as bar:
                    task = bar.add_task(printable(title), total=total)
                    yield lambda amount: bar.advance(task, amount)
            finally:
                self._showing.release()


def _logged(title: str, total: int | None) -> Advance:
    warn(f"{title}...")
    done, last = 0, time.monotonic()

    def advance(amount: int) -> None:
        nonlocal done, last
        done += amount
        if time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            warn(f"{title}: {done:,}" + (f" of {total:,}" if total else ""))

    return advance
