"""Printing results. Data goes to standard output, and all else to standard error."""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from itertools import chain
from typing import IO, Any

import orjson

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
        sys.stdout.write(as_json(result, indented=not isinstance(result, list) or len(result) <= 100).decode() + "\n")
        return
    if style is Format.TABLE and view:
        say(view(result))
        return
    header, rows = as_rows(result, columns, style is Format.TABLE)
    if style is Format.TABLE and not rows:
        say(["Nothing found."])
    elif header:
        emit_rows(header, rows, style)


def as_rows(result: Any, columns: Sequence[str] = (), only_those: bool = False) -> tuple[list[str], list[list[Any]]]:
    records = list(map(fields, result if isinstance(result, list) else [result]))
    header = list(records[0] if records and not (only_those and columns) else columns)
    return header, [[record[name] for name in header] for record in records]


def emit_rows(header: Sequence[str], rows: Iterable[Sequence[Any]], style: Format, file: IO[str] | None = None) -> None:
    if style is Format.TABLE:
        say(grid([header, *rows]))
    else:
        from ontokin.files import tables

        flat = (list(map(_flat, row)) for row in rows)
        tables.write(chain([header], flat), file or sys.stdout, "," if style is Format.CSV else "\t")


def say(lines: Iterable[str]) -> None:
    sys.stdout.writelines(printable(line).rstrip() + "\n" for line in lines)


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


def printable(text: str) -> str:
    """Stored text mustn't steer the terminal."""
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)


def markdown_text(text: str) -> str:
    """On one line, with nothing that Markdown would take for markup."""
    return re.sub(r"([\\`*_\[\]<>#&|~!])", r"\\\1", " ".join(text.split()))


def grid(rows: Sequence[Sequence[Any]], indent: str = "") -> list[str]:
    cells = [[_shown(value) for value in row] for row in rows]
    widths = [min(max(map(len, column)), _WIDEST_PADDING) for column in zip(*cells, strict=True)]
    return [indent + "  ".join(map(str.ljust, row, widths)) for row in cells]


def fields(record: Any) -> dict[str, Any]:
    return record if isinstance(record, dict) else vars(record)


def as_json(result: Any, indented: bool = False) -> bytes:
    return orjson.dumps(result, default=str, option=orjson.OPT_SERIALIZE_NUMPY | indented * orjson.OPT_INDENT_2)


def _flat(value: Any) -> Any:
    """A nested value in one cell."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list) and all(isinstance(item, str) or hasattr(item, "id") for item in value):
        return "|".join(str(getattr(item, "id", item)) for item in value)
    return getattr(value, "id", None) or as_json(value).decode()


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4f}"
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ", ".join(value)
    return "" if value is None else " ".join(str(_flat(value)).splitlines())
