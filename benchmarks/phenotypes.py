"""HPO, beside hpo3 and spaCy."""

import random
import sys

from benchmarks.bench import FOLDER, abstracts, medians, process, report, stocked
from tests.inputs import HPO

OUR_TAGGING = """
import sys, ontokin
print(sum(map(len, ontokin.connect().tag_all(open(sys.argv[1]).read().splitlines(), "hp"))))
"""
SPACY_TAGGING = """
import sys, spacy
from spacy.matcher import PhraseMatcher
nlp = spacy.blank("en")
matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
rows = [line.split("\\t") for line in open(sys.argv[2]).read().splitlines()]
for (name, _), pattern in zip(rows, nlp.tokenizer.pipe(text for _, text in rows)):
    matcher.add(name, [pattern])
print(sum(len(matcher(doc)) for doc in nlp.tokenizer.pipe(open(sys.argv[1]).read().splitlines())))
"""


def similarity():
    """hpo3 gets its batch calls, and both get all cores."""
    from pyhpo import HPOSet, Ontology, helper

    Ontology(str(HPO))
    ids, draw = [term.id for term in Ontology if not term.is_obsolete], random.Random(0)
    left, right = draw.choices(ids, k=500_000), draw.choices(ids, k=500_000)
    diseases, term = [disease.hpo_set() for disease in Ontology.omim_diseases], Ontology.get_hpo_object
    queries = [draw.sample(sorted(one.id for one in disease), 10) for disease in diseases if len(disease) >= 10][::800]

    def rank_by_hpo3():
        for query in map(HPOSet.from_queries, queries):
            sorted(query.similarity_scores(diseases, "omim", "resnik", "funSimAvg"))

    with stocked("hp") as kb:
        times = medians(
            lambda: kb.scores(left, right, "resnik", "hp", ic="omim"),
            lambda: helper.batch_similarity(
                [(term(a), term(b)) for a, b in zip(left, right, strict=True)], "omim", "resnik"
            ),
            runs=3,
        )
        report("`resnik`, 500,000 HPO pairs", *times)
        ours = (
            lambda explain=explain: [kb.rank(one, "omim", explain=explain) for one in queries]
            for explain in (True, False)
        )
        explained, bare, theirs = (seconds / len(queries) for seconds in medians(*ours, rank_by_hpo3, runs=3))
        report("Rank 8,359 diseases for ten terms, with best matches", explained, theirs)
        report("Likewise, scores only", bare, theirs)


def tagging():
    texts, names = FOLDER / "abstracts.txt", FOLDER / "names.tsv"
    with stocked("hp") as kb:
        rows = kb.cypher(
            "MATCH (c:Concept {source: 'hp'}) WHERE c.obsolete IS NULL"
            " UNWIND [c.label] + c.synonyms AS n RETURN c.id, n"
        )
    names.write_text("".join(f"{row['c.id']}\t{row['n']}\n" for row in rows))
    for count in (10, 10_000):
        texts.write_text("".join(f"{one['text']}\n" for one in abstracts(10_000)[-count:]))
        runs = (process(sys.executable, "-c", program, texts, names) for program in (OUR_TAGGING, SPACY_TAGGING))
        report(f"Tag {count:,} abstracts with HPO, whole process", *medians(*runs, runs=1))


JOBS = (similarity, tagging)
