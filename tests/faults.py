"""Kills the client or the server at random moments of each write, and checks that what is stored is whole.

The tests run a few rounds. For many: python -m tests.faults ROUNDS [JOB...]
"""

import json
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from ontokin.store.home import ServerHome
from ontokin.store.server import PrivateServer
from tests.conftest import Site

JOBS = ("import", "re-import", "embed", "docs add", "profiles add", "remove", "restore")
CONCEPTS, DOCUMENTS = 1_200, 150
INTERRUPTIBLE = """
import signal
from ontokin.__main__ import main
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
main()
"""
# Small batches, so that kills also land inside switches and merges that take several transactions.
# Each is announced, so that kills spread over the whole job however fast the machine is.
IN_SMALL_BATCHES = f"""
import os
from ontokin.store import connection, generations, pending, staging, vectors
transact = connection.Connection.transact
connection.Connection.transact = lambda *arguments: os.write(1, b"transaction\\n") and transact(*arguments)
generations.SWITCH_BATCH = generations.SWEEP_BATCH = 500
generations.MERGE_BATCH = 50
pending.STEP_WEIGHT, pending.STEPS_AT_ONCE = 200, 2
staging.NODE_BATCH = staging.EDGE_BATCH = vectors._BATCH = 200
{INTERRUPTIBLE}"""
STATE = """
CALL () { MATCH (c:Concept) RETURN count(c) AS concepts, collect(DISTINCT c.version) AS versions }
CALL () { MATCH (:Concept)-[r:IS_A]->(:Concept) RETURN count(r) AS edges }
CALL () { MATCH (reader:Reader) RETURN count(reader) AS readers, sum(reader.visits) AS visits }
CALL () { MATCH (:Reader)-[r]->(:Concept|Document|Profile) RETURN count(r) AS links }
CALL () { MATCH (p:Profile) RETURN count(p) AS profiles }
CALL () { MATCH (:Profile)-[r]->(c:Concept) RETURN count(r) AS annotations, sum(size(c.number)) AS annotated }
CALL () { MATCH (c:Concept) RETURN sum(size(c.number)) AS digits }
CALL () { MATCH (b:OntokinBaseline) RETURN sum(size(b.page)) AS baselines }
CALL () { MATCH (d:Document) RETURN count(d) AS documents, collect(DISTINCT d.version) AS editions }
CALL () { MATCH (:Document)-[r:MENTIONS]->(:Concept) RETURN count(r) AS mentions }
CALL () { MATCH (n:OntokinTerm|OntokinDocument|OntokinProfile|OntokinVector|OntokinStep|OntokinStaged)
    WHERE NOT n:Concept|Document|Profile
    RETURN count(n) AS leftovers }
CALL () { MATCH (c:Concept) RETURN count(c.embedding) AS vectors }
RETURN *
"""


class Trial:
    def __init__(self, site, folder, job):
        self.site, self.job = site, job
        self.tables, self.texts = (
            [folder / f"things{n}.csv" for n in (0, 1)],
            [folder / f"texts{n}.jsonl" for n in (0, 1)],
        )
        for version in (0, 1):
            rows = (
                f"t{n},{f't{n // (3 + version)}' if n else ''},thing{n},{version}\n" for n in range(CONCEPTS + version)
            )
            self.tables[version].write_text("id,parent,label,version\n" + "".join(rows))
            texts = (
                {"id": n, "text": f"On thing{n + version}", "version": version} for n in range(DOCUMENTS + version)
            )
            self.texts[version].write_text("\n".join(map(json.dumps, texts)))
        self.profiles, self.backup = [folder / f"sets{n}.csv" for n in (0, 1)], folder / "all.ontokin"
        for version, file in enumerate(self.profiles):
            file.write_text("profile,term\n" + "".join(f"p{n // 3},t{n + version}\n" for n in range(600 + version)))
        self.command = {
            "profiles add": ("profiles", "add", self.profiles[1], "--name", "sets"),
            "remove": ("remove", "things", "--force"),
            "restore": ("restore", self.backup, "--replace"),
            "embed": ("embed", "things"),
            "docs add": ("docs", "add", self.texts[1]),
        }.get(job, ("import", self.tables[1], "--name", "things"))
        self.old = self._reset()
        self.transactions = self.site.run(*self.command, program=IN_SMALL_BATCHES).count("transaction\n")
        self.new = self._state()
        assert self.new != self.old
        self._untouched = False

    def interrupt(self, victim, draw):
        """Returns which state it left, or that the job finished all the same."""
        if not self._untouched:
            self._reset()
        server = PrivateServer(ServerHome.within(self.site.home)).process()
        process = self.site.start(*self.command, program=IN_SMALL_BATCHES)
        for _ in range(draw.randint(1, self.transactions)):
            process.stdout.readline()
        time.sleep(draw.expovariate(50))
        if victim == "server":
            server.kill()
        else:
            process.send_signal(signal.SIGINT if victim == "ctrl-c" else signal.SIGKILL)
        assert "Traceback" not in (errors := process.communicate()[1]), errors
        state = self._state()
        assert state in (self.old, self.new), (state, self.old, self.new)
        assert process.returncode or state == self.new
        self._untouched = state == self.old
        return "old" if self._untouched else "new" if process.returncode else "finished"

    def _reset(self):
        self.site.clear()
        with self.site.connect() as kb:
            if self.job != "import":
                kb.import_ontology(self.tables[0], name="things")
                kb.docs.add(self.texts[0], collection="texts")
                kb.add_profiles(self.profiles[0], "sets")
                like = (
                    "MATCH (n:Concept|Document|Profile) WHERE n.id ENDS WITH '5' CREATE (:Reader $facts)-[:LIKES]->(n)"
                )
                kb.cypher(like, {"facts": {"visits": 1}}, write=True)
            if self.job == "restore":
                kb.backup(self.backup)
                kb.import_ontology(self.tables[1], name="things")
                kb.cypher("MATCH (reader:Reader)-[r]->() SET reader.visits = 2 DELETE r", write=True)
        return self._state()

    def _state(self):
        with self.site.connect() as kb:
            with kb.catalog.writing():  # waits until the server has noticed that the client is gone
                pass
            compiled = [(one.concepts, one.relations, one.model) for one in kb.sources()], len(kb.docs.list())
            compiled += (kb.profiles(),)
            return compiled, kb.cypher(STATE)[0]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        home = Site(Path(name, "home"))
        try:
            Trial(home, Path(name), JOBS[0])  # the first write has more transactions than the rest
            for job in sys.argv[2:] or JOBS:
                trial = Trial(home, Path(name), job)
                for victim in ("client", "ctrl-c", "server"):
                    seeded, left = random.Random(f"{job} {victim}"), Counter()
                    while left["old"] + left["new"] < int(sys.argv[1]):
                        left[trial.interrupt(victim, seeded)] += 1
                    print(job, victim, dict(left), flush=True)
        finally:
            home.stop()
