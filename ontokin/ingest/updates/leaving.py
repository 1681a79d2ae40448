"""What becomes of the nodes that a new release merges or drops, and of all that users attached to them."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from ontokin.ingest.updates.plan import NewLink, Plan
from ontokin.schema.graph import IMPORTED
from ontokin.schema.records import CONCEPT_FIELDS, DERIVED_PROPERTIES, Properties
from ontokin.schema.releases import Entry, Release
from ontokin.store import derived, nodes
from ontokin.store.nodes import Link, Node


def same_value(one: Any, other: Any) -> bool:
    """As far as a file can tell, which holds a user's point or bytes only as JSON."""
    return bool(one == other) or json.dumps(one, default=str) == json.dumps(other, default=str)


def settle(plan: Plan, baseline: Release, dropped: list[str], survivors: Mapping[str, str], discard: bool) -> None:
    """Runs once the plan has all the file's own changes. With `discard`, an edit is no reason to keep a node."""
    stored = plan.stored

    def is_ours(node_id: str) -> bool:
        return node_id in stored.nodes and node_id not in stored.users_own

    dropped = list(filter(is_ours, dropped))
    heirs = {
        stored.elements[merged]: heir
        for merged, survivor in survivors.items()
        if is_ours(merged) and (heir := plan.reference(survivor))
    }
    elements = {*heirs, *heirs.values(), *(stored.elements[node_id] for node_id in dropped)} - plan.created.keys()
    links = {link.element: link for link in nodes.links_to(stored.connection, sorted(elements))}
    links |= {link.element: link for element in elements for link in stored.links_from[stored.ids[element]]}
    _move_links(plan, list(links.values()), heirs)
    for element, heir in heirs.items():
        _move_labels_and_properties(plan, stored.nodes[stored.ids[element]], baseline[stored.ids[element]], heir)
    remaining = defaultdict(list)
    for link in links.values():
        if link.element not in plan.deleted_links:
            remaining[link.start].append(link)
            remaining[link.end].append(link)
    for node_id in dropped:
        node, before = stored.nodes[node_id], baseline[node_id]
        for link in filter(derived.is_untouched, remaining[node.element]):
            plan.deleted_links[link.element] = link
        has_links = not all(map(derived.is_untouched, remaining[node.element]))
        if has_links or _keeps_labels_or_properties(plan, node, before, discard):
            _keep_as_obsolete(plan, node_id, before, survivors.get(node_id))
        else:
            plan.deleted.append(node.element)
            plan.updates.pop(node.element, None)
            plan.removed_labels.pop(node.element, None)


def _move_links(plan: Plan, links: list[Link], heirs: Mapping[str, str]) -> None:
    """A link that would join the survivor to itself stays where it is, and a profile gets no term twice."""
    links = [link for link in links if link.element not in plan.deleted_links]
    present = {_fact(link.start, link.type, link.end, link.properties) for link in links}
    for link in links:
        start, end = heirs.get(link.start, link.start), heirs.get(link.end, link.end)
        stays = (start, end) == (link.start, link.end) or (start == end and link.start != link.end)
        if stays or derived.is_untouched(link) or _is_the_files(plan, link):
            continue
        properties = dict(link.properties)
        if plan.link_updates.pop(link.element, None) or derived.is_derived(link):  # ours once, and now the user's
            del properties[IMPORTED]
        plan.deleted_links[link.element] = link
        plan.links_moved += 1
        if (fact := _fact(start, link.type, end, properties)) not in present:
            present.add(fact)
            plan.new_links.append(NewLink(start, link.type, end, properties))


def _fact(start: str, link_type: str, end: str, properties: Properties) -> tuple[str, ...]:
    return start, link_type, end, repr(sorted(properties.items()))


def _is_the_files(plan: Plan, link: Link) -> bool:
    start = plan.stored.ids.get(link.start)
    entry = plan.baseline.get(start) if start is not None else None
    return entry is not None and link.properties.get(IMPORTED) is True and plan.stored.key_of(link) in entry.links


def _move_labels_and_properties(plan: Plan, node: Node, before: Entry, heir: str) -> None:
    """A property that the survivor has too, with another value, stays where it is."""
    if labels := _users_labels(plan, node):
        plan.added_labels[heir] |= labels
        plan.removed_labels[node.element] = labels
    written = {*before.properties, *plan.updates.get(node.element, ()), *CONCEPT_FIELDS, *DERIVED_PROPERTIES}
    if node.properties.keys() <= written:
        return
    [exact] = nodes.read_exactly(plan.stored.connection, [node.element])
    if heir in plan.created:
        taken = plan.created[heir]
    else:
        [survivor] = nodes.read_exactly(plan.stored.connection, [heir])
        taken = survivor.properties | plan.updates.get(heir, {})
    for key, value in exact.properties.items():
        if key not in written and taken.get(key) in (None, value):
            plan.update(heir, {key: value})
            plan.update(node.element, {key: None})


def _keeps_labels_or_properties(plan: Plan, node: Node, before: Entry, discard: bool) -> bool:
    if _users_labels(plan, node) and node.element not in plan.removed_labels:
        return True
    passed_over = {*DERIVED_PROPERTIES, *plan.updates.get(node.element, ())}
    if discard:
        passed_over.update(before.properties, CONCEPT_FIELDS)
    others = (pair for pair in node.properties.items() if pair[0] not in passed_over)
    return any(not same_value(value, before.properties.get(key)) for key, value in others)


def _users_labels(plan: Plan, node: Node) -> set[str]:
    generation = plan.stored.generation
    return set(node.labels) - {generation.label, generation.visible, plan.stored.label}


def _keep_as_obsolete(plan: Plan, node_id: str, before: Entry, survivor: str | None) -> None:
    node = plan.stored.nodes[node_id]
    marks: Properties = {"obsolete": True, "replaced_by": [survivor]} if survivor else {"obsolete": True}
    plan.update(node.element, {key: value for key, value in marks.items() if node.properties.get(key) != value})
    plan.baseline[node_id] = Entry(before.properties | marks, {}, dropped=True)
    if not before.dropped:
        plan.kept.append(node_id)
