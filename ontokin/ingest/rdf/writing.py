"""A stored source as standard OWL and SKOS statements."""

import json
import re
from functools import cache
from urllib.parse import quote

import pyoxigraph as ox

from ontokin.ingest.rdf import vocabulary as terms
from ontokin.ingest.rdf.annotations import key_of
from ontokin.ingest.rdf.meaning import AXIOM_NOTES
from ontokin.ingest.rdf.statements import LINK, TEXT, Key, Statements
from ontokin.ingest.rdf.vocabulary import ONTOKIN, OWL, XSD
from ontokin.schema.graph import DISJOINT_WITH, EQUIVALENT_TO, IS_A, ConceptKind, EdgeKind
from ontokin.schema.identifiers import STANDARD_PREFIXES, Prefixes
from ontokin.schema.records import Concept, Edge, Ontology

_DECLARATIONS: dict[str, str] = {ConceptKind.INDIVIDUAL: terms.INDIVIDUAL, ConceptKind.SKOS: terms.SKOS_CONCEPT}
_BUILT_IN = {EQUIVALENT_TO: terms.EQUIVALENT_CLASS, DISJOINT_WITH: terms.DISJOINT_WITH}
_RESTRICTIONS: dict[str, str] = {EdgeKind.SOME: terms.SOME, EdgeKind.VALUE: terms.HAS_VALUE}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


class Writing:
    """Whatever the syntax can't hold is left out here, and travels in a patch."""

    def __init__(self, ontology: Ontology, for_xml: bool) -> None:
        self.statements = Statements()
        self._conventions = ontology.conventions
        self._prefixes = Prefixes(ontology.conventions.prefixes)
        self._for_xml = for_xml
        self._key = cache(self._writable_key)
        declared = (STANDARD_PREFIXES | ontology.conventions.prefixes).items()
        self.statements.prefixes = {
            prefix: iri for prefix, iri in declared if re.fullmatch(r"(?!xml)[A-Za-z][\w-]*", prefix) and _is_iri(iri)
        }
        nodes = [*ontology.concepts, *ontology.resources]
        self._kinds = {node.id: node.kind for node in nodes}
        self.iris: dict[str, str] = {}
        taken = set()
        for node in nodes:
            usable = node.iri and node.iri not in taken and _is_iri(node.iri)
            self.iris[node.id] = iri = str(node.iri) if usable else f"{ONTOKIN}id:{quote(node.id, safe='')}"
            taken.add(iri)
        for node in nodes:
            self._write_node(node)
        for edge in ontology.edges:
            self._write_edge(edge)
        del self._key  # its cycle would keep all this in memory

    def _write_node(self, node: Concept) -> None:
        subject, add = self.iris[node.id], self.statements.add
        if node.kind != ConceptKind.RESOURCE:
            add(subject, terms.TYPE, _DECLARATIONS.get(node.kind, terms.CLASS))
        said = {text for name, values in node.details.items() for text in self._annotate(subject, name, values)}
        label_key, definition_key = self._conventions.label_key, self._conventions.definition_key
        for name, texts in (
            (label_key, [node.label]),
            (definition_key, [node.definition]),
            ("skos:altLabel", node.synonyms),
        ):
            self._annotate(subject, name, [text for text in texts if text and text not in said])
        self._annotate(subject, "oboInOwl:hasAlternativeId", list(node.alt_ids))
        self._annotate(subject, "IAO:0100001", list(node.replaced_by))
        if node.obsolete:
            add(subject, terms.DEPRECATED, "true", f"^^{XSD}boolean")
        if node.order is not None:
            add(subject, terms.ORDER, str(node.order), f"^^{XSD}integer")
        if subject not in self.statements.about:
            add(subject, terms.LABEL, self._value(node.label, TEXT) or "", TEXT)
        for name, value, notes in json.loads(node.details.get(AXIOM_NOTES, "[]")):
            if (key := self._key(name)) and (target := self._value(value, key[1])) is not None:
                add(axiom := self.statements.blank(), terms.TYPE, terms.AXIOM)
                add(axiom, f"{OWL}annotatedSource", subject)
                add(axiom, f"{OWL}annotatedProperty", key[0])
                add(axiom, f"{OWL}annotatedTarget", target, key[1])
                for note, values in notes.items():
                    self._annotate(axiom, note, values)

    def _annotate(self, subject: str, name: str, values: object) -> list[str]:
        """Returns the names and definitions among what it wrote."""
        if not isinstance(values, list) or not (key := self._key(name)):
            return []
        written = [
            text for value in values if isinstance(value, str) and (text := self._value(value, key[1])) is not None
        ]
        for text in written:
            self.statements.add(subject, key[0], text, key[1])
        return written if key[0] in (*terms.LABELS, *terms.SYNONYMS, *terms.DEFINITIONS) else []

    def _write_edge(self, edge: Edge) -> None:
        start, end, add = self.iris[edge.start], self.iris[edge.end], self.statements.add
        if edge.type == IS_A:
            by_kind: dict[str, str] = {ConceptKind.INDIVIDUAL: terms.TYPE, ConceptKind.SKOS: terms.BROADER}
            broader = edge.kind == EdgeKind.BROADER
            add(start, terms.BROADER if broader else by_kind.get(self._kinds[edge.start], terms.SUBCLASS_OF), end)
            return
        first, *rest = edge.type.lower().split("_")
        own = self._key(str(edge.details.get("predicate", ""))) or self._key(
            f"ontokin:{first}{''.join(rest_word.title() for rest_word in rest)}"
        )
        predicate = _BUILT_IN.get(edge.type) or (own[0] if own else f"{ONTOKIN}relation")
        if edge.kind in _RESTRICTIONS:
            under = terms.TYPE if self._kinds[edge.start] == ConceptKind.INDIVIDUAL else terms.SUBCLASS_OF
            add(start, under, self.statements.restriction(predicate, _RESTRICTIONS[edge.kind], end))
        else:
            add(start, predicate, end)

    def _writable_key(self, name: str) -> Key | None:
        key = key_of(name, self._prefixes)
        if (
            key is None
            or not _is_iri(key[0])
            or (self._for_xml and not re.search(r"[A-Za-z_][\w.-]*$", key[0], re.ASCII))
        ):
            return None
        try:
            if key[1].startswith("@"):
                ox.Literal("", language=key[1][1:])
        except ValueError:
            return None
        return key if key[1] in (TEXT, LINK) or key[1].startswith("@") or _is_iri(key[1][2:]) else None

    def _value(self, value: str, form: str) -> str | None:
        if form != LINK:
            return _NOT_IN_XML.sub(" ", value) if self._for_xml else value
        iri = self.iris.get(value) or self._prefixes.expand(value)
        return iri if iri and _is_iri(iri) else None


def _is_iri(text: str) -> bool:
    try:
        ox.NamedNode(text)
    except ValueError:
        return False
    return True
