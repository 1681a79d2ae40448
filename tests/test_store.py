"""The store's promises, on the private server and on a team's."""

import shutil
import socket

import pytest

import ontokin
from ontokin import BadInputError, LimitError, StoreError
from ontokin.schema.graph import FORMAT_VERSION
from tests.conftest import Notes
from tests.graphs import ANIMALS, PREFIXES, bolt, stored
from tests.inputs import DATA, sample


@pytest.fixture
def animals(kb, write):
    kb.import_ontology(write("animals.csv", ANIMALS))
    return kb


def test_the_plain_driver_reads_numbers_and_covers(animals):
    rows = bolt(
        animals, "MATCH (c:Concept {source: 'animals'}) RETURN c.id AS id, c.number AS number, c.cover AS cover"
    )
    assert {row["id"]: row["number"] for row in rows} == {
        "animal": "0", "mammal": "0.0", "pet": "0.1", "cat": "0.0.0", "dog": "0.0.1", "whale": "0.0.2",
        "goldfish": "0.1.2",
    }  # fmt: skip
    assert {row["id"]: row["cover"] for row in rows}["pet"] == ["0.1", "0.0.0", "0.0.1"]


def test_a_link_between_concepts_survives_and_counts(animals, write):
    bolt(animals, "MATCH (a:Concept {id: 'whale'}), (b:Concept {id: 'pet'}) CREATE (a)-[:IS_A]->(b)")
    animals.import_ontology(write("animals.csv", ANIMALS))
    assert animals.show("whale").parents == ["mammal", "pet"]
    assert animals.similarity("whale", "goldfish", "path").score == 1 / 3


def test_other_tools_nodes_are_left_alone(animals, write):
    bolt(animals, "CREATE (:Concept {source: 'animals', id: 'theirs', label: 'dog'}), (:Document {id: 'd'})")
    assert [match.id for match in animals.search("dog")] == ["dog"]
    animals.import_ontology(write("animals.csv", ANIMALS))
    animals.remove("animals")
    assert bolt(animals, "MATCH (n:Concept|Document) RETURN n.id AS id ORDER BY id") == [{"id": "d"}, {"id": "theirs"}]


def test_an_edit_by_any_client_is_seen_with_fresh_numbers(animals):
    assert animals.similarity("whale", "goldfish", "path").score == 1 / 5
    bolt(animals, "MATCH (w:Concept {id: 'whale'})-[r]->(), (p:Concept {id: 'pet'}) DELETE r CREATE (w)-[:IS_A]->(p)")
    assert animals.cypher("MATCH (c:Concept {id: 'whale'}) RETURN c.number AS n") == [{"n": "0.1.3"}]
    assert animals.similarity("whale", "goldfish", "path").score == 1 / 3


def test_the_index_is_only_a_cache(any_site, animals):
    animals.embed("animals")
    before = animals.nearest("dog")
    for damage in (lambda path: path.write_bytes(b"junk"), lambda path: path.unlink()):
        for path in (any_site.home / "indexes").glob("*/*"):
            damage(path)
        with any_site.connect() as again:
            assert again.nearest("dog") == before
    shutil.rmtree(any_site.home / "indexes")
    assert any_site.json("sources")[0]["concepts"] == 7


def test_own_writes_leave_other_sources_compiled(any_site, animals):
    animals.import_ontology(DATA / "zoo/zoo.obo")
    animals.embed("zoo")
    animals.import_ontology(DATA / "zoo/zoo.ttl")
    with any_site.connect(progress := Notes()) as again:
        assert [source.model is None for source in again.sources()] == [True, False]
    assert not progress.steps


def test_a_write_beside_a_source_leaves_its_index_as_it_is(any_site, kb):
    def compiled():
        return kb.catalog.source("caro").entry.file

    kb.import_ontology(sample("caro-simple.obo"), name="caro")
    imported = compiled()
    bolt(kb, "MATCH (c:Concept {id: 'CARO:0000003'}) CREATE (:Note)-[:ABOUT]->(c) SET c.reviewed = date()")
    assert compiled() == imported
    bolt(kb, "MATCH (:Concept {id: 'CARO:0000003'})-[r:IS_A]->() DELETE r")
    renumbered = compiled()
    bolt(kb, "CREATE (:Note)")
    assert compiled() == renumbered != imported


def test_a_query_leaves_a_stopped_server_down(site, write):
    site.run("import", write("animals.csv", ANIMALS))
    site.run("db", "stop")
    assert site.json("sim", "dog", "cat", "--measure", "wup")["score"] == pytest.approx(2 / 3)
    assert not site.json("db", "status")["running"]


def test_a_failed_import_leaves_the_old_source(animals, write):
    before = stored(animals, "animals")
    chain = "id,parent\n" + "".join(f"{level + 1},{level}\n" for level in range(1100))
    with pytest.raises(LimitError, match="levels deep"):
        animals.import_ontology(write("chain.csv", chain), name="animals", force=True)
    with pytest.raises(LimitError, match="over 1,000 characters"):
        animals.import_ontology(write("long.csv", f"id,parent\n{'x' * 9000},\n"), name="animals")
    assert stored(animals, "animals") == before


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (n) DETACH DELETE n",
        "CREATE INDEX FOR (n:X) ON n.y",
        "LOAD CSV FROM 'file:///absent.csv' AS row RETURN row",
        "SHOW SETTINGS",
        "TERMINATE TRANSACTIONS 'neo4j-transaction-999999999'",
        "CALL db.clearQueryCaches()",
        "SHOW USERS",
        "PROFILE CREATE (n)",
    ],
)
def test_cypher_only_reads_unless_told(animals, query):
    with pytest.raises(BadInputError, match="read-only"):
        animals.cypher(query)


def test_cypher_limits(kb):
    rows = kb.cypher("UNWIND range(1, 100) AS n RETURN n", limit=5)
    assert (len(rows), rows.cut) == (5, True)
    with pytest.raises(LimitError, match="time limit"):
        kb.cypher("UNWIND range(1, 99999) AS a UNWIND range(1, 99999) AS b RETURN sum(a * b % 7)", timeout=0.2)


def test_text_stays_text(kb, write):
    text = (
        PREFIXES
        + r""":a a owl:Class ; rdfs:label "x'}) DETACH DELETE n //" ; rdfs:subClassOf
        [ owl:onProperty :p001 ; owl:someValuesFrom :b ] . :p001 rdfs:label "r`]->() DELETE a" ."""
    )
    kb.import_ontology(write("a.ttl", text))
    assert [relation.type for relation in kb.show("x'}) DETACH DELETE n //").relations] == ["R_DELETE_A"]
    assert kb.search('detach AND (label:* ~ "')[0].id == "zoo:a"


@pytest.mark.parametrize("ending", ["ttl", "owl", "csv", "nt.gz", "jsonld"])
def test_export_and_import_again_gives_the_same_graph(site, write, tmp_path, ending):
    awkward = write("odd.csv", 'id,parent,label,note\n=1,,"+a\x01\n b",x\nb c,=1,"say ""hi""",\n')
    with site.connect() as kb:
        for path in (
            sample("pizza.owl"),
            sample("caro-simple.obo"),
            sample("wn-lmf-example.xml"),
            awkward,
            "political-events",
        ):
            kb.import_ontology(path, name="first", force=True)
            kb.export("first", tmp_path / f"out.{ending}", force=True)
            kb.import_ontology(tmp_path / f"out.{ending}", name="second", force=True)
            assert stored(kb, "second") == stored(kb, "first")


def test_a_record_that_is_being_deleted_is_passed_over(animals):
    """Its properties go before the node does."""
    bolt(animals, "CREATE (:OntokinSource), (:OntokinSource {name: 'animals', state: 'retired'})")
    assert [source.name for source in animals.sources()] == ["animals"]


def test_a_later_format_is_refused(animals, any_site):
    bolt(animals, "MATCH (s:OntokinStore) SET s.format = 99")
    try:
        assert "Upgrade ontokin" in any_site.fails("sources")
    finally:
        bolt(animals, f"MATCH (s:OntokinStore) SET s.format = {FORMAT_VERSION}")


def test_a_wrong_password_and_an_absent_server(team, tmp_path):
    with (
        pytest.raises(StoreError, match="refused the password"),
        ontokin.connect(team.login.uri, "neo4j", "wrong", home=tmp_path) as kb,
    ):
        kb.sources()
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert "Can't reach" in team.fails("sources", NEO4J_URI=f"bolt://127.0.0.1:{unused.getsockname()[1]}")
