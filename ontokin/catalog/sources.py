"""The stored sources and their compiled indexes, as of the latest commit by any client."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ontokin.catalog.shelf import Seal, Shelf
from ontokin.errors import StoreError, UnknownSourceError
from ontokin.schema.graph import State
from ontokin.schema.records import Generation
from ontokin.store.database import Database
from ontokin.store.home import NEVER_STARTED
from ontokin.taxonomy.index import Index, Outline

if TYPE_CHECKING:
    from ontokin.store.concepts import Snapshot
    from ontokin.store.writer import Writer

_READ_ATTEMPTS = 8


@dataclass
class OpenSource:
    generation: Generation
    index: Index
    seal: Seal
    memo: dict[Any, Any] = field(default_factory=dict)  # whatever queries derive from this index

    @property
    def name(self) -> str:
        return self.generation.name


class Catalog:
    def __init__(self, database: Database, shelf: Shelf) -> None:
        self.database = database
        self.shelf = shelf
        self.progress = database.progress
        self._listing: tuple[str, dict[str, Generation]] = NEVER_STARTED, {}
        self._open: dict[str, OpenSource] = {}
        self._vouched: dict[str, Seal] = {}  # true of the store, but for the write under way
        self._turn = threading.RLock()

    def generations(self) -> dict[str, Generation]:
        with self._turn:
            stamp = self.database.stamp()
            if self._listing[0] != stamp:
                self._listing = self._saved_listing(stamp) or self._read_listing()
                self._open = {name: held for name, held in self._open.items() if name in self._listing[1]}
            return self._listing[1]

    def generation(self, name: str) -> Generation:
        known = self.generations()
        if name not in known:
            remedy = f"Use one of: {', '.join(known)}." if known else "Import one with `ontokin import FILE`."
            raise UnknownSourceError(f"There is no source named {name!r}.", remedy)
        return known[name]

    def source(self, name: str) -> OpenSource:
        with self._turn:
            for _ in range(_READ_ATTEMPTS):
                generation = self.generation(name)
                held = self._held(generation)
                if not held or held.seal.stamp != self._listing[0]:
                    held = self._check(generation, held)
                if held:
                    held.generation = generation
                    self._open[name] = held
                    return held
        raise _never_still(name)

    def all_sources(self) -> list[OpenSource]:
        return [self.source(name) for name in self.generations()]

    @contextmanager
    def writing(self) -> Iterator[tuple["Writer", dict[str, Generation]]]:
        """The writer's lock, with the live generations. Leftovers are swept before and after."""
        from ontokin.store import generations
        from ontokin.store.writer import Writer

        writer = Writer(self.database.connect(), self.progress)
        with self._turn, writer.exclusive(), self._accounting_for(writer):
            live = generations.tidy(writer)
            try:
                yield writer, {generation.name: generation for generation in live}
            except Exception:
                with suppress(StoreError):
                    generations.tidy(writer)
                raise
            self.shelf.keep_only({generation.token for generation in generations.tidy(writer)})

    def vouch(self, generation: Generation, index: Index) -> None:
        """Within `writing`: this index is what the write leaves in the store."""
        self._vouched[_file(generation)] = self.shelf.put(_file(generation), index)

    def doubt(self, generation: Generation) -> None:
        """Within `writing`: the write changes this source in a way that its index lacks."""
        self._vouched.pop(_file(generation), None)

    @contextmanager
    def _accounting_for(self, writer: "Writer") -> Iterator[None]:
        """Indexes that were fresh stay fresh if every commit in between was the writer's."""
        first, own_before = writer.connection.commit_count(), writer.commits
        stamp = self.database.settled_stamp()
        seals = {path.stem: self.shelf.seal_of(path.stem) for path in self.shelf.folder.glob("*.index.seal")}
        self._vouched = {name: seal for name, seal in seals.items() if seal and seal.stamp == stamp}
        yield
        self._listing = stamp, _ = self._read_listing(repair=False)
        if first is not None and writer.connection.commit_count() == first + writer.commits - own_before:
            for name, seal in self._vouched.items():
                if (self.shelf.folder / name).exists():
                    self.shelf.reseal(name, seal._replace(stamp=stamp))

    def _saved_listing(self, stamp: str) -> tuple[str, dict[str, Generation]] | None:
        if stamp == NEVER_STARTED:
            return stamp, {}
        with suppress(TypeError, KeyError, ValueError):
            saved = self.shelf.read_json("sources.json")
            if saved["stamp"] == stamp:
                return stamp, {record["name"]: Generation.from_properties(record) for record in saved["live"]}
        return None

    def _read_listing(self, repair: bool = True) -> tuple[str, dict[str, Generation]]:
        from ontokin.store import generations
        from ontokin.store.writer import another_writes, check_format

        connection = self.database.connect()
        stamp = self.database.settled_stamp()
        found = generations.read_all(connection) if check_format(connection) else []
        live = {generation.name: generation for generation in found if generation.state == State.LIVE}
        if len(live) == len(found):
            self.shelf.write_json("sources.json", {"stamp": stamp, "live": [one.properties() for one in found]})
        elif repair and (generations.is_switching(found) or not another_writes(connection)):
            with self.writing():
                pass
            return self._listing
        return stamp, live

    def _held(self, generation: Generation) -> OpenSource | None:
        held = self._open.get(generation.name)
        if held and held.generation.token != generation.token:
            held = None
        if held and held.seal.stamp == self._listing[0]:
            return held
        seal = self.shelf.seal_of(_file(generation))
        if held and seal and held.seal.file == seal.file:
            held.seal = seal
        elif seal and (index := self.shelf.open(_file(generation), Index, seal)):
            held = OpenSource(generation, index, seal)
        return held

    def _check(self, generation: Generation, held: OpenSource | None) -> OpenSource | None:
        """Reads the source back, since someone wrote to the database. None if it was replaced meanwhile."""
        from ontokin.store import concepts, generations

        connection = self.database.connect()
        digest = held.seal.digest if held else ""
        with self.progress.step(f"Checking {generation.name} for changes"):
            for _ in range(_READ_ATTEMPTS):
                stamp = self.database.settled_stamp()
                snapshot = concepts.snapshot(connection, generation)
                if not generations.is_live(connection, generation):
                    return None
                # Reads are only read-committed: trust one if nothing was committed meanwhile, or if two agree.
                if snapshot.digest == digest or self.database.stamp() == stamp:
                    break
                digest = snapshot.digest
            else:
                raise _never_still(generation.name)
            if held and held.seal.digest == snapshot.digest:
                held.seal = held.seal._replace(stamp=stamp)
                self.shelf.reseal(_file(generation), held.seal)
                return held
            return self._compile(generation, snapshot, stamp)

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
            return OpenSource(generation, index, self.shelf.put(_file(generation), index, stamp, snapshot.digest))
        writer = Writer(self.database.connect(), self.progress)
        with self._accounting_for(writer):
            undisturbed = self.database.stamp() == stamp
            concepts.renumber(writer, moved)
            self._vouched[_file(generation)] = seal = self.shelf.put(_file(generation), index)
            if not undisturbed:
                self.doubt(generation)
        return OpenSource(generation, index, seal)


def _file(generation: Generation) -> str:
    return f"{generation.token}.index"


def _never_still(name: str) -> StoreError:
    return StoreError(f"{name!r} kept changing while it was being read.", "Run the command again once the edits pause.")
