"""Fit the measures for texts on STS Benchmark train, and print their figures on dev. Needs WordNet imported.

python scripts/fit_texts.py FOLDER_WITH_STS_FILES [--write]
"""

import json
import sys
from itertools import product
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares
from scipy.stats import spearmanr

import ontokin
from ontokin.files.tables import read_pairs
from ontokin.queries.texts import evidence, graph, hybrid

# The benchmark's files list captions, then forums, then news.
GENRE_STARTS = {"train": (2000, 2450), "dev": (625, 1000)}


def measure(kb, path):
    table, found = read_pairs(path, rated=True), {}
    scope, comparer = kb.scope("wordnet", ()), kb._comparer("hybrid", None)
    for rows, batch in comparer.batches(table["a"], table["b"], scope):
        parts = hybrid.sentence_parts(batch)
        parts.setdefault("paraphrase", parts["embedding"])
        parts["opposites"] = [any(evidence.opposites(a.words, b.words, scope)) for a, b in batch.pairs]
        for place, (row, depths) in enumerate(zip(rows, graph.ancestor_depths(batch, scope), strict=True)):
            found[row] = {name: float(values[place]) for name, values in parts.items()}, depths
    rows = [found[row] for row in sorted(found)]
    parts = {name: np.array([row[0][name] for row in rows]) for name in rows[0][0]}
    return parts, [row[1] for row in rows], np.array(table.numbers("score")) / 5


def fit(parts, ratings, names):
    """The likenesses' weights sum to 1, so that equal texts score 1. Ratings may have any scale and offset."""

    def model_of(values):
        weights = dict(zip(names, values, strict=False))
        total = sum(weight for name, weight in weights.items() if name not in hybrid.MISMATCHES)
        return {name: weight if name in hybrid.MISMATCHES else weight / total for name, weight in weights.items()}

    def errors(values):
        return (
            values[-2] * hybrid.combine({name: parts[name] for name in names}, model_of(values)) - values[-1] - ratings
        )

    best = least_squares(errors, [0.2] * len(names) + [1, 0.1], bounds=(0, 2)).x
    return {name: round(float(weight), 3) for name, weight in model_of(best).items()}


def kashirin(parts, depths, constants):
    matches = np.array([(table > constants["depth"]).sum() for table in depths], float)
    change = graph.correction(matches, np.array([table.size for table in depths]), constants["mu"])
    return parts["embedding"] + constants["lambda"] * change


def main(folder, write):
    with ontokin.connect() as kb:
        (train, train_depths, ratings), (dev, dev_depths, dev_ratings) = (
            measure(kb, folder / f"stsb_en_{split}.tsv") for split in GENRE_STARTS
        )
    genre = np.digitize(np.arange(len(dev_ratings)), GENRE_STARTS["dev"])

    def report(title, scores):
        groups = [genre >= 0, *(genre == one for one in range(3))]
        print(
            f"| {title} |", " | ".join(f"{spearmanr(scores[rows], dev_ratings[rows])[0]:.3f}" for rows in groups), "|"
        )

    def fitted(title, names):
        model = fit(train, ratings, names)
        report(title, hybrid.combine({name: dev[name] for name in names}, model))
        return model

    print("| Measure | dev | captions | forums | news |")
    report("embedding", dev["embedding"])
    used = [name for name in train if name != "opposites"]
    models = {"two encoders": fitted("hybrid", used)}
    without = {name: fitted(f"hybrid without {name}", [one for one in used if one != name]) for name in used[1:]}
    models["one encoder"] = without["paraphrase"]
    hybrid.MISMATCHES += ("opposites",)
    fitted("hybrid with WordNet's opposites", list(train))
    grid = product((0.2, 0.3, 0.4, 0.5, 0.6), (0, 1, 2), (0.02, 0.05, 0.1, 0.2, 0.3))
    candidates = [dict(zip(("depth", "mu", "lambda"), values, strict=True)) for values in grid]
    models["kashirin"] = max(candidates, key=lambda one: spearmanr(kashirin(train, train_depths, one), ratings)[0])
    report("kashirin", kashirin(dev, dev_depths, models["kashirin"]))
    print(text := json.dumps(models, indent=2) + "\n")
    if write:
        hybrid.WEIGHTS_FILE.write_text(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--write" in sys.argv)
