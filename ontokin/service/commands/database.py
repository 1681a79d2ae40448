"""Commands for the database as a whole."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from ontokin.errors import BadInputError
from ontokin.service.commands.options import Style, opened
from ontokin.service.output import Format, emit, fields, grid

backups = typer.Typer()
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


@backups.command()
def backup(file: Path, style: Style = Format.TABLE) -> None:
    """Write everything that is stored to one file.

    Example: ontokin backup everything.ontokin
    """
    with opened() as kb:
        emit(kb.backup(file), style)


@backups.command()
def restore(
    file: Path,
    replace: Annotated[bool, typer.Option("--replace", help="Replace what has the same name.")] = False,
    style: Style = Format.TABLE,
) -> None:
    """Load a backup into the private server or, with NEO4J_URI, into a team's.

    Example: ontokin restore everything.ontokin
    """
    with opened(writes=True) as kb:
        emit(kb.restore(file, replace), style)
