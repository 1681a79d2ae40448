"""Timing, memory, and the data that the benchmarks share."""

import os
import re
import shutil
import statistics
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from ontokin.progress import Progress
from ontokin.store.home import ServerHome
from ontokin.store.server import PrivateServer
from tests.conftest import Site
from tests.inputs import EMBOSS, FETCHED, HPO, WORDNET

FOLDER = FETCHED / "benchmarks"
SITE = Site(FOLDER / "home")
ONTOKIN = str(Path(sys.executable).with_name("ontokin"))
FOLDER.mkdir(parents=True, exist_ok=True)


def report(job, ours, peer=None, note=""):
    against = f"{shown(peer)} | {peer / ours:.1f}x" if peer else " | "
    print(f"| {job} | {shown(ours)} | {against} | {note} |", flush=True)


def shown(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def timed(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def medians(*works, runs=5):
    """In turns, after one warm-up, so that a change in the machine's load hits all alike."""
    rounds = [[timed(work) for work in works] for _ in range(runs + 1)][1:]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def process(*command, site=SITE, **variables):
    def run():
        subprocess.run(list(map(str, command)), env=site.environment | variables, check=True, capture_output=True)

    return run


def with_peak(work, site=None):
    """Seconds, and the peak MB of the processes that `work` starts, with the site's server if one is given."""
    server = [PrivateServer(ServerHome.within(site.home)).process()] if site else []
    before, peak, done = set(psutil.Process().children()), 0, threading.Event()

    def watch():
        nonlocal peak
        watched = []
        while not done.wait(0.05 if watched else 0.005):
            with suppress(psutil.Error):
                watched = watched or list(set(psutil.Process().children()) - before)
                peak = max(peak, sum(one.memory_info().rss for one in watched + server))

    threading.Thread(target=watch).start()
    try:
        return timed(work), peak >> 20
    finally:
        done.set()


class Stopwatch(Progress):
    def __init__(self):
        self.seconds = {}

    @contextmanager
    def step(self, title, total=None):
        started = time.perf_counter()
        yield lambda amount: None
        self.seconds[title] = self.seconds.get(title, 0) + time.perf_counter() - started

    def __str__(self):
        return ", ".join(
            f"{title.split(os.sep)[0].lower()} {shown(seconds)}" for title, seconds in self.seconds.items()
        )


@contextmanager
def scratch(name):
    """An empty home with a warm server."""
    site = Site(FOLDER / name)
    site.clear()
    try:
        yield site
    finally:
        site.stop()
        shutil.rmtree(site.home)


def stocked(*names):
    """The shared home, with these sources and no timing."""
    kb = SITE.connect(Progress())
    for name in set(names) - {source.name for source in kb.sources()}:
        kb.import_ontology({"wordnet": WORDNET, "hp": HPO / "hp.obo"}[name], name=name)
        if name == "hp":
            kb.add_profiles(HPO / "phenotype.hpoa", "omim", "hp", prefix="OMIM")
    return kb


def abstracts(count, words=110):
    """Real scientific prose: definitions of the Gene Ontology, ChEBI and HPO, joined in file order."""
    text = "".join(path.read_text() for path in (EMBOSS / "OBO/go.obo", EMBOSS / "OBO/chebi.obo", HPO / "hp.obo"))
    terms = re.findall(r'(?m)^name: (.*)\n(?:.+\n)*?def: "(.*)" \[', text)
    found, start = [], 0
    while len(found) < count:
        title, body = terms[start][0], []
        while len(body) < words:
            body += terms[start][1].split()
            start += 1
        found.append({"id": f"a{len(found)}", "title": title, "text": " ".join(body)})
    return found
