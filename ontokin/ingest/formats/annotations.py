"""Files that say which concepts make up each profile: HPOA, GAF, or a table of two columns."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ontokin.files import tables
from ontokin.files.inputs import Input

_REQUIRED = {
    "profile": (
        "id",
        "profile id",
        "set",
        "disease",
        "disease id",
        "database id",
        "gene",
        "gene id",
        "ncbi gene id",
        "patient",
        "patient id",
    ),
    "term": ("concept", "term id", "concept id", "hpo", "hpo id", "hpo term", "go", "go id", "phenotype"),
}
_OPTIONAL = {"label": ("name", "disease name", "gene symbol"), "qualifier": ()}
_GAF_COLUMNS = 15


class Annotation(NamedTuple):
    profile: str
    label: str
    term: str
    negated: bool


def read(file: Input) -> tuple[list[Annotation], bool]:
    """With whether the first row is in doubt: a header of unknown names, or data."""
    text = file.text()
    first = re.search(r"(?m)^[^!\r\n][^\r\n]*", text)
    if text.startswith("!gaf-version") or (first and re.match(r"(?:[^\t]*\t){4}GO:\d+\t", first[0])):
        return list(_gaf(file, text)), False
    unnamed = None if tables.find_header(text, _REQUIRED) else tables.two_columns(file, "profile", "term")
    table = unnamed or tables.read(file, _REQUIRED, _OPTIONAL)
    annotations = []
    columns = (table[name] for name in ("profile", "label", "term", "qualifier"))
    for line, profile, label, term, qualifier in zip(table.lines, *columns, strict=True):
        if not profile or not term:
            raise file.fault("the row lacks its profile or its term", "Fill it in, or remove the row.", line)
        annotations.append(Annotation(profile, label, term, _negates(qualifier)))
    return annotations, unnamed is not None


def _gaf(file: Input, text: str) -> Iterator[Annotation]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.startswith("!"):
            if len(cells := line.split("\t")) < _GAF_COLUMNS:
                problem = f"the row has {len(cells)} columns, and GAF at least {_GAF_COLUMNS}"
                raise file.fault(problem, "The file is damaged or cut short. Download it again.", number)
            name = cells[1] if cells[1].startswith(f"{cells[0]}:") else f"{cells[0]}:{cells[1]}"
            yield Annotation(name, cells[2], cells[4], _negates(cells[3]))


def _negates(qualifier: str) -> bool:
    return bool(qualifier) and "NOT" in qualifier.upper().split("|")
