"""Nodes and links just as they are stored, with whatever users have added to them."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ontokin.schema.records import Generation, Properties
from ontokin.store.connection import Connection
from ontokin.store.properties import exactly, without_vectors

_AT_ONCE = 2_000
_BY_ELEMENT = "UNWIND $elements AS element MATCH (n) WHERE elementId(n) = element"
_LINK = f"[elementId(r), elementId(startNode(r)), type(r), elementId(endNode(r)), {exactly('r')}]"


class Node(NamedTuple):
    element: str  # Neo4j's element id
    labels: list[str]
    properties: Properties


class Link(NamedTuple):
    """`start` and `end` are element ids too."""

    element: str
    start: str
    type: str
    end: str
    properties: Properties


def list_ids(connection: Connection, generation: Generation, label: str) -> list[list[str]]:
    """The id and element id of each of the generation's nodes that has this label."""
    query = f"""MATCH (n:{generation.label}) WHERE n:{label} AND n.id IS NOT NULL
        RETURN collect([toStringOrNull(n.id), elementId(n)])"""
    found: list[list[str]] = connection.read(query)[0][0]
    return found


def read(connection: Connection, elements: Iterable[str]) -> Iterator[Node]:
    """Without their vectors, and with temporal values as text."""
    return _nodes(_by_element(connection, elements, f"RETURN collect([element, labels(n), {without_vectors('n')}])"))


def read_exactly(connection: Connection, elements: Iterable[str]) -> Iterator[Node]:
    return _nodes(_by_element(connection, elements, f"RETURN collect([element, labels(n), {exactly('n')}])"))


def links_from(connection: Connection, elements: Iterable[str], link_type: str | None = None) -> Iterator[Link]:
    """`link_type` is one of ontokin's own."""
    pattern = f"(n)-[r:{link_type}]->()" if link_type else "(n)-[r]->()"
    return _links(_by_element(connection, elements, f"MATCH {pattern} RETURN collect({_LINK})"))


def links_to(connection: Connection, elements: Iterable[str]) -> Iterator[Link]:
    return _links(_by_element(connection, elements, f"MATCH (n)<-[r]-() RETURN collect({_LINK})"))


def _by_element(connection: Connection, elements: Iterable[str], rest: str) -> Iterator[Any]:
    """In slices of one record each, since the driver spends longer on a record than on the values in it."""
    wanted = list(elements)
    for start in range(0, len(wanted), _AT_ONCE):
        yield from connection.read(f"{_BY_ELEMENT} {rest}", elements=wanted[start : start + _AT_ONCE])[0][0]


def _nodes(rows: Iterator[Any]) -> Iterator[Node]:
    return (Node(element, labels, dict(properties)) for element, labels, properties in rows)


def _links(rows: Iterator[Any]) -> Iterator[Link]:
    return (Link(element, start, name, end, dict(properties)) for element, start, name, end, properties in rows)
