"""Cypher that reads and writes properties whatever users have put in them.

The driver can't hold every date that Neo4j can, such as one before the year 1. So a temporal value travels as a map
of its `type` and its `text`, or a list of texts, and the server converts it. No property is itself a map.
"""

from typing import Any

from ontokin.schema.records import Properties

_PARSERS = {
    "LOCAL DATETIME": "localdatetime",
    "ZONED DATETIME": "datetime",
    "LOCAL TIME": "localtime",
    "ZONED TIME": "time",
    "DURATION": "duration",
    "DATE": "date",
}
_TEMPORAL = " | ".join(_PARSERS)
# A list is told by its first item, since Neo4j 5.26 finds no stored list to be of a union type.
_IS_TEMPORAL = f"(coalesce(CASE WHEN value IS :: LIST<ANY> THEN value[0] ELSE value END, 0) IS :: {_TEMPORAL})"
_AS_TEXT = "CASE WHEN value IS :: LIST<ANY> THEN [item IN value | toString(item)] ELSE toString(value) END"


def exactly(entity: str) -> str:
    """An expression for all the properties of a node or relationship. `dict()` takes its result."""
    portable = f"CASE WHEN {_IS_TEMPORAL} THEN {{type: valueType(value), text: {_AS_TEXT}}} ELSE value END"
    return f"""[found IN [properties({entity})] |
        CASE WHEN any(value IN [key IN keys(found) | found[key]] WHERE {_IS_TEMPORAL})
        THEN [key IN keys(found) | [key, [value IN [found[key]] | {portable}][0]]] ELSE found END][0]"""


def as_text(value: str) -> str:
    """An expression for a value that is only shown or compared. A temporal one becomes its text."""
    return f"[value IN [{value}] | CASE WHEN {_IS_TEMPORAL} THEN {_AS_TEXT} ELSE value END][0]"


def without_vectors(entity: str) -> str:
    """An expression for pairs of key and value, as `as_text` gives it.

    Vectors take twice as long to load as all the rest, and `c {.*, embedding: null}` would load them first.
    """
    pair = f"[key, {as_text(f'{entity}[key]')}]"
    return f"[key IN keys({entity}) WHERE NOT key IN ['embedding', 'semspace'] | {pair}]"


def unless_deleted(pairs: list[Any]) -> Properties | None:
    """A node that is deleted while it is read loses its properties."""
    found = dict(pairs)
    return found if "id" in found and None not in found.values() else None


def for_writing(properties: Properties) -> list[Any]:
    """The parameter that `setting` takes: the plain values, and then the temporal ones."""
    temporal = [value | {"key": key} for key, value in properties.items() if type(value) is dict]
    if not temporal:
        return [properties, temporal]
    return [{key: value for key, value in properties.items() if type(value) is not dict}, temporal]


def setting(entity: str, operator: str, parameter: str) -> str:
    """Clauses that store the result of `for_writing`. The operator is `=` or `+=`."""
    cases = " ".join(f"WHEN one.type CONTAINS '{name}' THEN {parser}(text)" for name, parser in _PARSERS.items())
    return f"""SET {entity} {operator} {parameter}[0]
        FOREACH (one IN {parameter}[1] | SET {entity}[one.key] = [parsed IN [[text IN [] + one.text | CASE {cases} END]]
            | CASE WHEN one.text IS :: STRING THEN parsed[0] ELSE parsed END][0])"""
