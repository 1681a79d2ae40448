"""Which sources, profile sets and collections are live."""

from contextlib import suppress
from typing import NamedTuple

from ontokin.catalog.cache import IndexCache
from ontokin.errors import UnknownSourceError
from ontokin.schema.graph import Holding
from ontokin.schema.records import Generation, Live
from ontokin.store.changes import ChangeDetector
from ontokin.store.database import Database
from ontokin.store.home import NEVER_STARTED

_FILE = "sources.json"
_MAKERS = {
    Holding.SOURCE: "import FILE",
    Holding.PROFILES: "profiles add FILE --name NAME",
    Holding.COLLECTION: "docs add PATH --collection NAME",
}


class Listing(NamedTuple):
    version: str
    live: Live
    half_changed: bool = False  # a change that takes several transactions has begun, and must end before any read
    has_leftovers: bool = False  # a write is under way, or an interrupted one left nodes that no query sees

    def tokens(self) -> set[str]:
        return {generation.token for generation in self.live.values()}


def saved(cache: IndexCache, version: str) -> Listing | None:
    """Needs no server."""
    if version == NEVER_STARTED:
        return Listing(version, Live())
    with suppress(TypeError, KeyError, ValueError):
        found = cache.read_json(_FILE)
        if found["version"] == version:
            return Listing(version, Live.of(map(Generation.from_properties, found["live"])))
    return None


def read(database: Database, changes: ChangeDetector, cache: IndexCache, earlier: Listing) -> Listing:
    from ontokin.store import records

    connection = database.connect()
    version = changes.settled_version()
    ready, listing = records.stored_format(connection) is not None, earlier
    while True:
        found = records.read_all(connection) if ready else []
        earlier, listing = listing, Listing(version, Live.of(found))
        if listing.tokens() == earlier.tokens():
            break
        changes.await_commits()  # a commit shows in one record, then in another, then in the labels
    if len(listing.live) < len(found):
        return listing._replace(half_changed=any(one.is_switching for one in found), has_leftovers=True)
    cache.write_json(_FILE, {"version": version, "live": [generation.properties() for generation in found]})
    return listing


def choose(known: dict[str, Generation], name: str | None, holding: Holding) -> Generation:
    """With no name, the only one."""
    if name in known or (name is None and len(known) == 1):
        return known[name or next(iter(known))]
    remedy = f"Name one of: {', '.join(known)}." if known else f"Make one with `ontokin {_MAKERS[holding]}`."
    if name is None:
        raise UnknownSourceError(f"There are several {holding}s." if known else f"There is no {holding} yet.", remedy)
    raise UnknownSourceError(f"There is no {holding} named {name!r}.", remedy)
