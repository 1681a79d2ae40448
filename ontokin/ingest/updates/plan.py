"""The writes that bring stored nodes from one release to the next."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from ontokin.errors import BadInputError, WouldLoseDataError
from ontokin.ingest.updates.stored import Stored
from ontokin.schema.records import DERIVED_PROPERTIES, Properties
from ontokin.schema.releases import Release
from ontokin.schema.results import Clash
from ontokin.store import baselines
from ontokin.store.nodes import Link
from ontokin.store.pending import Change

_CLASHES_SHOWN = 10


@dataclass(frozen=True)
class Policy:
    prefer: str | None = None  # the side that wins a clash; with none, a clash stops the import
    discard_edits: bool = False
    force: bool = False

    def __post_init__(self) -> None:
        if self.prefer not in (None, "file", "mine"):
            raise BadInputError(f"Can't prefer {self.prefer!r}.", "Choose file or mine.")
        if self.discard_edits and self.prefer == "mine":
            raise BadInputError("--discard-edits and --prefer mine contradict each other.", "Give one of them.")

    @property
    def file_wins(self) -> bool:
        return self.discard_edits or self.prefer == "file"


class NewLink(NamedTuple):
    start: str
    type: str
    end: str
    properties: Properties


@dataclass
class Plan:
    """A node is named by its reference: its element id or, until it is created, a stand-in made from its id."""

    stored: Stored
    baseline: Release  # to be recorded for the next import
    is_guessed: bool  # the last import recorded no baseline
    baseline_changed: bool = False
    created: dict[str, Properties] = field(default_factory=dict)
    updates: defaultdict[str, Properties] = field(default_factory=lambda: defaultdict(dict))
    unedited: dict[str, Properties] = field(default_factory=dict)  # imported values that `updates` replace
    added_labels: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    removed_labels: dict[str, set[str]] = field(default_factory=dict)
    deleted: list[str] = field(default_factory=list)
    new_links: list[NewLink] = field(default_factory=list)
    link_updates: dict[str, tuple[Link, Properties]] = field(default_factory=dict)
    deleted_links: dict[str, Link] = field(default_factory=dict)
    links_moved: int = 0
    kept: list[str] = field(default_factory=list)  # ids of dropped nodes that stay for what is attached to them
    clashes: list[Clash] = field(default_factory=list)

    @property
    def changes_nodes(self) -> bool:
        parts = (self.created, self.updates, self.added_labels, self.deleted)
        return any(parts) or any((self.new_links, self.link_updates, self.deleted_links))

    def reference(self, node_id: str) -> str | None:
        """None for a node that neither exists nor will."""
        if element := self.stored.elements.get(node_id):
            return element
        return _stand_in(node_id) if _stand_in(node_id) in self.created else None

    def id_of(self, reference: str) -> str | None:
        """None for a node of another kind."""
        return self.created[reference]["id"] if reference in self.created else self.stored.ids.get(reference)

    def create(self, node_id: str, properties: Properties) -> None:
        self.created[_stand_in(node_id)] = dict(properties)

    def update(self, reference: str, properties: Properties) -> None:
        if reference in self.created:
            self.created[reference].update(properties)
        elif properties:
            self.updates[reference].update(properties)

    def refusal(self) -> WouldLoseDataError:
        """For clashes that the user hasn't settled."""
        name, count = self.stored.generation.name, len(self.clashes)
        lines = [
            f"  {one.id}, {one.what}: stored {one.stored}, in the file {one.file}"
            for one in self.clashes[:_CLASHES_SHOWN]
        ]
        if count > len(lines):
            lines.append(f"  and {count - len(lines):,} more")
        if self.is_guessed:
            cause = (
                f"{name!r} was stored by a release of ontokin that kept no record of its imports, so these differences"
                " may be the file's changes or your own edits:"
            )
        else:
            cause = f"The file changes what you have also changed in {name!r}:"
        remedy = "Nothing was changed. Add --prefer file to take the file's values, or --prefer mine to keep yours."
        return WouldLoseDataError("\n".join([cause, *lines]), remedy)

    def stage(self, change: Change, labels: list[str]) -> dict[str, str]:
        """`labels` are those of a new node. Returns the element id behind each stand-in."""
        stored = self.stored
        nodes = [({*labels, *self.added_labels.get(new, ())}, properties) for new, properties in self.created.items()]
        made = dict(zip(self.created, change.create_nodes(stored.label, nodes), strict=True))
        for element, properties in self.updates.items():
            before = self.unedited.get(element, {})
            if before:
                after = {key: properties[key] for key in before}
                change.update_unless_edited(element, self._stored_id(element), before, after)
            if others := {key: value for key, value in properties.items() if key not in before}:
                change.update_node(element, self._stored_id(element), others)
        for element, added in self.added_labels.items():
            if element not in made:
                change.add_labels(element, self._stored_id(element), added)
        for element, removed in self.removed_labels.items():
            change.remove_labels(element, self._stored_id(element), removed)
        for element in self.deleted:
            node = stored.nodes[stored.ids[element]]
            change.delete_node(element, self._stored_id(element), {*node.properties, *node.labels, *DERIVED_PROPERTIES})
        for link in self.deleted_links.values():
            change.delete_link(link)
        for link, properties in self.link_updates.values():
            change.update_link(link, properties)
        for start, link_type, end, properties in self.new_links:
            change.create_link(made.get(start, start), link_type, made.get(end, end), properties)
        if self.baseline_changed:
            baselines.replace(stored.connection, change, stored.generation, stored.label, self.baseline)
        return made

    def _stored_id(self, element: str) -> str | None:
        """A user's own node may have a number for its id, which the store would not find under its text."""
        node_id = self.stored.ids.get(element)
        return None if node_id in self.stored.users_own else node_id


def _stand_in(node_id: str) -> str:
    return f"new {node_id}"
