"""Documents of a collection, and the links between them."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from ontokin.schema.graph import BUILDS_ON, MENTIONS, RELATED_TO
from ontokin.schema.records import Document, Generation, Properties
from ontokin.store.connection import Connection, Transaction
from ontokin.store.properties import unless_deleted, without_vectors
from ontokin.store.writer import Writer

_LINKS_AT_ONCE = 100_000


def _documents(collection: Generation) -> str:
    return f"MATCH (d:{collection.label}) WHERE d:Document AND d.id IS NOT NULL"


def count(connection: Connection, collection: Generation) -> int:
    return int(connection.read(f"{_documents(collection)} RETURN count(d)")[0][0])


def read_all(connection: Connection, collection: Generation) -> Iterator[tuple[str, Document]]:
    """With their element ids."""
    with connection.session(default_access_mode="READ", fetch_size=2_000) as session:
        for element, pairs in session.run(f"{_documents(collection)} RETURN elementId(d), {without_vectors('d')}"):
            if properties := unless_deleted(pairs):
                yield element, Document.from_properties(properties)


def element_ids(connection: Connection, collection: Generation) -> dict[str, str]:
    return dict(connection.read(f"{_documents(collection)} RETURN toString(d.id), elementId(d)"))


def merge_some(tx: Transaction, batch: Generation, collection: Generation, size: int) -> int:
    """A staged document updates the one with its id, which keeps users' links, or else joins the collection.

    Links that were worked out from the old text go. One that is marked as removed takes its namesake with it.
    """
    query = f"""MATCH (new:{batch.label}) WITH new LIMIT $size
        OPTIONAL MATCH (old:OntokinDocument {{collection: new.collection, id: new.id}}) WHERE old:{collection.label}
        CALL (old, new) {{
            MATCH (old)-[stale:{MENTIONS}|{RELATED_TO}|{BUILDS_ON} {{imported: true}}]-()
            WHERE old.embedding_of <> new.embedding_of DELETE stale }}
        CALL (old, new) {{
            MATCH (new)-[mention]->(concept) WHERE old.embedding_of <> new.embedding_of
            CREATE (old)-[copy:{MENTIONS}]->(concept) SET copy = properties(mention) }}
        CALL (old, new) {{
            WITH * WHERE old IS NOT NULL
            SET old += properties(new), old.title = new.title, old.date = new.date DETACH DELETE new }}
        CALL (old, new) {{ WITH * WHERE old IS NULL REMOVE new:{batch.label} SET new:{collection.label}:Document }}
        WITH coalesce(old, new) AS d
        CALL (d) {{ WITH * WHERE d.ontokin_removed DETACH DELETE d }}
        RETURN count(*)"""
    count: int = tx.run(query, size=size).single(strict=True)[0]
    return count


def replace_links(
    writer: Writer, collection: Generation, name: str, rows: Sequence[tuple[str, str, Properties]]
) -> None:
    """Rows are two documents' ids and the link's properties. Up to 100,000 change in one transaction."""
    writer.declare(types=[name], keys={key for _, _, facts in rows for key in facts})
    elements = element_ids(writer.connection, collection)
    links = [(elements[a], elements[b], facts) for a, b, facts in rows if a in elements and b in elements]
    delete = (
        f"MATCH (:{collection.label})-[old:{name} {{imported: true}}]->() WITH old LIMIT {_LINKS_AT_ONCE} DELETE old"
    )
    create = f"""UNWIND $rows AS link MATCH (a) WHERE elementId(a) = link[0] MATCH (b) WHERE elementId(b) = link[1]
        CREATE (a)-[r:{name}]->(b) SET r = link[2], r.imported = true"""
    [(stored,)] = writer.connection.read(
        f"MATCH (:{collection.label})-[old:{name} {{imported: true}}]->() RETURN count(old)"
    )
    for _ in range((stored - 1) // _LINKS_AT_ONCE):
        writer.write(delete)
    writer.write(f"CALL () {{ {delete} }} {create}", rows=links[:_LINKS_AT_ONCE])
    writer.write_batches(create, links[_LINKS_AT_ONCE:], _LINKS_AT_ONCE, lambda amount: None, workers=1)


def record_tagging(writer: Writer, collection: Generation, sources: Collection[str]) -> None:
    if sorted(sources) != sorted(collection.tagged_with):
        query = "MATCH (g:OntokinSource {token: $token}) SET g.tagged_with = $sources"
        writer.write(query, token=collection.token, sources=sorted(sources))
        collection.tagged_with = sorted(sources)


def delete_mentions(writer: Writer, collection: Generation, source: str) -> None:
    query = f"""MATCH (:{collection.label})-[old:{MENTIONS} {{imported: true}}]->(c) WHERE c.source = $source
        WITH old LIMIT {_LINKS_AT_ONCE} DELETE old RETURN count(*)"""
    while writer.write(query, source=source)[0][0]:
        pass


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
