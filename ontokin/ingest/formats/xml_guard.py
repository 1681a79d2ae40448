"""Checking XML before a parser sees it. The RDF/XML and OWL/XML parsers take a cut file for a whole one."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from xml.parsers import expat

import numpy as np

from ontokin.errors import LimitError
from ontokin.files.inputs import Input

MAX_NESTING = 500
MAX_ENTITY_LENGTH = 1_000
_REFERENCE = re.compile(r"&([^#;&\s][^;&\s]*);")
_REMEDY = "The file is damaged or cut short. Download or save it again."


@dataclass
class Prolog:
    """All that comes before the root element's content."""

    root: str = ""
    attributes: dict[str, str] = field(default_factory=dict)
    start: int = 0
    encoding: str = "utf-8"
    entities: dict[str, str] = field(default_factory=dict)

    @property
    def prefixes(self) -> dict[str, str]:
        return {name[6:]: value for name, value in self.attributes.items() if name.startswith("xmlns:")}


class _RootReachedError(Exception):
    pass


def read_prolog(file: Input) -> Prolog:
    """Refuses entities that name a file or grow large. Nothing outside the file is ever read."""
    prolog, parser = Prolog(), expat.ParserCreate()

    def declaration(version: str, encoding: str | None, standalone: int) -> None:
        prolog.encoding = encoding or prolog.encoding

    def entity(name: str, is_parameter: bool, value: str | None, *rest: object) -> None:
        line = parser.CurrentLineNumber
        if value is None or is_parameter or "<" in value:
            problem = f"the entity {name!r} stands for another file or for markup, and ontokin reads neither"
            raise file.fault(problem, "Write its text in its place.", line)
        value = _REFERENCE.sub(lambda found: prolog.entities.get(found[1], found[0]), value[: MAX_ENTITY_LENGTH + 1])
        if len(value) > MAX_ENTITY_LENGTH or set(_REFERENCE.findall(value)) - {"amp", "lt", "gt", "quot", "apos"}:
            raise LimitError(
                f"{file.name}, line {line}: the entity {name!r} expands to over {MAX_ENTITY_LENGTH:,} characters,"
                " or uses one that isn't declared yet.",
                "Write its text in its place.",
            )
        prolog.entities[name] = value

    def root(name: str, attributes: dict[str, str]) -> None:
        prolog.root, prolog.attributes, prolog.start = name, attributes, parser.CurrentByteIndex
        raise _RootReachedError

    parser.XmlDeclHandler, parser.EntityDeclHandler, parser.StartElementHandler = declaration, entity, root
    with suppress(_RootReachedError):
        parse(parser, file)
    return prolog


def checked(file: Input, prolog: Prolog) -> bytes:
    """The well-formed document in UTF-8, with a plain declaration of its entities."""
    parser = expat.ParserCreate()
    if _rough_depth(file.data) > MAX_NESTING:
        _limit_depth(parser, file)
    parse(parser, file)
    body = file.data[prolog.start :]
    if prolog.encoding.lower() != "utf-8":
        body = body.decode(prolog.encoding).encode()
    if b"\r" in body:  # XML has its parsers do this
        body = body.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    entities = "".join(
        f'<!ENTITY {name} "{text.replace(chr(34), "&quot;")}">' for name, text in prolog.entities.items()
    )
    return f"<!DOCTYPE {prolog.root} [{entities}]>".encode() + body if entities else body


def parse(parser: expat.XMLParserType, file: Input) -> None:
    try:
        parser.Parse(file.data, True)
    except expat.ExpatError as error:
        raise file.fault(f"the XML is malformed ({expat.ErrorString(error.code)})", _REMEDY, error.lineno) from error
    except (LookupError, ValueError) as error:
        raise file.fault(f"the XML can't be read ({error})", "Save it as UTF-8.") from error


def too_nested(file: Input, line: int | None = None) -> LimitError:
    place = f"{file.name}, line {line}" if line else file.name
    return LimitError(f"{place}: the nesting is deeper than ontokin reads.", "Name the inner parts, and flatten it.")


def _rough_depth(data: bytes) -> int:
    """Fast, but counts tags in comments too."""
    text = np.frombuffer(data, np.uint8)
    tags = np.flatnonzero(text[:-1] == ord("<"))
    following = text[tags + 1]
    steps = np.where(following == ord("/"), -1, (following != ord("!")) & (following != ord("?")))
    ends = np.flatnonzero(text == ord(">"))
    steps[np.searchsorted(tags, ends[text[ends - 1] == ord("/")]) - 1] = 0
    return int(np.cumsum(steps).max(initial=0))


def _limit_depth(parser: expat.XMLParserType, file: Input) -> None:
    open_elements: list[str] = []

    def start(name: str, attributes: object) -> None:
        open_elements.append(name)
        if len(open_elements) > MAX_NESTING:
            raise too_nested(file, parser.CurrentLineNumber)

    parser.StartElementHandler, parser.EndElementHandler = start, lambda name: open_elements.pop()
