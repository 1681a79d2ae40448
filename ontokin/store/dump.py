"""What a backup reads: whole generations, users' own nodes, and users' constraints and indexes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ontokin.schema.graph import BASELINE, LABELS, RESOURCE, STAGED
from ontokin.schema.records import Generation
from ontokin.store.connection import Connection
from ontokin.store.nodes import Node

_OURS = "|".join(
    sorted(
        {permanent for _, permanent in LABELS.values()}
        | {BASELINE, RESOURCE, STAGED, "OntokinSource", "OntokinStore", "OntokinLock"}
    )
)
_USERS_OWN = f"MATCH (n) WHERE NOT n:{_OURS}"


class SchemaItem(NamedTuple):
    name: str
    labels: list[str]
    statement: str


def elements_of(connection: Connection, generation: Generation) -> list[str]:
    return _list(connection, f"MATCH (n:{generation.label}) RETURN collect(elementId(n))")


def users_elements(connection: Connection) -> list[str]:
    return _list(connection, f"{_USERS_OWN} RETURN collect(elementId(n))")


def users_elements_like(connection: Connection, labels: list[str], unlabelled: bool) -> list[str]:
    """Those with any of these labels and, if `unlabelled`, those with none."""
    query = f"""{_USERS_OWN} AND (any(label IN labels(n) WHERE label IN $labels) OR ($unlabelled AND labels(n) = []))
        RETURN collect(elementId(n))"""
    return _list(connection, query, labels=labels, unlabelled=unlabelled)


def users_neighbours(connection: Connection, elements: list[str]) -> list[str]:
    """Users' nodes that have a link to or from any of these."""
    query = f"""UNWIND $elements AS element MATCH (known)--(n) WHERE elementId(known) = element AND NOT n:{_OURS}
        RETURN collect(DISTINCT elementId(n))"""
    return _list(connection, query, elements=elements)


def users_neighbours_of(connection: Connection, generation: Generation) -> list[str]:
    query = f"MATCH (:{generation.label})--(n) WHERE NOT n:{_OURS} RETURN collect(DISTINCT elementId(n))"
    return _list(connection, query)


def count_users_nodes(connection: Connection) -> int:
    return int(connection.read(f"{_USERS_OWN} RETURN count(n)")[0][0])


def count_links(connection: Connection) -> int:
    return int(connection.read("MATCH ()-[r]->() RETURN count(r)")[0][0])


def store_record(connection: Connection) -> Node:
    """Its element id also identifies the database."""
    return Node(*connection.read("MATCH (s:OntokinStore) RETURN elementId(s), labels(s), properties(s)")[0])


def users_schema(connection: Connection) -> Iterator[SchemaItem]:
    """Constraints first. An index that backs one, and those that every database has, need no statement."""
    columns = "name, labelsOrTypes, createStatement"
    for query in (
        f"SHOW CONSTRAINTS YIELD {columns} RETURN {columns}",
        f"SHOW INDEXES YIELD {columns}, type, owningConstraint WHERE type <> 'LOOKUP' AND owningConstraint IS NULL"
        f" RETURN {columns}",
    ):
        for item in map(SchemaItem._make, connection.read(query)):
            if not item.name.startswith("ontokin_"):
                yield item


def unique_keys(connection: Connection) -> list[tuple[str, list[str]]]:
    """Each label, with properties that the database lets no two of its nodes share."""
    query = """SHOW CONSTRAINTS YIELD entityType, ownedIndex, labelsOrTypes, properties
        WHERE entityType = 'NODE' AND ownedIndex IS NOT NULL RETURN labelsOrTypes[0], properties"""
    return [(label, keys) for label, keys in connection.read(query)]


def _list(connection: Connection, query: str, **parameters: Any) -> list[str]:
    found: list[str] = connection.read(query, **parameters)[0][0]
    return found
