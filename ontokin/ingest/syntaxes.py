"""Telling a file's format from its content, since `.owl` says nothing about it."""

import re
from enum import Enum, auto

from ontokin.files import tables
from ontokin.files.inputs import Input
from ontokin.ingest.formats import table, xml_guard


class Syntax(Enum):
    RDF_XML = auto()
    TURTLE = auto()
    QUADS = auto()
    JSON_LD = auto()
    OWL_XML = auto()
    FUNCTIONAL = auto()
    MANCHESTER = auto()
    OBO = auto()
    OBO_GRAPHS = auto()
    LMF = auto()
    WORDNET_ZIP = auto()
    TABLE = auto()
    ICF = auto()


_NODE = r"(?:<[^>\s]*>|_:\S+)"
_LITERAL = r'"(?:[^"\\]|\\.)*+"\S*'
# Tried in order on the start of the file, after any comment lines.
_OPENINGS = {
    Syntax.FUNCTIONAL: r"(?:Prefix|Ontology)\s*\(",
    Syntax.MANCHESTER: r"(?:Prefix:\s+\S*:\s*<|Ontology:(?:\s+<|\s*\n)|Class:\s)",
    Syntax.TURTLE: r"(?i:@prefix|@base|@version|prefix\s+\S*:|base\s+<|version\s+[\"']|graph\s+<)",
    Syntax.OBO_GRAPHS: r'\{(?s:.{0,5000}?)"graphs"\s*:',
    Syntax.JSON_LD: r'\{\s*["}]|\[\s*\{',
}
_XML_ROOTS = {"RDF": Syntax.RDF_XML, "LexicalResource": Syntax.LMF}
_SUPPORTED = "Give OWL, RDF, SKOS, OBO, WordNet, ICF YAML, or a table with the columns id, parent and label."


def detect(file: Input) -> Syntax:
    if file.data.startswith(b"PK\x03\x04"):
        return Syntax.WORDNET_ZIP
    if b"\0" in file.data[:1000] or file.data.startswith(b"%PDF"):
        raise file.fault("this is a binary file, or text that isn't UTF-8", f"{_SUPPORTED} Save text as UTF-8.")
    head = file.data[: 1 << 18].decode(errors="replace")
    start = re.sub(r"\A(?:\s++|[#!][^\r\n]*+)*+", "", head)
    if not head.strip():
        raise file.fault("the file is empty", "Check that it was downloaded or saved whole.")
    if re.match(r"(?is)(?:<\?xml.*?\?>\s*)?(?:<!--.*?-->\s*)*+<(?:!doctype\s+html|html[\s>])", start):
        raise file.fault(
            "this is a web page, not an ontology", "Download the file itself; on GitHub, use its Raw link."
        )
    if start.startswith("version https://git-lfs"):
        raise file.fault("this is a Git LFS pointer, not the ontology", "Run `git lfs pull`.")
    if re.match(r"<(?:[?!]|[\w.-]+(?::[\w.-]+)?\s)", start):
        return _xml_syntax(file)
    for syntax, opening in _OPENINGS.items():
        if re.match(opening, start):
            return syntax
    if re.match(rf"{_NODE}|[\[{{(]\s*[<\]]", start):
        quad = rf"(?m)^{_NODE}[ \t]+{_NODE}[ \t]+(?:{_NODE}|{_LITERAL})[ \t]+{_NODE}[ \t]*\.\s*$"
        return Syntax.QUADS if re.search(quad.encode(), file.data) else Syntax.TURTLE
    if re.search(r"(?im)(?:^|\r)(?:format-version:|\[(?:Term|Typedef|Instance)\]\s*(?:\r|$))", head):
        return Syntax.OBO
    if re.search(r"(?im)^(?:triads|concepts)\s*:", head):
        return Syntax.ICF
    if tables.find_header(head, table.REQUIRED) or re.search(r"(?i)\.[ct]sv(\.\w+)?$", file.name):
        return Syntax.TABLE
    raise file.fault(f"the format isn't one that ontokin reads; it starts {start[:60]!r}", _SUPPORTED)


def _xml_syntax(file: Input) -> Syntax:
    prolog = xml_guard.read_prolog(file)
    root = prolog.root.rpartition(":")[2]
    if root == "Ontology" and not any(name.endswith(":about") for name in prolog.attributes):
        return Syntax.OWL_XML
    if root in _XML_ROOTS or any(value.endswith("rdf-syntax-ns#") for value in prolog.attributes.values()):
        return _XML_ROOTS.get(root, Syntax.RDF_XML)
    raise file.fault(f"this XML, with the root <{prolog.root}>, is no ontology", _SUPPORTED)
