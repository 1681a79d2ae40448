"""What OWL, SKOS and OBO statements become, and the faults that users have met in other tools."""

import gzip
import json

import pytest

from ontokin import BadInputError, DownloadError, LimitError
from tests.graphs import PREFIXES, by_id, facts, read, serving
from tests.inputs import DATA, sample
from tests.test_formats import zoo_as

RDF_XML = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#"
    xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">{}</rdf:RDF>"""
LABELLED = RDF_XML.format('<owl:Class rdf:about="urn:a"><rdfs:label>{}</rdfs:label></owl:Class>')


@pytest.fixture
def turtle(write):
    return lambda text, **options: read(write("zoo.ttl", PREFIXES + text), **options)


def test_all_labels_keep_their_languages(turtle):
    text = ':c1 a owl:Class ; rdfs:label "dog"@en, "hound"@en, "Hund"@de .'
    english, german = by_id(turtle(text))["zoo:c1"], by_id(turtle(text, language="de"))["zoo:c1"]
    assert (english.label, english.synonyms, english.translations) == ("dog", ["hound", "Hund"], ["Hund"])
    assert english.details == {"rdfs:label@en": ["dog", "hound"], "rdfs:label@de": ["Hund"]}
    assert german.label == "Hund"


def test_restrictions_are_edges_and_intersections_give_parents(turtle):
    found = turtle(""":Puppy owl:equivalentClass [ owl:intersectionOf (:Dog :Young
        [ owl:onProperty :partOf ; owl:someValuesFrom :Litter ]
        [ owl:onProperty :eats ; owl:allValuesFrom :Milk ]) ] .""")
    assert facts(found) == {
        ("zoo:Puppy", "IS_A", "zoo:Dog"),
        ("zoo:Puppy", "IS_A", "zoo:Young"),
        ("zoo:Puppy", "PART_OF", "zoo:Litter"),
    }
    assert found.skipped.counts == {"universal restrictions": 1}


def test_individuals_equivalence_and_disjointness(turtle):
    found = turtle(""":Dog a owl:Class ; owl:equivalentClass :Hound . :rex a :Dog ; :chases :tom . :tom a :Cat .
        [] a owl:AllDisjointClasses ; owl:members (:Dog :Cat :Fish) .""")
    assert by_id(found)["zoo:rex"].kind == "individual"
    assert {
        ("zoo:rex", "IS_A", "zoo:Dog"),
        ("zoo:rex", "CHASES", "zoo:tom"),
        ("zoo:Hound", "EQUIVALENT_TO", "zoo:Dog"),
    } < facts(found)
    assert sum(name == "DISJOINT_WITH" for _, name, _ in facts(found)) == 6


def test_skos_with_only_narrower_and_xl_labels(turtle):
    found = turtle(':c1 skos:narrower :c2 . :c2 skosxl:prefLabel :l2 . :l2 skosxl:literalForm "dog"@en .')
    assert facts(found) == {("zoo:c2", "IS_A", "zoo:c1")}
    assert (by_id(found)["zoo:c2"].label, by_id(found)["zoo:c2"].kind) == ("dog", "skos")


def test_prefixes_that_differ_in_case_stay_apart(write):
    found = read(write("a.obo", "[Term]\nid: ab:1\n\n[Term]\nid: AB:1\nis_a: ab:1\n"))
    assert facts(found) == {("AB:1", "IS_A", "ab:1")}


def test_bad_obo_lines_are_counted_and_the_rest_is_read(write):
    text = b"[Term]\nid: A:1\nname: caf\xe9\ndef: unquoted\nnonsense\n"
    text += b'synonym: "a \\"b\\" ! c" EXACT [X:1] {k="v"} ! note\n'
    found = read(write("a.obo", text))
    assert found.skipped.counts == {"invalid OBO lines": 2, "characters that aren't UTF-8": 1}
    assert "line 5" in found.skipped.examples["invalid OBO lines"]
    assert found.concepts[0].synonyms == ['a "b" ! c']
    notes = {"oboInOwl:hasDbXref": ["X:1"], "oboInOwl:k": ["v"]}
    assert json.loads(found.concepts[0].details["axiom_notes"]) == [["oboInOwl:hasExactSynonym", 'a "b" ! c', notes]]


def test_several_files_make_one_source(write):
    table = write("more.csv", "id,parent,label\nZOO:9,ZOO:4,terrier\n")
    found = read(DATA / "zoo/zoo.obo", table)
    assert ("ZOO:9", "IS_A", "ZOO:4") in facts(found)
    assert by_id(found)["ZOO:4"].synonyms == ["hound", "puppy"]


def test_imports_come_from_given_files_and_the_catalog_and_are_fetched_only_when_asked(write, tmp_path):
    with serving(tmp_path) as (address, asked):
        main = write(
            "own/main.ttl",
            f"{PREFIXES} <urn:main> a owl:Ontology ; owl:imports <{address}/part.ttl> . :A a owl:Class .",
        )
        part = write("part.ttl", f"{PREFIXES} <{address}/part.ttl> a owl:Ontology . :B a owl:Class .")
        assert read(main).skipped.examples == {"missing imports": f"{address}/part.ttl"}
        assert not read(main, part).skipped.counts
        catalog = (
            '<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog"><uri name="{}/part.ttl" uri="{}"/></catalog>'
        )
        write("own/catalog-v001.xml", catalog.format(address, "../part.ttl"))
        assert len(read(main).concepts) == 1
        write("own/lib/part.ttl", part.read_bytes())
        catalog_file = write("own/catalog-v001.xml", catalog.format(address, "lib/part.ttl"))
        assert len(read(main).concepts) == 2
        assert not asked
        catalog_file.unlink()
        assert len(read(main, fetch_imports=True).concepts) == 2


def test_nothing_is_fetched_or_opened_because_a_file_says_so(write, tmp_path):
    secret = write("secret.txt", "secret")
    with serving(tmp_path) as (address, asked):
        with pytest.raises(BadInputError, match="remote document"):
            read(write("a.jsonld", json.dumps({"@context": f"{address}/context", "@id": "urn:a"})))
        with pytest.raises(BadInputError, match="another file"):
            read(write("a.owl", f'<!DOCTYPE r [<!ENTITY x SYSTEM "{secret.as_uri()}">]>' + LABELLED.format("&x;")))
        assert (
            read(write("b.owl", f'<!DOCTYPE r SYSTEM "{address}/a.dtd">' + LABELLED.format("a"))).concepts[0].label
            == "a"
        )
        assert not asked


def test_xml_in_another_encoding_with_nested_entities(write):
    text = "<?xml version='1.0' encoding='ISO-8859-1'?><!DOCTYPE r [<!ENTITY a 'caf'><!ENTITY b '&a;é'>]>"
    assert read(write("a.owl", (text + LABELLED.format("&b;")).encode("latin-1"))).concepts[0].label == "café"


def test_urls_and_short_names(monkeypatch):
    with serving(DATA / "zoo") as (address, _):
        monkeypatch.setenv("ONTOKIN_OBO_URL", address)
        monkeypatch.setenv("ONTOKIN_WORDNET_URL", f"{address}/absent.zip")
        assert len(read("obo:zoo").concepts) == len(read(f"{address}/zoo.ttl").concepts) == 6
        with pytest.raises(DownloadError, match="404"):
            read("wordnet")


@pytest.mark.parametrize(
    "syntax", ["ttl", "xml", "nt", "nquads", "trig", "json-ld", "owx", "ofn", "omn", "obo", "json"]
)
def test_a_cut_file_names_the_place(write, syntax):
    data = zoo_as(syntax)
    with pytest.raises(BadInputError, match=r"cut\.owl, line \d+"):
        read(write("cut.owl", data[: data.index(b"hound") + 2]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("<!DOCTYPE html>\n<html><body>Sign in</body></html>", "web page"),
        (PREFIXES + ":p a owl:ObjectProperty .", "no concepts"),
        ("Dear reader", "isn't one that ontokin reads"),
        ("id,parent\n".encode("utf-16"), "isn't UTF-8"),
        (gzip.compress(PREFIXES.encode())[:-9], "damaged or cut"),
    ],
)
def test_what_is_no_ontology_is_named(write, content, message):
    with pytest.raises(BadInputError, match=message):
        read(write("a.owl", content))


LAUGHS = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
PAST_LIMITS = {
    "entities": lambda: f'<!DOCTYPE r [<!ENTITY e0 "ha">{LAUGHS}]>' + LABELLED.format("&e9;"),
    "bomb": lambda: gzip.compress(b" " * (40 << 20)),
    "xml": lambda: RDF_XML.format("<owl:Class><rdfs:subClassOf>" * 9999 + "</rdfs:subClassOf></owl:Class>" * 9999),
    "json": lambda: '{"urn:p":' * 300 + "1" + "}" * 300,
    "functional": lambda: "Ontology(SubClassOf(<urn:a> " + "ObjectComplementOf(" * 9999 + "<urn:b>" + ")" * 10001,
    "triple terms": lambda: PREFIXES + ":a :b " + "<<( :a :b " * 99999 + ":c" + " )>>" * 99999 + " .",
}


@pytest.mark.parametrize("kind", PAST_LIMITS)
def test_input_past_a_limit_is_refused(write, kind):
    with pytest.raises(LimitError):
        read(write("a.owl", PAST_LIMITS[kind]()))


def test_the_reasoner_finds_that_margherita_is_vegetarian(site):
    site.run("import", sample("pizza.owl"), "--reason")
    query = """MATCH way = (:Concept {label: 'Margherita'})-[:IS_A*]->(:Concept {label: 'VegetarianPizza'})
        RETURN DISTINCT any(edge IN relationships(way) WHERE edge.kind = 'inferred') AS inferred"""
    assert site.json("cypher", query) == [{"inferred": True}]
    assert site.json("show", "IceCream")["annotations"]["unsatisfiable"]


def test_the_reasoner_types_individuals_and_runs_no_module_that_a_file_names(turtle, write, tmp_path, monkeypatch):
    write("planted.py", f"open({str(tmp_path / 'ran')!r}, 'w')")
    monkeypatch.syspath_prepend(tmp_path)
    module = "<http://www.lesfleursdunormal.fr/static/_downloads/owlready_ontology.owl#python_module>"
    text = f"""<urn:o> a owl:Ontology ; {module} "planted" . :Owner a owl:Class .
        :owns a owl:ObjectProperty ; rdfs:domain :Owner . :ann a owl:NamedIndividual ; :owns :rex ."""
    assert ("zoo:ann", "IS_A", "zoo:Owner") in facts(turtle(text, reason=True))
    assert not (tmp_path / "ran").exists()


def test_an_inconsistent_ontology_gets_a_clear_message(turtle):
    with pytest.raises(BadInputError, match="inconsistent"):
        turtle(":Dog a owl:Class ; owl:disjointWith :Cat . :Cat a owl:Class . :rex a :Dog, :Cat .", reason=True)
