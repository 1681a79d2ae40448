"""Commands that look at what is stored."""

import json
from typing import Annotated, Any

import typer

from ontokin.errors import BadInputError
from ontokin.knowledge import CYPHER_ROWS, CYPHER_SECONDS
from ontokin.service import plots, views
from ontokin.service.commands.options import Count, Plot, Source, Style, opened
from ontokin.service.output import Format, emit, warn

app = typer.Typer()


@app.command()
def show(term: str, source: Source = None, style: Style = Format.TABLE) -> None:
    """Show one concept: its names, numbers, relations and annotations.

    Example: ontokin show HP:0001250
    """
    with opened() as kb:
        emit(kb.show(term, source), style, views.description)


@app.command()
def tree(
    term: Annotated[str | None, typer.Argument(help="Default: the roots.")] = None,
    depth: Annotated[int, typer.Option(help="How many levels.")] = 3,
    source: Source = None,
    plot: Plot = None,
    style: Style = Format.TABLE,
) -> None:
    """Show the concepts under a term, with their numbers.

    Example: ontokin tree dog --depth 1
    """
    with opened() as kb:
        branches = kb.tree(term, depth, source)
    if plot:
        plots.tree([(one.level, f"{one.label}  {one.number or ''}") for one in branches], plot)
    emit(branches, style, views.tree)


@app.command()
def search(text: str, k: Count = 10, source: Source = None, style: Style = Format.TABLE) -> None:
    """Find concepts by words in their labels, synonyms and definitions.

    Example: ontokin search "hunting dog"
    """
    with opened() as kb:
        emit(kb.search(text, k, source), style, columns=("id", "label", "score", "source"))


@app.command()
def cypher(
    query: str,
    param: Annotated[
        list[str] | None,
        typer.Option(help="A parameter. VALUE is JSON where it can be, else text.", metavar="KEY=VALUE"),
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Let the query change the database.")] = False,
    limit: Annotated[int, typer.Option(help="The most rows.")] = CYPHER_ROWS,
    timeout: Annotated[float, typer.Option(help="The most seconds.")] = CYPHER_SECONDS,
    style: Style = Format.TABLE,
) -> None:
    """Run a Cypher query, read-only unless you say --write.

    Example: ontokin cypher 'MATCH (c:Concept {label: $l}) RETURN c.id, c.number' --param l=dog
    """
    with opened(write) as kb:
        rows = kb.cypher(query, dict(map(_parameter, param or ())), write, limit, timeout)
    if rows.columns or style is not Format.TABLE:
        emit(rows, style, columns=rows.columns)
    if write:
        warn(", ".join(f"{name.replace('_', ' ')}: {count}" for name, count in rows.changes.items()) or "No changes.")
    if rows.cut:
        warn(f"The result was cut at {limit:,} rows. Raise --limit for more.")


def _parameter(given: str) -> tuple[str, Any]:
    key, equals, text = given.partition("=")
    if not equals:
        raise BadInputError(f"The parameter {given!r} has no value.", "Write it as --param KEY=VALUE.")
    try:
        value = json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return key, text
    # The number 0.10 isn't the float 0.1.
    return key, text if isinstance(value, float) and repr(value) != text else value
