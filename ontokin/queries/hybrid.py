"""The default measure: evidence from the graph and from embeddings, joined by a fitted logistic model.

Two words of a wordnet are judged on all their senses and their usage. Anything else is judged concept by concept.
scripts/fit_hybrid.py makes the weights.
"""

import numpy as np

from ontokin.files.paths import BUNDLED
from ontokin.language.encoder import Vectors, unit_rows
from ontokin.queries.couples import Aligned, Couples, row_products
from ontokin.queries.pairs import Pairs, Parts, Scored
from ontokin.queries.scope import Scope
from ontokin.queries.weights import fitted
from ontokin.schema.graph import ANTONYM, CONTRARY_TO, DERIVATION, SIMILAR_TO
from ontokin.taxonomy import measures as graph
from ontokin.taxonomy.ragged import Floats, Ints, distinct, first_maxima

WEIGHTS_FILE = BUNDLED / "hybrid-weights.json"
_DERIVED = (DERIVATION, "PERTAINS_TO")
_LOOSE = ("VERB_GROUP", "ALSO_SEE")
# Adjectives have no hierarchy, so their links stand in for Lin's typical values for a child and a sibling.
_AS_CHILD, _AS_SIBLING = 0.85, 0.7
_SENSE_PAIRS_AT_ONCE = 1 << 17


def combine(parts: Parts, model: dict[str, float]) -> Floats:
    total = np.full(len(parts["graph"]), -model["bias"], np.float32)
    for name, values in parts.items():
        total -= np.float32(model[name]) * values
    scores: Floats = np.reciprocal(1 + np.exp(total, out=total), dtype=float)
    return scores


def sense_discount(ranks: Ints) -> Floats:
    """A rare sense counts for less."""
    return ranks**-0.15


def of_concepts(couples: Couples) -> tuple[Floats, Parts]:
    parts = concept_parts(couples)
    scores = combine(parts, fitted(WEIGHTS_FILE)["concepts"])
    scores[couples.equivalent()] = 1
    return scores, parts


def concept_parts(couples: Couples) -> Parts:
    return {"embedding": couples.cosines(), **_graph_parts(couples)}


def of_words(scope: Scope, pairs: Pairs) -> Scored:
    def score(part: Pairs) -> Scored:
        found = word_parts(scope, part)
        scores = combine(found.parts, fitted(WEIGHTS_FILE)["words"])
        senses, leader = part.senses, scope.hierarchy.leader
        shared = np.add.reduceat((leader[senses.left] == leader[senses.right]).astype(int), senses.starts)
        scores[shared**2 >= np.diff(senses.starts, append=len(senses.left))] = 1  # the very same senses
        return Scored(scores, found.left, found.right, found.parts)

    return pairs.in_parts(score, _SENSE_PAIRS_AT_ONCE)


def word_parts(scope: Scope, pairs: Pairs) -> Scored:
    """The evidence on pairs of words, with their best senses by the model for concepts."""
    senses = pairs.senses
    couples, discount = Aligned(scope, senses.left, senses.right), sense_discount(senses.left_rank * senses.right_rank)
    by_sense, evidence = of_concepts(couples)
    best = first_maxima(by_sense * discount, senses.starts)
    codes = distinct(np.append(pairs.left, pairs.right))
    left, right = np.searchsorted(codes, pairs.left), np.searchsorted(codes, pairs.right)
    words = [pairs.terms.word(code) for code in codes.tolist()]
    meanings, encode = _meanings(scope, pairs, codes), scope.vectors.encoder.encode
    plain, mentioned = np.split(encode(words + [f'the meaning of "{word}"' for word in words]), 2)
    parts = {
        "definitions": row_products(meanings, left, meanings, right),
        "word_to_definitions": (row_products(plain, left, meanings, right) + row_products(plain, right, meanings, left))
        / 2,
        "embedding": row_products(mentioned, left, mentioned, right),
        "association": row_products(plain, left, plain, right),
        **{name: senses.best(values * discount) for name, values in evidence.items() if name != "embedding"},
        "ambiguity": np.log(np.diff(senses.starts, append=len(couples))) / 5,
    }
    return Scored(by_sense[best], senses.left[best], senses.right[best], parts)


def opposed(couples: Couples) -> Ints:
    """Directly, or through the adjectives that they are similar to."""
    contrary, similar = couples.scope.neighbours(ANTONYM, CONTRARY_TO), couples.scope.neighbours(SIMILAR_TO)
    return couples.linked([contrary], [similar, contrary], [contrary, similar], [similar, contrary, similar])


def _graph_parts(couples: Couples) -> Parts:
    scope = couples.scope
    up, down = scope.hierarchy.parents, scope.hierarchy.children
    contrary, similar = scope.neighbours(ANTONYM, CONTRARY_TO), scope.neighbours(SIMILAR_TO)
    derived, loose = scope.neighbours(*_DERIVED), scope.neighbours(*_LOOSE)
    closeness = couples.best(graph.lin)
    for links, floor in (
        (couples.linked([similar]), _AS_CHILD),
        (couples.linked([similar, similar], [loose]), _AS_SIBLING),
    ):
        closeness[links] = np.maximum(closeness[links], floor)
    kin, opposite, near = np.zeros((3, len(couples)), np.float32)
    kin[couples.linked([derived], *([derived, *between, derived] for between in ([], [up], [down], [similar])))] = 1
    near[couples.linked([derived, contrary, derived], [up, contrary], [contrary, down], [up, contrary, down])] = 1
    opposite[opposed(couples)] = 1
    distinct_ones = ~couples.equivalent()
    return {
        "graph": closeness,
        "derivation": kin,
        "opposite": opposite * distinct_ones,
        "near_opposite": near * (1 - opposite) * distinct_ones,
    }


def _meanings(scope: Scope, pairs: Pairs, codes: Ints) -> Vectors:
    """For each word, its senses' vectors by rank, each blended with those of its parents and close relations."""
    senses, ranks = pairs.terms.senses(codes)
    context = [
        scope.hierarchy.parents.gather(senses.values),
        scope.neighbours(SIMILAR_TO, *_DERIVED, *_LOOSE).gather(senses.values),
    ]
    owners, others = map(np.concatenate, zip(*context, strict=True))
    blended = scope.vectors.blended(senses.values, owners, others)
    return unit_rows(np.add.reduceat(blended / (ranks[:, None] ** 0.7).astype(np.float32), senses.offsets[:-1]))
