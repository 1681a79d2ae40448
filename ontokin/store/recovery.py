"""Making the private server's transaction logs sound before a start. No byte is removed before a copy is on disk."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from ontokin.errors import StoreError
from ontokin.files.atomic import replacing
from ontokin.progress import Progress
from ontokin.store.disk_space import no_room_to_start
from ontokin.store.home import ServerHome
from ontokin.store.transaction_log import Cut, Inspection, inspect

# Ours first, so that a report speaks of it. The other holds Neo4j's users and its list of databases.
_DATABASES = ("neo4j", "system")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class DamagedLogError(StoreError):
    """The log can't be replayed without losing writes that may have been acknowledged."""


@dataclass(frozen=True)
class RepairReport:
    damage: str | None = None  # None: there was none, and nothing was changed
    lost_transactions: int | None = 0  # None: they can't be counted
    sound_until: datetime | None = None  # the time of the last transaction that was kept
    copy: str | None = None  # the folder that holds the log as it was

    @property
    def loss(self) -> str:
        """What is lost, in words."""
        if self.lost_transactions == 0:
            return "nothing"
        what = "whatever was written"
        if self.lost_transactions:
            what = f"{self.lost_transactions:,} transaction{'s' if self.lost_transactions > 1 else ''} written"
        if self.sound_until is None:
            return f"{what} since the last checkpoint"
        return f"{what} since {self.sound_until:%Y-%m-%d %H:%M:%S} UTC"


def set_aside_unfinished_writes(home: ServerHome, progress: Progress) -> None:
    """Cuts off what was never acknowledged. Raises DamagedLogError, and changes nothing, if that isn't enough."""
    inspections = _inspect_all(home)
    if (report := _report(inspections)).damage:
        raise DamagedLogError(
            f"The private Neo4j's transaction log can't be replayed: {report.damage}. Nothing was changed.",
            f"Put back a sound copy of {home.folder}, or run `ontokin db repair`, which loses {report.loss}.",
        )
    cuts = [cut for inspection in inspections.values() for cut in inspection.cuts]
    if not cuts:
        return
    size = sum(cut.file.stat().st_size - cut.offset for cut in cuts)
    with _folder_for_copies(home, "unfinished", size) as copies:
        for cut in cuts:
            _copy(cut.file, copies / cut.file.parent.name / f"{cut.file.name}.from-{cut.offset}", cut.offset)
    _apply(cuts)
    progress.note(f"The log ended in a write that never finished. Nothing is lost; its bytes are in {copies}.")


def repair(home: ServerHome) -> RepairReport:
    """Cuts each damaged log where the damage begins. A log that no cut can save is removed: see `lacks_a_log`."""
    damaged = {folder: found for folder, found in _inspect_all(home).items() if found.damage}
    if not damaged:
        return RepairReport()
    size = sum(file.stat().st_size for folder in damaged for file in _files(folder))
    with _folder_for_copies(home, "damaged", 2 * size) as copies:  # `_renew_inode` makes a second copy
        for folder in damaged:
            for file in _files(folder):
                _copy(file, copies / folder.name / file.name)
        for found in damaged.values():
            for cut in found.cuts:
                if cut.offset:
                    _renew_inode(cut.file)
    for folder, found in damaged.items():
        _apply([Cut(file, 0) for file in _files(folder)] if found.unusable else found.cuts)
    return _report(damaged, str(copies))


def lacks_a_log(home: ServerHome) -> bool:
    """Then Neo4j starts only if it is told to begin a new log from the store as it stands."""
    return any(_has_store_but_no_log(home, database) for database in _DATABASES)


def _has_store_but_no_log(home: ServerHome, database: str) -> bool:
    return (home.store_folder(database) / "neostore").exists() and not _files(home.log_folder(database))


def _inspect_all(home: ServerHome) -> dict[Path, Inspection]:
    inspections = {}
    for database in _DATABASES:
        folder = home.log_folder(database)
        if _has_store_but_no_log(home, database):
            inspections[folder] = Inspection([], f"the files in {folder} are missing", None, unusable=True)
        else:
            inspections[folder] = inspect(folder)
    return inspections


def _report(inspections: dict[Path, Inspection], copy: str | None = None) -> RepairReport:
    for found in inspections.values():
        if found.damage:
            return RepairReport(found.damage, found.lost_transactions, found.sound_until, copy)
    return RepairReport()


@contextmanager
def _folder_for_copies(home: ServerHome, kind: str, size: int) -> Iterator[Path]:
    """Removed again if the copies can't be finished, so that each try doesn't leave a full disk fuller."""
    folder = home.set_aside_folder / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{kind}"
    try:
        folder.mkdir(parents=True)
        yield folder
    except BaseException as error:
        shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, OSError) and error.errno in _NO_ROOM:
            detail = "there is no room to keep a copy of what is cut from its log"
            raise no_room_to_start(home.folder, detail, size) from error
        raise


def _copy(source: Path, target: Path, offset: int = 0) -> None:
    target.parent.mkdir(exist_ok=True)
    with source.open("rb") as original, target.open("xb") as copy:
        original.seek(offset)
        shutil.copyfileobj(original, copy)
        copy.flush()
        os.fsync(copy.fileno())


def _renew_inode(file: Path) -> None:
    """Caches are keyed by the log's inode and size. They mustn't match when it grows back to the size that it had."""
    with replacing(file) as copy, file.open("rb") as original:
        shutil.copyfileobj(original, copy)


def _apply(cuts: list[Cut]) -> None:
    # From the end backwards: if this is interrupted, what remains is still a log without a gap.
    for cut in reversed(cuts):
        if cut.offset:
            os.truncate(cut.file, cut.offset)
        else:
            cut.file.unlink()


def _files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("*") if file.is_file())
