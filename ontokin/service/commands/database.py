"""Commands for the database as a whole."""

import shlex

import typer

from ontokin.errors import BadInputError
from ontokin.service.commands.options import Style, opened
from ontokin.service.output import Format, emit, fields, grid

app = typer.Typer(help="Start, stop and reach the private Neo4j.", no_args_is_help=True)


@app.command()
def start(style: Style = Format.TABLE) -> None:
    """Start the private server, fetching it the first time. Other commands do this when they need to.

    Example: ontokin db start
    """
    with opened() as kb:
        kb.database.connect()
    status(style)


@app.command()
def stop(style: Style = Format.TABLE) -> None:
    """Stop the private server.

    Example: ontokin db stop
    """
    with opened() as kb:
        if not kb.database.private:
            raise BadInputError("NEO4J_URI is set, and that server isn't ontokin's to stop.", "Unset it first.")
        stopped = kb.database.stop()
    emit({"stopped": stopped}, style, lambda _: ["Stopped." if stopped else "It wasn't running."])


@app.command()
def status(style: Style = Format.TABLE) -> None:
    """Say whether the server runs, and where.

    Example: ontokin db status
    """
    with opened() as kb:
        emit(
            kb.database.status(),
            style,
            lambda found: grid([row for row in fields(found).items() if row[1] is not None]),
        )


@app.command()
def env(style: Style = Format.TABLE) -> None:
    """Start the server, and print the variables that other clients need.

    Example: export $(ontokin db env)
    """
    with opened() as kb:
        login = kb.database.login()
    variables = {f"NEO4J_{name.upper()}": value for name, value in fields(login).items() if value}
    emit(variables, style, lambda _: [f"{name}={shlex.quote(value)}" for name, value in variables.items()])
