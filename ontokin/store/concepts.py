"""Reading a source's concepts back, and keeping their numbers fresh."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

from ontokin.errors import ChangedError, StoreError
from ontokin.schema.records import NO_DETAILS, Concept, Edge, Generation, Ontology
from ontokin.schema.results import Relation
from ontokin.store.connection import Connection
from ontokin.store.staging import NODE_BATCH
from ontokin.store.writer import Writer

Placement = tuple[str | None, int, list[str] | None]  # number, depth, cover
_INDEXED = [name for name in Concept.__dataclass_fields__ if name != "details"]


def _member(node: str, generation: Generation) -> str:
    """A source's own concepts, and those that a user added to it by hanging them in its hierarchy."""
    own = generation.label
    return f"""{node}:Concept AND {node}.id IS NOT NULL AND ({node}:{own} OR (
        {node}.source = $source AND NOT {node}:OntokinTerm
        AND (EXISTS {{ ({node})-[:IS_A*]->(:{own}) }} OR EXISTS {{ ({node})<-[:IS_A*]-(:{own}) }})))"""


def _members(generation: Generation) -> str:
    return f"""CALL () {{
        MATCH (c:{generation.label}) WHERE c:Concept AND c.id IS NOT NULL RETURN c UNION ALL
        MATCH (c:Concept) WHERE NOT c:OntokinTerm AND {_member("c", generation)} RETURN c }}"""


@dataclass
class Snapshot:
    """What the compiled index is made from."""

    concepts: list[Concept]
    edges: list[Edge]
    stored: dict[str, tuple[str, Placement]]  # by id: element id, and what the node says now
    digest: str


def snapshot(connection: Connection, generation: Generation) -> Snapshot:
    query = f"""{_members(generation)} RETURN elementId(c), [c.number, c.depth, c.cover],
        [{", ".join(f"c.`{name}`" for name in _INDEXED)}], [(c)-[r]->(t:Concept) | [type(r), elementId(t)]]"""
    found = Snapshot([], [], {}, "")
    digest, ids, links = blake2b(), {}, []
    with connection.session(default_access_mode="READ", fetch_size=20_000) as session:
        for element, placement, values, targets in session.run(query, source=generation.name):
            concept = Concept.from_properties(dict(zip(_INDEXED, values, strict=True)))
            if concept.id in found.stored:
                raise StoreError(
                    f"Two concepts of {generation.name!r} have the id {concept.id!r}.",
                    "Change or delete one with `ontokin cypher --write`, or import the source again.",
                )
            found.concepts.append(concept)
            found.stored[concept.id] = element, tuple(placement)
            ids[element] = concept.id
            links.append(targets)
            digest.update(repr((element, placement, values, targets)).encode())
    for concept, targets in zip(found.concepts, links, strict=True):
        found.edges += [Edge(concept.id, name, ids[target]) for name, target in targets if target in ids]
    found.digest = digest.hexdigest()
    return found


def element_ids(connection: Connection, generation: Generation) -> dict[str, str]:
    query = f"{_members(generation)} RETURN toString(c.id), elementId(c)"
    return dict(connection.read(query, source=generation.name))


def renumber(writer: Writer, rows: Iterable[tuple[str, str, Placement]]) -> None:
    """Rows are element id, id and the new placement."""
    query = """UNWIND $rows AS row MATCH (c) WHERE elementId(c) = row[0] AND toString(c.id) = row[1]
        SET c.number = row[2][0], c.depth = row[2][1], c.cover = row[2][2]"""
    writer.write_batches(query, rows, 4 * NODE_BATCH, lambda count: None, workers=1)


def read_whole(connection: Connection, generation: Generation) -> Ontology:
    """With every annotation."""
    ontology = Ontology(conventions=generation.conventions)
    query = f"""{_members(generation)}
        RETURN elementId(c), c {{.*, embedding: null, semspace: null}},
            [(c)-[r]->(t:Concept) | [type(r), elementId(t), properties(r)]]"""
    rows = connection.read(query, source=generation.name)
    ids = {element: str(properties["id"]) for element, properties, _ in rows}
    for element, properties, targets in rows:
        ontology.concepts.append(Concept.from_properties(properties))
        for name, target, details in targets:
            if target in ids:
                details.pop("imported", None)
                kind = str(details.pop("kind", ""))
                ontology.edges.append(Edge(ids[element], name, ids[target], kind, details or NO_DETAILS))
    resources = connection.read(f"MATCH (r:{generation.label}:OntokinResource) RETURN properties(r)")
    ontology.resources = [Concept.from_properties(properties) for (properties,) in resources]
    return ontology


def read_one(connection: Connection, generation: Generation, concept_id: str) -> tuple[Concept, list[Relation]]:
    query = f"""MATCH (c:Concept {{id: $id}}) WHERE {_member("c", generation)}
        RETURN c {{.*, embedding: null, semspace: null}},
        [(c)-[r]->(t:Concept) WHERE t.id IS NOT NULL | [type(r), toString(t.id), t.label, r.kind]]"""
    rows = connection.read(query, id=concept_id, source=generation.name)
    if not rows:
        raise ChangedError(f"{concept_id!r} changed while it was being read.", "Run the command again.")
    properties, relations = rows[0]
    return Concept.from_properties(properties), [Relation(*row) for row in sorted(relations, key=lambda row: row[:2])]


def search(connection: Connection, generations: list[Generation], text: str, limit: int) -> list[Any]:
    """Rows of id, label, score and source. Only words reach Lucene, so the text is never read as its syntax."""
    words = re.findall(r"\w+(?:['.:]\w+)*", text.lower().replace(":", " "))[:50]
    if not words:
        return []
    clauses = (f"label:{word}^4 synonyms:{word}^2 definition:{word} label:{word}* synonyms:{word}*" for word in words)
    query = """CALL db.index.fulltext.queryNodes('ontokin_text', $lucene) YIELD node, score
        WHERE node:Concept AND node.source IN $sources
        WITH node, score ORDER BY node.obsolete IS NOT NULL, score DESC, node.id LIMIT $limit
        RETURN node.id, node.label, score, node.source"""
    sources = [generation.name for generation in generations]
    return connection.read(query, lucene=" ".join(f"({clause})" for clause in clauses), sources=sources, limit=limit)
