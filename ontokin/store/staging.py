"""Writing a new generation where no query sees it."""

from collections.abc import Iterable, Iterator
from typing import Any

from ontokin.progress import Advance
from ontokin.schema.graph import BASELINE, IMPORTED, RESOURCE
from ontokin.schema.records import DERIVED_PROPERTIES, Concept, Edge, Generation, Properties
from ontokin.store.properties import for_writing, setting
from ontokin.store.records import interrupted
from ontokin.store.writer import Writer

NODE_BATCH = 5_000  # each commit also flushes the full-text index
EDGE_BATCH = 10_000

# If the lock was lost with a restart, another command may have swept this generation and reused its slot.
UNLESS_SWEPT = "MATCH (g:OntokinSource {token: $token}) WHERE g.state <> 'retired'"


def begin(writer: Writer, generation: Generation, types: Iterable[str], keys: Iterable[str]) -> None:
    record = generation.properties()
    labels = ("OntokinSource", RESOURCE, BASELINE, generation.label, generation.visible, generation.permanent)
    writer.declare(
        labels, set(types), {*keys, *record, *Concept.__dataclass_fields__, *DERIVED_PROPERTIES, IMPORTED, "page"}
    )
    writer.write("CREATE (g:OntokinSource) SET g = $record", record=record)


def add_nodes(
    writer: Writer,
    generation: Generation,
    label: str,
    nodes: Iterable[Properties],
    count: int,
    advance: Advance,
) -> list[str]:
    """Returns their element ids, in order."""
    query = f"""{UNLESS_SWEPT} UNWIND $rows AS row
        CREATE (n:{label}:{generation.label}) SET n = row RETURN collect(elementId(n))"""
    element_ids = writer.write_batches(query, nodes, NODE_BATCH, advance, weigh=weight_of, token=generation.token)
    if len(element_ids) != count:
        raise interrupted(generation)
    return element_ids


def add_any_nodes(
    writer: Writer, generation: Generation, label: str, nodes: Iterable[Properties], count: int
) -> list[str]:
    """As `add_nodes`, a little slower, for properties that may hold temporal values."""
    query = f"""{UNLESS_SWEPT} UNWIND $rows AS row
        CREATE (n:{label}:{generation.label}) {setting("n", "=", "row")} RETURN collect(elementId(n))"""
    element_ids = writer.write_batches(
        query,
        map(for_writing, nodes),
        NODE_BATCH,
        lambda amount: None,
        weigh=lambda row: weight_of(row[0]),
        token=generation.token,
    )
    if len(element_ids) != count:
        raise interrupted(generation)
    return element_ids


def add_edges(writer: Writer, generation: Generation, edges: Iterable[Edge], advance: Advance) -> None:
    """Their ends are element ids. `imported` tells these from the relationships that users attach."""

    def rows() -> Iterator[list[Any]]:
        plain: dict[str, Properties] = {}
        for start, name, end, kind, details in edges:
            if kind not in plain:
                plain[kind] = {"kind": str(kind) or None, IMPORTED: True}
            yield [
                start,
                name,
                end,
                {**details, **plain[kind]} if details else plain[kind],
            ]

    query = f"""{UNLESS_SWEPT} UNWIND $rows AS row
        MATCH (a) WHERE elementId(a) = row[0] MATCH (b) WHERE elementId(b) = row[2]
        CREATE (a)-[r:$(row[1])]->(b) SET r = row[3]"""
    # One at a time: parallel batches would deadlock on the nodes that they share.
    writer.write_batches(query, rows(), EDGE_BATCH, advance, workers=1, token=generation.token)


def weight_of(node: Properties) -> int:
    """A batch of long documents, or of pages of a baseline, would overflow the server's heap as it arrived."""
    size = len(str(node.get("text", ""))) + (len(node["page"]) if isinstance(node.get("page"), bytes) else 0)
    return 1 + size // 500 + (2 if "embedding" in node else 0)
