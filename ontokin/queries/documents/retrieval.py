"""The documents that are related to one, or that answer a search."""

from datetime import date

import numpy as np

from ontokin.catalog import lookup
from ontokin.catalog.collections import NO_DATE, Collection
from ontokin.catalog.opened import Opened, OpenSource
from ontokin.catalog.sources import Catalog
from ontokin.errors import BadInputError
from ontokin.language.detection import ENGLISH, language_of
from ontokin.language.encoder import Vectors
from ontokin.language.lexical import with_shared_words
from ontokin.language.models import DEFAULT_MODEL, Encoders, not_english
from ontokin.queries.nearest import check_count, top
from ontokin.schema.results import DocumentMatch, Listed, Term
from ontokin.taxonomy.ragged import Floats, Ints

_CONCEPTS_SHOWN = 5
_EXPLAINED = 100


def listing(opened: Opened[Collection]) -> list[Listed]:
    collection = opened.index
    columns = (column.tolist() for column in (collection.ids, collection.titles, collection.days, collection.languages))
    return [
        Listed(name, title, None if day == NO_DATE else date.fromordinal(day).isoformat(), language, opened.name)
        for name, title, day, language in zip(*columns, strict=True)
    ]


def related(catalog: Catalog, opened: Opened[Collection], document_id: str, k: int) -> list[DocumentMatch]:
    """Exact, by a scan."""
    collection, own = opened.index, opened.index.position(document_id)
    others = np.delete(np.arange(len(collection)), own)
    matches = _best(collection, collection.matrix[own], collection.bag(own), others, k)
    sources = [source for name, source in catalog.generations().items() if name in opened.generation.tagged_with]
    if sources and matches:
        from ontokin.store import documents

        shown = {match.id: match for match in matches[:_EXPLAINED]}
        with catalog.reading(opened.generation, *sources) as connection:
            shared = documents.shared_concepts(connection, opened.generation, collection.ids[own], list(shown))
        for other, concepts in shared:
            shown[other].concepts.extend(Term(*concept) for concept in concepts[:_CONCEPTS_SHOWN])
    return matches


def search(
    catalog: Catalog,
    encoders: Encoders,
    opened: Opened[Collection],
    text: str,
    k: int,
    about: str | None,
    source: str | None,
) -> list[DocumentMatch]:
    if not isinstance(text, str) or not text.strip():
        raise BadInputError("The search text is empty.", "Give one or more words.")
    collection, language, model = opened.index, language_of(text), str(opened.generation.model)
    if language != ENGLISH and model == DEFAULT_MODEL:
        raise not_english(text, f"Run: ontokin docs add PATH --collection {opened.name} --model multilingual")
    vector, bag = encoders.get(model).encode([text])[0], collection.bag_of(text, language)
    if about is None:
        return _best(collection, vector, bag, np.arange(len(collection)), k)
    ontology = lookup.choose_source(catalog, source, [about])
    tops = lookup.resolve(ontology, about).concepts
    mentioned = _mentions_under(catalog, opened, ontology, tops)
    admitted = np.array(
        sorted(place for name in mentioned if (place := collection.ids.find(name)) is not None), np.int64
    )
    matches = _best(collection, vector, bag, admitted, k)
    for match in matches[:_EXPLAINED]:
        match.path.extend(_way_up(ontology, mentioned[match.id], tops))
    return matches


def _best(
    collection: Collection, vector: Vectors, bag: tuple[Ints, Floats], among: Ints, k: int
) -> list[DocumentMatch]:
    check_count(k)
    cosines, lexical = (collection.matrix @ vector)[among].astype(float), collection.lexical_cosines(*bag)[among]
    scores = with_shared_words(cosines, lexical, collection.one_language)
    return [
        DocumentMatch(
            collection.ids[among[place]],
            collection.titles[among[place]],
            float(scores[place]),
            {"embedding": float(cosines[place]), "tfidf": float(lexical[place])},
            collection.shared_words(bag, among[place]) if rank < _EXPLAINED else [],
        )
        for rank, place in enumerate(top(scores + 1e-9 * cosines, k).tolist())
    ]


def _mentions_under(
    catalog: Catalog, opened: Opened[Collection], source: OpenSource, tops: list[int]
) -> dict[str, str]:
    """For each document that has one, its most mentioned concept."""
    from ontokin.store import documents

    if source.name not in opened.generation.tagged_with:
        raise BadInputError(
            f"The documents of {opened.name} aren't linked to the concepts of {source.name}.",
            f"Run: ontokin docs tag --collection {opened.name} --source {source.name}",
        )
    numbering, leader = source.index.numbering, source.index.hierarchy.leader
    cover = {numbering.numbers[member] for concept in tops for member in numbering.covers[leader[concept]].tolist()}
    with catalog.reading(opened.generation, source.generation) as connection:
        return documents.mentioning(connection, opened.generation, source.name, sorted(cover - {""}))


def _way_up(source: OpenSource, concept_id: str, tops: list[int]) -> list[Term]:
    index, concept = source.index, source.index.ids.find(concept_id)
    if concept is None:
        return []
    reached = (one for one in tops if index.hierarchy.leader[one] in index.hierarchy.ancestors(concept))
    return [index.term(step) for step in index.hierarchy.climb(concept, next(reached, concept))]
