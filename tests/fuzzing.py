"""Feeds mutated files to the parsers that are written here. Only ontokin's own errors may escape.

The tests run a few hundred rounds. For longer: python -m tests.fuzzing SECONDS [PARSER...]
"""

import random
import re
import sys
import time
from contextlib import suppress

from ontokin import OntokinError
from ontokin.files.inputs import Input
from ontokin.files.paths import BUNDLED
from ontokin.ingest import reading
from ontokin.ingest.formats import icf, obo, obographs, table, wordnet
from ontokin.ingest.rdf.meaning import interpret
from ontokin.ingest.rdf.statements import Statements
from ontokin.queries import numbers
from ontokin.taxonomy.index import Index, Outline
from tests.graphs import ANIMALS
from tests.inputs import DATA

PIECES = [
    *(bytes([byte]) for byte in b'"\\[]{}!:,.|-09 \t\n\r#&*=\x00\xff'),
    b"-1",
    b"9" * 30,
    "é²".encode(),
    b"- ",
    b"? ",
]
WORDNET = {
    "data.noun": b'00000001 03 n 01 thing 0 001 ~ 00000002 n 0000 | all; "a thing"\n'
    b"00000002 05 n 02 dog 0 hound 1 002 @ 00000001 n 0000 + 00000001 v 0201 | a pet\n",
    "data.verb": b"00000001 38 v 01 hound 0 001 + 00000002 n 0102 01 + 08 00 | chase\n",
    "data.adj": b"00000001 00 a 01 hot(a) 0 001 & 00000002 s 0000 | warm\n"
    b"00000002 00 s 01 fiery 0 001 & 00000001 a 0000 | aflame\n",
    "data.adv": b"",
    "index.noun": b"dog n 1 1 @ 1 0 00000002\nhound n 1 0 1 0 00000002\nthing n 1 0 1 0 00000001\n",
    "index.verb": b"hound v 1 0 1 0 00000001\n",
    "index.adj": b"fiery a 1 0 1 0 00000002\nhot a 1 0 1 0 00000001\n",
    "index.adv": b"",
    "noun.exc": b"dogges dog\n",
    "cntlist.rev": b"dog%1:05:00:: 1 42\n",
}
MORE_OBO = b"""[Term]\nid: ZOO:7\nintersection_of: ZOO:4 {a="b"}\nintersection_of: part_of ZOO:3 ! c\nunion_of: ZOO:1
property_value: ZOO:9 "x" xsd:int\ndef: "a \\" b" [A:1 "c", B:2]\nxref: A:1 "d"
[Instance]\nid: rex\ninstance_of: ZOO:4\n"""


def mutated(data, draw):
    for _ in range(draw.randint(1, 4)):
        tokens = re.findall(rb"\w+|\W", data) or [b""]
        start = draw.randrange(len(tokens))
        insert = draw.choice(
            [[], [draw.choice(PIECES)], draw.sample(tokens, 1), tokens[draw.randrange(len(tokens)) :][:20]]
        )
        data = b"".join(tokens[:start] + insert + tokens[start + draw.choice([0, 1, 1, 3, 30]) :])
    return data


def compiled(ontology):
    ontology = reading.merge([ontology])
    return ontology.concepts and Index.build(Outline.build(ontology.concepts, ontology.edges))


def through_statements(read, data):
    def run(draw, mutate):
        read(Input("fuzz", mutate(data, draw)), statements := Statements())
        return compiled(interpret(statements))

    return run


def through_records(read, data):
    return lambda draw, mutate: compiled(read(Input("fuzz", mutate(data, draw))))


def run_wordnet(draw, mutate):
    name = draw.choice(list(WORDNET))
    files = WORDNET | {name: mutate(WORDNET[name], draw)}
    return compiled(wordnet._Reader("fuzz", lambda one: Input(one, files[one]) if one in files else None).read())


def run_numbers(draw, mutate):
    def no_source(terms):
        raise OntokinError("No source.", "")

    operation = draw.choice(list(numbers._OPERATIONS))
    seeds = [b"0.1.0", b"0.0.-1.0.1", b"-0.1", b"0"] if mutate is mutated else [b"0.1.0"]
    texts = [
        draw.choice([seed := draw.choice(seeds), mutate(seed, draw)]).decode(errors="replace")
        for _ in range(numbers._OPERATIONS[operation][2])
    ]
    return numbers.calculate(operation, texts, no_source, None, False)


PARSERS = {
    "wordnet": run_wordnet,
    "obo": through_statements(obo.read, (DATA / "zoo/zoo.obo").read_bytes() + MORE_OBO),
    "icf": through_records(icf.read, (BUNDLED / "political-events.yaml").read_bytes()),
    "numbers": run_numbers,
    "obographs": through_statements(obographs.read, (DATA / "zoo/zoo.json").read_bytes()),
    "table": through_records(table.read, ANIMALS.encode()),
}


def fuzz(parser, seed):
    """Whether the mutant was accepted."""
    with suppress(OntokinError):
        return bool(PARSERS[parser](random.Random(seed), mutated))
    return False


if __name__ == "__main__":
    for parser in sys.argv[2:] or PARSERS:
        deadline, rounds = time.process_time() + float(sys.argv[1]), 0
        while time.process_time() < deadline:
            try:
                fuzz(parser, rounds := rounds + 1)
            except Exception as error:
                error.add_note(f"Replay: fuzz({parser!r}, {rounds})")
                raise
        print(f"{parser}: {rounds:,} inputs", flush=True)
