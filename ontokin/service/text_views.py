"""Results about texts and documents, as lines for people and as Markdown and Mermaid."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ontokin.schema.results import CollectionReport, DocumentMatch, Reading, Story, TextSimilarity
from ontokin.service.output import grid, markdown_text
from ontokin.service.views import left_out, some

_DEEPEST_INDENT = 40


def comparison(result: TextSimilarity) -> Iterator[str]:
    yield f"{result.measure} = {result.score:.4f}" + (f"  by {result.model}" if result.model else "")
    yield "Parts:"
    yield from grid(list(result.parts.items()), "  ")
    if result.aligned:
        yield "Aligned words:"
        rows = [[one.a, "~", one.b, one.score, one.ancestor and f"both {one.ancestor.label}"] for one in result.aligned]
        yield from grid(rows, "  ")
    if result.opposites:
        yield f"Opposites: {', '.join(f'{pair.a} / {pair.b}' for pair in result.opposites)}"
    for difference in result.differences:
        yield f"Different {difference.kind}: {some(difference.a) or '(none)'} / {some(difference.b) or '(none)'}"
    yield from result.notes


def collection_report(report: CollectionReport) -> Iterator[str]:
    yield f"{report.collection} has {report.documents:,} documents: {report.added:,} added, {report.updated:,} updated."
    yield f"Encoded {report.encoded:,} with {report.model}."
    if report.tagged_with:
        yield f"They are linked to the concepts of: {', '.join(report.tagged_with)}."
    yield from left_out(report)


def matches(found: Sequence[DocumentMatch]) -> Iterator[str]:
    for match in found:
        yield f"{match.score:.4f}  {_titled(match)}"
        reasons = [
            ("words", ", ".join(match.terms)),
            ("concepts", ", ".join(concept.label for concept in match.concepts)),
            ("mentions", " > ".join(concept.label for concept in match.path)),
        ]
        yield from grid([reason for reason in reasons if reason[1]], "        ")
    if not found:
        yield "Nothing found."


def stories(found: Sequence[Story]) -> Iterator[str]:
    for story in found:
        if len(story.documents) > 1:
            yield f"{len(story.documents):>4}  {story.title}"
            yield f"      {some(story.documents)}"
    yield f"{sum(len(story.documents) == 1 for story in found):,} documents stand alone."


def hierarchy(readings: Sequence[Reading]) -> Iterator[str]:
    from ontokin.queries.documents.hierarchy import shape

    yield f"Entry points: {some([one.title or one.id for one in readings if one.parent is None])}"
    yield "Tree:"
    yield from (f"{_indent(one)}  {_titled(one)}{_because(one)}" for one in depth_first(readings))
    yield "Reading order:"
    yield from (f"{place:>4}. {_titled(one)}" for place, one in enumerate(readings, 1))
    forest = shape(readings)
    yield f"Trees: {forest.components:,}, with {forest.outside_largest:.0%} of the texts outside the largest."
    yield f"Balanced: {forest.balanced:.0%} of the texts that have children."


def markdown(readings: Sequence[Reading]) -> Iterator[str]:
    yield from ("# Hierarchy", "")
    yield from (f"{_indent(one)}- {markdown_text(_titled(one) + _because(one))}" for one in depth_first(readings))
    yield from ("", "# Reading order", "")
    yield from (f"{place}. {markdown_text(_titled(one))}" for place, one in enumerate(readings, 1))


def mermaid(readings: Sequence[Reading]) -> Iterator[str]:
    def quoted(text: str) -> str:
        return '"' + re.sub(r"[^\w ,.-]", lambda found: f"#{ord(found[0])};", " ".join(text.split())) + '"'

    node = {reading.id: f"d{place}" for place, reading in enumerate(readings)}
    yield "flowchart TD"
    for reading in readings:
        yield f"    {node[reading.id]}[{quoted(reading.title or reading.id)}]"
        if reading.parent is not None:
            label = f"|{quoted(', '.join(reading.terms))}|" if reading.terms else ""
            yield f"    {node[reading.parent]} -->{label} {node[reading.id]}"


def depth_first(readings: Sequence[Reading]) -> Iterator[Reading]:
    children = defaultdict(list)
    for reading in reversed(readings):
        children[reading.parent].append(reading)
    pending = children[None]
    while pending:
        yield (reading := pending.pop())
        pending += children[reading.id]


def _titled(document: DocumentMatch | Reading) -> str:
    return f"{' '.join(document.title.split())} ({document.id})" if document.title else document.id


def _because(reading: Reading) -> str:
    return f": {', '.join(reading.terms)}" if reading.terms else ""


def _indent(reading: Reading) -> str:
    return "  " * min(reading.level, _DEEPEST_INDENT)
