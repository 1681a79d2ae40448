"""WordNet's database files (wndb(5)), in a folder or in NLTK's zip. Ids are NLTK's synset names."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ontokin.errors import BadInputError
from ontokin.files.inputs import Input, unpack
from ontokin.schema.graph import ANTONYM, DERIVATION, IS_A, PART_OF, SIMILAR_TO, ConceptKind, EdgeKind
from ontokin.schema.records import NO_DETAILS, Concept, Edge, Ontology

Opener = Callable[[str], Input | None]
_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_TYPE_NUMBERS = {"n": 1, "v": 2, "a": 3, "r": 4, "s": 5}
_POINTERS = {
    "@": IS_A, "@i": IS_A, "#m": "MEMBER_OF", "#p": PART_OF, "#s": "SUBSTANCE_OF", "=": "ATTRIBUTE", "+": DERIVATION,
    ";c": "DOMAIN_TOPIC", ";r": "DOMAIN_REGION", ";u": "DOMAIN_USAGE", "*": "ENTAILS", ">": "CAUSES", "^": "ALSO_SEE",
    "$": "VERB_GROUP", "&": SIMILAR_TO, "<": "PARTICIPLE_OF", "\\": "PERTAINS_TO", "!": ANTONYM,
}  # fmt: skip
_INVERSES = {"~": "@", "~i": "@i", "%m": "#m", "%p": "#p", "%s": "#s", "-c": ";c", "-r": ";r", "-u": ";u"}
_KINDS = {"@": EdgeKind.HYPERNYM, "@i": EdgeKind.INSTANCE}
_EXAMPLE = re.compile(r'"([^"]*)"')
_MARKER = re.compile(r"\((?:a|p|ip)\)$")
_REMEDY = "Use an unchanged copy of WordNet's dict folder."


@dataclass(slots=True)
class _Synset:
    line: int
    type: str
    lexfile: int
    words: list[str]
    lex_ids: list[int]
    pointers: list[str]
    frames: list[int]
    gloss: str
    name: str = ""


def folder_of(path: Path) -> Path | None:
    """The folder with the database files: `path`, or its `dict`."""
    return next((folder for folder in (path, path / "dict") if (folder / "data.noun").is_file()), None)


def read_folder(folder: Path) -> Ontology:
    return _Reader(str(folder), lambda name: Input.open(folder / name) if (folder / name).exists() else None).read()


def read_zip(file: Input) -> Ontology:
    def open_member(name: str) -> Input | None:
        if (member := members.get(name)) is None:
            return None
        return Input(f"{file.name}/{name}", unpack(file.name, archive.open(member), member.compress_size))

    try:
        archive = zipfile.ZipFile(io.BytesIO(file.data))
        members = {PurePosixPath(one.filename).name: one for one in archive.infolist()}
        if "data.noun" not in members:
            raise file.fault("this zip holds no WordNet", "Unpack it, or save a spreadsheet as CSV, and import that.")
        return _Reader(file.name, open_member).read()
    except (zipfile.BadZipFile, NotImplementedError, RuntimeError) as error:
        raise file.fault(f"the zip is damaged or cut short ({error})", "Download it again.") from error


class _Reader:
    def __init__(self, name: str, opener: Opener) -> None:
        self._name = name
        self._open = opener
        self._synsets: dict[str, _Synset] = {}  # by offset and part of speech: 02084071-n
        self._senses: dict[tuple[str, str], list[str]] = {}
        self._place = name, 0

    def read(self) -> Ontology:
        with self._naming_the_place():
            for pos, suffix in _FILES.items():
                for line in self._lines(f"data.{suffix}"):
                    self._synsets[f"{line[:8]}-{pos}"] = self._parse_synset(line)
                for fields in map(str.split, self._lines(f"index.{suffix}")):
                    keys = self._senses[fields[0], pos] = [f"{offset}-{pos}" for offset in fields[-int(fields[2]) :]]
                    self._name_synsets(fields[0], keys)
            inflections = self._inflections()
            counts = {fields[0]: int(fields[2]) for fields in map(str.split, self._lines("cntlist.rev", needed=False))}
            concepts = [self._concept(key, synset, inflections, counts) for key, synset in self._placed()]
            return Ontology(concepts, self._edges())

    @contextmanager
    def _naming_the_place(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError) as error:
            problem = (
                f"refers to {error}, which is missing" if isinstance(error, KeyError) else "is malformed or cut short"
            )
            raise BadInputError(f"{self._place[0]}, line {self._place[1]}: the entry {problem}.", _REMEDY) from error

    def _lines(self, name: str, needed: bool = True) -> Iterator[str]:
        file = self._open(name)
        if file is None and needed:
            raise BadInputError(f"{self._name} lacks WordNet's file {name}.", _REMEDY)
        for number, line in enumerate(file.text().split("\n"), 1) if file else ():
            if line.strip() and not line.startswith("  "):  # the licence is indented
                self._place = f"{self._name}/{name}", number
                yield line
        if file and needed and file.data and not file.data.endswith(b"\n"):
            raise ValueError

    def _placed(self) -> Iterator[tuple[str, _Synset]]:
        files = {pos: f"{self._name}/data.{suffix}" for pos, suffix in _FILES.items()}
        for key, synset in self._synsets.items():
            self._place = files[key[-1]], synset.line
            yield key, synset

    def _parse_synset(self, line: str) -> _Synset:
        head, gloss = line.split("|", 1)
        fields = head.split()
        words_end = 4 + 2 * int(fields[3], 16)
        pointers_end = words_end + 1 + 4 * int(fields[words_end])
        if len(fields) < pointers_end or words_end <= 4:
            raise ValueError
        words = [_MARKER.sub("", word) if word[-1] == ")" else word for word in fields[4:words_end:2]]
        lex_ids = [int(digit, 16) for digit in fields[5:words_end:2]]
        frames = sorted({int(number) % 100 for number in fields[pointers_end + 2 :: 3]})
        pointers = fields[words_end + 1 : pointers_end]
        return _Synset(self._place[1], fields[2], int(fields[1]), words, lex_ids, pointers, frames, gloss.strip())

    def _name_synsets(self, lemma: str, keys: list[str]) -> None:
        """After its first word. NLTK counts a satellite among the word's satellites only."""
        satellites = 0
        for rank, key in enumerate(keys, 1):
            synset = self._synsets[key]
            satellites += synset.type == "s"
            if synset.words[0].lower() == lemma:
                synset.name = f"{lemma}.{synset.type}.{satellites if synset.type == 's' else rank:02d}"

    def _inflections(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for pos, suffix in _FILES.items():
            for form, *bases in map(str.split, self._lines(f"{suffix}.exc", needed=False)):
                for base in bases:
                    for rank, key in enumerate(self._senses.get((base, pos), ()), 1):
                        found[key].append(f"{form.replace('_', ' ')}#{pos}#{rank}")
        return found

    def _concept(self, key: str, synset: _Synset, inflections: dict[str, list[str]], counts: dict[str, int]) -> Concept:
        pos, lemmas = key[-1], [word.lower() for word in synset.words]
        names = [word.replace("_", " ") for word in synset.words]
        ranks = [self._senses[lemma, pos].index(key) + 1 for lemma in lemmas]
        frame, head = f"%{_TYPE_NUMBERS[synset.type]}:{synset.lexfile:02d}", self._head_of(synset)
        sense_keys = [
            f"{lemma}{frame}:{lex_id:02d}:{head}" for lemma, lex_id in zip(lemmas, synset.lex_ids, strict=True)
        ]
        tagged = [counts.get(sense_key, 0) for sense_key in sense_keys]
        examples = _EXAMPLE.findall(synset.gloss) if '"' in synset.gloss else []
        details = {"examples": examples, "frames": synset.frames, "sense_counts": tagged if any(tagged) else []}
        return Concept(
            synset.name,
            names[0],
            kind=ConceptKind.SYNSET,
            synonyms=names[1:],
            definition=(_EXAMPLE.sub("", synset.gloss) if examples else synset.gloss).strip("; "),
            alt_ids=[key, *([f"{key[:8]}-s"] if synset.type == "s" else ()), *sense_keys],
            pos=pos,
            senses=[f"{name}#{pos}#{rank}" for name, rank in zip(names, ranks, strict=True)],
            inflections=inflections.get(key, ()),
            details={"lexfile": synset.lexfile} | {name: values for name, values in details.items() if values},
        )

    def _head_of(self, synset: _Synset) -> str:
        if synset.type != "s":
            return ":"
        head = self._synsets[f"{synset.pointers[4 * synset.pointers[::4].index('&') + 1]}-a"]
        return f"{head.words[0].lower()}:{head.lex_ids[0]:02d}"

    def _edges(self) -> list[Edge]:
        """A pointer and its inverse make one edge. One between words lists them, as `good>bad`."""
        found: dict[tuple[str, str, str], tuple[str, ...]] = {}
        for _, synset in self._placed():
            fields = iter(synset.pointers)
            for symbol, offset, pos, words in zip(fields, fields, fields, fields, strict=True):
                start, end = synset, self._synsets[f"{offset}-{'a' if pos == 's' else pos}"]
                first, second = words[:2], words[2:]
                if symbol in _INVERSES:
                    symbol, start, end, first, second = _INVERSES[symbol], end, start, second, first
                elif symbol not in _POINTERS:
                    raise ValueError
                pairs = found.setdefault(edge := (start.name, symbol, end.name), ())
                if words != "0000":
                    pair = f"{start.words[int(first, 16) - 1]}>{end.words[int(second, 16) - 1]}"
                    found[edge] = pairs if pair in pairs else (*pairs, pair)
        return [
            Edge(
                start,
                _POINTERS[symbol],
                end,
                _KINDS.get(symbol, EdgeKind.ASSERTED),
                {"words": list(pairs)} if pairs else NO_DETAILS,
            )
            for (start, symbol, end), pairs in found.items()
        ]
