"""Whole or nothing: switching from one generation to the next, and sweeping up."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from ontokin.errors import ChangedError
from ontokin.schema.graph import Holding, State
from ontokin.schema.records import Generation, Live
from ontokin.store import documents, links, vectors
from ontokin.store.connection import Connection, OutOfMemoryError, Transaction
from ontokin.store.staging import interrupted
from ontokin.store.writer import Writer

Outcome = TypeVar("Outcome")
# Label changes in one transaction: enough for WordNet to replace WordNet atomically on the default heap.
SWITCH_BATCH = 300_000
MERGE_BATCH = 10_000
SWEEP_BATCH = 20_000
_LABEL_CHANGES_A_LINK = 4
_ESSENTIALS = {"name", "token", "slot", "state", "conventions"}
_SWITCHING = (State.ARRIVING, State.LEAVING)
_MERGERS: dict[str, tuple[Holding, Callable[[Transaction, Generation, Generation, int], int]]] = {
    Holding.BATCH: (Holding.COLLECTION, documents.merge_some),
    Holding.VECTORS: (Holding.SOURCE, vectors.merge_some),
}


def read_all(connection: Connection) -> list[Generation]:
    """A read beside a commit may find a record half made or half deleted. Neither is live."""
    rows = connection.read("MATCH (g:OntokinSource) RETURN properties(g) ORDER BY g.name, g.token")
    return [Generation.from_properties(record) for (record,) in rows if record.keys() >= _ESSENTIALS]


def check_live(connection: Connection, generations: Iterable[Generation]) -> None:
    live = {token for (token,) in connection.read("MATCH (g:OntokinSource {state: 'live'}) RETURN g.token")}
    for generation in generations:
        if generation.token not in live:
            raise ChangedError(f"{generation.name!r} was replaced while it was being read.", "Run the command again.")


def is_switching(generations: list[Generation]) -> bool:
    return any(generation.state in _SWITCHING for generation in generations)


def switch(writer: Writer, old: Generation | None, new: Generation | None) -> links.Carried:
    """Moves the label that queries use. After the first commit there is no way back, and any command can finish."""
    steps = _in_steps(lambda size: writer.transact(partial(_switch_some, old=old, new=new, size=size)), SWITCH_BATCH)
    return sum(steps, links.Carried())


def merge(writer: Writer, batch: Generation, live: Live) -> None:
    """As `switch`, for staged documents that join a collection, or vectors that join a source."""
    holding, merge_some = _MERGERS[batch.holding]
    target = live[holding, batch.name]

    def step(tx: Transaction, size: int) -> tuple[bool, None]:
        _set_state(tx, batch, State.ARRIVING, (State.STAGING, State.ARRIVING))
        if done := merge_some(tx, batch, target, size) < size:
            _set_state(tx, batch, State.RETIRED, (State.ARRIVING,))
        return done, None

    if batch.model and batch.model != target.model:
        if batch.state == State.STAGING:
            decide(writer, [], [batch])
        vectors.drop_index(writer, target)  # it may have other dimensions, and a new one is quicker than updates
    _in_steps(lambda size: writer.transact(partial(step, size=size)), MERGE_BATCH)


def decide(writer: Writer, leaving: list[Generation], arriving: list[Generation]) -> None:
    """Commits to several switches at once. `tidy` carries them out."""

    def mark(tx: Transaction) -> None:
        for generation in leaving:
            _set_state(tx, generation, State.LEAVING, (State.LIVE,))
        for generation in arriving:
            _set_state(tx, generation, State.ARRIVING, (State.STAGING,))

    writer.transact(mark)


def tidy(writer: Writer) -> Live:
    """Finishes what an interrupted command left, and returns the live generations."""
    generations = read_all(writer.connection)
    for holding, name in {generation.key for generation in generations if generation.state in _SWITCHING}:
        with writer.progress.step(f"Finishing the change to {name}"):
            states = {generation.state: generation for generation in generations if generation.key == (holding, name)}
            if holding in _MERGERS:
                merge(writer, states[State.ARRIVING], Live.of(generations))
            else:
                switch(writer, states.get(State.LEAVING), states.get(State.ARRIVING))
        generations = read_all(writer.connection)
    live = Live.of(generations)
    for orphan in [one for one in live.values() if one.source and (Holding.SOURCE, one.source) not in live]:
        switch(writer, live.pop(orphan.key), None)  # profiles go with their source
    if len(live) < len(generations) or any(generation.model for generation in live.values()):
        vectors.align_indexes(writer, live)
    if len(live) < len(generations):
        with writer.progress.step("Sweeping up"):
            for generation in generations:
                if live.get(generation.key) is not generation:
                    _sweep(writer, generation)
    return live


def _in_steps(step: Callable[[int], tuple[bool, Outcome]], size: int) -> list[Outcome]:
    """Until a step says that it was the last. One that runs out of memory is tried at half the size."""
    outcomes, done = [], False
    while not done:
        try:
            done, outcome = step(size)
            outcomes.append(outcome)
        except OutOfMemoryError:
            if size == 1:
                raise
            size //= 2
    return outcomes


def _switch_some(
    tx: Transaction, old: Generation | None, new: Generation | None, size: int
) -> tuple[bool, links.Carried]:
    room, carried = size, links.Carried()
    if old:
        _set_state(tx, old, State.LEAVING, (State.LIVE, State.LEAVING))
        query = f"MATCH (c:{old.label}:{old.visible}) WITH c LIMIT $room REMOVE c:{old.visible}"
        room -= tx.run(query, room=room).consume().counters.labels_removed
    if new:
        _set_state(tx, new, State.ARRIVING, (State.STAGING, State.ARRIVING))
        query = f"""MATCH (c:{new.label}) WHERE c:{new.permanent} AND NOT c:{new.visible}
            WITH c LIMIT $room SET c:{new.visible}"""
        room -= tx.run(query, room=room).consume().counters.labels_added
    if room == 0:
        return False, carried
    if old:
        carried = links.carry(tx, old, new, limit := room // _LABEL_CHANGES_A_LINK + 1)
        if carried.kept + carried.dropped == limit:
            return False, carried
        _set_state(tx, old, State.RETIRED, (State.LEAVING,))
    if new:
        _set_state(tx, new, State.LIVE, (State.ARRIVING,))
    return True, carried


def _set_state(tx: Transaction, generation: Generation, state: State, before: tuple[State, ...]) -> None:
    query = "MATCH (g:OntokinSource {token: $token}) WHERE g.state IN $before SET g.state = $state RETURN 1"
    if not tx.run(query, token=generation.token, before=list(map(str, before)), state=str(state)).single():
        raise interrupted(generation)


def _sweep(writer: Writer, generation: Generation) -> None:
    record = "MATCH (g:OntokinSource {token: $token})"
    writer.write(f"{record} WHERE g.state <> 'retired' SET g.state = 'retired'", token=generation.token)

    def delete_some(pattern: str, deletion: str, size: int) -> tuple[bool, None]:
        query = f"{record} MATCH {pattern} WITH x LIMIT $size {deletion} x RETURN count(*)"
        return writer.write(query, token=generation.token, size=size)[0][0] < size, None

    # Relationships go first, so that a node with very many can't overflow a batch.
    _in_steps(partial(delete_some, f"(:{generation.label})-[x]-() WITH DISTINCT x", "DELETE"), SWEEP_BATCH)
    _in_steps(partial(delete_some, f"(x:{generation.label})", "DETACH DELETE"), SWEEP_BATCH)
    writer.write(f"{record} DELETE g", token=generation.token)
