"""Writing a file so that readers see the old content or the new, never a part."""

import os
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
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def replace_text(target: Path, text: str, mode: int = 0o666) -> None:
    with replacing(target, mode) as file:
        file.write(text.encode())


def save(target: Path, data: bytes) -> None:
    """For a file that the user named."""
    try:
        with replacing(target.expanduser().resolve()) as file:
            file.write(data)
    except OSError as error:
        raise BadInputError(f"Can't write {target}: {error.strerror}.", "Check the path and the free space.") from error
