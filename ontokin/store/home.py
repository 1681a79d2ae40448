"""The private server's files. Reading them needs neither Java nor a connection."""

import os
from dataclasses import dataclass
from pathlib import Path

NEVER_STARTED = "never started"


@dataclass(frozen=True)
class ServerHome:
    folder: Path

    @classmethod
    def within(cls, ontokin_home: Path) -> "ServerHome":
        return cls(ontokin_home / "neo4j")

    @property
    def password_file(self) -> Path:
        return self.folder / "password"

    @property
    def port_file(self) -> Path:
        return self.folder / "port"

    @property
    def log_file(self) -> Path:
        return self.folder / "server.log"

    def stamp(self) -> str:
        """Changes with every commit, and not with reads or restarts: the size of the newest transaction log."""
        try:
            with os.scandir(self.folder / "data" / "transactions" / "neo4j") as entries:
                logs = [entry for entry in entries if entry.name.startswith("neostore.transaction.db.")]
            newest = max(logs, key=lambda entry: (len(entry.name), entry.name))
            status = os.stat(newest.path)  # on Windows, a folder's entry is stale while the file is open for writing
            return f"{newest.name}:{status.st_ino}:{status.st_size}"
        except (FileNotFoundError, ValueError):
            return "no log" if (self.folder / "data" / "databases").exists() else NEVER_STARTED
