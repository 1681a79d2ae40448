"""IRIs, the CURIEs that shorten them, and the names made from them."""

import re
from collections.abc import Mapping

OBO = "http://purl.obolibrary.org/obo/"

# These always have these names, so that annotation keys are the same in every source.
STANDARD_PREFIXES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcterms": "http://purl.org/dc/terms/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "obo": OBO,
    "oboInOwl": "http://www.geneontology.org/formats/oboInOwl#",
    "ontokin": "urn:ontokin:",
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "sh": "http://www.w3.org/ns/shacl#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "skosxl": "http://www.w3.org/2008/05/skos-xl#",
    "swrl": "http://www.w3.org/2003/11/swrl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
# These give way to a file's own names.
COMMON_PREFIXES = {
    "brick": "https://brickschema.org/schema/Brick#",
    "dcat": "http://www.w3.org/ns/dcat#",
    "its": "http://www.w3.org/2005/11/its",
    "prov": "http://www.w3.org/ns/prov#",
    "schema": "http://schema.org/",
    "sdo": "https://schema.org/",
}
_OBO_ID = re.compile(r"([A-Za-z][A-Za-z0-9]*(?:_[A-Za-z]+)*)_([^\s_/#:]+)")
# It starts at the capital, which the engine finds far sooner than a place between two letters.
_WORD_IN_CAMEL_CASE = re.compile(r"[A-Z](?<=[a-z].)(?=[a-z])")
_URI_SCHEMES = frozenset({"http", "https", "urn", "file", "ftp", "mailto", "tag", "doi"})


class Prefixes:
    """Turns IRIs into ids and back."""

    def __init__(self, declared: Mapping[str, str]) -> None:
        self.namespaces = dict(STANDARD_PREFIXES)
        for prefix, namespace in (*declared.items(), *COMMON_PREFIXES.items()):
            taken = prefix in self.namespaces or namespace in self.namespaces.values()
            if prefix and namespace and not taken and prefix not in _URI_SCHEMES and prefix != "_":
                self.namespaces[prefix] = namespace
        self._prefix_of = {namespace: prefix for prefix, namespace in self.namespaces.items()}
        longest_first = sorted(self._prefix_of, key=len, reverse=True)
        self._namespace = re.compile("|".join(map(re.escape, longest_first)))

    def shorten(self, iri: str) -> str:
        if iri.startswith(OBO) and (parts := _OBO_ID.fullmatch(iri, len(OBO))):
            curie = f"{parts[1]}:{parts[2]}"
            if self.expand(curie) == iri:
                return curie
        found = self._namespace.match(iri)
        return f"{self._prefix_of[found[0]]}:{iri[found.end() :]}" if found and found[0] != iri else iri

    def expand(self, name: str) -> str | None:
        """None where `name` is neither a CURIE nor an IRI. An undeclared prefix is an OBO id space."""
        prefix, colon, local = name.partition(":")
        if not colon:
            return None
        if prefix in self.namespaces:
            return self.namespaces[prefix] + local
        return name if prefix in _URI_SCHEMES or local.startswith("//") else f"{OBO}{prefix}_{local}"

    def custom(self) -> dict[str, str]:
        built_in = (STANDARD_PREFIXES | COMMON_PREFIXES).items()
        return dict(pair for pair in self.namespaces.items() if pair not in built_in)


def local_name(iri: str) -> str:
    return re.split(r"[#/:]", iri.rstrip("#/"))[-1] or iri


def split_camel_case(name: str) -> str:
    return _WORD_IN_CAMEL_CASE.sub(r" \g<0>", name)


def relationship_type(name: str) -> str:
    """`hasTopping` and `has topping` both give HAS_TOPPING."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    return "_".join(words).upper()[:200] or "RELATION"


def is_wordlike(name: str) -> bool:
    """`MozzarellaTopping` and `CO2_Sensor` are; `HP_0001250`, `c12` and a UUID aren't."""
    return name.isalpha() or (bool(re.search(r"[^\W\d_]{3}", name)) and not re.search(r"\d{3}|\d[a-f]+\d", name))
