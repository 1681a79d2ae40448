"""Documents of a collection, and the links between them."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from ontokin.schema.graph import IMPORTED, MENTIONS
from ontokin.schema.records import Document, Generation
from ontokin.store.connection import Connection, Transaction
from ontokin.store.derived import is_derived_in_cypher, is_untouched_in_cypher
from ontokin.store.nodes import Link
from ontokin.store.properties import unless_deleted, without_vectors
from ontokin.store.writer import Writer

_AT_ONCE = 2_000


def _documents(collection: Generation) -> str:
    return f"MATCH (d:{collection.label}) WHERE d:Document AND d.id IS NOT NULL"


def count(connection: Connection, collection: Generation) -> int:
    return int(connection.read(f"{_documents(collection)} RETURN count(d)")[0][0])


def read_all(connection: Connection, collection: Generation) -> Iterator[tuple[str, Document]]:
    """With their element ids."""
    with connection.session(default_access_mode="READ", fetch_size=_AT_ONCE) as session:
        for element, pairs in session.run(f"{_documents(collection)} RETURN elementId(d), {without_vectors('d')}"):
            if properties := unless_deleted(pairs):
                yield element, Document.from_properties(properties)


def element_ids(connection: Connection, collection: Generation) -> dict[str, str]:
    return dict(connection.read(f"{_documents(collection)} RETURN toString(d.id), elementId(d)"))


def files_of(connection: Connection, collection: Generation) -> dict[str, str]:
    """By id, the path that each document was read from, for those that are a file of their own."""
    query = f"{_documents(collection)} AND d.ontokin_file IS :: STRING NOT NULL RETURN toString(d.id), d.ontokin_file"
    return dict(connection.read(query))


def record_files(writer: Writer, collection: Generation, files: Mapping[str, str]) -> None:
    query = f"""UNWIND $rows AS row MATCH (d:OntokinDocument {{collection: $name, id: row[0]}})
        WHERE d:{collection.label} SET d.ontokin_file = row[1]"""
    writer.declare(keys=["ontokin_file"])
    writer.write_batches(query, map(list, files.items()), _AT_ONCE, lambda amount: None, name=collection.name)


def count_users_links(connection: Connection, collection: Generation, ids: Collection[str] | None) -> int:
    """Of these documents, or of all."""
    query = f"""{_documents(collection)} AND ($ids IS NULL OR d.id IN $ids)
        MATCH (d)-[r]-() WHERE NOT {is_untouched_in_cypher("r")} RETURN count(DISTINCT r)"""
    return int(connection.read(query, ids=None if ids is None else list(ids))[0][0])


def mentions_of(connection: Connection, elements: list[str]) -> Iterator[Link]:
    """Those that ontokin made. Of a user's properties on one, only the names are read."""
    query = f"""UNWIND $elements AS element MATCH (d) WHERE elementId(d) = element
        MATCH (d)-[m:{MENTIONS} {{imported: true}}]->(c) WHERE m.count IS :: INTEGER NOT NULL
        RETURN element, collect([elementId(m), elementId(c), m.count, CASE WHEN size(keys(m)) > 2 THEN keys(m) END])"""
    for document, mentions in connection.read(query, elements=elements):
        for element, concept, count, keys in mentions:
            properties = {**dict.fromkeys(keys or ()), IMPORTED: True, "count": count}
            yield Link(element, document, MENTIONS, concept, properties)


def merge_some(tx: Transaction, batch: Generation, collection: Generation, size: int) -> int:
    """A staged document updates the one with its id, which keeps what users added, or else joins the collection.

    Links that were worked out from the old text go, as derived.py describes. A staged document with no text only
    brings a vector, and one that is marked as removed takes its namesake with it.
    """
    query = f"""MATCH (new:{batch.label}) WITH new LIMIT $size
        OPTIONAL MATCH (old:OntokinDocument {{collection: new.collection, id: new.id}}) WHERE old:{collection.label}
        WITH old, new, new.text IS NOT NULL AND old.embedding_of <> new.embedding_of AS rewritten
        CALL (old, new, rewritten) {{
            MATCH (old)-[stale]-(other) WHERE rewritten AND {is_derived_in_cypher("stale")}
            WITH stale, {is_untouched_in_cypher("stale")} AS untouched,
                [(new)-[mention]->(other) | mention.count][0] AS count
            CALL (stale, count) {{ WITH * WHERE count IS NOT NULL SET stale.count = count }}
            CALL (stale, count, untouched) {{ WITH * WHERE count IS NULL AND NOT untouched REMOVE stale.imported }}
            WITH stale WHERE count IS NULL AND untouched DELETE stale }}
        CALL (old, new, rewritten) {{
            MATCH (new)-[mention]->(concept) WHERE rewritten
                AND NOT EXISTS {{ (old)-[kept:{MENTIONS}]->(concept) WHERE {is_derived_in_cypher("kept")} }}
            CREATE (old)-[copy:{MENTIONS}]->(concept) SET copy = properties(mention) }}
        CALL (old, new) {{
            WITH * WHERE old IS NOT NULL AND new.text IS NOT NULL SET old.title = new.title, old.date = new.date }}
        CALL (old, new) {{ WITH * WHERE old IS NOT NULL SET old += properties(new) DETACH DELETE new }}
        CALL (old, new) {{ WITH * WHERE old IS NULL REMOVE new:{batch.label} SET new:{collection.label}:Document }}
        WITH coalesce(old, new) AS d
        CALL (d) {{ WITH * WHERE d.ontokin_removed DETACH DELETE d }}
        RETURN count(*)"""
    count: int = tx.run(query, size=size).single(strict=True)[0]
    return count


def record_tagging(writer: Writer, collection: Generation, sources: Collection[str]) -> None:
    if sorted(sources) != sorted(collection.tagged_with):
        query = "MATCH (g:OntokinSource {token: $token}) SET g.tagged_with = $sources"
        writer.write(query, token=collection.token, sources=sorted(sources))
        collection.tagged_with = sorted(sources)


def mentioning(connection: Connection, collection: Generation, source: str, cover: list[str]) -> dict[str, str]:
    """The documents that mention a concept in these subtrees, each with the one that it mentions most."""
    # "/" follows "." and precedes the digits, so 0.1 doesn't take in 0.10.
    query = f"""UNWIND $cover AS top MATCH (c:Concept {{source: $source}}) WHERE top <= c.number < top + '/'
        MATCH (d:{collection.label})-[m:{MENTIONS}]->(c) WHERE d:Document
        WITH d, c, m ORDER BY coalesce(m.count, 1) DESC, c.id RETURN toString(d.id), toString(collect(c.id)[0])"""
    return dict(connection.read(query, cover=cover, source=source))


def shared_concepts(connection: Connection, collection: Generation, document: str, others: list[str]) -> list[Any]:
    """Rows of another document's id, and the concepts that both mention: those that fewest documents do come first."""
    query = f"""MATCH (d:OntokinDocument:Document {{collection: $name, id: $id}})-[:{MENTIONS}]->(c:Concept)
        WITH collect(c) AS own UNWIND $others AS other
        MATCH (:OntokinDocument:Document {{collection: $name, id: other}})-[:{MENTIONS}]->(c) WHERE c IN own
        WITH DISTINCT other, c, COUNT {{ (c)<-[:{MENTIONS}]-() }} AS spread ORDER BY spread, c.depth DESC, c.id
        RETURN other, collect([c.id, c.label, c.number, c.definition])"""
    return connection.read(query, name=collection.name, id=document, others=others)
