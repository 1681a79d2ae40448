"""Results about concepts, as lines for people."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ontokin.schema.results import (
    BestMatch,
    Branch,
    CollectionReport,
    Description,
    ImportSummary,
    ProfileReport,
    Ranked,
    SetSimilarity,
    Similarity,
    Term,
    View,
)
from ontokin.service.output import grid

_LISTED = 12


def named(term: Term | Branch | Description | Ranked) -> str:
    """An IRI that only repeats the label is left out."""
    return (
        term.label
        if term.id.endswith((f"#{term.label}", f"/{term.label}")) or term.id == term.label
        else f"{term.label} ({term.id})"
    )


def some(items: Sequence[str]) -> str:
    return ", ".join(items[:_LISTED]) + (f", and {len(items) - _LISTED:,} more" if len(items) > _LISTED else "")


def similarity(result: Similarity) -> Iterator[str]:
    yield f"{result.measure} = {result.score:.4f}  in {result.source}"
    for side, term in (("a", result.a), ("b", result.b)):
        yield f"  {side}: {named(term)}" + (f": {term.definition}" if term.definition else "")
    if result.ancestor:
        top = result.path.index(result.ancestor)
        yield f"Common ancestor: {named(result.ancestor)}"
        marks = ["up" if place < top else "top" if place == top else "down" for place in range(len(result.path))]
        yield from grid([[mark, term.number, named(term)] for mark, term in zip(marks, result.path, strict=True)], "  ")
    elif result.path:
        yield "Path:"
        yield from grid([[term.number, named(term)] for term in result.path], "  ")
    yield "Parts:"
    yield from grid(list(result.parts.items()), "  ")
    yield from result.notes


def description(concept: Description) -> Iterator[str]:
    yield named(concept) + (", obsolete" if concept.obsolete else "")
    rows: list[tuple[str, object]] = [
        ("definition", concept.definition),
        ("synonyms", some(concept.synonyms)),
        ("iri", concept.iri),
        ("source", f"{concept.source} ({concept.kind})"),
        ("number", concept.number),
        ("other addresses", some(concept.addresses[1:])),
        ("composite", concept.composite),
        ("trace", concept.trace),
        ("children", some(concept.children)),
    ]
    for name, group in groupby(concept.relations, lambda relation: relation.type):
        rows.append(
            (name, some([f"{one.label or one.target}{' (inferred)' * (one.kind == 'inferred')}" for one in group]))
        )
    for name, value in concept.annotations.items():
        if name != "axiom_notes":
            rows.append((name, some(list(map(str, value))) if isinstance(value, list) else value))
    rows.append(("other senses", some([sense.id for sense in concept.other_senses])))
    yield from grid([row for row in rows if row[1] not in (None, "")], "  ")
    yield from concept.notes


def tree(branches: list[Branch]) -> Iterator[str]:
    for branch in branches:
        hidden = f"  [+{branch.hidden}]" if branch.hidden else ""
        yield f"{'  ' * branch.level}{branch.number or '-'}  {named(branch)}{hidden}"


def profile_report(report: ProfileReport) -> Iterator[str]:
    yield f"Stored {report.name}: {report.profiles:,} profiles, with {report.annotations:,} links to {report.source}."
    if report.kept:
        yield f"Gone from the file, and kept as obsolete for what you have attached to them: {some(report.kept)}"
    yield from left_out(report)


def ranking(ranked: list[Ranked]) -> Iterator[str]:
    for profile in ranked:
        yield f"{profile.score:.4f}  {named(profile)}"
        yield from _matches(profile.matches)


def set_similarity(result: SetSimilarity) -> Iterator[str]:
    yield f"{result.measure}, best-match average = {result.score:.4f}"
    for title, matches in (("From a to b:", result.a_to_b), ("From b to a:", result.b_to_a)):
        yield title
        yield from _matches(matches)


def view(seen: View) -> Iterator[str]:
    yield f"{named(seen.term)} under {named(seen.under)}"
    stored = some([named(concept) for concept in seen.concepts]) or "none"
    yield from grid([("composite", seen.composite), ("trace", seen.trace), ("stored concepts", stored)], "  ")


def _matches(matches: list[BestMatch]) -> list[str]:
    return grid([[match.score, match.label, "~", match.match_label] for match in matches], "    ")


def left_out(report: ImportSummary | ProfileReport | CollectionReport) -> Iterator[str]:
    if report.skipped:
        yield "Left out:"
        yield from grid(
            [[f"{count:,}", kind, f"e.g. {report.examples[kind]}"] for kind, count in report.skipped.items()], "  "
        )
