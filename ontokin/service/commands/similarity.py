"""Commands that compare concepts."""

from pathlib import Path
from typing import Annotated

import typer

from ontokin.queries.measures import DEFAULT_MEASURE
from ontokin.service import views
from ontokin.service.commands.options import (
    Count,
    Counts,
    Information,
    Measure,
    PairsFile,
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
    style: Style = Format.TABLE,
) -> None:
    """Say how similar two terms are, and why.

    Example: ontokin sim dog cat --measure wup
    """
    one_pair_or_a_file(a, b, pairs)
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
            emit(
                kb.similarity(str(a), str(b), measure, source, via=via or (), ic=ic, counts=counts),
                style,
                views.similarity,
            )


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
    style: Style = Format.TABLE,
) -> None:
    """List the concepts most similar to a term.

    Example: ontokin nearest wolf --under dog.n.01
    """
    with opened() as kb:
        emit(
            kb.nearest(term, k, under, measure, source, via=via or (), ic=ic, counts=counts),
            style,
            columns=("id", "label", "score"),
        )


@app.command()
def matrix(
    terms: Annotated[list[str] | None, typer.Argument()] = None,
    file: Annotated[Path | None, typer.Option(help="A file with one term on each line.")] = None,
    measure: Measure = DEFAULT_MEASURE,
    source: Source = None,
    via: Via = None,
    ic: Information = None,
    counts: Counts = None,
    style: Style = Format.TABLE,
) -> None:
    """Score every term against every other.

    Example: ontokin matrix dog cat car --measure wup --format csv
    """
    from ontokin.files.inputs import Input

    names = [*(terms or ()), *(filter(None, map(str.strip, Input.open(file).text().splitlines())) if file else ())]
    with opened() as kb:
        scores = kb.matrix(names, measure, source, via=via or (), ic=ic, counts=counts)
    if style is Format.JSON:
        emit({"terms": names, "scores": scores}, style)
    else:
        emit_rows(["term", *names], ([name, *row.tolist()] for name, row in zip(names, scores, strict=True)), style)
