"""A backup is gzipped JSON Lines: a header, then nodes, then relationships.

It holds the graph as it is stored, so it moves between servers and Neo4j versions.
"""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from ontokin.errors import BadInputError
from ontokin.schema.graph import FORMAT_VERSION
from ontokin.schema.records import Generation, Properties

USERS_OWN = -1  # in place of a generation's position
_OPENING = b'{"ontokin":'
_SCHEMA_STATEMENT = re.compile(r"CREATE (?:CONSTRAINT|\w+ INDEX) ")


@dataclass(frozen=True)
class Header:
    generations: list[Generation]
    database: str | None  # identifies the one that was backed up; format 1 doesn't say
    is_complete: bool  # it has all the nodes that users made
    schema: list[str]  # statements that create users' constraints and indexes
    leaves_out: list[str]

    def as_row(self) -> dict[str, Any]:
        generations = [generation.properties() for generation in self.generations]
        return {"ontokin": FORMAT_VERSION, **vars(self), "generations": generations}


class SavedNode(NamedTuple):
    """Properties are as `store.values` encodes them."""

    generation: int
    labels: list[str]
    properties: Properties
    origin: str = ""  # of a user's node: its element id when it was saved


class SavedLink(NamedTuple):
    """Its ends are positions among the nodes."""

    start: int
    type: str
    end: int
    properties: Properties


def titles(generations: list[Generation]) -> list[str]:
    return [f"{generation.holding} {generation.name}" for generation in generations]


def is_backup(path: Path) -> bool:
    try:
        with gzip.open(path) as file:
            return file.read(len(_OPENING)) == _OPENING
    except (OSError, EOFError, zlib.error):
        return False


def read_header(path: Path) -> Header:
    with _opened(path) as rows:
        row = next(rows)
        if row["ontokin"] > FORMAT_VERSION:
            raise BadInputError(
                f"{path} has the format {row['ontokin']}, which is newer than this release.", "Upgrade ontokin."
            )
        generations = list(map(Generation.from_properties, row["generations"]))
        if row["ontokin"] == 1:
            return Header(generations, None, False, [], ["your constraints and indexes, which format 1 didn't save"])
        if not all(map(_SCHEMA_STATEMENT.match, row["schema"])):
            raise ValueError("it has a statement that creates no constraint or index")
        return Header(generations, row["database"], row["is_complete"], row["schema"], row["leaves_out"])


def read_rows(path: Path) -> Iterator[SavedNode | SavedLink]:
    """In today's format, whichever the file has. A file that is cut short raises before its rows end."""
    with _opened(path) as rows:
        header, node_count = next(rows), 0
        is_format_1 = header["ontokin"] == 1
        tokens = "".join(generation["token"] for generation in header["generations"])
        for kind, *cells in rows:
            row = SavedNode(*cells) if kind == "node" else SavedLink(*cells)
            if isinstance(row, SavedLink) and not max(row.start, row.end) < node_count:
                raise ValueError("a relationship has no node")
            node_count += kind == "node"
            if is_format_1:
                row.properties.update({key: _from_format_1(value) for key, value in row.properties.items()})
                if isinstance(row, SavedNode):
                    row = row._replace(origin=f"{tokens} {node_count}")
            yield row


@contextmanager
def _opened(path: Path) -> Iterator[Iterator[Any]]:
    try:
        with gzip.open(path.expanduser()) as file:
            yield map(orjson.loads, file)
    except (EOFError, gzip.BadGzipFile, zlib.error, ValueError, LookupError, TypeError, StopIteration) as error:
        raise BadInputError(
            f"{path} is no backup, or is damaged or cut short ({error}).", "Nothing was changed."
        ) from error
    except FileNotFoundError as error:
        raise BadInputError(f"There is no file {path}.", "Check the path.") from error


def _from_format_1(value: Any) -> Any:
    """It wrote each temporal value as the driver's class, with ISO text and a zone."""
    if isinstance(value, list) and value and isinstance(value[0], dict) and "zone" in value[0]:
        items = list(map(_from_format_1, value))
        return {"type": items[0]["type"], "text": [item["text"] for item in items]}
    if not (isinstance(value, dict) and "zone" in value):
        return value
    kind, text = next(iter(value.items()))
    if kind in ("Date", "Duration"):
        return {"type": kind.upper(), "text": text}
    is_zoned = re.search(r"[+-]\d\d:\d\d(:\d\d)?$", text)
    # The driver gives the zone UTC to a plain offset of zero.
    zone = f"[{value['zone']}]" if kind == "DateTime" and value["zone"] not in (None, "UTC") else ""
    return {"type": f"{'ZONED' if is_zoned else 'LOCAL'} {kind.upper()}", "text": text + zone}
