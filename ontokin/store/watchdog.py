"""A process beside the private server, which stops it once no client has used it for a while."""

import sys
import time
from pathlib import Path

import psutil

from ontokin.errors import StoreError
from ontokin.store.home import ServerHome
from ontokin.store.server import PrivateServer, is_alive, terminate


class Visits:
    """Neo4j numbers its connections in order, so a gap shows a client that came and went."""

    def __init__(self, server: PrivateServer) -> None:
        self._server = server
        self._last_own = -2

    def any_since_last_look(self) -> bool:
        from ontokin.store.connection import Connection, HaltedError, UnavailableError

        try:
            connection = Connection(self._server.login())
            try:
                rows = connection.read("CALL dbms.listConnections() YIELD connectionId RETURN connectionId")
            finally:
                connection.close()
        except (HaltedError, UnavailableError):
            return False  # no client can use it
        except (StoreError, OSError):
            return True  # still starting, or too busy to answer
        numbers = [int(name.rpartition("-")[2]) for (name,) in rows]
        expected, self._last_own = self._last_own + 1, max(numbers)
        return numbers != [expected]


def watch(home: ServerHome, process: psutil.Process, idle_seconds: int) -> None:
    server = PrivateServer(home)
    visits = Visits(server)
    last_look = last_used = time.monotonic()
    while is_alive(process):
        time.sleep(1)
        if not home.folder.exists():
            terminate(process)
        elif time.monotonic() - last_look >= idle_seconds / 4:
            with server.lock():
                last_look = time.monotonic()
                if visits.any_since_last_look():
                    last_used = last_look
                elif last_look - last_used >= idle_seconds:
                    terminate(process)


if __name__ == "__main__":
    watch(ServerHome(Path(sys.argv[1])), psutil.Process(int(sys.argv[2])), int(sys.argv[3]))
