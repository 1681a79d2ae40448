"""Restoring the nodes that users made: none twice, each as it was, and none that the backup has no say over."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from ontokin.backups import matching
from ontokin.backups.archive import Header, SavedLink, SavedNode
from ontokin.catalog.session import WriteSession
from ontokin.errors import WouldLoseDataError
from ontokin.schema.graph import STAGED, Holding
from ontokin.store import concepts, dump, nodes, values
from ontokin.store.nodes import Node
from ontokin.store.pending import Change


def rewrite(change: Change, present: Node, saved: SavedNode) -> None:
    """The labels come off meanwhile, since two nodes may have swapped a value that a constraint keeps unique."""
    labels = [label for label in present.labels if not label.startswith("Ontokin")]
    change.remove_labels(present.element, present.properties.get("id"), labels)
    change.replace_node(present.element, present.properties.get("id"), values.decode(saved.properties))
    change.add_labels(present.element, saved.properties.get("id"), saved.labels)


class UsersNodes:
    def __init__(self, session: WriteSession, change: Change, header: Header, replaces: bool) -> None:
        self._connection, self._change = session.writer.connection, change
        self._live, self._header, self._replaces = session.live, header, replaces
        self._record = dump.store_record(self._connection)
        # Only then is a node that the backup lacks known to have been made since.
        self.owns_all = replaces and header.is_complete and header.database == self._record.element
        self.saved: dict[int, SavedNode] = {}  # by position in the backup
        self.matched: set[str] = set()
        self.deleted: set[str] = set()
        self.reverted = 0

    def restore(self, elements: list[str], replaced: set[str], saved_links: Callable[[], Iterable[SavedLink]]) -> None:
        """Fills in the element ids of the saved nodes. `replaced` are the present nodes of the replaced generations."""
        record = self._record.properties
        restored_as = dict(zip(record.get("restored_from", ()), record.get("restored_as", ()), strict=True))
        present = self._candidates()
        is_format_1 = self._header.database is None
        neighbours = self._neighbours(elements, present, replaced, saved_links()) if is_format_1 and present else None
        matched = matching.match(self.saved, present, restored_as, dump.unique_keys(self._connection), neighbours)
        self.matched = set(matched.values())
        for position, element in matched.items():
            elements[position], saved = element, self.saved[position]
            if (set(saved.labels), saved.properties) != (set(present[element].labels), present[element].properties):
                self._revert(present[element], saved)
        missing = {position: saved for position, saved in self.saved.items() if position not in matched}
        rows = [(saved.labels, values.decode(saved.properties)) for saved in missing.values()]
        for position, element in zip(missing, self._change.create_nodes(STAGED, rows), strict=True):
            elements[position] = element
        self.deleted = self._made_since(present.keys() - self.matched)
        for element in self.deleted:
            self._change.delete_node(element, None)
        if news := {one.origin: elements[place] for place, one in self.saved.items() if one.origin != elements[place]}:
            restored_as |= news
            memory = {"restored_from": list(restored_as), "restored_as": list(restored_as.values())}
            self._change.update_node(self._record.element, None, memory)

    def _candidates(self) -> dict[str, Node]:
        """With encoded properties, as the saved ones have."""
        if not self.saved:
            return {}
        labels = sorted({label for saved in self.saved.values() for label in saved.labels})
        unlabelled = not all(saved.labels for saved in self.saved.values())
        found = nodes.read_exactly(self._connection, dump.users_elements_like(self._connection, labels, unlabelled))
        return {node.element: node._replace(properties=values.encode(node.properties)) for node in found}

    def _revert(self, present: Node, saved: SavedNode) -> None:
        if not self._replaces:
            raise WouldLoseDataError(
                f"The server has another version of a node in the backup, with the labels {saved.labels}.",
                "Nothing was changed. Add --replace to replace it.",
            )
        self.reverted += 1
        rewrite(self._change, present, saved)

    def _made_since(self, unmatched: set[str]) -> set[str]:
        """Concepts that have joined a replaced source and, in the backup's own database, other new nodes.

        Those are the ones that have a label of the saved nodes, or are linked to what the backup holds. What is
        linked to a source, set or collection that the backup lacks stays with that.
        """
        connection, saved_keys = self._connection, {generation.key for generation in self._header.generations}
        replaced = [generation for generation in self._live.values() if generation.key in saved_keys]
        sources = (one for one in replaced if one.holding == Holding.SOURCE and self._header.database)
        joined = {element for source in sources for _, element in concepts.users_own(connection, source)}
        if not self.owns_all:
            return joined - self.matched
        attached = {element for one in replaced for element in dump.users_neighbours_of(connection, one)}
        others = (generation for generation in self._live.values() if generation.key not in saved_keys)
        staying = {element for one in others for element in dump.users_neighbours_of(connection, one)} - joined
        return (
            self._reach(unmatched | attached | self.matched, set()) - self.matched - self._reach(staying, self.matched)
        )

    def _reach(self, start: set[str], bounds: set[str]) -> set[str]:
        """These and all the users' nodes that links lead to from them, without passing `bounds`."""
        reached, frontier = set(start), start - bounds
        while frontier:
            frontier = set(dump.users_neighbours(self._connection, list(frontier))) - reached - bounds
            reached |= frontier
        return reached

    def _neighbours(
        self, elements: list[str], present: dict[str, Node], replaced: set[str], saved_links: Iterable[SavedLink]
    ) -> dict[int | str, frozenset[Hashable]]:
        found: defaultdict[int | str, set[Hashable]] = defaultdict(set)
        for row in saved_links:
            for own, other in ((row.start, row.end), (row.end, row.start)):
                if own in self.saved and elements[other] in replaced:
                    found[own].add((row.type, elements[other]))
        for link in (*nodes.links_from(self._connection, present), *nodes.links_to(self._connection, present)):
            for element, end in ((link.start, link.end), (link.end, link.start)):
                if element in present and end in replaced:
                    found[element].add((link.type, end))
        return {name: frozenset(links) for name, links in found.items()}
