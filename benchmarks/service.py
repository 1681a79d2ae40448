"""The HTTP service on loopback."""

import http.client
import json
import socket
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psutil

from benchmarks.bench import FOLDER, ONTOKIN, SITE, medians, process, report, scratch, stocked
from tests.conftest import serving
from tests.inputs import HPO

EMPTY = """
import sys, fastapi, uvicorn
app = fastapi.FastAPI()
app.get("/plain")(lambda: {})
@app.get("/async")
async def empty(): return {}
uvicorn.run(app, port=int(sys.argv[1]), log_level="warning")
"""


def getter(port, path):
    connection = http.client.HTTPConnection("127.0.0.1", port)

    def get():
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.read()

    return get


def latency():
    stocked("wordnet").close()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([sys.executable, "-c", EMPTY, str(port)]) as empty, serving(SITE) as client:
        time.sleep(3)
        ours = getter(client.base_url.port, "/api/similarity?a=dog.n.01&b=cat.n.01&measure=wup&source=wordnet")
        assert ours()[0] == 200
        seconds, *theirs = medians(ours, getter(port, "/plain"), getter(port, "/async"), runs=3000)
        empty.terminate()
    for kind, peer in zip(("def", "async def"), theirs, strict=True):
        report(f"One `wup` request, beside an empty `{kind}` route", seconds, peer)


def during_imports():
    """Two versions of HPO, in which Seizure has different parents, replace each other for a minute."""
    moved = FOLDER / "moved" / "hp.obo"
    moved.parent.mkdir(exist_ok=True)
    moved.write_text((HPO / "hp.obo").read_text().replace("is_a: HP:0012638", "is_a: HP:0000707"))
    with scratch("serve") as site:
        site.run("import", HPO / "hp.obo")
        with serving(site) as client, ThreadPoolExecutor(32) as pool:
            server = next(one for one in psutil.Process().children() if "serve" in one.cmdline())
            deadline, memory = time.monotonic() + 60, []

            def ask(_):
                get, seen = (
                    getter(client.base_url.port, "/api/similarity?a=HP:0001250&b=HP:0001251&measure=wup"),
                    Counter(),
                )
                while time.monotonic() < deadline:
                    seen[get()] += 1
                return seen

            asking = pool.map(ask, range(32))
            while time.monotonic() < deadline:
                process(ONTOKIN, "import", (moved, HPO / "hp.obo")[len(memory) % 2], site=site)()
                memory.append(server.memory_info().rss >> 20)
            answers = sum(asking, Counter())
    for (status, body), count in answers.items():
        print(f"{count:,} answers with status {status}: {json.loads(body).get('score', body)}")
    print(f"MB after each of {len(memory)} imports: {memory}")


JOBS = (latency, during_imports)
