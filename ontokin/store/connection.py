"""The Bolt driver, with its failures turned into ontokin's errors."""

import asyncio
import base64
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions

from ontokin.errors import ChangedError, StoreError, interrupt_behind
from ontokin.settings import Login

Outcome = TypeVar("Outcome")
Transaction = neo4j.ManagedTransaction
OLDEST_SERVER = (5, 26)
# A cluster takes over 20 s to replace a lost leader. A single server that stays away for long has stopped.
_CLUSTER_RETRY_SECONDS = 60
_SINGLE_SERVER_RETRY_SECONDS = 5

# The driver would print each retry; what finally fails is raised.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class UnreachableError(StoreError):
    """The server is down, or went away."""


class OutOfMemoryError(StoreError):
    """The transaction needs more memory than the server allows."""


class HaltedError(StoreError):
    """The server runs, but its database stopped itself, as it does on a full disk."""


class UnavailableError(StoreError):
    """The server runs, but its database isn't open."""


class RefusedError(StoreError):
    def __init__(self, cause: str, remedy: str, code: str = "") -> None:
        super().__init__(cause, remedy)
        self.code = code


class Connection:
    def __init__(self, login: Login, check_room: Callable[[], None] = lambda: None) -> None:
        """`check_room` raises if the server's disk is too full for a write."""
        self.login = login
        self._check_room = check_room
        if "@" in login.uri:
            raise StoreError("NEO4J_URI holds a user name or password.", "Use NEO4J_USERNAME and NEO4J_PASSWORD.")
        routed = login.uri.lower().startswith("neo4j")
        try:
            urlsplit(login.uri).port  # noqa: B018 (raises on a port that is no number)
            self._driver = neo4j.GraphDatabase.driver(
                login.uri,
                auth=(login.username, login.password) if login.password else None,
                connection_timeout=10,
                liveness_check_timeout=1,
                max_transaction_retry_time=_CLUSTER_RETRY_SECONDS if routed else _SINGLE_SERVER_RETRY_SECONDS,
                initial_retry_delay=0.05,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (ValueError, exceptions.ConfigurationError) as error:
            raise StoreError(
                f"{login.uri!r} is no Neo4j address.",
                "Set NEO4J_URI to one such as bolt://localhost:7687 or neo4j+s://host.",
            ) from error
        # Shared bookmarks let each read see this client's earlier writes, on a cluster too.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        try:
            self.version = self._checked_version()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._driver.close()

    def check(self) -> None:
        """Raises at once if a query would fail."""
        with self.session(default_access_mode=neo4j.READ_ACCESS) as session:
            session.run("RETURN 1").consume()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Refuses a write while the disk is nearly full, and names the disk if the write itself filled it."""
        self._check_room()
        try:
            yield
        except (HaltedError, RefusedError) as error:
            if not (isinstance(error, RefusedError) and error.code.startswith("Neo.ClientError")):
                self._check_room()
            raise

    @contextmanager
    def session(self, **options: Any) -> Iterator[neo4j.Session]:
        options = {
            "database": self.login.database,
            "bookmark_manager": self._bookmarks,
            "fetch_size": -1,
        } | options
        with self._explained(), _interruptible(self._driver.session(**options)) as session:
            yield session

    def read(self, query: str, /, **parameters: Any) -> list[Any]:
        """Rows, each a tuple of values."""
        with self.session() as session:
            return session.execute_read(lambda tx: list(tx.run(query, parameters)))

    def transact(self, work: Callable[[Transaction], Outcome], metadata: dict[str, str] | None = None) -> Outcome:
        """`work` may be run again after a deadlock or a change of leader. SHOW TRANSACTIONS lists `metadata`."""

        @neo4j.unit_of_work(metadata=metadata)
        def attempt(tx: Transaction) -> Outcome:
            try:
                return work(tx)
            except exceptions.TransientError as error:
                if _is_out_of_memory(error):  # a retry would fail alike
                    raise self._explain(error) from error
                raise

        with self.writing(), self.session() as session:
            return session.execute_write(attempt)

    def bookmark(self) -> str:
        """Changes with every commit, and not with reads or restarts."""
        with self.session(default_access_mode=neo4j.READ_ACCESS) as session:
            session.run("RETURN 1").consume()
            return " ".join(sorted(session.last_bookmarks().raw_values))

    def commit_count(self) -> int | None:
        """The last transaction's id. Bookmarks are officially opaque, so any other shape gives None."""
        bookmark = self.bookmark()
        if not bookmark.startswith("FB:") or " " in bookmark:
            return None
        # PackStream: [(16-byte database id, integer)], []
        packed = base64.b64decode(bookmark[3:] + "==")
        integer = packed[19:-1]
        width = {0xC9: 2, 0xCA: 4, 0xCB: 8}.get(integer[0], 0) if integer else -1
        if packed[:3] != b"\x91\xcc\x10" or packed[-1:] != b"\x90" or len(integer) != width + 1:
            return None
        return int.from_bytes(integer[1:] or integer)

    def _checked_version(self) -> str:
        with self._explained():
            version = self._driver.get_server_info().agent.partition("/")[2]
        numbers = tuple(int(part) for part in version.partition("-")[0].split(".") if part.isdecimal())
        if numbers and numbers < OLDEST_SERVER:
            raise StoreError(
                f"The Neo4j at {self.login.uri} is version {version}, and ontokin needs 5.26 or later.",
                "Upgrade it, or unset NEO4J_URI to use the private server.",
            )
        return version

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            raise self._explain(error) from error

    def _explain(self, error: Exception) -> StoreError:
        where = f"Neo4j at {self.login.uri}"
        if not isinstance(error, exceptions.Neo4jError):
            return UnreachableError(
                f"Can't reach {where}: {str(error).splitlines()[0].rstrip(':.')}.",
                "Check that it runs and that NEO4J_URI is right, then try again. Nothing is left half written.",
            )
        code = error.code or ""
        if isinstance(error, exceptions.AuthError) or "AuthenticationRateLimit" in code:
            return StoreError(
                f"{where} refused the password of user {self.login.username!r}.",
                "Set NEO4J_USERNAME and NEO4J_PASSWORD.",
            )
        if code.endswith("DatabaseNotFound"):
            return StoreError(f"{where} has no database {self.login.database!r}.", "Correct or unset NEO4J_DATABASE.")
        if code.endswith("EntityNotFound"):
            return ChangedError("Another client deleted a node that was in use.", "Run the command again.")
        if "needs to be restarted" in (error.message or ""):
            return HaltedError(f"{where} has halted after a critical error.", "Free some disk space, and restart it.")
        if code.endswith("DatabaseUnavailable"):
            return UnavailableError(f"{where} runs, but its database isn't open.", "See the server's log.")
        if _is_out_of_memory(error):
            return OutOfMemoryError(
                f"{where} ran out of transaction memory.",
                "Give it a larger heap (for the private server, set ONTOKIN_HEAP_MB and run `ontokin db stop`).",
            )
        return RefusedError(f"{where} failed: {error.message}", "Check the server's disk space and log.", code)


@contextmanager
def _interruptible(session: neo4j.Session) -> Iterator[neo4j.Session]:
    """Closing would wait for the query, on a connection that Ctrl-C may have left in mid-message.

    The driver drops the connection instead when it sees a cancellation, and the server then ends the transaction.
    """
    try:
        with session:
            try:
                yield session
            except BaseException as error:
                if interrupt_behind(error):
                    raise asyncio.CancelledError from error
                raise
    except BaseException as error:
        if interrupt_behind(error):
            raise KeyboardInterrupt from None
        raise


def _is_out_of_memory(error: exceptions.Neo4jError) -> bool:
    return "OutOfMemory" in (error.code or "") or "MemoryLimit" in (error.code or "")
