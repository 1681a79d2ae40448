import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import httpx
import pytest
from hypothesis import settings

import ontokin
from ontokin.progress import Progress
from ontokin.schema.graph import Holding
from ontokin.store.distribution import Release
from ontokin.store.home import ServerHome
from ontokin.store.server import PrivateServer
from tests.inputs import DATA, HPO, WORDNET, copy_wordnet_for_nltk, need, sample

LTS = Release(DATA / "neo4j-5.26.30.sha256", "org.neo4j.server.CommunityEntryPoint")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
# Tests must never reach the developer's own data.
for variable in [name for name in os.environ if name.startswith("NEO4J_") or name == "ONTOKIN_HOME"]:
    del os.environ[variable]
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # for the peers, which ontokin's own settings don't cover


def pytest_configure():
    # The tests' servers live too briefly for Java's optimising compiler to pay back its time.
    os.environ.setdefault("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("ONTOKIN_TEST_NO_SKIPS"):
        report.outcome = "failed"
    return report


class Notes(Progress):
    def __init__(self):
        self.notes, self.steps = [], []

    def note(self, text):
        self.notes.append(text)

    def step(self, title, total=None):
        self.steps.append(title)
        return super().step(title, total)


class Site:
    """A home, and the server that it uses, as Python and the command line reach them."""

    def __init__(self, home, login=None):
        self.home, self.login = home, login
        self.environment = os.environ | {"ONTOKIN_HOME": str(home)}
        if login:
            self.environment |= {"NEO4J_URI": login.uri, "NEO4J_PASSWORD": login.password}

    def connect(self, progress=None):
        address = (self.login.uri, "neo4j", self.login.password) if self.login else ()
        return ontokin.connect(*address, home=self.home, progress=progress or Notes())

    def start(self, *arguments, cwd=None, program=None, **variables):
        command = [sys.executable, *(("-c", program) if program else ("-m", "ontokin")), *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
        return subprocess.Popen(command, env=self.environment | variables, text=True, cwd=cwd, **pipes)

    def run(self, *arguments, **variables):
        process = self.start(*arguments, **variables)
        out, err = process.communicate(timeout=600)
        assert process.returncode == 0, err
        return out

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--format", "json"))

    def fails(self, *arguments, **variables):
        process = self.start(*arguments, **variables)
        out, err = process.communicate(timeout=600)
        assert process.returncode != 0
        assert "Traceback" not in err
        assert not out
        return err

    def clear(self):
        with self.connect() as kb:
            for name in kb.catalog.generations(Holding.COLLECTION):
                kb.docs.remove(collection=name, all=True)
            for name in kb.catalog.generations():
                kb.remove(name, force=True)
            kb.cypher("MATCH (n) WHERE NOT n:OntokinStore DETACH DELETE n", write=True)

    def stop(self):
        PrivateServer(ServerHome.within(self.home)).stop()


@contextmanager
def serving(site, *arguments, **variables):
    """Yields a client of `ontokin serve`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    process = site.start("serve", "--port", port, *arguments, **variables)
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120) as client:
            while process.poll() is None:
                with suppress(httpx.TransportError):
                    client.get("/health")
                    break
                time.sleep(0.1)
            yield client
    finally:
        process.terminate()
        errors = process.communicate()[1]
    assert "Traceback" not in errors, errors[-3000:]


@pytest.fixture(scope="session")
def private(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("homes") / "données de l'équipe")
    yield site
    site.stop()


@pytest.fixture(scope="session")
def team(tmp_path_factory):
    """A team's own server, on the long-term release."""
    server = PrivateServer(ServerHome(tmp_path_factory.mktemp("lts")), LTS)
    yield Site(tmp_path_factory.mktemp("team"), server.start(Progress()))
    server.stop()


@pytest.fixture
def site(private):
    private.clear()
    return private


@pytest.fixture(params=["private", "team"])
def any_site(request):
    chosen = request.getfixturevalue(request.param)
    chosen.clear()
    return chosen


@pytest.fixture
def kb(any_site):
    """Empty, on each kind of server."""
    with any_site.connect() as opened:
        yield opened


@pytest.fixture
def new_site(tmp_path):
    fresh = Site(tmp_path / "home")
    yield fresh
    fresh.stop()


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """For large sources, which tests only read."""
    shelf = Site(tmp_path_factory.mktemp("library"))
    yield shelf
    shelf.stop()


def _with_source(library, path, name):
    with library.connect() as opened:
        opened.import_ontology(path, name=name)
        yield opened


@pytest.fixture(scope="session")
def wordnet(library):
    yield from _with_source(library, need(WORDNET), "wordnet")


@pytest.fixture(scope="session")
def hpo(library):
    yield from _with_source(library, need(HPO / "hp.obo"), "hp")


@pytest.fixture(scope="session")
def pizza(library):
    yield from _with_source(library, sample("pizza.owl"), "pizza")


@pytest.fixture(scope="session")
def nltk_wordnet(tmp_path_factory):
    import nltk
    from nltk.corpus import wordnet

    nltk.data.path.insert(0, str(folder := tmp_path_factory.mktemp("nltk")))
    copy_wordnet_for_nltk(folder)
    return wordnet


@pytest.fixture
def write(tmp_path):
    def written(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return written
