"""Commands for hierarchical numbers and ICF triads."""

from typing import Annotated

import typer

from ontokin.service import views
from ontokin.service.commands.options import Source, Style, opened
from ontokin.service.output import Format, emit

app = typer.Typer()
icf = typer.Typer(help="Ask about ICF triads.", no_args_is_help=True)
_COLUMNS = ("id", "label", "number")


@app.command(context_settings={"ignore_unknown_options": True})  # -0.1 is a number
def number(
    operation: Annotated[
        str, typer.Argument(help="add, subtract, parent, common, route, path, trace, inherit, compare or normalize.")
    ],
    arguments: Annotated[list[str], typer.Argument(help="Numbers, or stored terms.")],
    base: Annotated[
        int | None, typer.Option(help="For normalize: each node's children. Default: 2, or as stored.")
    ] = None,
    logarithmic: Annotated[
        bool, typer.Option("--logarithmic", help="For normalize: over the stored concepts.")
    ] = False,
    source: Source = None,
    style: Style = Format.TABLE,
) -> None:
    """Calculate with hierarchical numbers.

    Example: ontokin number trace 0.0.0 0.1.1
    """
    with opened() as kb:
        result = kb.number(operation, *arguments, source=source, base=base, logarithmic=logarithmic)
    emit(result, style, lambda _: [result.result])


@icf.command()
def opposite(term: str, source: Source = None, style: Style = Format.TABLE) -> None:
    """List a concept's opposites.

    Example: ontokin icf opposite Peaceful
    """
    with opened() as kb:
        emit(kb.opposites(term, source), style, columns=_COLUMNS)


@icf.command()
def forms(term: str, source: Source = None, style: Style = Format.TABLE) -> None:
    """List the two forms that a concept takes.

    Example: ontokin icf forms "Event participants"
    """
    with opened() as kb:
        emit(kb.forms(term, source), style, columns=_COLUMNS)


@icf.command()
def view(term: str, under: str, source: Source = None, style: Style = Format.TABLE) -> None:
    """See one concept under another: their composite, and the stored concepts that are both.

    Example: ontokin icf view Subjects Peaceful
    """
    with opened() as kb:
        emit(kb.view(term, under, source), style, views.view)
