"""Names in the stored graph. docs/graph.md describes the model."""

from enum import StrEnum

FORMAT_VERSION = 1

IS_A = "IS_A"
EQUIVALENT_TO = "EQUIVALENT_TO"
DISJOINT_WITH = "DISJOINT_WITH"
PART_OF = "PART_OF"
ANTONYM = "ANTONYM"
SIMILAR_TO = "SIMILAR_TO"
FORM_OF = "FORM_OF"
CONTRARY_TO = "CONTRARY_TO"
DERIVATION = "DERIVATION"
RELATED = "RELATED"
# Stored in both directions.
SYMMETRIC = frozenset({EQUIVALENT_TO, DISJOINT_WITH, CONTRARY_TO, RELATED})


class ConceptKind(StrEnum):
    CLASS = "class"
    INDIVIDUAL = "individual"
    SKOS = "skos"
    SYNSET = "synset"
    REFERENCE = "reference"  # named by the source, defined elsewhere
    RESOURCE = "resource"  # no concept: a property, a scheme, the ontology's header


class EdgeKind(StrEnum):
    SUBCLASS = "subclass"
    INSTANCE = "instance"
    BROADER = "broader"
    HYPERNYM = "hypernym"
    INTERSECTION = "intersection"  # a named part of a class's definition
    INFERRED = "inferred"
    SOME = "some"  # an existential restriction
    VALUE = "value"  # a has-value restriction
    ASSERTED = "asserted"


class State(StrEnum):
    """The life of one import of a source."""

    STAGING = "staging"
    ARRIVING = "arriving"
    LIVE = "live"
    LEAVING = "leaving"
    RETIRED = "retired"
