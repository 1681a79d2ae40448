"""The Neo4j in use, private or the user's own, reached only when a job needs it."""

import threading
import time
from typing import TYPE_CHECKING

from ontokin.progress import Progress
from ontokin.schema.results import ServerStatus
from ontokin.settings import Login, Settings
from ontokin.store.home import ServerHome

if TYPE_CHECKING:
    from ontokin.store.connection import Connection
    from ontokin.store.server import PrivateServer

_COMMITS_UNDER_WAY = """
SHOW TRANSACTIONS YIELD transactionId, status
WHERE NOT (status = 'Running' OR status STARTS WITH 'Blocked' OR status STARTS WITH 'Terminated')
RETURN transactionId
"""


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
        from ontokin.store.connection import Connection, HaltedError, UnreachableError

        with self._connecting:
            if self._login:
                self._connection = self._connection or Connection(self._login)
                return self._connection
            try:
                self._connection = self._connection or Connection(self._server().start(self.progress))
                self._connection.check()
            except (HaltedError, UnreachableError) as error:
                self.stop() if isinstance(error, HaltedError) else self.close()
                self._connection = Connection(self._server().start(self.progress))
            return self._connection

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def stamp(self) -> str:
        """Differs after any commit by any client."""
        return self._home.stamp() if self.private else self.connect().bookmark()

    def settled_stamp(self) -> str:
        """A stamp whose commits all show in what is read next."""
        self.connect()
        stamp = self.stamp()
        if self.private:  # the log grows before a commit is applied
            self.await_commits()
        return stamp

    def await_commits(self) -> None:
        """Those that are being applied now. Until then, a read may see a part of one."""
        connection = self.connect()
        pending = set(connection.read(_COMMITS_UNDER_WAY))
        while pending:
            time.sleep(0.02)
            pending &= set(connection.read(_COMMITS_UNDER_WAY))

    def login(self) -> Login:
        return self.connect().login

    def stop(self) -> bool:
        self.close()
        return self._server().stop()

    def status(self) -> ServerStatus:
        """Never starts the private server."""
        if self._login:
            return ServerStatus(True, False, self._login.uri, self.connect().version)
        process, home = self._server().process(), str(self._home.folder)
        if process is None:
            return ServerStatus(False, True, None, home=home)
        connection = self.connect()
        return ServerStatus(True, True, connection.login.uri, connection.version, process.pid, home)

    def _server(self) -> "PrivateServer":
        from ontokin.store.server import PrivateServer

        return PrivateServer(self._home)
