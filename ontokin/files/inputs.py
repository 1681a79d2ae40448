"""Reading users' files whole, within limits."""

import bz2
import gzip
import io
import lzma
import os
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from ontokin.errors import BadInputError, LimitError
from ontokin.files.paths import PathLike

MAX_FILE_BYTES = 4 << 30
MAX_COMPRESSION_RATIO = 200  # ontologies reach about 40
_SMALL_ENOUGH_AT_ANY_RATIO = 16 << 20
_OPENERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


@dataclass(frozen=True)
class Input:
    name: str  # as the user knows it
    data: bytes
    folder: Path | None = None

    @classmethod
    def open(cls, path: PathLike, name: str | None = None) -> "Input":
        """Unpacks gzip, bzip2 and xz. `-` is standard input."""
        name = name or os.fspath(path)
        try:
            if name == "-":
                return cls("standard input", sys.stdin.buffer.read())
            path = Path(path).expanduser()
            if path.stat().st_size > MAX_FILE_BYTES:
                raise _too_large(name)
            data = path.read_bytes()
        except OSError as error:
            raise BadInputError(f"Can't read {name}: {error.strerror}.", "Check the path.") from error
        for magic, opener in _OPENERS.items():
            if data.startswith(magic):
                data = unpack(name, opener(io.BytesIO(data)), len(data))
        return cls(name, data.removeprefix(b"\xef\xbb\xbf"), path.parent)

    def text(self) -> str:
        try:
            return self.data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise self.fault("this isn't UTF-8 text", "Save the file as UTF-8.", self.line_at(error.start)) from error

    def line_at(self, offset: int) -> int:
        return self.data.count(b"\n", 0, offset) + 1

    def fault(self, problem: str, remedy: str, line: int | None = None) -> BadInputError:
        place = f"{self.name}, line {line}" if line else self.name
        return BadInputError(f"{place}: {problem.rstrip('.')}.", remedy)


def unpack(name: str, stream: IO[bytes], packed_size: int) -> bytes:
    room = min(MAX_FILE_BYTES, max(_SMALL_ENOUGH_AT_ANY_RATIO, packed_size * MAX_COMPRESSION_RATIO))
    unpacked = io.BytesIO()
    try:
        while chunk := stream.read(1 << 20):
            unpacked.write(chunk)
            if unpacked.tell() > room:
                raise LimitError(
                    f"{name} unpacks to over {MAX_COMPRESSION_RATIO} times its size, or to over 4 GB.",
                    "If you trust it, unpack it yourself and give the result.",
                )
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise BadInputError(f"{name} is a damaged or cut archive: {error}.", "Download it again.") from error
    return unpacked.getvalue()


def _too_large(name: str) -> LimitError:
    return LimitError(f"{name} is larger than 4 GB.", "Split it, or use a smaller release of it.")
