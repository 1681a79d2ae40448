"""A Euclidean space in which each relation type has its own length, after Orhan and Tulu's SemSpace.

Similarity is e^-distance, so a relation of weight w has the length -ln w.
"""

import numpy as np
from numpy.typing import NDArray

from ontokin.progress import Advance
from ontokin.schema import graph
from ontokin.taxonomy.index import Index
from ontokin.taxonomy.ragged import Ragged

Points = NDArray[np.float32]
DIMENSIONS = 128
EPOCHS = 40
SEED = 0
# Chosen by judgement, not fitted.
WEIGHTS = {
    graph.IS_A: 0.7, graph.SIMILAR_TO: 0.75, "VERB_GROUP": 0.8, "ALSO_SEE": 0.6, graph.DERIVATION: 0.6,
    "PERTAINS_TO": 0.6, graph.ANTONYM: 0.2, graph.CONTRARY_TO: 0.4,
}  # fmt: skip
OTHER_WEIGHT = 0.45
_UNPLACED = {graph.DISJOINT_WITH, graph.EQUIVALENT_TO, graph.FORM_OF}
_ROOT_RADIUS = 1.5
_EDGES_AT_ONCE = 20_000


def train(index: Index, advance: Advance) -> Points:
    """Starts from a layout that is right for a tree, and then moves each concept toward its relations' lengths."""
    from scipy.sparse import csr_array

    relations, leader = index.relations, index.hierarchy.leader
    points = _tree_layout(index)
    starts, ends = leader[relations.starts], leader[relations.ends]
    used = ~relations.wanted(_UNPLACED)[relations.type_codes] & (starts != ends)
    weights = np.array([WEIGHTS.get(name, OTHER_WEIGHT) for name in relations.types], np.float32)
    starts, ends, weights = starts[used], ends[used], weights[relations.type_codes[used]]
    pull = np.bincount(np.append(starts, ends), np.tile(weights, 2), len(index)).astype(np.float32)
    parts = []
    for first in range(0, len(starts), _EDGES_AT_ONCE):
        part = slice(first, first + _EDGES_AT_ONCE)
        nodes, rows = np.unique(np.append(starts[part], ends[part]), return_inverse=True)
        count = len(rows) // 2
        signs = np.repeat(np.array([1, -1], np.float32), count)
        parts.append((part, nodes, csr_array((signs, (rows, np.tile(np.arange(count), 2))))))
    for _ in range(EPOCHS):
        moves = np.zeros_like(points)
        for part, nodes, incidence in parts:
            gaps = points[starts[part]] - points[ends[part]]
            lengths = np.maximum(np.sqrt(np.einsum("ij,ij->i", gaps, gaps)), 1e-6)
            gaps *= (weights[part] * (-np.log(weights[part]) - lengths) / lengths)[:, None]
            moves[nodes] += incidence @ gaps
        moves *= 0.5 / np.maximum(pull, 1e-6)[:, None]
        points += moves
        advance(1)
    placed: Points = points[leader]
    return placed


def _tree_layout(index: Index) -> Points:
    """Each concept one step from its parents' centre, in a direction of its own."""
    hierarchy = index.hierarchy
    points = np.random.default_rng(SEED).standard_normal((len(index), DIMENSIONS), np.float32)
    steps = np.where(hierarchy.depth == 0, _ROOT_RADIUS, -np.log(WEIGHTS[graph.IS_A]))
    points *= (steps / np.sqrt(np.einsum("ij,ij->i", points, points)))[:, None].astype(np.float32)
    child, parent = hierarchy.leader[hierarchy.parents.owners()], hierarchy.leader[hierarchy.parents.values]
    child, parent = child[child != parent], parent[child != parent]
    shares = (1 / np.bincount(child, minlength=len(index))[child]).astype(np.float32)
    levels = Ragged.group(hierarchy.depth[child], np.arange(len(child)), int(hierarchy.depth.max()) + 1)
    for level in range(len(levels)):
        for edges in np.array_split(levels[level], len(levels[level]) // _EDGES_AT_ONCE + 1):
            np.add.at(points, child[edges], points[parent[edges]] * shares[edges, None])
    return points
