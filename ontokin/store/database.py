"""The Neo4j in use, private or the user's own, reached only when a job needs it."""

import threading
from functools import cached_property, partial
from typing import TYPE_CHECKING

from ontokin.errors import BadInputError, StoreError
from ontokin.progress import Progress
from ontokin.schema.results import ServerStatus
from ontokin.settings import Login, Settings
from ontokin.store.disk_space import check_room_to_start, check_room_to_write, no_room_to_start
from ontokin.store.home import ServerHome

if TYPE_CHECKING:
    from ontokin.store.connection import Connection
    from ontokin.store.recovery import RepairReport
    from ontokin.store.server import PrivateServer


class Database:
    def __init__(self, settings: Settings, progress: Progress) -> None:
        self.progress = progress
        self._login = settings.login
        self._home = ServerHome.within(settings.home)
        self._connection: Connection | None = None
        self._connecting = threading.Lock()

    @property
    def private(self) -> bool:
        return self._login is None

    @property
    def name(self) -> str:
        if self._login is None:
            return f"the private Neo4j in {self._home.folder}"
        return f"Neo4j at {self._login.uri}" + (f", database {self._login.database}" if self._login.database else "")

    def connect(self) -> "Connection":
        """Starts the private server if it is down, even if it went down since the last call, or halted."""
        from ontokin.store.connection import Connection

        with self._connecting:
            if self._login:
                self._connection = self._connection or Connection(self._login)
            elif not (self._connection and self._still_works(self._connection)):
                self.close()
                self._connection = self._connect_to_private()
            return self._connection

    def repair(self) -> "RepairReport":
        """Opens a private database whose transaction log is damaged, by giving up the log from the damage on.

        Keeps a copy of the log, and reports what is lost. Changes nothing if the database opens as it is.
        """
        from ontokin.store.recovery import DamagedLogError, RepairReport

        if not self.private:
            raise BadInputError("NEO4J_URI is set, and that server isn't ontokin's to repair.", "Unset it first.")
        try:
            self.connect()
        except DamagedLogError:
            report = self._server.repair(self.progress)
            try:
                self.connect()
            except StoreError as error:
                cause = f"The repair lost {report.loss}, and kept the old log in {report.copy}. {error.cause}"
                raise StoreError(cause, error.remedy) from error
            return report
        return RepairReport()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def login(self) -> Login:
        return self.connect().login

    def stop(self) -> bool:
        self.close()
        return self._server.stop()

    def status(self) -> ServerStatus:
        """Never starts the private server."""
        if self._login:
            return ServerStatus(True, False, self._login.uri, self.connect().version)
        process, home = self._server.process(), str(self._home.folder)
        if process is None:
            return ServerStatus(False, True, None, home=home)
        connection = self.connect()
        return ServerStatus(True, True, connection.login.uri, connection.version, process.pid, home)

    def _still_works(self, connection: "Connection") -> bool:
        if not self._server.still_runs():
            return False
        try:
            connection.check()
        except StoreError:
            return False
        return True

    def _connect_to_private(self) -> "Connection":
        from ontokin.store.connection import HaltedError, UnavailableError, UnreachableError

        was_running = self._server.process() is not None
        try:
            return self._start_and_connect()
        except UnreachableError:
            pass  # it was stopping
        except HaltedError:
            check_room_to_start(self._home.folder)
            self._server.stop_reached()
        except UnavailableError:
            if not was_running:  # else its log hasn't been inspected yet, or the cause may have passed
                raise
        return self._start_and_connect()

    def _start_and_connect(self) -> "Connection":
        """A server whose database didn't open is stopped: Neo4j never tries again by itself."""
        from ontokin.store.connection import Connection, UnavailableError

        connection = Connection(self._server.start(self.progress), partial(check_room_to_write, self._home.folder))
        try:
            connection.check()
        except BaseException as error:
            connection.close()
            if isinstance(error, UnavailableError):
                self._server.stop_reached()
                raise self._failure_to_open() from error
            raise
        return connection

    def _failure_to_open(self) -> StoreError:
        from ontokin.store.connection import UnavailableError

        cause = self._home.why_not_opened()
        if "No space left on device" in cause:
            return no_room_to_start(self._home.folder, "it filled up as the log was replayed")
        if "OutOfMemoryError" in cause:
            remedy = "Set ONTOKIN_HEAP_MB to more than it is now, and run the command again."
        else:
            remedy = f"See {self._home.debug_log_file}. If files are damaged, restore a backup into a new ONTOKIN_HOME."
        return UnavailableError(f"The private Neo4j started, but couldn't open its database: {cause}.", remedy)

    @cached_property
    def _server(self) -> "PrivateServer":
        from ontokin.store.server import PrivateServer

        return PrivateServer(self._home)
