"""Whole or nothing: switching from one generation of a source to the next, and sweeping up."""

from functools import partial

from ontokin.schema.graph import State
from ontokin.schema.records import Generation
from ontokin.store import links, vectors
from ontokin.store.connection import Connection, OutOfMemoryError, Transaction
from ontokin.store.staging import interrupted
from ontokin.store.writer import Writer

# Label changes in one transaction: enough for WordNet to replace WordNet atomically on the default heap.
SWITCH_BATCH = 300_000
SWEEP_BATCH = 20_000
_SWITCHING = (State.ARRIVING, State.LEAVING)


def read_all(connection: Connection) -> list[Generation]:
    query = "MATCH (g:OntokinSource) RETURN properties(g) ORDER BY g.name, g.token"
    rows = connection.read(query)
    # A read beside a switch may see one of its two records changed and not the other.
    while any(record["state"] != State.LIVE for (record,) in rows) and rows != (again := connection.read(query)):
        rows = again
    return [Generation.from_properties(record) for (record,) in rows]


def is_live(connection: Connection, generation: Generation) -> bool:
    return bool(
        connection.read("MATCH (:OntokinSource {token: $token, state: 'live'}) RETURN 1", token=generation.token)
    )


def is_switching(generations: list[Generation]) -> bool:
    return any(generation.state in _SWITCHING for generation in generations)


def switch(writer: Writer, old: Generation | None, new: Generation | None) -> links.Carried:
    """Moves the `Concept` label. After the first commit there is no way back, and any command can finish."""
    size = SWITCH_BATCH
    while True:
        try:
            carried = writer.transact(partial(_switch_some, old=old, new=new, size=size))
        except OutOfMemoryError:
            if size == 1:
                raise
            size //= 2
            continue
        if carried is not None:
            return carried


def tidy(writer: Writer) -> list[Generation]:
    """Finishes what an interrupted command left, and returns the live generations."""
    generations = read_all(writer.connection)
    for name in {generation.name for generation in generations if generation.state in _SWITCHING}:
        with writer.progress.step(f"Finishing the interrupted change to {name}"):
            states = {generation.state: generation for generation in generations if generation.name == name}
            switch(writer, states.get(State.LEAVING), states.get(State.ARRIVING))
        generations = read_all(writer.connection)
    live = [generation for generation in generations if generation.state == State.LIVE]
    if len(live) < len(generations):
        vectors.align_indexes(writer, live)
        with writer.progress.step("Sweeping up"):
            for generation in generations:
                if generation.state != State.LIVE:
                    _sweep(writer, generation)
    return live


def _switch_some(tx: Transaction, old: Generation | None, new: Generation | None, size: int) -> links.Carried | None:
    """None while labels are left to move."""
    room = size
    if old:
        _set_state(tx, old, State.LEAVING, (State.LIVE, State.LEAVING))
        query = f"MATCH (c:{old.label}:Concept) WITH c LIMIT $room REMOVE c:Concept"
        room -= tx.run(query, room=room).consume().counters.labels_removed
    if new:
        _set_state(tx, new, State.ARRIVING, (State.STAGING, State.ARRIVING))
        query = f"MATCH (c:{new.label}) WHERE c:OntokinTerm AND NOT c:Concept WITH c LIMIT $room SET c:Concept"
        room -= tx.run(query, room=room).consume().counters.labels_added
    if room == 0:
        return None
    carried = links.carry(tx, old, new) if old else links.Carried()
    if old:
        _set_state(tx, old, State.RETIRED, (State.LEAVING,))
    if new:
        _set_state(tx, new, State.LIVE, (State.ARRIVING,))
    return carried


def _set_state(tx: Transaction, generation: Generation, state: State, before: tuple[State, ...]) -> None:
    query = "MATCH (g:OntokinSource {token: $token}) WHERE g.state IN $before SET g.state = $state RETURN 1"
    if not tx.run(query, token=generation.token, before=list(map(str, before)), state=str(state)).single():
        raise interrupted(generation)


def _sweep(writer: Writer, generation: Generation) -> None:
    record = "MATCH (g:OntokinSource {token: $token})"
    writer.write(f"{record} WHERE g.state <> 'retired' SET g.state = 'retired'", token=generation.token)
    # Relationships go first, so that a node with very many can't overflow a batch.
    for pattern, deletion in (
        (f"(:{generation.label})-[x]->()", "DELETE"),
        (f"(x:{generation.label})", "DETACH DELETE"),
    ):
        query = f"{record} MATCH {pattern} WITH x LIMIT $size {deletion} x RETURN count(*)"
        size = SWEEP_BATCH
        while True:
            try:
                if writer.write(query, token=generation.token, size=size)[0][0] < size:
                    break
            except OutOfMemoryError:
                if size == 1:
                    raise
                size //= 2
    writer.write(f"{record} DELETE g", token=generation.token)
