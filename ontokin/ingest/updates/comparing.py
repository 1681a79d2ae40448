"""`diff`: the report of an import, for any two releases, each a file or a stored source."""

from pathlib import Path
from typing import Any

from ontokin.catalog.sources import Catalog
from ontokin.collector import collector_paused
from ontokin.ingest import importing, reading
from ontokin.ingest.updates import differences
from ontokin.ingest.updates.sources import stored_concepts
from ontokin.schema.records import Concept, Generation
from ontokin.schema.releases import Release
from ontokin.schema.results import Changes


@collector_paused()
def diff(catalog: Catalog, old: Any, new: Any, options: reading.Options, read_files: bool) -> Changes:
    """A source stands for the release that it was last imported from, so users' own concepts and edits don't show."""
    sources = [_source_named(catalog, side) if read_files else catalog.generation(side) for side in (old, new)]
    releases, users_own = [Release(), Release()], set[str]()
    for place, side in enumerate((old, new)):
        if sources[place] is None:
            ontology = importing.read(catalog, [side], "compared", options).ontology
            releases[place] = Release.of_concepts(ontology.concepts, ontology.edges)
    for place, source in enumerate(sources):
        if source is not None:
            with catalog.reading(source) as connection:
                stored = stored_concepts(connection, source)
                baseline, _ = stored.baseline(releases[1 - place])
            current = (one for one in baseline if baseline.is_current(one))
            releases[place] = Release({one: baseline.lines[one] for one in current})
            users_own |= stored.users_own
    before, after = releases
    concepts = [Concept.from_properties(after[one].properties | {"id": one}) for one in after]
    return differences.compare(before, after, differences.find_survivors(before, after, concepts), users_own)


def _source_named(catalog: Catalog, side: Any) -> Generation | None:
    """An existing file wins over a source of that name."""
    if not isinstance(side, str) or Path(side).expanduser().is_file():
        return None
    return catalog.generations().get(side)
