"""Telling the user when a write is held up by another client's open transaction."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ontokin.errors import StoreError
from ontokin.progress import Progress
from ontokin.store.connection import Connection

_SECONDS_BETWEEN_LOOKS = 1.0
# Every user may see their own transactions, and the status of a blocked one names what blocks it.
_TRANSACTIONS = "SHOW TRANSACTIONS YIELD transactionId, status, metaData, username, clientAddress"


@contextmanager
def reporting_waits(connection: Connection, progress: Progress, session_id: str) -> Iterator[None]:
    """Watches the transactions whose metadata has this `ontokin_session`."""
    done = threading.Event()

    def watch() -> None:
        earlier, reported = set[str](), set[str]()
        while not done.wait(_SECONDS_BETWEEN_LOOKS):
            with suppress(StoreError):  # the write itself will fail, and say why
                notes = set(_notes(connection, session_id))
                for note in (notes & earlier) - reported:  # a wait of a moment needs no word
                    progress.note(note)
                    reported.add(note)
                earlier = notes

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join(_SECONDS_BETWEEN_LOOKS)


def _notes(connection: Connection, session_id: str) -> Iterator[str]:
    with connection.session() as session:
        transactions = {row["transactionId"]: row for row in session.run(_TRANSACTIONS)}
    own = {name: row for name, row in transactions.items() if row["metaData"].get("ontokin_session") == session_id}
    for row in own.values():
        if not row["status"].startswith("Blocked"):
            continue
        if row["metaData"].get("ontokin") == "writer":
            yield "Waiting for another ontokin command to finish writing."
            continue
        for name in set(re.findall(r"[\w.-]+-transaction-\d+", row["status"])) - own.keys():
            other = transactions.get(name)
            owner = f", which {other['username']} opened from {other['clientAddress']}" if other else ""
            yield (
                f"Waiting for another client's open transaction, {name}{owner}. Commit it or roll it back, or end it"
                f" with: ontokin cypher --write \"TERMINATE TRANSACTIONS '{name}'\""
            )
