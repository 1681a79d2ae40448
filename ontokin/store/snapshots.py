"""Reading back what a source's index is made from, and keeping its numbers fresh."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import orjson
from xxhash import xxh3_64_intdigest

from ontokin.errors import BrokenSourceError
from ontokin.schema.records import CONCEPT_FIELDS, Concept, Edge, Generation, Properties
from ontokin.store.concepts import member, members
from ontokin.store.connection import Connection
from ontokin.store.writer import Writer

Placement = tuple[str | None, int, list[str] | None]
_PLACEMENT = ("number", "depth", "cover")
_COLUMNS = (*CONCEPT_FIELDS, *_PLACEMENT)
_PLACED = slice(-len(_PLACEMENT), None)
_READ_AT_ONCE = 1_000
_RENUMBERED_AT_ONCE = 10_000
_as_bytes = partial(orjson.dumps, default=repr)


class Digest:
    """Of concepts and links in any order, so that an import can work out what a later read will find."""

    def __init__(self) -> None:
        self._sum = 0

    def __str__(self) -> str:
        return f"{self._sum:x}"

    def add_concept(self, properties: Properties) -> None:
        self._sum += xxh3_64_intdigest(_as_bytes(list(map(properties.get, _COLUMNS))))

    def add_rows(self, rows: Iterable[Sequence[Any]], sign: int = 1) -> None:
        """A link's row is its start's id, its type and its end's id."""
        self._sum += sign * sum(map(xxh3_64_intdigest, map(_as_bytes, rows)))


@dataclass
class Snapshot:
    """Raw rows. Most only serve to show that nothing has changed."""

    elements: list[str] = field(default_factory=list)
    rows: list[list[Any]] = field(default_factory=list)
    links: list[list[Any]] = field(default_factory=list)
    summed: Digest = field(default_factory=Digest)

    @property
    def digest(self) -> str:
        return str(self.summed)

    def concepts(self) -> list[Concept]:
        present = (
            {name: value for name, value in zip(_COLUMNS, row, strict=True) if value is not None} for row in self.rows
        )
        found = list(map(Concept.from_properties, present))
        for concept_id, count in Counter(concept.id for concept in found).most_common(1):
            if count > 1:
                raise BrokenSourceError(
                    f"Two concepts have the id {concept_id!r}.",
                    "Change or delete one with `ontokin cypher --write`, or import again with --discard-edits.",
                )
        return found

    def edges(self) -> list[Edge]:
        return [Edge(str(start), name, str(end)) for start, name, end in self.links]

    def update(self, changed: Mapping[str, Properties | None]) -> None:
        """Takes on changes to nodes, by element id. None deletes one, and an element that it lacks is a new one."""
        rows = dict(zip(self.elements, self.rows, strict=True))
        for element, properties in changed.items():
            earlier = rows.pop(element, None)
            if earlier:
                self.summed.add_rows([earlier], -1)
            if properties is not None:
                merged = dict(zip(_COLUMNS, earlier or (), strict=False)) | properties
                rows[element] = list(map(merged.get, _COLUMNS))
                self.summed.add_rows([rows[element]])
        self.elements, self.rows = list(rows), list(rows.values())

    def relink(self, removed: Iterable[Sequence[str | None]], added: Iterable[Sequence[str | None]]) -> None:
        """Each link is its start's id, its type and its end's id. Those that reach outside the source are ignored."""
        ids, going, kept = {str(row[0]) for row in self.rows}, Counter(map(tuple, removed)), []
        for link in self.links:
            key = str(link[0]), link[1], str(link[2])
            if going.get(key) or key[0] not in ids or key[2] not in ids:
                going[key] = max(going[key] - 1, 0)
                self.summed.add_rows([link], -1)
            else:
                kept.append(link)
        new = [list(link) for link in added if link[0] in ids and link[2] in ids]
        self.summed.add_rows(new)
        self.links = kept + new

    def place(self, placements: Iterable[tuple[str, Placement]]) -> list[list[Any]]:
        """Takes on these placements, by id. Returns those that differed, for `renumber`."""
        stored = {str(row[0]): (element, row) for element, row in zip(self.elements, self.rows, strict=True)}
        moved = []
        for concept_id, placement in placements:
            element, row = stored[concept_id]
            if tuple(row[_PLACED]) != placement:
                self.summed.add_rows([row], -1)
                row[_PLACED] = placement
                self.summed.add_rows([row])
                moved.append([element, row[0], *placement])
        return moved


def take(connection: Connection, generation: Generation) -> Snapshot:
    """In slices, since the driver spends longer on a record than on the values in it."""
    columns = ", ".join(f"c.`{name}`" for name in _COLUMNS)
    query = f"""{members(generation)} WITH collect(c) AS found
        UNWIND range(0, size(found), {_READ_AT_ONCE}) AS start WITH found[start..start + {_READ_AT_ONCE}] AS some
        CALL (some) {{ UNWIND some AS c RETURN collect(elementId(c)) AS elements, collect([{columns}]) AS rows }}
        CALL (some) {{ UNWIND some AS c MATCH (c)-[r]->(t) WHERE {member("t", generation)}
            RETURN collect([c.id, type(r), t.id]) AS links }}
        RETURN elements, rows, links"""
    found = Snapshot()
    with connection.session(default_access_mode="READ") as session:
        for elements, rows, links in session.run(query, source=generation.name):
            found.elements += elements
            found.rows += rows
            found.links += links
            found.summed.add_rows(rows + links)
    return found


def renumber(writer: Writer, moved: list[list[Any]]) -> None:
    query = """UNWIND $rows AS row MATCH (c) WHERE elementId(c) = row[0] AND c.id = row[1]
        SET c.number = row[2], c.depth = row[3], c.cover = row[4]"""
    writer.write_batches(query, moved, _RENUMBERED_AT_ONCE, lambda count: None, workers=1)
