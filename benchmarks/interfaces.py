"""Every command through Python, HTTP and the command line, on small input and on large."""

import json
import random
from typing import Any, NamedTuple

from benchmarks.bench import FOLDER, ONTOKIN, abstracts, medians, process, scratch, shown, timed
from ontokin.files.paths import BUNDLED
from ontokin.service.http import limits
from tests.conftest import serving
from tests.inputs import EMBOSS


class Size(NamedTuple):
    files: list
    a: str
    b: str
    pairs: int
    profiles: int
    documents: int


class Job(NamedTuple):
    command: tuple
    call: Any
    path: str = ""  # none for a write
    body: Any = None


SMALL = Size([BUNDLED / "instruments.ttl"], "oboe", "cello", 100, 20, 20)
LARGE = Size([EMBOSS / "OBO/go.obo", EMBOSS / "OBO/chebi.obo"], "glycolysis", "ethanol", 100_000, 20_000, 5_000)


def table(name, header, rows):
    (FOLDER / name).write_text("".join("\t".join(map(str, row)) + "\n" for row in (header, *rows)))
    return FOLDER / name


def concept_jobs(kb, size, ids, draw):
    a, b, left, right = size.a, size.b, draw.choices(ids, k=size.pairs), draw.choices(ids, k=size.pairs)
    rated = [(one, other, draw.random()) for one, other in zip(left, right, strict=True)]
    file, terms = table("pairs.tsv", ("a", "b", "score"), rated), left[: limits.SET_TERMS]
    pairs = [{"a": one, "b": other} for one, other, _ in rated[: limits.PAIRS]]
    yield Job(("sources",), kb.sources, "sources")
    yield Job(("sim", a, b), lambda: kb.similarity(a, b), f"similarity?a={a}&b={b}")
    yield Job(("sim", "--pairs", file), lambda: kb.score_pairs(left, right), "similarity", {"pairs": pairs})
    ratings = {"pairs": [pair | {"score": draw.random()} for pair in pairs[: limits.TEXT_PAIRS]]}
    yield Job(("evaluate", file), lambda: kb.evaluate(rated), "evaluate", ratings)
    yield Job(("matrix", *terms), lambda: kb.matrix(terms), "matrix", {"terms": terms})
    yield Job(("nearest", a), lambda: kb.nearest(a), f"nearest?term={a}")
    yield Job(("show", a), lambda: kb.show(a), f"concept?term={a}")
    yield Job(("tree",), kb.tree, "tree")
    yield Job(("search", a), lambda: kb.search(a), f"search?text={a}")
    number = f"number?operation=common&argument={a}&argument={b}"
    yield Job(("number", "common", a, b), lambda: kb.number("common", a, b), number)
    yield Job(("icf", "opposite", a), lambda: kb.opposites(a), f"icf/opposite?term={a}")
    query = "MATCH (c:Concept) RETURN c.id, c.label LIMIT 10000"
    yield Job(("cypher", query), lambda: kb.cypher(query), "cypher", {"query": query})
    rows = [(f"p{number}", term) for number in range(size.profiles) for term in draw.sample(ids, 15)]
    profiles, ten = table("profiles.tsv", ("profile", "term"), rows), terms[:10]
    yield Job(("profiles", "add", profiles, "--name", "sets"), lambda: kb.add_profiles(profiles, "sets"))
    yield Job(("profiles", "rank", "sets", *ten), lambda: kb.rank(ten), "profiles/rank", {"terms": ten})
    sets, command = (
        {"a": ["p1"], "b": ["p2"], "profiles": "sets"},
        ("profiles", "compare", "p1", "p2", "--name", "sets"),
    )
    yield Job(command, lambda: kb.compare_sets(**sets), "profiles/compare", sets)


def text_jobs(kb, size, documents):
    words = min(size.documents, 1_000)
    a, b = (" ".join(one["text"] for one in part).split() for part in (documents[:10], documents[10:20]))
    a, b, about = " ".join([size.a, *a[:words]]), " ".join([size.b, *b[:words]]), size.b
    yield Job(("compare", a, b), lambda: kb.compare(a, b), "compare", {"a": a, "b": b})
    left = [one["text"].partition(". ")[0] for one in documents[: limits.TEXT_PAIRS]]
    pairs = [{"a": one, "b": other} for one, other in zip(left, left[::-1], strict=True)]
    file = table("texts.tsv", "ab", map(dict.values, pairs))
    yield Job(
        ("compare", "--pairs", file), lambda: kb.compare_pairs(left, left[::-1]), "compare/pairs", {"pairs": pairs}
    )
    yield Job(("tag", a), lambda: kb.tag(a), "tag", {"texts": [a]})
    yield Job(("docs", "list"), kb.docs.list, "docs")
    yield Job(("docs", "related", "a1"), lambda: kb.docs.related("a1"), "docs/related?id=a1")
    yield Job(("docs", "search", "kinase"), lambda: kb.docs.search("kinase"), "docs/search?text=kinase")
    command, path = ("docs", "search", "--about", about, "kinase"), f"docs/search?text=kinase&about={about}"
    yield Job(command, lambda: kb.docs.search("kinase", about=about), path)
    yield Job(("docs", "stories"), kb.docs.stories, "docs/stories")
    yield Job(("docs", "hierarchy"), kb.docs.hierarchy, "docs/hierarchy")
    note = {"id": "note", "text": "A short note."}
    yield Job(("docs", "add", table("note.tsv", note, [("other", "One more.")])), lambda: kb.docs.add(note))
    yield Job(("docs", "remove", "other"), lambda: kb.docs.remove("note"))


def upkeep_jobs(kb, size):
    exported, backup, edit = FOLDER / "exported.ttl", FOLDER / "all.ontokin", "CREATE (:Note)"
    yield Job(("export", "things", exported), lambda: kb.export("things", exported))
    yield Job(("cypher", "--write", edit), lambda: kb.cypher(edit, write=True))
    yield Job(("sources",), None)
    yield Job(("semspace", "things"), None)
    yield Job(("backup", backup), None)
    yield Job(("restore", backup, "--replace"), None)
    yield Job(("import", *size.files, "--name", "things"), None)
    yield Job(("remove", "things"), None)


def run(job, site, client):
    """A read is timed once warm, and a write the first time."""

    def request():
        client.request("POST" if job.body else "GET", f"/api/{job.path}", json=job.body).raise_for_status()

    command = process(ONTOKIN, *job.command, site=site)
    times = medians(job.call, request, runs=3) if job.path else [job.call and timed(job.call), None]
    name = " ".join(word for word in map(str, job.command[:3]) if word.strip("-").isalpha())
    print("|", " | ".join([name, *(shown(one) if one else "" for one in (*times, timed(command)))]), "|", flush=True)


def stock(site, size):
    file = FOLDER / "abstracts.jsonl"
    file.write_text("\n".join(map(json.dumps, abstracts(size.documents))))
    run(Job(("import", *size.files, "--name", "things"), None), site, None)
    run(Job(("embed", "things"), None), site, None)
    run(Job(("docs", "add", file, "--collection", "texts"), None), site, None)


def jobs(kb, size):
    index = kb.catalog.source("things").index
    ids = [name for name, obsolete in zip(index.ids.tolist(), index.obsolete, strict=True) if not obsolete]
    yield from concept_jobs(kb, size, ids, random.Random(5))
    yield from text_jobs(kb, size, abstracts(size.documents))
    yield from upkeep_jobs(kb, size)


def every_command(size):
    print("| Command | Python | HTTP | Command line |")
    with scratch("interfaces") as site, site.connect() as kb, serving(site) as client:
        stock(site, size)
        for job in jobs(kb, size):
            run(job, site, client)


def small():
    every_command(SMALL)


def large():
    every_command(LARGE)


JOBS = (small, large)
