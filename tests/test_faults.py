"""Kills, races, damaged downloads, and backups."""

import random
import re
import signal
import time
from contextlib import suppress
from importlib.util import find_spec
from itertools import count

import pytest

from ontokin import DownloadError
from ontokin.files.paths import BUNDLED
from ontokin.language.models import DEFAULT_MODEL, PARAPHRASE_MODEL
from ontokin.progress import Progress
from ontokin.schema.graph import Holding
from ontokin.store import concepts, documents, generations, pending, vectors
from ontokin.store.changes import ChangeDetector
from ontokin.store.distribution import Release
from ontokin.store.home import ServerHome
from ontokin.store.pending import Change
from ontokin.store.server import PrivateServer
from ontokin.store.writer import Writer
from tests.conftest import Notes
from tests.faults import INTERRUPTIBLE, JOBS, Trial
from tests.graphs import ANIMALS, bolt, serving


@pytest.mark.parametrize("job", JOBS)
def test_a_kill_leaves_the_old_or_the_new(site, tmp_path, job):
    trial, draw = Trial(site, tmp_path, job), random.Random(job)
    for victim in ("client", "server" if job in ("re-import", "docs add", "restore") else "ctrl-c"):
        trial.interrupt(victim, draw)


@pytest.mark.parametrize(
    ("command", "query"),
    [
        (("cypher", "UNWIND range(1, 999999) AS a UNWIND range(1, 999999) AS b RETURN sum(a * b % 7)"), "UNWIND range"),
        (("import", BUNDLED / "instruments.ttl"), "MERGE (:OntokinLock"),
    ],
    ids=["a long query", "the wait for another writer"],
)
def test_ctrl_c_waits_for_nothing(site, command, query):
    def until_running(count):
        running = "SHOW TRANSACTIONS YIELD currentQuery WHERE currentQuery STARTS WITH $query RETURN 1"
        deadline = time.monotonic() + 60
        while len(session.writer.connection.read(running, query=query)) != count:
            assert time.monotonic() < deadline
            time.sleep(0.05)

    with site.connect() as kb, kb.catalog.writing() as session:
        process = site.start(*command, program=INTERRUPTIBLE)
        until_running(1)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
        assert process.returncode == 130
        until_running(0)


@pytest.mark.parametrize("job", ["import", "re-import", "remove"])
def test_the_next_read_finishes_a_change_that_was_cut(kb, any_site, write, monkeypatch, job):
    larger = write("animals.csv", ANIMALS.replace("whale,mammal", "whale,pet") + "puppy,dog,puppy\n")
    if job != "import":
        kb.import_ontology(write("old/animals.csv", ANIMALS))
    transact = Writer.transact

    def cut_after_the_first(writer, work):
        transact(writer, work)
        raise KeyboardInterrupt

    monkeypatch.setattr(generations, "SWITCH_BATCH", 4)
    monkeypatch.setattr(pending, "STEPS_AT_ONCE", 1)
    monkeypatch.setattr(Writer, "transact", cut_after_the_first)
    with pytest.raises(KeyboardInterrupt):
        kb.remove("animals") if job == "remove" else kb.import_ontology(larger)
    assert bolt(kb, "MATCH (g:OntokinSource) WHERE g.state IN ['arriving', 'leaving'] RETURN 1")
    found = any_site.json("cypher", "MATCH (c:OntokinTerm) RETURN count(c) AS n, c:Concept AS seen")
    assert found == ([] if job == "remove" else [{"n": 8, "seen": True}])
    assert job == "remove" or any_site.json("show", "whale")["parents"] == ["pet"]


def test_a_write_that_waits_for_an_open_transaction_says_so_and_keeps_its_edits(kb, any_site, write):
    class Releasing(Notes):
        def note(self, text):
            super().note(text)
            held.commit()

    kb.import_ontology(write("animals.csv", ANIMALS))
    with kb.database.connect().session() as session, any_site.connect(progress := Releasing()) as importer:
        held = session.begin_transaction(timeout=60)
        held.run("MATCH (a:Concept {id: 'whale'}), (b:Concept {id: 'cat'}) SET a.label = 'mine', b.note = 1").consume()
        changed = ANIMALS.replace("mammal,whale", "pet,orca").replace("cat,mammal|pet,cat\n", "")
        importer.import_ontology(write("animals.csv", changed))
    [note] = progress.notes
    assert re.match(r"Waiting for another client's open transaction, neo4j-transaction-\d+, which neo4j opened", note)
    whale, cat = kb.show("whale"), kb.show("cat")
    assert (whale.label, whale.parents, cat.obsolete, cat.annotations) == ("mine", ["pet"], True, {"note": 1})


def test_a_reader_who_cannot_see_the_writer_neither_waits_for_it_nor_sweeps_its_work(kb, any_site, write, monkeypatch):
    """Neo4j Enterprise hides other users' transactions from all but administrators."""
    monkeypatch.setattr(ChangeDetector, "sees_a_writer", lambda detector: False)
    kb.import_ontology(write("animals.csv", ANIMALS))
    with kb.catalog.writing() as session, any_site.connect() as reader:
        Change(session.writer, session.live, "animals")
        assert reader.show("dog").parents == ["mammal", "pet"]
        assert bolt(kb, "MATCH (g:OntokinSource {state: 'staging'}) RETURN g.name") == [{"g.name": "animals"}]


def test_reads_and_backups_work_on_a_nearly_full_disk_with_leftovers(site, write, tmp_path):
    full = {"ONTOKIN_MIN_FREE_MB": str(10**12)}
    with site.connect() as kb:
        kb.import_ontology(write("animals.csv", ANIMALS))
        with suppress(KeyboardInterrupt), kb.catalog.writing() as session:
            Change(session.writer, session.live, "animals")
            raise KeyboardInterrupt
    assert "nearly full" in site.fails("remove", "animals", **full)
    assert "wup = 0.6667" in site.run("sim", "dog", "cat", "--measure", "wup", **full)
    assert "It holds: source animals." in site.run("backup", tmp_path / "all.ontokin", **full)


def test_a_change_is_assumed_where_the_signal_cannot_be_read(site, write, monkeypatch):
    with site.connect() as kb:
        kb.import_ontology(write("animals.csv", ANIMALS))
        monkeypatch.setattr(ServerHome, "log_position", lambda home: None)
        assert kb.similarity("whale", "goldfish", "path").score == 1 / 5
        bolt(kb, "MATCH (a:Concept {id: 'whale'}), (b:Concept {id: 'pet'}) CREATE (a)-[:IS_A]->(b)")
        assert kb.similarity("whale", "goldfish", "path").score == 1 / 3


def test_a_connected_knowledge_base_works_after_a_fork(any_site, kb, write):
    program = """
import multiprocessing, ontokin

def ask(term):
    found = [kb.show(term).label for _ in range(20)]
    return set(found), round(kb.similarity(term, "dog").score, 6), docs.search(term)[0].id

with ontokin.connect() as kb:
    docs, terms = kb.docs, ["cat", "whale", "pet", "mammal"] * 2
    expected = list(map(ask, terms))
    with multiprocessing.get_context("fork").Pool(4) as pool:
        assert pool.map_async(ask, terms, 1).get(120) == expected
    assert list(map(ask, terms)) == expected
    print(len(expected))
"""
    kb.import_ontology(write("animals.csv", ANIMALS))
    kb.docs.add({"id": "sea", "text": "A whale."}, {"id": "home", "text": "A cat."}, collection="notes")
    assert any_site.run(program=program) == "8\n"


@pytest.mark.parametrize("cut_in", ["stage", "merge_some"])
def test_a_cut_change_of_model_leaves_one_models_vectors(kb, write, monkeypatch, cut_in):
    def held():
        return kb.sources()[0].model, kb.cypher("MATCH (c) WHERE c.embedding IS NOT NULL RETURN c ORDER BY c.id")

    kb.import_ontology(write("animals.csv", ANIMALS))
    new, old = ((kb.embed("animals", model), held())[1] for model in (PARAPHRASE_MODEL, DEFAULT_MODEL))
    calls, step = count(), getattr(vectors, cut_in)

    def cut(*arguments):
        outcome = step(*arguments)
        if next(calls) == (cut_in == "merge_some"):
            raise KeyboardInterrupt
        return outcome

    monkeypatch.setattr(generations, "MERGE_BATCH", 3)
    if cut_in == "stage":
        monkeypatch.setattr(vectors, "stage", cut)
    else:
        monkeypatch.setitem(generations._MERGERS, Holding.VECTORS, (Holding.SOURCE, cut))
    with pytest.raises(KeyboardInterrupt):
        kb.embed("animals", PARAPHRASE_MODEL)
    assert held() == (old if cut_in == "stage" else new) != (new if cut_in == "stage" else old)
    assert kb.cypher("SHOW VECTOR INDEXES YIELD name") == [{"name": "ontokin_vectors_animals"}]


@pytest.mark.parametrize(
    ("module", "read", "ask", "expected"),
    [
        (concepts, "read_one", lambda kb: kb.show("whale").parents, ["pet"]),
        (concepts, "search", lambda kb: [match.label for match in kb.search("whale")], ["pet whale"]),
        (documents, "mentioning", lambda kb: [match.id for match in kb.docs.search("sea", about="pet")], ["d"]),
    ],
    ids=["show", "search", "about"],
)
def test_a_read_that_an_import_overtakes_is_made_again(site, write, monkeypatch, module, read, ask, expected):
    def overtaken(*arguments):
        monkeypatch.undo()
        other.import_ontology(write("animals.csv", ANIMALS.replace("whale,mammal,whale", "whale,pet,pet whale")))
        return getattr(module, read)(*arguments)

    with site.connect() as kb, site.connect() as other:
        kb.import_ontology(write("animals.csv", ANIMALS))
        kb.docs.add({"id": "d", "text": "A pet whale at sea."}, collection="notes")
        monkeypatch.setattr(module, read, overtaken)
        assert ask(kb) == expected


def test_first_commands_race_to_start_one_server(new_site, write):
    files = [write(f"{size}/animals.csv", ANIMALS + "puppy,dog,puppy\n" * size) for size in (0, 1)]
    racers = [
        new_site.start("import", *arguments) for arguments in ([files[0]], [files[1]], [files[0], "--name", "other"])
    ]
    assert [racer.wait() for racer in racers] == [0, 0, 0], [racer.communicate() for racer in racers]
    counts = {source["name"]: source["concepts"] for source in new_site.json("sources")}
    assert counts in ({"animals": 7, "other": 7}, {"animals": 8, "other": 7})
    assert new_site.json("cypher", "MATCH (c:OntokinTerm) RETURN count(c) AS n") == [{"n": sum(counts.values())}]


def test_an_idle_server_stops(new_site):
    assert "NEO4J_URI=bolt://127.0.0.1:" in new_site.run("db", "env", ONTOKIN_IDLE_SECONDS="2")
    server, deadline = PrivateServer(ServerHome.within(new_site.home)), time.monotonic() + 60
    while server.process() and time.monotonic() < deadline:
        time.sleep(0.2)
    assert not new_site.json("db", "status")["running"]


def test_a_cut_download_is_never_trusted(write, tmp_path, monkeypatch):
    sha256_of_abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    release = Release(write("tiny.sha256", f"{sha256_of_abc}  a.jar\n"), "")
    monkeypatch.setenv("ONTOKIN_CACHE", str(tmp_path / "cache"))
    with serving(write("mirror/a.jar", "ab").parent) as (address, _):
        monkeypatch.setenv("ONTOKIN_MAVEN_URL", address)
        with pytest.raises(DownloadError, match="wrong checksum"):
            release.fetch(Progress())
        assert not list(release.folder.glob("*jar*"))
        write("mirror/a.jar", "abc")
        (release.folder / "a.jar").write_text("damaged")
        assert (release.fetch(Progress()) / "a.jar").read_text() == "abc"


def test_a_pytorch_model_works_after_a_fork(new_site):
    if not find_spec("sentence_transformers"):
        pytest.skip("This needs the `transformers` extra.")
    program = """
import multiprocessing, numpy, ontokin

def encode(text):
    return kb.encode([text * 20] * 8, model="sentence-transformers/all-MiniLM-L12-v2")

kb = ontokin.connect()
expected = encode("A dog barks. ")
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(numpy.allclose(pool.apply_async(encode, ["A dog barks. "]).get(120), expected, atol=1e-5))
"""
    assert new_site.run(program=program) == "True\n"
