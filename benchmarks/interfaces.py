"""Each read query through Python, HTTP and the command line, on a small source and on WordNet."""

import random

from benchmarks.bench import FOLDER, ONTOKIN, SITE, abstracts, medians, process, shown, stocked
from ontokin.files.paths import BUNDLED
from tests.conftest import serving


def queries(kb, source, a, b):
    """The command, the request and the call."""
    ids, draw = kb.catalog.source(source).index.ids.tolist(), random.Random(5)
    left, right, file = draw.choices(ids, k=10_000), draw.choices(ids, k=10_000), FOLDER / "pairs.tsv"
    file.write_text("a\tb\n" + "".join(f"{one}\t{other}\n" for one, other in zip(left, right, strict=True)))
    pairs, text = (
        [{"a": one, "b": other} for one, other in zip(left, right, strict=True)],
        f"She played the {a} and the {b}.",
    )
    yield ("sim", a, b), (f"similarity?a={a}&b={b}", None), lambda: kb.similarity(a, b, source=source)
    yield (
        ("sim", "--pairs", file, "--measure", "lin"),
        ("similarity?", {"pairs": pairs, "measure": "lin"}),
        lambda: kb.score_pairs(left, right, "lin", source),
    )
    yield ("matrix", *left[:300]), ("matrix?", {"terms": left[:300]}), lambda: kb.matrix(left[:300], source=source)
    yield ("nearest", a), (f"nearest?term={a}", None), lambda: kb.nearest(a, source=source)
    yield ("show", a), (f"concept?term={a}", None), lambda: kb.show(a, source)
    yield ("tree", a), (f"tree?term={a}", None), lambda: kb.tree(a, source=source)
    yield ("search", a), (f"search?text={a}", None), lambda: kb.search(a, source=source)
    yield (
        ("number", "common", a, b),
        (f"number?operation=common&argument={a}&argument={b}", None),
        lambda: kb.number("common", a, b, source=source),
    )
    yield ("compare", text, b), ("compare?", {"a": text, "b": b}), lambda: kb.compare(text, b, source=source)
    yield ("tag", text), ("tag?", {"texts": [text]}), lambda: kb.tag(text, source)


def others(kb):
    yield (
        ("profiles", "rank", "omim", "Seizure"),
        ("profiles/rank", {"terms": ["Seizure"]}),
        lambda: kb.rank(["Seizure"]),
    )
    yield ("docs", "related", "a1"), ("docs/related?id=a1", None), lambda: kb.docs.related("a1")
    yield ("docs", "search", "kinase"), ("docs/search?text=kinase", None), lambda: kb.docs.search("kinase")
    yield ("cypher", "RETURN 1"), ("cypher", {"query": "RETURN 1"}), lambda: kb.cypher("RETURN 1")


def every_query():
    with stocked("wordnet", "hp") as kb:
        kb.import_ontology(BUNDLED / "instruments.ttl")
        kb.docs.add(abstracts(100), collection="abstracts")
        print("| Query | Source | Python | HTTP | Command |")
        with serving(SITE) as client:
            for source in ("instruments", "wordnet", None):
                for command, (path, body), call in queries(kb, source, "oboe", "cello") if source else others(kb):
                    if source:
                        command, path, body = (
                            (*command, "--source", source),
                            f"{path}&source={source}",
                            body and body | {"source": source},
                        )

                    def request(path=path, body=body):
                        client.request("POST" if body else "GET", f"/api/{path}", json=body).raise_for_status()

                    times = medians(call, request, runs=3) + medians(process(ONTOKIN, *command), runs=1)
                    print(
                        f"| {' '.join(map(str, command[:2]))} | {source or ''} |",
                        " | ".join(map(shown, times)),
                        "|",
                        flush=True,
                    )
        kb.docs.remove(collection="abstracts")
        kb.remove("instruments")


JOBS = (every_query,)
