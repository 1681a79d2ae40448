"""An import from start to end."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any

from ontokin.catalog.sources import Catalog
from ontokin.collector import collector_paused
from ontokin.errors import BadInputError
from ontokin.ingest import embedding, loading, mentions, origins, profiles, reading
from ontokin.language.models import Encoders
from ontokin.schema.records import Ontology
from ontokin.schema.results import ImportReport
from ontokin.store.links import Carried


@collector_paused()
def run(
    catalog: Catalog, encoders: Encoders, given: Sequence[Any], name: str | None, options: reading.Options
) -> ImportReport:
    inputs = [os.fspath(one) if isinstance(one, os.PathLike) else one for one in given]
    if not inputs or not all(isinstance(one, str) or hasattr(one, "namespaces") for one in inputs):
        raise BadInputError("There is nothing to import.", "Give paths, URLs, short names or rdflib graphs.")
    if name is None and not isinstance(inputs[0], str):
        raise BadInputError("A graph has no file name to call the source by.", "Pass name=.")
    chosen = origins.default_name(inputs[0]) if name is None else name
    loading.check_name(chosen)
    ontology = reading.read(inputs, options, catalog.progress)
    if name is None and chosen in catalog.generations():
        _check_related(catalog, chosen, ontology)
    origin = [origins.shown(one) if isinstance(one, str) else "rdflib.Graph" for one in inputs]
    return loading.load(catalog, chosen, ontology, origin, partial(_keep_attached, catalog, encoders))


def _keep_attached(catalog: Catalog, encoders: Encoders, staged: loading.Staged) -> Carried:
    embedding.carry_over(catalog, encoders, staged)
    mentions.before_source_switch(catalog, encoders, staged)
    return profiles.relink(catalog, staged)


def _check_related(catalog: Catalog, name: str, ontology: Ontology) -> None:
    """Two files called `ontology.owl` mustn't replace each other by accident."""
    stored = catalog.source(name).index.positions
    if not any(concept.id in stored for concept in ontology.concepts):
        raise BadInputError(
            f"A source named {name!r} exists, and shares no concept with this one.",
            f"Choose another --name, or say --name {name} to replace it.",
        )
