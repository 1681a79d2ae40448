"""The nodes that record the stored format, and each generation with its state."""

from collections.abc import Iterable

from ontokin.errors import ChangedError, StoreError
from ontokin.schema.graph import FORMAT_VERSION, State
from ontokin.schema.records import Generation
from ontokin.store.connection import Connection, Transaction

_ESSENTIALS = {"name", "token", "slot", "state", "conventions"}


def stored_format(connection: Connection) -> int | None:
    """None if ontokin has never written to this database. Raises StoreError for a later release's format."""
    versions: list[int] = [version for (version,) in connection.read("MATCH (s:OntokinStore) RETURN s.format")]
    if versions and versions[0] not in range(1, FORMAT_VERSION + 1):
        raise StoreError(
            f"This database has ontokin's format {versions[0]}, and this release reads up to format {FORMAT_VERSION}.",
            "Upgrade ontokin. Nothing was changed.",
        )
    return versions[0] if versions else None


def read_all(connection: Connection) -> list[Generation]:
    """A read beside a commit may find a record half made or half deleted. Neither is live."""
    rows = connection.read("MATCH (g:OntokinSource) RETURN properties(g) ORDER BY g.name, g.token")
    return [Generation.from_properties(record) for (record,) in rows if record.keys() >= _ESSENTIALS]


def check_unchanged(connection: Connection, generations: Iterable[Generation]) -> None:
    """Raises ChangedError if a command has changed any of these, or is in the middle of a change."""
    rows = connection.read("MATCH (g:OntokinSource) RETURN g.token, g.state")
    live = {token for token, state in rows if state == State.LIVE}
    half_changed = any(state in (State.ARRIVING, State.LEAVING) for _, state in rows)
    for generation in generations:
        if half_changed or generation.token not in live:
            raise ChangedError(f"{generation.name!r} changed while it was being read.", "Run the command again.")


def set_state(tx: Transaction, generation: Generation, state: State, before: tuple[State, ...]) -> None:
    query = "MATCH (g:OntokinSource {token: $token}) WHERE g.state IN $before SET g.state = $state RETURN 1"
    if not tx.run(query, token=generation.token, before=list(map(str, before)), state=str(state)).single():
        raise interrupted(generation)


def interrupted(generation: Generation) -> StoreError:
    return StoreError(
        f"The change to {generation.name!r} was interrupted, and what was stored before is unchanged.",
        "Run it again.",
    )
