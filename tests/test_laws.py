"""Measures and numbers against plain definitions, on random graphs with several parents, roots and cycles."""

import math
from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontokin.catalog.cache import CacheEntry
from ontokin.catalog.opened import Opened
from ontokin.catalog.sources import Catalog
from ontokin.language.models import Encoders
from ontokin.progress import Progress
from ontokin.queries.couples import AgainstAll, Aligned
from ontokin.queries.measures import MEASURES, network
from ontokin.queries.scope import Scope
from ontokin.schema.records import Concept, Edge, Generation
from ontokin.settings import Settings
from ontokin.taxonomy import measures, spacing
from ontokin.taxonomy.index import Index, Outline

WORDS = ["apple", "bird", "cloud", "dog", "engine", "fish", "grass", "house", "ice"]
UPPER_BOUNDS = {"lch": math.inf, "resnik": math.inf, "hso": 8}
NODE = st.integers(0, len(WORDS) - 1)
LINKS = st.lists(st.tuples(NODE, NODE).filter(lambda pair: pair[0] != pair[1]), max_size=14)
ACYCLIC = LINKS.map(lambda links: [tuple(sorted(link)) for link in links])
LEFT, RIGHT = np.divmod(np.arange(len(WORDS) ** 2), len(WORDS))


@pytest.fixture(scope="module")
def scope_of(tmp_path_factory):
    settings = Settings(tmp_path_factory.mktemp("laws"), None)
    catalog, encoders = Catalog(settings, Progress()), Encoders(Progress())

    def build(links, sideways=()):
        edges = [
            Edge(WORDS[a], name, WORDS[b]) for name, pairs in (("IS_A", links), ("ANTONYM", sideways)) for a, b in pairs
        ]
        index = Index.build(Outline.build([Concept(word, word) for word in WORDS], edges))
        return Scope(catalog, encoders, Opened(Generation("words", "token", 1), index, CacheEntry("", "", "")))

    return build


def table(scope, measure):
    return MEASURES[measure].of_concepts(Aligned(scope, LEFT, RIGHT))[0].reshape(len(WORDS), -1)


def digraph(links):
    graph = nx.DiGraph(links)
    graph.add_nodes_from(range(len(WORDS)))
    return graph


@pytest.mark.parametrize("measure", MEASURES)
@given(LINKS, LINKS)
def test_laws(scope_of, measure, links, sideways):
    scope = scope_of(links, sideways[:4])
    scores, everyone = table(scope, measure), np.arange(len(WORDS))
    assert np.allclose(scores, scores.T, atol=1e-6)
    assert (scores <= scores.diagonal()[:, None] + 1e-9).all()
    assert (-1 if measure == "embedding" else 0) <= scores.min() <= scores.max() <= UPPER_BOUNDS.get(measure, 1)
    assert np.allclose(
        MEASURES[measure].of_concepts(AgainstAll(scope, everyone, everyone))[0], scores.ravel(), atol=1e-6
    )
    assert MEASURES[measure].of_concepts(Aligned(scope, LEFT[5:6], RIGHT[5:6]))[0] == pytest.approx(
        scores[0, 5], abs=1e-6
    )


@given(ACYCLIC)
def test_ancestor_measures_equal_their_definitions(scope_of, links):
    graph, scope = digraph(links), scope_of(links)
    up = dict(nx.all_pairs_shortest_path_length(graph))
    nodes = {c: nx.dag_longest_path_length(graph.subgraph(up[c])) + 1 for c in graph}
    ic = {c: -math.log(sum(c in up[other] for other in graph) / len(graph)) for c in graph}
    scores = {name: table(scope, name) for name in ("path", "lch", "wup", "resnik", "lin", "jcn", "jaccard")}
    for a, b in product(graph, graph):
        expected = dict.fromkeys(scores, 0)
        if common := up[a].keys() & up[b].keys():
            distance, shared = min(up[a][c] + up[b][c] for c in common), max(ic[c] for c in common)
            expected = {
                "path": 1 / (1 + distance),
                "lch": max(0, -math.log((distance + 1) / (2 * max(1, max(nodes.values()) - 1)))),
                "wup": max(2 * nodes[c] / (2 * nodes[c] + up[a][c] + up[b][c]) for c in common),
                "resnik": shared,
                "lin": 2 * shared / (ic[a] + ic[b]) if ic[a] + ic[b] else 1,
                "jcn": 1 / (1 + ic[a] + ic[b] - 2 * shared),
                "jaccard": len(common) / len(up[a].keys() | up[b].keys()),
            }
        assert {name: found[a, b] for name, found in scores.items()} == pytest.approx(expected)


@given(st.lists(st.tuples(NODE, NODE), max_size=24))
def test_the_spanning_tree_finds_the_best_scores_of_all_common_ancestors(scope_of, links):
    taxonomy = scope_of(links).taxonomy
    for value in measures._NEVER_FAVOURING_A_HIGHER_ANCESTOR:
        best = np.zeros((2, len(LEFT)))
        for row, search in zip(best, (taxonomy.hierarchy, taxonomy.tree), strict=True):
            shared = search.shared(LEFT, RIGHT)
            np.maximum.at(row, shared.pair, value(taxonomy, shared))
        assert (best[0] == best[1]).all()


@given(ACYCLIC, LINKS)
def test_hso_equals_a_search_of_all_paths(scope_of, links, sideways):
    sideways = sideways[:5]
    moves = [(a, "U", b) for a, b in links] + [(b, "D", a) for a, b in links]
    moves += [(a, "S", b) for pair in sideways for a, b in (pair, pair[::-1])]
    allowed = {"U", "D", "S", "UD", "US", "SD", "DS", "USD"}
    expected, walks = np.eye(len(WORDS)) * 8, {(start, "", start) for start in range(len(WORDS))}
    for length in range(1, 6):
        walks = {(a, shape.removesuffix(way) + way, to) for a, shape, b in walks for at, way, to in moves if at == b}
        walks = {walk for walk in walks if walk[1] in allowed}
        for a, shape, b in walks:
            expected[a, b] = expected[b, a] = max(expected[a, b], 8 - length - (len(shape) - 1))
    scope = scope_of(links, sideways)
    assert (table(scope, "hso") == expected).all()
    for other in range(len(WORDS)):
        way = network(scope).way(4, other)
        assert way[:1] + way[-1:] == ([4, other] if expected[4, other] else [])


@given(LINKS)
def test_numbers_are_distinct_and_a_cover_holds_just_the_descendants(scope_of, links):
    graph, index = digraph(links), scope_of(links).index
    numbers, values = index.numbering.numbers.tolist(), spacing.logarithmic(index)
    assert len(set(numbers)) == len(set(values)) == len(WORDS)
    for concept in graph:
        cover = tuple(f"{numbers[top]}." for top in index.numbering.covers[index.hierarchy.leader[concept]])
        assert {one for one in graph if f"{numbers[one]}.".startswith(cover)} == nx.ancestors(graph, concept) | {
            concept
        }
        assert next(index.numbering.addresses(index.hierarchy, concept)) == numbers[concept]
        subtree = [one for one in graph if f"{numbers[one]}.".startswith(f"{numbers[concept]}.")]
        assert ((values >= values[subtree].min()) & (values <= values[subtree].max())).sum() == len(subtree)


def test_the_logarithmic_normalisation_keeps_deep_siblings_distinct_and_closer():
    concepts = [Concept(f"{level:03d}{side}", "") for level in range(900) for side in "abc"]
    edges = [Edge(concept.id, "IS_A", f"{int(concept.id[:3]) - 1:03d}c") for concept in concepts[3:]]
    values = spacing.logarithmic(Index.build(Outline.build(concepts, edges)))
    gaps = values[1::3] - values[::3]
    assert len(set(values)) == len(concepts)
    assert (np.diff(gaps) < 0).all()
    assert 0 < values.min() < values.max() < 1
