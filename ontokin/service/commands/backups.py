"""Commands that write a backup and load one."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from ontokin.schema.results import BackupReport, RestoreReport
from ontokin.service.commands.options import Style, opened
from ontokin.service.output import Format, emit

app = typer.Typer()


@app.command()
def backup(file: Path, style: Style = Format.TABLE) -> None:
    """Write everything that is stored to one file.

    Example: ontokin backup everything.ontokin
    """
    with opened() as kb:
        emit(kb.backup(file), style, _backup_report)


@app.command()
def restore(
    file: Path,
    replace: Annotated[
        bool, typer.Option("--replace", help="Bring what the server has back to its state in the backup.")
    ] = False,
    style: Style = Format.TABLE,
) -> None:
    """Load a backup into the private server or, with NEO4J_URI, into a team's.

    Example: ontokin restore everything.ontokin
    """
    with opened(writes=True) as kb:
        emit(kb.restore(file, replace), style, _restore_report)


def _backup_report(report: BackupReport, deed: str = "Wrote") -> Iterator[str]:
    yield f"{deed} {report.file}: {report.nodes:,} nodes and {report.relationships:,} relationships."
    yield f"It holds: {'; '.join(report.holds) or 'nothing'}."
    yield f"It leaves out: {'; '.join(report.leaves_out) or 'nothing'}."


def _restore_report(report: RestoreReport) -> Iterator[str]:
    yield from _backup_report(report, "Restored")
    if report.safety_copy:
        yield f"Your own nodes that were edited since, and are now as they were: {report.reverted:,}."
        yield f"Those that were made since, and are now gone: {report.deleted:,}."
        yield f"The state before is saved in {report.safety_copy}."
