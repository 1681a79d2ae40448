"""Agreement with people's ratings and labels."""

import json
import random
import zlib

import numpy as np

from benchmarks.bench import scratch, stocked
from ontokin.queries.documents import generality
from ontokin.queries.documents.hierarchy import shape
from ontokin.queries.measures import MEASURES
from ontokin.queries.texts import comparison
from tests.inputs import SHARED

DATA = SHARED / "data"


def records(name):
    return list(map(json.loads, (DATA / "documents" / name).read_text().splitlines()))


def row(title, values):
    print(f"| {title} |", " | ".join(f"{value:.3f}" for value in values), "|", flush=True)


def words():
    """scripts/fit_hybrid.py has hybrid's figures, which must be cross-validated."""
    files = [DATA / "words" / f"{name}.tsv" for name in ("simverb", "wordsim353_similarity", "men")]
    with stocked("wordnet") as kb:
        for measure in list(MEASURES)[1:]:
            row(measure, [kb.evaluate(file, measure, "wordnet").spearman for file in files])


def sentences():
    with stocked("wordnet") as kb:
        for measure in comparison.MEASURES:
            row(f"{measure}, English", [kb.evaluate(DATA / "sentences/stsb_en_dev.tsv", measure, "wordnet").spearman])
        for measure in ("embedding", "hybrid"):
            files = (DATA / f"sentences/stsb_{language}_dev.tsv" for language in ("de", "ru", "zh"))
            row(
                f"{measure}, de ru zh",
                [kb.evaluate(file, measure, level="text", model="multilingual").spearman for file in files],
            )


def news():
    articles = records("ntrex.jsonl")
    story = {article["id"]: article["story"] for article in articles}
    with scratch("news") as site, site.connect() as kb:
        kb.docs.add(articles, collection="news")
        row(
            "Top match is a translation",
            [np.mean([story[kb.docs.related(one, 1)[0].id] == story[one] for one in story])],
        )
        pairs = [(a, b) for found in kb.docs.stories() for a in found.documents for b in found.documents if a < b]
        right = sum(story[a] == story[b] for a, b in pairs)
        row("Stories, by pairs: precision, recall", [right / len(pairs), right / (len(articles) * 5 / 2)])


def prerequisites():
    """The signals were chosen on the pairs whose later text has an even checksum. The rest are held out."""
    texts = records("metacademy.jsonl")
    pairs = [(before, text["id"]) for text in texts for before in text["prerequisites"]]
    held_out = [pair for pair in pairs if zlib.crc32(pair[1].encode()) % 2]

    def accuracies(ordered):
        place = {name: position for position, name in enumerate(ordered)}
        return [np.mean([place[before] < place[after] for before, after in some]) for some in (held_out, pairs)]

    print("| Order | held out | all | parent is a prerequisite | edges kept |")
    with scratch("metacademy") as site, site.connect() as kb:
        kb.docs.add(texts, collection="all")
        for seed in range(3):
            kb.docs.add(random.Random(seed).sample(texts, len(texts) * 9 // 10), collection=f"part{seed}")
        for method in ("generality", "standard"):
            readings = kb.docs.hierarchy("all", method)
            edges, kept = {(one.parent, one.id) for one in readings if one.parent}, []
            for seed in range(3):
                parents = {one.id: one.parent for one in kb.docs.hierarchy(f"part{seed}", method)}
                kept += [parents[child] == parent for parent, child in edges if parent in parents and child in parents]
            row(method, [*accuracies(one.id for one in readings), len(edges & set(pairs)) / len(edges), np.mean(kept)])
            print(shape(readings))
        opened = kb.docs._open("all")
        signals = generality.signals(opened.index, kb.encoders.get(opened.generation.model))
        for name, values in (signals | {"shortest first": -opened.index.terms.lengths()}).items():
            row(name, accuracies(opened.index.ids[place] for place in np.argsort(-values)))


JOBS = (words, sentences, news, prerequisites)
