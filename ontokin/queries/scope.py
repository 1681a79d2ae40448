"""What a measure may draw on: one source, and the options of the query."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from ontokin.catalog.sources import Catalog, OpenSource
from ontokin.catalog.vectors import ConceptVectors
from ontokin.language.models import Encoders
from ontokin.taxonomy.index import Index
from ontokin.taxonomy.measures import Taxonomy

Derived = TypeVar("Derived")


@dataclass(frozen=True)
class Scope:
    catalog: Catalog
    encoders: Encoders
    source: OpenSource

    @property
    def index(self) -> Index:
        return self.source.index

    @property
    def taxonomy(self) -> Taxonomy:
        return self.remember("taxonomy", lambda: Taxonomy(self.index.hierarchy, self.index.pos))

    @property
    def vectors(self) -> ConceptVectors:
        key = "vectors", self.source.generation.model
        return self.remember(key, lambda: ConceptVectors(self.catalog, self.source, self.encoders))

    def remember(self, key: object, derive: Callable[[], Derived]) -> Derived:
        """Kept for as long as the source's index is."""
        if key not in self.source.memo:
            self.source.memo[key] = derive()
        derived: Derived = self.source.memo[key]
        return derived
