"""Reading statements as OWL, RDFS and SKOS."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import combinations
from typing import Any

import orjson

from ontokin.ingest.rdf import entities, expressions
from ontokin.ingest.rdf import vocabulary as terms
from ontokin.ingest.rdf.annotations import Annotator
from ontokin.ingest.rdf.statements import LINK, Axiom, Facts, Statements, is_blank
from ontokin.ingest.rdf.vocabulary import OWL, RDF, SKOS, SKOSXL
from ontokin.schema.graph import DISJOINT_WITH, EQUIVALENT_TO, IS_A, SYMMETRIC, ConceptKind, EdgeKind
from ontokin.schema.identifiers import Prefixes
from ontokin.schema.records import NO_DETAILS, Concept, Conventions, Edge, Ontology

MAX_DISJOINT_GROUP = 100  # pairs grow with the square
LARGE_DISJOINT_GROUPS = f"disjoint groups of over {MAX_DISJOINT_GROUP} classes"
AXIOM_NOTES = "axiom_notes"
_KIND_TYPES = frozenset({terms.CLASS, terms.INDIVIDUAL, terms.SKOS_CONCEPT, terms.THING})
_AXIOM_FRAME = frozenset({terms.TYPE, *(f"{OWL}annotated{part}" for part in ("Source", "Property", "Target"))})
_TEXT_OF_A_NODE = (f"{SKOSXL}literalForm", f"{RDF}value", terms.LABEL)
_OF_DATA = (terms.XSD, f"{terms.RDFS}Literal", RDF)
_UNSTORED_TYPES = {
    f"{OWL}AllDifferent": "statements that individuals differ",
    f"{OWL}AllDisjointProperties": "disjoint property groups",
    f"{OWL}NegativePropertyAssertion": "negative assertions",
    f"{OWL}Annotation": "annotations on annotations",
    "http://www.w3.org/2003/11/swrl#Imp": "rules",
}


def interpret(statements: Statements, language: str | None = None) -> Ontology:
    return _Interpreter(statements, language).ontology()


class _Interpreter:
    def __init__(self, statements: Statements, language: str | None) -> None:
        self._statements = statements
        self._skipped = statements.skipped
        self._prefixes = prefixes = Prefixes(statements.prefixes)
        self._language = language
        written = statements.written_ids
        self._id_of = cache(lambda iri: written.get(iri) or prefixes.shorten(iri))
        self._type_of = cache(partial(entities.type_of_property, statements))
        self._is_note = cache(partial(entities.is_note, statements))
        self._kinds = entities.kinds_of_subjects(statements)
        obo = any((terms.OBO_DEFINITION, "") in facts for facts in statements.about.values())
        self._annotator = Annotator(prefixes, self._id_of, language, obo)
        self._edges: list[Edge] = []
        self._references: set[str] = set()
        self._edge_notes: dict[tuple[str, str], Mapping[str, Any]] = {}
        self._node_notes: defaultdict[str, list[str]] = defaultdict(list)

    def ontology(self) -> Ontology:
        about, conventions = self._statements.about, Conventions(self._prefixes.custom(), self._language)
        for axiom in self._statements.axioms:
            self._take_axiom(axiom)
        for subject, facts in about.items():
            if subject not in self._kinds:
                self._take_anonymous(subject, facts)
        nodes = {iri: self._node(iri, kind, about[iri]) for iri, kind in self._kinds.items()}
        for iri in sorted(self._references):
            nodes.setdefault(iri, self._annotator.concept(iri, ConceptKind.REFERENCE, {})).kind = ConceptKind.REFERENCE
        self._annotator.settle(list(nodes.values()), conventions)
        concepts = [node for node in nodes.values() if node.kind != ConceptKind.RESOURCE]
        resources = [node for node in nodes.values() if node.kind == ConceptKind.RESOURCE]
        return Ontology(concepts, self._edges, resources, conventions, self._skipped)

    def _node(self, iri: str, kind: str, facts: Facts) -> Concept:
        annotations = {key: values for key, values in facts.items() if key[1] != LINK}
        for (predicate, form), values in facts.items():
            for value in values if form == LINK else ():
                if kind == ConceptKind.RESOURCE or not self._relate(iri, kind, predicate, value):
                    self._annotate(iri, annotations, predicate, value)
        concept = self._annotator.concept(iri, kind, annotations)
        concept.obsolete |= f"{OWL}DeprecatedClass" in facts.get((terms.TYPE, LINK), ())
        if notes := self._node_notes.get(iri):
            concept.details = {**concept.details, AXIOM_NOTES: f"[{','.join(sorted(set(notes)))}]"}
        return concept

    def _relate(self, iri: str, kind: str, predicate: str, value: str) -> bool:
        """Whether the link is the graph's business. If not, it is an annotation."""
        if predicate == terms.SUBCLASS_OF:
            self._put_under(iri, value, EdgeKind.SUBCLASS)
        elif predicate == terms.TYPE:
            if kind != ConceptKind.INDIVIDUAL or value in _KIND_TYPES:
                return value in _KIND_TYPES
            self._put_under(iri, value, EdgeKind.INSTANCE)
        elif predicate == terms.EQUIVALENT_CLASS and is_blank(value):
            self._put_under(iri, value, EdgeKind.INTERSECTION)
        elif predicate == terms.INTERSECTION:  # OWL 1 puts it on the class itself
            for part in self._statements.members(value):
                self._put_under(iri, part, EdgeKind.INTERSECTION)
        elif predicate in (terms.EQUIVALENT_CLASS, terms.DISJOINT_WITH):
            self._link(iri, EQUIVALENT_TO if predicate == terms.EQUIVALENT_CLASS else DISJOINT_WITH, value)
        elif predicate == terms.DISJOINT_UNION:
            members = self._statements.members(value)
            self._make_disjoint(members)
            for member in members:
                self._link(member, IS_A, iri, EdgeKind.SUBCLASS)
        elif predicate in (terms.BROADER, terms.NARROWER):
            lower, upper = (iri, value) if predicate == terms.BROADER else (value, iri)
            self._link(lower, IS_A, upper, EdgeKind.BROADER)
        elif self._is_concept(value) and not self._is_note(predicate):
            self._link(iri, self._type_of(predicate), value, details=self._by(predicate))
        else:
            return False
        return True

    def _annotate(self, iri: str, annotations: Facts, predicate: str, value: str) -> None:
        """A SKOS-XL label, or any anonymous node that only wraps a text, gives that text."""
        found = [(value, LINK)]
        if is_blank(value) or predicate.startswith(SKOSXL):
            texts = (list(self._statements.literals(value, wrapper)) for wrapper in _TEXT_OF_A_NODE)
            found = next(filter(None, texts), [] if is_blank(value) else found)
            if found and found[0][1] != LINK:
                predicate = predicate.replace(SKOSXL, SKOS)
        if not found:
            self._skipped.add(f"anonymous values of {self._prefixes.shorten(predicate)}", self._id_of(iri))
        for text, form in found:
            if form == LINK:
                annotations.setdefault((predicate, form), []).append(text)
            else:  # the list may be the statements' own
                annotations[predicate, form] = [*annotations.get((predicate, form), ()), text]

    def _put_under(self, iri: str, expression: str, kind: str) -> None:
        notes = self._edge_notes.get((iri, expression), NO_DETAILS) if self._edge_notes else NO_DETAILS
        if not is_blank(expression):
            self._link(iri, IS_A, expression, kind, notes)
            return
        for target, predicate, how in expressions.named_parts(self._statements, expression, self._id_of(iri)):
            if predicate is None:
                self._link(iri, IS_A, target, kind if kind == EdgeKind.INSTANCE else how, notes)
            elif target.startswith(_OF_DATA) or target == terms.THING:
                self._skipped.add("restrictions to a datatype or to owl:Thing", self._id_of(iri))
            else:
                self._link(iri, self._type_of(predicate), target, how, {**notes, **self._by(predicate)})

    def _link(
        self, start: str, name: str, end: str, kind: str = EdgeKind.ASSERTED, details: Mapping[str, Any] = NO_DETAILS
    ) -> None:
        if terms.THING in (start, end):
            return
        for one, other in ((start, end), (end, start)):
            if is_blank(one):
                self._skipped.add(f"{name} with an anonymous end", self._id_of(other))
                return
        self._references.update(one for one in (start, end) if not self._is_concept(one))
        self._edges.append(Edge(self._id_of(start), name, self._id_of(end), kind, details))
        if name in SYMMETRIC:
            self._edges.append(Edge(self._id_of(end), name, self._id_of(start), kind, details))

    def _by(self, predicate: str) -> Mapping[str, str]:
        return NO_DETAILS if predicate.startswith(terms.ONTOKIN) else {"predicate": self._prefixes.shorten(predicate)}

    def _is_concept(self, iri: str) -> bool:
        return self._kinds.get(iri, ConceptKind.RESOURCE) != ConceptKind.RESOURCE

    def _make_disjoint(self, members: Sequence[str]) -> None:
        if len(members) > MAX_DISJOINT_GROUP:
            self._skipped.add(LARGE_DISJOINT_GROUPS, self._id_of(members[0]))
            return
        for one, other in combinations(members, 2):
            self._link(one, DISJOINT_WITH, other)

    def _take_anonymous(self, node: str, facts: Facts) -> None:
        types = facts.get((terms.TYPE, LINK), ())
        if terms.AXIOM in types:
            self._take_reified(node, facts)
        elif f"{OWL}AllDisjointClasses" in types:
            for head in self._statements.links(node, f"{OWL}members"):
                self._make_disjoint(self._statements.members(head))
        elif general := facts.get((terms.SUBCLASS_OF, LINK)) or facts.get((terms.EQUIVALENT_CLASS, LINK)):
            self._skipped.add(
                "general class axioms", "an expression" if is_blank(general[0]) else self._id_of(general[0])
            )
        elif types and (types[0] in _UNSTORED_TYPES or not types[0].startswith(terms.MACHINERY)):
            self._skipped.add(_UNSTORED_TYPES.get(types[0], "anonymous individuals"), f"a {self._id_of(types[0])}")

    def _take_reified(self, node: str, facts: Facts) -> None:
        subjects = facts.get((f"{OWL}annotatedSource", LINK))
        predicates = facts.get((f"{OWL}annotatedProperty", LINK))
        targets = [(values[0], form) for (one, form), values in facts.items() if one == f"{OWL}annotatedTarget"]
        if subjects and predicates and targets:
            notes = {key: values for key, values in facts.items() if key[0] not in _AXIOM_FRAME}
            self._take_axiom(Axiom(subjects[0], (predicates[0], targets[0][1]), targets[0][0], notes))

    def _take_axiom(self, axiom: Axiom) -> None:
        subject, key, value, notes = axiom
        stated = self._statements.facts(subject).get(key, ())
        if key == (terms.SUBCLASS_OF, LINK):
            # Some writers repeat the expression under the note, instead of pointing to it.
            facts = self._statements.facts
            twins = [value] if value in stated else [one for one in stated if facts(one) == facts(value)]
            if twins and subject in self._kinds:
                earlier = self._edge_notes.get((subject, twins[0]), NO_DETAILS)
                added = self._annotator.properties(notes)
                merged = {name: sorted({*earlier.get(name, ()), *values}) for name, values in added.items()}
                self._edge_notes[subject, twins[0]] = {**earlier, **merged}
                return
        if subject not in self._kinds or (key[1] == LINK and is_blank(value)):
            self._skipped.add("notes on complex axioms", "an expression" if is_blank(subject) else self._id_of(subject))
        else:
            shown = self._id_of(value) if key[1] == LINK else value
            note = [self._annotator.name_of(key), shown, self._annotator.properties(notes)]
            # As text, since the bytes that orjson returns each hold on to a buffer of kilobytes.
            self._node_notes[subject].append(orjson.dumps(note, option=orjson.OPT_SORT_KEYS).decode())
