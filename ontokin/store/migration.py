"""Bringing a database of an earlier format up to date, before the first write.

Format 2 adds baselines and changes in place. A source of format 1 is valid as it is, and gets its baseline with its
next import. What format 2 can't finish is a replacement that a release of format 1 was killed in the middle of.
"""

from ontokin.schema.graph import FORMAT_VERSION, Holding, State
from ontokin.schema.records import Generation, Live
from ontokin.store import generations, nodes, pending, records
from ontokin.store.writer import Writer


def upgrade(writer: Writer) -> None:
    """Needs the writer's lock. If it is killed, the next write starts it again."""
    if records.stored_format(writer.connection) == FORMAT_VERSION:
        return
    found = records.read_all(writer.connection)
    for generation in found:
        if generation.holding == Holding.CHANGE and generation.is_switching:
            pending.finish(writer, generation)
    slots = Live.of(found)
    arriving = {one.key: one for one in found if one.state == State.ARRIVING}
    for old in found:
        if old.state == State.LEAVING and old.key in arriving:
            _move_links(writer, slots, old, arriving[old.key])
    # Format 1 removed a source's profile sets after the source, in a step of their own.
    live = generations.tidy(writer)
    if orphans := [one for one in live.values() if one.source and (Holding.SOURCE, one.source) not in live]:
        generations.switch(writer, leaving=orphans)
    writer.write("MATCH (s:OntokinStore) SET s.format = $format", format=FORMAT_VERSION)


def _move_links(writer: Writer, slots: Live, old: Generation, new: Generation) -> None:
    """Users' links go to the node with the same id. Format 1 had written all the others before it switched."""
    connection = writer.connection
    new_elements = dict(nodes.list_ids(connection, new, new.permanent))
    heirs = {
        element: new_elements[node_id]
        for node_id, element in nodes.list_ids(connection, old, old.permanent)
        if node_id in new_elements
    }
    links = {link.element: link for link in (*nodes.links_from(connection, heirs), *nodes.links_to(connection, heirs))}
    change = pending.Change(writer, slots, old.name)
    for link in links.values():
        if link.properties.get("imported") is not True:
            change.delete_link(link)
            start, end = heirs.get(link.start, link.start), heirs.get(link.end, link.end)
            change.create_link(start, link.type, end, link.properties)
    change.commit()
