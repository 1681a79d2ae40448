"""One ontology in every format gives one graph, and real releases give the counts that other parsers find."""

import gzip
import io
import re
import zipfile

import pyhornedowl
import pytest
import rdflib
from rdflib.namespace import OWL, RDF, RDFS, SKOS

from ontokin import BadInputError
from tests.graphs import by_id, facts, read
from tests.inputs import DATA, EMBOSS, FETCHED, HPO, WORDNET, need, sample

ZOO = DATA / "zoo"


def zoo_as(syntax):
    if (ZOO / f"zoo.{syntax}").exists():
        return (ZOO / f"zoo.{syntax}").read_bytes()
    if syntax == "owx":
        return (
            pyhornedowl.open_ontology_from_string((ZOO / "zoo.ofn").read_text(), "ofn").save_to_string("owx").encode()
        )
    dataset = rdflib.Dataset()
    graph = dataset.graph(rdflib.URIRef("urn:zoo")).parse(ZOO / "zoo.ttl")
    return (dataset if syntax in ("nquads", "trig") else graph).serialize(format=syntax, encoding="utf-8")


SYNTAXES = ["ttl", "xml", "pretty-xml", "nt", "nquads", "trig", "json-ld", "owx", "ofn", "omn", "obo", "json"]
SAVED_AS = {
    "plain": lambda data: data,
    "gzip": gzip.compress,
    "windows": lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
}


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("syntax", SYNTAXES)
def test_every_syntax_gives_the_same_graph_whatever_the_file_is_called(write, syntax, saved):
    found = read(write("zoo.owl", SAVED_AS[saved](zoo_as(syntax))))
    expected = read(ZOO / "zoo.ttl")
    assert by_id(found) == by_id(expected)
    assert sorted(found.edges) == sorted(expected.edges)
    assert not found.skipped.counts


def test_what_that_graph_holds():
    zoo = read(rdflib.Graph().parse(ZOO / "zoo.ttl"))
    dog, cur = by_id(zoo)["ZOO:4"], by_id(zoo)["ZOO:6"]
    assert (dog.label, dog.synonyms, dog.alt_ids) == ("dog", ["hound", "puppy"], ["ZOO:40"])
    assert dog.details == {
        "oboInOwl:hasExactSynonym": ["hound"],
        "oboInOwl:hasNarrowSynonym": ["puppy"],
        "oboInOwl:hasDbXref": ["WD:Q144"],
    }
    assert (cur.obsolete, cur.replaced_by) == (True, ["ZOO:4"])
    is_a = {(f"ZOO:{child}", "IS_A", f"ZOO:{parent}") for child, parent in ((2, 1), (3, 1), (4, 2), (4, 3))}
    assert facts(zoo) == is_a | {("ZOO:5", "PART_OF", "ZOO:4")}


def test_twins_from_real_tools_agree():
    functional, turtle = read(sample("bfo-core.ofn")), read(sample("bfo-core.ttl"))
    assert by_id(functional) == by_id(turtle)
    assert facts(functional) == facts(turtle)
    obo, graphs = read(sample("caro-simple.obo")), read(sample("caro-simple.json"))
    names = [{c.id: (c.label, c.definition, list(c.synonyms)) for c in one.concepts} for one in (obo, graphs)]
    assert names[0] == names[1]
    # OBO Graphs has no place for disjointness or cardinalities.
    assert facts(graphs) <= facts(obo)
    assert {name for _, name, _ in facts(obo) - facts(graphs)} == {"DISJOINT_WITH", "HAS_COMPONENT"}


@pytest.mark.parametrize(
    ("path", "syntax"),
    [
        (lambda: sample("pizza.owl"), "xml"),
        (lambda: sample("bfo-core.ttl"), "ttl"),
        (lambda: sample("physh_skos_compat.ttl"), "ttl"),
        (lambda: sample("dcat3.jsonld"), "json-ld"),
        (lambda: need(FETCHED / "brickschema/ontologies/1.4/Brick.ttl"), "ttl"),
        (lambda: need(FETCHED / "schema.nq"), "nquads"),
    ],
    ids=["pizza", "bfo", "physh", "dcat", "brick", "schema.org"],
)
def test_rdflib_confirms_classes_and_parents(path, syntax):
    graph = rdflib.Dataset(default_union=True)
    graph.parse(path(), format=syntax)
    named = {one for kind in (OWL.Class, RDFS.Class, SKOS.Concept) for one in graph.subjects(RDF.type, kind)}
    named = {str(one) for one in named if isinstance(one, rdflib.URIRef) and one != OWL.Thing}
    pairs = {*graph.subject_objects(RDFS.subClassOf), *graph.subject_objects(SKOS.broader)}
    pairs |= {(lower, upper) for upper, lower in graph.subject_objects(SKOS.narrower)}
    pairs = {(str(a), str(b)) for a, b in pairs if type(a) is type(b) is rdflib.URIRef and b not in (OWL.Thing, a)}
    ontology = read(path())
    iris = {concept.id: concept.iri for concept in ontology.concepts}
    declared = {concept.iri for concept in ontology.concepts if concept.kind in ("class", "skos")}
    assert named <= declared <= named | {end for pair in pairs for end in pair}
    assert {(iris[e.start], iris[e.end]) for e in ontology.edges if e.kind in ("subclass", "broader")} == pairs


@pytest.mark.parametrize(("name", "syntax"), [("family.owx", "owx"), ("pizza-tawny.omn", "omn")])
def test_declared_classes_of_the_owl_syntaxes(name, syntax):
    text = sample(name).read_text()
    pattern = r'<Declaration>\s*<Class (?:abbreviated)?IRI="([^"]+)"' if syntax == "owx" else r"(?m)^Class: (\S+)"
    declared = {re.split("[#/:]", one.strip("<>"))[-1] for one in re.findall(pattern, text)} - {"Thing"}
    found = {re.split("[#/:]", c.iri)[-1] for c in read(sample(name)).concepts if c.kind in ("class", "reference")}
    assert len(declared) > 10
    assert declared <= found


@pytest.mark.parametrize(
    "path",
    [HPO / "hp.obo", EMBOSS / "OBO/go.obo", EMBOSS / "OBO/chebi.obo", EMBOSS / "EDAM.obo"],
    ids=lambda path: path.name,
)
def test_a_line_count_confirms_obo_releases(path):
    stanzas = [one for one in need(path).read_text().split("\n[") if one.startswith("Term]")]
    ids = [re.search(r"(?m)^id: (\S+)", stanza)[1] for stanza in stanzas]
    parents = {
        (name, up) for name, stanza in zip(ids, stanzas, strict=True) for up in re.findall(r"(?m)^is_a: (\S+)", stanza)
    }
    ontology = read(path)
    assert {concept.id for concept in ontology.concepts if concept.kind == "class"} == set(ids)
    assert {(edge.start, edge.end) for edge in ontology.edges if edge.kind == "subclass"} == parents
    assert sum(concept.obsolete for concept in ontology.concepts) == sum(
        "\nis_obsolete: true" in one for one in stanzas
    )


def test_lmf_has_languages_forms_and_sense_relations():
    wordnet = read(sample("wn-lmf-example.xml"))
    grandfather = by_id(wordnet)["example-en-1-n"]
    assert (grandfather.label, grandfather.synonyms) == ("paternal grandfather", ["farfar"])
    assert grandfather.inflections == ["farfäder#n#1"]
    assert ("example-en-1-n", "DERIVATION", "example-en-10161911-n") in facts(wordnet)
    assert by_id(read(sample("wn-lmf-example.xml"), language="sv"))["example-en-1-n"].label == "farfar"
    mini = sample("mini-lmf-1.0.xml")
    assert len(read(mini).concepts) == mini.read_text().count("<Synset ")


def test_wordnet_as_a_zip_equals_nltk(write, nltk_wordnet):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for path in need(WORDNET).iterdir():
            archive.write(path, f"wordnet/{path.name}")
    ontology, synsets = read(write("wordnet.zip", data.getvalue())), list(nltk_wordnet.all_synsets())
    assert {c.id: [c.label, *c.synonyms] for c in ontology.concepts} == {
        synset.name(): [name.replace("_", " ") for name in synset.lemma_names()] for synset in synsets
    }
    relations = {
        "IS_A": ("hypernyms", "instance_hypernyms"),
        "PART_OF": ("part_holonyms",),
        "SIMILAR_TO": ("similar_tos",),
    }
    expected = {
        (s.name(), name, t.name())
        for name, ways in relations.items()
        for way in ways
        for s in synsets
        for t in getattr(s, way)()
    }
    for name, way in (("ANTONYM", "antonyms"), ("DERIVATION", "derivationally_related_forms")):
        expected |= {
            (s.name(), name, t.synset().name()) for s in synsets for lemma in s.lemmas() for t in getattr(lemma, way)()
        }
    assert {fact for fact in facts(ontology) if fact[1] in (*relations, "ANTONYM", "DERIVATION")} == expected
    assert "dog%1:05:00::" in by_id(ontology)["dog.n.01"].alt_ids


@pytest.mark.parametrize(
    "text",
    [
        "id,parent,label\n1,,animal\n2,1,dog\n",
        "My animals\n\nLabel;ID;Parent ID\nanimal;1;\n;;\ndog;2;1\n",
        'id\tparent\tname\r\n1\t1\t"animal"\r\n2\t1.0\t dog \r\n',
        "```\nid,parent,label\n1,,animal\n2,ANIMAL,dog\n```\n",
        "id, parent, label,\n1,NULL,animal,\n2,1,dog,\n2,1,dog,",
    ],
)
def test_tables_as_people_save_them(write, text):
    table = read(write("animals.txt", text))
    assert {concept.id: concept.label for concept in table.concepts} == {"1": "animal", "2": "dog"}
    assert facts(table) == {("2", "IS_A", "1")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,parent,label\n1,,a\n1,,b\n", "line 3: the id '1' has two labels"),
        ("id,parent,label\n1,,a, b\n", "line 2: the row has 4 cells"),
        ('id,parent,label\n1,,"a\n2,1,b\n', "line 2: a quote isn't closed"),
        ("id,label\n1,a\n", "no header names the columns id, parent"),
    ],
)
def test_an_ambiguous_table_is_refused(write, text, message):
    with pytest.raises(BadInputError, match=message):
        read(write("animals.csv", text))
