"""OWL/XML, functional and Manchester syntax, by way of triples.

The converter runs in a process of its own, since some malformed files crash it or keep it busy for ever.
"""

import json
import re
import subprocess
import sys
from itertools import accumulate

import pyoxigraph as ox

from ontokin.files.inputs import Input
from ontokin.ingest.formats import triples, xml_guard
from ontokin.ingest.rdf.meaning import LARGE_DISJOINT_GROUPS, MAX_DISJOINT_GROUP
from ontokin.ingest.rdf.statements import Statements

MAX_BRACKETS = 50
_TITLES = {"owx": "OWL/XML", "ofn": "OWL functional syntax", "omn": "Manchester syntax"}
_REMEDY = "Correct it, or save it again from its editor, as RDF/XML or Turtle if this persists."
_BRACKET = re.compile(rb'"(?:[^"\\]|\\.)*+"|<[^>\s]*>|#[^\n]*|([()])', re.DOTALL)
_CONVERTER = """
import itertools, json, sys, pyhornedowl
from pyhornedowl.model import DisjointClasses
try:
    ontology = pyhornedowl.open_ontology_from_string(sys.stdin.buffer.read().decode(), sys.argv[1])
    for axiom in ontology.get_axioms():  # its RDF writer would set only the first class of a group against the rest
        if isinstance(axiom.component, DisjointClasses) and 2 < len(axiom.component.first) <= int(sys.argv[2]):
            for pair in itertools.combinations(axiom.component.first, 2):
                ontology.add_axiom(DisjointClasses(list(pair)))
        elif isinstance(axiom.component, DisjointClasses) and len(axiom.component.first) > 2:
            print(axiom.component.first[0], file=sys.stderr)
    sys.stdout.buffer.write(f"{json.dumps(dict(ontology.prefix_mapping))}\\n{ontology.save_to_string('rdf')}".encode())
except BaseException as error:
    sys.exit(str(error))
"""


def read(syntax: str, file: Input, statements: Statements) -> None:
    if syntax == "owx":
        prolog = xml_guard.read_prolog(file)
        data = xml_guard.checked(file, prolog)
        data = data[data.index(f"<{prolog.root}".encode()) :]
        for name, text in prolog.entities.items():
            data = data.replace(f"&{name};".encode(), text.encode())
    else:
        data = file.text().encode()
        steps = (1 if bracket == b"(" else -1 for bracket in _BRACKET.findall(data) if bracket)
        if max(accumulate(steps), default=0) > MAX_BRACKETS:
            raise xml_guard.too_nested(file)
    command = [sys.executable, "-P", "-c", _CONVERTER, syntax, str(MAX_DISJOINT_GROUP)]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=20 + len(data) / 100_000)
    except subprocess.TimeoutExpired as error:
        raise xml_guard.too_nested(file) from error
    if done.returncode < 0:
        raise xml_guard.too_nested(file)
    if done.returncode:
        message = done.stderr.decode(errors="replace").strip()
        place = re.search(r"line_col: \w+\(\((\d+),", message)
        problem = f"this isn't valid {_TITLES[syntax]}" + ("" if place else f" ({message[-200:]})")
        raise file.fault(problem, _REMEDY, int(place[1]) if place else None)
    for first in done.stderr.decode(errors="replace").splitlines():
        statements.skipped.add(LARGE_DISJOINT_GROUPS, first)
    prefixes, _, converted = done.stdout.partition(b"\n")
    statements.declare_prefixes(json.loads(prefixes))
    triples.parse(file, converted, ox.RdfFormat.RDF_XML, statements)
