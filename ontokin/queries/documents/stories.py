"""Grouping articles that report one event."""

import numpy as np

from ontokin.catalog.collections import NO_DATE, Collection
from ontokin.errors import BadInputError
from ontokin.language.lexical import with_shared_words
from ontokin.queries.documents.neighbours import Links, nearest_others
from ontokin.schema.results import Story
from ontokin.taxonomy.ragged import Flags, Ints, Ragged

THRESHOLD = 0.8
DAYS = 7
_NEIGHBOURS = 12


def find(collection: Collection, threshold: float, days: int) -> tuple[list[Story], Links]:
    """The stories, largest first, and the links within them. An article without a date may join any story."""
    if not 0 < threshold <= 1 or days < 0:
        raise BadInputError("The threshold must be above 0 and at most 1, and the days 0 or more.", "Correct them.")
    dated = collection.days != NO_DATE

    def close_in_time(rows: Ints, columns: Ints) -> Flags:
        if not dated.any():
            return np.ones((1, 1), bool)
        close: Flags = (
            (np.abs(collection.days[rows] - collection.days[columns]) <= days) | ~dated[rows] | ~dated[columns]
        )
        return close

    links = nearest_others(collection, _NEIGHBOURS, close_in_time)
    links = links.where(links.score >= threshold - 1e-6)
    links = links._replace(one=np.minimum(links.one, links.other), other=np.maximum(links.one, links.other))
    links = links.where(np.unique(links.one * len(collection) + links.other, return_index=True)[1])
    links = links.where(np.argsort(-links.score, kind="stable"))
    story_of = _join(collection, links, threshold, days)
    members = Ragged.group(story_of, np.arange(len(collection)), len(collection))
    ids, titles = collection.ids.tolist(), collection.titles.tolist()
    groups = sorted(
        (members[head].tolist() for head in np.flatnonzero(members.lengths()).tolist()),
        key=lambda group: (-len(group), group),
    )
    stories = [Story([ids[member] for member in group], titles[group[0]]) for group in groups]
    return stories, links.where(story_of[links.one] == story_of[links.other])


def _join(collection: Collection, links: Links, threshold: float, days: int) -> Ints:
    """Strongest link first. Groups must be alike on average and close in time, so that chains don't join all news."""
    head, sizes, sums = list(range(len(collection))), [1] * len(collection), collection.matrix.copy()
    spans = [None if day == NO_DATE else (day, day) for day in collection.days.tolist()]

    def head_of(document: int) -> int:
        while head[document] != document:
            head[document] = head[head[document]]
            document = head[document]
        return document

    # The mean cosine that, with a link's shared words, reaches the threshold.
    unshared = 1 - with_shared_words(np.zeros(1), links.lexical, collection.one_language)
    needed = 1 - (1 - threshold) / np.maximum(unshared, 1e-9) - 1e-5
    for a, b, cohesion in zip(links.one.tolist(), links.other.tolist(), needed.tolist(), strict=True):
        a, b = head_of(a), head_of(b)
        known = [span for span in (spans[a], spans[b]) if span]
        apart = len(known) == 2 and max(known[0][0], known[1][0]) - min(known[0][1], known[1][1]) > days
        if a != b and not apart and sums[a] @ sums[b] >= cohesion * sizes[a] * sizes[b]:
            head[b], sizes[a] = a, sizes[a] + sizes[b]
            sums[a] += sums[b]
            spans[a] = (min(span[0] for span in known), max(span[1] for span in known)) if known else None
    return np.array([head_of(document) for document in range(len(collection))], np.int64)
