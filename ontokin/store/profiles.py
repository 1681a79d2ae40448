"""Profiles: named sets of concepts."""

from typing import Any

from ontokin.schema.graph import ANNOTATED_WITH
from ontokin.schema.records import Generation
from ontokin.store.connection import Connection


def read(connection: Connection, profiles: Generation) -> list[Any]:
    """Rows of id, label, the concepts' ids, and element id."""
    query = f"""MATCH (p:{profiles.label}) WHERE p:Profile AND p.id IS NOT NULL AND coalesce(p.obsolete <> true, true)
        RETURN toString(p.id), toString(coalesce(p.label, p.id)),
            [(p)-[:{ANNOTATED_WITH}]->(c:Concept) WHERE c.source = $source | toString(c.id)], elementId(p)"""
    return connection.read(query, source=profiles.source)
