"""Which subjects are concepts, and what their properties are called as relationship types."""

from ontokin.ingest.rdf import vocabulary as terms
from ontokin.ingest.rdf.statements import LINK, Statements, is_blank
from ontokin.schema.graph import PART_OF, ConceptKind
from ontokin.schema.identifiers import OBO, is_wordlike, local_name, relationship_type

_CLASS_TYPES = frozenset({terms.CLASS, f"{terms.RDFS}Class", f"{terms.OWL}DeprecatedClass"})
_CLASS_KEYS = frozenset((one, LINK) for one in (terms.SUBCLASS_OF, terms.EQUIVALENT_CLASS, terms.DISJOINT_WITH))
_SKOS_KEYS = frozenset({(terms.BROADER, LINK), (terms.NARROWER, LINK)})
_INDIVIDUAL_TYPES = frozenset({terms.INDIVIDUAL, terms.THING})
# Files often use these without their labels.
_WELL_KNOWN = {
    f"{OBO}BFO_0000050": PART_OF,
    f"{OBO}BFO_0000051": "HAS_PART",
    f"{OBO}RO_0002202": "DEVELOPS_FROM",
    f"{OBO}RO_0002211": "REGULATES",
    f"{OBO}RO_0002212": "NEGATIVELY_REGULATES",
    f"{OBO}RO_0002213": "POSITIVELY_REGULATES",
}


def kinds_of_subjects(statements: Statements) -> dict[str, str]:
    """For each named subject."""
    kinds: dict[str, str] = {}
    for subject, facts in statements.about.items():
        if is_blank(subject):
            continue
        types = facts.get((terms.TYPE, LINK), ())
        if subject == terms.THING or f"{terms.RDFS}Datatype" in types:
            kinds[subject] = ConceptKind.RESOURCE
        elif not _CLASS_TYPES.isdisjoint(types) or (terms.SUBCLASS_OF, LINK) in facts:
            kinds[subject] = ConceptKind.CLASS
        elif not _CLASS_KEYS.isdisjoint(facts):  # schema.org says `equivalentClass` of some properties
            kinds[subject] = ConceptKind.RESOURCE if f"{terms.RDF}Property" in types else ConceptKind.CLASS
        elif terms.SKOS_CONCEPT in types or not _SKOS_KEYS.isdisjoint(facts):
            kinds[subject] = ConceptKind.SKOS
        elif types and all(one in _INDIVIDUAL_TYPES or not one.startswith(terms.MACHINERY) for one in types):
            kinds[subject] = ConceptKind.INDIVIDUAL
        else:
            kinds[subject] = ConceptKind.RESOURCE
    # An untyped subject is whatever the hierarchy uses it as.
    for subject, facts in statements.about.items():
        for keys, kind in ((_CLASS_KEYS, ConceptKind.CLASS), (_SKOS_KEYS, ConceptKind.SKOS)):
            for key in () if is_blank(subject) or keys.isdisjoint(facts) else keys:
                for target in facts.get(key, ()):
                    if kinds.get(target) == ConceptKind.RESOURCE and not statements.links(target, terms.TYPE):
                        kinds[target] = ConceptKind.RESOURCE if target == terms.THING else kind
    return kinds


def type_of_property(statements: Statements, predicate: str) -> str:
    if predicate in _WELL_KNOWN:
        return _WELL_KNOWN[predicate]
    name = local_name(predicate)
    if not is_wordlike(name):
        labels = [*statements.literals(predicate, terms.LABEL), *statements.literals(predicate, terms.SHORTHAND)]
        labels.sort(key=lambda label: (label[1] != "" and not label[1].startswith("@en"), label[0]))
        name = labels[0][0] if labels else name
    return relationship_type(name)


def is_note(statements: Statements, predicate: str) -> bool:
    """Whether links by this property annotate a concept, rather than relate it to another."""
    if predicate.startswith((terms.ONTOKIN, terms.SKOS)):
        return False
    if predicate in terms.REPLACEMENTS or predicate.startswith(terms.NOTE_NAMESPACES):
        return True
    return terms.ANNOTATION_PROPERTY in statements.links(predicate, terms.TYPE)
