"""The graph as plain rows, for backups."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ontokin.schema.records import Generation, Properties
from ontokin.store.connection import Connection
from ontokin.store.staging import weight_of
from ontokin.store.writer import Writer

_OURS = "OntokinTerm|OntokinResource|OntokinProfile|OntokinDocument"
_RECORDS = "OntokinSource|OntokinStore|OntokinLock"
_BATCH = 2_000


def own_nodes(connection: Connection, generation: Generation) -> Iterator[Any]:
    """Rows of element id, labels and properties."""
    query = f"MATCH (n:{generation.label}) RETURN elementId(n), labels(n), properties(n)"
    return _stream(connection, query)


def other_nodes(connection: Connection) -> Iterator[Any]:
    return _stream(
        connection, f"MATCH (n) WHERE NOT n:{_OURS}|{_RECORDS} RETURN elementId(n), labels(n), properties(n)"
    )


def relationships(connection: Connection, with_others: bool) -> Iterator[Any]:
    """Rows of start, type, end and properties."""
    pattern = "(a)-[r]->(b)" if with_others else f"(a:{_OURS})-[r]->(b:{_OURS})"
    return _stream(connection, f"MATCH {pattern} RETURN elementId(a), type(r), elementId(b), properties(r)")


def create_nodes(writer: Writer, rows: Iterable[tuple[Sequence[str], Properties]]) -> list[str]:
    """Rows are labels and properties. Returns the element ids."""
    query = "UNWIND $rows AS row CREATE (n) SET n:$(row[0]), n = row[1] RETURN collect(elementId(n))"
    return writer.write_batches(query, rows, _BATCH, lambda amount: None, weigh=lambda row: weight_of(row[1]))


def nodes_like(connection: Connection, labels: Sequence[str]) -> Iterator[Any]:
    """Of those that aren't ours: element id and properties."""
    query = f"""MATCH (n) WHERE NOT n:{_OURS}|{_RECORDS} AND size(labels(n)) = size($labels)
        AND all(label IN labels(n) WHERE label IN $labels) RETURN elementId(n), properties(n)"""
    return _stream(connection, query, labels=labels)


def create_relationships(writer: Writer, rows: Iterable[Sequence[Any]], unless_present: bool) -> None:
    absent = "AND NOT EXISTS { (a)-[old]->(b) WHERE type(old) = row[1] AND properties(old) = row[3] }"
    query = f"""UNWIND $rows AS row MATCH (a) WHERE elementId(a) = row[0]
        MATCH (b) WHERE elementId(b) = row[2] {absent if unless_present else ""}
        WITH collect([a, b, row]) AS links UNWIND links AS link WITH link[0] AS a, link[1] AS b, link[2] AS row
        CREATE (a)-[r:$(row[1])]->(b) SET r = row[3]"""
    writer.write_batches(query, rows, 5 * _BATCH, lambda amount: None, workers=1)


def _stream(connection: Connection, query: str, **parameters: Any) -> Iterator[Any]:
    with connection.session(default_access_mode="READ", fetch_size=_BATCH) as session:
        yield from session.run(query, parameters)
