"""A source's semantic space. Training is seeded, so a lost or stale one is simply trained again."""

from dataclasses import dataclass

from ontokin.catalog.opened import OpenSource
from ontokin.catalog.sources import Catalog
from ontokin.taxonomy import mapped, semspace


@dataclass(frozen=True)
class _Space:
    points: semspace.Points


def points_of(catalog: Catalog, source: OpenSource) -> semspace.Points:
    def open_or_train() -> semspace.Points:
        name, digest = f"{source.generation.token}.semspace", mapped.digest(source.index.relations)
        seal = catalog.shelf.seal_of(name)
        if seal and seal.digest == digest and (space := catalog.shelf.open(name, _Space, seal)):
            return space.points
        with catalog.progress.step(f"Training the semantic space of {source.name}", semspace.EPOCHS) as advance:
            space = _Space(semspace.train(source.index, advance))
        catalog.shelf.put(name, space, digest=digest)
        return space.points

    return source.remember("semspace", open_or_train)
