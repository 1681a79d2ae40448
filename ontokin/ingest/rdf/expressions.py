"""What a class expression says about named classes: parents, and typed edges."""

from collections.abc import Iterator
from typing import NamedTuple

from ontokin.ingest.rdf import vocabulary as terms
from ontokin.ingest.rdf.statements import Statements, is_blank
from ontokin.ingest.rdf.vocabulary import OWL
from ontokin.schema.graph import EdgeKind

_AT_LEAST_ONE = (f"{OWL}minQualifiedCardinality", f"{OWL}qualifiedCardinality")
_UNSTORED = {
    terms.ONLY: "universal restrictions",
    terms.UNION: "unions",
    f"{OWL}complementOf": "complements",
    f"{OWL}oneOf": "enumerations",
    f"{OWL}hasSelf": "self restrictions",
    terms.HAS_VALUE: "restrictions on data values",
}


class Part(NamedTuple):
    target: str
    predicate: str | None = None  # None: a parent
    kind: str = EdgeKind.INTERSECTION


def named_parts(statements: Statements, expression: str, owner: str) -> Iterator[Part]:
    """Each follows from being under `expression`. Whatever else it says is counted as skipped."""
    pending: list[tuple[str, str | None]] = [(expression, None)]
    seen = set()
    while pending:
        node, via = item = pending.pop()
        if item in seen:
            continue
        seen.add(item)
        if not is_blank(node):
            yield Part(node, via, EdgeKind.SOME) if via else Part(node)
        elif lists := statements.links(node, terms.INTERSECTION):
            pending += [(part, via) for part in reversed(statements.members(lists[0]))]
        elif via:
            statements.skipped.add("nested class expressions", owner)
        elif (predicate := _named_property(statements, node)) and (fillers := _fillers(statements, node, owner)):
            pending += [(filler, predicate) for filler in fillers]
        elif predicate and (values := statements.links(node, terms.HAS_VALUE)) and not is_blank(values[0]):
            yield Part(values[0], predicate, EdgeKind.VALUE)
        else:
            statements.skipped.add(unstored_kind(statements, node), owner)


def unstored_kind(statements: Statements, node: str) -> str:
    predicates = [predicate for predicate, _ in statements.facts(node)]
    if any(predicate.lower().endswith("cardinality") for predicate in predicates):
        return "cardinalities"
    return next((_UNSTORED[one] for one in predicates if one in _UNSTORED), "other class expressions")


def _named_property(statements: Statements, node: str) -> str | None:
    return next((one for one in statements.links(node, terms.ON_PROPERTY) if not is_blank(one)), None)


def _fillers(statements: Statements, node: str, owner: str) -> list[str]:
    fillers = list(statements.links(node, terms.SOME))
    counts = [count for predicate in _AT_LEAST_ONE for count, _ in statements.literals(node, predicate)]
    if counts and counts[0].strip("+0") and (fillers := list(statements.links(node, f"{OWL}onClass"))):
        statements.skipped.add("cardinalities", owner)
    return fillers
