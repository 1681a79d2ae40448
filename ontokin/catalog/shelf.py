"""The cache's files. Any of them may be missing, damaged or unwritable, and nothing is lost."""

import json
import os
from collections.abc import Callable, Collection
from contextlib import suppress
from hashlib import blake2b
from typing import Any, NamedTuple, TypeVar

from ontokin.files.atomic import replace_text, replacing
from ontokin.settings import Settings
from ontokin.taxonomy import mapped

Packed = TypeVar("Packed")
LAYOUT = 1  # raise it when the arrays, or what they mean, change


class Seal(NamedTuple):
    """Vouches that one exact file agreed with the store at `stamp`."""

    file: str
    stamp: str
    digest: str


class Shelf:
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

    def seal_of(self, name: str) -> Seal | None:
        with suppress(TypeError):
            return Seal(*self.read_json(f"{name}.seal"))
        return None

    def reseal(self, name: str, seal: Seal) -> None:
        self.write_json(f"{name}.seal", seal)

    def open(self, name: str, shape: type[Packed], seal: Seal | None) -> Packed | None:
        """None unless the file is the one that was sealed."""
        with suppress(OSError, ValueError, KeyError, TypeError), (self.folder / name).open("rb") as file:
            if seal and _identity(file.fileno()) == seal.file:
                return mapped.read(shape, file)
        return None

    def put(self, name: str, packed: Any, stamp: str = "", digest: str = "") -> Seal:
        identity = ""
        with suppress(OSError):
            self._make_folder()
            with replacing(self.folder / name) as file:
                mapped.write(packed, file)
                file.flush()
                os.fsync(file.fileno())
                identity = _identity(file.fileno())
        self.reseal(name, seal := Seal(identity, stamp, digest))
        return seal

    def derived(self, name: str, shape: type[Packed], origin: str, make: Callable[[], Packed]) -> Packed:
        """Made again unless the file was made from `origin`."""
        seal = self.seal_of(name)
        if not (seal and seal.digest == origin and (packed := self.open(name, shape, seal))):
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
