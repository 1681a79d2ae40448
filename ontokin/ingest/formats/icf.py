"""ICF ontologies in YAML: triads, and applied concepts with several parents. docs/numbers.md has the format."""

import yaml

from ontokin.errors import BadInputError
from ontokin.files.inputs import Input
from ontokin.ingest.formats.xml_guard import too_nested
from ontokin.schema.graph import CONTRARY_TO, FORM_OF, IS_A, EdgeKind
from ontokin.schema.records import Concept, Edge, Ontology

_SECTIONS = ("triads", "concepts", "definitions", "synonyms")
_Entry = tuple[yaml.Node, list[yaml.Node]]


def read(file: Input) -> Ontology:
    """Reads YAML's node tree, so every name is text (`No` stays "No") and knows its line."""
    try:
        root = yaml.compose(file.text(), yaml.SafeLoader)
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or "a bad character"
        raise file.fault(f"the YAML is malformed ({problem})", "Correct it.", mark and mark.line + 1) from error
    except (RecursionError, ValueError, OverflowError) as error:
        raise too_nested(file) from error
    return _Reader(file).read(root)


class _Reader:
    def __init__(self, file: Input) -> None:
        self._file = file
        self._concepts: dict[str, Concept] = {}
        self._edges: list[Edge] = []

    def read(self, root: yaml.Node | None) -> Ontology:
        sections: dict[str, list[_Entry]] = {name: [] for name in _SECTIONS}
        for key, section in self._pairs(root):
            if (name := self._text(key).lower()) not in sections:
                raise self._fault(key, f"{name!r} is no section", f"Use: {', '.join(_SECTIONS)}.")
            for term, value in self._pairs(section):
                listed = value.value if isinstance(value, yaml.SequenceNode) else [value] if value.value else []
                sections[name].append((term, listed))
        for whole, opposites in sections["triads"]:
            self._add_triad(whole, opposites)
        for term, _ in sections["concepts"]:
            self._define(term)
        for term, parents in sections["concepts"]:
            self._edges += [Edge(self._known(term).id, IS_A, self._known(one).id, EdgeKind.SUBCLASS) for one in parents]
        for term, texts in sections["definitions"]:
            self._known(term).definition = " ".join(map(self._text, texts)) or None
        for term, texts in sections["synonyms"]:
            self._known(term).synonyms = list(map(self._text, texts))
        # The two of a triad take the digits 0 and 1, and applied concepts follow as written.
        for place, concept in enumerate(self._concepts.values(), 2):
            concept.order = place if concept.order is None else concept.order
        return Ontology(list(self._concepts.values()), self._edges)

    def _add_triad(self, whole: yaml.Node, opposites: list[yaml.Node]) -> None:
        general, forms = self._define(whole), [self._define(one) for one in opposites]
        if len(forms) != 2 or len({general.id, *(form.id for form in forms)}) != 3:
            problem = f"the triad of {general.id!r} doesn't have two opposites other than itself"
            raise self._fault(whole, problem, f"Write it as `{general.id}: [One, Other]`.")
        for digit, (form, opposite) in enumerate((forms, forms[::-1])):
            if form.order is not None:
                remedy = "Keep one, and name its other parent under `concepts`."
                raise self._fault(opposites[digit], f"{form.id!r} is a form in two triads", remedy)
            form.order = digit
            self._edges.append(Edge(form.id, IS_A, general.id, EdgeKind.SUBCLASS))
            self._edges.append(Edge(form.id, FORM_OF, general.id, EdgeKind.ASSERTED))
            self._edges.append(Edge(form.id, CONTRARY_TO, opposite.id, EdgeKind.ASSERTED))

    def _define(self, node: yaml.Node) -> Concept:
        name = self._text(node)
        return self._concepts.setdefault(name.casefold(), Concept(name, name))

    def _known(self, node: yaml.Node) -> Concept:
        if (concept := self._concepts.get(self._text(node).casefold())) is None:
            problem = f"{self._text(node)!r} is an unknown concept"
            raise self._fault(node, problem, "Correct its spelling, or add it under `triads` or `concepts`.")
        return concept

    def _pairs(self, node: yaml.Node | None) -> list[tuple[yaml.Node, yaml.Node]]:
        if node is None or not node.value:
            return []
        if not isinstance(node, yaml.MappingNode):
            raise self._fault(node, "expected lines of `name: value` here", "See docs/numbers.md for the format.")
        seen = set()
        for key, _ in node.value:
            if (name := self._text(key).casefold()) in seen:
                raise self._fault(key, f"{self._text(key)!r} is listed twice", "Merge the two lines.")
            seen.add(name)
        return list(node.value)

    def _text(self, node: yaml.Node) -> str:
        if not isinstance(node, yaml.ScalarNode) or not node.value.strip():
            raise self._fault(node, "expected a name here", "Put quotes around a text that holds `:` or `,`.")
        return str(node.value).strip().encode(errors="replace").decode()

    def _fault(self, node: yaml.Node, problem: str, remedy: str) -> BadInputError:
        return self._file.fault(problem, remedy, node.start_mark.line + 1)
