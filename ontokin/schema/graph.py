"""Names in the stored graph. docs/graph.md describes the model."""

from enum import StrEnum

FORMAT_VERSION = 2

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
ANNOTATED_WITH = "ANNOTATED_WITH"
MENTIONS = "MENTIONS"
BUILDS_ON = "BUILDS_ON"
RELATED_TO = "RELATED_TO"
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


class Holding(StrEnum):
    """What a generation holds."""

    SOURCE = "source"
    PROFILES = "profile set"
    COLLECTION = "collection"
    BATCH = "batch"  # documents on their way into a collection
    VECTORS = "vectors"  # on their way to a source's concepts
    CHANGE = "change"  # steps and new nodes on their way into live generations


IMPORTED = "imported"  # true on the links that ontokin writes
RESOURCE = "OntokinResource"
BASELINE = "OntokinBaseline"  # a page of the record of what the last import wrote
STAGED = "OntokinStaged"  # a user's node that a restore has written, and that no query sees yet
# The label that queries use, and the one that a node has from its staging on.
LABELS: dict[str, tuple[str, str]] = {
    Holding.SOURCE: ("Concept", "OntokinTerm"),
    Holding.PROFILES: ("Profile", "OntokinProfile"),
    Holding.COLLECTION: ("Document", "OntokinDocument"),
    Holding.BATCH: ("Document", "OntokinDocument"),
    Holding.VECTORS: ("OntokinVector", "OntokinVector"),
    Holding.CHANGE: ("OntokinStep", "OntokinStep"),
}


class State(StrEnum):
    """The life of a generation."""

    STAGING = "staging"
    ARRIVING = "arriving"
    LIVE = "live"
    LEAVING = "leaving"
    RETIRED = "retired"
