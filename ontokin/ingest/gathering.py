"""From paths and records to checked documents. Every fault is found before anything is stored."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import orjson

from ontokin.errors import BadInputError
from ontokin.files import dates
from ontokin.files.inputs import Input
from ontokin.ingest.formats.documents import Raw, holds_records, named_fields, reader_for
from ontokin.ingest.loading import MAX_ID_LENGTH
from ontokin.language.encoder import MAX_TEXT_CHARACTERS
from ontokin.schema.records import DOCUMENT_PROPERTIES, Document, Omissions

_FAULTS_SHOWN = 10


def gather(inputs: Iterable[Any], skip_bad: bool, skipped: Omissions) -> list[Document]:
    faults: list[BadInputError] = []
    documents: dict[tuple[str, str | None], tuple[Document, str]] = {}
    for raws in _groups(inputs, faults, skipped):
        day_first = dates.day_comes_first(str(raw.fields.get("date") or "").strip() for raw in raws)
        for raw in raws:
            try:
                document = _document(raw, day_first)
                key = document.id, document.file  # files in different folders get different ids later
                if key in documents:
                    problem = f"{raw.place}: the id {document.id!r} is a duplicate of that at {documents[key][1]}."
                    raise BadInputError(problem, "Give each document its own id.")
                documents[key] = document, raw.place
            except BadInputError as error:
                faults.append(error)
    if faults and not (skip_bad and documents):
        more = f"\nand {len(faults) - _FAULTS_SHOWN:,} more." if len(faults) > _FAULTS_SHOWN else ""
        remedy = f"{faults[0].remedy} Nothing was added" + ("; --skip-bad adds the rest." if documents else ".")
        raise BadInputError("\n".join(fault.cause for fault in faults[:_FAULTS_SHOWN]) + more, remedy)
    for fault in faults:
        skipped.add("bad documents", fault.cause)
    if not documents:
        raise BadInputError(
            "There are no documents in that.", "Give text, Markdown, HTML, PDF, JSON Lines or CSV files."
        )
    return [document for document, _ in documents.values()]


def _groups(inputs: Iterable[Any], faults: list[BadInputError], skipped: Omissions) -> Iterator[list[Raw]]:
    """Each file's documents, and then those that were given as mappings."""
    records: list[Raw] = []
    for given in inputs:
        if isinstance(given, Mapping):
            records.append(Raw(f"record {len(records) + 1}", named_fields(given)))
            continue
        for path, name in _files(Path(given).expanduser(), skipped):
            try:
                file, read = Input.open(path), reader_for(path.name)
                if read is None:
                    raise file.fault(
                        "its ending names no format that ontokin reads",
                        "Save it as .txt, .md, .html, .pdf, .jsonl or .csv.",
                    )
                own_file = None if holds_records(path.name) else str(_located(path, name))
                yield [replace(raw, file=own_file) for raw in read(file, name)]
            except BadInputError as error:
                faults.append(error)
    yield records


def _files(path: Path, skipped: Omissions) -> Iterator[tuple[Path, str]]:
    """With the id of each: its path within the folder. Hidden files and links out of the folder are passed over."""
    if not path.is_dir():
        yield path, path.name
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for file in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
            if reader_for(file.name) and file.is_file() and file.resolve().is_relative_to(path.resolve()):
                yield file, file.relative_to(path).as_posix()
            else:
                skipped.add("files of other formats, and links", str(file))


def _located(path: Path, name: str) -> Path:
    """The same however the folder was spelled, and still ending in the id."""
    return path.absolute().parents[name.count("/")].resolve() / name


def _document(raw: Raw, day_first: bool | None) -> Document:
    def fault(problem: str, remedy: str) -> BadInputError:
        return BadInputError(f"{raw.place}: {problem}.", remedy)

    fields = dict(raw.fields)
    name, text, title, date = (fields.pop(key, None) for key in ("id", "text", "title", "date"))
    if not isinstance(name, str | int) or not 0 < len(name := _clean(name)) <= MAX_ID_LENGTH:
        raise fault(f"the document needs an id of 1 to {MAX_ID_LENGTH:,} characters", "Give it an `id`.")
    if not isinstance(text, str) or not text.strip():
        raise fault(f"the text of {name!r} is empty", "Give it a `text`, or leave it out.")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise fault(f"the text of {name!r} has over {MAX_TEXT_CHARACTERS:,} characters", "Split it into parts.")
    try:
        day = dates.parse(str(date).strip(), day_first) if date and str(date).strip() else None
    except ValueError as error:
        raise fault(str(error), "Write dates as 2024-02-01.") from error
    extras = {
        f"field_{key}" if key in DOCUMENT_PROPERTIES else str(key): _storable(value) for key, value in fields.items()
    }
    return Document(
        str(name),
        _clean(title or ""),
        _clean(text),
        day,
        {key: value for key, value in extras.items() if key and value not in (None, "")},
        raw.file,
    )


def _clean(value: object) -> str:
    return str(value).strip().encode(errors="replace").decode()


def _storable(value: Any) -> Any:
    """A property holds a plain value, or a list of texts."""
    if value is None or isinstance(value, str | float) or (isinstance(value, int) and abs(value) < 1 << 63):
        return value
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return value
    return orjson.dumps(value, default=str).decode() if isinstance(value, list | dict) else str(value)
