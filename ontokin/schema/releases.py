"""What one version of a file says about each node, in a form that is quick to compare and to store."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import orjson

from ontokin.schema.records import Concept, Edge, Properties

LinkKey = tuple[str, str, str]  # type, the end's id, and predicate


def link_key(link_type: str, end: str, properties: Mapping[str, object]) -> LinkKey:
    """Two links from one node with the same key state one fact."""
    return link_type, end, str(properties.get("predicate", ""))


class Entry(NamedTuple):
    """A node's properties and outgoing links. A `dropped` one is in no file, and is kept for what is attached to it."""

    properties: Properties
    links: dict[LinkKey, Properties]
    dropped: bool = False

    def as_line(self) -> str:
        """As text, since the bytes that orjson returns each hold on to a buffer of kilobytes."""
        links = [(*key[:2], self.links[key]) for key in sorted(self.links)]
        return orjson.dumps((self.properties, links, self.dropped), option=orjson.OPT_SORT_KEYS).decode()

    @classmethod
    def from_line(cls, line: str) -> "Entry":
        properties, links, dropped = orjson.loads(line)
        return cls(properties, {link_key(name, end, facts): facts for name, end, facts in links}, dropped)


class Release:
    """Entries by id, in the file's order. Each is held as a line of JSON, so equal entries have equal lines."""

    def __init__(self, lines: dict[str, str] | None = None) -> None:
        self.lines = lines or {}

    @classmethod
    def of(cls, nodes: Iterable[Properties], edges: Iterable[Edge] = ()) -> "Release":
        links: defaultdict[str, dict[LinkKey, Properties]] = defaultdict(dict)
        for edge in edges:
            properties = edge.properties()
            links[edge.start][link_key(edge.type, edge.end, properties)] = properties
        return cls({node["id"]: Entry(node, links.get(node["id"], {})).as_line() for node in nodes})

    @classmethod
    def of_concepts(cls, concepts: Iterable[Concept], edges: Iterable[Edge] = ()) -> "Release":
        return cls.of((concept.properties() for concept in concepts), edges)

    def __contains__(self, node_id: object) -> bool:
        return node_id in self.lines

    def __iter__(self) -> Iterator[str]:
        return iter(self.lines)

    def __getitem__(self, node_id: str) -> Entry:
        return Entry.from_line(self.lines[node_id])

    def __setitem__(self, node_id: str, entry: Entry) -> None:
        self.lines[node_id] = entry.as_line()

    def get(self, node_id: str) -> Entry | None:
        return self[node_id] if node_id in self.lines else None

    def is_current(self, node_id: str) -> bool:
        """Whether the file has this node, which is told without decoding it."""
        return self.lines.get(node_id, "").endswith("false]")

    def differing_from(self, other: "Release") -> list[str]:
        """The ids whose entries differ, or that only one of the two has."""
        changed = [node_id for node_id, line in self.lines.items() if other.lines.get(node_id) != line]
        return changed + [node_id for node_id in other.lines if node_id not in self.lines]
