"""A full disk, a damaged log, and the private server's own address. Each test has a home of its own."""

import os
import random
import shutil
import socket
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise

import psutil
import pytest

import ontokin
from ontokin import StoreError
from ontokin.progress import Progress
from ontokin.settings import Settings
from ontokin.store.home import ServerHome
from ontokin.store.server import PrivateServer
from ontokin.store.transaction_log import Cut, inspect
from tests.conftest import Site
from tests.graphs import ANIMALS

NOTES = 101
TEXT = "A text too long for a property record, so that the log gives its length? ~ " * 2
WRITE = "CREATE (:Note {number: $number, text: $text})"
COUNT = "MATCH (n:Note) RETURN count(n) AS n"
BREEDS = ANIMALS + "".join(f"breed{n},dog,breed {n}\n" for n in range(5_000))
MORE_THAN_ANY_DISK = str(10**12)
# The command line, unable to write a file of more than a hundred bytes.
WITHOUT_ROOM = """import resource, ontokin.__main__
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
ontokin.__main__.main()"""


def home_of(site):
    return ServerHome.within(site.home)


def log_of(site):
    return home_of(site).log_folder("neo4j") / "neostore.transaction.db.0"


def files_of(site):
    return {path: path.read_bytes() for path in (home_of(site).folder / "data").rglob("*") if path.is_file()}


def kill(site):
    server = PrivateServer(home_of(site)).process()
    server.kill()
    server.wait()


def flip(file, offset, bit=0):
    data = bytearray(file.read_bytes())
    data[offset] ^= 1 << bit
    file.write_bytes(data)


@contextmanager
def room_in_the_log(site, size):
    """A limit on the size of the server's files cuts its log in mid-transaction, as a full disk does."""
    server = PrivateServer(home_of(site)).process()
    server.rlimit(psutil.RLIMIT_FSIZE, (log_of(site).stat().st_size + size, psutil.RLIM_INFINITY))
    try:
        yield
    finally:
        server.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))


@dataclass
class Killed:
    """A home whose server was killed after many acknowledged writes, which only its log holds."""

    site: Site
    ends: list[int]  # the log's size after each write

    def length_field(self, note):
        """Where the log gives the length of the first block of this note's text, counting notes from 1."""
        return log_of(self.site).read_bytes().index(TEXT[:20].encode(), self.ends[note - 2]) - 12


@pytest.fixture(scope="module")
def killed(tmp_path_factory):
    site, ends = Site(tmp_path_factory.mktemp("killed")), []
    try:
        with site.connect() as kb:
            for number in range(NOTES):
                kb.cypher(WRITE, {"number": number, "text": TEXT}, write=True)
                ends.append(log_of(site).stat().st_size)
        kill(site)
    finally:
        site.stop()
    return Killed(site, ends)


@pytest.fixture
def copy(killed, new_site):
    shutil.copytree(killed.site.home, new_site.home)
    return new_site


def test_a_write_that_finds_no_room_leaves_the_old_source(new_site, write):
    large = write("large/animals.csv", BREEDS)
    new_site.run("import", write("animals.csv", ANIMALS))
    with room_in_the_log(new_site, 50_000):
        assert "disk space" in new_site.fails("import", large)
    assert new_site.json("cypher", "MATCH (c:OntokinTerm) RETURN count(c) AS n") == [{"n": 7}]
    assert new_site.json("import", large)["concepts"] == 5_007


def test_a_write_cut_at_a_length_field_is_set_aside(killed, copy):
    """As it stops, Neo4j writes the cut bytes again. It would then read their first four as a length of gigabytes."""
    before_length = killed.length_field(NOTES) - killed.ends[-2]
    with copy.connect() as kb:
        assert kb.cypher(COUNT) == [{"n": NOTES}]
        sound = log_of(copy).read_bytes()
        with room_in_the_log(copy, before_length), pytest.raises(StoreError, match="disk space"):
            kb.cypher(WRITE, {"number": NOTES, "text": TEXT}, write=True)
    unfinished = log_of(copy).read_bytes()[len(sound) :]
    copy.run("db", "stop")
    assert log_of(copy).read_bytes() == sound + unfinished * 2

    before = files_of(copy)
    error = copy.fails("cypher", COUNT, program=WITHOUT_ROOM)
    assert "is full" in error
    assert "Free some disk space" in error
    assert files_of(copy) == before
    assert not list(home_of(copy).set_aside_folder.iterdir())

    assert copy.json("cypher", COUNT) == [{"n": NOTES}]
    assert [file.read_bytes() for file in home_of(copy).set_aside_folder.glob("*/neo4j/*")] == [unfinished * 2]


@pytest.mark.parametrize("repeats", [1, 2], ids=["killed", "stopped"])
def test_a_log_cut_at_any_byte_is_no_damage(killed, copy, repeats):
    """Neo4j writes several transactions at once when clients commit together, so the cut may be in the second."""
    log, whole = log_of(copy), log_of(copy).read_bytes()
    first = killed.ends[0]
    for end in range(first + 1, killed.ends[2]):
        cut_log = whole[:first] + whole[first:end] * repeats
        log.write_bytes(cut_log)
        sound = max(size for size in killed.ends if cut_log.startswith(whole[:size]))
        found = inspect(log.parent)
        assert found.damage is None, end
        assert found.cuts == ([Cut(log, sound)] if sound < len(cut_log) else []), end


@pytest.mark.parametrize(("note", "cut_write"), [(2, 0), (3, 0), (3, 100)], ids=["middle", "last", "before a cut"])
def test_a_bit_flipped_at_any_byte_is_damage(killed, copy, note, cut_write):
    log, three_notes = log_of(copy), log_of(copy).read_bytes()[: killed.ends[2] + cut_write]
    start, end = list(pairwise(killed.ends))[note - 2]
    for offset in range(start, end):
        log.write_bytes(three_notes)
        flip(log, offset, offset % 8)
        found = inspect(log.parent)
        assert found.damage, offset
        assert (found.cuts, found.lost_transactions) == ([Cut(log, start)], 4 - note), offset


def test_an_end_that_neo4j_did_not_write_is_damage(killed, copy):
    log = log_of(copy)
    log.write_bytes(log.read_bytes()[: killed.ends[10]] + random.Random(0).randbytes(5_000))
    assert "loses whatever was written since" in copy.fails("cypher", COUNT)


@pytest.mark.parametrize(("note", "loss"), [(12, "90 transactions"), (NOTES, "1 transaction ")])
def test_a_damaged_length_field_stops_commands_and_changes_nothing(killed, copy, note, loss):
    flip(log_of(copy), killed.length_field(note) + 3, 6)
    before = files_of(copy)
    for command in (("cypher", COUNT), ("db", "start")):
        error = copy.fails(*command)
        assert f"{log_of(copy)} is damaged" in error
        assert f"`ontokin db repair`, which loses {loss}" in error
    assert files_of(copy) == before
    assert not copy.json("db", "status")["running"]


def test_repair_keeps_the_log_and_says_what_is_lost(killed, copy):
    flip(log_of(copy), killed.ends[10] + 200)
    damaged = log_of(copy).read_bytes()
    assert "Lost: 90 transactions written since 20" in copy.run("db", "repair")
    [kept] = home_of(copy).set_aside_folder.glob(f"*/neo4j/{log_of(copy).name}")
    assert kept.read_bytes() == damaged
    with copy.connect() as kb:
        kb.cypher(WRITE, {"number": -1, "text": TEXT}, write=True)
        assert kb.database.repair().damage is None
        numbers = kb.cypher("MATCH (n:Note) RETURN n.number AS n ORDER BY n")
        assert [row["n"] for row in numbers] == list(range(-1, 11))


def test_a_cut_checkpoint_costs_nothing_and_a_lost_log_needs_repair(copy):
    checkpoints = log_of(copy).with_name("checkpoint.0")
    with checkpoints.open("ab") as file:
        file.write(checkpoints.read_bytes()[-486:-186] * 2)
    assert copy.json("cypher", COUNT) == [{"n": NOTES}]
    copy.stop()
    log_of(copy).unlink()
    assert "is missing" in copy.fails("cypher", COUNT)
    assert copy.json("db", "repair")["lost_transactions"] is None
    assert copy.json("cypher", COUNT) == [{"n": NOTES}]


def test_a_database_that_does_not_open_is_explained(copy):
    nodes = home_of(copy).store_folder("neo4j") / "neostore.nodestore.db"
    nodes.unlink()
    error = copy.fails("cypher", COUNT)
    assert "couldn't open its database" in error
    assert nodes.name in error
    assert not copy.json("db", "status")["running"]


def test_a_nearly_full_disk_refuses_writes_and_allows_reads(copy, write, monkeypatch):
    class FillsTheDisk(Progress):
        @contextmanager
        def step(self, title, total=None):
            def advance(amount):
                if count_staged():
                    monkeypatch.setenv("ONTOKIN_MIN_FREE_MB", MORE_THAN_ANY_DISK)

            yield advance

    def count_staged():
        return onlooker.read("MATCH (c:OntokinTerm) RETURN count(c)")[0][0]

    full = {"ONTOKIN_MIN_FREE_MB": MORE_THAN_ANY_DISK}
    assert copy.run("cypher", COUNT, **full).split() == ["n", str(NOTES)]
    size = log_of(copy).stat().st_size
    for command in (("cypher", "--write", "CREATE (:Note)"), ("import", write("animals.csv", ANIMALS))):
        error = copy.fails(*command, **full)
        assert "nearly full" in error
        assert "Free some disk space" in error
    assert log_of(copy).stat().st_size == size

    with copy.connect(FillsTheDisk()) as kb:
        onlooker = kb.database.connect()
        with pytest.raises(StoreError, match="nearly full"):
            kb.import_ontology(write("breeds.csv", BREEDS))
        assert count_staged() > 0
        monkeypatch.undo()
        assert kb.cypher("MATCH (c:Concept) RETURN count(c) AS n") == [{"n": 0}]


def test_the_private_server_is_known_by_its_address(copy, monkeypatch):
    def is_private(uri, password=None):
        return Settings.resolve(copy.home, uri, password=password).login is None

    exported = dict(line.split("=") for line in copy.run("db", "env").split())
    uri, password = exported["NEO4J_URI"], exported["NEO4J_PASSWORD"]
    port = int(uri.rpartition(":")[2])
    for spelling in (
        "bolt://127.0.0.1",
        "neo4j://localhost",
        "bolt+ssc://LOCALHOST.",
        "neo4j+s://[::1]",
        "bolt://127.1",
    ):
        assert all(is_private(f"{spelling}:{port}", given) for given in (password, None)), spelling
    assert is_private(uri, "a mistaken password")
    assert not is_private(f"bolt://example.org:{port}", password)
    assert not is_private(f"bolt://127.0.0.1:{port - 1}", password)
    assert Settings.resolve(copy.home / "another", uri, password=password).login

    assert copy.run("db", "stop", **exported) == "Stopped.\n"
    assert is_private(uri)
    assert not is_private(uri, "the password of another server")
    with socket.create_server(("127.0.0.1", port)):
        assert not is_private(uri)
        monkeypatch.setattr(os, "environ", copy.environment | exported)
        with ontokin.connect() as kb:
            assert kb.cypher(COUNT) == [{"n": NOTES}]
            assert kb.database.login().uri != uri
        assert is_private(uri, password)
        assert not is_private(uri, "the password of another server")
