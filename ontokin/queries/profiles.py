"""Comparing sets of concepts by their best-match average, and ranking a profile set against a query."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from ontokin.catalog import lookup
from ontokin.catalog.opened import Opened
from ontokin.catalog.profiles import Profiles, members_in, open_profiles
from ontokin.catalog.sources import Catalog
from ontokin.errors import BadInputError
from ontokin.queries.couples import AgainstAll, Aligned
from ontokin.queries.measures import Measure
from ontokin.queries.nearest import check_count, top
from ontokin.queries.scope import Scope
from ontokin.schema.graph import Holding
from ontokin.schema.results import BestMatch, ProfileSet, Ranked, SetSimilarity
from ontokin.taxonomy import information
from ontokin.taxonomy.ragged import Floats, Ints, Ragged, distinct

EXPLAINED = 100  # of a longer ranking, only so many get their best matches


def listing(catalog: Catalog) -> list[ProfileSet]:
    opened = [open_profiles(catalog, name) for name in catalog.generations(Holding.PROFILES)]
    return [
        ProfileSet(one.name, str(one.generation.source), len(one.index.ids), len(one.index.members.values))
        for one in opened
    ]


def rank(
    scope: Scope, profiles: Opened[Profiles], measure: Measure, terms: Sequence[str], k: int, explain: bool
) -> list[Ranked]:
    check_count(k)
    query, members = _concepts(scope, terms, profiles), members_in(profiles, scope.source)
    if measure.name == "resnik":
        sums, to_query = _resnik_bests(scope, profiles, members, query)
    else:
        sums, to_query = _bests(scope, measure, members, query)
    sizes = members.lengths()
    back = _per_profile(np.add, to_query.take(members.values), members) / np.maximum(sizes, 1)
    scores = (sums / len(query) + back) / 2
    best = top(scores, k)
    explained = [members[profile] for profile in best[: EXPLAINED * explain].tolist()]
    matches = _best_matches(scope, measure, query, explained) if explained else []
    ids, labels = profiles.index.ids, profiles.index.labels
    return [
        Ranked(ids[profile], labels[profile], score, matches[place] if place < len(matches) else [])
        for place, (profile, score) in enumerate(zip(best.tolist(), scores[best].tolist(), strict=True))
    ]


def compare(
    scope: Scope, profiles: Opened[Profiles] | None, measure: Measure, a: Sequence[str], b: Sequence[str]
) -> SetSimilarity:
    one, other = _concepts(scope, a, profiles), _concepts(scope, b, profiles)
    [there], [back] = _best_matches(scope, measure, one, [other]), _best_matches(scope, measure, other, [one])
    score = sum(sum(match.score for match in matches) / len(matches) for matches in (there, back)) / 2
    return SetSimilarity(measure.name, score, there, back)


def _concepts(scope: Scope, terms: Sequence[str], profiles: Opened[Profiles] | None) -> Ints:
    """A word means its likeliest sense, and a profile's id all its concepts."""
    found: list[int] = []
    for term in terms:
        if senses := lookup.find(scope.source, term):
            found.append(senses.concepts[0])
        elif profiles and (profile := profiles.index.ids.find(term.strip())) is not None:
            found += members_in(profiles, scope.source)[profile].tolist()
        else:
            raise lookup.unknown_term([scope.source], term)
    if not found:
        raise BadInputError("A set of terms is empty.", "Give at least one term.")
    return np.array(list(dict.fromkeys(found)))


def _bests(scope: Scope, measure: Measure, members: Ragged, query: Ints) -> tuple[Floats, Floats]:
    """For each profile, the sum of the query terms' best scores in it; for each concept, its best in the query."""
    sums, to_query, used = np.zeros(len(members)), np.full(len(scope.index), -np.inf), distinct(members.values)
    for concept in query:
        scores = measure.of_concepts(AgainstAll(scope, concept[None], used))[0]
        sums += _per_profile(np.maximum, scores.take(members.values), members)
        np.maximum(to_query, scores, out=to_query)
    return sums, to_query


def _resnik_bests(scope: Scope, profiles: Opened[Profiles], members: Ragged, query: Ints) -> tuple[Floats, Floats]:
    """As `_bests`. Resnik's score depends on the ancestor alone, so ancestors can overwrite in rising order."""
    hierarchy, ic = scope.hierarchy, scope.taxonomy.ic
    key = "holders", profiles.generation.token, profiles.entry.file, scope.joined
    holders = scope.source.remember(key, lambda: information.holders(hierarchy, members))

    def paint(canvas: Floats, ancestors: Ints, places: Ragged) -> Floats:
        ancestors = ancestors[ic[ancestors] > 0]
        for ancestor in ancestors[np.argsort(ic[ancestors])].tolist():
            canvas[places[ancestor]] = ic[ancestor]
        return canvas

    lineages = [hierarchy.ancestors(concept) for concept in query.tolist()]
    sums = np.zeros(len(members))
    for ancestors in lineages:
        sums += paint(np.zeros(len(members)), ancestors, holders)
    return sums, paint(np.zeros(len(hierarchy)), distinct(np.concatenate(lineages)), hierarchy.descendants)


def _per_profile(join: np.ufunc, values: Floats, members: Ragged) -> Floats:
    joined, filled = np.zeros(len(members)), np.flatnonzero(members.lengths())
    joined[filled] = join.reduceat(values, members.offsets[filled])
    return joined


def _best_matches(scope: Scope, measure: Measure, query: Ints, sets: list[Ints]) -> list[list[BestMatch]]:
    others = np.concatenate([query[:0], *sets])
    used, columns = np.unique(others, return_inverse=True)
    scores = measure.of_concepts(Aligned(scope, np.repeat(query, len(used)), np.tile(used, len(query))))[0]
    table, index = scores.reshape(len(query), -1)[:, columns], scope.index
    name_of = cache(lambda concept: (index.ids[concept], index.labels[concept]))
    names = list(map(name_of, query.tolist()))
    found = []
    for start, stop in pairwise(np.cumsum([0, *map(len, sets)]).tolist()):
        part = table[:, start:stop]
        best = (
            zip(names, others[start + part.argmax(1)].tolist(), part.max(1).tolist(), strict=True) if part.size else ()
        )
        found.append([BestMatch(*name, *name_of(match), score) for name, match, score in best])
    return found
