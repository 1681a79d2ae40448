"""Commands that compare concepts."""

from typing import Annotated

import typer

from ontokin.queries.measures import DEFAULT_MEASURE
from ontokin.service import views
from ontokin.service.commands.options import Count, Measure, PairsFile, Source, Style, one_pair_or_a_file, opened
from ontokin.service.output import Format, emit

app = typer.Typer()


@app.command()
def sim(
    a: Annotated[str | None, typer.Argument(help="An id, an IRI, a label or a synonym.")] = None,
    b: Annotated[str | None, typer.Argument()] = None,
    pairs: PairsFile = None,
    measure: Measure = DEFAULT_MEASURE,
    source: Source = None,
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
            emit(kb.score_pairs(table["a"], table["b"], measure, source), style, columns=())
        else:
            emit(kb.similarity(str(a), str(b), measure, source), style, views.similarity)


@app.command()
def nearest(
    term: str,
    k: Count = 10,
    under: Annotated[str | None, typer.Option(help="Only this term and its descendants.", metavar="TERM")] = None,
    measure: Measure = DEFAULT_MEASURE,
    source: Source = None,
    style: Style = Format.TABLE,
) -> None:
    """List the concepts most similar to a term.

    Example: ontokin nearest wolf --under dog.n.01
    """
    with opened() as kb:
        emit(kb.nearest(term, k, under, measure, source), style, columns=("id", "label", "score"))
