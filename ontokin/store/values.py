"""Property values as JSON, without losing their types. A map marks a special one; properties.py has the temporal."""

import base64
import math
from typing import Any

import numpy as np
from neo4j import spatial

from ontokin.errors import StoreError
from ontokin.schema.records import Properties

_POINTS: dict[str, Any] = {kind.__name__: kind for kind in (spatial.CartesianPoint, spatial.WGS84Point)}
_DECODERS: dict[str, Any] = {"float": float, "bytes": base64.b64decode, **_POINTS}
_SHORTEST_PACKED = 17


def encode(properties: Properties) -> Properties:
    return {key: value if type(value) in (str, int) else _encoded(value) for key, value in properties.items()}


def decode(properties: Properties) -> Properties:
    return {key: value if type(value) in (str, int) else _decoded(value) for key, value in properties.items()}


def _encoded(value: Any) -> Any:
    if type(value) in (list, tuple):
        if len(value) >= _SHORTEST_PACKED and type(value[0]) is float:
            with np.errstate(over="ignore"):
                packed = np.array(value, "<f4")
            if packed.tolist() == value:
                return {"floats": base64.b64encode(packed.data).decode()}
        return value if not value or type(value[0]) is str else list(map(_encoded, value))
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, str | int | float | dict):
        return value
    if isinstance(value, bytes | bytearray):
        return {"bytes": base64.b64encode(value).decode()}
    kind = type(value).__name__
    if kind in _POINTS:
        return {kind: list(value)}
    raise StoreError(f"Ontokin can't copy a property of the type {kind}.", "Store it as a list or as text.")


def _decoded(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_decoded, value)) if value and type(value[0]) is not str else value
    if not isinstance(value, dict) or "type" in value:
        return value
    [(kind, content)] = value.items()
    if kind == "floats":
        return np.frombuffer(base64.b64decode(content), "<f4").tolist()
    return _DECODERS[kind](content)
