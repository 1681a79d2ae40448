"""Encoders and the comparing of texts, on real models."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ontokin
from ontokin import BadInputError
from ontokin.files.tables import read_pairs
from ontokin.language.detection import language_of
from ontokin.language.models import DEFAULT_MODEL, MULTILINGUAL_MODEL
from ontokin.language.windows import windows
from ontokin.queries.texts.comparison import MEASURES
from tests.inputs import FETCHED, SHARED, need

SENTENCES = ["A man is playing a violin.", "Someone plays the cello.", "Stocks fell 3% in Tokyo.", "!!!", "no"]
BERT = "google-bert/bert-base-cased"


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """No ontology, and no server."""
    return ontokin.connect(home=tmp_path_factory.mktemp("bare"))


@pytest.fixture(scope="module")
def peer():
    return pytest.importorskip("sentence_transformers", reason="Needs the `transformers` extra.").SentenceTransformer


def sts(name):
    return need(SHARED / "data" / "sentences" / name)


@pytest.mark.parametrize("model", [DEFAULT_MODEL, MULTILINGUAL_MODEL, "sentence-transformers/all-MiniLM-L12-v2"])
def test_vectors_agree_with_sentence_transformers(bare, peer, model):
    texts = [*read_pairs(sts("stsb_en_dev.tsv"))["a"][::10], "way", "overall", "here"]
    assert (bare.encode(texts, model) * peer(model).encode(texts, normalize_embeddings=True)).sum(1).min() > 0.99


def test_a_vector_is_independent_of_its_batch(bare):
    together = bare.encode(SENTENCES * 40)
    assert np.array_equal(together[:5], np.concatenate([bare.encode([text]) for text in SENTENCES]))
    assert np.allclose(np.linalg.norm(together, axis=1), 1)
    assert bare.encode([]).shape == (0, 384)


def test_the_end_of_a_long_text_counts(bare):
    start = "The committee met and talked about the budget. " * 40
    volcano, football, query = bare.encode(
        [start + "A volcano erupted. " * 40, start + "He scored a goal. " * 40, "A volcano erupted."]
    )
    assert volcano @ query > football @ query + 0.1


@given(st.lists(st.integers(1, 30), min_size=1, max_size=80), st.integers(16, 64))
def test_windows_count_each_token_once(word_lengths, size):
    words = [word for word, length in enumerate(word_lengths) for _ in range(length)]
    found = windows(words, size)
    assert [token for window in found for token in range(window.first, window.last)] == list(range(len(words)))
    assert all(one.start <= one.first <= one.last <= one.stop <= one.start + size for one in found)


def test_kashirins_bert_column_and_the_news_papers_layers(bare, peer):
    table = read_pairs(sts("kashirin.tsv"), rated=True)
    scores = [row.score for row in bare.compare_pairs(table["a"], table["b"], "embedding", model=BERT)]
    assert scores == pytest.approx([0.904103, 0.8694, 0.8527, 0.841169], abs=1e-4)
    vectors = {layers: bare.encode(SENTENCES[:1], BERT, layers, "max") for layers in ("first", "sum4", "concat4")}
    assert [one.shape[1] for one in vectors.values()] == [768, 768, 3072]
    assert not np.allclose(vectors["first"], vectors["sum4"], atol=0.01)


@pytest.mark.parametrize("measure", MEASURES)
def test_laws(wordnet, measure):
    left, right = zip(*((a, b) for a in SENTENCES for b in SENTENCES), strict=True)
    scores = np.array([row.score for row in wordnet.compare_pairs(left, right, measure, "wordnet")]).reshape(5, 5)
    assert np.allclose(scores, scores.T)
    assert scores.diagonal() == pytest.approx(1)
    assert -1 <= scores.min() <= scores.max() <= 1
    assert wordnet.compare(*SENTENCES[:2], measure, "wordnet").score == pytest.approx(scores[0, 1])


def test_the_evidence(wordnet):
    result = wordnet.compare("Anna bought 3 hot violins in Paris.", "Anna didn't buy 5 cold cellos.", source="wordnet")
    assert {(pair.a, pair.b): pair.ancestor and pair.ancestor.id for pair in result.aligned}[
        "violins", "cellos"
    ] == "bowed_stringed_instrument.n.01"
    assert [(pair.a, pair.b) for pair in result.opposites] == [("hot", "cold")]
    assert {one.kind: (one.a, one.b) for one in result.differences} == {
        "numbers": (["3"], ["5"]),
        "names": (["Paris"], []),
        "negation": ([], ["didn't"]),
    }
    assert "contradict" in result.notes[-1]


def test_a_differing_toll_leaves_a_true_match_high(bare):
    one = "Floods in Nepal kill at least {} people, officials say."
    assert bare.compare(one.format(40), one.format(57)).score > 0.7


def test_it_works_with_no_ontology_and_says_so(new_site, write):
    page = write("a.html", "<title>x</title><script>var a</script><p>A man is playing a <b>vio</b>lin.</p>")
    for measure in MEASURES:
        result = new_site.json("compare", page, SENTENCES[1], "--measure", measure)
        assert result["a"] == "x\n\nA man is playing a violin."
        assert "No ontology" in result["notes"][0]
    assert not (new_site.home / "neo4j").exists()
    assert "Can't read absent.txt" in new_site.fails("compare", "absent.txt", "b")


def test_hybrid_beats_the_cosine_on_sts_dev(bare):
    hybrid, cosine = (bare.evaluate(sts("stsb_en_dev.tsv"), measure).spearman for measure in ("hybrid", "embedding"))
    assert hybrid > cosine + 0.015 > 0.87


def test_other_languages_get_the_multilingual_model_or_a_refusal(bare):
    for translation in ("Мужчина играет на скрипке.", "Ein Mann spielt auf einer Violine.", "一个男人在拉小提琴。"):
        result = bare.compare(SENTENCES[0], translation)
        assert (result.model, result.score > 0.7) == (MULTILINGUAL_MODEL, True)
        with pytest.raises(BadInputError, match='model="multilingual"'):
            bare.encode([translation])


def test_languages_are_told_apart():
    articles = map(json.loads, need(SHARED / "data/documents/ntrex.jsonl").read_text().splitlines())
    assert all((language_of(one["text"]) == "en") == (one["language"] == "en") for one in articles)
    assert {language_of(text) for text in ("Canis lupus familiaris", "BRCA1 c.68_69delAG", "Mozart", "")} == {"en"}


def test_angular_and_bad_input(bare):
    cosine = bare.compare(*SENTENCES[:2], "embedding").score
    assert bare.compare(*SENTENCES[:2], "embedding", angular=True).score == pytest.approx(1 - np.arccos(cosine) / np.pi)
    assert [row.reason for row in bare.compare_pairs(["a", " "], ["b", "c"], "tfidf")] == [None, "A text is empty."]
    with pytest.raises(BadInputError, match="empty"):
        bare.compare("", "a")


def test_kashirin_takes_tags_from_a_pipeline(wordnet):
    pytest.importorskip("spacy", reason="Needs the `transformers` extra.")
    pipeline = str(next(need(FETCHED / "conda").rglob("en_core_web_sm-3.*[0-9]/config.cfg")).parent)
    texts = "They fish in the river.", "The fish is fresh."
    matches = [
        wordnet.compare(*texts, "kashirin", "wordnet", pipeline=one).parts["matches"] for one in (None, pipeline)
    ]
    assert matches == [1, 0]


def test_tag_finds_whole_names_inflections_and_acronyms(hpo):
    text = (
        "Febrile seizures and an ASD; the child is short. Stature was low, with an asd and global developmental delays."
    )
    tags = hpo.tag(text, "hp")
    assert [tag.text for tag in tags] == ["Febrile seizures", "ASD", "global developmental delays"]
    assert (tags[0].id, tags[2].id, text[tags[2].start : tags[2].end]) == ("HP:0002373", "HP:0001263", tags[2].text)


def test_tag_takes_no_function_word_for_a_name_and_follows_edits(site, write):
    def tagged():
        with site.connect() as kb:
            return [tag.text for tag in kb.tag("Ins is in the cell walls of yeasts.")]

    site.run("import", write("parts.csv", "id,parent,label\n1,,Ins\n2,,cell wall\n3,,mould\n"))
    assert tagged() == tagged() == ["Ins", "cell walls"]
    site.run("cypher", "--write", "MATCH (c:Concept {id: '3'}) SET c.label = 'yeast'")
    assert tagged() == ["Ins", "cell walls", "yeasts"]


def test_tag_chooses_the_sense_that_fits(wordnet):
    def sense(text, word):
        return next(tag.id for tag in wordnet.tag(text, "wordnet") if tag.text == word)

    assert sense("The bank approved my loan and mortgage.", "bank") == "depository_financial_institution.n.01"
    assert sense("We sat on the grassy bank of the river.", "bank") == "bank.n.01"
    assert sense("Two geese flew by.", "geese") == "goose.n.01"
