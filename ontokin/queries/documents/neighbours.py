"""Each document's most similar others, without a matrix of all pairs."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ontokin.catalog.collections import Collection
from ontokin.language.encoder import Vectors, unit_rows
from ontokin.language.lexical import with_shared_words
from ontokin.taxonomy.ragged import Flags, Floats, Ints, Ragged, batches, run_starts

EXACT_UP_TO = 20_000
_CELLS_PROBED = 8
_COSINES_AT_ONCE = 1 << 23
Allowed = Callable[[Ints, Ints], Flags]  # takes a column and a row of documents


class Links(NamedTuple):
    one: Ints
    other: Ints
    score: Floats
    lexical: Floats

    def where(self, chosen: Ints | Flags) -> "Links":
        return Links(self.one[chosen], self.other[chosen], self.score[chosen], self.lexical[chosen])

    def best_first(self) -> "Links":
        return self.where(np.lexsort((self.other, -self.score, self.one)))


def nearest_others(collection: Collection, k: int, allowed: Allowed) -> Links:
    """Each document's best first. Candidates come from the embeddings, and are scored with shared words too."""
    matrix, found = collection.matrix, [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, np.float32))]
    for askers, members in _meetings(matrix):
        vectors = matrix[members] if len(members) < len(matrix) else matrix
        for part in batches(np.full(len(askers), len(members)), _COSINES_AT_ONCE):
            rows = askers[part]
            cosines = matrix[rows] @ vectors.T
            np.putmask(cosines, ~allowed(rows[:, None], members) | (rows[:, None] == members), -2)
            best = np.argpartition(cosines, -min(k, len(members)), axis=1)[:, -k:]
            found.append(
                (np.repeat(rows, best.shape[1]), members[best].ravel(), np.take_along_axis(cosines, best, 1).ravel())
            )
    one, other, cosines = map(np.concatenate, zip(*found, strict=True))
    links = Links(one, other, cosines, cosines).best_first()
    starts = run_starts(links.one)
    ranks = np.arange(len(one)) - np.repeat(starts, np.diff(starts, append=len(one)))
    one, other, cosines, _ = links.where((ranks < k) & (links.score > -2))
    lexical = _lexical_cosines(collection, one, other)
    return Links(one, other, with_shared_words(cosines, lexical, collection.one_language), lexical).best_first()


def _meetings(matrix: Vectors) -> Iterator[tuple[Ints, Ints]]:
    """Who is compared with whom: all with all, or in a large collection each with its nearest cells of a k-means."""
    everyone = np.arange(len(matrix))
    if len(matrix) <= EXACT_UP_TO:
        yield everyone, everyone
        return
    random, cells = np.random.default_rng(0), int(len(matrix) ** 0.5 / 2)
    sample = matrix[random.choice(len(matrix), min(len(matrix), 60 * cells), replace=False)]
    centres = sample[:cells].copy()
    for _ in range(6):
        np.add.at(centres, (sample @ centres.T).argmax(1), sample)
        unit_rows(centres)
    parts = batches(np.full(len(matrix), cells), _COSINES_AT_ONCE)
    probed = np.concatenate([np.argsort(-matrix[part] @ centres.T, axis=1)[:, :_CELLS_PROBED] for part in parts])
    members = Ragged.group(probed[:, 0], everyone, cells)
    askers = Ragged.group(probed.ravel(), np.repeat(everyone, probed.shape[1]), cells)
    yield from ((askers[cell], members[cell]) for cell in range(cells) if len(members[cell]))


def _lexical_cosines(collection: Collection, one: Ints, other: Ints) -> Floats:
    from scipy.sparse import csr_array

    terms, cosines = collection.terms, np.zeros(len(one))
    bags = csr_array(
        (collection.weights, terms.values, terms.offsets), (len(collection), len(collection.stems)), copy=True
    )
    bags.sort_indices()
    for part in batches(terms.lengths(one) + terms.lengths(other) + 1, _COSINES_AT_ONCE):
        cosines[part] = (bags[one[part]] * bags[other[part]]).sum(axis=1)
    return cosines
