"""Looking at what is stored: one concept, a tree, a text search, the list of sources."""

from itertools import islice

from ontokin.catalog import lookup
from ontokin.catalog.opened import OpenSource
from ontokin.catalog.sources import Catalog
from ontokin.errors import BadInputError
from ontokin.queries.nearest import check_count
from ontokin.queries.numbers import composite_of
from ontokin.schema.graph import IS_A
from ontokin.schema.results import Branch, Description, Match, Source

MAX_ADDRESSES = 100
MAX_BRANCHES = 100_000


def sources(catalog: Catalog) -> list[Source]:
    return [
        Source(
            source.name,
            len(source.index),
            len(source.index.relations.starts),
            source.generation.model,
            source.generation.imported_at,
            list(source.generation.origin),
        )
        for source in catalog.all_sources()
    ]


def describe(catalog: Catalog, source: OpenSource, term: str) -> Description:
    """A word's likeliest sense, with the others listed."""
    from ontokin.store import concepts

    index, senses = source.index, lookup.resolve(source, term)
    place, hierarchy, numbering = senses.concepts[0], index.hierarchy, index.numbering
    with catalog.reading(source.generation) as connection:
        concept, relations = concepts.read_one(connection, source.generation, index.ids[place])
    number, composite = numbering.numbers[place] or None, composite_of(index, place)
    below = index.relations.incoming[place]
    below = below[index.relations.wanted({IS_A})[index.relations.type_codes[below]]]
    lists = {name: list(getattr(concept, name)) for name in ("alt_ids", "replaced_by", "senses", "inflections")}
    return Description(
        id=concept.id,
        iri=concept.iri,
        label=concept.label,
        kind=concept.kind,
        synonyms=list(concept.synonyms),
        definition=concept.definition,
        obsolete=concept.obsolete,
        number=number,
        depth=int(hierarchy.depth[place]),
        cover=[numbering.numbers[top] for top in numbering.covers[hierarchy.leader[place]].tolist() if number],
        addresses=list(islice(numbering.addresses(hierarchy, place), MAX_ADDRESSES)),
        composite=str(composite) if composite else None,
        trace=str(composite.trace()) if composite else None,
        parents=list(dict.fromkeys(relation.target for relation in relations if relation.type == IS_A)),
        children=[index.ids[child] for child in dict.fromkeys(index.relations.starts[below].tolist())],
        relations=relations,
        annotations={name: values for name, values in lists.items() if values} | dict(sorted(concept.details.items())),
        other_senses=[index.term(other) for other in senses.concepts[1:]],
        source=source.name,
        notes=[senses.note] if senses.note else [],
    )


def tree(source: OpenSource, term: str | None, depth: int) -> list[Branch]:
    """Depth first, from a term or from the roots. A concept met again is listed but not opened again."""
    if depth < 0:
        raise BadInputError(f"The depth is {depth}.", "Ask for 0 or more levels.")
    index = source.index
    tops = index.numbering.roots().tolist() if term is None else lookup.resolve(source, term).concepts[:1]
    branches: list[Branch] = []
    opened = set()
    pending: list[tuple[int, str | None, int]] = [(top, None, 0) for top in reversed(tops)]
    while pending:
        concept, parent, level = pending.pop()
        count = len(index.hierarchy.children[concept])
        opens = level < depth and concept not in opened and len(branches) + len(pending) + count < MAX_BRANCHES
        name, number = index.ids[concept], index.numbering.numbers[concept] or None
        branches.append(Branch(name, index.labels[concept], number, parent, level, 0 if opens else count))
        if opens and count:
            opened.add(concept)
            children = index.numbering.children_in_order(index.hierarchy, concept)
            pending += [(child, name, level + 1) for child in reversed(children)]
    return branches


def search(catalog: Catalog, text: str, name: str | None, k: int) -> list[Match]:
    """Concepts that the text names exactly come first, with a score of 1; full-text hits follow, below 1."""
    from ontokin.store import concepts

    check_count(k)
    if not text.strip():
        raise BadInputError("The search text is empty.", "Give one or more words.")
    chosen = lookup.named_or_all(catalog, name)
    found: dict[tuple[str, str], Match] = {}
    for source in chosen:
        for concept in senses.concepts if (senses := lookup.find(source, text)) else ():
            match = Match(source.index.ids[concept], source.index.labels[concept], 1.0, source.name)
            found[match.source, match.id] = match
    generations = [source.generation for source in chosen]
    with catalog.reading(*generations) as connection:
        hits = concepts.search(connection, generations, text, k)
    for concept_id, label, score, source_name in hits:
        found.setdefault((source_name, concept_id), Match(concept_id, label, score / (score + 10), source_name))
    return list(found.values())[:k]
