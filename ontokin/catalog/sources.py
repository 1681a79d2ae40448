"""What is stored, and its compiled indexes, as of the latest commit by any client."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ontokin.catalog.shelf import Seal, Shelf
from ontokin.errors import StoreError, UnknownSourceError
from ontokin.schema.graph import Holding
from ontokin.schema.records import Generation, Live
from ontokin.store.database import Database
from ontokin.store.home import NEVER_STARTED
from ontokin.taxonomy import mapped
from ontokin.taxonomy.index import Index, Outline

if TYPE_CHECKING:
    from ontokin.store.concepts import Snapshot
    from ontokin.store.writer import Writer

Arrays = TypeVar("Arrays")
Derived = TypeVar("Derived")
SERVING_SECONDS = 0.2
_MOST_REMEMBERED = 64
_READ_ATTEMPTS = 8
_MAKERS = {
    Holding.SOURCE: "import FILE",
    Holding.PROFILES: "profiles add FILE --name NAME",
    Holding.COLLECTION: "docs add PATH --collection NAME",
}


@dataclass
class Opened(Generic[Arrays]):
    generation: Generation
    index: Arrays
    seal: Seal
    memo: dict[Any, Any] = field(default_factory=dict)  # whatever queries derive from this index

    @property
    def name(self) -> str:
        return self.generation.name

    def still_in(self, live: Live) -> Generation:
        """For work that began before the writer's lock was taken."""
        generation = live.get(self.generation.key)
        if generation is None or generation.token != self.generation.token:
            raise StoreError(f"{self.name!r} was replaced or removed meanwhile.", "Run the command again.")
        return generation

    def remember(self, key: object, derive: Callable[[], Derived]) -> Derived:
        """Kept for as long as the index is."""
        derived: Derived | None = self.memo.get(key)
        if derived is None:
            if len(self.memo) >= _MOST_REMEMBERED:  # queries choose some of the keys
                self.memo.clear()
            derived = self.memo[key] = derive()
        return derived


OpenSource = Opened[Index]


class Catalog:
    def __init__(self, database: Database, shelf: Shelf) -> None:
        self.database = database
        self.shelf = shelf
        self.progress = database.progress
        self._listing: tuple[str, Live] = NEVER_STARTED, Live()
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
                if self._listing[0] != stamp:
                    self._listing = self._saved_listing(stamp) or self._read_listing()
                    tokens = {generation.token for generation in self._listing[1].values()}
                    self._open = {token: held for token, held in self._open.items() if token in tokens}
                self._looked_at = now
            finally:
                self._turn.release()
        return self._listing[1].holding(holding)

    def at_hand(self, name: str | None) -> bool:
        """Whether this source, or with no name every source, can be had without waiting."""
        stamp, live = self._listing
        sources = (one for one in live.holding(Holding.SOURCE).values() if name in (None, one.name))
        held = [self._open.get(generation.token) for generation in sources]
        return self._looked_lately() and bool(held) and all(one and one.seal.stamp == stamp for one in held)

    def look_again(self) -> None:
        self._looked_at = -math.inf

    def generation(self, name: str | None, holding: Holding = Holding.SOURCE) -> Generation:
        """With no name, the only one."""
        known = self.generations(holding)
        if name in known or (name is None and len(known) == 1):
            return known[name or next(iter(known))]
        remedy = f"Name one of: {', '.join(known)}." if known else f"Make one with `ontokin {_MAKERS[holding]}`."
        if name is None:
            raise UnknownSourceError(
                f"There are several {holding}s." if known else f"There is no {holding} yet.", remedy
            )
        raise UnknownSourceError(f"There is no {holding} named {name!r}.", remedy)

    def source(self, name: str) -> OpenSource:
        return self._current(name, Holding.SOURCE, Index, self._check)

    def compiled(
        self,
        name: str | None,
        holding: Holding,
        shape: type[Arrays],
        read: Callable[[Generation, Arrays | None], Arrays],
    ) -> Opened[Arrays]:
        """A profile set or a collection. `read` gets the stale arrays, and makes fresh ones from the store."""

        def check(generation: Generation, held: Opened[Arrays] | None) -> Opened[Arrays] | None:
            from ontokin.store import generations

            def read_once() -> tuple[str, Arrays]:
                arrays = read(generation, held.index if held else None)
                return mapped.digest(arrays), arrays

            stamp, digest, arrays = self._read_steadily(generation, held, read_once)
            if not generations.is_live(self.database.connect(), generation):
                return None
            return self._unchanged(held, stamp, digest) or Opened(
                generation, arrays, self.shelf.put(_file(generation), arrays, stamp, digest)
            )

        return self._current(name, holding, shape, check)

    def all_sources(self) -> list[OpenSource]:
        return [self.source(name) for name in self.generations()]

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

    def vouch(self, generation: Generation, index: object) -> None:
        """Within `writing`: this index is what the write leaves in the store."""
        self._vouched[_file(generation)] = self.shelf.put(_file(generation), index)

    def doubt(self, generation: Generation) -> None:
        """Within `writing`: the write changes this source in a way that its index lacks."""
        self._vouched[_file(generation)] = None

    @contextmanager
    def _accounting_for(self, writer: "Writer") -> Iterator[None]:
        """Indexes that were fresh stay fresh if every commit in between was the writer's."""
        first, own_before = writer.connection.commit_count(), writer.commits
        self._vouched, before = {}, self.database.settled_stamp()
        yield
        self._listing = stamp, _ = self._read_listing(repair=False)
        if first is not None and writer.connection.commit_count() == first + writer.commits - own_before:
            for name in (path.name for path in self.shelf.folder.glob("*.index")):
                seal = self._vouched.get(name, self.shelf.seal_of(name))
                if seal and (name in self._vouched or seal.stamp == before):
                    self.shelf.reseal(name, seal._replace(stamp=stamp))

    def _looked_lately(self) -> bool:
        return self.serving and time.monotonic() - self._looked_at < SERVING_SECONDS

    def _current(
        self,
        name: str | None,
        holding: Holding,
        shape: type[Arrays],
        check: Callable[[Generation, Opened[Arrays] | None], Opened[Arrays] | None],
    ) -> Opened[Arrays]:
        for _ in range(_READ_ATTEMPTS):
            generation = self.generation(name, holding)
            held = self._open.get(generation.token)
            if held and held.seal.stamp == self._listing[0]:
                held.generation = generation
                return held
            if not self._turn.acquire(blocking=not (self.serving and held)) and held:
                return held
            try:
                held = self._held(generation, shape)
                if not held or (held.seal.stamp != self._listing[0] and not self._import_under_way()):
                    held = check(generation, held)
                if held:
                    held.generation = generation
                    self._open[generation.token] = held
                    return held
                self.look_again()
            finally:
                self._turn.release()
        raise _never_still(generation.name)

    def _import_under_way(self) -> bool:
        """Its every batch is a commit, so a service would do nothing but check. It checks when that has ended."""
        from ontokin.store.writer import another_writes

        if self.serving and self._writer_seen_at != self._looked_at and another_writes(self.database.connect()):
            self._writer_seen_at = self._looked_at
        return self._writer_seen_at == self._looked_at

    def _saved_listing(self, stamp: str) -> tuple[str, Live] | None:
        if stamp == NEVER_STARTED:
            return stamp, Live()
        with suppress(TypeError, KeyError, ValueError):
            saved = self.shelf.read_json("sources.json")
            if saved["stamp"] == stamp:
                return stamp, Live.of(map(Generation.from_properties, saved["live"]))
        return None

    def _read_listing(self, repair: bool = True) -> tuple[str, Live]:
        from ontokin.store import generations
        from ontokin.store.writer import another_writes, check_format

        connection = self.database.connect()
        stamp = self.database.settled_stamp()
        found = generations.read_all(connection) if check_format(connection) else []
        live = Live.of(found)
        if len(live) == len(found):
            self.shelf.write_json("sources.json", {"stamp": stamp, "live": [one.properties() for one in found]})
        elif repair and (generations.is_switching(found) or not another_writes(connection)):
            with self.writing():
                pass
            return self._listing
        return stamp, live

    def _held(self, generation: Generation, shape: type[Arrays]) -> Opened[Arrays] | None:
        held = self._open.get(generation.token)
        if held and held.seal.stamp == self._listing[0]:
            return held
        seal = self.shelf.seal_of(_file(generation))
        if held and seal and held.seal.file == seal.file:
            held.seal = seal
        elif seal and (index := self.shelf.open(_file(generation), shape, seal)):
            held = Opened(generation, index, seal)
        return held

    def _check(self, generation: Generation, held: OpenSource | None) -> OpenSource | None:
        """Reads the source back, since someone wrote to the database. None if it was replaced meanwhile."""
        from ontokin.store import concepts, generations

        connection = self.database.connect()

        def read_once() -> tuple[str, "Snapshot"]:
            snapshot = concepts.snapshot(connection, generation)
            return snapshot.digest, snapshot

        stamp, digest, snapshot = self._read_steadily(generation, held, read_once)
        if not generations.is_live(connection, generation):
            return None
        return self._unchanged(held, stamp, digest) or self._compile(generation, snapshot, stamp)

    def _read_steadily(
        self, generation: Generation, held: Opened[Any] | None, read: Callable[[], tuple[str, Derived]]
    ) -> tuple[str, str, Derived]:
        """Reads are only read-committed: trust one if nothing was committed meanwhile, or if two agree."""
        known = held.seal.digest if held else ""
        with self.progress.step(f"Checking {generation.name} for changes"):
            for _ in range(_READ_ATTEMPTS):
                stamp = self.database.settled_stamp()
                digest, found = read()
                if digest == known or self.database.stamp() == stamp:
                    return stamp, digest, found
                known = digest
        raise _never_still(generation.name)

    def _unchanged(self, held: Opened[Arrays] | None, stamp: str, digest: str) -> Opened[Arrays] | None:
        if not held or held.seal.digest != digest:
            return None
        held.seal = held.seal._replace(stamp=stamp)
        self.shelf.reseal(_file(held.generation), held.seal)
        return held

    def _compile(self, generation: Generation, snapshot: "Snapshot", stamp: str) -> OpenSource:
        from ontokin.store import concepts
        from ontokin.store.writer import Writer

        outline = Outline.build(snapshot.concepts, snapshot.edges)
        index = Index.build(outline)
        moved = [
            (snapshot.stored[concept.id][0], concept.id, placement)
            for concept, placement in zip(outline.concepts, outline.placements(), strict=True)
            if placement != snapshot.stored[concept.id][1]
        ]
        if not moved:
            return Opened(generation, index, self.shelf.put(_file(generation), index, stamp, snapshot.digest))
        writer = Writer(self.database.connect(), self.progress)
        with self._accounting_for(writer):
            undisturbed = self.database.stamp() == stamp
            concepts.renumber(writer, moved)
            self._vouched[_file(generation)] = seal = self.shelf.put(_file(generation), index)
            if not undisturbed:
                self.doubt(generation)
        return Opened(generation, index, seal)


def _file(generation: Generation) -> str:
    return f"{generation.token}.index"


def _never_still(name: str) -> StoreError:
    return StoreError(f"{name!r} kept changing while it was being read.", "Run the command again once the edits pause.")
