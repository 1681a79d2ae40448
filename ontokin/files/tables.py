"""Tables as people save them: any common separator, any letter case, empty rows, a title above the header."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

from ontokin.files.inputs import Input
from ontokin.files.paths import PathLike

Columns = Mapping[str, Collection[str]]  # each name, with the other spellings that it may have
_SEPARATORS = "\t,;|"
_LINES_ABOVE_HEADER = 50
_BLANK = " \t\xa0`"  # a pasted table may end in Markdown's fence
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

csv.field_size_limit(1 << 30)


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    names: list[str]


@dataclass(frozen=True)
class Table:
    file: Input
    columns: dict[str, list[str]]
    lines: Sequence[int]

    def __getitem__(self, name: str) -> list[str]:
        """Empty cells for an optional column that is absent."""
        return self.columns.get(name) or [""] * len(self.lines)

    def numbers(self, name: str) -> list[float]:
        """A decimal comma is read as a point."""
        values = []
        for line, cell in zip(self.lines, self[name], strict=True):
            try:
                values.append(float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-")))
            except ValueError:
                values.append(math.nan)
            if not math.isfinite(values[-1]):
                raise self.file.fault(f"the {name} {cell!r} is no number", "Write one such as 7.5.", line)
        return values


def find_header(text: str, required: Columns, optional: Columns | None = None) -> Header | None:
    for number, line in enumerate(islice(io.StringIO(text[: 1 << 18], newline=""), _LINES_ABOVE_HEADER), 1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if set(required) <= set(names := plain_names(cells, {**(optional or {}), **required})):
                return Header(number, separator, names)
    return None


def plain_names(cells: Sequence[str], columns: Columns) -> list[str]:
    """Another spelling counts only where the column's own name is absent."""
    present = {_plain(cell) for cell in cells}
    known = {_plain(other): name for name, others in columns.items() if _plain(name) not in present for other in others}
    known |= {_plain(name): name for name in columns}
    return [known.get(_plain(cell), cell.strip()) for cell in cells]


def read(file: Input, required: Columns, optional: Columns | None = None) -> Table:
    text = file.text()
    header = find_header(text, required, optional)
    if header is None:
        first = next((line for line in text[:2000].splitlines() if line.strip()), None)
        problem = (
            f"no header names the columns {', '.join(required)}; it starts {first[:80]!r}" if first else "it is empty"
        )
        raise file.fault(problem, f"Save it as CSV or TSV with the header: {','.join(required)}")
    return _read_under(header, file, text, (*required, *(optional or ())))


def two_columns(file: Input, first: str, second: str) -> Table | None:
    """A table of just two columns, whatever they are called. Its first row is kept, since it may be no header."""
    text = file.text()
    lines = list(islice(enumerate(io.StringIO(text[: 1 << 18], newline=""), 1), _LINES_ABOVE_HEADER))
    for separator in _SEPARATORS:
        for number, line in lines:
            if len(cells := next(csv.reader([line], delimiter=separator), [])) == 2 and all(cells):
                return _read_under(Header(number, separator, [first, second]), file, text, (), keep_first=True)
    return None


def _read_under(header: Header, file: Input, text: str, used: Collection[str], keep_first: bool = False) -> Table:
    if twice := [name for name in used if header.names.count(name) > 1]:
        raise file.fault(f"two columns both mean {twice[0]!r}", "Rename or remove one.", header.line)
    width, lines = len(header.names), []
    cells: list[str] = []
    titles: list[str] | None = [] if keep_first else None
    short_lines = []
    for line, row in _rows(file, text, header):
        if titles is None:
            titles = row
        elif row != titles and "".join(row).strip(_BLANK):
            if len(row) != width:
                if "".join(row[width:]).strip():
                    remedy = f"Put quotes around a cell that holds {header.separator!r}."
                    raise file.fault(f"the row has {len(row)} cells, and the header {width}", remedy, line)
                if len(row) < width:
                    short_lines.append(line)
                row = (row + [""] * width)[:width]
            cells += row
            lines.append(line)
    # People who leave out empty cells do so in other rows too, and programs end every line.
    if short_lines and short_lines == lines[-1:] and not text.endswith(("\n", "\r")):
        problem = f"the last row, {text.splitlines()[-1][:60]!r}, lacks some of its {width} cells"
        raise file.fault(problem, "The file was cut short: get it again. If it is whole, end that line.", lines[-1])
    if not text.isascii() or "\0" in text:
        cells = [unicodedata.normalize("NFC", cell).replace("\0", "") for cell in cells]
    columns = {name: list(map(str.strip, cells[place::width])) for place, name in enumerate(header.names) if name}
    return Table(file, columns, lines)


def read_pairs(path: PathLike, rated: bool = False) -> Table:
    columns = {
        side: tuple(f"{word} {mark}" for word in ("word", "term", "sentence", "text", "id") for mark in marks) + others
        for side, marks, others in (("a", "1a", ("left", "first")), ("b", "2b", ("right", "second")))
    }
    return read(
        Input.open(path), columns | ({"score": ("rating", "similarity", "gold", "sim", "label")} if rated else {})
    )


def write(rows: Iterable[Sequence[Any]], file: IO[str], separator: str = ",") -> None:
    csv.writer(file, delimiter=separator, lineterminator="\n").writerows(map(inert, row) for row in rows)


def inert(cell: Any) -> Any:
    """Keeps a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def _rows(file: Input, text: str, header: Header) -> Iterator[tuple[int, list[str]]]:
    """From the header on, with their line numbers."""

    def lines() -> Iterator[str]:
        return islice(io.TextIOWrapper(io.BytesIO(file.data), "utf-8-sig", newline=""), header.line - 1, None)

    tabs = len(header.names) - 1
    if header.separator == "\t" and '"' in text and all(line.count("\t") == tabs for line in lines() if line.strip()):
        # Most TSV files know no quoting, so a quote counts only where it encloses a whole cell.
        for number, line in enumerate(lines(), header.line):
            yield number, [_unquoted(cell) for cell in line.rstrip("\r\n").split("\t")]
        return
    reader = csv.reader(lines(), delimiter=header.separator, skipinitialspace=header.separator != "\t", strict=True)
    number = header.line
    try:
        for row in reader:
            yield number, row
            number = header.line + reader.line_num
    except csv.Error as error:
        raise file.fault(
            f"a quote isn't closed properly ({error})", 'Write a quote in a cell as "".', number
        ) from error


def _unquoted(cell: str) -> str:
    return quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(cell)) else cell


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())
