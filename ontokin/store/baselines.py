"""The record of what the last import wrote, which tells the next file's changes from the user's.

It is kept in pages beside the generation's nodes, so that it moves with a backup and goes with a removal. A page is
zlib-compressed JSON Lines: the ids, then each entry.
"""

import zlib
from collections.abc import Iterator

import orjson

from ontokin.errors import StoreError
from ontokin.schema.graph import BASELINE
from ontokin.schema.records import Generation, Properties
from ontokin.schema.releases import Release
from ontokin.store import nodes, staging
from ontokin.store.connection import Connection
from ontokin.store.pending import Change
from ontokin.store.writer import Writer

_ENTRIES_A_PAGE = 2_000


def pages_of(release: Release, label: str) -> Iterator[Properties]:
    """`label` is that of the nodes described. There is always one page, so that an empty release is known as such."""
    ids = list(release)
    for start in range(0, max(len(ids), 1), _ENTRIES_A_PAGE):
        some = ids[start : start + _ENTRIES_A_PAGE]
        text = "\n".join([orjson.dumps(some).decode(), *(release.lines[node_id] for node_id in some)])
        yield {"id": f"{label} {start:09d}", "page": zlib.compress(text.encode(), 1)}


def read(connection: Connection, generation: Generation, label: str) -> Release | None:
    """None for a generation that was stored in format 1, which had no baselines."""
    query = f"MATCH (p:{BASELINE}) WHERE p:{generation.label} AND p.id STARTS WITH $label RETURN p.page ORDER BY p.id"
    pages = connection.read(query, label=f"{label} ")
    release = Release()
    for (page,) in pages:
        try:
            ids, *lines = zlib.decompress(page).decode().split("\n")
            release.lines.update(zip(orjson.loads(ids), lines, strict=True))
        except (zlib.error, TypeError, ValueError) as error:
            raise StoreError(
                f"The record of the last import of {generation.name!r} was edited.",
                f"Delete it, with the query MATCH (p:{BASELINE}:{generation.label}) DELETE p, and import again.",
            ) from error
    return release if pages else None


def stage(writer: Writer, staged: Generation, pages: list[Properties]) -> None:
    staging.add_nodes(writer, staged, BASELINE, pages, len(pages), lambda amount: None)


def replace(connection: Connection, change: Change, generation: Generation, label: str, release: Release) -> None:
    for page_id, element in nodes.list_ids(connection, generation, BASELINE):
        if page_id.startswith(f"{label} "):
            change.delete_node(element, page_id)
    change.create_nodes(BASELINE, [((BASELINE, generation.label), page) for page in pages_of(release, label)])
