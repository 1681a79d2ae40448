"""The algebra's operations by name, on numbers or stored terms."""

import operator
import re
from collections.abc import Callable, Sequence
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import reduce
from typing import Any

from ontokin.algebra import Address, Composite, Number, Trace
from ontokin.catalog import lookup
from ontokin.catalog.opened import OpenSource
from ontokin.errors import BadInputError, UnknownSourceError, UnknownTermError
from ontokin.schema.results import Calculation
from ontokin.taxonomy import spacing
from ontokin.taxonomy.index import Index

SourceFor = Callable[[list[str]], OpenSource]
_MANY = 1_000
# Each with its operands' type, and the fewest and most of them.
_OPERATIONS: dict[str, tuple[Callable[..., Any], Callable[[str], Any], int, int]] = {
    "add": (operator.add, Number.parse, 2, _MANY),
    "subtract": (operator.sub, Number.parse, 2, _MANY),
    "parent": (Number.parent, Number.parse, 1, 1),
    "common": (Number.common, Number.parse, 2, _MANY),
    "route": (Trace.route, Trace.parse, 2, 2),
    "path": (Trace.path, Trace.parse, 2, 2),
    "trace": (Trace.trace, Trace.parse, 2, _MANY),
    "inherit": (Composite.inherit, Composite.parse, 2, _MANY),
    "compare": (Number.compare, Number.parse, 2, 2),
    "normalize": (Address.normalize, Address.parse, 1, 1),
}
_MEANT_AS_A_NUMBER = re.compile(r"[-+.,\d\s]*|[-+]?0\..*", re.DOTALL)


def calculate(
    operation: str, arguments: Sequence[str], source_for: SourceFor, base: int | None, logarithmic: bool
) -> Calculation:
    if operation not in _OPERATIONS:
        raise BadInputError(f"There is no operation named {operation!r}.", f"Use one of: {', '.join(_OPERATIONS)}.")
    function, parse, fewest, most = _OPERATIONS[operation]
    if not fewest <= len(arguments) <= most:
        wanted = f"{fewest} to {most:,}" if most > fewest else fewest
        raise BadInputError(
            f"`{operation}` takes {wanted} arguments, and got {len(arguments)}.", "Correct the command."
        )
    terms = [argument for argument in arguments if not _MEANT_AS_A_NUMBER.fullmatch(argument)]
    try:
        source = source_for(terms) if terms or logarithmic else None
        concepts = {term: lookup.resolve(source, term).concepts[0] for term in terms if source}
    except (UnknownSourceError, UnknownTermError) as error:
        if not terms:
            raise
        raise type(error)(f"Not every argument is a number such as 0.1.1. {error.cause}", error.remedy) from error
    texts = [number_of(source.index, concepts[one]) if source and one in concepts else one for one in arguments]
    operands = list(map(parse, texts))
    if operation != "normalize":
        outcome = function(operands[0]) if most == 1 else reduce(function, operands)
        return Calculation(operation, texts, " ".join(map(str, outcome)) if operation == "route" else str(outcome))
    if source and logarithmic:
        concept = concepts[terms[0]] if terms else _concept_at(source, str(operands[0]))
        return Calculation(operation, texts, repr(float(spacing.logarithmic(source.index)[concept])))
    widths = spacing.widths_above(source.index, concepts[terms[0]]) if source and base is None else base or 2
    value = operands[0].normalize(widths)
    return Calculation(
        operation, texts, _decimal(value), str(value) if value.denominator.bit_length() < 10_000 else None
    )


def number_of(index: Index, concept: int) -> str:
    if number := index.numbering.numbers[concept]:
        return number
    raise BadInputError(f"{index.ids[concept]} is obsolete, and has no number.", "Use a term of the hierarchy.")


def composite_of(index: Index, concept: int) -> Composite | None:
    """None for a concept with fewer than two parents."""
    leader = index.hierarchy.leader
    parents = [parent for parent in index.hierarchy.parents[concept].tolist() if leader[parent] != leader[concept]]
    addresses = sorted(
        (Address.parse(index.numbering.numbers[parent]) for parent in parents), key=lambda one: one.steps
    )
    return Composite(tuple(addresses)) if len(addresses) > 1 else None


def _concept_at(source: OpenSource, number: str) -> int:
    numbers = source.index.numbering.numbers.tolist()
    if number not in numbers:
        raise BadInputError(
            f"No concept of {source.name} has the number {number}.",
            "The logarithmic normalisation is over stored concepts: name one.",
        )
    return numbers.index(number)


def _decimal(value: Fraction) -> str:
    """With enough digits to tell it from its neighbours."""
    with localcontext(prec=max(17, value.denominator.bit_length() // 3 + 3)):
        return f"{Decimal(value.numerator) / value.denominator:f}"
