"""Which sources, profile sets and collections are live."""

from contextlib import suppress
from typing import NamedTuple

from ontokin.catalog.shelf import Shelf
from ontokin.errors import UnknownSourceError
from ontokin.schema.graph import Holding
from ontokin.schema.records import Generation, Live
from ontokin.store.database import Database
from ontokin.store.home import NEVER_STARTED

_FILE = "sources.json"
_MAKERS = {
    Holding.SOURCE: "import FILE",
    Holding.PROFILES: "profiles add FILE --name NAME",
    Holding.COLLECTION: "docs add PATH --collection NAME",
}


class Listing(NamedTuple):
    stamp: str
    live: Live
    needs_tidying: bool = False  # a switch is under way, or an interrupted write left something

    def tokens(self) -> set[str]:
        return {generation.token for generation in self.live.values()}


def saved(shelf: Shelf, stamp: str) -> Listing | None:
    """Needs no server."""
    if stamp == NEVER_STARTED:
        return Listing(stamp, Live())
    with suppress(TypeError, KeyError, ValueError):
        found = shelf.read_json(_FILE)
        if found["stamp"] == stamp:
            return Listing(stamp, Live.of(map(Generation.from_properties, found["live"])))
    return None


def read(database: Database, shelf: Shelf, earlier: Listing) -> Listing:
    from ontokin.store import generations
    from ontokin.store.writer import another_writes, check_format

    connection = database.connect()
    stamp = database.settled_stamp()
    ready, listing = check_format(connection), earlier
    while True:
        found = generations.read_all(connection) if ready else []
        earlier, listing = listing, Listing(stamp, Live.of(found))
        if listing.tokens() == earlier.tokens():
            break
        database.await_commits()  # a switch shows in one record, then in the other, then in the labels
    if len(listing.live) < len(found):
        return listing._replace(needs_tidying=generations.is_switching(found) or not another_writes(connection))
    shelf.write_json(_FILE, {"stamp": stamp, "live": [generation.properties() for generation in found]})
    return listing


def choose(known: dict[str, Generation], name: str | None, holding: Holding) -> Generation:
    """With no name, the only one."""
    if name in known or (name is None and len(known) == 1):
        return known[name or next(iter(known))]
    remedy = f"Name one of: {', '.join(known)}." if known else f"Make one with `ontokin {_MAKERS[holding]}`."
    if name is None:
        raise UnknownSourceError(f"There are several {holding}s." if known else f"There is no {holding} yet.", remedy)
    raise UnknownSourceError(f"There is no {holding} named {name!r}.", remedy)
