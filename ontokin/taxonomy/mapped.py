"""A dataclass of arrays in one file, opened by mapping it into memory."""

import hashlib
import json
import mmap
from dataclasses import fields, is_dataclass
from typing import IO, Any, TypeVar

import numpy as np

Packed = TypeVar("Packed")
_ALIGNMENT = 64


def write(packed: Any, file: IO[bytes]) -> None:
    """The arrays come first, then the JSON that describes them, then its offset."""

    def describe(value: Any) -> Any:
        if is_dataclass(value):
            return {part.name: describe(getattr(value, part.name)) for part in fields(value)}
        if not isinstance(value, np.ndarray):
            return value
        file.write(bytes(-file.tell() % _ALIGNMENT))
        place = {"offset": file.tell(), "dtype": value.dtype.str, "shape": value.shape}
        file.write(np.ascontiguousarray(value).reshape(-1).data)
        return {"array": place}

    description = json.dumps(describe(packed)).encode()
    file.write(description + file.tell().to_bytes(8, "little"))


def digest(packed: Any) -> str:
    """Equal for equal content."""
    found = hashlib.blake2b()
    pending = [packed]
    while pending:
        value = pending.pop()
        if is_dataclass(value):
            pending += [getattr(value, part.name) for part in fields(value)]
        else:
            found.update(
                np.ascontiguousarray(value).reshape(-1).data if isinstance(value, np.ndarray) else repr(value).encode()
            )
    return found.hexdigest()


def read(shape: type[Packed], file: IO[bytes]) -> Packed:
    data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def restore(kind: Any, value: Any) -> Any:
        if is_dataclass(kind) and isinstance(kind, type):
            return kind(**{part.name: restore(part.type, value[part.name]) for part in fields(kind)})
        if isinstance(value, dict) and isinstance(place := value.get("array"), dict):
            return np.ndarray(place["shape"], place["dtype"], data, place["offset"])
        return value

    restored: Packed = restore(shape, json.loads(data[int.from_bytes(data[-8:], "little") : -8]))
    return restored
