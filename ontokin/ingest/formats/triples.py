"""RDF in its own syntaxes, to statements and back."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import Any
from urllib.parse import quote

import orjson
import pyoxigraph as ox

from ontokin.files.inputs import Input
from ontokin.ingest.formats import xml_guard
from ontokin.ingest.rdf.statements import LINK, TEXT, Facts, Statements, is_blank
from ontokin.ingest.rdf.vocabulary import XSD

_STRING = f"{XSD}string"
_REMEDY = "Correct the file, or download or save it again."
_MAX_JSON_NESTING = 100


def read_xml(file: Input, statements: Statements) -> None:
    prolog = xml_guard.read_prolog(file)
    statements.declare_prefixes(prolog.prefixes)
    parse(file, xml_guard.checked(file, prolog), ox.RdfFormat.RDF_XML, statements)


def read_turtle(file: Input, statements: Statements) -> None:
    """TriG holds Turtle and N-Triples."""
    _check_triple_terms(file)
    parse(file, file.data, ox.RdfFormat.TRIG, statements)


def read_quads(file: Input, statements: Statements) -> None:
    _check_triple_terms(file)
    parse(file, file.data, ox.RdfFormat.N_QUADS, statements)


def read_json_ld(file: Input, statements: Statements) -> None:
    level = [load_json(file)]
    for _ in range(_MAX_JSON_NESTING):
        for node in level:
            if isinstance(node, dict) and "@context" in node:
                _take_context(file, node["@context"], statements)
        inner = (node.values() if isinstance(node, dict) else node for node in level if isinstance(node, dict | list))
        level = [child for children in inner for child in children if isinstance(child, dict | list)]
    if level:
        raise xml_guard.too_nested(file)
    parse(file, file.data, ox.RdfFormat.JSON_LD, statements)


def read_graph(graph: Any, statements: Statements) -> None:
    """An `rdflib.Graph`, or a dataset of them."""
    many = getattr(graph, "context_aware", False)
    file = Input("the graph", graph.serialize(format="nquads" if many else "nt", encoding="utf-8"))
    statements.declare_prefixes({prefix: str(namespace) for prefix, namespace in graph.namespaces()})
    read_quads(file, statements)


def load_json(file: Input) -> Any:
    try:
        return orjson.loads(file.data)
    except orjson.JSONDecodeError as error:
        raise file.fault(f"the JSON is malformed ({error.msg})", _REMEDY, error.lineno) from error


def parse(file: Input, data: bytes, syntax: ox.RdfFormat, statements: Statements) -> None:
    """Lenient about IRIs, which real releases get wrong; not about syntax."""
    base = f"file:///{quote(re.split(r'[/:]', file.name.replace(chr(92), '/'))[-1], errors='replace')}"
    quads = ox.parse(data, syntax, base_iri=base, lenient=True)
    about, scope = statements.about, f"{statements.blank()}x"  # blank nodes belong to their file
    named, literal, blank = ox.NamedNode, ox.Literal, ox.BlankNode
    keys: dict[tuple[str, str], tuple[str, str]] = {}
    last, name = None, ""
    facts: Facts = {}
    try:
        for quad in quads:
            subject, value = quad.subject, quad.object
            if subject != last:
                last, name = subject, subject.value if type(subject) is named else scope + subject.value
                facts = about[name]
            if type(value) is named:
                key, text = (quad.predicate.value, LINK), value.value
            elif type(value) is literal:
                datatype = value.datatype.value
                form = (
                    TEXT if datatype == _STRING else f"@{tag.lower()}" if (tag := value.language) else f"^^{datatype}"
                )
                key, text = (quad.predicate.value, form), value.value
            elif type(value) is blank:
                key, text = (quad.predicate.value, LINK), scope + value.value
            else:
                statements.skipped.add("statements about statements", str(value)[:200])
                continue
            if key in facts:
                facts[key].append(text)
            else:
                facts[keys.setdefault(key, key)] = [text]
    except SyntaxError as error:
        problem = re.sub(r"^Parser error (at|between) [^:]*: ", "", error.msg)
        near = f", after {name}" if name and not error.lineno and not is_blank(name) else ""
        raise file.fault(f"this isn't valid {_title(syntax)}{near}: {problem}", _REMEDY, error.lineno) from error
    statements.declare_prefixes(quads.prefixes)


def serialize(statements: Statements, syntax: ox.RdfFormat) -> bytes:
    named = cache(ox.NamedNode)

    @cache
    def node(name: str) -> ox.NamedNode | ox.BlankNode:
        return ox.BlankNode(name[2:].replace("_:", "")) if is_blank(name) else ox.NamedNode(name)

    def term(value: str, form: str) -> ox.NamedNode | ox.BlankNode | ox.Literal:
        if form == LINK:
            return node(value)
        if form.startswith("@"):
            return ox.Literal(value, language=form[1:])
        return ox.Literal(value, datatype=named(form[2:])) if form else ox.Literal(value)

    def triples() -> Iterator[ox.Triple]:
        for name, facts in statements.about.items():
            subject = node(name)
            for (predicate, form), values in facts.items():
                yield from (ox.Triple(subject, named(predicate), term(value, form)) for value in values)

    return ox.serialize(triples(), format=syntax, prefixes=statements.prefixes) or b""


def _title(syntax: ox.RdfFormat) -> str:
    return "Turtle" if syntax == ox.RdfFormat.TRIG else syntax.name


def _take_context(file: Input, context: Any, statements: Statements) -> None:
    for part in context if isinstance(context, list) else [context]:
        if remote := part if isinstance(part, str) else isinstance(part, dict) and part.get("@import"):
            raise file.fault(
                f"its @context is the remote document {remote}, which ontokin doesn't fetch",
                "Paste that context into the file, or import the Turtle or RDF/XML release.",
            )
        if isinstance(part, dict):
            namespaces = {name: iri for name, iri in part.items() if isinstance(iri, str) and iri.endswith(("/", "#"))}
            statements.declare_prefixes({name: iri for name, iri in namespaces.items() if not name.startswith("@")})


def _check_triple_terms(file: Input) -> None:
    """The parser's stack overflows on deeply nested `<<( ... )>>`."""
    if file.data.count(b"<<") > xml_guard.MAX_NESTING:
        steps = (1 if mark == b"<<" else -1 for mark in re.findall(rb"<<|>>", file.data))
        if max(accumulate(steps, lambda depth, step: max(0, depth + step))) > 10 * xml_guard.MAX_NESTING:
            raise xml_guard.too_nested(file)
