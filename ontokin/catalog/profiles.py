"""A profile set, compiled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ontokin.catalog.opened import Opened, OpenSource
from ontokin.catalog.sources import Catalog
from ontokin.errors import BadInputError
from ontokin.schema.graph import Holding
from ontokin.schema.records import Generation
from ontokin.taxonomy.ragged import Ragged, Texts

if TYPE_CHECKING:
    from ontokin.store.connection import Connection


@dataclass(frozen=True)
class Profiles:
    ids: Texts  # sorted
    labels: Texts
    terms: Texts  # the concepts' ids, so that this holds whatever their positions
    members: Ragged  # of each profile: positions in `terms`

    @classmethod
    def build(cls, labels: Mapping[str, str], members: Mapping[str, Sequence[str]]) -> "Profiles":
        ids, terms = sorted(members), sorted({term for terms in members.values() for term in terms})
        place = {term: position for position, term in enumerate(terms)}
        rows = Ragged.of([sorted({place[term] for term in members[name]}) for name in ids])
        return cls(Texts.of(ids), Texts.of(labels[name] for name in ids), Texts.of(terms), rows)


def open_profiles(catalog: Catalog, name: str | None) -> Opened[Profiles]:
    def read(connection: "Connection", generation: Generation, stale: Profiles | None) -> Profiles:
        from ontokin.store import profiles

        rows = profiles.read(connection, generation)
        return Profiles.build({row[0]: row[1] for row in rows}, {row[0]: row[2] for row in rows})

    return catalog.compiled(name, Holding.PROFILES, Profiles, read)


def members_in(profiles: Opened[Profiles], source: OpenSource) -> Ragged:
    """Each profile's concepts, by their positions in the source."""
    if profiles.generation.source != source.name:
        raise BadInputError(
            f"The profiles of {profiles.name} are made of concepts of {profiles.generation.source}, not {source.name}.",
            "Choose another source or profile set.",
        )

    def locate() -> Ragged:
        members = profiles.index.members
        concepts = np.array([source.index.positions.get(term, -1) for term in profiles.index.terms.tolist()], np.int64)
        known = concepts[members.values] >= 0
        return Ragged.group(members.owners()[known], concepts[members.values[known]], len(members))

    return source.remember(("members", profiles.generation.token, profiles.entry.file), locate)
