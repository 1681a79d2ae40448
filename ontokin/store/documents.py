"""Documents of a collection, and the links between them."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from ontokin.schema.graph import BUILDS_ON, MENTIONS, RELATED_TO
from ontokin.schema.records import Generation, Properties
from ontokin.store.connection import Connection, Transaction
from ontokin.store.writer import Writer

_FIELDS = "toString(d.id), coalesce(toString(d.title), ''), coalesce(toString(d.text), ''), toString(d.date)"


def _documents(collection: Generation) -> str:
    return f"MATCH (d:{collection.label}) WHERE d:Document AND d.id IS NOT NULL"


def read_all(connection: Connection, collection: Generation) -> Iterator[tuple[str, str, str, str | None]]:
    """Id, title, text and date."""
    with connection.session(default_access_mode="READ", fetch_size=2_000) as session:
        yield from session.run(f"{_documents(collection)} RETURN {_FIELDS}")  # type: ignore[misc]


def element_ids(connection: Connection, collection: Generation) -> dict[str, str]:
    return dict(connection.read(f"{_documents(collection)} RETURN toString(d.id), elementId(d)"))


def merge_some(tx: Transaction, batch: Generation, collection: Generation, size: int) -> int:
    """A staged document updates the one that it `replaces`, which keeps users' links, or else joins the collection.

    Links that were worked out from the old text go. One that is marked `removed` takes its namesake with it.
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
    writer: Writer,
    collection: Generation,
    name: str,
    rows: Iterable[tuple[str, str, Properties]],
    keys: Collection[str],
) -> None:
    """In one transaction. Rows are two documents' ids and the link's properties; `name` is one of our own types."""
    writer.declare(types=[name], keys=keys)
    elements = element_ids(writer.connection, collection)
    links: list[Any] = [(elements[a], elements[b], facts) for a, b, facts in rows if a in elements and b in elements]
    query = f"""CALL () {{ MATCH (:{collection.label})-[old:{name} {{imported: true}}]->() DELETE old }}
        UNWIND $links AS link MATCH (a) WHERE elementId(a) = link[0] MATCH (b) WHERE elementId(b) = link[1]
        CREATE (a)-[r:{name}]->(b) SET r = link[2], r.imported = true"""
    writer.write(query, links=links)
