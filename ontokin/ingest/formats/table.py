"""A table with `id`, `parent` and `label` columns. Several parents take several rows, or `|` between them."""

from functools import cache, partial

from ontokin.files import tables
from ontokin.files.inputs import Input
from ontokin.schema.graph import IS_A, ConceptKind, EdgeKind
from ontokin.schema.records import DERIVED_PROPERTIES, Concept, Edge, Ontology

PATCH_COLUMN = "ontokin:patch"
REQUIRED = {
    "id": ("identifier", "code", "tax id", "concept id", "class id"),
    "parent": ("parents", "parent id", "parent code", "parent tax id", "broader", "is a"),
}
OPTIONAL = {
    "label": ("name", "preferred label", "pref label", "title"),
    "definition": ("definitions", "description"),
    "synonyms": ("synonym", "alt labels"),
    "iri": ("uri",),
    "obsolete": (),
    PATCH_COLUMN: (),
}
_RESERVED = DERIVED_PROPERTIES | set(Concept.__dataclass_fields__)
_NO_PARENT = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "none", "null", "\\n"})
_THING = ("owl:Thing", "http://www.w3.org/2002/07/owl#Thing")


def read(file: Input) -> Ontology:
    table = tables.read(file, REQUIRED, OPTIONAL)
    concepts: dict[str, Concept] = {}
    for line, name, label in zip(table.lines, table["id"], table["label"], strict=True):
        if not name:
            raise file.fault("the row has no id", "Give it one, or remove the row.", line)
        concept = concepts.get(name)
        if concept is None:
            concepts[name] = Concept(name, label or name, kind=ConceptKind.CLASS)
        elif concept.label == name:
            concept.label = label or name
        elif label not in ("", concept.label):
            problem = f"the id {name!r} has two labels, {concept.label!r} and {label!r}"
            raise file.fault(problem, "Give each concept its own id, and other names in a `synonyms` column.", line)
    for column, cells in table.columns.items():
        if column not in ("id", "parent", "label"):
            for name, cell in zip(table["id"], cells, strict=True):
                if cell:
                    _take(concepts[name], column, cell)
    edges, loosely = [], cache(partial(_by_any_name, concepts))
    for name, cell in zip(table["id"], table["parent"], strict=True):
        for parent in (cell,) if cell in concepts else _split(cell):
            # A dataframe turns a column of whole numbers with gaps into 1.0, 2.0.
            known = concepts.get(parent) or concepts.get(parent.removesuffix(".0"))
            if known is None and parent.lower() not in _NO_PARENT:
                known = loosely().get(parent.casefold())
            if known is None and parent.lower() not in _NO_PARENT and parent not in _THING:
                edges.append(Edge(name, IS_A, parent, EdgeKind.SUBCLASS))
            elif known and known.id != name:  # a root may name itself
                edges.append(Edge(name, IS_A, known.id, EdgeKind.SUBCLASS))
    return Ontology(list(concepts.values()), edges)


def _by_any_name(concepts: dict[str, Concept]) -> dict[str, Concept | None]:
    """People also name a parent by its label, or in another letter case. None where that fits several."""
    found: dict[str, Concept | None] = {}
    for concept in concepts.values():
        for name in {concept.id.casefold(), concept.label.casefold()}:
            found[name] = None if name in found else concept
    return found


def _take(concept: Concept, column: str, cell: str) -> None:
    if column == "synonyms":
        concept.synonyms = list(dict.fromkeys((*concept.synonyms, *_split(cell))))
    elif column == "obsolete":
        concept.obsolete = cell.lower() in ("true", "yes", "1", "y", "x")
    elif column in ("definition", "iri"):
        setattr(concept, column, cell)
    else:
        name = f"column_{column}" if column in _RESERVED else column
        earlier = concept.details.get(name, cell)
        concept.details = {**concept.details, name: earlier if cell == earlier else f"{earlier}|{cell}"}


def _split(cell: str) -> list[str]:
    return [part for part in map(str.strip, cell.split("|")) if part]
