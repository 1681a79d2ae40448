"""A collection as a forest in reading order."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ontokin.catalog.collections import Collection
from ontokin.catalog.opened import Opened
from ontokin.catalog.sources import Catalog
from ontokin.errors import BadInputError, LimitError
from ontokin.language.encoder import Encoder
from ontokin.language.models import Encoders
from ontokin.queries.documents import generality, standard
from ontokin.schema.graph import Holding
from ontokin.schema.records import Generation
from ontokin.schema.results import ForestShape, Reading

METHODS = ("generality", "standard")
MOST_FOR_STANDARD = 10_000
_Parents = dict[int, tuple[int, list[str], dict[str, float]]]


@dataclass(frozen=True)
class Options:
    method: str = METHODS[0]
    # For `standard`:
    reference: str | None = None
    partial: bool = False
    need_combinations: bool = False


def build(catalog: Catalog, encoders: Encoders, opened: Opened[Collection], options: Options) -> list[Reading]:
    if options.method not in METHODS:
        raise BadInputError(f"There is no method named {options.method!r}.", f"Use one of: {', '.join(METHODS)}.")
    if options.method != "standard" and options != Options(options.method):
        raise BadInputError(
            "A reference corpus and the parent rule's options belong to `standard`.", "Add --method standard."
        )
    collection = opened.index
    order, parents = (
        _by_standard(catalog, opened, options)
        if options.method == "standard"
        else _by_generality(collection, encoders.get(str(opened.generation.model)))
    )
    ids, titles = collection.ids.tolist(), collection.titles.tolist()
    readings: dict[int, Reading] = {}
    for document in order:
        parent, terms, figures = parents.get(document, (None, [], {}))
        above, level = (None, 0) if parent is None else (ids[parent], readings[parent].level + 1)
        readings[document] = Reading(ids[document], titles[document], above, terms, level, figures)
    return list(readings.values())


def path_to(readings: list[Reading], document_id: str) -> list[Reading]:
    """From its entry point."""
    by_id = {reading.id: reading for reading in readings}
    way = [by_id[document_id]]
    while way[-1].parent is not None:
        way.append(by_id[way[-1].parent])
    return way[::-1]


def shape(readings: Sequence[Reading]) -> ForestShape:
    """The talk's measures. A text is balanced if the heights of its children's subtrees differ by at most 1."""
    heights, root_of = defaultdict[str | None, list[int]](list), dict[str, str]()
    for reading in reversed(readings):
        heights[reading.parent].append(1 + max(heights[reading.id], default=0))
    for reading in readings:
        root_of[reading.id] = root_of.get(reading.parent or "", reading.id)
    sizes = Counter(root_of.values())
    inner = [below for parent, below in heights.items() if parent is not None and below]
    balanced = sum(max(below) - min(below) <= 1 for below in inner) / len(inner) if inner else 1.0
    return ForestShape(len(sizes), 1 - max(sizes.values(), default=1) / max(len(readings), 1), balanced)


def _by_generality(collection: Collection, encoder: Encoder) -> tuple[list[int], _Parents]:
    order = generality.order(collection, encoder)
    links = zip(*(column.tolist() for column in generality.parents(collection, order)), strict=True)
    return order.tolist(), {
        child: (parent, collection.shared_words(collection.bag(child), parent), {"score": score})
        for child, parent, score, _ in links
    }


def _by_standard(catalog: Catalog, opened: Opened[Collection], options: Options) -> tuple[list[int], _Parents]:
    from ontokin.store import documents

    spellings: dict[str, str] = {}

    def phrases_in(generation: Generation) -> dict[str, list[list[str]]]:
        with catalog.reading(generation) as connection:
            if documents.count(connection, generation) > MOST_FOR_STANDARD:
                raise LimitError(
                    f"`standard` takes at most {MOST_FOR_STANDARD:,} documents, and {generation.name} has more.",
                    "Use --method generality, or a smaller collection.",
                )
            found = [document for _, document in documents.read_all(connection, generation)]
        found.sort(key=lambda document: document.id)
        return {document.id: standard.phrases_of(document, spellings) for document in found}

    stored = phrases_in(opened.generation)
    texts, own = [stored.get(name, []) for name in opened.index.ids.tolist()], options.reference in (None, opened.name)
    corpus = texts if own else list(phrases_in(catalog.generation(options.reference, Holding.COLLECTION)).values())
    reference, rated = standard.Reference(corpus), []
    with catalog.progress.step("Rating phrases", len(texts)) as advance:
        for number, phrases in enumerate(texts):
            rated.append(reference.rate(phrases, number if own else None))
            advance(1)
    order = standard.ranking(rated)
    links = standard.parents(rated, order, options.partial, options.need_combinations)
    return order, {
        child: (parent, [spellings[stem] for stem in sorted(gain or _hit_words(rated[parent], rated[child]))], figures)
        for child, parent, gain, figures in links
    }


def _hit_words(parent: standard.Rated, child: standard.Rated) -> standard.Words:
    """What explains a link that rests on word combinations alone."""
    return (child.weighted - child.top) & frozenset().union(*parent.combinations)
