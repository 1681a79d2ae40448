"""Collections: adding, relating, tagging and ordering documents."""

import io
import json

import numpy as np
import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure

from ontokin import BadInputError
from ontokin.files.paths import BUNDLED
from ontokin.ingest.gathering import gather
from ontokin.language.models import MULTILINGUAL_MODEL, PARAPHRASE_MODEL
from ontokin.queries.documents import neighbours, standard
from ontokin.schema.records import Omissions
from ontokin.store import generations
from tests.inputs import SHARED, need

LESSONS, INSTRUMENTS = BUNDLED / "lessons.jsonl", BUNDLED / "instruments.ttl"
MENTIONS = "MATCH (:Document {id: $id})-[:MENTIONS]->(c:Concept) RETURN c.label AS label ORDER BY label"


def pdf(text):
    with rc_context({"pdf.fonttype": 42}):
        figure = Figure()
        figure.text(0.1, 0.5, text)
        figure.savefig(file := io.BytesIO(), format="pdf")
    return file.getvalue()


def gathered(*paths):
    return {document.id: document for document in gather(paths, False, Omissions())}


def mentions(kb, document):
    return [row["label"] for row in kb.cypher(MENTIONS, {"id": document})]


def articles(name):
    return list(map(json.loads, need(SHARED / "data" / "documents" / name).read_text().splitlines()))


@pytest.fixture
def lessons(kb):
    kb.import_ontology(INSTRUMENTS)
    kb.docs.add(LESSONS, collection="lessons")
    return kb


def test_every_format_gives_its_title_and_text(write, tmp_path):
    write("in/a.txt", "Storm\r\n\r\nHeavy rain fell.")
    write("in/sub/b.md", "# Storm\n\nHeavy **rain** [fell](http://example.org).")
    write("in/c.html", "<nav>Home</nav><article><h1>Storm</h1><p>Heavy\n rain fell.</p></article><footer>x</footer>")
    write("in/d.jsonl", '\n{"ID": 4, "Title": "Storm", "Text": "Heavy rain fell."}\n')
    write("in/e.csv", "Articles\nid;Headline;Body\ne;Storm;Heavy rain fell.\n")
    write("in/f.pdf", pdf("Heavy rain fell."))
    write("in/photo.jpg", b"\xff")
    found = gathered(tmp_path / "in")
    assert found.keys() == {"a.txt", "sub/b.md", "c.html", "4", "e", "f.pdf"}
    assert {(one.title, one.text) for name, one in found.items() if name != "f.pdf"} == {("Storm", "Heavy rain fell.")}
    assert found["f.pdf"].text == "Heavy rain fell."


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-02-01", "2024-02-13T10:00:00Z"),
        ("01/02/2024", "13/02/2024"),
        ("2/1/24", "2/13/24"),
        ("01.02.2024", "13.02.2024"),
        ("1 Feb 2024", "February 13, 2024"),
        ("2024/02/01", "20240213"),
    ],
)
def test_dates_as_people_write_them(dates):
    found = gathered(*({"id": place, "text": "x", "date": date} for place, date in enumerate(dates)))
    assert [one.date.isoformat() for one in found.values()] == ["2024-02-01", "2024-02-13"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", " \n", "a.txt: the text of 'a.txt' is empty"),
        ("a.pdf", None, "a.pdf: the PDF has no text"),
        ("a.pdf", b"%PDF-1.4 cut", "a.pdf: the PDF is damaged"),
        ("a.txt", b"caf\xe9", "a.txt, line 1: this isn't UTF-8"),
        ("a.csv", "id,text\n1,a\n1,b\n", "a.csv, line 3: the id '1' is a duplicate"),
        (
            "a.csv",
            "id,text,date\n1,a,01/02/2024\n",
            "line 2: the date '01/02/2024' may have its day or its month first",
        ),
        ("a.jsonl", '{"id": 1, "text": "a"}\n{"id": 2,', "a.jsonl, line 2: the JSON is malformed"),
    ],
)
def test_a_bad_document_is_named(write, name, content, message):
    with pytest.raises(BadInputError, match=message):
        gathered(write(name, pdf("") if content is None else content))


@pytest.mark.parametrize("batch", [1, generations.MERGE_BATCH])
def test_adding_again_updates_and_encodes_only_what_changed(lessons, write, monkeypatch, batch):
    monkeypatch.setattr(generations, "MERGE_BATCH", batch)
    lessons.cypher("MATCH (d:Document {id: 'air'}) SET d.stars = 5 CREATE (:Reader)-[:LIKES]->(d)", write=True)
    with pytest.raises(BadInputError, match="Nothing was added"):
        lessons.docs.add({"id": "new", "text": "A harp."}, write("empty.txt", ""))
    same = json.loads(LESSONS.read_text().splitlines()[0])
    report = lessons.docs.add(
        same, {"id": "air", "text": "Two oboes."}, {"id": "new", "text": "A harp.", "date": "2024-01-02"}
    )
    assert (report.documents, report.added, report.updated, report.encoded) == (8, 1, 1, 2)
    assert (mentions(lessons, "air"), mentions(lessons, "new")) == (["oboe"], ["harp"])
    assert lessons.cypher("MATCH (:Reader)-->(d:Document) RETURN d.text, d.stars") == [
        {"d.text": "Two oboes.", "d.stars": 5}
    ]
    assert lessons.docs.remove("new", "sound") == 2
    assert [one.id for one in lessons.docs.list()] == ["air", "bowing", "breath", "harmonics", "slide", "strings"]
    assert lessons.cypher("MATCH (d:OntokinDocument) RETURN count(d) AS n") == [{"n": 6}]


def test_what_users_put_on_documents_and_their_links_stays(lessons):
    def marked():
        query = """MATCH (d:Document {id: 'bowing'})-[r]->(x) WHERE r.mine
            RETURN [type(r), coalesce(x.label, ''), r.count, r.imported, d.stars] AS row ORDER BY row"""
        return [row["row"] for row in lessons.cypher(query)]

    lessons.docs.hierarchy()
    lessons.cypher("MATCH (d:Document {id: 'bowing'})-[r]->() SET r.mine = true, d.stars = 5", write=True)
    before = marked()
    lessons.docs.hierarchy()
    lessons.docs.tag()
    lessons.docs.add({"id": "new", "text": "A harp."}, model=PARAPHRASE_MODEL)
    assert marked() == before
    assert lessons.docs.search("bowing")[0].id == "bowing"
    assert lessons.cypher("MATCH (d:Document {id: 'bowing'}) RETURN d.title")[0]["d.title"]
    lessons.docs.add({"id": "bowing", "text": "A violin, and another violin."})
    assert marked() == [
        ["BUILDS_ON", "", None, None, 5],
        ["MENTIONS", "cello", 1, None, 5],
        ["MENTIONS", "violin", 2, True, 5],
    ]
    assert mentions(lessons, "bowing") == ["cello", "violin"]


def test_removing_takes_exact_ids_or_all(site):
    with site.connect() as kb:
        kb.docs.add({"id": "2301.00001", "text": "A paper."}, {"id": "a.txt", "text": "A note."}, collection="papers")
        assert "--all" in site.fails("docs", "remove", "--collection", "papers")
        for shortened in ("2301", "a"):
            with pytest.raises(BadInputError, match="nothing was removed"):
                kb.docs.remove("a.txt", shortened)
        with pytest.raises(BadInputError, match="no document with the id"):
            kb.docs.related("2301")
        assert len(kb.docs.list()) == 2
        assert site.json("docs", "remove", "--all") == {"removed": 2}
        assert kb.docs.collections() == []


def test_files_with_one_name_in_two_folders_are_two_documents(site, write, tmp_path):
    def texts():
        return {row["d.id"]: row["d.text"] for row in kb.cypher("MATCH (d:Document) RETURN d.id, d.text")}

    with site.connect() as kb:
        kb.docs.add(write("d2023/notes.txt", "Old.").parent, collection="notes")
        (tmp_path / "d2023").rename(tmp_path / "archive")
        kb.docs.add(write("d2024/notes.txt", "New.").parent, write("d2025/notes.txt", "Newer."))
        assert texts() == {"notes.txt": "Old.", "d2024/notes.txt": "New.", "d2025/notes.txt": "Newer."}
        assert kb.docs.add(tmp_path / "archive").added == 0
        write("archive/notes.txt", "Old, revised.")
        report = kb.docs.add(tmp_path / "archive", write("d2024/notes.txt", "New, revised."))
        assert (report.added, report.updated, texts()["notes.txt"]) == (0, 2, "Old, revised.")
        kb.docs.add(write("d2026/notes.txt", "Instead."), replace=True)
        assert texts() == {"notes.txt": "Instead.", "d2024/notes.txt": "New, revised.", "d2025/notes.txt": "Newer."}


def test_an_edited_document_is_seen_and_the_cache_is_only_a_cache(lessons, any_site):
    lessons.cypher("MATCH (d:Document {id: 'slide'}) SET d.text = 'Lava and volcanoes', d.title = null", write=True)
    found = lessons.docs.search("volcano", 3)
    assert found[0].id == "slide"
    for path in (any_site.home / "indexes").glob("*/*"):
        path.unlink()
    with any_site.connect() as again:
        assert [(one.id, pytest.approx(one.score, abs=1e-6)) for one in again.docs.search("volcano", 3)] == [
            (one.id, one.score) for one in found
        ]


def test_mentions_follow_both_sides(lessons, write):
    assert mentions(lessons, "bowing") == ["cello", "violin"]
    lessons.import_ontology(
        write(
            "instruments.ttl", INSTRUMENTS.read_text().replace('"cello"', '"bow"').replace("music:Cello", "music:Bow")
        )
    )
    assert mentions(lessons, "bowing") == ["bow", "violin"]
    lessons.import_ontology(write("stuff.csv", "id,parent\nrosin,\n"))
    lessons.remove("instruments")
    assert mentions(lessons, "bowing") == ["rosin"]
    assert lessons.docs.tag() == 1


def test_search_about_follows_any_parent_and_related_shows_concepts(lessons):
    [match] = lessons.docs.search("loudness", about="keyboard instrument")
    assert (match.id, [step.label for step in match.path]) == ("strings", ["piano", "keyboard instrument"])
    related = {one.id: one for one in lessons.docs.related("bowing")}
    assert next(iter(related)) == "strings"
    assert [concept.label for concept in related["strings"].concepts] == ["violin"]


def test_models_are_never_mixed(lessons):
    russian = {"id": "ru", "text": "У тромбона семь позиций кулисы, и каждая удлиняет столб воздуха на полутон."}
    with pytest.raises(BadInputError, match="--model multilingual"):
        lessons.docs.add(russian)
    lessons.cypher("MATCH (d:Document {id: 'air'}) CREATE (:Reader)-[:LIKES]->(d)", write=True)
    report = lessons.docs.add(russian, model="multilingual")
    assert (report.model, report.encoded) == (MULTILINGUAL_MODEL, 8)
    assert lessons.docs.related("ru")[0].id == "slide"
    assert lessons.cypher("MATCH (:Reader)-->(d:Document) RETURN d.id AS id") == [{"id": "air"}]
    assert mentions(lessons, "bowing") == ["cello", "violin"]


def test_translations_are_top_matches_and_form_stories(site):
    news = articles("ntrex.jsonl")
    news = [one for one in news if one["story"] in sorted({one["story"] for one in news})[::6]]
    with site.connect() as kb:
        assert kb.docs.add(news, collection="news").model == MULTILINGUAL_MODEL
        assert all(kb.docs.related(one["id"], 1)[0].id.startswith(one["story"]) for one in news)
        groups = {frozenset(story.documents) for story in kb.docs.stories()}
        truth = {frozenset(one["id"] for one in news if one["story"] == other["story"]) for other in news}
        assert len(groups & truth) >= 0.8 * len(truth)


def test_stories_use_dates_and_are_stored(kb):
    text = "An earthquake of magnitude six struck the coast of Chile, and {} buildings fell."
    dated = zip("abc", ("some", "many", "old"), ("2024-01-01", "2024-01-02", "2024-06-01"), strict=True)
    kb.docs.add(
        [{"id": name, "text": text.format(word), "date": date} for name, word, date in dated], collection="news"
    )
    assert [story.documents for story in kb.docs.stories(days=365)] == [["a", "b", "c"]]
    assert [story.documents for story in kb.docs.stories()] == [["a", "b"], ["c"]]
    assert kb.cypher("MATCH (a)-[r:RELATED_TO]->(b) RETURN a.id + b.id AS pair, r.score > 0.8 AS high") == [
        {"pair": "ab", "high": True}
    ]


@pytest.mark.parametrize("method", ["generality", "standard"])
@pytest.mark.parametrize(
    "texts",
    [
        ["Alone."],
        ["The same words."] * 4,
        ["Cats purr.", "Interest rates rose.", "...", "the of and"],
        [
            "Граф состоит из вершин и рёбер. Вершины графа соединены.",
            "Дерево есть связный граф без циклов.",
            "Обход дерева посещает все вершины.",
        ],
    ],
    ids=["one", "identical", "unrelated", "russian"],
)
def test_any_collection_gives_a_forest(site, texts, method):
    with site.connect() as kb:
        kb.docs.add([{"id": str(place), "text": text} for place, text in enumerate(texts)], collection="c")
        readings = kb.docs.hierarchy(method=method)
        ids = [reading.id for reading in readings]
        assert sorted(ids) == list(map(str, range(len(texts))))
        assert all(reading.parent in (None, *ids[:place]) for place, reading in enumerate(readings))
        stored = kb.cypher("MATCH (a)-[:BUILDS_ON]->(b) RETURN a.id AS child, b.id AS parent")
        assert {tuple(row.values()) for row in stored} == {(one.id, one.parent) for one in readings if one.parent}


def test_metacademy(site, tmp_path, monkeypatch):
    texts = articles("metacademy.jsonl")
    with site.connect() as kb:
        kb.docs.add(texts, collection="meta")
        readings = kb.docs.hierarchy()
        place = {reading.id: position for position, reading in enumerate(readings)}
        assert np.mean([place[before] < place[one["id"]] for one in texts for before in one["prerequisites"]]) > 0.72
        way = kb.docs.hierarchy(to=readings[-1].id)
        assert [step.parent for step in way] == [None, *(step.id for step in way[:-1])]
        collection = kb.docs._open("meta").index
    exact = neighbours.nearest_others(collection, 3, lambda rows, columns: rows != columns)
    monkeypatch.setattr(neighbours, "EXACT_UP_TO", 10)
    monkeypatch.setattr(neighbours, "_CELLS_PROBED", 4)
    rough = neighbours.nearest_others(collection, 3, lambda rows, columns: rows != columns)
    assert np.isin(exact.one * 999 + exact.other, rough.one * 999 + rough.other).mean() > 0.9
    by_standard = site.json("docs", "hierarchy", "--method", "standard", "--export", tmp_path / "order.mmd")
    links = [one for one in by_standard if one["parent"]]
    assert len(links) == (tmp_path / "order.mmd").read_text().count("-->") > 100
    assert all(one["terms"] and one["figures"]["e15"] >= one["figures"]["e13"] for one in links)


def test_the_standard_methods_test_vectors():
    assert standard.phrase_estimates([0.09, 0.08, 0.03, 0.028], 6)[0] == pytest.approx((1.29946, 1, 1), abs=1e-5)
    assert standard.phrase_estimates([0.09, 0.08, 0.03, 0.028, 0.004], 7)[0] == pytest.approx(
        (1.29946, 0.33775, 5 / 7), abs=1e-5
    )
    assert standard.estimates([0.2, 0.6, 0.4]) == pytest.approx((0.17192, 0.51577), abs=1e-5)
    parent = standard.Rated([standard.Phrase("merab", top=frozenset("merab"))], {frozenset("mer")})
    child = standard.Rated([standard.Phrase("xmr", top=frozenset("x"), weighted=frozenset("xmr"))])
    assert standard.complementarity(parent, child) == ({"m", "r"}, 0.4, pytest.approx(1 / 3))


def test_pruning_leaves_the_standard_method_unchanged(monkeypatch):
    texts = [standard.phrases_of(one, {}) for one in gathered(*articles("metacademy.jsonl")[:80]).values()]
    reference = standard.Reference(texts)
    pruned = [reference.rate(phrases, own) for own, phrases in enumerate(texts)]
    monkeypatch.setattr(standard, "_evenness_bounds", lambda size: np.full(size + 1, 99))
    assert [reference.rate(phrases, own) for own, phrases in enumerate(texts)] == pruned
