"""Commands that write a backup and load one."""

from pathlib import Path
from typing import Annotated

import typer

from ontokin.service.commands.options import Style, opened
from ontokin.service.output import Format, emit

app = typer.Typer()


@app.command()
def backup(file: Path, style: Style = Format.TABLE) -> None:
    """Write everything that is stored to one file.

    Example: ontokin backup everything.ontokin
    """
    with opened() as kb:
        emit(kb.backup(file), style)


@app.command()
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
