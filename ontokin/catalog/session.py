"""One command's writes, and their effect on the compiled indexes."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from ontokin.catalog.cache import CacheEntry, IndexCache, index_file
from ontokin.errors import StoreError
from ontokin.schema.records import Generation, Live
from ontokin.store.changes import ChangeDetector

if TYPE_CHECKING:
    from ontokin.store.writer import Writer


class WriteSession:
    """Any commit makes every index look stale. A session spares those that its own commits leave true."""

    def __init__(self, writer: "Writer", cache: IndexCache, changes: ChangeDetector) -> None:
        self.writer = writer
        self.live = Live()
        self._cache = cache
        self._changes = changes
        self._written: dict[str, CacheEntry | None] = {}

    def mark_fresh(self, generation: Generation, index: object, digest: str = "") -> CacheEntry:
        """Caches an index as being what this session leaves in the store."""
        entry = self._written[index_file(generation)] = self._cache.put(index_file(generation), index, digest=digest)
        return entry

    def invalidate(self, generation: Generation) -> None:
        """Says that this session changes the generation in a way that its index lacks."""
        self._written[index_file(generation)] = None

    @contextmanager
    def exclusive(self, wait: bool = True) -> Iterator[None]:
        """Holds the writer's lock. What an interrupted command left is finished or swept, before and after."""
        from ontokin.store import generations, migration

        with self.writer.exclusive(wait):
            migration.upgrade(self.writer)
            with self.keeping_indexes_fresh():
                self.live = generations.tidy(self.writer)
                try:
                    yield
                except Exception:
                    with suppress(StoreError):
                        generations.tidy(self.writer)
                    raise
                self._cache.keep_only({generation.token for generation in generations.tidy(self.writer).values()})

    @contextmanager
    def holding_off_writers(self) -> Iterator[None]:
        """Holds the lock for a long read. It writes only to finish a decided change, so it works on a full disk."""
        from ontokin.store import generations, migration, records

        with self.writer.exclusive():
            found = records.read_all(self.writer.connection)
            self.live = Live.of(found)
            if any(generation.is_switching for generation in found):
                migration.upgrade(self.writer)
                self.live = generations.tidy(self.writer)
            yield

    @contextmanager
    def keeping_indexes_fresh(self) -> Iterator[None]:
        """Indexes that were fresh stay fresh if every commit in between was this session's."""
        connection = self.writer.connection
        count_before, own_before = connection.commit_count(), self.writer.commits
        version_before = self._changes.settled_version()
        yield
        version = self._changes.settled_version()
        if count_before is None or connection.commit_count() != count_before + self.writer.commits - own_before:
            return
        for name in self._cache.index_files():
            entry = self._written.get(name, self._cache.entry(name))
            if entry and (name in self._written or entry.version == version_before):
                self._cache.save_entry(name, entry._replace(version=version))
