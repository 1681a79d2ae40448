"""The stored side of a comparison: a generation's nodes by id, read only as they are needed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from ontokin.schema.graph import IMPORTED, EdgeKind
from ontokin.schema.records import CONCEPT_FIELDS, Generation
from ontokin.schema.releases import Entry, LinkKey, Release, link_key
from ontokin.store import baselines, nodes
from ontokin.store.connection import Connection
from ontokin.store.nodes import Link, Node


class Stored:
    def __init__(
        self,
        connection: Connection,
        generation: Generation,
        label: str,
        users_own: Iterable[list[str]] = (),
        link_ends: Mapping[str, str] | None = None,
    ) -> None:
        """`label` chooses the nodes. `users_own` and `link_ends` give element ids by id.

        `users_own` are nodes that users added, which a file may name too. Without `link_ends`, a file's links end at
        these nodes themselves.
        """
        self.connection = connection
        self.generation = generation
        self.label = label
        self.elements = dict(nodes.list_ids(connection, generation, label))
        own = {node_id: element for node_id, element in users_own if node_id not in self.elements}
        self.users_own = frozenset(own)
        self.elements |= own
        self.ids = {element: node_id for node_id, element in self.elements.items()}
        self.link_ends = link_ends
        self._end_ids = self.ids if link_ends is None else {element: end for end, element in link_ends.items()}
        self.nodes: dict[str, Node] = {}
        self.links_from: defaultdict[str, list[Link]] = defaultdict(list)

    def load(self, ids: Iterable[str]) -> None:
        """Reads those nodes that exist, with their outgoing links."""
        wanted = {self.elements[node_id] for node_id in ids if node_id in self.elements and node_id not in self.nodes}
        self.nodes.update((self.ids[node.element], node) for node in nodes.read(self.connection, wanted))
        for link in nodes.links_from(self.connection, wanted):
            self.links_from[self.ids[link.start]].append(link)

    def key_of(self, link: Link) -> LinkKey | None:
        """None for a link that no file of this kind could state."""
        end = self._end_ids.get(link.end)
        return None if end is None else link_key(link.type, end, link.properties)

    def baseline(self, release: Release) -> tuple[Release, bool]:
        """What the last import wrote, and whether that is only a guess. `release` helps to make one."""
        recorded = baselines.read(self.connection, self.generation, self.label)
        if recorded is None:
            return self._guess_baseline(release), True
        return recorded, False

    def _guess_baseline(self, release: Release) -> Release:
        """For format 1, which recorded none: what is stored, less what a file like `release` can't have written."""
        node_keys, link_keys, link_types = set(CONCEPT_FIELDS), {"kind", "predicate"}, set()
        for node_id in release:
            entry = release[node_id]
            node_keys.update(entry.properties)
            for (link_type, _, _), properties in entry.links.items():
                link_keys.update(properties)
                link_types.add((link_type, properties.get("kind")))
        self.load(self.elements)
        guessed, edge_kinds = Release(), list(EdgeKind)
        for node_id in self.elements:
            if node_id not in self.nodes or node_id in self.users_own:
                continue
            links = {}
            for link in self.links_from[node_id]:
                key, kind = self.key_of(link), link.properties.get("kind")
                is_like_ours = kind in edge_kinds or (kind is None and (link.type, None) in link_types)
                if key and link.properties.get(IMPORTED) is True and is_like_ours:
                    links[key] = {name: value for name, value in link.properties.items() if name in link_keys}
            properties = {name: value for name, value in self.nodes[node_id].properties.items() if name in node_keys}
            guessed[node_id] = Entry(properties, links)
        return guessed
