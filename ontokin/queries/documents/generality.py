"""The default reading order: general texts before those that build on them."""

import numpy as np

from ontokin.catalog.collections import Collection
from ontokin.language.encoder import Encoder
from ontokin.language.lexical import stem_counts
from ontokin.language.words import rarity
from ontokin.queries.documents.neighbours import Links, nearest_others
from ontokin.taxonomy.ragged import Floats, Ints, Ragged, batches, run_starts

PARENT_FLOOR = 0.4
WEIGHTS = {"words": 1, "embedding": 1, "introductory": 1, "mentioned": 1, "net_mentioned": 1, "plain_title": 0.5}
_CANDIDATES = 10
_POLES = (
    "An introduction to the basic concepts and fundamentals.",
    "Advanced topics, extensions and specialised applications.",
)


def signals(collection: Collection, encoder: Encoder) -> dict[str, Floats]:
    """Each is higher for a more general text."""
    terms, size = collection.terms, len(collection)
    totals = np.bincount(terms.values, collection.weights, len(collection.stems))
    titles = [
        stem_counts(*title) for title in zip(collection.titles.tolist(), collection.languages.tolist(), strict=True)
    ]
    mentioned, mentioning = _title_mentions(collection, titles)
    rarities = np.array(
        [
            sum(rarity(word, one) for word, _ in title.values())
            for title, one in zip(titles, collection.languages.tolist(), strict=True)
        ]
    )
    return {
        "words": np.bincount(terms.owners(), collection.weights * totals[terms.values], size).astype(float),
        "embedding": collection.matrix @ collection.matrix.sum(0),
        "introductory": collection.matrix @ np.subtract(*encoder.encode(_POLES)),
        "mentioned": np.log1p(mentioned),
        "net_mentioned": np.log1p(mentioned) - np.log1p(mentioning),
        "plain_title": -np.where(rarities > 0, rarities, rarities.sum() / max(np.count_nonzero(rarities), 1)),
    }


def order(collection: Collection, encoder: Encoder) -> Ints:
    total = np.zeros(len(collection))
    for name, values in signals(collection, encoder).items() if len(collection) else ():
        if values.std() > 1e-5 * np.abs(values).max():
            total += WEIGHTS[name] * (values - values.mean()) / values.std()
    return np.argsort(-total.round(4), kind="stable")


def parents(collection: Collection, ordered: Ints) -> Links:
    """Each text's most similar earlier one, if that is similar enough."""
    position = np.argsort(ordered).astype(np.int32)
    links = nearest_others(collection, _CANDIDATES, lambda rows, columns: position[columns] < position[rows])
    best = run_starts(links.one)
    return links.where(best[links.score[best] >= PARENT_FLOOR])


def _title_mentions(collection: Collection, titles: list[dict[str, tuple[str, int]]]) -> tuple[Floats, Floats]:
    """How much the others mention each text's title, and it theirs. A part of a title counts for little."""
    from scipy.sparse import csr_array

    size, holders = len(collection), collection.holders
    place = {stem: position for position, stem in enumerate(collection.stems.tolist())}
    terms = Ragged.of([[place[stem] for stem in title if stem in place] for title in titles])
    owners, idf = terms.owners(), collection.idf[terms.values]
    shares = csr_array((idf / np.bincount(owners, idf, size)[owners], terms.values, terms.offsets), (size, len(place)))
    holding = csr_array((np.ones(len(holders.values)), holders.values, holders.offsets), (len(place), size))
    mentioned, mentioning = np.zeros((2, size))
    for part in batches(np.bincount(owners, holders.lengths(terms.values), size).astype(np.int64), 1 << 23):
        covered = (shares[part] @ holding).power(4)
        mentioned[part] = covered.sum(axis=1)
        mentioning += covered.sum(axis=0)
    own = terms.lengths() > 0
    return (mentioned - own).round(6).clip(0), (mentioning - own).round(6).clip(0)
