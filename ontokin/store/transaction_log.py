"""Reading Neo4j's transaction log, to tell an unfinished write from damage. Nothing here changes a file.

Neo4j can't be left to judge that. It trusts a length field before it has seen the checksum, so a bad one makes it
run out of memory, or take the middle of the log for its end. And a log that a full disk has cut doesn't just end
early: when the server stops, it writes the part of its buffer that did fit a second time.

The layouts are those of the pinned release (log format 9, kernel version 32), and so is the reasoning:

- A transaction is a start entry, commands, and a commit entry that ends in the CRC-32C of all that.
- Transactions are numbered in order, and none is acknowledged before it is in the log whole.
- A start replays the log from the last checkpoint. What lies before that is already in the store.
"""

import re
import struct
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import google_crc32c

_LOGS = "neostore.transaction.db"
_CHECKPOINTS = "checkpoint"
_FORMAT = 9
# A file's header: its format, its number, the last transaction before it, and the id of its store.
_HEADER = struct.Struct(">B3xI8xQ64s40x")
# A checkpoint: a log file and an offset in it, the store's id, and the time and number of the last transaction.
_CHECKPOINT = struct.Struct("<2xQQ24x64s21xq8xQ331xI")
# A start entry: two bytes that name it, a time, an earlier transaction, its own number, and two unused fields.
_START = re.compile(rb"\x20\x01.{16}(.{8})\xff{8}\x00{4}", re.DOTALL)
_START_MARK = b"\x20\x01"
_START_SIZE = 38
# A commit entry: two bytes that name it, the transaction's number, a time, and the checksum.
_COMMIT = struct.Struct("<2sQqI")
_COMMIT_MARK = b"\x20\x05"
_CHECKSUM_SIZE = 4


@dataclass(frozen=True)
class Cut:
    """A file is sound up to this offset, and no further."""

    file: Path
    offset: int


@dataclass
class Inspection:
    """`cuts` make the log sound. They cost nothing unless there is `damage`."""

    cuts: list[Cut] = field(default_factory=list)
    damage: str | None = None
    lost_transactions: int | None = 0  # None: they can't be counted
    sound_until: datetime | None = None  # the time of the last transaction that stays
    unusable: bool = False  # no cut helps, because the part that a start begins with is gone


@dataclass(frozen=True)
class _Position:
    """A place in the log, just after a whole transaction."""

    file_number: int
    offset: int
    transaction: int
    milliseconds: int | None


def inspect(folder: Path) -> Inspection:
    """Checks all that the next start would replay from one database's log folder. The server must be down."""
    found = Inspection()
    logs = _numbered_files(folder, _LOGS)
    position, store_id = _last_checkpoint(folder, found)
    if position is None:
        header = _read_header(logs[0]) if 0 in logs else None
        if header is None:
            if any(file.stat().st_size > _HEADER.size for file in logs.values()):
                return _unusable(found, f"{folder} has no checkpoint, and its first log file is missing")
            return found  # the first start was cut short
        position, store_id = _Position(0, _HEADER.size, header[2], None), header[3]
    found.sound_until = _time(position.milliseconds)

    numbers = range(position.file_number, max([position.file_number, *logs]) + 1)
    for number in numbers:
        file = folder / f"{_LOGS}.{number}"
        later_files = [logs[later] for later in sorted(logs) if later > number]
        if number > position.file_number:
            position = _Position(number, _HEADER.size, position.transaction, position.milliseconds)
        if problem := _file_problem(file, position, store_id, follows_another=number > numbers[0]):
            if number == numbers[0]:
                return _unusable(found, f"{file} {problem}")
            if file.exists():
                found.cuts.append(Cut(file, 0))
            if later_files or file.stat().st_size > _HEADER.size:  # else Neo4j was cut short as it began this file
                found.cuts += [Cut(later, 0) for later in later_files]
                found.damage, found.lost_transactions = f"{file} {problem}", None
            break
        position = _inspect_file(file, position, later_files, found)
        if position.offset < file.stat().st_size:
            break
    return found


def _inspect_file(file: Path, start: _Position, later_files: list[Path], found: Inspection) -> _Position:
    """Returns the end of the file's sound transactions, and notes in `found` what follows them."""
    with file.open("rb") as opened:
        opened.seek(start.offset)
        data = opened.read()
    sound, transaction, milliseconds = 0, start.transaction, start.milliseconds
    while end := _end_of_transaction(data, sound, transaction + 1):
        sound, transaction = end, transaction + 1
        milliseconds = _COMMIT.unpack_from(data, end - _COMMIT.size)[2]
    found.sound_until = _time(milliseconds)
    offset = start.offset + sound
    if sound < len(data):
        found.cuts += [Cut(file, offset), *(Cut(later, 0) for later in later_files)]
        last_written = _last_written_whole(data[sound:], transaction)
        for later in later_files:
            # Neo4j begins a new file only after a whole transaction.
            last_written = _last_written_whole(later.read_bytes(), max(last_written, transaction + 1))
        if last_written > transaction or not _begins_like_a_cut_write(data, sound, transaction + 1):
            found.damage = f"{file} is damaged after byte {offset:,}"
            found.lost_transactions = last_written - transaction or None
    return _Position(start.file_number, offset, transaction, milliseconds)


def _end_of_transaction(data: bytes, start: int, number: int) -> int | None:
    """Where the transaction with this number ends, if it lies at `start`, whole and with the right checksum."""
    mark = _commit_mark(number)
    checksum, summed = 0, start
    commit = data.find(mark, start)
    # Stored values may hold the mark's bytes too, so a wrong checksum only means: look further.
    while 0 <= commit <= len(data) - _COMMIT.size:
        end = commit + _COMMIT.size
        checksum, summed = google_crc32c.extend(checksum, data[summed : end - _CHECKSUM_SIZE]), end - _CHECKSUM_SIZE
        if checksum == _COMMIT.unpack_from(data, commit)[3]:
            return end
        commit = data.find(mark, commit + 1)
    return None


def _last_written_whole(rest: bytes, last_sound: int) -> int:
    """The last transaction that was once whole in these unreadable bytes, and so may have been acknowledged."""
    last = last_sound
    highest_possible = last_sound + 1 + len(rest) // (_START_SIZE + _COMMIT.size)
    # A transaction is begun only when the one before it is complete.
    for start in _START.finditer(rest, 1):
        number = int.from_bytes(start[1], "little")
        if number <= highest_possible:
            last = max(last, number - 1)
    # A commit entry is real, and complete, if the log ends or the next transaction begins right after it.
    for commit in re.finditer(re.escape(_commit_mark(last + 1)), rest):
        end = commit.start() + _COMMIT.size
        following = rest[end : end + len(_START_MARK)]
        if end <= len(rest) and _START_MARK.startswith(following):
            return last + 1
    if last == last_sound and _only_its_commit_mark_is_damaged(rest, last + 1):
        return last + 1
    return last


def _only_its_commit_mark_is_damaged(rest: bytes, number: int) -> bool:
    """Whether these bytes become a transaction with the right checksum once the mark is put back."""
    commit, mark = len(rest) - _COMMIT.size, _commit_mark(number)
    if commit < _START_SIZE:
        return False
    mended = rest[:commit] + mark + rest[commit + len(mark) :]
    return _end_of_transaction(mended, 0, number) == len(mended)


def _begins_like_a_cut_write(data: bytes, start: int, number: int) -> bool:
    """Bytes that Neo4j didn't write may have replaced any number of transactions."""
    entry = _START.match(data, start)
    if entry and int.from_bytes(entry[1], "little") == number:
        return True
    # After a power cut, a file may have grown without its new content.
    if data.count(0, start) == len(data) - start:
        return True
    # The start entry itself was cut. Then the log ends here, or goes on with bytes that were written before.
    after_entry = start + _START_SIZE
    return data.find(data[after_entry : after_entry + 64], 0, after_entry) >= 0


def _last_checkpoint(folder: Path, found: Inspection) -> tuple[_Position | None, bytes]:
    """The last sound checkpoint, with the id of its store. Notes in `found` what follows it."""
    for number, file in sorted(_numbered_files(folder, _CHECKPOINTS).items(), reverse=True):
        data = file.read_bytes()
        offsets = range(_HEADER.size, len(data) - _CHECKPOINT.size + 1, _CHECKPOINT.size)
        is_sound = [_is_checkpoint(data[offset : offset + _CHECKPOINT.size]) for offset in offsets]
        header = _read_header(file)
        if header and header[:2] == (_FORMAT, number):
            count = [*is_sound, False].index(False)
            end = _HEADER.size + count * _CHECKPOINT.size
        else:
            count = end = 0
        if end < len(data):
            # A checkpoint holds no data. Without the last one, Neo4j replays the log from the one before.
            found.cuts.append(Cut(file, end))
            if any(is_sound[count:]):
                found.damage = f"{file} is damaged after byte {end:,}"
        if count:
            log, offset, store_id, milliseconds, transaction, _ = _CHECKPOINT.unpack_from(data, offsets[count - 1])
            return _Position(log, offset, transaction, milliseconds), store_id
    return None, b""


def _is_checkpoint(record: bytes) -> bool:
    return int(google_crc32c.value(record[:-_CHECKSUM_SIZE])) == int.from_bytes(record[-_CHECKSUM_SIZE:], "little")


def _file_problem(file: Path, position: _Position, store_id: bytes, follows_another: bool) -> str | None:
    if not file.exists():
        return "is missing"
    header = _read_header(file)
    if header is None or file.stat().st_size < position.offset:
        return "is cut short"
    log_format, number, transaction_before, its_store = header
    if (log_format, number, its_store) != (_FORMAT, position.file_number, store_id):
        return "has a damaged header"
    if follows_another and transaction_before != position.transaction:
        return "doesn't begin where the file before it ends"
    return None


def _read_header(file: Path) -> tuple[int, int, int, bytes] | None:
    with file.open("rb") as opened:
        header = opened.read(_HEADER.size)
    return _HEADER.unpack(header) if len(header) == _HEADER.size else None


def _unusable(found: Inspection, damage: str) -> Inspection:
    return Inspection([], damage, None, found.sound_until, unusable=True)


def _numbered_files(folder: Path, name: str) -> dict[int, Path]:
    return {int(file.suffix[1:]): file for file in folder.glob(f"{name}.*") if file.suffix[1:].isdecimal()}


def _commit_mark(number: int) -> bytes:
    return _COMMIT_MARK + number.to_bytes(8, "little")


def _time(milliseconds: int | None) -> datetime | None:
    return None if milliseconds is None else datetime.fromtimestamp(milliseconds // 1000, UTC)
