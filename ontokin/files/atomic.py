"""Writing a file so that readers see the old content or the new, never a part, even after a power cut."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ontokin.errors import BadInputError


@contextmanager
def replacing(target: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.urandom(6).hex()}.part")
    try:
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
            yield file
            # Otherwise the new name may reach the disk before the content does.
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def replace_text(target: Path, text: str, mode: int = 0o666) -> None:
    with replacing(target, mode) as file:
        file.write(text.encode())


@contextmanager
def saving(target: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """For a file that the user named. It is on the disk, under its name, when the block ends."""
    path = target.expanduser().resolve()
    try:
        with replacing(path, mode) as file:
            yield file
        _sync_folder(path.parent)
    except OSError as error:
        raise BadInputError(f"Can't write {target}: {error.strerror}.", "Check the path and the free space.") from error


def save(target: Path, data: bytes) -> None:
    with saving(target) as file:
        file.write(data)


def _sync_folder(folder: Path) -> None:
    if sys.platform != "win32":  # Windows can't open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
