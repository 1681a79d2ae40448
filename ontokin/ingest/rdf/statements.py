"""Triples grouped by subject, as plain strings."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ontokin.ingest.rdf.vocabulary import ON_PROPERTY, OWL, RDF, TYPE
from ontokin.schema.records import Omissions

# A predicate, and the form of its values: LINK, or for literals TEXT, "@en" or "^^datatype".
Key = tuple[str, str]
Facts = dict[Key, list[str]]
LINK = "^^id"
TEXT = ""
_NO_FACTS: Facts = {}


class Axiom(NamedTuple):
    """Notes on one statement."""

    subject: str
    key: Key
    value: str
    notes: Mapping[Key, list[str]]


def is_blank(node: str) -> bool:
    return node.startswith("_:")


class Statements:
    def __init__(self) -> None:
        self.about: defaultdict[str, Facts] = defaultdict(dict)
        self.axioms: list[Axiom] = []
        self.prefixes: dict[str, str] = {}
        self.written_ids: dict[str, str] = {}  # by IRI, where a file has ids of its own
        self.skipped = Omissions()
        self._blanks = 0

    def add(self, subject: str, predicate: str, value: str, form: str = LINK) -> None:
        self.about[subject].setdefault((predicate, form), []).append(value)

    def facts(self, subject: str) -> Facts:
        return self.about.get(subject, _NO_FACTS)

    def links(self, subject: str, predicate: str) -> Sequence[str]:
        return self.facts(subject).get((predicate, LINK), ())

    def literals(self, subject: str, predicate: str) -> Iterator[tuple[str, str]]:
        """Each with its form."""
        for (found, form), values in self.facts(subject).items():
            if found == predicate and form != LINK:
                yield from ((value, form) for value in values)

    def members(self, head: str) -> list[str]:
        """Of an RDF list, which may be cut or circular."""
        found: dict[str, str] = {}
        while head not in found and (first := self.links(head, f"{RDF}first")):
            found[head] = first[0]
            head = next(iter(self.links(head, f"{RDF}rest")), head)
        return list(found.values())

    def declare_prefixes(self, prefixes: Mapping[str, str]) -> None:
        self.prefixes = {**prefixes, **self.prefixes}

    def blank(self) -> str:
        self._blanks += 1
        return f"_:made{self._blanks}"

    def restriction(self, on_property: str, how: str, filler: str) -> str:
        node = self.blank()
        self.about[node] = {
            (TYPE, LINK): [f"{OWL}Restriction"],
            (ON_PROPERTY, LINK): [on_property],
            (how, LINK): [filler],
        }
        return node

    def combination(self, how: str, parts: Sequence[str]) -> str:
        """An intersection or a union."""
        head = f"{RDF}nil"
        for part in reversed(parts):
            cell = self.blank()
            self.about[cell] = {(f"{RDF}first", LINK): [part], (f"{RDF}rest", LINK): [head]}
            head = cell
        node = self.blank()
        self.about[node] = {(TYPE, LINK): [f"{OWL}Class"], (how, LINK): [head]}
        return node
