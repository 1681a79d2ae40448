"""Links that ontokin works out, and makes again whenever their ends change.

One is known by its type, its `imported` mark and a property that it always has. If a user has added a property to it,
it is never deleted: when it no longer holds, it loses the mark and is the user's from then on.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ontokin.schema.graph import BUILDS_ON, IMPORTED, MENTIONS, RELATED_TO
from ontokin.schema.records import Properties
from ontokin.store.nodes import Link
from ontokin.store.pending import Change


class _Keys(NamedTuple):
    always: str
    sometimes: tuple[str, ...] = ()

    @property
    def every(self) -> list[str]:
        return [IMPORTED, self.always, *self.sometimes]


_KEYS = {
    MENTIONS: _Keys("count"),
    RELATED_TO: _Keys("score"),
    BUILDS_ON: _Keys("method", ("terms", "score", "k9", "k10", "e13", "e14", "e15", "e16")),
}


def is_derived(link: Link) -> bool:
    keys = _KEYS.get(link.type)
    return keys is not None and link.properties.get(IMPORTED) is True and keys.always in link.properties


def is_untouched(link: Link) -> bool:
    """Whether it is derived, and has nothing of the user's on it."""
    return is_derived(link) and link.properties.keys() <= set(_KEYS[link.type].every)


def is_derived_in_cypher(link: str) -> str:
    kinds = " OR ".join(f"({link}:{name} AND {link}.{keys.always} IS NOT NULL)" for name, keys in _KEYS.items())
    return f"(coalesce({link}.{IMPORTED} = true, false) AND ({kinds}))"


def is_untouched_in_cypher(link: str) -> str:
    cases = " ".join(f"WHEN '{name}' THEN {keys.every}" for name, keys in _KEYS.items())
    return f"({is_derived_in_cypher(link)} AND all(key IN keys({link}) WHERE key IN CASE type({link}) {cases} END))"


def update(
    change: Change, link_type: str, stored: Iterable[Link], wanted: Mapping[tuple[str, str], Properties]
) -> None:
    """Makes the derived links among `stored` into `wanted`, which is keyed by the element ids of both ends."""
    missing, own = dict(wanted), [key for key in _KEYS[link_type].every if key != IMPORTED]
    for link in filter(is_derived, stored):
        properties = missing.pop((link.start, link.end), None)
        if properties is not None:
            if changed := {key: properties.get(key) for key in own if properties.get(key) != link.properties.get(key)}:
                change.update_link(link, changed)
        elif is_untouched(link):
            change.delete_link(link)
        else:
            change.update_link(link, {IMPORTED: None})
    for (start, end), properties in missing.items():
        change.create_link(start, link_type, end, {**properties, IMPORTED: True})
