"""The files of compiled indexes. Any of them may be missing, damaged or unwritable, and nothing is lost."""

import json
import os
from collections.abc import Callable, Collection
from contextlib import suppress
from hashlib import blake2b
from typing import Any, NamedTuple, TypeVar

from ontokin.files.atomic import replace_text, replacing
from ontokin.schema.records import Generation
from ontokin.settings import Settings
from ontokin.taxonomy import mapped

Packed = TypeVar("Packed")
LAYOUT = 1  # raise it when the arrays, or what they mean, change


class CacheEntry(NamedTuple):
    """Says that one exact file agreed with the database at `version`, and gives the digest of what was stored then."""

    file: str
    version: str
    digest: str


def index_file(generation: Generation) -> str:
    return f"{generation.token}.index"


class IndexCache:
    """Each file's name starts with the token of the generation that it was made from."""

    def __init__(self, settings: Settings) -> None:
        login = settings.login
        server = blake2b(f"{login.uri} {login.database}".encode(), digest_size=8).hexdigest() if login else "private"
        self._root = settings.home / "indexes"
        self.folder = self._root / f"{server}-{LAYOUT}"

    def read_json(self, name: str) -> Any:
        with suppress(OSError, ValueError):
            return json.loads((self.folder / name).read_bytes())

    def write_json(self, name: str, content: Any) -> None:
        with suppress(OSError):
            self._make_folder()
            replace_text(self.folder / name, json.dumps(content))

    def index_files(self) -> list[str]:
        return [path.name for path in self.folder.glob("*.index")]

    def entry(self, name: str) -> CacheEntry | None:
        with suppress(TypeError):
            return CacheEntry(*self.read_json(f"{name}.seal"))
        return None

    def save_entry(self, name: str, entry: CacheEntry) -> None:
        self.write_json(f"{name}.seal", entry)

    def open(self, name: str, shape: type[Packed], entry: CacheEntry | None) -> Packed | None:
        """None unless the file is the one that the entry describes."""
        with suppress(OSError, ValueError, KeyError, TypeError), (self.folder / name).open("rb") as file:
            if entry and _identity(file.fileno()) == entry.file:
                return mapped.read(shape, file)
        return None

    def put(self, name: str, packed: Any, version: str = "", digest: str = "") -> CacheEntry:
        identity = ""
        with suppress(OSError):
            self._make_folder()
            with replacing(self.folder / name) as file:
                mapped.write(packed, file)
                file.flush()
                identity = _identity(file.fileno())
        entry = CacheEntry(identity, version, digest)
        self.save_entry(name, entry)
        return entry

    def derived(self, name: str, shape: type[Packed], origin: str, make: Callable[[], Packed]) -> Packed:
        """Made again unless the file was made from `origin`."""
        entry = self.entry(name)
        if not (entry and entry.digest == origin and (packed := self.open(name, shape, entry))):
            self.put(name, packed := make(), digest=origin)
        return packed

    def keep_only(self, tokens: Collection[str]) -> None:
        with suppress(OSError):
            for path in self.folder.iterdir():
                if path.name.partition(".")[0] not in tokens:
                    path.unlink(missing_ok=True)

    def _make_folder(self) -> None:
        self._root.parent.mkdir(parents=True, exist_ok=True)
        self._root.mkdir(mode=0o700, exist_ok=True)  # holds copies of the user's data


def _identity(descriptor: int) -> str:
    status = os.fstat(descriptor)
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}"
