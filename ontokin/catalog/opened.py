"""A compiled source, profile set or collection, with what queries have derived from it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from ontokin.catalog.cache import CacheEntry
from ontokin.errors import StoreError
from ontokin.schema.records import Generation, Live
from ontokin.taxonomy.index import Index

Arrays = TypeVar("Arrays")
Derived = TypeVar("Derived")
_MOST_REMEMBERED = 64


@dataclass
class Opened(Generic[Arrays]):
    generation: Generation
    index: Arrays
    entry: CacheEntry
    memo: dict[Any, Any] = field(default_factory=dict)  # whatever queries derive from this index

    @property
    def name(self) -> str:
        return self.generation.name

    def still_in(self, live: Live) -> Generation:
        """For work that began before the writer's lock was taken."""
        generation = live.get(self.generation.key)
        if generation is None or generation.token != self.generation.token:
            raise StoreError(f"{self.name!r} was replaced or removed meanwhile.", "Run the command again.")
        return generation

    def remember(self, key: object, derive: Callable[[], Derived]) -> Derived:
        """Kept for as long as the index is."""
        derived: Derived | None = self.memo.get(key)
        if derived is None:
            if len(self.memo) >= _MOST_REMEMBERED:  # queries choose some of the keys
                self.memo.clear()
            derived = self.memo[key] = derive()
        return derived


OpenSource = Opened[Index]
