"""OBO 1.2 and 1.4, mapped to OWL as the format's specification does. A bad line is reported, and the rest read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from ontokin.files.inputs import Input
from ontokin.ingest.rdf import vocabulary as terms
from ontokin.ingest.rdf.statements import LINK, TEXT, Axiom, Facts, Statements
from ontokin.ingest.rdf.vocabulary import OIO, OWL, RDFS
from ontokin.schema.identifiers import OBO, Prefixes

_STANZA_TYPES = {"Term": terms.CLASS, "Typedef": terms.OBJECT_PROPERTY, "Instance": terms.INDIVIDUAL}
_TEXT_TAGS = {
    "name": terms.LABEL,
    "comment": terms.COMMENT,
    "remark": terms.COMMENT,
    "namespace": f"{OIO}hasOBONamespace",
    "alt_id": terms.ALT_ID,
    "replaced_by": terms.REPLACED_BY,
    "format-version": f"{OIO}hasOBOFormatVersion",
}
_LINK_TAGS = {
    "is_a": terms.SUBCLASS_OF,
    "instance_of": terms.TYPE,
    "equivalent_to": terms.EQUIVALENT_CLASS,
    "disjoint_from": terms.DISJOINT_WITH,
    "subset": terms.IN_SUBSET,
    "import": terms.IMPORTS,
}
_PROPERTY_LINK_TAGS = {
    "is_a": f"{RDFS}subPropertyOf",
    "equivalent_to": f"{OWL}equivalentProperty",
    "disjoint_from": f"{OWL}propertyDisjointWith",
    "inverse_of": f"{OWL}inverseOf",
    "domain": f"{RDFS}domain",
    "range": f"{RDFS}range",
    "subset": terms.IN_SUBSET,
}
_TRAITS = {
    f"is_{name.lower()}": f"{OWL}{name}Property" for name in ("Transitive", "Symmetric", "Reflexive", "Functional")
}
_OLD_SYNONYM_TAGS = {f"{scope}_synonym": scope for scope in ("exact", "narrow", "broad", "related")}
_QUOTED = r'"((?:[^"\\]|\\.)*+)"'
_LINE = re.compile(r"([\w.-]+)\s*:\s*(.*)")
_VALUE = re.compile(rf'(?:[^"\\\s]++|\\.|{_QUOTED}|"|\s++(?![!]))*+')
_QUALIFIER = re.compile(rf"([^\s=,{{}}]++)\s*=\s*(?:{_QUOTED}|([^\s,}}]++))")
_QUALIFIERS = re.compile(rf"\s\{{((?:\s*{_QUALIFIER.pattern}\s*,?)++)\}}$")
_CITED_TEXT = re.compile(rf"{_QUOTED}([^\[]*+)(?:\[(.*)\])?\s*")
_CITATION = re.compile(rf'((?:[^,"\\]|\\.)++)(?:{_QUOTED})?')
_PROPERTY_VALUE = re.compile(rf"(\S+)\s+(?:{_QUOTED}|(\S+))\s*(\S*)")
_ESCAPES = {"n": "\n", "t": "\t", "W": " "}


class _BadLineError(Exception):
    pass


@dataclass
class _Stanza:
    type: str
    line: int
    clauses: list[tuple[int, str, str]] = field(default_factory=list)

    def values(self, tag: str) -> list[str]:
        return [_split(value)[0] for _, found, value in self.clauses if found == tag]


def read(file: Input, statements: Statements) -> None:
    header, *stanzas = _stanzas(file, statements)
    mapper = _Mapper(file, statements, header, stanzas)
    mapper.map_all()
    vars(mapper).clear()  # its cache refers back to it, which would keep every stanza in memory


def _stanzas(file: Input, statements: Statements) -> Iterator[_Stanza]:
    stanza = _Stanza("header", 1)
    lines = file.data.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for number, line in enumerate(lines, 1):
        line = line.strip()
        if "\N{REPLACEMENT CHARACTER}" in line:
            statements.skipped.add("characters that aren't UTF-8", f"{file.name}, line {number}")
        if clause := _LINE.match(line):
            stanza.clauses.append((number, clause[1], clause[2]))
        elif line.startswith("[") and "]" in line:
            yield stanza
            stanza = _Stanza(line[1 : line.index("]")].capitalize(), number)
        elif line and not line.startswith("!"):
            _report(file, statements, number, line, is_last=number == len(lines))
    # Writers end every line. A last line without its end is whole only if what it names can be checked.
    if lines[-1].strip() and stanza.clauses and stanza.clauses[-1][0] == len(lines):
        stanza.clauses.append((len(lines), "", lines[-1]))
    yield stanza


def _report(file: Input, statements: Statements, number: int, line: str, is_last: bool) -> None:
    if is_last:
        raise file.fault(
            f"the file ends in the middle of {line[:60]!r}", "It was cut short. Download it again.", number
        )
    statements.skipped.add("invalid OBO lines", f"{file.name}, line {number}: {line[:100]}")


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text) if "\\" in text else text


def _split(value: str) -> tuple[str, list[tuple[str, str]]]:
    """The value without its comment, and its trailing qualifiers."""
    if "!" in value:
        value = (_VALUE.match(value) or [value])[0]
    if value.endswith("}") and (found := _QUALIFIERS.search(value, max(0, len(value) - 20_000))):
        pairs = [(name, _unescape(quoted or bare)) for name, quoted, bare in _QUALIFIER.findall(found[1])]
        return value[: found.start()].rstrip(), pairs
    return value, []


class _Mapper:
    def __init__(self, file: Input, statements: Statements, header: _Stanza, stanzas: list[_Stanza]) -> None:
        self._file, self._statements, self._header, self._stanzas = file, statements, header, stanzas
        spaces = (words for value in header.values("idspace") if len(words := value.split()) > 1)
        statements.declare_prefixes({words[0]: words[1] for words in spaces})
        self._prefixes = Prefixes(statements.prefixes)
        self._name = next(iter(header.values("ontology")), "ontology")
        self._local = f"{self._name}#" if "://" in self._name else f"{OBO}{self._name}#"
        self._shorthands: dict[str, str] = {}
        self._note_properties = set()
        self._iri = cache(self._expand)
        for stanza in stanzas:
            for name in stanza.values("id")[:1] if stanza.type == "Typedef" else ():
                known = sorted(xref.split()[0] for xref in stanza.values("xref") if re.match(r"\w+:\S*[^\s/]", xref))
                preferred = [xref for xref in known if xref.startswith(("BFO:", "RO:"))] or known
                if preferred and ":" not in name:
                    self._shorthands[name] = preferred[0]
                if "true" in stanza.values("is_metadata_tag"):
                    self._note_properties.add(name)

    def map_all(self) -> None:
        ontology = self._name if "://" in self._name else f"{OBO}{self._name}.owl"
        self._statements.add(ontology, terms.TYPE, terms.ONTOLOGY)
        self._map(ontology, self._header)
        namespace = self._header.values("default-namespace")
        for stanza in self._stanzas:
            names = stanza.values("id")
            if stanza.type not in _STANZA_TYPES or not names or not names[0]:
                cut = stanza is self._stanzas[-1] and not stanza.clauses
                _report(
                    self._file, self._statements, stanza.line, f"[{stanza.type}] with no id or of no known type", cut
                )
                continue
            subject = self._iri(names[0])
            is_note = stanza.type == "Typedef" and names[0] in self._note_properties
            self._statements.add(
                subject, terms.TYPE, terms.ANNOTATION_PROPERTY if is_note else _STANZA_TYPES[stanza.type]
            )
            if stanza.type != "Typedef" and "://" not in names[0]:
                self._statements.written_ids[subject] = _unescape(names[0])
            elif names[0] in self._shorthands:
                self._statements.add(subject, terms.SHORTHAND, names[0], TEXT)
            self._map(subject, stanza)
            if namespace:
                self._statements.about[subject].setdefault((_TEXT_TAGS["namespace"], TEXT), namespace[:1])

    def _expand(self, name: str) -> str:
        name = _unescape(self._shorthands.get(name, name))
        return self._prefixes.expand(name) or self._local + name

    def _map(self, subject: str, stanza: _Stanza) -> None:
        parts: dict[str, list[str]] = {terms.INTERSECTION: [], terms.UNION: []}
        unended = stanza.clauses[-1][0] if stanza.clauses and not stanza.clauses[-1][1] else 0
        for number, tag, raw in stanza.clauses:
            value, qualifiers = _split(raw)
            notes: Facts = {}
            try:
                if number == unended and tag in ("is_a", "relationship", "intersection_of"):
                    self._check_defined(value)
                if tag in ("intersection_of", "union_of"):
                    parts[terms.UNION if tag == "union_of" else terms.INTERSECTION].append(self._expression(value))
                elif tag and tag != "id" and (statement := self._statement(stanza.type, tag, value, notes)):
                    predicate, text, form = statement
                    self._statements.add(subject, predicate, text, form)
                    for name, note in qualifiers:
                        noted = self._iri(name) if ":" in name else _TEXT_TAGS.get(name, OIO + name)
                        notes.setdefault((noted, TEXT), []).append(note)
                    if notes:
                        self._statements.axioms.append(Axiom(subject, (predicate, form), text, notes))
            except _BadLineError:
                _report(self._file, self._statements, number, f"{tag}: {raw}", number == unended)
        for how, members in parts.items():
            if members:
                self._statements.add(subject, terms.EQUIVALENT_CLASS, self._statements.combination(how, members))

    def _check_defined(self, value: str) -> None:
        target = value.split()[-1:]
        if not any(stanza.values("id")[:1] == target for stanza in self._stanzas):
            raise _BadLineError

    def _statement(self, stanza_type: str, tag: str, value: str, notes: Facts) -> tuple[str, str, str] | None:
        """Predicate, value and form. Adds to `notes` what the line says about the statement."""
        links = _PROPERTY_LINK_TAGS if stanza_type == "Typedef" else _LINK_TAGS
        if not value:
            raise _BadLineError
        if tag in _TEXT_TAGS:
            return _TEXT_TAGS[tag], _unescape(value), TEXT
        if tag in links:
            return links[tag], self._iri(value.split()[0]), LINK
        if tag in ("def", "synonym") or tag in _OLD_SYNONYM_TAGS:
            return self._cited_text(tag, value, notes)
        if tag in ("xref", "xref_analog"):
            target, _, description = value.partition(' "')
            if description:
                notes[terms.LABEL, TEXT] = [_unescape(description.removesuffix('"'))]
            return terms.XREF, _unescape(target), TEXT
        if tag == "relationship":
            if len(words := value.split()) != 2:
                raise _BadLineError
            if stanza_type == "Term" and words[0] not in self._note_properties:
                return terms.SUBCLASS_OF, self._expression(value), LINK
            return self._iri(words[0]), self._iri(words[1]), LINK
        if tag == "property_value":
            return self._property_value(value)
        if tag == "is_obsolete":
            return (terms.DEPRECATED, "true", f"^^{terms.XSD}boolean") if value.lower() == "true" else None
        if tag in _TRAITS:
            return (terms.TYPE, _TRAITS[tag], LINK) if value == "true" else None
        quoted = re.fullmatch(_QUOTED, value) if value[0] == '"' else None
        return OIO + tag, _unescape(quoted[1] if quoted else value), TEXT

    def _cited_text(self, tag: str, value: str, notes: Facts) -> tuple[str, str, str]:
        if not (parts := _CITED_TEXT.fullmatch(value)):
            raise _BadLineError
        if parts[3] and (cited := [_unescape(name.strip()) for name, _ in _CITATION.findall(parts[3]) if name.strip()]):
            notes[terms.XREF, TEXT] = cited
        if tag == "def":
            return terms.OBO_DEFINITION, _unescape(parts[1]), TEXT
        words = parts[2].split()
        scoped = bool(words) and words[0].lower() in _OLD_SYNONYM_TAGS.values()
        scope = words.pop(0) if scoped else _OLD_SYNONYM_TAGS.get(tag, "related")
        if words:
            notes[terms.SYNONYM_TYPE, LINK] = [self._iri(words[0])]
        return f"{OIO}has{scope.capitalize()}Synonym", _unescape(parts[1]), TEXT

    def _property_value(self, value: str) -> tuple[str, str, str]:
        if not (parts := _PROPERTY_VALUE.fullmatch(value)):
            raise _BadLineError
        predicate, quoted, bare, datatype = parts.groups()
        if bare and not datatype:
            return self._iri(predicate), self._iri(bare), LINK
        form = TEXT if datatype in ("", "xsd:string") else f"^^{self._iri(datatype)}"
        return self._iri(predicate), _unescape(bare or quoted), form

    def _expression(self, value: str) -> str:
        match value.split():
            case [name]:
                return self._iri(name)
            case [relation, name]:
                return self._statements.restriction(self._iri(relation), terms.SOME, self._iri(name))
        raise _BadLineError
