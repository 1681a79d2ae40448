"""Kills, races, damaged downloads, and backups."""

import gzip
import random
import signal
import time
from itertools import count

import pytest

from ontokin import BadInputError, DownloadError
from ontokin.files.paths import BUNDLED
from ontokin.language.models import DEFAULT_MODEL, PARAPHRASE_MODEL
from ontokin.progress import Progress
from ontokin.schema.graph import Holding
from ontokin.store import concepts, documents, generations, vectors
from ontokin.store.distribution import Release
from ontokin.store.home import ServerHome
from ontokin.store.server import PrivateServer
from tests.faults import INTERRUPTIBLE, JOBS, Trial
from tests.graphs import ANIMALS, serving, stored
from tests.inputs import DATA

EVERYTHING = """MATCH (n) WHERE NOT n:OntokinStore|OntokinSource
    RETURN [label IN labels(n) WHERE label IN ['Concept', 'Document', 'Profile', 'Reader']], properties(n),
        COLLECT { MATCH (n)-[r]->(m) RETURN [type(r), m.id, properties(r)] ORDER BY type(r), m.id }
    ORDER BY n.id, n.source"""


@pytest.mark.parametrize("job", JOBS)
def test_a_kill_leaves_the_old_or_the_new(site, tmp_path, job):
    trial, draw = Trial(site, tmp_path, job), random.Random(job)
    for victim in ("client", "server" if job in ("re-import", "docs add") else "ctrl-c"):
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
        while len(writer.connection.read(running, query=query)) != count:
            assert time.monotonic() < deadline
            time.sleep(0.05)

    with site.connect() as kb, kb.catalog.writing() as (writer, _):
        process = site.start(*command, program=INTERRUPTIBLE)
        until_running(1)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
        assert process.returncode == 130
        until_running(0)


def test_the_next_read_finishes_a_cut_switch(kb, any_site, write, monkeypatch):
    kb.import_ontology(write("animals.csv", ANIMALS))
    step = generations._switch_some

    def ctrl_c(*arguments, **options):
        raise KeyboardInterrupt

    def cut_after_the_first(*arguments, **options):
        monkeypatch.setattr(generations, "_switch_some", ctrl_c)
        return step(*arguments, **options | {"size": 4})

    monkeypatch.setattr(generations, "_switch_some", cut_after_the_first)
    with pytest.raises(KeyboardInterrupt):
        kb.import_ontology(write("animals.csv", ANIMALS + "puppy,dog,puppy\n"))
    assert any_site.json("cypher", "MATCH (c:OntokinTerm) RETURN count(c) AS n, c:Concept AS seen") == [
        {"n": 8, "seen": True}
    ]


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


def test_a_backup_moves_everything_to_a_teams_server(site, team, write, tmp_path):
    team.clear()
    backup = tmp_path / "all.ontokin"
    with site.connect() as kb, team.connect() as theirs:
        kb.import_ontology(BUNDLED / "instruments.ttl")
        kb.embed("instruments")
        kb.add_profiles(write("bands.csv", "profile,term\nduo,violin\nduo,piano\n"), "bands")
        kb.docs.add(BUNDLED / "lessons.jsonl", collection="lessons")
        kb.docs.hierarchy()
        kb.cypher(
            """MATCH (c:Concept {label: 'harp'}) CREATE (:Reader {id: 'r', born: date('2001-02-03'),
            at: point({x: 1, y: 2}), seen: [datetime('2024-01-01T10:00[Europe/Oslo]')],
            waits: duration('P1DT2H'), most: 1.0 / 0})-[:LIKES]->(c)""",
            write=True,
        )
        site.run("backup", backup)
        write("cut.ontokin", backup.read_bytes()[:-20])
        assert "cut short" in team.fails("restore", tmp_path / "cut.ontokin")
        assert theirs.cypher(EVERYTHING) == []
        team.run("restore", backup)
        with pytest.raises(BadInputError, match="--replace"):
            theirs.restore(backup)
        theirs.restore(backup, replace=True)
        assert theirs.cypher(EVERYTHING) == kb.cypher(EVERYTHING)
        assert theirs.nearest("harp") == kb.nearest("harp")
        assert theirs.rank(["viola"]) == kb.rank(["viola"])
        assert theirs.docs.related("air")[0].id == kb.docs.related("air")[0].id


@pytest.mark.parametrize("saved", sorted((DATA / "formats").glob("*.jsonl")), ids=lambda path: path.stem)
def test_data_stored_in_a_released_format_opens_whole(kb, write, saved):
    """A backup holds nodes just as they were stored, so restoring one recreates that release's database."""
    kb.restore(write("old.ontokin", gzip.compress(saved.read_bytes())))
    kb.import_ontology(DATA / "zoo/zoo.obo", name="fresh")
    without_vectors = [
        {key: value for key, value in row["c"].items() if not key.startswith("embedding")}
        for row in stored(kb, "zoo")[0]
    ]
    assert without_vectors == [row["c"] for row in stored(kb, "fresh")[0]]
    assert stored(kb, "zoo")[1] == stored(kb, "fresh")[1]
    assert kb.embed("zoo").encoded == 0
    assert kb.rank(["dog"])[0].id == "case"
    assert [match.id for match in kb.docs.search("barking", about="mammal", source="zoo")] == ["note"]
