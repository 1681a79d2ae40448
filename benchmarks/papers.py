"""The papers' experiments: Kashirin's four pairs, and the news paper's grid of layers and pooling."""

from itertools import product

import numpy as np
from scipy.stats import spearmanr

from benchmarks.bench import scratch, stocked
from benchmarks.quality import DATA, row
from ontokin.files.tables import read_pairs
from ontokin.language.models import LAYERS, POOLINGS, canonical

BERT, MULTILINGUAL_BERT = "google-bert/bert-base-cased", "google-bert/bert-base-multilingual-cased"
LANGUAGES = ("en", "de", "es", "it", "ru", "zh")
EVERY = 3  # of the 1,500 pairs


def kashirin():
    """The gap is from the lower score of the two same-event sentences to the higher of the two others."""
    table = read_pairs(DATA / "sentences/kashirin.tsv", rated=True)
    row("The paper's BERT column", table.numbers("score"))

    def show(title, kb, measure, **options):
        scores = [pair.score for pair in kb.compare_pairs(table["a"], table["b"], measure, **options)]
        row(title, [*scores, min(scores[:2]) - max(scores[2:])])

    with stocked("wordnet") as kb:
        show("BERT, cosine", kb, "embedding", model=BERT)
        show("BERT, corrected by WordNet", kb, "kashirin", model=BERT, source="wordnet")
        show("MiniLM, corrected by WordNet", kb, "kashirin", source="wordnet")
        show("hybrid", kb, "hybrid")
    with scratch("events") as site, site.connect() as kb:
        kb.import_ontology("political-events")
        show("BERT, corrected by political-events", kb, "kashirin", model=BERT)


def grid():
    """Spearman of the English first sentence with the second in each language."""
    tables = {language: read_pairs(DATA / f"sentences/stsb_{language}_dev.tsv", rated=True) for language in LANGUAGES}
    ratings, first = tables["en"].numbers("score")[::EVERY], tables["en"]["a"][::EVERY]
    with stocked() as kb:
        names = [canonical(MULTILINGUAL_BERT, *choice) for choice in product(LAYERS, POOLINGS)]
        encoders = [kb.encoders.get(name) for name in names]
        network, passes = encoders[0]._network, {}

        def shared_pass(input_ids, **options):
            key = input_ids.shape, input_ids.numpy().tobytes()
            if key not in passes:
                passes[key] = network(input_ids=input_ids, **options)
            return passes[key]

        for encoder in encoders:  # all read the same layers, so each batch runs once
            encoder._network = shared_pass
        encoders.append(kb.encoders.get(canonical("multilingual")))
        lefts, columns = [encoder.encode(first) for encoder in encoders], []
        for table in tables.values():
            passes.clear()
            cosines = (
                (left * encoder.encode(table["b"][::EVERY])).sum(1)
                for left, encoder in zip(lefts, encoders, strict=True)
            )
            columns.append([spearmanr(scores, ratings)[0] for scores in cosines])
    print("| Model |", " | ".join(f"en-{language}" for language in LANGUAGES), "|")
    for encoder, values in zip(encoders, np.transpose(columns), strict=True):
        row(encoder.name, values)


JOBS = (kashirin, grid)
