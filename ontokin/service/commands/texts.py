"""Commands for texts, and for judging measures."""

import os
from pathlib import Path
from typing import Annotated

import typer

from ontokin.queries.measures import DEFAULT_MEASURE
from ontokin.service import text_views
from ontokin.service.commands.options import (
    Counts,
    Information,
    Layers,
    Model,
    PairsFile,
    Pooling,
    Source,
    Style,
    Via,
    one_pair_or_a_file,
    opened,
)
from ontokin.service.output import Format, emit, warn

app = typer.Typer()
_TEXT = "A text, or the path of a text, Markdown, HTML or PDF file."
_DOCUMENT_ENDINGS = (".txt", ".md", ".html", ".htm", ".pdf")


@app.command()
def compare(
    a: Annotated[str | None, typer.Argument(help=_TEXT)] = None,
    b: Annotated[str | None, typer.Argument()] = None,
    pairs: PairsFile = None,
    measure: Annotated[str, typer.Option(help="hybrid, embedding, tfidf, alignment or kashirin.")] = DEFAULT_MEASURE,
    model: Model = None,
    layers: Layers = None,
    pooling: Pooling = None,
    angular: Annotated[bool, typer.Option("--angular", help="For embedding: 1 - arccos(cosine) / pi.")] = False,
    word_measure: Annotated[str, typer.Option(help="For alignment: any measure of `sim`.")] = "wup",
    pipeline: Annotated[str | None, typer.Option(help="For kashirin: a trained spaCy pipeline, for tags.")] = None,
    source: Source = None,
    style: Style = Format.TABLE,
) -> None:
    """Say how similar two texts are, and why.

    Example: ontokin compare "A man is playing a violin." "Someone plays the cello."
    """
    one_pair_or_a_file(a, b, pairs)
    encoder = {"model": model, "layers": layers, "pooling": pooling}
    options = {"angular": angular, "word_measure": word_measure, "pipeline": pipeline, **encoder}
    with opened() as kb:
        if pairs:
            from ontokin.files.tables import read_pairs

            table = read_pairs(pairs)
            rows = kb.compare_pairs(table["a"], table["b"], measure, source, **options)
            emit(rows, style, columns=("score", "a", "b", "reason"))
        else:
            emit(kb.compare(_text(str(a)), _text(str(b)), measure, source, **options), style, text_views.comparison)


@app.command()
def tag(text: Annotated[str, typer.Argument(help=_TEXT)], source: Source = None, style: Style = Format.TABLE) -> None:
    """Find the concepts that a text names.

    Example: ontokin tag "The child had seizures and short stature."
    """
    with opened() as kb:
        emit(kb.tag(_text(text), source), style, columns=("start", "end", "text", "id", "label"))


@app.command()
def evaluate(
    file: Annotated[Path, typer.Argument(help="A table with the columns a, b and score.")],
    level: Annotated[str | None, typer.Option(help="word or text. Default: by the length of the cells.")] = None,
    measure: Annotated[str, typer.Option(help="A measure of `sim`, or of `compare`.")] = DEFAULT_MEASURE,
    source: Source = None,
    via: Via = None,
    ic: Information = None,
    counts: Counts = None,
    model: Model = None,
    layers: Layers = None,
    pooling: Pooling = None,
    style: Style = Format.TABLE,
) -> None:
    """Say how well a measure agrees with rated pairs.

    Example: ontokin evaluate ratings.tsv --measure lin
    """
    options = {"via": via, "ic": ic, "counts": counts, "model": model, "layers": layers, "pooling": pooling}
    with opened() as kb:
        result = kb.evaluate(file, measure, source, level, **{name: value for name, value in options.items() if value})
    emit(result, style, columns=("measure", "pairs", "covered", "spearman", "pearson"))
    if result.unknown:
        warn(f"{result.pairs - result.covered:,} pairs aren't covered. For one: {result.unknown[0]}")


def _text(argument: str) -> str:
    """A plain word stays a word even if a file has that name; a mistyped path is an error, not a text."""
    named = argument.lower().endswith(_DOCUMENT_ENDINGS) and " " not in argument
    if argument == "-" or named or (os.path.isfile(argument) and any(mark in argument for mark in "./\\")):
        from ontokin.files.inputs import Input
        from ontokin.ingest.formats.documents import text_of

        return text_of(Input.open(argument))
    return argument
