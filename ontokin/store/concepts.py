"""Reading a source's concepts back."""

import re
from collections.abc import Iterable
from typing import Any

from ontokin.errors import ChangedError
from ontokin.schema.records import NO_DETAILS, Concept, Edge, Generation, Ontology
from ontokin.schema.results import Relation
from ontokin.store.connection import Connection
from ontokin.store.properties import unless_deleted, without_vectors


def member(node: str, generation: Generation) -> str:
    """A source's own concepts, and those that a user added to it by hanging them in its hierarchy."""
    own = generation.label
    return f"""{node}:Concept AND {node}.id IS NOT NULL AND ({node}:{own} OR (
        {node}.source = $source AND NOT {node}:OntokinTerm
        AND (EXISTS {{ ({node})-[:IS_A*]->(:{own}) }} OR EXISTS {{ ({node})<-[:IS_A*]-(:{own}) }})))"""


def members(generation: Generation) -> str:
    return f"""CALL () {{
        MATCH (c:{generation.label}) WHERE c:Concept AND c.id IS NOT NULL RETURN c UNION ALL
        MATCH (c:Concept) WHERE NOT c:OntokinTerm AND {member("c", generation)} RETURN c }}"""


def users_own(connection: Connection, generation: Generation) -> list[list[str]]:
    """The id and element id of each concept that a user added to the source."""
    query = f"""MATCH (c:Concept) WHERE NOT c:OntokinTerm AND {member("c", generation)}
        RETURN collect([toStringOrNull(c.id), elementId(c)])"""
    found: list[list[str]] = connection.read(query, source=generation.name)[0][0]
    return found


def disguised(connection: Connection, generation: Generation) -> list[str]:
    """The element ids of imported concepts that an edit has left with another source, no id, or no `Concept` label."""
    query = f"""MATCH (c:{generation.label}:OntokinTerm)
        WHERE NOT (c:Concept AND c.id IS :: STRING NOT NULL AND coalesce(c.source = $source, false))
        RETURN elementId(c)"""
    return [element for (element,) in connection.read(query, source=generation.name)]


def element_ids(connection: Connection, generation: Generation, ids: Iterable[str]) -> dict[str, str]:
    """One pass. A look-up for each id would be quadratic where a plan from an emptier database is still cached."""
    query = f"""{members(generation)} WITH c, toString(c.id) AS name WHERE name IN $ids
        RETURN collect([name, elementId(c)])"""
    return dict(connection.read(query, ids=list(ids), source=generation.name)[0][0])


def read_whole(connection: Connection, generation: Generation) -> Ontology:
    """With every annotation."""
    ontology = Ontology(conventions=generation.conventions)
    query = f"""{members(generation)}
        RETURN elementId(c), {without_vectors("c")},
            [(c)-[r]->(t:Concept) | [type(r), elementId(t), {without_vectors("r")}]]"""
    found = connection.read(query, source=generation.name)
    rows = [
        (element, properties, targets) for element, pairs, targets in found if (properties := unless_deleted(pairs))
    ]
    ids = {element: str(properties["id"]) for element, properties, _ in rows}
    for element, properties, targets in rows:
        ontology.concepts.append(Concept.from_properties(properties))
        for name, target, pairs in targets:
            if target in ids:
                details = dict(pairs)
                details.pop("imported", None)
                kind = str(details.pop("kind", ""))
                ontology.edges.append(Edge(ids[element], name, ids[target], kind, details or NO_DETAILS))
    resources = connection.read(f"MATCH (r:{generation.label}:OntokinResource) RETURN {without_vectors('r')}")
    ontology.resources = [Concept.from_properties(dict(pairs)) for (pairs,) in resources]
    return ontology


def read_one(connection: Connection, generation: Generation, concept_id: str) -> tuple[Concept, list[Relation]]:
    query = f"""MATCH (c:Concept {{id: $id}}) WHERE {member("c", generation)}
        RETURN {without_vectors("c")},
        [(c)-[r]->(t:Concept) WHERE t.id IS NOT NULL | [type(r), toString(t.id), t.label, r.kind]]"""
    rows = connection.read(query, id=concept_id, source=generation.name)
    if not rows or not (properties := unless_deleted(rows[0][0])):
        raise ChangedError(f"{concept_id!r} changed while it was being read.", "Run the command again.")
    relations = sorted(rows[0][1], key=lambda row: row[:2])
    return Concept.from_properties(properties), [Relation(*row) for row in relations]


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
