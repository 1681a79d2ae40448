"""From a file to a graph that can be queried, beside rdflib-neo4j and n10s."""

import dataclasses
import hashlib
import re
import shutil
import statistics
import sys

import networkx as nx
import requests
from jgo.constants import MAVEN_CENTRAL_URL

from benchmarks.bench import FOLDER, ONTOKIN, process, report, scratch, timed, with_peak
from ontokin.ingest import exporting
from ontokin.progress import Progress
from ontokin.store.home import ServerHome
from ontokin.store.server import PrivateServer
from tests.conftest import LTS, Site
from tests.graphs import read
from tests.inputs import EMBOSS, HPO

N10S = "org/neo4j/neosemantics/5.1.0.0/neosemantics-5.1.0.0.jar"
RDFLIB_NEO4J = """
import os, sys, rdflib
from rdflib_neo4j import HANDLE_MULTIVAL_STRATEGY, HANDLE_VOCAB_URI_STRATEGY, Neo4jStore, Neo4jStoreConfig
login = {"uri": os.environ["NEO4J_URI"], "database": "neo4j", "user": "neo4j", "pwd": os.environ["NEO4J_PASSWORD"]}
config = Neo4jStoreConfig(auth_data=login, handle_vocab_uri_strategy=HANDLE_VOCAB_URI_STRATEGY.IGNORE, batching=True)
graph = rdflib.Graph(store=Neo4jStore(config=config))
graph.parse(sys.argv[1], format="xml")
graph.close(True)
"""
CALL_N10S = """
import os, sys, neo4j
with neo4j.GraphDatabase.driver(os.environ["NEO4J_URI"], auth=("neo4j", os.environ["NEO4J_PASSWORD"])) as driver:
    [row] = driver.execute_query("CALL n10s.rdf.import.fetch($url, 'RDF/XML')", url=sys.argv[1]).records
    assert row["triplesLoaded"] > 100_000, row
"""


def hpo():
    """All into one Neo4j 5.26, which is the newest that n10s runs on."""
    file, folder = FOLDER / "hp.owl", FOLDER / "lts"
    if not file.exists():
        ontology = read(HPO / "hp.obo")
        file.write_bytes(re.sub(rb"\s*<ontokin:patch>.*</ontokin:patch>", b"", exporting.content(ontology, file)))
    shutil.rmtree(folder, ignore_errors=True)
    jar = requests.get(f"{MAVEN_CENTRAL_URL.rstrip('/')}/{N10S}", timeout=300).content
    (folder / "plugins").mkdir(parents=True)
    (folder / "plugins" / "n10s.jar").write_bytes(jar)
    checksums = FOLDER / "neo4j-5.26.30-n10s.sha256"
    checksums.write_text(f"{LTS.checksums.read_text()}{hashlib.sha256(jar).hexdigest()}  {N10S}\n")
    server = PrivateServer(ServerHome(folder), dataclasses.replace(LTS, checksums=checksums))
    site = Site(folder / "home", server.start(Progress()))
    runs = {
        "ontokin": process(ONTOKIN, "import", file, site=site),
        "n10s": process(sys.executable, "-c", CALL_N10S, file.as_uri(), site=site),
        "rdflib-neo4j": process(sys.executable, "-c", RDFLIB_NEO4J, file, site=site),
    }
    times = {name: [] for name in runs}
    try:
        with site.connect() as kb:
            kb.cypher("CREATE CONSTRAINT n10s_unique_uri FOR (r:Resource) REQUIRE r.uri IS UNIQUE", write=True)
            for turn in range(5):
                for name, run in list(runs.items())[: 2 if turn < 3 else 3]:  # the first turns warm the server
                    kb.cypher("CALL n10s.graphconfig.init({handleMultival: 'ARRAY'})", write=True)
                    times[name].append(timed(run))
                    site.clear()
    finally:
        server.stop()
    ours = statistics.mean(times.pop("ontokin")[-2:])
    for name, seconds in times.items():
        report(
            f"Import HPO as RDF/XML, beside {name}",
            ours,
            statistics.mean(seconds[-2:]),
            f"{file.stat().st_size >> 20} MB",
        )


def taxonomy():
    """The tenth is the top of the tree, so that every parent is in it."""
    parents, names = {}, {}
    for line in (EMBOSS / "TAXONOMY/nodes.dmp").open():
        name, parents[name] = line.split("\t|\t")[:2]
    for line in (EMBOSS / "TAXONOMY/names.dmp").open():
        if line.endswith("scientific name\t|\n"):
            name, names[name] = line.split("\t|\t")[:2]
    order = list(nx.bfs_tree(nx.DiGraph((parent, child) for child, parent in parents.items()), "1"))
    for part in (order[: len(order) // 10], order):
        file = FOLDER / "ncbi.tsv"
        file.write_text("id\tparent\tlabel\n" + "".join(f"{name}\t{parents[name]}\t{names[name]}\n" for name in part))
        with scratch("ncbi") as site:
            seconds, peak = with_peak(process(ONTOKIN, "import", file, site=site), site)
        report(
            f"Import {len(part):,} NCBI taxa",
            seconds,
            note=f"{seconds / len(part) * 1e6:.0f} µs a node; {peak} MB with the server",
        )


JOBS = (hpo, taxonomy)
