"""From a subject's annotations to a concept's label, synonyms, definition and other properties."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from ontokin.ingest.rdf import vocabulary as terms
from ontokin.ingest.rdf.statements import LINK, Facts, Key
from ontokin.schema.identifiers import Prefixes, is_wordlike, local_name
from ontokin.schema.records import Concept, Conventions

_FOREIGN = 4
_PROPERTY_NAME = re.compile(r"(.+?)(@[A-Za-z][\w-]*|\^\^.+)?")


class _Role(Enum):
    LABEL = auto()
    SYNONYM = auto()
    DEFINITION = auto()
    OTHER = auto()


class _Meaning(NamedTuple):
    """Sorts the most wanted first."""

    remoteness: int  # of the language
    preference: int
    name: str
    role: _Role
    key: Key


class Annotator:
    def __init__(self, prefixes: Prefixes, id_of: Callable[[str], str], language: str | None, obo: bool) -> None:
        self._prefixes = prefixes
        self._id_of = id_of
        self._language = (language or "en").lower()
        # OBO ontologies have a tag for definitions, so their comments are none.
        self._definitions = terms.DEFINITIONS[:-1] if obo else terms.DEFINITIONS
        self._meaning = cache(self._work_out)
        self._label_keys: Counter[str] = Counter()
        self._definition_keys: Counter[str] = Counter()

    def properties(self, facts: Mapping[Key, list[str]]) -> dict[str, list[str]]:
        """Sorted, so that the order of a file's statements leaves no trace."""
        found = {}
        for key, values in facts.items():
            if key[1] == LINK:
                values = list(map(self._id_of, values))
            found[self._meaning(key).name] = values if len(values) == 1 else sorted(set(values))
        return found

    def name_of(self, key: Key) -> str:
        return self._meaning(key).name

    def concept(self, iri: str, kind: str, facts: Facts) -> Concept:
        concept = Concept(self._id_of(iri), "", iri, kind)
        details = concept.details = self.properties(facts)
        meanings = sorted(map(self._meaning, facts))
        names: dict[str, int] = {}
        label_remoteness = 0
        for remoteness, _, name, role, key in meanings:
            if role is _Role.OTHER:
                self._take_other(concept, details, name, key)
            elif role is _Role.DEFINITION:
                if concept.definition is None:
                    concept.definition = details[name][0]
                    self._definition_keys[name] += 1
            else:
                if role is _Role.LABEL and not concept.label and not self._iri_reads_better(iri, remoteness, key):
                    concept.label, label_remoteness = details[name][0], remoteness
                    self._label_keys[name] += 1
                for text in details[name]:
                    names.setdefault(text, remoteness)
        if not concept.label.strip():
            concept.label = local_name(iri) if is_wordlike(local_name(iri)) else concept.id
        names.pop(concept.label, None)
        if names:
            concept.synonyms = list(names)
            farthest_own = max(label_remoteness, 2)
            concept.translations = [name for name, remoteness in names.items() if remoteness > farthest_own]
        return concept

    def settle(self, concepts: list[Concept], conventions: Conventions) -> None:
        """Drops the annotations that `label` and `definition` merely repeat, and records which those are."""
        conventions.label_key = _commonest(self._label_keys, conventions.label_key)
        conventions.definition_key = _commonest(self._definition_keys, conventions.definition_key)
        for concept in concepts:
            for key, text in ((conventions.label_key, concept.label), (conventions.definition_key, concept.definition)):
                if concept.details.get(key) == [text] and isinstance(concept.details, dict):
                    del concept.details[key]

    def _take_other(self, concept: Concept, details: dict[str, list[str]], name: str, key: Key) -> None:
        predicate, values = key[0], details[name]
        if predicate == terms.ALT_ID:
            concept.alt_ids = sorted({*concept.alt_ids, *details.pop(name)})
        elif predicate == terms.DEPRECATED and values[0].lower() in ("true", "1"):
            concept.obsolete = bool(details.pop(name))
        elif predicate in terms.REPLACEMENTS:
            heirs = (self._id_of(heir) if "://" in heir else heir for heir in details.pop(name))
            concept.replaced_by = sorted({*concept.replaced_by, *heirs})
        elif predicate == terms.ORDER and re.fullmatch(r"-?[0-9]{1,18}", values[0]):
            concept.order = int(details.pop(name)[0])

    def _iri_reads_better(self, iri: str, remoteness: int, key: Key) -> bool:
        """Many OWL files name classes in English by their IRIs, and keep labels for translations."""
        return remoteness == _FOREIGN and key[0] == terms.LABEL and is_wordlike(local_name(iri))

    def _work_out(self, key: Key) -> _Meaning:
        predicate, form = key
        suffix = f"^^{self._prefixes.shorten(form[2:])}" if form.startswith("^^") and form != LINK else form
        name = self._prefixes.shorten(predicate) + suffix
        if ":" not in name:  # a lenient parser lets a relative IRI through, which mustn't pass for `id` or `number`
            name = f":{name}"
        roles = ((_Role.LABEL, terms.LABELS), (_Role.SYNONYM, terms.SYNONYMS), (_Role.DEFINITION, self._definitions))
        for place, (role, predicates) in enumerate(roles):
            if predicate in predicates and form != LINK:
                return _Meaning(self._remoteness(form), 100 * place + predicates.index(predicate), name, role, key)
        return _Meaning(0, 0, name, _Role.OTHER, key)

    def _remoteness(self, form: str) -> int:
        if not form.startswith("@"):
            return 2
        language = form[1:].partition("-")[0]
        if language == self._language.partition("-")[0]:
            return 0 if form[1:] == self._language else 1
        return 3 if language == "en" else _FOREIGN


def key_of(name: str, prefixes: Prefixes) -> Key | None:
    """The predicate and form behind a property's name; None if it isn't an annotation's."""
    parts = _PROPERTY_NAME.fullmatch(name)
    if not parts or not (predicate := prefixes.expand(parts[1])):
        return None
    form = parts[2] or ""
    return predicate, f"^^{prefixes.expand(form[2:])}" if form.startswith("^^") and form != LINK else form


def _commonest(counts: Counter[str], default: str) -> str:
    return min(counts, key=lambda key: (-counts[key], key), default=default)
