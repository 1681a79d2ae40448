"""Telling whether any client has written to the database. Where that can't be told, the answer is yes."""

import os
import time

from ontokin.store.database import Database
from ontokin.store.home import ServerHome

_COMMITS_UNDER_WAY = """
SHOW TRANSACTIONS YIELD transactionId, status
WHERE NOT (status = 'Running' OR status STARTS WITH 'Blocked' OR status STARTS WITH 'Terminated')
RETURN transactionId
"""
_WRITERS = "SHOW TRANSACTIONS YIELD metaData WHERE metaData.ontokin = 'writer' RETURN 1"


class ChangeDetector:
    def __init__(self, database: Database, home: ServerHome) -> None:
        self._database = database
        self._home = home

    def version(self) -> str:
        """Differs after any commit by any client. It needs no connection to the private server."""
        signal = self._home.log_position() if self._database.private else self._database.connect().bookmark()
        return signal or f"unknown {os.urandom(8).hex()}"

    def settled_version(self) -> str:
        """A version whose commits all show in what is read next."""
        self._database.connect()
        version = self.version()
        if self._database.private:  # the log grows before a commit is applied
            self.await_commits()
        return version

    def await_commits(self) -> None:
        """Those that are being applied now. Until then, a read may see a part of one."""
        connection = self._database.connect()
        pending = set(connection.read(_COMMITS_UNDER_WAY))
        while pending:
            time.sleep(0.02)
            pending &= set(connection.read(_COMMITS_UNDER_WAY))

    def sees_a_writer(self) -> bool:
        """Only a yes can be trusted: Neo4j Enterprise shows other users' transactions to administrators alone."""
        with self._database.connect().session() as session:
            return bool(list(session.run(_WRITERS)))
