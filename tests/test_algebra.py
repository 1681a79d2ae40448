"""The paper's examples, the algebra's laws, and ICF triads."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ontokin
from ontokin import BadInputError
from ontokin.algebra import Address, Composite, Number
from tests.graphs import PREFIXES, facts, read

ADDRESSES = st.lists(st.integers(0, 11), max_size=6).map(lambda digits: Address((0, *digits)))


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("add 0.1 1.1", "0.1.1.1"),
        ("add 0 0.1", "0.0.1"),
        ("add 0.0.-1 1.1", "0.0.-1.1.1"),
        ("subtract 0 1", "-0.1"),
        ("subtract -0.1 0", "-0.1.0"),
        ("subtract 0.0.0 1 1", "0.0.0.-1.-1"),
        ("parent 0.1.1.1", "0.1.1"),
        ("parent 0", "0"),
        ("parent -0.1", "0"),
        ("common 0.1.1.1 0.1.0", "0.1"),
        ("common 0.0.0 0.0.1.1", "0.0"),
        ("common 0.1 0.10", "0"),
        ("common -0.1 0.1", "0"),
        ("route 0.1.0 0.1.1.1", "0.1.0 0.1 0.1.1 0.1.1.1"),
        ("route -0.1 0.1", "-0.1 0 0.1"),
        ("path 0.1.1.1 0.1.0", "1.1.1.0"),
        ("path 0.1.0 0.1.1.1", "0.1.1.1"),
        ("trace 0.0.0 0.1.1", "0.0.0.-1.-1.1.1"),
        ("trace 0.0.0.-1.-1.1.1 0.0.1.0", "0.0.0.-1.-1.1.1.-1.-1.0.1.0"),
        ("inherit 0.0.1.1 0.1.0", "0.0.1.1.-1.0.1.0"),
        ("inherit 0.0.0 0.1.1 0.0.1.0", "0.0.0.-1.0.1.1.-1.0.0.1.0"),
        ("compare 0.1.1.1 1.1.1.0", "≅"),
        ("compare 0.9 0.0.0", "<"),
        ("compare 0.0.0 0.9", ">"),
        ("compare 0.1 0.1", "="),
        ("normalize 0", "0.5"),
        ("normalize 0.0", "0.25"),
        ("normalize 0.0.1", "0.375"),
    ],
)
def test_examples(tmp_path, command, expected):
    assert ontokin.connect(home=tmp_path).number(*command.split()).result == expected


@pytest.mark.parametrize(
    "command",
    [
        "parent 0..1",
        "parent 0.a",
        "parent 0.-2",
        "parent x",
        "trace 1.0 0",
        "trace 0.-1 0",
        "normalize 0.2",
        "add 0",
        "mix 0",
    ],
)
def test_malformed_numbers(tmp_path, command):
    with pytest.raises(BadInputError):
        ontokin.connect(home=tmp_path).number(*command.split())


@given(ADDRESSES, ADDRESSES, ADDRESSES)
def test_laws(a, b, c):
    assert Number.parse(str(a)) == a
    assert (a + b) + c == a + (b + c)
    assert (a + Number((3,))).parent() == a
    assert a.common(b) == b.common(a)
    assert a.common(b).common(c) == a.common(b.common(c))
    assert a.route(b) == b.route(a)[::-1]
    assert a.trace(b).trace(c).end() == c
    assert Composite.parse(str(a.inherit(b).inherit(c))) == a.inherit(b.inherit(c))
    assert abs(Address((*a.steps, *b.steps)).normalize(12) - a.normalize(12)) < Fraction(
        1, 2 * 12 ** (len(a.steps) - 1)
    )


def test_the_political_events_have_the_papers_numbers(site):
    site.run("import", "political-events")
    with site.connect() as kb:
        numbers = {branch.label: branch.number for branch in kb.tree(depth=3)}
        assert [numbers[name] for name in ("Event theme", "Objects", "Subjects", "Peaceful", "Combat")] == [
            "0.0.0", "0.0.1.0", "0.0.1.1", "0.1.0", "0.1.1",
        ]  # fmt: skip
        assert (kb.show("Attack").composite, kb.show("Attack").trace) == ("0.0.0.-1.0.1.1", "0.0.0.-1.-1.1.1")
        assert [term.id for term in kb.opposites("Peaceful") + kb.opposites("Civilian")] == ["Combat", "Military"]
        assert [term.id for term in kb.forms("Event participants")] == ["Objects", "Subjects"]
        assert kb.similarity("Peaceful", "Combat").parts["opposite"] == 1
        assert kb.number("normalize", "Event participants").result == "0.375"
        assert 0 < float(kb.number("normalize", "0.1", logarithmic=True).result) < 1
    view = site.json("icf", "view", "Subjects", "Peaceful")
    assert (view["composite"], view["concepts"][0]["id"]) == ("0.0.1.1.-1.0.1.0", "Civilian")
    assert site.run("number", "common", "Event theme", "Subjects") == "0.0\n"
    assert site.run("number", "parent", "-0.1.1") == "-0.1\n"


def test_a_triad_in_rdf_equals_one_in_yaml(write):
    text = """@prefix ontokin: <urn:ontokin:> .
        :Yes rdfs:subClassOf :Answer ; ontokin:formOf :Answer ; ontokin:contraryTo :No ; ontokin:order 0 .
        :No rdfs:subClassOf :Answer ; ontokin:formOf :Answer ; ontokin:order 1 . :Answer a owl:Class ."""
    in_rdf, in_yaml = read(write("a.ttl", PREFIXES + text)), read(write("a.yaml", "triads:\n  Answer: [Yes, No]\n"))
    assert {(start[4:], name, end[4:]) for start, name, end in facts(in_rdf)} == facts(in_yaml)
    assert {concept.label: concept.order for concept in in_rdf.concepts} == {"Yes": 0, "No": 1, "Answer": None}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("triads:\n  A: [B, C]\n  B: [D]\n", "line 3: the triad of 'B' doesn't have two opposites"),
        ("triads:\n  A: [B, C]\nconcepts:\n  D:\n    - B\n    - Z\n", "line 6: 'Z' is an unknown concept"),
        ("triads:\n  A: [B, C]\n  A: [D, E]\n", "line 3: 'A' is listed twice"),
        ("triads:\n  A: [B, C\n", "line 3: the YAML is malformed"),
    ],
)
def test_icf_errors_name_the_line(write, text, message):
    with pytest.raises(BadInputError, match=message):
        read(write("a.yaml", text))
