"""Measures on real ontologies, beside other libraries."""

import math
import random

import networkx as nx
import numpy as np
import pytest

from ontokin import BadInputError, UnknownSourceError, UnknownTermError
from ontokin.queries.measures import MEASURES
from tests.graphs import ANIMALS
from tests.inputs import DATA, SHARED, need

WORDNET = {"source": "wordnet"}


def test_path_and_lch_equal_nltk(wordnet, nltk_wordnet):
    nouns, draw = list(nltk_wordnet.all_synsets("n")), random.Random(1)
    left, right = draw.choices(nouns, k=20_000), draw.choices(nouns, k=20_000)
    names = [[synset.name() for synset in side] for side in (left, right)]
    for measure in ("path", "lch"):
        expected = [getattr(a, f"{measure}_similarity")(b) for a, b in zip(left, right, strict=True)]
        assert np.allclose(wordnet.scores(*names, measure, **WORDNET), expected)


@pytest.mark.parametrize(
    ("a", "b", "measure", "expected"),
    [
        ("dog.n.01", "cat.n.01", "path", 1 / 5),
        ("dog.n.01", "cat.n.01", "lch", -math.log(5 / 38)),
        ("dog.n.01", "cat.n.01", "wup", 24 / 28),
        ("bicycle.n.01", "truck.n.01", "wup", 18 / 22),
        ("dog", "dog", "wup", 1),
        ("bicycle.n.01", "motor_vehicle.n.01", "hso", 8 - 3 - 1),
        ("hot.a.01", "cold.a.01", "hso", 8 - 1),
    ],
)
def test_known_scores(wordnet, a, b, measure, expected):
    assert wordnet.similarity(a, b, measure, **WORDNET).score == pytest.approx(expected)


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        *(
            (term, "dog.n.01")
            for term in ("dog#n#1", "02084071-n", "Dogs", "DOG.N.01", "domestic dog", "dog%1:05:00::")
        ),
        ("geese", "goose.n.01"),
        ("glasses", "spectacles.n.01"),
    ],
)
def test_ways_to_name_a_synset(wordnet, term, expected):
    assert wordnet.show(term, **WORDNET).id == expected


def test_an_answer_explains_itself(library, wordnet):
    answer = library.json("sim", "dog", "cat", "--source", "wordnet")
    assert [step["id"] for step in answer["path"]] == [
        "dog.n.01",
        "canine.n.02",
        "carnivore.n.01",
        "feline.n.01",
        "cat.n.01",
    ]
    assert answer["a"]["number"].startswith(answer["ancestor"]["number"])
    assert {"graph", "embedding"} < answer["parts"].keys()
    assert answer["score"] == wordnet.similarity("dog", "cat", **WORDNET).score
    assert "no common ancestor, so wup is 0" in library.run("sim", "dog.n.01", "run.v.01", "--measure", "wup")
    with pytest.raises(UnknownTermError, match="Did you mean: elephant"):
        wordnet.similarity("elephnat", "cat", **WORDNET)


def test_hybrid_keeps_synonyms_high_and_antonyms_low(wordnet):
    def scores(*pairs):
        return wordnet.scores(*zip(*map(str.split, pairs), strict=True), **WORDNET)

    assert (scores("dog dog", "dog Dogs", "quickly quickly", "dog.n.01 dog.n.01") == 1).all()
    assert scores("car automobile", "big large", "begin start", "doctor physician").min() > 0.75
    assert scores("hot cold", "buy sell", "love hate", "huge tiny", "quickly slowly").max() < 0.35
    mixed = ["dog cat", "dog.n.01 run", "green idea", "hot.a.01 cold.a.01"]
    assert scores(*mixed) == pytest.approx([scores(pair)[0] for pair in mixed], abs=1e-6)


def test_evaluate(library, wordnet, write):
    rated = library.json("evaluate", need(SHARED / "data/words/wordsim353_similarity.tsv"), "--source", "wordnet")
    assert rated["spearman"] > 0.74
    own = write("own.csv", "Word 1;Word 2;Rating\ndog;cat;7,5\ndog;car;1\nwolf;dog;8\nxyzzy;dog;3\n")
    result = wordnet.evaluate(own, "path", **WORDNET)
    assert (result.pairs, result.covered, result.spearman) == (4, 3, pytest.approx(1))


def test_hybrid_is_sensible_on_other_ontologies(hpo, pizza):
    for kb, source, term, near, far in (
        (hpo, "hp", "Seizure", "Febrile seizure (within the age range of 3 months to 6 years)", "Short stature"),
        (pizza, "pizza", "MozzarellaTopping", "ParmesanTopping", "DeepPanBase"),
    ):
        same, close, distant = kb.scores([term] * 3, [term, near, far], source=source)
        assert same == 1 > close > distant + 0.2


def test_information_measures_equal_nxontology(hpo):
    from nxontology import NXOntology

    edges = hpo.cypher("MATCH (a:Concept {source: 'hp'})-[:IS_A]->(b) RETURN b.id, a.id")
    peer, draw = NXOntology(nx.DiGraph(tuple(edge.values()) for edge in edges)), random.Random(2)
    peer.freeze()
    left, right = draw.choices(list(peer.graph), k=500), draw.choices(list(peer.graph), k=500)
    theirs = [peer.similarity(a, b, "intrinsic_ic") for a, b in zip(left, right, strict=True)]
    for measure, name in (("resnik", "resnik"), ("lin", "lin"), ("jcn", "jiang"), ("jaccard", "batet")):
        assert hpo.scores(left, right, measure, "hp") == pytest.approx([getattr(pair, name) for pair in theirs])


@pytest.mark.parametrize("measure", MEASURES)
def test_each_measure_agrees_alone_in_batches_and_in_nearest(pizza, measure):
    options = {"measure": measure, "source": "pizza"}
    found = pizza.nearest("Margherita", 200, **options)
    ids = [match.id for match in found]
    assert [(-match.score, match.id) for match in found] == sorted((-match.score, match.id) for match in found)
    assert pizza.scores(["Margherita"] * len(ids), ids, **options) == pytest.approx(
        [match.score for match in found], abs=1e-6
    )
    assert pizza.similarity("Margherita", ids[3], **options).score == pytest.approx(found[3].score, abs=1e-6)
    assert pizza.matrix([ids[3], "Margherita"], **options)[1, 0] == pytest.approx(found[3].score, abs=1e-6)


def test_via_obsolete_ids_counts_and_the_choice_of_source(kb, write):
    kb.import_ontology(DATA / "zoo/zoo.obo")
    assert (kb.similarity("tail", "dog", "path").score, kb.similarity("tail", "dog", "path", via="part of").score) == (
        0,
        1 / 2,
    )
    answer = kb.similarity("ZOO:6", "http://purl.obolibrary.org/obo/ZOO_4", "path")
    assert (answer.score, answer.notes) == (1, ["ZOO:6 is obsolete, and ZOO:4 replaces it."])
    assert kb.show("ZOO:40").id == "ZOO:4"
    assert "ZOO:6" not in [match.id for match in kb.nearest("pet")]
    counts = write("counts.tsv", "id\tcount\ndog\t1\nmammal\t1\nanimal\t6\n")
    assert kb.similarity("dog", "mammal", "resnik", counts=counts).score == pytest.approx(-math.log(2 / 8))
    kb.import_ontology(write("animals.csv", ANIMALS))
    assert kb.similarity("dog", "whale", "path").source == "animals"
    with pytest.raises(UnknownSourceError, match="Several sources"):
        kb.similarity("dog", "pet")
    with pytest.raises(BadInputError, match="no measure named"):
        kb.similarity("dog", "whale", "cosine")


def test_nltks_information_content_files(wordnet, write):
    counts = write("ic.dat", "wnver::x\n1740n 100 ROOT\n2075296n 10\n2084071n 2\n")
    assert wordnet.similarity("dog.n.01", "cat.n.01", "resnik", counts=counts, **WORDNET).score == pytest.approx(
        math.log(10)
    )


def test_embed_stores_vectors_and_a_reimport_keeps_them(kb, write):
    kb.import_ontology(write("animals.csv", ANIMALS))
    assert (kb.embed("animals").encoded, kb.embed("animals").encoded) == (7, 0)
    assert {match.id for match in kb.nearest("whale", under="pet")} == {"pet", "dog", "cat", "goldfish"}
    kb.import_ontology(write("animals.csv", ANIMALS + "puppy,dog,puppy\n"))
    kb.cypher("CALL db.awaitIndexes()")
    query = "CALL db.index.vector.queryNodes('ontokin_vectors_animals', 1, $v) YIELD node RETURN node.id AS id"
    assert kb.cypher(query, {"v": kb.encode(["puppy"])[0].tolist()}) == [{"id": "puppy"}]


def test_semspace_is_stored_and_exported(kb, write, tmp_path):
    kb.import_ontology(write("animals.csv", ANIMALS))
    kb.semspace("animals", tmp_path / "points.tsv")
    points = {
        row["id"]: np.array(row["at"]) for row in kb.cypher("MATCH (c:Concept) RETURN c.id AS id, c.semspace AS at")
    }
    assert np.linalg.norm(points["whale"] - points["mammal"]) == pytest.approx(-math.log(0.7), abs=0.01)
    assert kb.similarity("dog", "cat", "semspace").score == pytest.approx(
        math.exp(-np.linalg.norm(points["dog"] - points["cat"]))
    )
    assert np.loadtxt(tmp_path / "points.tsv", skiprows=1, usecols=1)[0] == pytest.approx(points["animal"][0], abs=1e-6)
