"""What an exported file must add to its standard content, so that importing it gives the same graph.

A patch holds only differences, each with a digest of the value that it stands in for. So an edit to the standard
content wins.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from ontokin.errors import BadInputError
from ontokin.schema.graph import ConceptKind
from ontokin.schema.identifiers import Prefixes
from ontokin.schema.records import Concept, Conventions, Edge, Ontology

KEY = "ontokin:patch"


def between(read_back: Ontology, wanted: Ontology, read_ids: Mapping[str, str]) -> dict[str, str]:
    """By the wanted id. `read_ids` gives the id that each node is read back with."""
    found: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    nodes = {node.id: node for node in (*read_back.concepts, *read_back.resources)}
    for node in (*wanted.concepts, *wanted.resources):
        have, want = _listed(nodes[read_ids[node.id]].properties()), _listed(node.properties())
        if have != want:
            changes = {key: want.get(key) for key in have | want if have.get(key) != want.get(key)}
            found[node.id].update(set=changes, was={key: _digest(have[key]) for key in changes if key in have})
    edges = defaultdict(list)
    for edge in read_back.edges:
        edges[edge.start, edge.end].append(edge)
    unmatched = []
    for edge in wanted.edges:
        candidates = edges[read_ids[edge.start], read_ids[edge.end]]
        twin = edge._replace(start=read_ids[edge.start], end=read_ids[edge.end])
        if twin in candidates:
            candidates.remove(twin)
        else:
            unmatched.append((edge, candidates))
    for edge, candidates in unmatched:
        alike = min(candidates, key=lambda one: one.type != edge.type, default=None)
        if alike:
            candidates.remove(alike)
        change = [alike and alike.identity()[1:], edge.type, edge.end, edge.kind, dict(edge.details)]
        found[edge.start].setdefault("edges", []).append(change)
    wanted_ids = {read: name for name, read in read_ids.items()}
    for (start, _), unwanted in edges.items():
        for edge in unwanted:
            found[wanted_ids[start]].setdefault("drop", []).append(edge.identity()[1:])
    if read_back.conventions != wanted.conventions:
        found[wanted.concepts[0].id]["conventions"] = asdict(wanted.conventions)
    return {name: json.dumps(patch, separators=(",", ":"), default=str) for name, patch in found.items()}


def apply(ontology: Ontology) -> Ontology:
    nodes = [*ontology.concepts, *ontology.resources]
    renamed, added = {}, []
    replaced: dict[tuple[str, ...], Edge] = {}
    dropped: set[tuple[str, ...]] = set()
    patched = [place for place, node in enumerate(nodes) if KEY in node.details]
    for place in patched:
        old = nodes[place]
        try:
            properties = old.properties()
            text = properties.pop(KEY)
            patch = json.loads(text if isinstance(text, str) else text[0])
            properties |= _unedited(patch, properties)
            properties = {key: value for key, value in properties.items() if value is not None}
            new = nodes[place] = Concept.from_properties(properties)
            renamed[old.id] = new.id
            for identity, name, end, kind, details in patch.get("edges", ()):
                edge = Edge(new.id, str(name), str(end), str(kind), dict(details))
                if identity:
                    replaced[(old.id, *identity)] = edge
                else:
                    added.append(edge)
            dropped.update((old.id, *identity) for identity in patch.get("drop", ()))
            if "conventions" in patch:
                ontology.conventions = Conventions(**patch["conventions"])
                Prefixes(ontology.conventions.prefixes)  # fails here, and not in every later query
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            raise BadInputError(
                f"The {KEY} of {old.id} is damaged.", "Remove it, or export the source again."
            ) from error
    if patched:
        ontology.concepts = [node for node in nodes if node.kind != ConceptKind.RESOURCE]
        ontology.resources = [node for node in nodes if node.kind == ConceptKind.RESOURCE]
        edges = [
            replaced.get(edge.identity())
            or edge._replace(start=renamed.get(edge.start, edge.start), end=renamed.get(edge.end, edge.end))
            for edge in ontology.edges
            if edge.identity() not in dropped
        ]
        known = {concept.id for concept in ontology.concepts}
        ontology.edges = []
        for edge in (*edges, *added):
            if edge.start in known and edge.end in known:
                ontology.edges.append(edge)
            else:
                ontology.skipped.add("relations to removed concepts", f"{edge.start} {edge.type} {edge.end}")
    return ontology


def _unedited(patch: dict[str, Any], properties: dict[str, Any]) -> dict[str, Any]:
    """The patch's values for those properties that are still as they were exported."""
    values: dict[str, Any] = patch.get("set", {})
    if "was" not in patch:  # written by hand, or by a release that recorded no digests
        return values
    now = {key: _digest(properties[key]) for key in values if key in properties}
    return {key: value for key, value in values.items() if now.get(key) == patch["was"].get(key)}


def _digest(value: Any) -> int:
    return zlib.crc32(json.dumps(value).encode())


def _listed(properties: dict[str, Any]) -> dict[str, Any]:
    return {key: list(value) if isinstance(value, tuple) else value for key, value in properties.items()}
