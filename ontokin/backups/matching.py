"""Telling which of the database's nodes a user's saved node is, although it may have been edited since."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial

import orjson
from xxhash import xxh3_128_intdigest

from ontokin.backups.archive import SavedNode
from ontokin.schema.records import Properties
from ontokin.store.nodes import Node

AnyNode = SavedNode | Node  # with encoded properties


def digest(content: object) -> int:
    return xxh3_128_intdigest(orjson.dumps(content, option=orjson.OPT_SORT_KEYS))


def fingerprint(labels: Sequence[str], properties: Properties) -> int:
    return digest((sorted(labels), properties))


def match(
    saved: Mapping[int, SavedNode],
    present: Mapping[str, Node],
    restored_as: Mapping[str, str],
    unique_keys: Sequence[tuple[str, list[str]]],
    neighbours: Mapping[int | str, frozenset[Hashable]] | None,
) -> dict[int, str]:
    """Returns element ids by the saved nodes' positions, for those that the database has.

    `restored_as` gives what earlier restores made of saved nodes. `neighbours` is for format 1, which saved no element
    ids: it gives each saved and each present node's links to ontokin's nodes.
    """
    matched: dict[int, str] = {}
    free = dict(present)

    def by_identity(is_alike: Callable[[SavedNode, Node], bool]) -> None:
        for place, node in saved.items():
            for element in (restored_as.get(node.origin, ""), node.origin):
                if place not in matched and element in free and is_alike(node, free[element]):
                    matched[place] = free.pop(element).element

    def by_key(key_of: Callable[[int | str, AnyNode], Hashable | None]) -> None:
        candidates = defaultdict(list)
        for element, present_node in free.items():
            candidates[key_of(element, present_node)].append(element)
        for place, node in saved.items():
            if place not in matched and (key := key_of(place, node)) is not None and candidates[key]:
                matched[place] = free.pop(candidates[key].pop()).element

    by_identity(lambda one, other: _whole(one) == _whole(other))
    for label, keys in [("Concept", ["source", "id"]), *unique_keys]:
        by_key(partial(_values_of, label, keys))
    by_key(lambda _, node: _whole(node))
    by_identity(_shares_a_label)  # Neo4j gives a deleted node's element id to a new one
    if neighbours is not None:
        by_key(lambda _, node: _without_dates(node))
        by_key(
            lambda _, node: digest((sorted(node.labels), node.properties["id"])) if "id" in node.properties else None
        )
        by_key(lambda name, node: (tuple(sorted(node.labels)), neighbours[name]) if name in neighbours else None)
    return matched


def _whole(node: AnyNode) -> int:
    return fingerprint(node.labels, node.properties)


def _values_of(label: str, keys: list[str], name: int | str, node: AnyNode) -> int | None:
    if label not in node.labels or not node.properties.keys() >= set(keys):
        return None
    return digest([node.properties[key] for key in keys])


def _shares_a_label(one: SavedNode, other: Node) -> bool:
    return not (one.labels and other.labels) or not set(one.labels).isdisjoint(other.labels)


def _without_dates(node: AnyNode) -> int:
    """Format 1 spelled them otherwise than the server does."""
    plain = {key: value for key, value in node.properties.items() if not (isinstance(value, dict) and "type" in value)}
    return fingerprint(node.labels, plain)
