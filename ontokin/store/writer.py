"""Ontokin's own writes: one writer at a time, who counts its commits."""

import os
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from ontokin.progress import Advance, Progress
from ontokin.schema.graph import FORMAT_VERSION
from ontokin.store.connection import Connection, OutOfMemoryError, RefusedError, Transaction
from ontokin.store.records import stored_format
from ontokin.store.waiting import reporting_waits

Outcome = TypeVar("Outcome")
_SECONDS_TO_TRY_THE_LOCK = 1

# Indexes that cost much to update are on a label that nodes keep throughout.
_SCHEMA = (
    "CREATE CONSTRAINT ontokin_lock IF NOT EXISTS FOR (l:OntokinLock) REQUIRE l.name IS UNIQUE",
    "CREATE INDEX ontokin_concept_id IF NOT EXISTS FOR (c:Concept) ON c.id",
    "CREATE INDEX ontokin_concept_number IF NOT EXISTS FOR (c:Concept) ON (c.source, c.number)",
    "CREATE INDEX ontokin_document_id IF NOT EXISTS FOR (d:OntokinDocument) ON (d.collection, d.id)",
    "CREATE FULLTEXT INDEX ontokin_text IF NOT EXISTS FOR (c:OntokinTerm) ON EACH [c.label, c.synonyms, c.definition]",
)
_TOKEN_PROCEDURES = {
    "labels": "db.createLabel",
    "relationshipTypes": "db.createRelationshipType",
    "propertyKeys": "db.createProperty",
}


class Writer:
    """`commits` never counts too many. If the server's own count rose by as much, nobody else wrote."""

    def __init__(self, connection: Connection, progress: Progress) -> None:
        self.connection = connection
        self.progress = progress
        self.commits = 0
        self._counting = threading.Lock()
        self._metadata = {"ontokin_session": os.urandom(8).hex()}

    @contextmanager
    def exclusive(self, wait: bool = True) -> Iterator[None]:
        """The lock is an uncommitted node, so the server frees it however the client ends."""
        is_new = stored_format(self.connection) is None
        with reporting_waits(self.connection, self.progress, self._metadata["ontokin_session"]):
            if is_new:
                for statement in _SCHEMA:
                    self.change_schema(statement)
            with self._locked(wait):
                if is_new:
                    self.write("MERGE (s:OntokinStore) ON CREATE SET s.format = $format", format=FORMAT_VERSION)
                yield

    @contextmanager
    def _locked(self, wait: bool) -> Iterator[None]:
        take = "MERGE (:OntokinLock {name: 'writer'})"
        with self.connection.session() as session:
            if not wait:
                with session.begin_transaction(timeout=_SECONDS_TO_TRY_THE_LOCK) as trial:
                    trial.run(take).consume()
                    trial.rollback()
            lock = session.begin_transaction(metadata=self._metadata | {"ontokin": "writer"}, timeout=0)
            lock.run(take).consume()
            try:
                yield
            finally:
                with suppress(Exception):  # a lost connection has freed it
                    lock.close()

    def transact(self, work: Callable[[Transaction], Outcome]) -> Outcome:
        """`work` must change something."""
        outcome = self.connection.transact(work, self._metadata)
        self._count(1)
        return outcome

    def write(self, query: str, /, **parameters: Any) -> list[Any]:
        """The query must not set a property to the value that it has: that counts as an update, with no commit."""

        def work(tx: Transaction) -> tuple[list[Any], bool]:
            result = tx.run(query, parameters)
            return list(result), result.consume().counters.contains_updates

        rows, changed = self.connection.transact(work, self._metadata)
        self._count(changed)
        return rows

    def change_schema(self, statement: str, /, **parameters: Any) -> None:
        try:
            self.write(statement, **parameters)
        except RefusedError as error:
            if "AlreadyExists" not in error.code:  # else another first command won the race
                raise

    def write_batches(
        self,
        query: str,
        rows: Iterable[Any],
        size: int,
        advance: Advance,
        workers: int = 2,
        weigh: Callable[[Any], int] = lambda row: 1,
        **parameters: Any,
    ) -> list[Any]:
        """Sends `$rows` in batches that weigh `size`, making the next while others run. Joins the lists returned."""

        def send(batch: list[Any]) -> list[Any]:
            try:
                answer = self.write(query, rows=batch, **parameters)
            except OutOfMemoryError:
                if len(batch) == 1:
                    raise
                return send(batch[: len(batch) // 2]) + send(batch[len(batch) // 2 :])
            advance(len(batch))
            batch.clear()  # the driver's cycles would keep the rows until a collection, and imports pause those
            return list(answer[0][0]) if answer else []

        sent: list[Future[list[Any]]] = []
        pool = ThreadPoolExecutor(workers)
        try:
            for batch in _batches(rows, size, weigh):
                sent.append(pool.submit(send, batch))
                if len(sent) > workers:
                    sent[-workers - 1].result()
            return [value for future in sent for value in future.result()]
        finally:
            pool.shutdown(cancel_futures=True)

    def declare(self, labels: Collection[str] = (), types: Collection[str] = (), keys: Collection[str] = ()) -> None:
        """Makes new names ahead of their use. Each takes a commit, which couldn't be counted otherwise."""
        try:
            [(known,)] = self.connection.read("CALL db.stats.retrieve('TOKENS') YIELD data RETURN data")
        except RefusedError:
            return  # not an administrator: the count falls short, and indexes are checked by reading
        for (group, procedure), names in zip(_TOKEN_PROCEDURES.items(), (labels, types, keys), strict=True):
            if new := sorted(set(names) - set(known[group])):
                self.write(f"UNWIND $names AS name CALL {procedure}(name)", names=new)
                self._count(len(new))

    def _count(self, commits: int) -> None:
        with self._counting:
            self.commits += commits


def until_done(step: Callable[[int], bool], size: int) -> None:
    """Repeats a step until it says that it was the last. One that runs out of memory is tried at half the size."""
    done = False
    while not done:
        try:
            done = step(size)
        except OutOfMemoryError:
            if size == 1:
                raise
            size //= 2


def _batches(rows: Iterable[Any], size: int, weigh: Callable[[Any], int]) -> Iterator[list[Any]]:
    batch, room = [], size
    for row in rows:
        batch.append(row)
        if (room := room - weigh(row)) <= 0:
            yield batch
            batch, room = [], size
    if batch:
        yield batch
