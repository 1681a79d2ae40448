"""What readers produce and the store keeps."""

import datetime
import json
import os
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from hashlib import blake2b
from itertools import count
from types import MappingProxyType
from typing import Any, NamedTuple

from ontokin.schema.graph import LABELS, ConceptKind, Holding, State

Properties = dict[str, Any]
NO_DETAILS: Mapping[str, Any] = MappingProxyType({})

# Worked out by ontokin, so never read from a file or written to one.
DERIVED_PROPERTIES = frozenset({"source", "number", "depth", "cover", "embedding", "embedding_of", "semspace"})
DOCUMENT_PROPERTIES = frozenset(
    {"collection", "id", "title", "text", "date", "embedding", "embedding_of", "ontokin_file", "ontokin_removed"}
)
_OPTIONAL_TEXTS = ("iri", "definition", "pos")
_OPTIONAL_LISTS = ("translations", "alt_ids", "replaced_by", "senses", "inflections")


@dataclass(slots=True)
class Concept:
    id: str
    label: str
    iri: str | None = None
    kind: str = ConceptKind.CLASS
    synonyms: Sequence[str] = ()
    definition: str | None = None
    obsolete: bool = False
    translations: Sequence[str] = ()  # the synonyms that are in another language than the label
    alt_ids: Sequence[str] = ()
    replaced_by: Sequence[str] = ()
    pos: str | None = None
    senses: Sequence[str] = ()  # dog#n#1
    inflections: Sequence[str] = ()  # geese#n#1
    order: int | None = None  # place among siblings, where the author gave one
    details: Mapping[str, Any] = field(default_factory=lambda: NO_DETAILS)

    def properties(self) -> Properties:
        found = dict(self.details, id=self.id, label=self.label, kind=str(self.kind), synonyms=self.synonyms)
        for name in (*_OPTIONAL_TEXTS, *_OPTIONAL_LISTS, "obsolete"):
            if value := getattr(self, name):
                found[name] = value
        if self.order is not None:
            found["order"] = self.order
        return found

    @classmethod
    def from_properties(cls, stored: Mapping[str, Any]) -> "Concept":
        """Any client may have edited the node, so each value is brought to its type."""
        rest = {key: value for key, value in stored.items() if key not in DERIVED_PROPERTIES}
        concept_id = str(rest.pop("id"))
        concept = cls(concept_id, str(rest.pop("label", None) or concept_id))
        concept.kind = str(rest.pop("kind", None) or ConceptKind.CLASS)
        concept.obsolete = rest.pop("obsolete", None) is True
        if isinstance(order := rest.pop("order", None), int):
            concept.order = order
        for name in _OPTIONAL_TEXTS:
            if value := rest.pop(name, None):
                setattr(concept, name, str(value))
        for name in ("synonyms", *_OPTIONAL_LISTS):
            if value := rest.pop(name, None):
                setattr(concept, name, list(map(str, value)) if isinstance(value, list | tuple) else [str(value)])
        concept.details = rest or NO_DETAILS
        return concept


CONCEPT_FIELDS = tuple(name for name in Concept.__dataclass_fields__ if name != "details")


class Edge(NamedTuple):
    start: str
    type: str
    end: str
    kind: str = ""
    details: Mapping[str, Any] = NO_DETAILS

    def properties(self) -> Properties:
        return {**self.details, "kind": str(self.kind)} if self.kind else dict(self.details)

    def identity(self) -> tuple[str, ...]:
        """Two edges with the same identity state one fact."""
        if self.details and "predicate" in self.details:
            return (*self[:3], str(self.details["predicate"]))
        return self[:3]


@dataclass
class Conventions:
    """What it takes to read a source's ids and annotation keys."""

    prefixes: dict[str, str] = field(default_factory=dict)
    language: str | None = None
    # The annotations that `label` and `definition` stand for on nodes that don't repeat them.
    label_key: str = "rdfs:label"
    definition_key: str = "skos:definition"


class Omissions:
    """What an import left out: a count and an example of each kind."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.examples: dict[str, str] = {}

    def add(self, kind: str, example: str) -> None:
        self.counts[kind] += 1
        self.examples.setdefault(kind, example)


@dataclass
class Ontology:
    concepts: list[Concept] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    resources: list[Concept] = field(default_factory=list)
    conventions: Conventions = field(default_factory=Conventions)
    skipped: Omissions = field(default_factory=Omissions)


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    title: str
    text: str
    date: datetime.date | None = None
    extras: Mapping[str, Any] = field(default_factory=dict)
    file: str | None = None  # its path, if it is a file of its own

    @property
    def content(self) -> str:
        return f"{self.title}\n\n{self.text}" if self.title else self.text

    def text_hash(self) -> int:
        return hash_of(self.content)

    def fingerprint(self) -> int:
        return hash_of(repr(sorted(self.properties().items())))

    def properties(self) -> Properties:
        date = {"date": self.date.isoformat()} if self.date else {}
        return {**self.extras, "id": self.id, "title": self.title, "text": self.text, **date}

    @classmethod
    def from_properties(cls, stored: Mapping[str, Any]) -> "Document":
        """Any client may have edited the node, so each value is brought to its type."""
        date = None
        with suppress(ValueError):
            date = datetime.date.fromisoformat(str(stored.get("date"))[:10])
        extras = {key: value for key, value in stored.items() if key not in DOCUMENT_PROPERTIES}
        return cls(str(stored["id"]), str(stored.get("title") or ""), str(stored.get("text") or ""), date, extras)


def hash_of(text: str) -> int:
    """Stored beside a vector, so it must never change."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "little", signed=True)


@dataclass
class Generation:
    """One version of a source, a profile set or a collection, as its `OntokinSource` node records it."""

    name: str
    token: str
    slot: int
    state: str = State.STAGING
    origin: Sequence[str] = ()
    imported_at: str = ""
    conventions: Conventions = field(default_factory=Conventions)
    model: str | None = None  # of the stored vectors
    dimensions: int | None = None
    english: bool = True  # whether the default encoder knows its language
    holding: str = Holding.SOURCE
    source: str | None = None  # whose concepts the profiles are made of
    tagged_with: Sequence[str] = ()  # the sources whose concepts the documents mention

    @property
    def key(self) -> tuple[str, str]:
        return self.holding, self.name

    @property
    def is_switching(self) -> bool:
        return self.state in (State.ARRIVING, State.LEAVING)

    @property
    def visible(self) -> str:
        return LABELS[self.holding][0]

    @property
    def permanent(self) -> str:
        return LABELS[self.holding][1]

    @property
    def label(self) -> str:
        """On each of its nodes. Slots are reused, so that Neo4j's cached plans are too."""
        return f"OntokinSet{self.slot:d}"

    def successor(self, **facts: Any) -> "Generation":
        """The record that a change in place leaves. Its new token tells readers and caches of the change."""
        return replace(self, token=_new_token(), **facts)

    def properties(self) -> Properties:
        found = asdict(self)
        return found | {
            "state": str(self.state),
            "holding": str(self.holding),
            "conventions": json.dumps(found["conventions"]),
        }

    @classmethod
    def from_properties(cls, stored: Mapping[str, Any]) -> "Generation":
        known = {key: value for key, value in stored.items() if key in cls.__dataclass_fields__}
        known["conventions"] = Conventions(**json.loads(known["conventions"]))
        return cls(**known)


class Live(dict[tuple[str, str], Generation]):
    """The live generations, by what they hold and their name."""

    def __init__(self) -> None:
        self._taken_slots: set[int] = set()

    @classmethod
    def of(cls, generations: Iterable[Generation]) -> "Live":
        live = cls()
        for generation in generations:
            live._taken_slots.add(generation.slot)
            if generation.state == State.LIVE:
                live[generation.key] = generation
        return live

    def holding(self, holding: Holding) -> dict[str, Generation]:
        return {name: generation for (held, name), generation in self.items() if held == holding}

    def begin(self, holding: Holding, name: str, **facts: Any) -> Generation:
        """A generation to stage, in a free slot."""
        slot = next(slot for slot in count(1) if slot not in self._taken_slots)
        self._taken_slots.add(slot)
        return Generation(name, _new_token(), slot, imported_at=now(), holding=holding, **facts)


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def _new_token() -> str:
    return os.urandom(8).hex()
