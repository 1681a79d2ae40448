"""WN-LMF, the XML of Open English WordNet and the wordnets of other languages. Ids are the file's own."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from xml.etree import ElementTree

from ontokin.files.inputs import Input
from ontokin.ingest.formats import xml_guard
from ontokin.schema.graph import ANTONYM, IS_A, PART_OF, SIMILAR_TO, ConceptKind, EdgeKind
from ontokin.schema.identifiers import relationship_type
from ontokin.schema.records import NO_DETAILS, Concept, Edge, Ontology

# Named as for Princeton's files. Any other relation keeps its own name.
_TYPES = {
    "hypernym": IS_A, "instance_hypernym": IS_A, "holo_part": PART_OF, "holo_member": "MEMBER_OF",
    "holo_substance": "SUBSTANCE_OF", "similar": SIMILAR_TO, "also": "ALSO_SEE", "antonym": ANTONYM,
    "exemplifies": "DOMAIN_USAGE", "participle": "PARTICIPLE_OF", "pertainym": "PERTAINS_TO",
}  # fmt: skip
_INVERSES = {
    "hyponym": "hypernym", "instance_hyponym": "instance_hypernym", "mero_part": "holo_part",
    "mero_member": "holo_member", "mero_substance": "holo_substance", "meronym": "holonym",
    "mero_location": "holo_location", "mero_portion": "holo_portion", "is_entailed_by": "entails",
    "is_caused_by": "causes", "has_domain_topic": "domain_topic", "has_domain_region": "domain_region",
    "is_exemplified_by": "exemplifies",
}  # fmt: skip
_KINDS = {"hypernym": EdgeKind.HYPERNYM, "instance_hypernym": EdgeKind.INSTANCE}
_UNSTORED = {"SyntacticBehaviour": "syntactic frames", "Pronunciation": "pronunciations", "Tag": "tags of word forms"}


@dataclass(slots=True)
class _Sense:
    id: str
    synset: str
    word: str
    name: str  # dog#n#1
    forms: list[str]
    language: str
    count: int
    examples: list[str]


@dataclass
class _Lexicons:
    synsets: list[tuple[ElementTree.Element, str]] = field(default_factory=list)
    senses: dict[str, _Sense] = field(default_factory=dict)
    relations: list[tuple[str, str, str]] = field(default_factory=list)
    ranks: Counter[tuple[str, str, str]] = field(default_factory=Counter)


def read(files: list[Input], language: str | None) -> Ontology:
    """Together, since one lexicon may give words to another's synsets."""
    lexicons, ontology = _Lexicons(), Ontology()
    for file in files:
        try:
            root = ElementTree.fromstring(xml_guard.checked(file, xml_guard.read_prolog(file)))
            for lexicon in root:
                _collect(lexicon, lexicons, ontology)
        except (KeyError, ElementTree.ParseError) as error:
            raise file.fault(
                f"this isn't valid WN-LMF: an element lacks {error}", "Check it against the DTD."
            ) from error
    members = defaultdict(list)
    for sense in lexicons.senses.values():
        members[sense.synset].append(sense)
    for synset, own_language in lexicons.synsets:
        ontology.concepts.append(_concept(synset, members.pop(synset.attrib["id"], []), language or own_language))
    for name, senses in members.items():
        ontology.concepts.append(_concept(ElementTree.Element("ExternalSynset", id=name), senses, senses[0].language))
    ontology.edges = _edges(lexicons)
    ontology.conventions.language = language
    return ontology


def _collect(lexicon: ElementTree.Element, lexicons: _Lexicons, ontology: Ontology) -> None:
    language, name = lexicon.get("language", ""), lexicon.attrib["id"]
    facts = {key.rpartition("}")[2]: text for key, text in lexicon.attrib.items()}
    facts = {f"lmf_{key}": text for key, text in facts.items() if key not in ("id", "label")}
    ontology.resources.append(Concept(name, lexicon.get("label", name), kind=ConceptKind.RESOURCE, details=facts))
    for tag, kind in _UNSTORED.items():
        for _ in lexicon.iter(tag):
            ontology.skipped.add(kind, name)
    for element in lexicon:
        if element.tag in ("Synset", "ExternalSynset"):
            lexicons.synsets.append((element, language))
        lemma = element.find("Lemma")
        for sense in element.iterfind("Sense"):
            if lemma is None:
                ontology.skipped.add("senses of words in another lexicon", sense.attrib["id"])
                continue
            word, pos = lemma.attrib["writtenForm"], _pos(lemma)
            lexicons.ranks[key := (language, word.lower(), pos)] += 1
            place = f"#{pos}#{lexicons.ranks[key]}"
            lexicons.senses[sense.attrib["id"]] = _Sense(
                sense.attrib["id"],
                sense.attrib["synset"],
                word,
                word + place,
                [form.attrib["writtenForm"] + place for form in element.iterfind("Form")],
                language,
                sum(int(text) for text in _texts(sense, "Count") if text.isdecimal() and len(text) < 12),
                _texts(sense, "Example"),
            )
        for owner in (element, *element.iterfind("Sense"), *element.iterfind("ExternalSense")):
            for relation in (*owner.iterfind("SynsetRelation"), *owner.iterfind("SenseRelation")):
                subtypes = [text for key, text in relation.attrib.items() if key.endswith("}type")]
                kind = subtypes[0] if relation.get("relType") == "other" and subtypes else relation.attrib["relType"]
                lexicons.relations.append((owner.attrib["id"], kind, relation.attrib["target"]))


def _concept(synset: ElementTree.Element, senses: list[_Sense], language: str) -> Concept:
    name, listed = synset.attrib["id"], synset.get("members", "").split()
    senses.sort(
        key=lambda sense: (sense.language != language, listed.index(sense.id) if sense.id in listed else len(listed))
    )
    words = list(dict.fromkeys(sense.word for sense in senses)) or [name]
    own = {sense.word for sense in senses if sense.language == senses[0].language}
    definitions = _texts(synset, "Definition") or _texts(synset, "ILIDefinition")
    details: dict[str, list[str] | list[int] | str | None] = {
        "examples": _texts(synset, "Example") + [example for sense in senses for example in sense.examples],
        "other_definitions": definitions[1:],
        "lexfile": synset.get("lexfile"),
        "sense_languages": [sense.language for sense in senses],
        "sense_counts": [sense.count for sense in senses] if any(sense.count for sense in senses) else None,
    }
    return Concept(
        name,
        words[0],
        kind=ConceptKind.SYNSET if synset.tag == "Synset" else ConceptKind.REFERENCE,
        synonyms=words[1:],
        translations=[word for word in words[1:] if word not in own],
        definition=definitions[0] if definitions else None,
        alt_ids=[ili for ili in [synset.get("ili", "")] if ili not in ("", "in")] + [sense.id for sense in senses],
        pos=_pos(synset) if "partOfSpeech" in synset.attrib else None,
        senses=[sense.name for sense in senses],
        inflections=[form for sense in senses for form in sense.forms],
        details={key: value for key, value in details.items() if value},
    )


def _edges(lexicons: _Lexicons) -> list[Edge]:
    found: dict[tuple[str, str, str], dict[str, None]] = {}
    for start, kind, end in lexicons.relations:
        if kind in _INVERSES:
            start, kind, end = end, _INVERSES[kind], start
        first, second = lexicons.senses.get(start), lexicons.senses.get(end)
        pairs = found.setdefault((first.synset if first else start, kind, second.synset if second else end), {})
        if first and second:
            pairs[f"{first.word}>{second.word}"] = None
    return [
        Edge(
            start,
            _TYPES.get(kind) or relationship_type(kind),
            end,
            _KINDS.get(kind, EdgeKind.ASSERTED),
            {"words": list(pairs)} if pairs else NO_DETAILS,
        )
        for (start, kind, end), pairs in found.items()
    ]


def _pos(element: ElementTree.Element) -> str:
    pos = element.get("partOfSpeech") or "u"
    return "a" if pos == "s" else pos[0]


def _texts(element: ElementTree.Element, tag: str) -> list[str]:
    return [text for child in element.iterfind(tag) if (text := (child.text or "").strip())]
