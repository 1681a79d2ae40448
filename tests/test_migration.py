"""A home and a backup that the release of format 1 made, with a user's own data in them, open whole."""

import shutil

import pytest

from ontokin import WouldLoseDataError
from ontokin.schema.graph import FORMAT_VERSION
from tests.conftest import Site
from tests.graphs import ANIMALS, bolt, everything
from tests.releases import FORMAT_1, released_site

OWN_DATA = """MATCH (dog:Concept {id: 'dog'})-[edge:IS_A]->({id: 'pet'}), (cat:Concept {id: 'cat'}), (rex:Profile),
        (whale:Concept {id: 'whale'})
    SET dog:Reviewed, dog.note = 'mine', edge.weight = 2, rex.age = 3
    CREATE (:Note {text: 'first', at: datetime('2024-01-01T10:00[Europe/Oslo]'), on: [date('2024-01-01')],
            from: localtime('09:00'), utc: datetime('2024-01-01T10:00Z'), lasts: duration('P1DT2H')})
            -[:ABOUT]->(whale),
        (dog)-[:CHASES {imported: true}]->(cat),
        (:Concept {source: 'animals', id: 'own', label: 'own'})-[:IS_A]->(dog)"""
# Ends the process in the middle of a replacement that takes several transactions.
KILLED_IN_A_SWITCH = """
import os
from ontokin.__main__ import main
from ontokin.store import generations, writer
generations.SWITCH_BATCH, transact = 2, writer.Writer.transact
writer.Writer.transact = lambda *arguments: transact(*arguments) and os._exit(0)
main()
"""


def users_view(kb):
    return [node for node in everything(kb) if node[0] != ["OntokinBaseline"]]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A folder with the `home` and the `backup` that the release made, and what its graph was."""
    folder = tmp_path_factory.mktemp("format-1")
    old = released_site(FORMAT_1, folder / "home", folder / "code")
    (folder / "animals.csv").write_text(ANIMALS)
    (folder / "cases.csv").write_text("profile,term\nrex,dog\n")
    (folder / "notes").mkdir()
    (folder / "notes" / "sea.txt").write_text("A whale at sea.")
    try:
        for command in (
            ("import", "animals.csv"),
            ("embed", "animals"),
            ("profiles", "add", "cases.csv", "--name", "cases"),
            ("docs", "add", "notes", "--collection", "notes"),
            ("cypher", "--write", OWN_DATA),
            ("sources",),
            ("backup", "backup"),
        ):
            old.run(*command, cwd=folder)
        with Site(old.home).connect() as kb:
            assert bolt(kb, "MATCH (s:OntokinStore) RETURN s.format AS format") == [{"format": 1}]
            graph = everything(kb)
        old.stop()
        yield folder, graph
    finally:
        old.stop()


@pytest.fixture
def home(made, new_site):
    shutil.copytree(made[0] / "home", new_site.home)
    return new_site


def check_next_imports(kb, write):
    """With no record of the last import, what may be the user's is treated as such."""
    before = users_view(kb)
    renamed = ANIMALS.replace("cat,mammal|pet,cat", "cat,mammal|pet,puss").replace("whale,mammal,whale\n", "")
    with pytest.raises(WouldLoseDataError, match=r'(?s)kept no record.*cat, label: stored "cat", in the file "puss"'):
        kb.import_ontology(write("animals.csv", renamed))
    changes = kb.import_ontology(write("animals.csv", renamed), prefer="file").changes
    assert (changes.renamed, changes.removed, changes.kept) == (["cat"], ["whale"], ["whale"])
    assert kb.import_ontology(write("animals.csv", ANIMALS)).changes.clashes == []
    kb.add_profiles(write("cases.csv", "profile,term\nrex,dog\n"), "cases")
    assert users_view(kb) == before


def test_a_home_opens_whole(made, home, write):
    folder, graph = made
    with home.connect() as kb:
        assert kb.show("own").parents == ["dog"]
        assert (kb.rank(["dog"])[0].id, kb.docs.search("ocean", about="mammal")[0].id) == ("rex", "sea.txt")
        assert kb.embed("animals").encoded == 1  # the user's own concept, whose vector is never stored
        assert bolt(kb, "MATCH (s:OntokinStore) RETURN s.format AS format") == [{"format": FORMAT_VERSION}]
        assert everything(kb) == graph
        check_next_imports(kb, write)
        with pytest.raises(WouldLoseDataError, match="no record of coming from that file"):
            kb.docs.add(write("other/sea.txt", "Another text."))
        bolt(kb, "MATCH (n:Note), (own {id: 'own'}) SET n.text = 'second', own.label = 'edited'")
        for _ in range(2):
            kb.restore(folder / "backup", replace=True)
            assert everything(kb) == graph


def test_a_backup_opens_whole(made, kb, write):
    folder, graph = made
    assert "constraints" in kb.restore(folder / "backup").leaves_out[0]
    assert everything(kb) == graph
    bolt(kb, "MATCH (c {id: 'goldfish'})-[r:IS_A]->() DELETE r")
    with pytest.raises(WouldLoseDataError, match="goldfish, IS_A pet"):
        kb.import_ontology(write("animals.csv", ANIMALS))
    kb.restore(folder / "backup", replace=True)
    check_next_imports(kb, write)


def test_a_replacement_that_the_release_was_killed_in_is_finished(made, home, write):
    old = released_site(FORMAT_1, home.home, made[0] / "code")
    old.run("import", write("animals.csv", ANIMALS + "bird,animal,bird\n"), program=KILLED_IN_A_SWITCH)
    with home.connect() as kb:
        assert bolt(kb, "MATCH (g:OntokinSource {state: 'leaving'}) RETURN g.name") == [{"g.name": "animals"}]
        assert (kb.sources()[0].concepts, kb.show("own").parents, kb.rank(["dog"])[0].id) == (9, ["dog"], "rex")
        assert bolt(kb, "MATCH (:Note)-->(c:Concept) RETURN c.id") == [{"c.id": "whale"}]
        assert bolt(kb, "MATCH (c:OntokinTerm) RETURN count(c) AS n") == [{"n": 8}]
