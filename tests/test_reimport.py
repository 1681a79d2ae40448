"""Importing again: the file's changes arrive, and all that users stored stays."""

import json
import random

import pytest

from ontokin import BadInputError, StoreError, WouldLoseDataError
from ontokin.store import pending
from tests.conftest import Notes
from tests.graphs import ANIMALS, PREFIXES, bolt, everything, stored

KINDS = ("added", "removed", "merged", "obsoleted", "renamed", "redefined", "moved", "revised")
TERMS = {
    "animal": "",
    "mammal": "is_a: Z:animal",
    "pet": "is_a: Z:animal",
    "dog": 'is_a: Z:mammal\nis_a: Z:pet\ndef: "It barks." []',
    "cat": "is_a: Z:mammal\nis_a: Z:pet",
    "hound": "is_a: Z:dog",
    "whale": "is_a: Z:mammal",
    "goldfish": "is_a: Z:pet",
    "tail": "relationship: part_of Z:dog",
    "yeti": "is_a: Z:animal",
}
NEXT = {
    "bird": "is_a: Z:animal",
    "yeti": None,
    "hound": None,
    "dog": 'is_a: Z:mammal\nis_a: Z:pet\nalt_id: Z:hound\ndef: "It barks at *night*." []',
    "tail": "is_obsolete: true",
    "cat": "name: house cat\nis_a: Z:mammal\nis_a: Z:pet",
    "goldfish": "is_a: Z:animal",
    "whale": 'is_a: Z:mammal\nsynonym: "leviathan" EXACT []',
}
NEXT_REPORT = {
    "added": ["Z:bird"],
    "removed": ["Z:yeti"],
    "merged": ["Z:hound"],
    "obsoleted": ["Z:tail"],
    "renamed": ["Z:cat"],
    "redefined": ["Z:dog"],
    "moved": ["Z:goldfish"],
    "revised": ["Z:whale"],
}


def obo(**changed):
    stanzas = (
        f"[Term]\nid: Z:{name}\n" + ("" if "name:" in lines else f"name: {name}\n") + f"{lines}\n"
        for name, lines in (TERMS | changed).items()
        if lines is not None
    )
    return "format-version: 1.2\n\n" + "\n".join(stanzas)


@pytest.fixture
def release(kb, write):
    """Imports the zoo, and returns a function that imports it again with some terms changed."""

    def again(changed=None, **options):
        return kb.import_ontology(write("zoo.obo", obo(**changed or {})), **options).changes

    again()
    return again


def reported(changes):
    fields = changes if isinstance(changes, dict) else vars(changes)
    return {kind: fields[kind] for kind in KINDS if fields[kind]}


def value(kb, query):
    return [next(iter(row.values())) for row in bolt(kb, query)]


def test_the_report_tells_the_kinds_of_change_apart(kb, release, write):
    before = value(kb, "MATCH (c:Concept {id: 'Z:dog'}) RETURN elementId(c)")
    assert reported(release(NEXT)) == NEXT_REPORT
    assert value(kb, "MATCH (c:Concept {id: 'Z:dog'}) RETURN elementId(c)") == before
    kb.import_ontology(write("fresh.obo", obo(**NEXT)))
    assert stored(kb, "zoo") == stored(kb, "fresh")
    assert reported(release(NEXT)) == {}


def test_all_that_users_added_stays(kb, release, write):
    kb.add_profiles(write("cases.csv", "profile,term\nrex,dog\nrex,cat\n"), "cases")
    bolt(
        kb,
        """MATCH (dog:Concept {id: 'Z:dog'})-[edge:IS_A]->({id: 'Z:pet'}),
            (cat:Concept {id: 'Z:cat'})<-[seen]-(rex:Profile)
        SET dog:Reviewed, dog.since = date('-0044-03-15'), dog.label = 'good dog', edge.weight = 2, rex.age = 3,
            seen.sure = false
        CREATE (dog)-[:CHASES {imported: true}]->(cat), (:Note)-[:ABOUT {imported: 'last week'}]->(cat),
            (cat)-[:SEEN_IN {imported: true}]->(:Place),
            (:Concept {source: 'zoo', id: 'own', label: 'own'})-[:IS_A]->(cat)
        WITH cat MATCH (cat)-[unwanted:IS_A]->({id: 'Z:pet'}) DELETE unwanted""",
    )
    users = """MATCH (dog:Reviewed)-[edge:IS_A]->({id: 'Z:pet'}), (dog)-[:CHASES]->(cat)-[:SEEN_IN]->(:Place),
        (:Note)-[:ABOUT]->(cat)<-[seen]-(rex:Profile), ({id: 'own'})-[:IS_A]->(cat)
        RETURN [toString(dog.since), dog.label, edge.weight, rex.age, seen.sure, COUNT { (cat)-[:IS_A]->() }]"""
    expected = [["-0044-03-15", "good dog", 2, 3, False, 1]]
    assert reported(release(NEXT)) == NEXT_REPORT
    assert value(kb, users) == expected
    assert (kb.show("good dog").definition, kb.show("own").number) == ("It barks at *night*.", "0.2.0.0")
    kb.add_profiles(write("cases.csv", "profile,term\nrex,whale\nrex,Z:cat\nmax,Z:dog\n"), "cases")
    assert value(kb, users) == expected
    annotations = "MATCH (p:Profile)-->(c) RETURN p.id + ' ' + c.id AS link ORDER BY link"
    assert value(kb, annotations) == ["max Z:dog", "rex Z:cat", "rex Z:whale"]


@pytest.mark.parametrize(
    ("edit", "changed", "what", "query", "mine", "theirs"),
    [
        ("SET c.label = 'puss'", NEXT["cat"], "label", "RETURN c.label", ["puss"], ["house cat"]),
        ("SET r.weight = 2", "is_a: Z:mammal", "IS_A Z:pet", "MATCH (c)-[r]->({id: 'Z:pet'}) RETURN r.weight", [2], []),
        ("DETACH DELETE c", NEXT["cat"], "the node", "RETURN COUNT { (c)-->() }", [], [2]),
    ],
    ids=["value", "link", "node"],
)
@pytest.mark.parametrize("prefer", ["mine", "file"])
def test_a_clash_stops_the_import_until_a_side_is_chosen(kb, release, edit, changed, what, query, mine, theirs, prefer):
    bolt(kb, f"MATCH (c:Concept {{id: 'Z:cat'}})-[r:IS_A]->({{id: 'Z:pet'}}) {edit}")
    kb.sources()
    before = everything(kb)
    with pytest.raises(WouldLoseDataError, match=f"(?s)Z:cat, {what}: .*--prefer file"):
        release({"cat": changed})
    assert everything(kb) == before
    assert [clash.what for clash in release({"cat": changed}, prefer=prefer).clashes] == [what]
    assert release({"cat": changed, "bird": ""}).clashes == []
    assert value(kb, f"MATCH (c:Concept {{id: 'Z:cat'}}) {query}") == (mine if prefer == "mine" else theirs)


@pytest.mark.parametrize(
    "merge",
    [{"hound": None, "dog": f"{TERMS['dog']}\nalt_id: Z:hound"}, {"hound": "is_obsolete: true\nreplaced_by: Z:dog"}],
    ids=["alt_id", "replaced_by"],
)
def test_attachments_move_to_the_survivor_of_a_merge(kb, release, write, merge):
    cases = write("cases.csv", "profile,term\nrex,Z:hound\nboth,Z:hound\nboth,Z:dog\n")
    kb.add_profiles(cases, "cases")
    bolt(kb, "MATCH (c {id: 'Z:hound'}) SET c:Loud, c.met = date('2020-01-02') CREATE (:Vet)-[:TREATS {n: 1}]->(c)")
    changes = release(merge)
    assert (changes.merged, changes.removed, changes.links_moved) == (["Z:hound"], [], 3)
    assert value(kb, "MATCH (:Vet)-[r]->(c:Loud) RETURN [c.id, r.n, c.met.year]") == [["Z:dog", 1, 2020]]
    annotations = "MATCH (p:Profile)-->(c) RETURN p.id + ' ' + c.id AS link ORDER BY link"
    assert value(kb, annotations) == ["both Z:dog", "rex Z:dog"]
    assert value(kb, "MATCH (c {id: 'Z:hound'}) RETURN keys(c)") == [] or merge["hound"]
    assert kb.rank(["dog"], k=1, measure="path")[0].score == 1
    kb.add_profiles(write("cases.csv", "profile,term\nrex,cat\nboth,dog\n"), "cases")
    assert value(kb, annotations) == ["both Z:dog", "rex Z:cat"]


def test_a_merge_overwrites_nothing_on_the_survivor(kb, release):
    bolt(kb, "MATCH (c:Concept) WHERE c.id IN ['Z:hound', 'Z:dog'] SET c.note = c.label")
    assert release(NEXT).kept == ["Z:hound"]
    assert value(kb, "MATCH (c) WHERE c.note IS NOT NULL RETURN c.note ORDER BY c.id") == ["dog", "hound"]
    assert kb.show("Z:hound").id == "Z:dog"


def test_a_new_prefix_is_a_merge_by_iri(kb, write):
    text = PREFIXES + ":dog a owl:Class ; rdfs:subClassOf :animal . :animal a owl:Class ."
    kb.import_ontology(write("a.ttl", text))
    bolt(kb, "MATCH (c {id: 'zoo:dog'}) CREATE (:Vet)-[:TREATS]->(c)")
    kb.import_ontology(write("a.ttl", text.replace("@prefix zoo:", "@prefix pets:")))
    assert value(kb, "MATCH (:Vet)-->(c) RETURN c.id") == ["pets:dog"]
    assert kb.sources()[0].concepts == 2


@pytest.mark.parametrize(
    "attach",
    ["CREATE (:Note)-[:ABOUT]->(c)", "SET c.note = 'x'", "SET c:Mine", "SET c.label = 'big foot'"],
)
def test_a_dropped_concept_stays_as_obsolete_while_anything_is_attached(kb, release, attach):
    bolt(kb, f"MATCH (c:Concept {{id: 'Z:yeti'}}) {attach}")
    before = everything(kb)
    changes = release({"yeti": None})
    assert (changes.removed, changes.kept) == (["Z:yeti"], ["Z:yeti"])
    shown = kb.show("Z:yeti")
    assert (shown.obsolete, shown.number, shown.parents) == (True, None, [])
    assert reported(release({"yeti": None})) == {}
    assert reported(release()) == {"added": ["Z:yeti"]}
    assert everything(kb) == before


def test_a_kept_concept_goes_once_nothing_is_attached(kb, release, write):
    kb.add_profiles(write("cases.csv", "profile,term\nsighting,yeti\n"), "cases")
    assert release({"yeti": None}).kept == ["Z:yeti"]
    kb.remove_profiles("cases")
    release({"yeti": None})
    assert value(kb, "MATCH (c {id: 'Z:yeti'}) RETURN 1") == []


def test_a_dropped_profile_stays_out_of_rankings_with_its_properties(kb, release, write):
    kb.add_profiles(write("cases.csv", "profile,term\nrex,dog\ntom,cat\nmax,dog\n"), "cases")
    bolt(kb, "MATCH (p:Profile {id: 'rex'}) SET p.age = 3")
    assert kb.add_profiles(write("cases.csv", "profile,term\ntom,cat\n"), "cases").kept == ["rex"]
    assert value(kb, "MATCH (p:Profile) RETURN [p.id, p.age] ORDER BY p.id") == [["rex", 3], ["tom", None]]
    assert [one.id for one in kb.rank(["dog"])] == ["tom"]


def test_discarding_edits_cures_a_mess_and_keeps_additions(kb, release):
    bolt(kb, "MATCH (c:Concept {id: 'Z:cat'}) SET c.note = 'mine' CREATE (:Note)-[:ABOUT]->(c)")
    before = everything(kb)
    bolt(
        kb,
        """MATCH (cat {id: 'Z:cat'}), (dog {id: 'Z:dog'}), (pet {id: 'Z:pet'}), (yeti {id: 'Z:yeti'})-[r]->()
        SET cat.id = 'Z:whale', dog.label = 'x', dog.obsolete = true, dog.source = 'other' REMOVE yeti:Concept
        DELETE r DETACH DELETE pet""",
    )
    with pytest.raises(StoreError, match="Two concepts"):
        kb.show("whale")
    release(discard_edits=True)
    assert everything(kb) == before
    assert kb.show("cat").parents == ["Z:mammal", "Z:pet"]


def test_a_cut_or_unrelated_file_replaces_nothing(site, write):
    rows = "".join(f"{number},1,thing {number}\n" for number in range(4, 100))
    whole = f"id,parent,label\n1,,animal\n2,1,dog\n3,1,cat\n{rows}"
    with site.connect() as kb:
        kb.import_ontology(write("data.csv", whole))
        before = everything(kb)
        for text, message in (
            (whole.replace("animal", "vehicle").replace("thing", "truck"), "relabels 97 .such as 1 from 'animal' to"),
            ("id,parent,label\n1,,vehicle\n2,1,truck\n3,1,car\n", "drops 96 and relabels 3"),
            (whole[: whole.index("70,1")], "lacks the last 30 of its 99"),
            (whole[: whole.index(",thing 98")], "line 99: the last row, '98,1', lacks some of its 3 cells"),
        ):
            with pytest.raises(BadInputError, match=message):
                kb.import_ontology(write("other/data.csv", text), name="data")
        assert everything(kb) == before
        assert kb.import_ontology(write("data.csv", "id,parent\nx,\n"), force=True).concepts == 1


def test_another_language_is_no_relabelling(kb, write):
    file = write("a.ttl", PREFIXES + ':dog a owl:Class ; rdfs:label "dog"@en, "Hund"@de .')
    kb.import_ontology(file)
    assert kb.import_ontology(file, lang="de").changes.renamed == ["zoo:dog"]


def test_a_dry_run_and_diff_give_the_report_and_write_nothing(site, write, new_site):
    old, new = write("zoo.obo", obo()), write("next/zoo.obo", obo(**NEXT))
    assert reported(new_site.json("diff", old, new)) == NEXT_REPORT
    assert len(new_site.json("import", old, "--dry-run")["added"]) == len(TERMS)
    assert not new_site.home.exists()
    with site.connect() as kb:
        kb.import_ontology(old)
        bolt(kb, "MATCH (c {id: 'Z:cat'}) SET c.label = 'puss' CREATE (:Concept {source: 'zoo', id: 'a'})-[:IS_A]->(c)")
        version = kb.catalog.changes.version()
        preview = site.json("import", new, "--dry-run")
        assert reported(preview) == reported(site.json("diff", "zoo", new)) == NEXT_REPORT
        assert 'Z:cat, label: stored "puss", in the file "house cat"' in preview["refusal"]
        assert reported(kb.diff(new, "zoo"))["removed"] == ["Z:bird"]
        notes = site.run("diff", "zoo", new, "--format", "markdown")
        assert notes == site.run("import", new, "--dry-run", "--format", "markdown")
        assert "## Merged\n\n- hound (Z:hound), into dog (Z:dog)\n" in notes
        assert r"It barks at \*night\*." in notes
        assert "moved,Z:goldfish,goldfish,pet (Z:pet),animal (Z:animal)" in site.run(
            "diff", old, new, "--format", "csv"
        )
        assert kb.catalog.changes.version() == version


def test_only_changed_texts_are_encoded_and_mentions_follow(kb, any_site, release):
    vectors = "MATCH (c:Concept) RETURN [c.id, c.embedding]"
    kb.embed("zoo")
    kb.docs.add({"id": "d", "text": "A yeti, a bird, a dog and a whale, that leviathan."}, collection="notes")
    bolt(kb, "MATCH (:Document)-[m]->({id: 'Z:whale'}) SET m.checked = true")
    assert len(kb.docs.list()) == 1
    before = dict(value(kb, vectors))
    release(NEXT)
    redone = {name for name, vector in value(kb, vectors) if vector != before.get(name)}
    assert redone == {"Z:bird", "Z:cat", "Z:dog", "Z:whale"}
    mentions = "MATCH (:Document)-[m]->(c) RETURN [c.id, m.count, m.checked] ORDER BY c.id"
    assert value(kb, mentions) == [["Z:bird", 1, None], ["Z:dog", 1, None], ["Z:whale", 2, True]]
    with any_site.connect(progress := Notes()) as again:
        assert again.nearest("bird") == kb.nearest("bird")
        assert again.docs.search("sky", about="bird")[0].id == "d"
    assert not progress.steps
    before = value(kb, vectors)
    assert kb.embed("zoo").encoded == 0
    assert value(kb, vectors) == before


def test_a_sense_is_chosen_again_where_a_rival_changed(site, write):
    def senses(money, river):
        rows = f"a,,bank,{money}\nb,,bank,{river}\nbird,,crane,A tall wading bird.\nhoist,,crane,A lifting machine.\n"
        kb.import_ontology(write("words.csv", f"id,parent,label,definition\n{rows}"))
        return value(kb, "MATCH (:Document)-[m]->(c) RETURN [c.id, m.count] ORDER BY c.id")

    with site.connect() as kb:
        text = "The bank lent me money. A crane lifted the steel. The bank raised its interest rates."
        kb.docs.add({"id": "d", "text": text}, collection="notes")
        money, river = "A company that lends money.", "The edge of a river."
        assert senses(money, river) == [["a", 2], ["hoist", 1]]
        assert senses(river, money) == [["b", 2], ["hoist", 1]]


@pytest.mark.parametrize("ending", ["csv", "ttl"])
def test_an_export_imports_under_the_same_name_as_no_change(kb, release, tmp_path, ending):
    bolt(
        kb,
        """MATCH (dog {id: 'Z:dog'}), (cat {id: 'Z:cat'}), (yeti {id: 'Z:yeti'})
        SET dog.label = 'good dog', dog.met = date('-0044-03-15'), dog.home = point({x: 1, y: 2}), yeti.note = 'x'
        CREATE (own:Concept {source: 'zoo', id: 'own'})-[:IS_A]->(dog), (dog)-[:CHASES {since: date()}]->(cat)""",
    )
    release({"yeti": None})
    before = everything(kb)
    for turn in range(2):
        kb.export("zoo", file := tmp_path / f"out{turn}.{ending}")
        assert reported(kb.import_ontology(file, name="zoo").changes) == {}
        assert everything(kb) == before
    assert reported(release({"yeti": None})) == {}
    assert everything(kb) == before


def test_an_edited_cell_wins_over_the_patch(kb, write, tmp_path):
    text = (
        ':a a owl:Class ; rdfs:label "=one" ; skos:definition "Two\\nlines." ; skos:altLabel "x|y" . :b a owl:Class .'
    )
    kb.import_ontology(write("a.ttl", PREFIXES + text))
    kb.export("a", file := tmp_path / "out.csv")
    file.write_text(file.read_text().replace(",'=one,", ",first,").replace(",Two lines.,", ",One line.,"))
    assert reported(kb.import_ontology(file, name="a").changes) == {"renamed": ["zoo:a"], "redefined": ["zoo:a"]}
    shown = kb.show("zoo:a")
    assert (shown.label, shown.definition, shown.synonyms) == ("first", "One line.", ["x|y"])


def test_one_broken_source_fails_no_query_on_the_others(kb, any_site, release, write):
    kb.import_ontology(write("tools.csv", "id,parent\ntool,\nsaw,tool\n"))
    bolt(kb, "MATCH (c {id: 'Z:dog'}) CREATE (:Concept {source: 'zoo', id: 'Z:cat'})-[:IS_A]->(c)")
    with any_site.connect(progress := Notes()) as again:
        assert again.similarity("saw", "tool", "path").score == 1 / 2
        assert [match.id for match in again.search("saw")] == [tag.id for tag in again.tag("A saw.")] == ["saw"]
        assert [source.name for source in again.sources()] == ["tools"]
        assert "broken the source 'zoo'. Two concepts have the id 'Z:cat'" in progress.notes[0]
        with pytest.raises(StoreError, match="Two concepts"):
            again.show("dog", source="zoo")


def test_random_releases_give_what_a_first_import_would(site, write, monkeypatch):
    """In small steps, so that each change takes several transactions."""
    monkeypatch.setattr(pending, "STEP_WEIGHT", 7)
    monkeypatch.setattr(pending, "STEPS_AT_ONCE", 3)
    draw = random.Random(2)
    with site.connect() as kb:
        for _ in range(8):
            names = [f"c{number}" for number in draw.sample(range(16), 12)]
            nodes = [{"id": f"X:{name}", "lbl": draw.choice([name, "same"]), "type": "CLASS"} for name in names]
            for node in draw.sample(nodes, 4):
                node["meta"] = draw.choice([{"deprecated": True}, {"comments": ["Hm."]}, {"definition": {"val": "A."}}])
            edges = [
                {"sub": f"X:{one}", "pred": draw.choice(["is_a", "is_a", "X:near"]), "obj": f"X:{other}"}
                for one, other in (draw.sample(names, 2) for _ in range(14))
            ]
            file = write("x.json", json.dumps({"graphs": [{"nodes": nodes, "edges": edges}]}))
            kb.import_ontology(file, name="again", force=True)
            kb.import_ontology(file, name="fresh")
            assert stored(kb, "again") == stored(kb, "fresh")
            compiled = kb.catalog.source("again").entry.file
            bolt(kb, "CREATE (:Note)")
            assert kb.catalog.source("again").entry.file == compiled
            kb.remove("fresh")


@pytest.mark.parametrize(
    "attach",
    [
        "CREATE (:Note)-[:ABOUT]->(c)",
        "CREATE (c)-[:SEEN_IN {imported: true}]->(:Place)",
        "CREATE (c)-[:IS_A {imported: true, kind: 'subclass'}]->(parent)",
        "SET r.weight = 2",
        "SET c.note = 'x'",
        "SET c:Mine",
    ],
)
def test_removing_needs_force_if_anything_of_the_users_would_go(site, write, attach):
    with site.connect() as kb:
        kb.import_ontology(write("animals.csv", ANIMALS))
        bolt(kb, f"MATCH (c:Concept {{id: 'whale'}})-[r]->(parent) {attach}")
        with pytest.raises(WouldLoseDataError, match=r"that you .*\(1\)"):
            kb.remove("animals")
        assert kb.sources()[0].concepts == 7
        kb.remove("animals", force=True)
        assert kb.sources() == []


def test_an_export_overwrites_no_imported_file(site, write, tmp_path):
    file, cases = write("animals.csv", ANIMALS), write("cases.csv", "profile,term\nrex,dog\n")
    site.run("import", file)
    site.run("profiles", "add", cases, "--name", "cases")
    (tmp_path / "link.csv").symlink_to(file)
    for target in ("animals.csv", "link.csv", "cases.csv"):
        assert "was imported from" in site.fails("export", "animals", target, cwd=tmp_path)
    assert file.read_text() == ANIMALS
    site.run("export", "animals", file, "--force")
    assert "ontokin:patch" in file.read_text()
