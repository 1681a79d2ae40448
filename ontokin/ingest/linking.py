"""Storing the links that were worked out between a collection's documents."""

from collections.abc import Iterable

from ontokin.catalog.collections import Collection
from ontokin.catalog.opened import Opened
from ontokin.catalog.sources import Catalog
from ontokin.schema.records import Properties
from ontokin.store import derived, documents, nodes
from ontokin.store.pending import Change


def replace(
    catalog: Catalog, opened: Opened[Collection], link_type: str, rows: Iterable[tuple[str, str, Properties]]
) -> None:
    """Rows are two documents' ids and the link's properties."""
    with catalog.writing() as session, catalog.progress.step(f"Storing {link_type}"):
        connection = session.writer.connection
        elements = documents.element_ids(connection, opened.still_in(session.live))
        wanted = {(elements[a], elements[b]): facts for a, b, facts in rows if a in elements and b in elements}
        change = Change(session.writer, session.live, opened.name)
        derived.update(change, link_type, nodes.links_from(connection, elements.values(), link_type), wanted)
        change.commit()
