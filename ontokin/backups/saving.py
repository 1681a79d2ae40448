"""Writing a backup."""

import gzip
from pathlib import Path
from typing import Any

import orjson

from ontokin.backups import archive
from ontokin.catalog.session import WriteSession
from ontokin.catalog.sources import Catalog
from ontokin.errors import WouldLoseDataError
from ontokin.files.atomic import saving
from ontokin.schema.graph import LABELS, Holding
from ontokin.schema.results import BackupReport
from ontokin.store import concepts, dump, nodes, values


def backup(catalog: Catalog, path: Path) -> BackupReport:
    target = path.expanduser()
    if target.is_file() and target.stat().st_size and not archive.is_backup(target):
        raise WouldLoseDataError(f"{path} exists, and isn't a backup.", "Choose another name, or delete it first.")
    session = catalog.new_session()
    with session.holding_off_writers():
        return write(session, path, catalog.database.private)


def write(session: WriteSession, path: Path, is_complete: bool) -> BackupReport:
    """On a server that others use too, ontokin is a guest, and of their nodes reads only its sources' concepts."""
    connection, generations = session.writer.connection, list(session.live.values())
    schema, leaves_out = list(dump.users_schema(connection)), []
    if is_complete:
        users_own = dump.users_elements(connection)
    else:
        sources = session.live.holding(Holding.SOURCE).values()
        users_own = [element for source in sources for _, element in concepts.users_own(connection, source)]
        if others := dump.count_users_nodes(connection) - len(users_own):
            leaves_out.append(f"nodes that aren't ontokin's ({others:,}) and their links, since the server is shared")
        our_labels = {visible for visible, _ in LABELS.values()}
        if foreign := [item.name for item in schema if our_labels.isdisjoint(item.labels)]:
            leaves_out.append(f"constraints and indexes on other labels ({', '.join(foreign)})")
        schema = [item for item in schema if item.name not in foreign]
    database = dump.store_record(connection).element
    header = archive.Header(generations, database, is_complete, [item.statement for item in schema], leaves_out)
    groups = [(place, dump.elements_of(connection, one)) for place, one in enumerate(generations)]
    numbers: dict[str, int] = {}
    link_count = 0
    with (
        session.writer.progress.step("Backing up") as advance,
        saving(path, 0o600) as file,
        gzip.GzipFile("", "wb", 1, file) as packed,
    ):

        def put(row: Any) -> None:
            packed.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))
            advance(1)

        put(header.as_row())
        for place, elements in [*groups, (archive.USERS_OWN, users_own)]:
            for node in nodes.read_exactly(connection, elements):
                numbers[node.element] = len(numbers)
                origin = [node.element] if place == archive.USERS_OWN else []
                put(["node", place, node.labels, values.encode(node.properties), *origin])
        for link in nodes.links_from(connection, numbers):
            if link.end in numbers:
                link_count += 1
                put(["link", numbers[link.start], link.type, numbers[link.end], values.encode(link.properties)])
    return BackupReport(str(path), contents(header, len(users_own)), leaves_out, len(numbers), link_count)


def contents(header: archive.Header, users_nodes: int) -> list[str]:
    holds = archive.titles(header.generations)
    if users_nodes:
        holds.append(f"your own nodes ({users_nodes:,})")
    if header.schema:
        holds.append(f"your constraints and indexes ({len(header.schema):,})")
    return holds
