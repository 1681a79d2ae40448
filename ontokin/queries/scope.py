"""What a measure may draw on: one source, and the options of the query."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypedDict

from ontokin.catalog.opened import OpenSource
from ontokin.catalog.sources import Catalog
from ontokin.catalog.vectors import ConceptVectors
from ontokin.errors import BadInputError
from ontokin.files.paths import PathLike
from ontokin.language.models import Encoders
from ontokin.queries import information
from ontokin.schema.identifiers import relationship_type
from ontokin.taxonomy.hierarchy import Hierarchy
from ontokin.taxonomy.index import Index
from ontokin.taxonomy.measures import Taxonomy
from ontokin.taxonomy.ragged import Ragged


class MeasureOptions(TypedDict, total=False):
    via: str | Sequence[str]  # relations that join the hierarchy
    ic: str | None  # where information content comes from: "graph", or a profile set's name
    counts: PathLike | None  # or from this file


@dataclass(frozen=True)
class Scope:
    catalog: Catalog
    encoders: Encoders
    source: OpenSource
    via: str | Sequence[str] = ()
    ic: str | None = None
    counts: PathLike | None = None

    @property
    def index(self) -> Index:
        return self.source.index

    @cached_property
    def joined(self) -> frozenset[str]:
        types = frozenset(map(relationship_type, self.via.split(",") if isinstance(self.via, str) else self.via))
        if unknown := sorted(types - set(self.index.relations.types)):
            raise BadInputError(
                f"{self.source.name} has no relation {unknown[0]}.",
                f"Use one of: {', '.join(self.index.relations.types[:40])}.",
            )
        return types

    @cached_property
    def hierarchy(self) -> Hierarchy:
        if not self.joined:
            return self.index.hierarchy
        return self.source.remember(("hierarchy", self.joined), partial(self.index.relations.hierarchy, self.joined))

    @cached_property
    def taxonomy(self) -> Taxonomy:
        key, derive = information.provider(self.catalog, self.source, self.hierarchy, self.ic, self.counts)
        return self.source.remember(
            ("taxonomy", self.joined, key), lambda: Taxonomy(self.hierarchy, self.index.pos, derive)
        )

    @property
    def vectors(self) -> ConceptVectors:
        return ConceptVectors.of(self.catalog, self.source, self.encoders)

    def neighbours(self, *types: str) -> Ragged:
        """By any of these relations, in either direction."""
        return self.source.remember(("neighbours", types), partial(self.index.relations.neighbours, types))
