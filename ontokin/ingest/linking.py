"""Storing the links that were worked out between a collection's documents."""

from collections.abc import Iterable

from ontokin.catalog.collections import Collection
from ontokin.catalog.opened import Opened
from ontokin.catalog.sources import Catalog
from ontokin.schema.records import Properties
from ontokin.store import documents


def replace(
    catalog: Catalog, opened: Opened[Collection], name: str, rows: Iterable[tuple[str, str, Properties]]
) -> None:
    with catalog.writing() as (writer, live), catalog.progress.step(f"Storing {name}"):
        documents.replace_links(writer, opened.still_in(live), name, list(rows))
