"""WordNet 3.0, beside NLTK."""

import random
import sys

import numpy as np

from benchmarks.bench import (
    FOLDER,
    ONTOKIN,
    SITE,
    Stopwatch,
    medians,
    process,
    report,
    scratch,
    stocked,
    timed,
    with_peak,
)
from tests.inputs import WORDNET, copy_wordnet_for_nltk

NLTK_DATA = FOLDER / "nltk"
ONE_QUERY = "from nltk.corpus import wordnet as w; print(w.synset('dog.n.01').wup_similarity(w.synset('cat.n.01')))"


def importing():
    with scratch("import") as site:
        seconds, peak = with_peak(process(ONTOKIN, "import", WORDNET, site=site), site)
        report("Import WordNet, server just started", seconds, note=f"{peak} MB with the server")
        with site.connect(watch := Stopwatch()) as kb:
            report("Import it again, replacing it", timed(lambda: kb.import_ontology(WORDNET)), note=watch)
            kb.cypher("CREATE (:Note)", write=True)
            report("Check it after another client's write", timed(kb.sources))
            kb.cypher("MATCH (:Concept {id: 'dog.n.01'})-[r:IS_A]->({id: 'canine.n.02'}) DELETE r", write=True)
            report("Compile and renumber it after an edit", timed(kb.sources))


def one_query():
    stocked("wordnet").close()
    copy_wordnet_for_nltk(NLTK_DATA)
    peer = process(sys.executable, "-c", ONE_QUERY, NLTK_DATA=str(NLTK_DATA))
    ours = [process(ONTOKIN, "sim", "dog", "cat", "--measure", measure) for measure in ("wup", "hybrid")]
    theirs, *times = medians(peer, *ours)
    for measure, run, seconds in zip(("wup", "hybrid"), ours, times, strict=True):
        report(
            f"One `sim --measure {measure}`, whole process",
            seconds,
            theirs,
            f"{with_peak(run)[1]} MB; NLTK {with_peak(peer)[1]} MB",
        )


def batch():
    import nltk
    from nltk.corpus import wordnet

    copy_wordnet_for_nltk(NLTK_DATA)
    nltk.data.path.insert(0, str(NLTK_DATA))
    nouns, draw = [synset.name() for synset in wordnet.all_synsets("n")], random.Random(0)
    left, right = draw.choices(nouns, k=1_000_000), draw.choices(nouns, k=1_000_000)
    with stocked("wordnet") as kb:
        ours, theirs = medians(
            lambda: kb.scores(left, right, "wup", "wordnet"),
            lambda: [
                wordnet.synset(a).wup_similarity(wordnet.synset(b)) for a, b in zip(left[:5000], right, strict=False)
            ],
            runs=3,
        )
        report("`wup`, a million noun pairs", ours, theirs * 200, "NLTK timed on 5,000")
        for measure in ("lin", "hso"):
            report(f"`{measure}`, likewise", timed(lambda measure=measure: kb.scores(left, right, measure, "wordnet")))


def nearest():
    with stocked("wordnet") as kb:
        if not kb.catalog.generation("wordnet").model:
            report("`embed wordnet`", timed(lambda: kb.embed("wordnet")))
        matrix = np.random.default_rng(0).standard_normal((117_659, 384), np.float32)
        for term, measure in (
            ("dog.n.01", "hybrid"),
            ("dog.n.01", "embedding"),
            ("dog.n.01", "wup"),
            ("dog", "hybrid"),
        ):
            ours, scan = medians(
                lambda term=term, measure=measure: kb.nearest(term, measure=measure, source="wordnet"),
                lambda: np.argpartition(matrix @ matrix[7], -10),
                runs=21,
            )
            report(f"`nearest {term} --measure {measure}`", ours, scan, "beside a bare numpy scan")


def semspace():
    stocked("wordnet").close()
    for path in SITE.home.glob("indexes/*/*.semspace"):
        path.unlink()
    seconds, peak = with_peak(process(ONTOKIN, "sim", "dog", "cat", "--measure", "semspace"))
    report("Train `semspace`", seconds, note=f"{peak} MB")


JOBS = (importing, one_query, batch, nearest, semspace)
