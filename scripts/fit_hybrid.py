"""Fit the weights of `hybrid`, and print its cross-validated figures and ablation. Needs WordNet imported and embedded.

python scripts/fit_hybrid.py FOLDER_WITH_RATED_WORDS [--write]
"""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import spearmanr

import ontokin
from ontokin.files.tables import read_pairs
from ontokin.queries import hybrid
from ontokin.queries.couples import Aligned
from ontokin.queries.pairs import UNKNOWN, Pairs, Terms

# Each set's top rating and weight. MEN rates relatedness, so it is only reported on.
SETS = {"simverb": (10, 1.0), "wordsim353_similarity": (10, 2.0), "men": (50, 0.0)}
FOLDS = 5
# Evidence may only count in its natural direction.
NEGATIVE = {"opposite", "near_opposite", "ambiguity", "association"}
GROUPS = {
    "the words' own vectors": ["embedding", "association", "word_to_definitions"],
    "definitions": ["definitions", "word_to_definitions"],
    "the hierarchy": ["graph"],
    "opposites": ["opposite", "near_opposite"],
    "derivations": ["derivation"],
    "the count of senses": ["ambiguity"],
    "all links of the graph": ["graph", "opposite", "near_opposite", "derivation"],
}


def evidence(kb, path):
    table = read_pairs(path, rated=True)
    scope = kb.scope("wordnet", ())
    terms = Terms(scope.source)
    left, right = terms.codes(table["a"]), terms.codes(table["b"])
    known = (left != UNKNOWN) & (right != UNKNOWN) & (left != right)
    pairs = Pairs(terms, left[known], right[known])
    senses = pairs.senses
    discount = hybrid.sense_discount(senses.left_rank * senses.right_rank)
    by_sense = hybrid.concept_parts(Aligned(scope, senses.left, senses.right))
    concepts = {name: senses.best(values * discount) for name, values in by_sense.items()}
    return {"words": hybrid.word_parts(scope, pairs).parts, "concepts": concepts}, np.array(table.numbers("score"))[
        known
    ]


def fit(parts, ratings, weights):
    features = np.column_stack([*parts.values(), np.ones(len(ratings))])

    def loss(model):
        scores = expit(features @ model)
        errors = weights * (scores - ratings)
        slope = 2 * features.T @ (errors * scores * (1 - scores))
        return errors @ (scores - ratings) + 0.02 * model[:-1] @ model[:-1], slope + 0.04 * np.append(model[:-1], 0)

    bounds = [(None, 0) if name in NEGATIVE else (0, None) for name in parts] + [(None, None)]
    model = minimize(loss, np.zeros(features.shape[1]), jac=True, bounds=bounds).x
    return dict(zip([*parts, "bias"], model.round(3).tolist(), strict=True))


def cross_validate(parts, ratings, weights, origin):
    folds, scores = np.random.default_rng(0).integers(FOLDS, size=len(ratings)), np.zeros(len(ratings))
    for fold in range(FOLDS):
        model = fit(parts, ratings, weights * (folds != fold))
        total = model["bias"] + sum(model[name] * values for name, values in parts.items())
        scores[folds == fold] = total[folds == fold]
    return " | ".join(f"{spearmanr(scores[origin == name], ratings[origin == name])[0]:.3f}" for name in SETS)


def main(folder, write):
    with ontokin.connect() as kb:
        found = {name: evidence(kb, folder / f"{name}.tsv") for name in SETS}
    origin = np.concatenate([np.full(len(rated), name) for name, (_, rated) in found.items()])
    ratings = np.concatenate([rated / SETS[name][0] for name, (_, rated) in found.items()])
    weights = np.array([SETS[name][1] for name in origin])
    parts = {
        level: {name: np.concatenate([one[level][name] for one, _ in found.values()]) for name in names}
        for level, names in found["simverb"][0].items()
    }
    print("| Model |", " | ".join(SETS), "|")
    for level, evident in parts.items():
        print(f"| {level} | {cross_validate(evident, ratings, weights, origin)} |")
    for title, names in GROUPS.items():
        rest = {name: values for name, values in parts["words"].items() if name not in names}
        print(f"| words, without {title} | {cross_validate(rest, ratings, weights, origin)} |")
    text = json.dumps({level: fit(evident, ratings, weights) for level, evident in parts.items()}, indent=2) + "\n"
    print(text)
    if write:
        hybrid.WEIGHTS_FILE.write_text(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--write" in sys.argv)
