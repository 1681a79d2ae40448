"""A backup holds what it says, and restoring it gives the state at that time, however often it runs."""

import gzip
import os

import pytest

from ontokin import BadInputError, WouldLoseDataError
from ontokin.files.paths import BUNDLED
from ontokin.store import pending
from tests.graphs import ANIMALS, bolt, everything, stored
from tests.inputs import DATA

EVERY_TYPE = """{id: 'r', born: date('2001-02-03'), ides: date('-0044-03-15'),
    far: [localdatetime('+12000-01-01T00:00')],
    at: point({x: 1, y: 2}), seen: [datetime('2024-01-01T10:00:00.123456789[Europe/Oslo]')], opens: time('09:00+02:00'),
    shuts: localtime('17:00'), waits: duration('P-1M1DT2.5H'), most: 1.0 / 0, none: [], flags: [true]}"""
OWN_DATA = """MATCH (dog:Concept {id: 'dog'}), (cat:Concept {id: 'cat'})
    CREATE (note:Note {text: 'first'})-[:ABOUT {on: date('-0100-01-01')}]->(dog), (:Note {text: 'loose'}), ({n: 1}),
        (:Person {email: 'a'})-[:WROTE]->(note), (:Person {email: 'b'}), (dog)-[:CHASES]->(cat),
        (:Concept {source: 'animals', id: 'own', label: 'own'})-[:IS_A]->(dog)"""
SCHEMA = "SHOW INDEXES YIELD name WHERE name STARTS WITH 'mine' RETURN name ORDER BY name"


def drop_own_schema(kb):
    for statement in ("DROP CONSTRAINT mine_email IF EXISTS", "DROP INDEX mine_text IF EXISTS"):
        bolt(kb, statement)


@pytest.fixture
def source(site, write):
    with site.connect() as kb:
        kb.import_ontology(write("animals.csv", ANIMALS))
        bolt(kb, OWN_DATA)
        kb.sources()
        yield kb
        drop_own_schema(kb)


@pytest.fixture
def theirs(team):
    team.clear()
    with team.connect() as kb:
        yield kb
        drop_own_schema(kb)


def test_a_backup_moves_everything_to_a_teams_server(source, site, team, theirs, write, tmp_path):
    kb, backup = source, tmp_path / "all.ontokin"
    kb.import_ontology(BUNDLED / "instruments.ttl")
    kb.embed("instruments")
    kb.add_profiles(write("bands.csv", "profile,term\nduo,violin\nduo,piano\n"), "bands")
    kb.docs.add(BUNDLED / "lessons.jsonl", collection="lessons")
    kb.docs.hierarchy()
    bolt(
        kb,
        f"""MATCH (c:Concept {{label: 'harp'}}) SET c.made = date('-3000-01-01')
        CREATE (:Reader {EVERY_TYPE})-[:LIKES {EVERY_TYPE}]->(c)""",
    )
    bolt(kb, "CREATE CONSTRAINT mine_email FOR (p:Person) REQUIRE p.email IS UNIQUE")
    bolt(kb, "CREATE FULLTEXT INDEX mine_text FOR (n:Note) ON EACH [n.text]")
    said = site.run("backup", backup)
    assert "your own nodes (7); your constraints and indexes (2).\nIt leaves out: nothing." in said
    write("cut.ontokin", backup.read_bytes()[:-20])
    assert "cut short" in team.fails("restore", tmp_path / "cut.ontokin")
    assert everything(theirs) == []
    team.run("restore", backup)
    assert everything(theirs) == everything(kb)
    with pytest.raises(BadInputError, match="--replace"):
        theirs.restore(backup)
    assert theirs.restore(backup, replace=True).safety_copy is None
    assert everything(theirs) == everything(kb)
    assert bolt(theirs, SCHEMA) == [{"name": "mine_email"}, {"name": "mine_text"}]
    assert theirs.show("harp").annotations["made"] == "-3000-01-01"
    assert theirs.nearest("harp") == kb.nearest("harp")
    assert theirs.rank(["viola"]) == kb.rank(["viola"])
    assert theirs.docs.related("air")[0].id == kb.docs.related("air")[0].id
    assert theirs.import_ontology(BUNDLED / "instruments.ttl").changes.details == []


@pytest.mark.parametrize("steps", [1, pending.STEPS_AT_ONCE])
def test_restoring_gives_the_state_at_backup_time(source, write, tmp_path, monkeypatch, steps):
    monkeypatch.setattr(pending, "STEPS_AT_ONCE", steps)
    kb, backup = source, tmp_path / "all.ontokin"
    bolt(kb, "CREATE CONSTRAINT mine_email FOR (p:Person) REQUIRE p.email IS UNIQUE")
    kb.backup(backup)
    saved = everything(kb)
    for _ in range(2):
        kb.import_ontology(write("animals.csv", ANIMALS.replace("whale,mammal,whale", "bird,animal,bird")))
        bolt(
            kb,
            """MATCH (note:Note {text: 'first'})-[about]->(dog)-[chase:CHASES]->(cat), (loose:Note {text: 'loose'}),
                (own {id: 'own'}), (a:Person {email: 'a'}), (b:Person {email: 'b'}), (bare {n: 1}), (bird {id: 'bird'})
            SET note.text = 'second', note:Done, about.on = 1, own.label = 'mine', dog.note = 'x', bare.n = 2
            SET a.email = 'c' SET b.email = 'a' SET a.email = 'b' DELETE loose, chase
            CREATE (:Author)-[:WROTE]->(:Later)-[:ABOUT]->(bird), (:Note {text: 'later'}), (cat)-[:CHASES]->(dog),
                (:Concept {source: 'animals', id: 'own2'})-[:IS_A]->(own), (a)-[:KNOWS]->(b)""",
        )
        kb.sources()
        edited = everything(kb)
        report = kb.restore(backup, replace=True)
        assert everything(kb) == saved
        assert (kb.sources()[0].concepts, kb.show("own").parents) == (8, ["dog"])
    assert kb.restore(backup, replace=True).safety_copy is None
    kb.restore(report.safety_copy, replace=True)
    assert everything(kb) == edited


def test_what_the_backup_has_no_say_over_is_left_alone(source, write, tmp_path):
    kb = source
    kb.backup(tmp_path / "all.ontokin")
    kb.import_ontology(write("tools.csv", "id,parent\nsaw,\n"))
    bolt(kb, "MATCH (saw {id: 'saw'}) CREATE (:Person {email: 'c'})-[:WROTE]->(:Note)-[:ABOUT]->(saw), (:Unrelated)")
    before = everything(kb)
    kb.restore(tmp_path / "all.ontokin", replace=True)
    assert everything(kb) == before


def test_in_another_database_only_the_backups_own_nodes_are_touched(source, theirs, tmp_path):
    source.backup(backup := tmp_path / "all.ontokin")
    bolt(theirs, "CREATE (:Note {text: 'theirs'})")
    theirs.restore(backup)
    bolt(
        theirs, "MATCH (n:Note {text: 'theirs'}), (c {id: 'cat'}), (p {email: 'b'}) CREATE (p)-[:WROTE]->(n)-[:ON]->(c)"
    )
    before = everything(theirs)
    bolt(theirs, "MATCH (n:Note {text: 'loose'}), (own {id: 'own'}) SET n.text = 'edited', own.label = 'edited'")
    assert theirs.restore(backup, replace=True).reverted == 2
    assert everything(theirs) == before


def test_a_node_that_a_constraint_calls_the_same_is_not_made_twice(source, theirs, tmp_path):
    source.backup(backup := tmp_path / "all.ontokin")
    bolt(theirs, "CREATE CONSTRAINT mine_email FOR (p:Person) REQUIRE p.email IS UNIQUE")
    bolt(theirs, "CREATE (:Person {email: 'a', age: 30})")
    with pytest.raises(WouldLoseDataError, match="another version of a node"):
        theirs.restore(backup)
    assert len(everything(theirs)) == 1
    theirs.restore(backup, replace=True)
    assert everything(theirs) == everything(source)


def test_a_teams_backup_says_what_it_leaves_out_and_its_restore_keeps_that(theirs, write, tmp_path):
    theirs.import_ontology(write("animals.csv", ANIMALS))
    bolt(theirs, OWN_DATA)
    bolt(theirs, "CREATE CONSTRAINT mine_email FOR (p:Person) REQUIRE p.email IS UNIQUE")
    theirs.sources()
    before, report = everything(theirs), theirs.backup(tmp_path / "team.ontokin")
    assert report.holds == ["source animals", "your own nodes (1)"]
    assert ("(5)" in report.leaves_out[0], "mine_email" in report.leaves_out[1]) == (True, True)
    bolt(theirs, "MATCH (dog {id: 'dog'}), (own {id: 'own'}) SET dog.label = 'x', own.label = 'y'")
    assert theirs.restore(tmp_path / "team.ontokin", replace=True).leaves_out == report.leaves_out
    assert everything(theirs) == before


def test_after_db_env_a_backup_still_has_the_users_nodes(source, site, tmp_path):
    variables = dict(line.split("=", 1) for line in site.run("db", "env").split())
    assert "your own nodes (6)" in site.run("backup", tmp_path / "all.ontokin", **variables)


def test_a_backup_replaces_only_a_backup_and_is_synced_first(source, write, tmp_path, monkeypatch):
    with pytest.raises(WouldLoseDataError, match="isn't a backup"):
        source.backup(thesis := write("thesis.gz", gzip.compress(b"Years of work.")))
    assert gzip.decompress(thesis.read_bytes()) == b"Years of work."
    source.backup(backup := tmp_path / "all.ontokin")
    first, synced = backup.stat().st_ino, []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append((os.fstat(file).st_ino, backup.stat().st_ino)))
    source.backup(backup)
    assert (backup.stat().st_ino, first) in synced


@pytest.mark.parametrize("saved", sorted((DATA / "formats").glob("*.jsonl")), ids=lambda path: path.stem)
def test_a_backup_in_each_released_format_opens_whole(kb, write, saved):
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
    assert kb.import_ontology(DATA / "zoo/zoo.obo").changes.details == []
