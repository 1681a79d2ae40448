"""Reading a node's properties but for its vectors, which take twice as long to load as all the rest."""

from typing import Any

from ontokin.schema.records import Properties


def without_vectors(node: str) -> str:
    """An expression. `c {.*, embedding: null}` would load them first."""
    return f"[key IN keys({node}) WHERE NOT key IN ['embedding', 'semspace'] | [key, {node}[key]]]"


def unless_deleted(pairs: list[Any]) -> Properties | None:
    """A node that is deleted while it is read loses its properties."""
    found = dict(pairs)
    return found if "id" in found and None not in found.values() else None
