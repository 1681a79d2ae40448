"""What is stored, and its compiled indexes, as of the latest commit by any client."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar

from ontokin.catalog import listing
from ontokin.catalog.listing import Listing
from ontokin.catalog.opened import Arrays, Opened, OpenSource
from ontokin.catalog.shelf import Seal, Shelf
from ontokin.collector import collector_paused
from ontokin.errors import ChangedError, StoreError
from ontokin.schema.graph import Holding
from ontokin.schema.records import Generation, Live
from ontokin.store.database import Database
from ontokin.store.home import NEVER_STARTED
from ontokin.taxonomy import mapped
from ontokin.taxonomy.index import Index, Outline

if TYPE_CHECKING:
    from ontokin.store.connection import Connection
    from ontokin.store.snapshots import Snapshot
    from ontokin.store.writer import Writer

Found = TypeVar("Found")
SERVING_SECONDS = 0.2
_READ_ATTEMPTS = 8


class Catalog:
    def __init__(self, database: Database, shelf: Shelf) -> None:
        self.database = database
        self.shelf = shelf
        self.progress = database.progress
        self._listing = Listing(NEVER_STARTED, Live())
        self._open: dict[str, Opened[Any]] = {}  # by token
        self._vouched: dict[str, Seal | None] = {}  # true of the store, but for the write under way
        self._turn = threading.RLock()
        # A service trades a moment's staleness for speed, and answers from what it holds while that is checked.
        self.serving = False
        self._looked_at, self._writer_seen_at = -math.inf, math.nan

    def generations(self, holding: Holding = Holding.SOURCE) -> dict[str, Generation]:
        if not self._looked_lately() and self._turn.acquire(blocking=not self.serving or self._looked_at < 0):
            try:
                now, stamp = time.monotonic(), self.database.stamp()
                if self._listing.stamp != stamp:
                    self._list_again(stamp)
                self._looked_at = now
            finally:
                self._turn.release()
        return self._listing.live.holding(holding)

    def generation(self, name: str | None, holding: Holding = Holding.SOURCE) -> Generation:
        return listing.choose(self.generations(holding), name, holding)

    def at_hand(self, name: str | None) -> bool:
        """Whether this source, or with no name every source, can be had without waiting."""
        stamp, live, _ = self._listing
        sources = (one for one in live.holding(Holding.SOURCE).values() if name in (None, one.name))
        held = [self._open.get(generation.token) for generation in sources]
        return self._looked_lately() and bool(held) and all(one and one.seal.stamp == stamp for one in held)

    def look_again(self) -> None:
        self._looked_at = -math.inf

    def source(self, name: str) -> OpenSource:
        def read(connection: "Connection", generation: Generation, stale: Index | None) -> tuple[str, "Snapshot"]:
            from ontokin.store import snapshots

            return (snapshot := snapshots.take(connection, generation)).digest, snapshot

        return self._current(name, Holding.SOURCE, Index, read, self._compile)

    def all_sources(self) -> list[OpenSource]:
        return [self.source(name) for name in self.generations()]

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

        return self._current(name, holding, shape, read, self._shelve)

    @contextmanager
    def reading(self, *read: Generation) -> Iterator["Connection"]:
        """Beside a switch, a read finds nodes half deleted. Whatever came of it then gives way to ChangedError."""
        from ontokin.store import generations

        connection = self.database.connect()
        try:
            try:
                yield connection
            except Exception:
                generations.check_live(connection, read)
                raise
            generations.check_live(connection, read)
        except ChangedError:
            self.look_again()
            raise

    @contextmanager
    def writing(self) -> Iterator[tuple["Writer", Live]]:
        """The writer's lock, with the live generations. Leftovers are swept before and after."""
        from ontokin.store import generations
        from ontokin.store.writer import Writer

        writer = Writer(self.database.connect(), self.progress)
        with self._turn, writer.exclusive(), self._accounting_for(writer):
            live = generations.tidy(writer)
            try:
                yield writer, live
            except Exception:
                with suppress(StoreError):
                    generations.tidy(writer)
                raise
            self.shelf.keep_only({generation.token for generation in generations.tidy(writer).values()})

    def vouch(self, generation: Generation, index: object, digest: str = "") -> Seal:
        """Within `writing`: this index is what the write leaves in the store."""
        seal = self._vouched[_file(generation)] = self.shelf.put(_file(generation), index, digest=digest)
        return seal

    def doubt(self, generation: Generation) -> None:
        """Within `writing`: the write changes this source in a way that its index lacks."""
        self._vouched[_file(generation)] = None

    @contextmanager
    def _accounting_for(self, writer: "Writer") -> Iterator[None]:
        """Indexes that were fresh stay fresh if every commit in between was the writer's."""
        first, own_before = writer.connection.commit_count(), writer.commits
        self._vouched, before = {}, self.database.settled_stamp()
        yield
        self._listing = listing.read(self.database, self.shelf, self._listing)
        if first is not None and writer.connection.commit_count() == first + writer.commits - own_before:
            for name in (path.name for path in self.shelf.folder.glob("*.index")):
                seal = self._vouched.get(name, self.shelf.seal_of(name))
                if seal and (name in self._vouched or seal.stamp == before):
                    self.shelf.reseal(name, seal._replace(stamp=self._listing.stamp))
        self._forget_the_replaced()

    def _looked_lately(self) -> bool:
        return self.serving and time.monotonic() - self._looked_at < SERVING_SECONDS

    def _list_again(self, stamp: str) -> None:
        found = listing.saved(self.shelf, stamp) or listing.read(self.database, self.shelf, self._listing)
        if found.needs_tidying:
            with self.writing():  # lists again as it ends
                return
        self._listing = found
        self._forget_the_replaced()

    def _forget_the_replaced(self) -> None:
        tokens = self._listing.tokens()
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
            if held and held.seal.stamp == self._listing.stamp:
                held.generation = generation
                return held
            if not self._turn.acquire(blocking=not (self.serving and held)) and held:
                return held
            try:
                held = self._held(generation, shape)
                if not held or (held.seal.stamp != self._listing.stamp and not self._import_under_way()):
                    stamp, digest, found = self._read_steadily(generation, held, read)
                    if held and held.seal.digest == digest:
                        held.seal = held.seal._replace(stamp=stamp)
                        self.shelf.reseal(_file(generation), held.seal)
                    else:
                        held = keep(generation, found, stamp, digest)
                held.generation = generation
                self._open[generation.token] = held
                return held
            except ChangedError:
                continue
            finally:
                self._turn.release()
        raise _never_still(generation.name)

    def _held(self, generation: Generation, shape: type[Arrays]) -> Opened[Arrays] | None:
        held = self._open.get(generation.token)
        if held and held.seal.stamp == self._listing.stamp:
            return held
        seal = self.shelf.seal_of(_file(generation))
        if held and seal and held.seal.file == seal.file:
            held.seal = seal
        elif seal and (index := self.shelf.open(_file(generation), shape, seal)):
            held = Opened(generation, index, seal)
        return held

    def _import_under_way(self) -> bool:
        """Its every batch is a commit, so a service would do nothing but check. It checks when that has ended."""
        from ontokin.store.writer import another_writes

        if self.serving and self._writer_seen_at != self._looked_at and another_writes(self.database.connect()):
            self._writer_seen_at = self._looked_at
        return self._writer_seen_at == self._looked_at

    def _read_steadily(
        self,
        generation: Generation,
        held: Opened[Arrays] | None,
        read: Callable[["Connection", Generation, Arrays | None], tuple[str, Found]],
    ) -> tuple[str, str, Found]:
        """Reads are only read-committed: trust one if nothing was committed meanwhile, or if two agree."""
        known = held.seal.digest if held else ""
        with self.progress.step(f"Checking {generation.name} for changes"), collector_paused():
            for _ in range(_READ_ATTEMPTS):
                stamp = self.database.settled_stamp()
                with self.reading(generation) as connection:
                    digest, found = read(connection, generation, held.index if held else None)
                if digest == known or self.database.stamp() == stamp:
                    return stamp, digest, found
                known = digest
        raise _never_still(generation.name)

    def _shelve(self, generation: Generation, arrays: Arrays, stamp: str, digest: str) -> Opened[Arrays]:
        return Opened(generation, arrays, self.shelf.put(_file(generation), arrays, stamp, digest))

    def _compile(self, generation: Generation, snapshot: "Snapshot", stamp: str, digest: str) -> OpenSource:
        """Also stores the numbers that an edit has changed."""
        from ontokin.store import snapshots
        from ontokin.store.writer import Writer

        with collector_paused():
            outline = Outline.build(snapshot.concepts(), snapshot.edges())
            index = Index.build(outline)
            moved = snapshot.place(zip(index.ids.tolist(), outline.placements(), strict=True))
        if not moved:
            return self._shelve(generation, index, stamp, digest)
        writer = Writer(self.database.connect(), self.progress)
        with self._accounting_for(writer):
            undisturbed = self.database.stamp() == stamp
            snapshots.renumber(writer, moved)
            seal = self.vouch(generation, index, snapshot.digest)
            if not undisturbed:
                self.doubt(generation)
        return Opened(generation, index, seal)


def _file(generation: Generation) -> str:
    return f"{generation.token}.index"


def _never_still(name: str) -> StoreError:
    return StoreError(f"{name!r} kept changing while it was being read.", "Run the command again once the edits pause.")
