"""Printing results. Data goes to standard output, and all else to standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from typing import Any

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_WIDEST_PADDING = 60


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    TSV = "tsv"


def emit(
    result: Any, style: Format, view: Callable[[Any], Iterable[str]] | None = None, columns: Sequence[str] = ()
) -> None:
    """`result` is one record or a list of them. `view` gives the lines for people, where a grid won't do."""
    if style is Format.JSON:
        sys.stdout.write(as_json(result, indent=None if isinstance(result, list) and len(result) > 100 else 2) + "\n")
        return
    if style is Format.TABLE and view:
        say(view(result))
        return
    records = [fields(one) for one in (result if isinstance(result, list) else [result])]
    names = list(records[0] if records and (style is not Format.TABLE or not columns) else columns)
    if style is Format.TABLE:
        say(grid([names, *([record[name] for name in names] for record in records)]) if records else ["Nothing found."])
    elif names:
        from ontokin.files import tables

        rows = ([_flat(record[name]) for name in names] for record in records)
        tables.write([names, *rows], sys.stdout, "," if style is Format.CSV else "\t")


def say(lines: Iterable[str]) -> None:
    sys.stdout.writelines(printable(line).rstrip() + "\n" for line in lines)


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


def printable(text: str) -> str:
    """Stored text mustn't steer the terminal."""
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)


def grid(rows: Sequence[Sequence[Any]], indent: str = "") -> list[str]:
    cells = [[_shown(value) for value in row] for row in rows]
    widths = [min(max(map(len, column)), _WIDEST_PADDING) for column in zip(*cells, strict=True)]
    return [indent + "  ".join(map(str.ljust, row, widths)) for row in cells]


def fields(record: Any) -> dict[str, Any]:
    return record if isinstance(record, dict) else vars(record)


def as_json(result: Any, indent: int | None = None) -> str:
    return json.dumps(result, ensure_ascii=False, indent=indent, default=_encodable)


def _encodable(value: Any) -> Any:
    return vars(value) if hasattr(value, "__dataclass_fields__") else str(value)


def _flat(value: Any) -> Any:
    """A nested value in one cell."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list) and all(isinstance(item, str) or hasattr(item, "id") for item in value):
        return "|".join(getattr(item, "id", item) for item in value)
    return getattr(value, "id", None) or as_json(value)


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4f}"
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ", ".join(value)
    return "" if value is None else " ".join(str(_flat(value)).splitlines())
