"""What is stored, and its compiled indexes, as of the latest commit by any client."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar

from ontokin.catalog import listing
from ontokin.catalog.cache import IndexCache, index_file
from ontokin.catalog.listing import Listing
from ontokin.catalog.opened import Arrays, Opened, OpenSource
from ontokin.catalog.session import WriteSession
from ontokin.collector import collector_paused
from ontokin.errors import BrokenSourceError, ChangedError, LimitError, OntokinError, StoreError
from ontokin.progress import Progress
from ontokin.schema.graph import Holding
from ontokin.schema.records import Generation, Live
from ontokin.settings import Settings
from ontokin.store.changes import ChangeDetector
from ontokin.store.database import Database
from ontokin.store.home import NEVER_STARTED, ServerHome
from ontokin.taxonomy import mapped
from ontokin.taxonomy.index import Index, Outline

if TYPE_CHECKING:
    from ontokin.store.connection import Connection
    from ontokin.store.snapshots import Snapshot

Found = TypeVar("Found")
SERVING_SECONDS = 0.2
_READ_ATTEMPTS = 8


class Catalog:
    def __init__(self, settings: Settings, progress: Progress) -> None:
        self.home = settings.home
        self.progress = progress
        self.database = Database(settings, progress)
        self.cache = IndexCache(settings)
        self.changes = ChangeDetector(self.database, ServerHome.within(settings.home))
        self._listing = Listing(NEVER_STARTED, Live())
        self._open: dict[str, Opened[Any]] = {}  # by token
        self._broken: dict[str, tuple[str, OntokinError]] = {}  # by token: the version, and what was wrong then
        self._turn = threading.RLock()
        self._is_writing = False
        # A service trades a moment's staleness for speed, and answers from what it holds while that is checked.
        self.serving = False
        self._looked_at, self._writer_seen_at = -math.inf, math.nan

    def generations(self, holding: Holding = Holding.SOURCE) -> dict[str, Generation]:
        if not self._looked_lately() and self._turn.acquire(blocking=not self.serving or self._looked_at < 0):
            try:
                now, version = time.monotonic(), self.changes.version()
                if self._listing.version != version:
                    self._list_again(version)
                self._looked_at = now
            finally:
                self._turn.release()
        return self._listing.live.holding(holding)

    def generation(self, name: str | None, holding: Holding = Holding.SOURCE) -> Generation:
        return listing.choose(self.generations(holding), name, holding)

    def is_loaded(self, name: str | None) -> bool:
        """Whether this source, or with no name every source, can be had without waiting."""
        version, live = self._listing.version, self._listing.live
        sources = (one for one in live.holding(Holding.SOURCE).values() if name in (None, one.name))
        held = [self._open.get(generation.token) for generation in sources]
        return self._looked_lately() and bool(held) and all(one and one.entry.version == version for one in held)

    def look_again(self) -> None:
        self._looked_at = -math.inf

    def source(self, name: str) -> OpenSource:
        """Raises BrokenSourceError if edits have left it in a state that can't be compiled."""

        def read(connection: "Connection", generation: Generation, stale: Index | None) -> tuple[str, "Snapshot"]:
            from ontokin.store import snapshots

            return (snapshot := snapshots.take(connection, generation)).digest, snapshot

        return self._current(name, Holding.SOURCE, Index, read, self._compile)

    def all_sources(self) -> list[OpenSource]:
        """A broken source is left out, with a note, unless there is no other."""
        opened, faults = [], []
        for name in self.generations():
            try:
                opened.append(self.source(name))
            except BrokenSourceError as fault:
                faults.append(fault)
        if faults and not opened:
            raise faults[0]
        for passed_over in faults:
            self.progress.note(f"{passed_over.cause} It is left out here. {passed_over.remedy}")
        return opened

    def compiled(
        self,
        name: str | None,
        holding: Holding,
        shape: type[Arrays],
        make: Callable[["Connection", Generation, Arrays | None], Arrays],
    ) -> Opened[Arrays]:
        """A profile set or a collection. `make` gets the stale arrays, and makes fresh ones from the store."""

        def read(connection: "Connection", generation: Generation, stale: Arrays | None) -> tuple[str, Arrays]:
            return mapped.digest(arrays := make(connection, generation, stale)), arrays

        return self._current(name, holding, shape, read, self._put_in_cache)

    @contextmanager
    def reading(self, *read: Generation) -> Iterator["Connection"]:
        """Raises ChangedError, in place of any result or other error, if an import changed these during the read."""
        from ontokin.store import records

        connection = self.database.connect()
        try:
            try:
                yield connection
            except Exception:
                records.check_unchanged(connection, read)
                raise
            records.check_unchanged(connection, read)
        except ChangedError:
            self.look_again()
            raise

    @contextmanager
    def writing(self, wait: bool = True) -> Iterator[WriteSession]:
        """Holds the writer's lock. Without `wait`, raises StoreError if another command has it."""
        session = self.new_session()
        with self._turn:
            self._is_writing = True
            try:
                with session.exclusive(wait):
                    self.look_again()
                    yield session
            finally:
                self._is_writing = False
            self._take(listing.read(self.database, self.changes, self.cache, self._listing))

    def new_session(self) -> WriteSession:
        from ontokin.store.writer import Writer

        return WriteSession(Writer(self.database.connect(), self.progress), self.cache, self.changes)

    def _looked_lately(self) -> bool:
        return self.serving and time.monotonic() - self._looked_at < SERVING_SECONDS

    def _list_again(self, version: str) -> None:
        found = listing.saved(self.cache, version)
        found = found or listing.read(self.database, self.changes, self.cache, self._listing)
        if found.half_changed and not self._is_writing:
            with self.writing():  # finishes the change, and lists again
                return
        if found.has_leftovers and not self._is_writing and not self.changes.sees_a_writer():
            # Leftovers harm no query, so a reader who may not write, or finds the lock taken, goes on.
            with suppress(StoreError), self.writing(wait=False):
                return
        self._take(found)

    def _take(self, found: Listing) -> None:
        if found.half_changed:  # by a command that began after ours, so the next look must wait for it
            found = found._replace(version="half changed")
        self._listing, tokens = found, found.tokens()
        self._open = {token: held for token, held in self._open.copy().items() if token in tokens}

    def _current(
        self,
        name: str | None,
        holding: Holding,
        shape: type[Arrays],
        read: Callable[["Connection", Generation, Arrays | None], tuple[str, Found]],
        keep: Callable[[Generation, Found, str, str], Opened[Arrays]],
    ) -> Opened[Arrays]:
        """If anyone wrote to the database, `read` gives a digest and the content. If that is new, `keep` gets it."""
        for _ in range(_READ_ATTEMPTS):
            generation = self.generation(name, holding)
            held = self._open.get(generation.token)
            if held and held.entry.version == self._listing.version:
                held.generation = generation
                return held
            if not self._turn.acquire(blocking=not (self.serving and held)) and held:
                return held
            try:
                held = self._held(generation, shape)
                if not held or (held.entry.version != self._listing.version and not self._import_under_way()):
                    version, digest, found = self._read_steadily(generation, held, read)
                    if held and held.entry.digest == digest:
                        held.entry = held.entry._replace(version=version)
                        self.cache.save_entry(index_file(generation), held.entry)
                    else:
                        held = keep(generation, found, version, digest)
                held.generation = generation
                self._open[generation.token] = held
                return held
            except ChangedError:
                continue
            finally:
                self._turn.release()
        raise _never_still(generation.name)

    def _held(self, generation: Generation, shape: type[Arrays]) -> Opened[Arrays] | None:
        broken_at, fault = self._broken.get(generation.token, ("", None))
        if fault and broken_at == self._listing.version:
            raise _broken(generation, fault)
        held = self._open.get(generation.token)
        if held and held.entry.version == self._listing.version:
            return held
        entry = self.cache.entry(index_file(generation))
        if held and entry and held.entry.file == entry.file:
            held.entry = entry
        elif entry and (index := self.cache.open(index_file(generation), shape, entry)):
            held = Opened(generation, index, entry)
        return held

    def _import_under_way(self) -> bool:
        """Its every batch is a commit, so a service would do nothing but check. It checks when that has ended."""
        if self.serving and self._writer_seen_at != self._looked_at and self.changes.sees_a_writer():
            self._writer_seen_at = self._looked_at
        return self._writer_seen_at == self._looked_at

    def _read_steadily(
        self,
        generation: Generation,
        held: Opened[Arrays] | None,
        read: Callable[["Connection", Generation, Arrays | None], tuple[str, Found]],
    ) -> tuple[str, str, Found]:
        """Reads are only read-committed: trust one if nothing was committed meanwhile, or if two agree."""
        known = held.entry.digest if held else ""
        with self.progress.step(f"Checking {generation.name} for changes"), collector_paused():
            for _ in range(_READ_ATTEMPTS):
                version = self.changes.settled_version()
                with self.reading(generation) as connection:
                    digest, found = read(connection, generation, held.index if held else None)
                if digest == known or self.changes.version() == version:
                    return version, digest, found
                known = digest
        raise _never_still(generation.name)

    def _put_in_cache(self, generation: Generation, arrays: Arrays, version: str, digest: str) -> Opened[Arrays]:
        return Opened(generation, arrays, self.cache.put(index_file(generation), arrays, version, digest))

    def _compile(self, generation: Generation, snapshot: "Snapshot", version: str, digest: str) -> OpenSource:
        """Also stores the numbers that an edit has changed."""
        from ontokin.store import snapshots

        with collector_paused():
            try:
                outline = Outline.build(snapshot.concepts(), snapshot.edges())
            except (BrokenSourceError, LimitError) as error:
                self._broken[generation.token] = version, error
                raise _broken(generation, error) from error
            index = Index.build(outline)
            moved = snapshot.place(zip(index.ids.tolist(), outline.placements(), strict=True))
        if not moved:
            return self._put_in_cache(generation, index, version, digest)
        session = self.new_session()
        with session.keeping_indexes_fresh():
            undisturbed = self.changes.version() == version
            snapshots.renumber(session.writer, moved)
            entry = session.mark_fresh(generation, index, snapshot.digest)
            if not undisturbed:
                session.invalidate(generation)
        self._take(listing.read(self.database, self.changes, self.cache, self._listing))
        return Opened(generation, index, entry)


def _broken(generation: Generation, fault: OntokinError) -> BrokenSourceError:
    return BrokenSourceError(f"Edits have broken the source {generation.name!r}. {fault.cause}", fault.remedy)


def _never_still(name: str) -> StoreError:
    return StoreError(f"{name!r} kept changing while it was being read.", "Run the command again once the edits pause.")
