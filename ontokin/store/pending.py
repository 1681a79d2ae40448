"""A change in place, whole or not at all.

Its steps and its new nodes are first written where no query sees them. Then the steps are carried out: in one
transaction if they are few, and else in several, which any later command can finish.
"""

import base64
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from enum import IntEnum, auto
from itertools import groupby
from typing import Any

import numpy as np
import orjson

from ontokin.errors import StoreError
from ontokin.schema.graph import STAGED, Holding, State
from ontokin.schema.records import Generation, Live, Properties
from ontokin.store import records, staging, values
from ontokin.store.connection import RefusedError, Transaction
from ontokin.store.nodes import Link
from ontokin.store.properties import for_writing, setting
from ontokin.store.writer import Writer, until_done

STEP_WEIGHT = 1_000  # in plain rows
STEPS_AT_ONCE = 25  # 60,000 concepts with vectors overflow the default heap as they are committed
_STEPS_WRITTEN_AT_ONCE = 20
_VECTOR_WEIGHT = 5
_DELETION_WEIGHT = 5


class _Operation(IntEnum):
    """In the order in which they are carried out. Their names are part of the stored format."""

    DELETE_LINKS = auto()
    DELETE_NODES = auto()
    REMOVE_LABELS = auto()
    REPLACE_NODES = auto()
    UPDATE_NODES = auto()
    UPDATE_UNLESS_EDITED = auto()
    SET_VECTORS = auto()
    ADD_LABELS = auto()
    UPDATE_LINKS = auto()
    CREATE_LINKS = auto()
    PUT_RECORDS = auto()
    CREATE_SCHEMA = auto()


# Neo4j reuses the element id of what is deleted, and another client may write between two transactions.
# So a row also gives a node's own id, or a link's ends.
_NODE = "UNWIND $rows AS row MATCH (n) WHERE elementId(n) = row[0] AND (row[1] IS NULL OR n.id = row[1])"
_LINK = """UNWIND $rows AS row MATCH ()-[r]->() WHERE elementId(r) = row[0]
    AND elementId(startNode(r)) = row[1] AND elementId(endNode(r)) = row[2]"""
_LOCK = "SET n.id = n.id"  # waits for other clients' open transactions, so that what is read next is final
_QUERIES = {
    _Operation.DELETE_LINKS: f"{_LINK} DELETE r",
    _Operation.DELETE_NODES: f"""{_NODE} {_LOCK}
        WITH n, EXISTS {{ (n)--() }}
            OR (row[2] IS NOT NULL AND any(name IN keys(n) + labels(n) WHERE NOT name IN row[2])) AS is_wanted
        CALL (n, is_wanted) {{ WITH * WHERE is_wanted AND n:OntokinTerm|OntokinProfile SET n.obsolete = true }}
        WITH n WHERE NOT is_wanted DELETE n""",
    _Operation.REMOVE_LABELS: f"{_NODE} REMOVE n:$(row[2])",
    _Operation.REPLACE_NODES: f"{_NODE} {setting('n', '=', 'row[2]')}",
    _Operation.UPDATE_NODES: f"{_NODE} {setting('n', '+=', 'row[2]')}",
    _Operation.UPDATE_UNLESS_EDITED: f"""{_NODE} {_LOCK} WITH n, row UNWIND row[2] AS value
        WITH n, value WHERE n[value[0]] = value[1] OR (n[value[0]] IS NULL AND value[1] IS NULL)
        SET n[value[0]] = value[2]""",
    _Operation.SET_VECTORS: f"""{_NODE} SET n.embedding_of = row[2]
        WITH n, row CALL db.create.setNodeVectorProperty(n, 'embedding', row[3])""",
    _Operation.ADD_LABELS: f"{_NODE} SET n:$(row[2])",
    _Operation.UPDATE_LINKS: f"{_LINK} {setting('r', '+=', 'row[3]')}",
    _Operation.CREATE_LINKS: f"""UNWIND $rows AS row MATCH (a) WHERE elementId(a) = row[0]
        MATCH (b) WHERE elementId(b) = row[2] CREATE (a)-[r:$(row[1])]->(b) {setting("r", "=", "row[3]")}""",
    _Operation.PUT_RECORDS: "UNWIND $rows AS row MERGE (g:OntokinSource {token: row[0]}) SET g = row[1]",
}
_ENDING_IN_PROPERTIES = frozenset(
    {_Operation.REPLACE_NODES, _Operation.UPDATE_NODES, _Operation.UPDATE_LINKS, _Operation.CREATE_LINKS}
)


class Change:
    """Nodes are named by their element id, and by their `id` where that is known. No query sees it before `commit`."""

    def __init__(self, writer: Writer, live: Live, name: str) -> None:
        self._writer = writer
        self.generation = live.begin(Holding.CHANGE, name)
        self._rows: dict[_Operation, list[Any]] = defaultdict(list)
        self._weights: dict[_Operation, int] = defaultdict(int)
        self._full_steps: list[Properties] = []
        self._step_count = 0
        self._labels, self._types, self._keys = set[str](), set[str](), set[str]()
        writer.declare([STAGED], keys=["operation", "rank", "position", "rows", "obsolete"])
        staging.begin(writer, self.generation, (), ())

    def create_nodes(self, hidden_label: str, nodes: Sequence[tuple[Collection[str], Properties]]) -> list[str]:
        """Each is given by its labels and properties. Returns their element ids.

        Until the commit they have `hidden_label` in place of their labels.
        """
        self._writer.declare([hidden_label], keys={key for _, properties in nodes for key in properties})
        rows = (properties for _, properties in nodes)
        elements = staging.add_any_nodes(self._writer, self.generation, hidden_label, rows, len(nodes))
        for element, (labels, properties) in zip(elements, nodes, strict=True):
            self.remove_labels(element, properties.get("id"), {self.generation.label, hidden_label} - set(labels))
            self.add_labels(element, properties.get("id"), labels)
        return elements

    def create_hidden_links(self, links: Iterable[tuple[str, str, str, Properties]]) -> None:
        """As `create_link` but quicker, where both ends come from `create_nodes`."""
        rows = ([start, name, end, for_writing(properties)] for start, name, end, properties in links)
        query = f"{staging.UNLESS_SWEPT} {_QUERIES[_Operation.CREATE_LINKS]}"
        self._writer.write_batches(
            query, rows, staging.EDGE_BATCH, lambda amount: None, workers=1, token=self.generation.token
        )

    def delete_node(self, element: str, node_id: object, known: Collection[str] | None = None) -> None:
        """A node is kept if it still has a link, or has gained a label or key beyond the `known` ones.

        A concept or profile is then marked as obsolete.
        """
        row = [element, _checkable(node_id), None if known is None else list(known)]
        self._add(_Operation.DELETE_NODES, row, _DELETION_WEIGHT)

    def update_unless_edited(self, element: str, node_id: object, before: Properties, after: Properties) -> None:
        """As `update_node`, for values from files. An edit since `before` was read counts as the later write."""
        self._keys.update(key for key, value in after.items() if value is not None)
        rows = [[key, before[key], value] for key, value in after.items()]
        self._add(_Operation.UPDATE_UNLESS_EDITED, [element, _checkable(node_id), rows], len(rows))

    def update_node(self, element: str, node_id: object, properties: Properties) -> None:
        """None removes a property."""
        self._add_with_properties(_Operation.UPDATE_NODES, [element, _checkable(node_id)], properties)

    def replace_node(self, element: str, node_id: object, properties: Properties) -> None:
        self._add_with_properties(_Operation.REPLACE_NODES, [element, _checkable(node_id)], properties)

    def set_vector(self, element: str, node_id: object, text_hash: int, vector: Any) -> None:
        packed = base64.b64encode(np.asarray(vector, "<f4").tobytes()).decode()
        self._add(_Operation.SET_VECTORS, [element, _checkable(node_id), text_hash, packed], _VECTOR_WEIGHT)

    def add_labels(self, element: str, node_id: object, labels: Collection[str]) -> None:
        if labels:
            self._labels.update(labels)
            self._add(_Operation.ADD_LABELS, [element, _checkable(node_id), list(labels)])

    def remove_labels(self, element: str, node_id: object, labels: Collection[str]) -> None:
        if labels:
            self._add(_Operation.REMOVE_LABELS, [element, _checkable(node_id), list(labels)])

    def create_link(self, start: str, link_type: str, end: str, properties: Properties) -> None:
        self._types.add(link_type)
        self._add_with_properties(_Operation.CREATE_LINKS, [start, link_type, end], properties)

    def update_link(self, link: Link, properties: Properties) -> None:
        self._add_with_properties(_Operation.UPDATE_LINKS, [link.element, link.start, link.end], properties)

    def delete_link(self, link: Link) -> None:
        self._add(_Operation.DELETE_LINKS, [link.element, link.start, link.end])

    def put_record(self, earlier: Generation | None, generation: Generation) -> None:
        record = generation.properties() | {"state": str(State.LIVE)}
        self._add(_Operation.PUT_RECORDS, [(earlier or generation).token, record])

    def create_schema(self, statement: str) -> None:
        """Run after all the data, since Neo4j won't mix the two. A statement that it refuses gets a note."""
        self._add(_Operation.CREATE_SCHEMA, statement)

    def commit(self) -> None:
        for operation in list(self._rows):
            self._end_step(operation)
        self._write_steps()
        self._writer.declare(self._labels, self._types, self._keys)
        finish(self._writer, self.generation)

    def _add_with_properties(self, operation: _Operation, row: list[Any], properties: Properties) -> None:
        self._keys.update(key for key, value in properties.items() if value is not None)
        self._add(operation, [*row, values.encode(properties)], staging.weight_of(properties))

    def _add(self, operation: _Operation, row: Any, weight: int = 1) -> None:
        self._rows[operation].append(row)
        self._weights[operation] += weight
        if self._weights[operation] >= STEP_WEIGHT:
            self._end_step(operation)
            if len(self._full_steps) == _STEPS_WRITTEN_AT_ONCE:
                self._write_steps()

    def _end_step(self, operation: _Operation) -> None:
        rows = orjson.dumps(self._rows.pop(operation)).decode()
        self._weights[operation] = 0
        self._step_count += 1
        step = {"operation": operation.name, "rank": int(operation), "position": self._step_count, "rows": rows}
        self._full_steps.append(step)

    def _write_steps(self) -> None:
        steps, self._full_steps = self._full_steps, []
        staging.add_nodes(
            self._writer, self.generation, self.generation.permanent, steps, len(steps), lambda amount: None
        )


def finish(writer: Writer, pending: Generation) -> None:
    """Carries out the steps that are left. After the first commit there is no way back."""
    statements: list[str] = []

    def some_steps(tx: Transaction, count: int) -> bool:
        records.set_state(tx, pending, State.ARRIVING, (State.STAGING, State.ARRIVING))
        query = f"""MATCH (step:{pending.label}:{pending.permanent}) WITH step ORDER BY step.rank, step.position
            LIMIT $count RETURN step.operation, step.rows, elementId(step)"""
        steps = tx.run(query, count=count).values()
        data = [step for step in steps if step[0] != _Operation.CREATE_SCHEMA.name]
        for name, group in groupby(data, lambda step: step[0]):
            rows = [_for_the_server(_Operation[name], row) for step in group for row in orjson.loads(step[1])]
            tx.run(_QUERIES[_Operation[name]], rows=rows).consume()
        query = "UNWIND $done AS element MATCH (step) WHERE elementId(step) = element DELETE step"
        tx.run(query, done=[step[2] for step in data]).consume()
        is_last = len(data) < count
        if is_last:
            left = tx.run(f"MATCH (step:{pending.label}:{pending.permanent}) RETURN step.rows ORDER BY step.position")
            statements[:] = [statement for (rows,) in left for statement in orjson.loads(rows)]
            if not statements:
                records.set_state(tx, pending, State.RETIRED, (State.ARRIVING,))
        return is_last

    try:
        until_done(lambda count: writer.transact(lambda tx: some_steps(tx, count)), STEPS_AT_ONCE)
    except RefusedError as error:
        if "Constraint" not in error.code:
            raise
        raise StoreError(
            f"The change to {pending.name!r} breaks one of the database's constraints. {error.cause}",
            "Drop the constraint, or mend the node that it names, with `ontokin cypher --write`. Then try again.",
        ) from error
    if statements:
        _create_schema(writer, statements)
        writer.transact(lambda tx: records.set_state(tx, pending, State.RETIRED, (State.ARRIVING,)))


def _create_schema(writer: Writer, statements: list[str]) -> None:
    for statement in statements:
        try:
            writer.change_schema(statement)
        except RefusedError as error:
            writer.progress.note(f"Couldn't run {statement}: {error.cause}")


def _for_the_server(operation: _Operation, row: list[Any]) -> list[Any]:
    if operation in _ENDING_IN_PROPERTIES:
        row[-1] = for_writing(values.decode(row[-1]))
    elif operation is _Operation.SET_VECTORS:
        row[-1] = values.decode({"vector": {"floats": row[-1]}})["vector"]
    return row


def _checkable(node_id: object) -> str | None:
    """Users may give a node an id of any type."""
    return node_id if isinstance(node_id, str) else None
