"""The IRIs that ontokin gives a meaning."""

from ontokin.schema.identifiers import OBO, STANDARD_PREFIXES

RDF, RDFS, OWL, SKOS, SKOSXL, XSD, DC, DCTERMS, OIO, ONTOKIN = (
    STANDARD_PREFIXES[prefix]
    for prefix in ("rdf", "rdfs", "owl", "skos", "skosxl", "xsd", "dc", "dcterms", "oboInOwl", "ontokin")
)

TYPE = f"{RDF}type"
SUBCLASS_OF = f"{RDFS}subClassOf"
EQUIVALENT_CLASS = f"{OWL}equivalentClass"
DISJOINT_WITH = f"{OWL}disjointWith"
DISJOINT_UNION = f"{OWL}disjointUnionOf"
INTERSECTION = f"{OWL}intersectionOf"
UNION = f"{OWL}unionOf"
ON_PROPERTY = f"{OWL}onProperty"
SOME = f"{OWL}someValuesFrom"
ONLY = f"{OWL}allValuesFrom"
HAS_VALUE = f"{OWL}hasValue"
IMPORTS = f"{OWL}imports"
BROADER = f"{SKOS}broader"
NARROWER = f"{SKOS}narrower"

CLASS = f"{OWL}Class"
THING = f"{OWL}Thing"
NOTHING = f"{OWL}Nothing"
INDIVIDUAL = f"{OWL}NamedIndividual"
ONTOLOGY = f"{OWL}Ontology"
AXIOM = f"{OWL}Axiom"
OBJECT_PROPERTY = f"{OWL}ObjectProperty"
ANNOTATION_PROPERTY = f"{OWL}AnnotationProperty"
SKOS_CONCEPT = f"{SKOS}Concept"

LABEL = f"{RDFS}label"
COMMENT = f"{RDFS}comment"
PREF_LABEL = f"{SKOS}prefLabel"
ALT_LABEL = f"{SKOS}altLabel"
OBO_DEFINITION = f"{OBO}IAO_0000115"
DEPRECATED = f"{OWL}deprecated"
REPLACED_BY = f"{OBO}IAO_0100001"
ALT_ID = f"{OIO}hasAlternativeId"
XREF = f"{OIO}hasDbXref"
SYNONYM_TYPE = f"{OIO}hasSynonymType"
IN_SUBSET = f"{OIO}inSubset"
SHORTHAND = f"{OIO}shorthand"
ORDER = f"{ONTOKIN}order"
PATCH = f"{ONTOKIN}patch"

_SCHEMA_ORG = ("http://schema.org/", "https://schema.org/")
# Each in order of preference.
LABELS = (PREF_LABEL, LABEL, *(f"{schema}name" for schema in _SCHEMA_ORG))
SYNONYMS = (
    ALT_LABEL,
    *(f"{OIO}has{scope}Synonym" for scope in ("Exact", "", "Narrow", "Broad", "Related")),
    f"{OBO}IAO_0000118",
    *(f"{schema}alternateName" for schema in _SCHEMA_ORG),
    f"{SKOS}hiddenLabel",
)
DEFINITIONS = (
    OBO_DEFINITION,
    f"{SKOS}definition",
    f"{OIO}hasDefinition",
    f"{DCTERMS}description",
    f"{DC}description",
    *(f"{schema}description" for schema in _SCHEMA_ORG),
    COMMENT,
)
REPLACEMENTS = (
    REPLACED_BY,
    f"{DCTERMS}isReplacedBy",
    f"{OIO}replacedBy",
    "https://brickschema.org/schema/Brick#isReplacedBy",
    *(f"{schema}supersededBy" for schema in _SCHEMA_ORG),
)
# A type from one of these makes its subject part of the ontology's machinery, not an individual.
MACHINERY = (RDF, RDFS, OWL, SKOS, SKOSXL, OIO, STANDARD_PREFIXES["sh"], STANDARD_PREFIXES["swrl"])
# A link by one of these is a note, even between two concepts.
NOTE_NAMESPACES = (RDF, RDFS, OIO, DC, DCTERMS)
