"""The default reading order: general texts before those that build on them."""

import numpy as np

from ontokin.catalog.collections import Collection
from ontokin.language.lexical import stem_counts
from ontokin.queries.documents.neighbours import Links, nearest_others
from ontokin.taxonomy.ragged import Floats, Ints, Ragged, run_starts

PARENT_FLOOR = 0.4
_CANDIDATES = 10


def signals(collection: Collection) -> dict[str, Floats]:
    terms, owners, size = collection.terms, collection.terms.owners(), len(collection)
    totals = np.bincount(terms.values, collection.weights, len(collection.stems))
    titles = _title_terms(collection)
    shares = (
        collection.idf[titles.values]
        / np.bincount(titles.owners(), collection.idf[titles.values], size)[titles.owners()]
    )
    offered = np.bincount(titles.values, shares, len(collection.stems))
    mentioned = np.bincount(titles.owners(), shares * collection.holders.lengths(titles.values), size)
    return {
        "words": np.bincount(owners, collection.weights * totals[terms.values], size),
        "embedding": collection.matrix @ collection.matrix.sum(0),
        "titles": mentioned - np.bincount(owners, offered[terms.values], size),
    }


def order(collection: Collection) -> Ints:
    total = np.zeros(len(collection))
    for values in signals(collection).values():
        if len(values) and values.std() > 1e-5 * np.abs(values).max():
            total += (values - values.mean()) / values.std()
    return np.argsort(-total.round(6), kind="stable")


def parents(collection: Collection, ordered: Ints) -> Links:
    """Each text's most similar earlier one, if that is similar enough."""
    position = np.argsort(ordered).astype(np.int32)
    links = nearest_others(collection, _CANDIDATES, lambda rows, columns: position[columns] < position[rows])
    best = run_starts(links.one)
    return Links(*(column[best[links.score[best] >= PARENT_FLOOR]] for column in links))


def _title_terms(collection: Collection) -> Ragged:
    place = {stem: position for position, stem in enumerate(collection.stems.tolist())}
    titles = zip(collection.titles.tolist(), collection.languages.tolist(), strict=True)
    return Ragged.of([[place[stem] for stem in stem_counts(*title) if stem in place] for title in titles])
