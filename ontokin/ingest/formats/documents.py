"""Documents from text, Markdown, HTML, PDF, JSON, JSON Lines and tables."""

import io
import logging
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import orjson

from ontokin.errors import BadInputError
from ontokin.files import tables
from ontokin.files.inputs import Input

REQUIRED = {"id": ("document id", "doc id", "identifier", "article id"), "text": ("body", "content", "abstract")}
OPTIONAL = {"title": ("headline",), "date": ("published", "publication date", "published at")}
_LONGEST_TITLE = 150


@dataclass(frozen=True)
class Raw:
    """A document as a file gives it."""

    place: str
    fields: Mapping[str, Any]
    file: str | None = None  # its path, if it is a file of its own


def holds_records(name: str) -> bool:
    """Whether a file of this name gives its documents' ids itself."""
    return reader_for(name) in (_json, _table)


def reader_for(name: str) -> Callable[[Input, str], Iterator[Raw]] | None:
    return _READERS.get(PurePath(re.sub(r"\.(gz|bz2|xz)$", "", name.lower())).suffix)


def text_of(file: Input) -> str:
    """Of a file that is one document."""
    read = reader_for(file.name)
    fields = next((read if read in (_markdown, _html, _pdf) else _plain)(file, file.name)).fields
    return f"{fields['title']}\n\n{fields['text']}".strip()


def named_fields(record: Mapping[str, Any]) -> dict[str, Any]:
    """With the keys' other spellings made plain."""
    if "id" in record and "text" in record and all(key.islower() for key in record):
        return dict(record)
    return dict(zip(tables.plain_names(list(record), REQUIRED | OPTIONAL), record.values(), strict=True))


def _plain(file: Input, name: str) -> Iterator[Raw]:
    """A short first line that stands apart, and is no sentence, is the title."""
    text = _lines(file).strip()
    title, _, rest = text.partition("\n\n")
    if not rest.strip() or "\n" in title or len(title) > _LONGEST_TITLE or title.endswith((".", ",", ":")):
        title, rest = "", text
    yield Raw(file.name, {"id": name, "title": title, "text": rest})


def _markdown(file: Input, name: str) -> Iterator[Raw]:
    from markdown_it import MarkdownIt

    text, facts = _lines(file), {}
    if front := re.match(r"---\n(.*?)\n---\n", text, re.DOTALL):
        facts = {key.lower(): value.strip("\"' ") for key, value in re.findall(r"(?mi)^(title|date):(.*)$", front[1])}
        text = text[front.end() :]
    yield Raw(file.name, {"id": name, **_from_html(MarkdownIt().enable("table").render(text)), **facts})


def _html(file: Input, name: str) -> Iterator[Raw]:
    yield Raw(file.name, {"id": name, **_from_html(_lines(file))})


def _from_html(markup: str) -> dict[str, str]:
    from selectolax.lexbor import LexborHTMLParser

    # Block ends become blank lines before the text is joined, so that inline tags split no word.
    marked = re.sub(r"(?i)</?(?:p|div|h\d|li|tr|td|th|br|section|blockquote|pre|dt|dd)\b", "\u2029\\g<0>", markup)
    page = LexborHTMLParser(marked)
    published = page.css_first('meta[property="article:published_time"]')
    heading = page.css_first("h1") or page.css_first("title")
    title = " ".join(heading.text().split()) if heading else ""
    page.strip_tags(["script", "style", "nav", "footer", "aside", "noscript", "form", "template"])
    if heading := page.css_first("h1"):
        heading.decompose()
    articles = page.css("article")
    body = articles[0] if len(articles) == 1 else page.css_first("main") or page.body
    blocks = (" ".join(block.split()) for block in (body.text() if body else "").split("\u2029"))
    date = published.attributes.get("content") if published else None
    return {"title": title, "text": "\n\n".join(filter(None, blocks)), **({"date": date} if date else {})}


def _pdf(file: Input, name: str) -> Iterator[Raw]:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        pdf = pypdf.PdfReader(io.BytesIO(file.data))
        text = "\n\n".join(page.extract_text() for page in pdf.pages)
        title = str(pdf.metadata.title or "") if pdf.metadata else ""
    except Exception as error:  # a damaged PDF raises errors of many kinds
        raise file.fault(f"the PDF is damaged or locked ({error})", "Save it again, without a password.") from error
    if not text.strip():
        raise file.fault("the PDF has no text, so it is probably a scan", "Run OCR on it first, with ocrmypdf for one.")
    yield Raw(file.name, {"id": name, "title": title, "text": re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", text)})


def _json(file: Input, name: str) -> Iterator[Raw]:
    """One object on each line, or an array of them."""
    whole = file.data.lstrip().startswith(b"[") or re.match(rb"\s*\{\s*\n", file.data)
    for number, line in enumerate([file.data] if whole else file.data.splitlines(), 1):
        try:
            records = orjson.loads(line) if line.strip() else []
        except orjson.JSONDecodeError as error:
            remedy = "Write one JSON object on each line, in UTF-8."
            raise file.fault(f"the JSON is malformed ({error.msg})", remedy, number + error.lineno - 1) from error
        for item, record in enumerate(records if isinstance(records, list) else [records], 1):
            place = f"{file.name}, item {item}" if whole else f"{file.name}, line {number}"
            if not isinstance(record, dict):
                raise BadInputError(f"{place}: this is no JSON object.", 'Write it as {"id": ..., "text": ...}.')
            yield Raw(place, named_fields(record))


def _table(file: Input, name: str) -> Iterator[Raw]:
    table = tables.read(file, REQUIRED, OPTIONAL)
    for line, *cells in zip(table.lines, *table.columns.values(), strict=True):
        yield Raw(f"{file.name}, line {line}", dict(zip(table.columns, cells, strict=True)))


def _lines(file: Input) -> str:
    if b"\0" in file.data:
        raise file.fault("this isn't UTF-8 text", "Save the file as UTF-8.")
    return file.text().replace("\r\n", "\n").replace("\r", "\n")


_READERS: dict[str, Callable[[Input, str], Iterator[Raw]]] = {
    ".txt": _plain,
    ".text": _plain,
    ".rst": _plain,
    ".md": _markdown,
    ".markdown": _markdown,
    ".html": _html,
    ".htm": _html,
    ".pdf": _pdf,
    ".jsonl": _json,
    ".ndjson": _json,
    ".json": _json,
    ".csv": _table,
    ".tsv": _table,
}
