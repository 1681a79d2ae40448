"""The private server's files. Reading them needs neither Java nor a connection."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ontokin.settings import PRIVATE_FOLDER

NEVER_STARTED = "never started"


@dataclass(frozen=True)
class ServerHome:
    folder: Path

    @classmethod
    def within(cls, ontokin_home: Path) -> "ServerHome":
        return cls(ontokin_home / PRIVATE_FOLDER)

    @property
    def password_file(self) -> Path:
        return self.folder / "password"

    @property
    def port_file(self) -> Path:
        return self.folder / "port"

    @property
    def former_ports_file(self) -> Path:
        """Lets `Settings` recognise an address that was printed before the server had to move."""
        return self.folder / "former-ports"

    @property
    def log_file(self) -> Path:
        return self.folder / "server.log"

    @property
    def debug_log_file(self) -> Path:
        return self.folder / "logs" / "debug.log"

    @property
    def set_aside_folder(self) -> Path:
        """Holds the bytes that were cut from a transaction log."""
        return self.folder / "set-aside"

    def store_folder(self, database: str) -> Path:
        return self.folder / "data" / "databases" / database

    def log_folder(self, database: str) -> Path:
        return self.folder / "data" / "transactions" / database

    def why_not_opened(self) -> str:
        """The root cause of the last failure to open a database. Over Bolt, Neo4j says only that it failed."""
        with suppress(OSError, ValueError, KeyError):
            for line in reversed(self.debug_log_file.read_text(errors="replace").splitlines()):
                if '"message":"Failed to start ' in line:
                    first, *others = json.loads(line)["stacktrace"].splitlines()
                    causes = [first, *(one for one in others if one.startswith("Caused by: "))]
                    return str(causes[-1]).removeprefix("Caused by: ")[:300].rstrip(".")
        return "its log gives no reason"

    def log_position(self) -> str | None:
        """Changes with every commit, and not with reads or restarts: the size of the newest transaction log.

        None if there is a database, but its log can't be read.
        """
        try:
            with os.scandir(self.folder / "data" / "transactions" / "neo4j") as entries:
                logs = [entry for entry in entries if entry.name.startswith("neostore.transaction.db.")]
            newest = max(logs, key=lambda entry: (len(entry.name), entry.name))
            status = os.stat(newest.path)  # on Windows, a folder's entry is stale while the file is open for writing
            return f"{newest.name}:{status.st_ino}:{status.st_size}"
        except (OSError, ValueError):
            return None if (self.folder / "data" / "databases").exists() else NEVER_STARTED
