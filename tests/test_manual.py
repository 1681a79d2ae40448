"""The manual's examples, the help, and the command line's conduct."""

import os
import re
import shlex
import subprocess
import sys
import zipfile

import pytest
import typer

from ontokin.service.cli import app
from tests.graphs import ANIMALS
from tests.inputs import ROOT

PAGES = sorted((ROOT / "docs").glob("*.md"))
BLOCK = re.compile(r"(?ms)^```(\w+) ?(\S*)\n(.*?)^```")
RUNNABLE = [page for page in PAGES if re.search("```(console|cypher|python)", page.read_text())]


def commands(group=None, prefix=()):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        yield from commands(command, (name,)) if hasattr(command, "commands") else [((*prefix, name), command)]


def run_page(site, page, folder, monkeypatch):
    """Each line after a command must be in its output, and a query's last line lists its first column."""
    for language, name, text in BLOCK.findall(page.read_text()):
        if name:
            (folder / name).write_text(text)
        elif language == "console":
            for command, expected in re.findall(r"\$ ontokin (.*)\n((?:[^$].*\n)*)", text):
                output = site.run(*shlex.split(command), cwd=folder)
                assert all(line in output for line in expected.splitlines()), (command, output)
        elif language == "cypher":
            with site.connect() as kb:
                rows = kb.cypher(text, {"vector": kb.encode(["how to breathe"])[0].tolist()})
            assert ", ".join(next(iter(row.values())) for row in rows) == text.rpartition("// ")[2].strip(), text
        elif language == "python":
            monkeypatch.setattr(os, "environ", site.environment)
            exec(text, {})


def test_the_demo_and_every_example_run(site, tmp_path, monkeypatch):
    tour = site.run("demo")
    assert all(
        shown in tour for shown in ("Common ancestor", "hybrid = 0.", "0.2.0.2  violin", "Reading order", "parents")
    )
    for page in RUNNABLE:
        run_page(site, page, tmp_path, monkeypatch)


def test_the_cookbook_runs_on_the_long_term_release(team, tmp_path, monkeypatch):
    team.clear()
    team.run("demo")
    run_page(team, ROOT / "docs" / "graph.md", tmp_path, monkeypatch)


def test_every_command_has_an_example_and_is_in_the_manual():
    manual = " ".join(page.read_text() for page in (*PAGES, ROOT / "README.md"))
    for words, command in commands():
        assert f"ontokin {' '.join(words)}" in command.help.partition("Example:")[2]
        assert re.search(rf"(ontokin |`){' '.join(words)}\b", manual), words


def test_links_lead_somewhere():
    for page in (*PAGES, ROOT / "README.md"):
        for target, anchor in re.findall(r"\]\(([^)#:]*)#?([\w-]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text(errors="ignore"))
            assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings], (page, anchor)


def test_a_graph_query_loads_nothing_heavy(site, write):
    site.run("import", write("animals.csv", ANIMALS))
    errors = site.start("sim", "dog", "cat", "--measure", "wup", PYTHONPROFILEIMPORTTIME="1").communicate()[1]
    loaded = set(re.findall(r"(?m)\| +(\w+)$", errors))
    assert "numpy" in loaded
    assert not loaded & {"neo4j", "onnxruntime", "pydantic", "scipy", "matplotlib", "torch", "requests"}


def test_pairs_keep_their_order_and_unknown_rows(site, write):
    site.run("import", write("animals.csv", ANIMALS))
    pairs = write("pairs.csv", "Pairs\n\nB;A\ncat;dog\n=yeti;dog\nwhale;whale\n")
    rows = site.json("sim", "--pairs", pairs, "--measure", "path")
    assert [(row["b"], row["score"]) for row in rows] == [("cat", 1 / 3), ("=yeti", None), ("whale", 1)]
    assert "'=yeti' is no term" in rows[1]["reason"]
    assert "dog\t'=yeti\t" in site.run("sim", "--pairs", pairs, "--measure", "path", "--format", "tsv")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("import absent.owl", "There is no file absent.owl"),
        ("sim dog cat", "Nothing has been imported"),
        ("sim dog", "two arguments or --pairs"),
        ("remove absent", "no source named 'absent'"),
        ("docs related x", "no collection yet"),
        ("cypher RETRUN", "Neo4j rejected the query"),
        ("restore absent.ontokin", "There is no file"),
    ],
)
def test_a_failure_gives_cause_and_remedy(site, command, message):
    assert re.search(rf"Error: .*{message}.*\n.+", site.fails(*command.split()))


def test_the_wheel_holds_all_that_the_package_needs(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    files = (path for path in (ROOT / "ontokin").rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    assert {path.relative_to(ROOT).as_posix() for path in files} <= set(
        zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist()
    )
