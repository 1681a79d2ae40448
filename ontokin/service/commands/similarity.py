"""Commands that compare concepts."""

from pathlib import Path
from typing import Annotated

import typer

from ontokin.errors import BadInputError
from ontokin.queries.measures import DEFAULT_MEASURE
from ontokin.service import plots, views
from ontokin.service.commands.options import (
    Count,
    Counts,
    Information,
    Measure,
    PairsFile,
    Plot,
    Source,
    Style,
    Via,
    one_pair_or_a_file,
    opened,
)
from ontokin.service.output import Format, emit, emit_rows

app = typer.Typer()


@app.command()
def sim(
    a: Annotated[str | None, typer.Argument(help="An id, an IRI, a label or a synonym.")] = None,
    b: Annotated[str | None, typer.Argument()] = None,
    pairs: PairsFile = None,
    measure: Measure = DEFAULT_MEASURE,
    source: Source = None,
    via: Via = None,
    ic: Information = None,
    counts: Counts = None,
    plot: Plot = None,
    style: Style = Format.TABLE,
) -> None:
    """Say how similar two terms are, and why.

    Example: ontokin sim dog cat --measure wup
    """
    one_pair_or_a_file(a, b, pairs)
    if pairs and plot:
        raise BadInputError("--plot draws one pair.", "For many terms, use `ontokin matrix --plot`.")
    with opened() as kb:
        if pairs:
            from ontokin.files.tables import read_pairs

            table = read_pairs(pairs)
            emit(
                kb.score_pairs(table["a"], table["b"], measure, source, via=via or (), ic=ic, counts=counts),
                style,
                columns=(),
            )
        else:
            result = kb.similarity(str(a), str(b), measure, source, via=via or (), ic=ic, counts=counts)
            if plot:
                plots.path(result, plot)
            emit(result, style, views.similarity)


@app.command()
def nearest(
    term: str,
    k: Count = 10,
    under: Annotated[str | None, typer.Option(help="Only this term and its descendants.", metavar="TERM")] = None,
    measure: Measure = DEFAULT_MEASURE,
    source: Source = None,
    via: Via = None,
    ic: Information = None,
    counts: Counts = None,
    plot: Plot = None,
    style: Style = Format.TABLE,
) -> None:
    """List the concepts most similar to a term.

    Example: ontokin nearest wolf --under dog.n.01
    """
    with opened() as kb:
        found = kb.nearest(term, k, under, measure, source, via=via or (), ic=ic, counts=counts)
        if plot and found:
            shown = found[: plots.MOST_LABELS]
            terms = [term, *(match.id for match in shown)]
            scores = kb.matrix(terms, measure, found[0].source, via=via or (), ic=ic, counts=counts)
            plots.space(scores, [term, *(match.label for match in shown)], f"Nearest to {term}, by {measure}", plot)
    emit(found, style, columns=("id", "label", "score"))


@app.command()
def matrix(
    terms: Annotated[list[str] | None, typer.Argument()] = None,
    file: Annotated[Path | None, typer.Option(help="A file with one term on each line.")] = None,
    scatter: Annotated[bool, typer.Option("--scatter", help="With --plot: as points in two dimensions.")] = False,
    measure: Measure = DEFAULT_MEASURE,
    source: Source = None,
    via: Via = None,
    ic: Information = None,
    counts: Counts = None,
    plot: Plot = None,
    style: Style = Format.TABLE,
) -> None:
    """Score every term against every other.

    Example: ontokin matrix dog cat car --measure wup --format csv
    """
    from ontokin.files.inputs import Input

    names = [*(terms or ()), *(filter(None, map(str.strip, Input.open(file).text().splitlines())) if file else ())]
    with opened() as kb:
        scores = kb.matrix(names, measure, source, via=via or (), ic=ic, counts=counts)
    if plot:
        (plots.space if scatter else plots.heat_map)(scores, names, measure, plot)
    if style is Format.JSON:
        emit({"terms": names, "scores": scores}, style)
    else:
        emit_rows(["term", *names], ([name, *row.tolist()] for name, row in zip(names, scores, strict=True)), style)
