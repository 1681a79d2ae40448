"""Counting what users have added to a generation, before a command would drop it."""

from typing import NamedTuple

from ontokin.schema.graph import ANNOTATED_WITH, IMPORTED, Holding
from ontokin.schema.records import DERIVED_PROPERTIES, Generation
from ontokin.store import baselines, derived
from ontokin.store.connection import Connection


class Attachments(NamedTuple):
    links: int  # the user's own, and ours that have properties of theirs
    nodes: int  # with labels or properties of the user's


def count(connection: Connection, generation: Generation) -> Attachments:
    """Without a baseline, as in format 1, added properties can't be told from imported ones, and aren't counted."""
    node_keys, link_keys, imported_links = None, None, None
    if (baseline := baselines.read(connection, generation, generation.permanent)) is not None:
        entries = [baseline[node_id] for node_id in baseline]
        node_keys = list({key for entry in entries for key in entry.properties} | DERIVED_PROPERTIES)
        link_keys = list({key for entry in entries for link in entry.links.values() for key in link} | {IMPORTED})
        imported_links = sum(len(entry.links) for entry in entries)
    kind = f"r:{ANNOTATED_WITH}" if generation.holding == Holding.PROFILES else "r.kind IS NOT NULL"
    marked = f"coalesce(r.{IMPORTED} = true, false)"
    query = f"""
        CALL () {{ MATCH (:{generation.label})-[r]->(end) WHERE NOT {derived.is_untouched_in_cypher("r")}
            WITH {marked} AND end:Concept AND {kind}
                AND ($link_keys IS NULL OR all(key IN keys(r) WHERE key IN $link_keys)) AS ours
            RETURN count(CASE WHEN ours THEN 1 END) AS ours, count(CASE WHEN NOT ours THEN 1 END) AS outgoing }}
        CALL () {{ MATCH (:{generation.label})<-[r]-(start) WHERE NOT start:{generation.label}
            AND NOT (start:OntokinDocument AND {derived.is_untouched_in_cypher("r")})
            AND NOT (start:OntokinProfile AND r:{ANNOTATED_WITH} AND {marked}) RETURN count(r) AS incoming }}
        CALL () {{ MATCH (n:{generation.label}) WHERE n:{generation.permanent} AND (
            any(label IN labels(n) WHERE NOT label IN $labels)
            OR ($node_keys IS NOT NULL AND any(key IN keys(n) WHERE NOT key IN $node_keys))) RETURN count(n) AS nodes }}
        RETURN ours, outgoing + incoming, nodes"""
    labels = [generation.label, generation.permanent, generation.visible]
    [(ours, links, nodes)] = connection.read(query, labels=labels, node_keys=node_keys, link_keys=link_keys)
    if imported_links is not None and ours > imported_links:  # users' links that look just like ours
        links += ours - imported_links
    return Attachments(links, nodes)
