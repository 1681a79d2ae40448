"""Writing a source as Turtle, RDF/XML, N-Triples, JSON-LD or CSV."""

import gzip
import io
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import pyoxigraph as ox

from ontokin.catalog.sources import Catalog
from ontokin.collector import collector_paused
from ontokin.errors import BadInputError
from ontokin.files import tables
from ontokin.files.atomic import save
from ontokin.files.inputs import Input
from ontokin.ingest import origins, patches
from ontokin.ingest.formats import table, triples
from ontokin.ingest.rdf import vocabulary as terms
from ontokin.ingest.rdf.meaning import interpret
from ontokin.ingest.rdf.statements import TEXT
from ontokin.ingest.rdf.writing import Writing
from ontokin.ingest.reading import merge
from ontokin.schema.graph import IS_A
from ontokin.schema.records import Ontology
from ontokin.store import concepts

_RDF_SYNTAXES = {
    ".ttl": ox.RdfFormat.TURTLE,
    ".owl": ox.RdfFormat.RDF_XML,
    ".rdf": ox.RdfFormat.RDF_XML,
    ".xml": ox.RdfFormat.RDF_XML,
    ".nt": ox.RdfFormat.N_TRIPLES,
    ".jsonld": ox.RdfFormat.JSON_LD,
}
_SEPARATORS = {".csv": ",", ".tsv": "\t"}


@collector_paused()
def export(catalog: Catalog, name: str, path: Path, force: bool) -> None:
    _suffix_of(path)
    if not force:
        origins.check_not_imported(catalog, path, "Choose another name, or add --force to overwrite it.")
    generation = catalog.generation(name)
    with catalog.progress.step(f"Exporting {name}"):
        with catalog.reading(generation) as connection:
            ontology = concepts.read_whole(connection, generation)
        save(path, content(ontology, path))


def _suffix_of(path: Path) -> str:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in (known := (*_RDF_SYNTAXES, *_SEPARATORS)):
        raise BadInputError(
            f"Can't tell a format from the name {path.name!r}.", f"End it in one of: {', '.join(known)}."
        )
    return suffix


def content(ontology: Ontology, path: Path) -> bytes:
    """In the format that the path's ending names."""
    suffix = _suffix_of(path)
    ontology.concepts.sort(key=lambda concept: concept.id)
    ontology.resources.sort(key=lambda resource: resource.id)
    ontology.edges.sort(key=lambda edge: edge.identity())
    data = (
        _as_table(ontology, _SEPARATORS[suffix]) if suffix in _SEPARATORS else _as_rdf(ontology, _RDF_SYNTAXES[suffix])
    )
    return gzip.compress(data, 6) if path.suffix.lower() == ".gz" else data


def _as_rdf(ontology: Ontology, syntax: ox.RdfFormat) -> bytes:
    writing = Writing(ontology, for_xml=syntax == ox.RdfFormat.RDF_XML)
    if syntax in (ox.RdfFormat.N_TRIPLES, ox.RdfFormat.JSON_LD):
        writing.statements.prefixes = {}  # they wouldn't be read back
    read_back = merge([interpret(writing.statements)])
    id_by_iri = {node.iri: node.id for node in (*read_back.concepts, *read_back.resources)}
    read_ids = {name: id_by_iri[iri] for name, iri in writing.iris.items()}
    for name, patch in patches.between(read_back, ontology, read_ids).items():
        writing.statements.add(writing.iris[name], terms.PATCH, patch, TEXT)
    return triples.serialize(writing.statements, syntax)


def _as_table(ontology: Ontology, separator: str) -> bytes:
    nodes = [*ontology.concepts, *ontology.resources]
    written = {node.id: tables.inert(node.id.strip()).replace("|", "%7C") for node in nodes}
    parents = defaultdict(list)
    for edge in ontology.edges:
        if edge.type == IS_A:
            parents[edge.start].append(written[edge.end])

    def render(found: Mapping[str, str]) -> bytes:
        rows = [["id", "parent", "label", "synonyms", "definition", "iri", table.PATCH_COLUMN]]
        for node in nodes:
            texts = (node.label, "|".join(node.synonyms), node.definition, node.iri)
            cells = (" ".join((text or "").split()) for text in texts)
            rows.append([written[node.id], "|".join(parents[node.id]), *cells, found.get(node.id, "")])
        tables.write(rows, text := io.StringIO(), separator)
        return text.getvalue().encode()

    return render(patches.between(merge([table.read(Input("the export", render({})))]), ontology, written))
