"""The service and its page, as a real server on loopback."""

import json
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from ontokin.files.paths import BUNDLED
from ontokin.service.http import limits
from ontokin.store.home import ServerHome
from ontokin.store.server import PrivateServer
from tests.conftest import Site, serving
from tests.graphs import ANIMALS

MARKUP = "=<img src=x onerror=document.title='ran'>"
TOKEN = "a token of sixteen characters"


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "odd.csv").write_text(f"id,parent,label\nodd,,{MARKUP}\nodder,odd,odder\n")
    (folder / "bands.csv").write_text("profile,term\nduo,violin\nduo,piano\nbrass,trumpet\n")
    site = Site(folder / "home")
    with site.connect() as kb:
        kb.import_ontology(BUNDLED / "instruments.ttl")
        kb.import_ontology(folder / "odd.csv")
        kb.add_profiles(folder / "bands.csv", "bands")
        kb.docs.add(BUNDLED / "lessons.jsonl", {"id": "odd", "title": MARKUP, "text": MARKUP}, collection="lessons")
    yield site
    site.stop()


@pytest.fixture(scope="module")
def api(stocked):
    with serving(stocked) as client:
        yield client


def soon(ask, expected):
    deadline = time.monotonic() + 20
    while (found := ask()) != expected and time.monotonic() < deadline:
        time.sleep(0.05)
    assert found == expected


@pytest.mark.parametrize(
    ("command", "path", "body"),
    [
        ("sim violin cello", "similarity?a=violin&b=cello&measure=hybrid&source=", None),
        ("sim violin cello --measure wup", "similarity?a=violin&b=cello&measure=wup", None),
        ("nearest harp -k 3 --under woodwind", "nearest?term=harp&k=3&under=woodwind", None),
        ("show piano", "concept?term=piano", None),
        ("tree woodwind", "tree?term=woodwind", None),
        ("search reed", "search?text=reed", None),
        ("sources", "sources", None),
        ("diff odd instruments", "diff?old=odd&new=instruments", None),
        ("number common violin harp", "number?operation=common&argument=violin&argument=harp", None),
        ("icf view woodwind piano", "icf/view?term=woodwind&under=piano", None),
        ("matrix violin oboe", "matrix", {"terms": ["violin", "oboe"]}),
        ("profiles rank bands viola", "profiles/rank", {"terms": ["viola"]}),
        (
            "profiles compare duo oboe --name bands",
            "profiles/compare",
            {"a": ["duo"], "b": ["oboe"], "profiles": "bands"},
        ),
        ("compare violins cellos", "compare", {"a": "violins", "b": "cellos"}),
        ("docs list", "docs", None),
        ("docs related air", "docs/related?id=air", None),
        ("docs search tone --about woodwind", "docs/search?text=tone&about=woodwind", None),
        ("docs stories", "docs/stories", None),
        ("docs hierarchy", "docs/hierarchy", None),
    ],
)
def test_http_answers_as_the_command_line_does(stocked, api, command, path, body):
    assert api.request("POST" if body else "GET", f"/api/{path}", json=body).json() == stocked.json(*command.split())


def test_refusals_say_why(api):
    def refusal(method, path, **options):
        response = api.request(method, path, **options)
        return response.status_code, response.json()["cause"]

    assert refusal("GET", "/api/sources", headers={"host": "elsewhere.example"})[0] == 400
    assert refusal("GET", "/api/similarity?a=violin&b=vioIin")[0] == 404
    assert refusal("GET", f"/api/diff?old=odd&new={BUNDLED / 'instruments.ttl'}")[0] == 404
    assert "read-only" in refusal("POST", "/api/cypher", json={"query": "MATCH (n) DETACH DELETE n"})[1]
    assert refusal("POST", "/api/cypher", json={"query": "RETURN 1", "write": True})[0] == 422
    assert refusal("POST", "/api/compare", json={"a": "a", "b": "b", "model": "some/model"})[0] == 422
    assert "10000" in refusal("POST", "/api/similarity", json={"pairs": [{"a": "a", "b": "b"}] * (limits.PAIRS + 1)})[1]
    assert refusal("POST", "/api/tag", content=b" " * (limits.BODY_BYTES + 1))[0] == 413
    assert api.post("/api/cypher", json={"query": "UNWIND range(1, 99999) AS n RETURN n"}).json()["cut"]
    path = str(BUNDLED / "lessons.jsonl")
    assert api.post("/api/compare", json={"a": path, "b": "b"}).json()["a"] == path


def test_csv_cells_stay_text(api):
    query = "MATCH (c:Concept {id: 'odd'}) RETURN c.label AS label, -1 AS n"
    assert api.post("/api/cypher?format=csv", json={"query": query}).text == f"label,n\n'{MARKUP},-1\n"


def test_another_address_needs_a_token(stocked):
    assert "needs a token" in stocked.fails("serve", "--host", "0.0.0.0")
    with serving(stocked, ONTOKIN_TOKEN=TOKEN) as client:
        statuses = [
            client.get("/api/sources", headers={"authorization": f"Bearer {one}"}).status_code
            for one in ("wrong", TOKEN)
        ]
        assert statuses == [401, 200]


def test_schemathesis_finds_no_fault(api, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    options = [
        "--checks",
        checks,
        "--max-examples",
        "12",
        "--seed",
        "1",
        "--phases",
        "fuzzing",
        "--generation-codec",
        "ascii",
    ]
    command = [shutil.which("schemathesis", path=sys.prefix + "/bin"), "run", f"{api.base_url}/openapi.json", *options]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stdout[-5000:]


def test_it_sees_imports_without_errors_or_mixed_answers(any_site, write):
    versions = [write("a/animals.csv", ANIMALS), write("b/animals.csv", ANIMALS.replace("whale,mammal", "whale,dog"))]
    parents = [["mammal"], ["dog"]]
    any_site.run("import", versions[0])
    with serving(any_site, "--workers", 2) as client, ThreadPoolExecutor(2) as pool, any_site.connect() as kb:

        def ask():
            answer = client.get("/api/similarity?a=whale&b=dog&measure=path").raise_for_status().json()
            assert client.get("/api/concept?term=whale").raise_for_status().json()["parents"] in parents
            assert [match["id"] for match in client.get("/api/search?text=whal").json()] == ["whale"]
            return answer["score"], len(answer["path"])

        importing = pool.submit(lambda: [kb.import_ontology(versions[turn % 2]) for turn in range(1, 6)])
        seen = set()
        while not importing.done():
            seen.add(ask())
        assert len(importing.result()) == 5
        assert seen <= {(1 / 3, 3), (1 / 2, 2)}
        soon(ask, (1 / 2, 2))
        parents.append([])
        kb.cypher("MATCH (w:Concept {id: 'whale'})-[r]->() DELETE r", write=True)
        soon(ask, (0, 0))


def test_it_recovers_when_neo4j_is_killed(stocked, api):
    assert api.get("/api/concept?term=piano").status_code == 200
    PrivateServer(ServerHome.within(stocked.home)).process().kill()
    soon(lambda: api.get("/api/concept?term=piano").status_code, 200)


@pytest.fixture
def page(api):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Needs chromium on the PATH.")
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=chromium).new_page(
            base_url=str(api.base_url), viewport={"width": 360, "height": 700}
        )
        faults = []
        tab.on("pageerror", faults.append)
        tab.on("request", lambda request: request.url.startswith(str(api.base_url)) or faults.append(request.url))
        expect.set_options(timeout=30_000)
        yield tab
        assert not faults


def test_the_page_works_by_keyboard(page):
    page.goto("/#/terms")
    expect(page.get_by_label("First term")).to_be_focused()
    page.keyboard.type("harpsi")
    expect(page.locator("#a-options option")).to_have_attribute("value", "harpsichord")
    page.keyboard.type("chord")
    page.keyboard.press("Tab")
    page.keyboard.type("piano\n")
    expect(page.locator("svg a")).to_have_count(3)
    page.reload()
    expect(page.get_by_role("heading", level=1)).to_contain_text("hybrid = 0.")
    page.locator("svg a", has_text="keyboard instrument").press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("keyboard instrument")


def test_every_view_fits_a_narrow_window_and_keeps_text_as_text(page):
    views = {
        "search": ({"text": "img"}, "td a"),
        "concept": ({"term": "odder"}, "svg text"),
        "terms": ({"a": "odd", "b": "odder"}, "svg text"),
        "texts": ({"a": f"😀 {MARKUP} violin", "b": "a cello"}, ".marked"),
        "documents": ({}, "li a"),
        "cypher": ({"query": f"RETURN {json.dumps(MARKUP)} AS x"}, "td"),
    }
    for view, (parameters, where) in views.items():
        page.goto(f"/#/{view}?{urlencode(parameters)}")
        expect(page.locator(where, has_text="<img src=x")).to_have_count(1)
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.goto("/#/texts?a=%F0%9F%98%80+a+violin&b=the+violins")
    expect(page.locator(".marked").first).to_have_text("😀 a violin1")
    page.goto("/#/concept?term=vioIin")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean: violin")


@pytest.mark.parametrize(
    "command",
    [
        "sim piano cello",
        "tree instrument",
        "matrix oboe flute",
        "matrix oboe flute harp --scatter",
        "nearest oboe",
        "docs stories",
        "docs hierarchy",
    ],
)
def test_plots(stocked, tmp_path, command):
    stocked.run(*command.split(), "--plot", tmp_path / "plot.svg")
    drawn = (tmp_path / "plot.svg").read_text()
    assert any(word in drawn for word in ("cello", "oboe", "Vibrating"))
    assert "<img" not in drawn
