"""Property values as JSON, without losing their types. A property is never a map, so a map marks a special one."""

import base64
import math
from typing import Any

import numpy as np
import pytz
from neo4j import spatial, time

from ontokin.errors import StoreError
from ontokin.schema.records import Properties

_TEMPORAL: dict[str, Any] = {kind.__name__: kind for kind in (time.Date, time.Time, time.DateTime, time.Duration)}
_POINTS: dict[str, Any] = {kind.__name__: kind for kind in (spatial.CartesianPoint, spatial.WGS84Point)}


def encode(properties: Properties) -> Properties:
    return {key: value if type(value) in (str, int) else _encoded(value) for key, value in properties.items()}


def decode(properties: Properties) -> Properties:
    return {key: value if type(value) in (str, int) else _decoded(value) for key, value in properties.items()}


def _encoded(value: Any) -> Any:
    if type(value) is list:
        if len(value) > 16 and type(value[0]) is float and (packed := np.array(value, "<f4")).tolist() == value:
            return {"floats": base64.b64encode(packed.data).decode()}
        return value if not value or type(value[0]) is str else list(map(_encoded, value))
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, bytes | bytearray):
        return {"bytes": base64.b64encode(value).decode()}
    kind = type(value).__name__
    if kind in _POINTS:
        return {kind: list(value)}
    if kind in _TEMPORAL:
        return {kind: value.iso_format(), "zone": getattr(getattr(value, "tzinfo", None), "zone", None)}
    raise StoreError(f"A backup can't hold a property of the type {kind}.", "Store it as a list or as text.")


def _decoded(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_decoded, value)) if value and type(value[0]) is not str else value
    if not isinstance(value, dict):
        return value
    kind, content = next(iter(value.items()))
    if kind == "floats":
        return np.frombuffer(base64.b64decode(content), "<f4").tolist()
    if kind in _TEMPORAL:
        moment = _TEMPORAL[kind].from_iso_format(content)
        return moment.astimezone(pytz.timezone(value["zone"])) if kind == "DateTime" and value["zone"] else moment
    return {"float": float, "bytes": base64.b64decode, **_POINTS}[kind](content)
