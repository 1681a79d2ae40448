"""Keeping the private server from filling its disk. Neo4j halts when a write finds no room."""

import shutil
from pathlib import Path

from ontokin.errors import StoreError
from ontokin.settings import whole_number

_MEGABYTE = 2**20
# The size of the server's page cache: that much may still have to be written after the last accepted write.
_FOR_WRITING_MB = 256
_FOR_STARTING_MB = 16


class DiskFullError(StoreError):
    """The private server's disk has too little room."""


def check_room_to_write(folder: Path) -> None:
    needed, free = whole_number("ONTOKIN_MIN_FREE_MB", _FOR_WRITING_MB), _free_megabytes(folder)
    if free < needed:
        raise DiskFullError(
            f"The disk that holds {folder} is nearly full: {free:,} MB are free, and writing needs {needed:,} MB.",
            "Free some disk space (or lower ONTOKIN_MIN_FREE_MB), and run the command again. The stored data is safe.",
        )


def check_room_to_start(folder: Path) -> None:
    free = _free_megabytes(folder)
    if free < _FOR_STARTING_MB:
        raise no_room_to_start(folder, f"{free:,} MB are free")


def no_room_to_start(folder: Path, detail: str, bytes_to_copy: int = 0) -> DiskFullError:
    needed = _FOR_WRITING_MB + bytes_to_copy // _MEGABYTE
    return DiskFullError(
        f"The private Neo4j can't start, because the disk that holds {folder} is full: {detail}.",
        f"Free some disk space ({needed:,} MB or more), and run the command again. The stored data is safe.",
    )


def _free_megabytes(folder: Path) -> int:
    # The data folder may be a link to another disk.
    data = folder / "data"
    return shutil.disk_usage(data if data.exists() else folder).free // _MEGABYTE
