"""A backup is gzipped JSON Lines: a header with the generations, then nodes, then relationships.

It holds the graph as it is stored, so it moves between servers and Neo4j versions.
"""

import gzip
import zlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import orjson

from ontokin.catalog.sources import Catalog
from ontokin.errors import BadInputError
from ontokin.files.atomic import replacing
from ontokin.schema.graph import FORMAT_VERSION, Holding, State
from ontokin.schema.records import Generation, Live
from ontokin.schema.results import BackupReport
from ontokin.store import dump, generations, staging, values
from ontokin.store.writer import Writer

_OTHERS = -1  # in place of a generation's position, for a node that isn't ours
_NODES_AT_ONCE = 10_000


def write(catalog: Catalog, path: Path) -> BackupReport:
    with catalog.writing() as (writer, live), catalog.progress.step("Backing up") as advance:
        connection, private, stored = writer.connection, catalog.database.private, list(live.values())
        groups = [(place, dump.own_nodes(connection, one)) for place, one in enumerate(stored)]
        numbers: dict[str, int] = {}
        count = 0
        with replacing(path.expanduser().resolve(), 0o600) as file, gzip.GzipFile("", "wb", 1, file) as packed:

            def put(row: Any) -> None:
                packed.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))
                advance(1)

            put({"ontokin": FORMAT_VERSION, "generations": [generation.properties() for generation in stored]})
            for place, nodes in groups + [(_OTHERS, dump.other_nodes(connection))] * private:
                for element, labels, properties in nodes:
                    numbers[element] = len(numbers)
                    put(["node", place, labels, values.encode(properties)])
            for start, name, end, properties in dump.relationships(connection, private):
                if start in numbers and end in numbers:
                    count += 1
                    put(["link", numbers[start], name, numbers[end], values.encode(properties)])
    return BackupReport(str(path), _titles(stored), len(numbers), count)


def restore(catalog: Catalog, path: Path, replace: bool) -> BackupReport:
    """What is ours arrives whole or not at all. Users' nodes and links follow, and none is made twice."""
    try:
        rows = _rows(path)
        header = next(rows)
        if header["ontokin"] != FORMAT_VERSION:
            raise BadInputError(
                f"{path} has the format {header['ontokin']}, which is newer than this release.", "Upgrade ontokin."
            )
        saved = list(map(Generation.from_properties, header["generations"]))
        with catalog.writing() as (writer, live), catalog.progress.step("Restoring"):
            _check_room(saved, live, replace)
            nodes, links = _Restoration(writer, live, saved).run(rows)
    except (EOFError, gzip.BadGzipFile, zlib.error, ValueError, LookupError, TypeError, StopIteration) as error:
        raise BadInputError(
            f"{path} is no backup, or is damaged or cut short ({error}).", "Nothing was changed."
        ) from error
    except FileNotFoundError as error:
        raise BadInputError(f"There is no file {path}.", "Check the path.") from error
    return BackupReport(str(path), _titles(saved), nodes, links)


class _Restoration:
    def __init__(self, writer: Writer, live: Live, saved: list[Generation]) -> None:
        self._writer, self._saved = writer, saved
        self._leaving = [live[one.key] for one in saved if one.key in live]
        self._staged: list[Generation] = []
        taken, sources = Live(live), {one.name for one in saved if one.holding == Holding.SOURCE}
        for generation in saved:
            place = taken.begin(Holding(generation.holding), generation.name)
            facts = {"token": place.token, "slot": place.slot, "state": State.STAGING}
            facts["tagged_with"] = [name for name in generation.tagged_with if name in sources]
            taken[place.token, ""] = staged = Generation.from_properties(generation.properties() | facts)
            self._staged.append(staged)
            staging.begin(writer, staged, (), ())
        self._elements: list[str] = []  # ours come first in the file
        self._others: list[Any] = []
        self._other_links: list[Any] = []

    def run(self, rows: Iterator[Any]) -> tuple[int, int]:
        links = 0
        for kind, group in groupby(rows, lambda row: row[0]):
            while part := list(islice(group, _NODES_AT_ONCE)):
                (self._add_nodes if kind == "node" else self._add_links)(part)
                links += len(part) * (kind == "link")
        generations.decide(self._writer, self._leaving, self._staged)
        generations.tidy(self._writer)
        self._add_others()
        return len(self._elements), links

    def _add_nodes(self, rows: list[Any]) -> None:
        ours = []
        for _, place, labels, properties in rows:
            if place == _OTHERS:
                self._others.append((tuple(sorted(labels)), values.decode(properties)))
            else:
                saved, staged = self._saved[place], self._staged[place]
                hidden = [label for label in labels if label not in (saved.label, saved.visible)]
                ours.append(([*hidden, staged.label], values.decode(properties)))
        self._elements += dump.create_nodes(self._writer, ours)

    def _add_links(self, rows: list[Any]) -> None:
        ours = []
        for _, start, name, end, properties in rows:
            if properties.get("imported") and max(start, end) < len(self._elements):
                ours.append((self._elements[start], name, self._elements[end], values.decode(properties)))
            else:
                self._other_links.append((start, name, end, values.decode(properties)))
        dump.create_relationships(self._writer, ours, unless_present=False)

    def _add_others(self) -> None:
        present = defaultdict(list)
        for labels in {labels for labels, _ in self._others}:
            for element, properties in dump.nodes_like(self._writer.connection, list(labels)):
                present[labels, repr(sorted(properties.items()))].append(element)
        found = [
            twins.pop() if (twins := present[labels, repr(sorted(facts.items()))]) else None
            for labels, facts in self._others
        ]
        made = iter(
            dump.create_nodes(self._writer, (node for node, twin in zip(self._others, found, strict=True) if not twin))
        )
        self._elements += [twin or next(made) for twin in found]
        links = (
            (self._elements[start], name, self._elements[end], facts) for start, name, end, facts in self._other_links
        )
        dump.create_relationships(self._writer, links, unless_present=True)


def _rows(path: Path) -> Iterator[Any]:
    with gzip.open(path.expanduser()) as file:
        yield from map(orjson.loads, file)


def _check_room(saved: list[Generation], live: Live, replace: bool) -> None:
    clashing = [generation for generation in saved if generation.key in live]
    if clashing and not replace:
        raise BadInputError(
            f"The server already has: {', '.join(_titles(clashing))}.", "Add --replace to replace them."
        )
    sources = {generation.name for generation in clashing if generation.holding == Holding.SOURCE}
    kept = (one for one in live.values() if all(one.key != other.key for other in saved))
    if linked := [one for one in kept if not sources.isdisjoint((one.source, *one.tagged_with))]:
        raise BadInputError(
            f"The backup lacks {', '.join(_titles(linked))}, which is linked to a source that it would replace.",
            "Remove that first, or restore into another server.",
        )


def _titles(stored: list[Generation]) -> list[str]:
    return [f"{generation.holding} {generation.name}" for generation in stored]
