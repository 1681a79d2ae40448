"""What every part of the facade draws on."""

import os
import sys
import time
from collections.abc import Callable, Iterable
from functools import wraps
from typing import ParamSpec, TypeVar, Unpack
from weakref import WeakSet

from ontokin.catalog import lookup
from ontokin.catalog.sources import Catalog
from ontokin.errors import ChangedError
from ontokin.language.models import Encoders
from ontokin.progress import Progress
from ontokin.queries.scope import MeasureOptions, Scope
from ontokin.settings import Settings

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")
_ATTEMPTS = 20
_OPEN: WeakSet["Core"] = WeakSet()


class Core:
    def __init__(self, settings: Settings, progress: Progress) -> None:
        self._settings, self._progress = settings, progress
        self._start_afresh()
        _OPEN.add(self)

    def scope(self, source: str | None, terms: Iterable[str], **options: Unpack[MeasureOptions]) -> Scope:
        return Scope(self.catalog, self.encoders, lookup.choose_source(self.catalog, source, terms), **options)

    def _start_afresh(self) -> None:
        """This opens nothing yet."""
        self.catalog = Catalog(self._settings, self._progress)
        self.database = self.catalog.database
        self.encoders = Encoders(self._progress)


def _after_fork() -> None:
    """A child must share no connection with its parent, and no lock that one of the parent's threads may hold.

    The old connections are dropped without being closed, since closing would say goodbye in the parent's name.
    """
    for knowledge_base in _OPEN:
        knowledge_base._start_afresh()
    if _OPEN and (torch := sys.modules.get("torch")):
        torch.set_num_threads(1)  # it would wait for ever for its threads, which a fork doesn't copy


if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(after_in_child=_after_fork)


def asked_again(query: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """For a method that reads from Neo4j, where an import may change what it reads."""

    @wraps(query)
    def patient(*arguments: Arguments.args, **options: Arguments.kwargs) -> Answer:
        for attempt in range(1, _ATTEMPTS):
            try:
                return query(*arguments, **options)
            except ChangedError:
                time.sleep(0.02 * attempt)
        return query(*arguments, **options)

    return patient
