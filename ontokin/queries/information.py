"""The three sources of information content: the graph's shape, a profile set, and a file of counts."""

import os
import re
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from ontokin.catalog import lookup
from ontokin.catalog.opened import OpenSource
from ontokin.catalog.profiles import members_in, open_profiles
from ontokin.catalog.sources import Catalog
from ontokin.errors import BadInputError
from ontokin.files.paths import PathLike
from ontokin.taxonomy import information
from ontokin.taxonomy.hierarchy import Hierarchy
from ontokin.taxonomy.ragged import Floats

GRAPH = "graph"


def provider(
    catalog: Catalog, source: OpenSource, hierarchy: Hierarchy, ic: str | None, counts: PathLike | None
) -> tuple[object, Callable[[], Floats]]:
    """A key that changes when the values would, and the function that works them out."""
    if counts is not None:
        if ic is not None:
            raise BadInputError("Information content can have only one source.", "Leave out --ic or --counts.")
        version = object()
        with suppress(OSError):
            status = os.stat(counts)
            version = status.st_ino, status.st_size, status.st_mtime_ns
        return version, lambda: _from_file(source, hierarchy, counts)
    if ic in (None, GRAPH):
        placed = source.index.numbering.numbers.offsets
        return GRAPH, lambda: information.from_counts(hierarchy, (np.diff(placed) > 0).astype(float))
    profiles = open_profiles(catalog, ic)
    members = members_in(profiles, source)
    return (profiles.generation.token, profiles.entry.file), lambda: information.from_sets(hierarchy, members)


def _from_file(source: OpenSource, hierarchy: Hierarchy, path: PathLike) -> Floats:
    from ontokin.files import tables
    from ontokin.files.inputs import Input

    file, counts = Input.open(path), np.zeros(len(hierarchy))
    if file.data.startswith(b"wnver::"):
        return information.from_shares(hierarchy, _nltk_shares(source, file.name, file.text()))
    table = tables.read(file, {"id": ("term", "concept", "word"), "count": ("counts", "frequency", "freq", "n")})
    for line, term, cell, count in zip(table.lines, table["id"], table["count"], table.numbers("count"), strict=True):
        if count < 0 or re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell):
            raise file.fault(
                f"the count {cell!r} is negative or ambiguous", "Write it without a thousands separator.", line
            )
        if senses := lookup.find(source, term):  # a word's count is shared among its senses
            counts[senses.concepts] += count / len(senses.concepts)
    if not counts.any():
        raise file.fault(f"it counts no term of {source.name}", "Check the file and --source.")
    return information.from_counts(hierarchy, counts)


def _nltk_shares(source: OpenSource, name: str, text: str) -> Floats:
    """The files of NLTK's wordnet_ic, whose counts already include descendants."""
    counts, totals = np.zeros(len(source.index)), np.zeros(128)
    for offset, pos, count, root in re.findall(r"(?m)^(\d+)([nv]) (\d+(?:\.\d+)?(?:e[-+]\d+)?)( ROOT)?", text):
        if senses := lookup.find(source, f"{offset:0>8}-{pos}"):
            counts[senses.concepts[0]] = float(count)
        elif float(count):
            raise BadInputError(
                f"{name} counts the synset {offset}-{pos}, which {source.name} doesn't have.",
                "Import the WordNet that it was made for: NLTK's wordnet.zip. Debian's has other offsets.",
            )
        totals[ord(pos)] += float(count) if root else 0
    shares: Floats = counts / np.maximum(totals[source.index.pos], 1e-300)
    return shares
