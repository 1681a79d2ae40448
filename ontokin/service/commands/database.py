"""Commands for the database as a whole."""

import shlex

import typer

from ontokin.errors import BadInputError
from ontokin.service.commands.options import Style, opened
from ontokin.service.output import Format, emit, fields, grid

app = typer.Typer(help="Start, stop, reach and repair the private Neo4j.", no_args_is_help=True)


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
def repair(style: Style = Format.TABLE) -> None:
    """Open a private database whose transaction log is damaged, and accept the loss of the writes from there on.

    Keeps a copy of the log, and says what is lost. Changes nothing if the database opens as it is.

    Example: ontokin db repair
    """
    with opened() as kb:
        report = kb.database.repair()
    if report.damage is None:
        lines = ["The database opens. There is nothing to repair."]
    else:
        lines = [
            f"Repaired: {report.damage}.",
            f"Lost: {report.loss}.",
            f"The log as it was is in {report.copy}.",
        ]
    emit(report, style, lambda _: lines)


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
