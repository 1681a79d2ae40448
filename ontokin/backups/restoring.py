"""Restoring a backup in place: only what differs from it is written, in one change."""

import os
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from ontokin.backups import archive, saving
from ontokin.backups.archive import Header, SavedLink, SavedNode
from ontokin.backups.matching import digest, fingerprint
from ontokin.backups.users_nodes import UsersNodes, rewrite
from ontokin.catalog.session import WriteSession
from ontokin.catalog.sources import Catalog
from ontokin.collector import collector_paused
from ontokin.errors import BadInputError, WouldLoseDataError
from ontokin.schema.graph import ANNOTATED_WITH, BASELINE, IMPORTED, RESOURCE, Holding
from ontokin.schema.records import Generation, Live, now
from ontokin.schema.results import RestoreReport
from ontokin.store import derived, dump, nodes, values
from ontokin.store.nodes import Link, Node
from ontokin.store.pending import Change

_NODES_AT_ONCE = 10_000


class _Present(NamedTuple):
    node: Node  # with no properties but its id, to save memory
    fingerprint: int


def restore(catalog: Catalog, path: Path, replaces: bool) -> RestoreReport:
    header = archive.read_header(path)
    with catalog.writing() as session:
        _check_room(header.generations, session.live, replaces)
        restoration = _Restoration(session, header, replaces)
        with catalog.progress.step("Restoring"):
            restoration.stage(path)
        users, safety_copy = restoration.users, None
        if users.reverted or users.deleted:
            name = f"before-restore-{now().replace(':', '')}-{os.urandom(2).hex()}.ontokin"
            safety_copy = saving.write(session, catalog.home / "backups" / name, catalog.database.private).file
        with catalog.progress.step("Switching over"):
            restoration.change.commit()
        for generation in session.live.values():  # users' own concepts may have changed in any source
            session.invalidate(generation)
    return RestoreReport(
        file=str(path),
        holds=saving.contents(header, len(users.saved)),
        leaves_out=header.leaves_out,
        nodes=len(restoration.elements),
        relationships=restoration.link_count,
        reverted=users.reverted,
        deleted=len(users.deleted),
        safety_copy=safety_copy,
    )


class _Restoration:
    def __init__(self, session: WriteSession, header: Header, replaces: bool) -> None:
        self._session, self._header, self._replaces = session, header, replaces
        self._connection = session.writer.connection
        self.change = Change(session.writer, session.live, "the restored data")
        self.users = UsersNodes(session, self.change, header, replaces)
        self.elements: list[str] = []  # of the saved nodes, by position
        self.link_count = 0
        self._targets = [self._target_of(saved) for saved in header.generations]
        self._created: set[str] = set()
        self._present: defaultdict[Hashable, list[_Present]] = defaultdict(list)
        self._replaced: set[str] = set()  # all the nodes that the replaced generations have now

    def stage(self, path: Path) -> None:
        self._read_present_nodes()
        rows, first_links = archive.read_rows(path), list[SavedLink]()
        while not first_links and (part := list(islice(rows, _NODES_AT_ONCE))):
            self._add_nodes([row for row in part if isinstance(row, SavedNode)])
            first_links = [row for row in part if isinstance(row, SavedLink)]
        self.users.restore(self.elements, self._replaced, lambda: _links_in(archive.read_rows(path)))
        later = [present.node for twins in self._present.values() for present in twins]
        self._restore_links(chain(first_links, _links_in(rows)), later)
        for node in later:
            self.change.delete_node(node.element, node.properties["id"])
        for statement in self._header.schema:
            self.change.create_schema(statement)

    def _target_of(self, saved: Generation) -> Generation:
        """The record that a saved generation gets here. It keeps the slot of the one that it replaces."""
        earlier = self._session.live.get(saved.key)
        place = earlier.successor() if earlier else self._session.live.begin(Holding(saved.holding), saved.name)
        sources = {one.name for one in self._header.generations if one.holding == Holding.SOURCE}
        tagged_with = [name for name in saved.tagged_with if name in sources]
        target = replace(saved, token=place.token, slot=place.slot, tagged_with=tagged_with)
        self.change.put_record(earlier, target)
        return target

    @collector_paused()
    def _read_present_nodes(self) -> None:
        for place, target in enumerate(self._targets):
            for node in nodes.read_exactly(self._connection, dump.elements_of(self._connection, target)):
                properties = values.encode(node.properties)
                slim = node._replace(properties={"id": node.properties.get("id")})
                key = place, _kind_of(node.labels, target), digest(properties.get("id"))
                self._present[key].append(_Present(slim, fingerprint(node.labels, properties)))
                self._replaced.add(node.element)

    def _add_nodes(self, rows: list[SavedNode]) -> None:
        missing: defaultdict[str, dict[int, SavedNode]] = defaultdict(dict)
        for row in rows:
            position = len(self.elements)
            self.elements.append("")
            if row.generation == archive.USERS_OWN:
                self.users.saved[position] = row
                continue
            saved, target = self._header.generations[row.generation], self._targets[row.generation]
            row = row._replace(labels=[target.label if label == saved.label else label for label in row.labels])
            kind = _kind_of(row.labels, target)
            twins = self._present.get((row.generation, kind, digest(row.properties.get("id"))))
            if not twins:
                missing[kind][position] = row
                continue
            present = twins.pop()
            self.elements[position] = present.node.element
            if present.fingerprint != fingerprint(row.labels, row.properties):
                rewrite(self.change, present.node, row)
        for kind, some in missing.items():
            made = self.change.create_nodes(
                kind, [(row.labels, values.decode(row.properties)) for row in some.values()]
            )
            self._created.update(made)
            for position, element in zip(some, made, strict=True):
                self.elements[position] = element

    def _restore_links(self, saved: Iterable[SavedLink], later: list[Node]) -> None:
        """Between the nodes that the backup holds, links are as they were. Those to other nodes stay."""
        users = self.users
        held = self._replaced | users.matched | users.deleted
        present: defaultdict[tuple[str, str, str], list[tuple[int, str]]] = defaultdict(list)
        with collector_paused():
            for link in nodes.links_from(self._connection, held):
                if link.end in held:
                    present[link[1:4]].append((digest(values.encode(link.properties)), link.element))
                elif link.start in self._replaced and _is_ours_to_another_source(link):
                    self.change.delete_link(link)
        stated = set()

        def between_new_nodes() -> Iterator[tuple[str, str, str, dict[str, object]]]:
            for row in saved:
                self.link_count += 1
                start, link_type, end = ends = self.elements[row.start], row.type, self.elements[row.end]
                if start in self._created and end in self._created:
                    yield start, link_type, end, values.decode(row.properties)
                    continue
                if start in users.matched and end in users.matched:
                    stated.add(ends)
                twins, wanted = present.get(ends, []), digest(row.properties)
                if twin := next((one for one in twins if one[0] == wanted), None):
                    twins.remove(twin)
                else:
                    self.change.create_link(start, link_type, end, values.decode(row.properties))

        self.change.create_hidden_links(between_new_nodes())
        for ends, surplus in present.items():
            # In another database, what joins two of its users' nodes may have been there all along.
            is_theirs = not users.owns_all and {ends[0], ends[2]} <= users.matched and ends not in stated
            if self._replaces and not is_theirs:
                for _, element in surplus:
                    self.change.delete_link(Link(element, *ends, {}))
        # A concept or profile that other nodes link to stays as obsolete, which a document can't.
        documents = [node.element for node in later if "OntokinDocument" in node.labels]
        for link in (*nodes.links_from(self._connection, documents), *nodes.links_to(self._connection, documents)):
            if not {link.start, link.end} <= held:
                self.change.delete_link(link)


def _is_ours_to_another_source(link: Link) -> bool:
    """Of a link from a restored document or profile, to a node that the backup lacks."""
    return derived.is_untouched(link) or (link.type, link.properties) == (ANNOTATED_WITH, {IMPORTED: True})


def _links_in(rows: Iterator[SavedNode | SavedLink]) -> Iterator[SavedLink]:
    return (row for row in rows if isinstance(row, SavedLink))


def _kind_of(labels: list[str], generation: Generation) -> str:
    """The label that tells what a node of ours is."""
    return next((label for label in (RESOURCE, BASELINE) if label in labels), generation.permanent)


def _check_room(saved: list[Generation], live: Live, replaces: bool) -> None:
    clashing = [generation for generation in saved if generation.key in live]
    if clashing and not replaces:
        raise WouldLoseDataError(
            f"The server already has: {', '.join(archive.titles(clashing))}.", "Add --replace to replace them."
        )
    sources = {generation.name for generation in clashing if generation.holding == Holding.SOURCE}
    kept = (one for one in live.values() if all(one.key != other.key for other in saved))
    if linked := [one for one in kept if not sources.isdisjoint((one.source, *one.tagged_with))]:
        raise BadInputError(
            f"The backup lacks {', '.join(archive.titles(linked))}, which is linked to a source that it would replace.",
            "Remove that first, or restore into another server.",
        )
