"""What an import changes, as lines for people, as rows, and as release notes in Markdown."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import groupby

from ontokin.schema.results import Changes, ConceptChange, ImportPreview, ImportReport, ImportSummary
from ontokin.service.output import Format, emit, markdown_text, say
from ontokin.service.views import left_out, some

_SHOWN = 10
_COLUMNS = ("change", "id", "label", "before", "after")


class ChangeFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    TSV = "tsv"
    MARKDOWN = "markdown"


def emit_changes(changes: Changes, style: ChangeFormat) -> None:
    if style is ChangeFormat.MARKDOWN:
        say(release_notes(changes))
    elif style in (ChangeFormat.CSV, ChangeFormat.TSV):
        emit(changes.details, Format(style), columns=_COLUMNS)
    else:
        emit(changes, Format(style), preview if isinstance(changes, ImportPreview) else difference)


def emit_report(report: ImportReport, style: ChangeFormat) -> None:
    if style is not ChangeFormat.MARKDOWN:
        emit(report, Format(style), import_report)
    elif report.changes:
        say(release_notes(report.changes))
    else:
        say(map(markdown_text, import_report(report)))


def import_report(report: ImportReport) -> Iterator[str]:
    yield from _summary("Imported", report)
    if report.changes:
        yield from difference(report.changes)
    yield from left_out(report)


def preview(report: ImportPreview) -> Iterator[str]:
    yield from _summary("Would import", report)
    yield from difference(report)
    yield from left_out(report)
    if report.refusal:
        yield f"The import would stop. {report.refusal}"


def difference(changes: Changes) -> Iterator[str]:
    if not changes.details:
        yield "No concept differs between the two releases."
    for kind, group in groupby(changes.details, lambda one: one.change):
        listed = list(group)
        yield f"{kind.capitalize()}: {len(listed):,}"
        yield from (f"  {' '.join(_described(one).split())[:200]}" for one in listed[:_SHOWN])
        if len(listed) > _SHOWN:
            yield f"  and {len(listed) - _SHOWN:,} more"
    if changes.kept:
        yield f"Kept as obsolete, for what you have attached to them: {some(changes.kept)}"
    if changes.links_moved:
        yield f"Links moved from merged concepts to their survivors: {changes.links_moved:,}"
    if changes.clashes:
        yield f"Changed by both you and the file: {some([f'{one.id} ({one.what})' for one in changes.clashes])}"


def release_notes(changes: Changes) -> Iterator[str]:
    yield "# Changes"
    groups = [(kind, list(group)) for kind, group in groupby(changes.details, lambda one: one.change)]
    yield ""
    yield (", ".join(f"{len(listed):,} {kind}" for kind, listed in groups) or "No concept differs") + "."
    for kind, listed in groups:
        yield from ("", f"## {kind.capitalize()}", "")
        yield from (f"- {markdown_text(_described(one))}" for one in listed)


def _summary(deed: str, report: ImportSummary) -> Iterator[str]:
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in report.kinds.items())
    yield f"{deed} {report.source}: {report.concepts:,} concepts ({kinds}) and {report.relations:,} relations."
    if report.obsolete:
        yield f"{report.obsolete:,} of the concepts are obsolete."
    if report.cycles:
        yield f"Cycles, whose members count as equivalent: {len(report.cycles):,}, such as {some(report.cycles[0])}."


def _described(one: ConceptChange) -> str:
    name = one.label if one.label == one.id else f"{one.label} ({one.id})"
    match one.change:
        case "merged":
            return f"{name}, into {one.after}"
        case "renamed":
            return f'{name}, formerly "{one.before}"'
        case "redefined":
            return f"{name}: {one.after or 'no definition now.'}" + (f" Formerly: {one.before}" if one.before else "")
        case "moved":
            return f"{name}, from {one.before or 'no parent'} to {one.after or 'no parent'}"
        case "revised":
            return f"{name}, in {one.after}"
    return f"{name}, formerly {one.before}" if one.before else name
