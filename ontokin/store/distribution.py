"""Fetching Neo4j's own jars. They are GPLv3, so they run apart and stay out of the wheel."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from filelock import FileLock

from ontokin.progress import Progress
from ontokin.settings import cache_folder


@dataclass(frozen=True)
class Release:
    checksums: Path  # lines of "SHA-256  path in a Maven repository"
    main_class: str
    settings: tuple[str, ...] = ()

    @property
    def folder(self) -> Path:
        return cache_folder() / self.checksums.stem

    def fetch(self, progress: Progress) -> Path:
        """Checks every jar, fetches those that are missing or damaged, and returns their folder."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "fetch.lock"):
            listed = (line.split() for line in self.checksums.read_text().splitlines())
            missing = {path: sha256 for sha256, path in listed if _sha256(self._jar(path)) != sha256}
            if missing:
                self._download(missing, progress)
        return self.folder

    def _jar(self, path: str) -> Path:
        return self.folder / PurePosixPath(path).name

    def _download(self, checksums: dict[str, str], progress: Progress) -> None:
        from jgo.constants import MAVEN_CENTRAL_URL

        from ontokin.downloads import download

        repository = (os.environ.get("ONTOKIN_MAVEN_URL") or MAVEN_CENTRAL_URL).rstrip("/")

        def fetch_jar(path: str) -> None:
            download(f"{repository}/{path}", self._jar(path), lambda size: None, checksums[path])

        with progress.step(f"Fetching {self.checksums.stem}, once", len(checksums)) as advance:
            pool = ThreadPoolExecutor(8)
            try:
                for _ in pool.map(fetch_jar, checksums):
                    advance(1)
            finally:
                pool.shutdown(cancel_futures=True)


# This version is part of the stored format: raising it needs a migration test.
PINNED = Release(
    Path(__file__).with_name("neo4j-2026.08.1.sha256"),
    "org.neo4j.server.Neo4jCommunity",
    ("dbms.fleet_manager.enabled=false", "server.fleet_discovery.enabled=false"),
)


def _sha256(path: Path) -> str | None:
    if not path.exists():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
