"""Reading any number of files, in any formats, as one ontology."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ontokin.errors import BadInputError
from ontokin.files.inputs import Input
from ontokin.ingest import imports, origins, patches
from ontokin.ingest.formats import lmf, obo, obographs, owl_syntaxes, table, triples, wordnet
from ontokin.ingest.rdf.meaning import interpret
from ontokin.ingest.rdf.statements import Statements
from ontokin.ingest.syntaxes import Syntax, detect
from ontokin.progress import Progress
from ontokin.schema.graph import IS_A, ConceptKind
from ontokin.schema.records import Concept, Edge, Ontology


def _read_icf(file: Input) -> Ontology:
    from ontokin.ingest.formats import icf

    return icf.read(file)


_TO_STATEMENTS: dict[Syntax, Callable[[Input, Statements], None]] = {
    Syntax.RDF_XML: triples.read_xml,
    Syntax.TURTLE: triples.read_turtle,
    Syntax.QUADS: triples.read_quads,
    Syntax.JSON_LD: triples.read_json_ld,
    Syntax.OWL_XML: partial(owl_syntaxes.read, "owx"),
    Syntax.FUNCTIONAL: partial(owl_syntaxes.read, "ofn"),
    Syntax.MANCHESTER: partial(owl_syntaxes.read, "omn"),
    Syntax.OBO: obo.read,
    Syntax.OBO_GRAPHS: obographs.read,
}
_TO_RECORDS: dict[Syntax, Callable[[Input], Ontology]] = {
    Syntax.WORDNET_ZIP: wordnet.read_zip,
    Syntax.TABLE: table.read,
    Syntax.ICF: _read_icf,
}


@dataclass(frozen=True)
class Options:
    language: str | None = None
    reason: bool = False
    fetch_imports: bool = False


def read(inputs: Sequence[Any], options: Options, progress: Progress) -> Ontology:
    """Each input is an origin as text, or an `rdflib.Graph`."""
    statements, parts, lexicons, folders = Statements(), [], [], list[Path]()

    def found() -> Iterator[Any]:
        yield from (origins.fetch(one, progress) if isinstance(one, str) else one for one in inputs)
        yield from imports.follow(statements, folders, options.fetch_imports, progress)

    for item in found():
        with progress.step(f"Reading {getattr(item, 'name', 'the graph')}"):
            if isinstance(item, Path):
                parts.append(wordnet.read_folder(_wordnet_in(item)))
            elif not isinstance(item, Input):
                triples.read_graph(item, statements)
            elif (syntax := detect(item)) in _TO_STATEMENTS:
                _TO_STATEMENTS[syntax](item, statements)
                folders += [item.folder] if item.folder else []
            elif syntax is Syntax.LMF:
                lexicons.append(item)
            else:
                parts.append(_TO_RECORDS[syntax](item))
    with progress.step("Interpreting"):
        if lexicons:
            parts.append(lmf.read(lexicons, options.language))
        if statements.about:
            parts.insert(0, interpret(statements, options.language))
        ontology = patches.apply(merge(parts))
    if not ontology.concepts:
        names = ", ".join(origins.shown(one) if isinstance(one, str) else "the graph" for one in inputs)
        raise BadInputError(
            f"There are no concepts in {names}: no classes, SKOS concepts, terms, synsets or rows.",
            "Check that this is the ontology itself, and give the files that it imports too.",
        )
    if options.reason:
        from ontokin.ingest import reasoner

        reasoner.add_inferences(statements, ontology, progress)
    return ontology


def merge(parts: list[Ontology]) -> Ontology:
    """Leaves one concept for each id, one edge for each fact, and a concept at both ends of every edge."""
    whole = parts[0] if parts else Ontology()
    for part in parts[1:]:
        whole.concepts += part.concepts
        whole.edges += part.edges
        whole.resources += part.resources
        whole.skipped.counts += part.skipped.counts
        whole.skipped.examples = part.skipped.examples | whole.skipped.examples
    concepts: dict[str, Concept] = {}
    for concept in whole.concepts:
        earlier = concepts.setdefault(concept.id, concept)
        if earlier is not concept:
            concepts[concept.id] = _joined(earlier, concept)
    edges: dict[tuple[str, ...], Edge] = {}
    for edge in whole.edges:
        if edge.start == edge.end and edge.type == IS_A:
            whole.skipped.add("concepts named as their own parent", edge.start)
            continue
        earlier_edge = edges.setdefault(edge.identity(), edge)
        if earlier_edge is not edge and edge.kind > earlier_edge.kind:  # whatever the order: subclass over intersection
            edges[edge.identity()] = edge
        for end in (edge.start, edge.end):
            if end not in concepts:
                concepts[end] = Concept(end, end, kind=ConceptKind.REFERENCE)
    whole.concepts, whole.edges = list(concepts.values()), list(edges.values())
    return whole


def _joined(first: Concept, second: Concept) -> Concept:
    if first.kind == ConceptKind.REFERENCE:
        first, second = second, first
    joined = Concept.from_properties(second.properties() | first.properties())
    names = dict.fromkeys((first.label, *first.synonyms, second.label, *second.synonyms))
    joined.label, *joined.synonyms = [name for name in names if name != first.id] or [first.id]
    return joined


def _wordnet_in(path: Path) -> Path:
    if folder := wordnet.folder_of(path):
        return folder
    raise BadInputError(
        f"{path} is a folder, and holds no WordNet (no data.noun).", f"Name the files to import, as in {path}/*.ttl."
    )
