"""Whole or nothing: showing a new generation, hiding an old one, merging a batch, and sweeping up."""

from collections.abc import Callable, Sequence
from functools import partial

from ontokin.schema.graph import Holding, State
from ontokin.schema.records import Generation, Live
from ontokin.store import documents, pending, vectors
from ontokin.store.connection import Transaction
from ontokin.store.records import read_all, set_state
from ontokin.store.writer import Writer, until_done

SWITCH_BATCH = 300_000  # label changes in one transaction, which the default heap has room for
MERGE_BATCH = 10_000
SWEEP_BATCH = 20_000
_MERGERS: dict[str, tuple[Holding, Callable[[Transaction, Generation, Generation, int], int]]] = {
    Holding.BATCH: (Holding.COLLECTION, documents.merge_some),
    Holding.VECTORS: (Holding.SOURCE, vectors.merge_some),
}


def switch(writer: Writer, leaving: Sequence[Generation] = (), arriving: Sequence[Generation] = ()) -> None:
    """Takes the label that queries use from some generations, and gives it to others.

    After the first commit there is no way back, and any command can finish.
    """
    step = partial(_switch_some, leaving=leaving, arriving=arriving)
    until_done(lambda size: writer.transact(partial(step, size=size)), SWITCH_BATCH)


def merge(writer: Writer, batch: Generation, live: Live) -> None:
    """As `switch`, for staged documents that join a collection, or vectors that join a source."""
    holding, merge_some = _MERGERS[batch.holding]
    target = live[holding, batch.name]

    def decide(tx: Transaction) -> None:
        set_state(tx, batch, State.ARRIVING, (State.STAGING, State.ARRIVING))

    def step(tx: Transaction, size: int) -> bool:
        decide(tx)
        is_last = merge_some(tx, batch, target, size) < size
        if is_last:
            if batch.model:
                vectors.record_model(tx, target, batch)
            set_state(tx, batch, State.RETIRED, (State.ARRIVING,))
        return is_last

    if batch.model and batch.model != target.model:
        if batch.state == State.STAGING:
            writer.transact(decide)
        vectors.drop_index(writer, target)  # it may have other dimensions, and a new one is quicker than updates
    until_done(lambda size: writer.transact(partial(step, size=size)), MERGE_BATCH)


def note_import(writer: Writer, old: Generation, new: Generation) -> None:
    """For an import that changed nothing. The token stays, and with it every cache."""
    if (old.origin, old.imported_at) != (new.origin, new.imported_at):
        query = "MATCH (g:OntokinSource {token: $token}) SET g.origin = $origin, g.imported_at = $imported_at"
        writer.write(query, token=old.token, origin=new.origin, imported_at=new.imported_at)


def tidy(writer: Writer) -> Live:
    """Finishes what an interrupted command had decided, sweeps what it hadn't, and returns the live generations."""
    generations = read_all(writer.connection)
    if switching := [generation for generation in generations if generation.is_switching]:
        with writer.progress.step(f"Finishing the change to {switching[0].name}"):
            _finish(writer, switching, Live.of(generations))
        generations = read_all(writer.connection)
    live = Live.of(generation for generation in generations if generation.state == State.LIVE)
    leftovers = [generation for generation in generations if generation.state != State.LIVE]
    if leftovers:
        vectors.align_indexes(writer, live)
        with writer.progress.step("Sweeping up"):
            for generation in leftovers:
                _sweep(writer, generation)
    elif any(generation.model for generation in live.values()):
        vectors.align_indexes(writer, live)
    return live


def _finish(writer: Writer, switching: list[Generation], live: Live) -> None:
    leaving, arriving = [], []
    for generation in switching:
        if generation.holding == Holding.CHANGE:
            pending.finish(writer, generation)
        elif generation.holding in _MERGERS:
            merge(writer, generation, live)
        elif generation.state == State.LEAVING:
            leaving.append(generation)
        else:
            arriving.append(generation)
    if leaving or arriving:
        switch(writer, leaving, arriving)


def _switch_some(tx: Transaction, leaving: Sequence[Generation], arriving: Sequence[Generation], size: int) -> bool:
    room = size
    for old in leaving:
        set_state(tx, old, State.LEAVING, (State.LIVE, State.LEAVING))
        query = f"MATCH (c:{old.label}:{old.visible}) WITH c LIMIT $room REMOVE c:{old.visible}"
        room -= tx.run(query, room=room).consume().counters.labels_removed
    for new in arriving:
        set_state(tx, new, State.ARRIVING, (State.STAGING, State.ARRIVING))
        query = f"""MATCH (c:{new.label}) WHERE c:{new.permanent} AND NOT c:{new.visible}
            WITH c LIMIT $room SET c:{new.visible}"""
        room -= tx.run(query, room=room).consume().counters.labels_added
    if room == 0:
        return False
    for old in leaving:
        set_state(tx, old, State.RETIRED, (State.LEAVING,))
    for new in arriving:
        set_state(tx, new, State.LIVE, (State.ARRIVING,))
    return True


def _sweep(writer: Writer, generation: Generation) -> None:
    record = "MATCH (g:OntokinSource {token: $token})"
    if generation.state != State.RETIRED:
        writer.write(f"{record} WHERE g.state <> 'retired' SET g.state = 'retired'", token=generation.token)

    def delete_some(pattern: str, deletion: str, size: int) -> bool:
        query = f"{record} MATCH {pattern} WITH x LIMIT $size {deletion} x RETURN count(*)"
        deleted: int = writer.write(query, token=generation.token, size=size)[0][0]
        return deleted < size

    # Relationships go first, so that a node with very many can't overflow a batch.
    until_done(partial(delete_some, f"(:{generation.label})-[x]-() WITH DISTINCT x", "DELETE"), SWEEP_BATCH)
    until_done(partial(delete_some, f"(x:{generation.label})", "DETACH DELETE"), SWEEP_BATCH)
    writer.write(f"{record} DELETE g", token=generation.token)
