"""What queries return, in Python and, field for field, as JSON."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Term:
    id: str
    label: str
    number: str | None
    definition: str | None


@dataclass(frozen=True)
class Similarity:
    """A score with its evidence. `a` and `b` are the senses chosen."""

    a: Term
    b: Term
    measure: str
    score: float
    ancestor: Term | None
    path: list[Term]
    parts: dict[str, float]
    source: str
    notes: list[str]


@dataclass(frozen=True)
class PairScore:
    """One row of a batch. An unknown term leaves the score out and gives the reason."""

    a: str
    b: str
    score: float | None
    a_id: str | None
    b_id: str | None
    reason: str | None


@dataclass(frozen=True)
class Match:
    id: str
    label: str
    score: float
    source: str


@dataclass(frozen=True)
class Relation:
    type: str
    target: str
    label: str | None
    kind: str | None


@dataclass(frozen=True)
class Description:
    id: str
    iri: str | None
    label: str
    kind: str
    synonyms: list[str]
    definition: str | None
    obsolete: bool
    number: str | None
    depth: int
    cover: list[str]
    addresses: list[str]
    composite: str | None
    trace: str | None
    parents: list[str]
    children: list[str]
    relations: list[Relation]
    annotations: dict[str, Any]
    other_senses: list[Term]
    source: str
    notes: list[str]


@dataclass(frozen=True)
class Branch:
    """One line of a tree. `hidden` counts the children that aren't listed under it."""

    id: str
    label: str
    number: str | None
    parent: str | None
    level: int
    hidden: int


@dataclass(frozen=True)
class Calculation:
    operation: str
    arguments: list[str]  # as numbers
    result: str
    fraction: str | None = None


@dataclass(frozen=True)
class View:
    """One concept seen under another. `concepts` are the most general stored ones that are both."""

    term: Term
    under: Term
    composite: str
    trace: str
    concepts: list[Term]


@dataclass(frozen=True)
class Source:
    name: str
    concepts: int
    relations: int
    model: str | None
    imported_at: str
    origin: list[str]


@dataclass(frozen=True)
class ConceptChange:
    """One change to one concept. `before` and `after` are its labels, definitions or parents, as `change` says."""

    change: str
    id: str
    label: str
    before: str | None = None
    after: str | None = None


@dataclass(frozen=True)
class Clash:
    """A value, a link or a node that both the user and the new file have changed."""

    id: str
    what: str
    stored: str
    file: str


@dataclass(frozen=True)
class Changes:
    """The ids of the concepts that differ between two releases, by the kind of change."""

    added: list[str]
    removed: list[str]
    merged: list[str]
    obsoleted: list[str]
    renamed: list[str]
    redefined: list[str]
    moved: list[str]  # they have other parents
    revised: list[str]  # only in synonyms, annotations or other relations
    details: list[ConceptChange]
    kept: list[str]  # gone from the file, but stored as obsolete, since something of the user's is attached
    links_moved: int  # from merged concepts to their survivors
    clashes: list[Clash]


@dataclass(frozen=True)
class ImportSummary:
    """What the files hold."""

    source: str
    concepts: int
    relations: int
    kinds: dict[str, int]
    obsolete: int
    skipped: dict[str, int]
    examples: dict[str, str]
    cycles: list[list[str]]


@dataclass(frozen=True)
class ImportReport(ImportSummary):
    changes: Changes | None = None  # None for a new source


@dataclass(frozen=True)
class ImportPreview(Changes, ImportSummary):
    refusal: str | None  # why the import would stop


@dataclass(frozen=True)
class EmbedReport:
    source: str
    model: str
    vectors: int
    encoded: int
    index: str


@dataclass(frozen=True)
class SpaceReport:
    source: str
    concepts: int
    dimensions: int
    file: str | None


@dataclass(frozen=True)
class ProfileSet:
    name: str
    source: str
    profiles: int
    annotations: int


@dataclass(frozen=True)
class ProfileReport(ProfileSet):
    skipped: dict[str, int]
    examples: dict[str, str]
    kept: list[str]  # gone from the file, but stored as obsolete, since something of the user's is attached


@dataclass(frozen=True)
class BestMatch:
    """A term of one set, and the term of the other that is most similar to it."""

    term: str
    label: str
    match: str
    match_label: str
    score: float


@dataclass(frozen=True)
class Ranked:
    id: str
    label: str
    score: float
    matches: list[BestMatch]


@dataclass(frozen=True)
class SetSimilarity:
    measure: str
    score: float
    a_to_b: list[BestMatch]
    b_to_a: list[BestMatch]


@dataclass(frozen=True)
class Evaluation:
    """The correlations are over the covered pairs, and None where they are undefined."""

    measure: str
    pairs: int
    covered: int
    spearman: float | None
    pearson: float | None
    unknown: list[str]


@dataclass(frozen=True)
class WordPair:
    """A word of each text, with the character where it starts."""

    a: str
    b: str
    a_start: int
    b_start: int
    score: float
    ancestor: Term | None


@dataclass(frozen=True)
class Difference:
    """The numbers, names or negation that only `a` has, and only `b`."""

    kind: str
    a: list[str]
    b: list[str]


@dataclass(frozen=True)
class TextSimilarity:
    a: str
    b: str
    measure: str
    score: float
    parts: dict[str, float]
    aligned: list[WordPair]
    opposites: list[WordPair]
    differences: list[Difference]
    model: str | None
    source: str | None
    notes: list[str]


@dataclass(frozen=True)
class Tag:
    id: str
    label: str
    start: int
    end: int
    text: str
    source: str


@dataclass(frozen=True)
class CollectionSummary:
    name: str
    documents: int
    model: str
    tagged_with: list[str]


@dataclass(frozen=True)
class CollectionReport:
    collection: str
    documents: int
    added: int
    updated: int
    encoded: int
    model: str
    tagged_with: list[str]
    skipped: dict[str, int]
    examples: dict[str, str]


@dataclass(frozen=True)
class Listed:
    id: str
    title: str
    date: str | None
    language: str
    collection: str


@dataclass(frozen=True)
class DocumentMatch:
    """`terms` and `concepts` are shared. `path` leads from a concept that it mentions to the one asked about."""

    id: str
    title: str
    score: float
    parts: dict[str, float]
    terms: list[str]
    concepts: list[Term] = field(default_factory=list)
    path: list[Term] = field(default_factory=list)


@dataclass(frozen=True)
class Story:
    documents: list[str]
    title: str


@dataclass(frozen=True)
class Reading:
    """A document's place in the hierarchy. `terms` and `figures` explain the link to its parent."""

    id: str
    title: str
    parent: str | None
    terms: list[str]
    level: int
    figures: dict[str, float]


@dataclass(frozen=True)
class ForestShape:
    components: int
    outside_largest: float
    balanced: float


@dataclass(frozen=True)
class BackupReport:
    file: str
    holds: list[str]
    leaves_out: list[str]
    nodes: int
    relationships: int


@dataclass(frozen=True)
class RestoreReport(BackupReport):
    """The counts are of the user's own nodes that were edited, and made, since the backup."""

    reverted: int
    deleted: int
    safety_copy: str | None  # a backup of the state before, if any of those changed


@dataclass(frozen=True)
class ServerStatus:
    running: bool
    private: bool
    uri: str | None
    version: str | None = None
    pid: int | None = None
    home: str | None = None


class Rows(list[dict[str, Any]]):
    """The answer to a Cypher query. `cut` says that the row limit ended it early."""

    def __init__(self, columns: list[str]) -> None:
        super().__init__()
        self.columns = columns
        self.cut = False
        self.changes: dict[str, int] = {}
