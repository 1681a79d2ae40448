"""What every part of the facade draws on."""

import time
from collections.abc import Callable, Iterable
from functools import wraps
from typing import ParamSpec, TypeVar, Unpack

from ontokin.catalog import lookup
from ontokin.catalog.shelf import Shelf
from ontokin.catalog.sources import Catalog
from ontokin.errors import ChangedError
from ontokin.language.models import Encoders
from ontokin.progress import Progress
from ontokin.queries.scope import MeasureOptions, Scope
from ontokin.settings import Settings
from ontokin.store.database import Database

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")
_ATTEMPTS = 20


class Core:
    def __init__(self, settings: Settings, progress: Progress) -> None:
        self.database = Database(settings, progress)
        self.catalog = Catalog(self.database, Shelf(settings))
        self.encoders = Encoders(progress)

    def scope(self, source: str | None, terms: Iterable[str], **options: Unpack[MeasureOptions]) -> Scope:
        return Scope(self.catalog, self.encoders, lookup.choose_source(self.catalog, source, terms), **options)


def asked_again(query: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """For a method that reads from Neo4j, where an import may replace what it reads."""

    @wraps(query)
    def patient(*arguments: Arguments.args, **options: Arguments.kwargs) -> Answer:
        for attempt in range(1, _ATTEMPTS):
            try:
                return query(*arguments, **options)
            except ChangedError:
                time.sleep(0.02 * attempt)
        return query(*arguments, **options)

    return patient
