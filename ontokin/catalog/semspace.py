"""A source's semantic space. Training is seeded, so a lost or stale one is simply trained again."""

from dataclasses import dataclass

from ontokin.catalog.opened import OpenSource
from ontokin.catalog.sources import Catalog
from ontokin.taxonomy import mapped, semspace


@dataclass(frozen=True)
class _Space:
    points: semspace.Points


def points_of(catalog: Catalog, source: OpenSource) -> semspace.Points:
    def train() -> _Space:
        with catalog.progress.step(f"Training the semantic space of {source.name}", semspace.EPOCHS) as advance:
            return _Space(semspace.train(source.index, advance))

    def open_or_train() -> _Space:
        name = f"{source.generation.token}.semspace"
        return catalog.cache.derived(name, _Space, mapped.digest(source.index.relations), train)

    return source.remember("semspace", open_or_train).points
