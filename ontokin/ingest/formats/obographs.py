"""OBO Graphs JSON, mapped to OWL."""

from typing import Any

from ontokin.files.inputs import Input
from ontokin.ingest.formats.triples import load_json
from ontokin.ingest.rdf import vocabulary as terms
from ontokin.ingest.rdf.statements import LINK, TEXT, Axiom, Facts, Statements
from ontokin.ingest.rdf.vocabulary import OIO, OWL, RDFS
from ontokin.schema.identifiers import Prefixes

_NODE_TYPES = {
    "CLASS": terms.CLASS,
    "INDIVIDUAL": terms.INDIVIDUAL,
    "PROPERTY": terms.OBJECT_PROPERTY,
    "OBJECT": terms.OBJECT_PROPERTY,
    "ANNOTATION": terms.ANNOTATION_PROPERTY,
    "DATA": f"{OWL}DatatypeProperty",
}
_BUILT_IN = {
    "is_a": terms.SUBCLASS_OF,
    "type": terms.TYPE,
    "subPropertyOf": f"{RDFS}subPropertyOf",
    "inverseOf": f"{OWL}inverseOf",
}


def read(file: Input, statements: Statements) -> None:
    try:
        for graph in load_json(file)["graphs"]:
            _Mapper(statements).map_graph(graph)
    except (KeyError, TypeError, AttributeError) as error:
        problem = f"a part lacks {error}" if isinstance(error, KeyError) else f"a part has the wrong type ({error})"
        raise file.fault(f"this isn't valid OBO Graphs JSON: {problem}", "Download or export it again.") from error


class _Mapper:
    def __init__(self, statements: Statements) -> None:
        self._statements = statements
        self._prefixes = Prefixes({})

    def map_graph(self, graph: dict[str, Any]) -> None:
        add = self._statements.add
        if "id" in graph:
            add(self._iri(graph["id"]), terms.TYPE, terms.ONTOLOGY)
            self._map_meta(self._iri(graph["id"]), graph.get("meta") or {})
        for node in graph.get("nodes", ()):
            subject = self._iri(node["id"])
            if kind := _NODE_TYPES.get(node.get("propertyType") or node.get("type")):
                add(subject, terms.TYPE, kind)
            if "lbl" in node:
                add(subject, terms.LABEL, str(node["lbl"]), TEXT)
            self._map_meta(subject, node.get("meta") or {})
        for edge in graph.get("edges", ()):
            self._map_edge(edge)
        for group in graph.get("equivalentNodesSets", ()):
            members = list(map(self._iri, group["nodeIds"]))
            for other in members[1:]:
                add(members[0], terms.EQUIVALENT_CLASS, other)
        for axiom in graph.get("logicalDefinitionAxioms", ()):
            parts = list(map(self._iri, axiom.get("genusIds", ())))
            parts += [self._some(one["propertyId"], one["fillerId"]) for one in axiom.get("restrictions", ()) if one]
            definition = self._statements.combination(terms.INTERSECTION, parts)
            add(self._iri(axiom["definedClassId"]), terms.EQUIVALENT_CLASS, definition)
        for axiom in graph.get("domainRangeAxioms", ()):
            for end in ("domain", "range"):
                for name in axiom.get(f"{end}ClassIds", ()):
                    add(self._iri(axiom["predicateId"]), RDFS + end, self._iri(name))
            for edge in axiom.get("allValuesFromEdges", ()):
                only = self._statements.restriction(self._iri(edge["pred"]), terms.ONLY, self._iri(edge["obj"]))
                add(self._iri(edge["sub"]), terms.SUBCLASS_OF, only)
        for axiom in graph.get("propertyChainAxioms", ()):
            self._statements.skipped.add("property chains", axiom["predicateId"])

    def _map_edge(self, edge: dict[str, Any]) -> None:
        subject = self._iri(edge["sub"])
        if edge["pred"] in _BUILT_IN or terms.INDIVIDUAL in self._statements.links(subject, terms.TYPE):
            predicate, value = _BUILT_IN.get(edge["pred"]) or self._iri(edge["pred"]), self._iri(edge["obj"])
        else:
            predicate, value = terms.SUBCLASS_OF, self._some(edge["pred"], edge["obj"])
        self._state(subject, predicate, value, LINK, edge)

    def _map_meta(self, subject: str, meta: dict[str, Any]) -> None:
        texts = [(terms.OBO_DEFINITION, meta["definition"])] if meta.get("definition") else []
        texts += [(OIO + one.get("pred", "hasRelatedSynonym"), one) for one in meta.get("synonyms", ())]
        texts += [(terms.XREF, one) for one in meta.get("xrefs", ())]
        texts += [(terms.COMMENT, {"val": one}) for one in meta.get("comments", ())]
        texts += [(terms.DEPRECATED, {"val": "true"})] if meta.get("deprecated") else []
        for predicate, entry in texts:
            self._state(subject, predicate, str(entry["val"]), TEXT, entry)
        for entry in meta.get("basicPropertyValues", ()):
            value = str(entry["val"])
            form = LINK if value.startswith(("http://", "https://")) and " " not in value else TEXT
            self._state(subject, self._iri(entry["pred"]), value, form, entry)
        for subset in meta.get("subsets", ()):
            self._statements.add(subject, terms.IN_SUBSET, self._iri(subset))

    def _state(self, subject: str, predicate: str, value: str, form: str, entry: dict[str, Any]) -> None:
        self._statements.add(subject, predicate, value, form)
        notes: Facts = {}
        if entry.get("xrefs"):
            notes[terms.XREF, TEXT] = list(map(str, entry["xrefs"]))
        if "synonymType" in entry:
            notes[terms.SYNONYM_TYPE, LINK] = [self._iri(entry["synonymType"])]
        for note in (entry.get("meta") or {}).get("basicPropertyValues", ()):
            notes.setdefault((self._iri(note["pred"]), TEXT), []).append(str(note["val"]))
        if notes:
            self._statements.axioms.append(Axiom(subject, (predicate, form), value, notes))

    def _some(self, relation: str, filler: str) -> str:
        return self._statements.restriction(self._iri(relation), terms.SOME, self._iri(filler))

    def _iri(self, name: str) -> str:
        return self._prefixes.expand(name) or name
