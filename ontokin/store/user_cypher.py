"""Running users' Cypher, read-only unless they say otherwise."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from typing import Any

import neo4j
from neo4j import exceptions, graph

from ontokin.errors import BadInputError, LimitError
from ontokin.schema.results import Rows
from ontokin.store.connection import Connection

# Read mode lets these through, though they reach outside the graph or act on the server.
_FORBIDDEN_OPERATORS = ("LoadCSV", "Terminate", "ShowSettings", "ShowTransactions", "TransactionForeach")
_READING_PROCEDURES = frozenset(
    {
        "db.awaitIndex",
        "db.awaitIndexes",
        "db.index.fulltext.listAvailableAnalyzers",
        "db.index.fulltext.queryNodes",
        "db.index.fulltext.queryRelationships",
        "db.index.vector.queryNodes",
        "db.index.vector.queryRelationships",
        "db.info",
        "db.labels",
        "db.ping",
        "db.propertyKeys",
        "db.relationshipTypes",
        "db.schema.nodeTypeProperties",
        "db.schema.relTypeProperties",
        "db.schema.visualization",
        "dbms.components",
    }
)


def run(
    connection: Connection, query: str, parameters: Mapping[str, Any], write: bool, limit: int, seconds: float
) -> Rows:
    mode = neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS
    with (
        connection.writing() if write else nullcontext(),
        connection.session(default_access_mode=mode, fetch_size=min(limit + 1, 10_000)) as session,
    ):
        try:
            if not write:
                _check_only_reads(session, query, parameters, seconds)
            result = session.run(neo4j.Query(query, timeout=seconds), dict(parameters))
            rows = Rows(list(result.keys()))
            for record in result:
                if len(rows) == limit:
                    rows.cut = True
                    break
                rows.append(dict(zip(rows.columns, map(_plain, record), strict=True)))
            counters = vars(result.consume().counters)
        except exceptions.ClientError as error:
            raise _explain(error, seconds) from error
        except (TypeError, OverflowError, ValueError) as error:
            raise BadInputError(f"The query can't be sent: {error}.", "Check it and its parameters.") from error
    rows.changes = {name: count for name, count in counters.items() if not name.startswith("_")}
    return rows


def _check_only_reads(session: neo4j.Session, query: str, parameters: Mapping[str, Any], seconds: float) -> None:
    # EXPLAIN and PROFILE conflict, and a plan is all that is wanted here.
    head, _, rest = query.lstrip().partition(" ")
    statement = rest if head.upper() in ("PROFILE", "EXPLAIN") else query
    summary = session.run(neo4j.Query(f"EXPLAIN {statement}", timeout=seconds), dict(parameters)).consume()
    if summary.query_type != "r" or not summary.plan:
        raise _not_a_read("changes the database or administers it")
    for step in _steps(summary.plan):
        operator = step["operatorType"].partition("@")[0]
        if operator.startswith(_FORBIDDEN_OPERATORS):
            raise _not_a_read(f"uses {operator}")
        if operator == "ProcedureCall":
            name = step["args"]["Details"].partition("(")[0]
            if name not in _READING_PROCEDURES:
                raise _not_a_read(f"calls {name}")


def _steps(plan: dict[str, Any]) -> Iterator[dict[str, Any]]:
    pending = [plan]
    while pending:
        yield (step := pending.pop())
        pending += step.get("children", [])


def _not_a_read(deed: str) -> BadInputError:
    return BadInputError(
        f"The query {deed}, and this is read-only mode.",
        "If you mean it, use --write (in Python, write=True).",
    )


def _explain(error: exceptions.ClientError, seconds: float) -> Exception:
    code = error.code or ""
    if "TimedOut" in code or "LockClientStopped" in code:
        return LimitError(
            f"The query was stopped at the time limit of {seconds:g} s.", "Narrow it, or raise --timeout."
        )
    if code.endswith("AccessMode"):
        return _not_a_read("writes")
    message = (error.message or code).replace('"EXPLAIN ', '"        ')
    return BadInputError(
        f"Neo4j rejected the query: {message}", "Correct it; docs/graph.md has the model and examples."
    )


def _plain(value: Any) -> Any:
    """Nodes and relationships become their properties, a path its nodes and types, and dates ISO text."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, graph.Path):
        steps = (step for edge, node in zip(value, value.nodes[1:], strict=True) for step in (edge.type, node))
        return _plain([value.start_node, *steps])
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if hasattr(value, "iso_format"):
        return value.iso_format()
    if isinstance(value, list | tuple | bytes | bytearray):
        return list(map(_plain, value))
    return value.to_native() if hasattr(value, "to_native") else str(value)
