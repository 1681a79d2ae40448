"""Large collections."""

import json
import re

import numpy as np

from benchmarks.bench import FOLDER, ONTOKIN, Stopwatch, abstracts, medians, process, report, scratch, timed, with_peak
from ontokin.queries.documents import neighbours
from tests.inputs import WORDNET


def hierarchy():
    with scratch("abstracts") as site, site.connect(watch := Stopwatch()) as kb:
        for count, method in ((1_000, "standard"), (10_000, "generality")):
            watch.seconds.clear()
            kb.docs.add(abstracts(count), collection=method)
            seconds, peak = with_peak(
                process(ONTOKIN, "docs", "hierarchy", "--collection", method, "--method", method, site=site), site
            )
            report(
                f"Order {count:,} abstracts by `{method}`",
                seconds,
                watch.seconds["Encoding documents"],
                f"beside encoding them; {peak} MB with the server",
            )


def hundred_thousand():
    """WordNet's glosses: short, so that encoding them takes minutes."""
    glosses = [
        gloss
        for part in ("noun", "verb", "adj")
        for gloss in re.findall(r"\| (.*)", (WORDNET / f"data.{part}").read_text())
    ]
    file = FOLDER / "glosses.jsonl"
    file.write_text(
        "".join(json.dumps({"id": place, "text": text}) + "\n" for place, text in enumerate(glosses[:100_000]))
    )
    with scratch("glosses") as site, site.connect() as kb:
        for title, command in (
            ("Add 100,000 short documents", ("add", file, "--model", "english")),
            ("`docs stories` on them", ("stories",)),
        ):
            seconds, peak = with_peak(process(ONTOKIN, "docs", *command, "--collection", "all", site=site), site)
            report(title, seconds, note=f"{peak} MB with the server")
        report("`docs related` on them, in Python", medians(lambda: kb.docs.related("777"))[0], note="an exact scan")
        report("Add one more", timed(lambda: kb.docs.add({"id": "new", "text": "A short note."})))
        collection = kb.docs._open("all").index
        links, asked = (
            neighbours.nearest_others(collection, 10, lambda rows, columns: np.ones((1, 1), bool)),
            range(0, 100_000, 200),
        )
        exact = [np.argsort(-collection.matrix @ collection.matrix[one])[1:11] for one in asked]
        found = [np.isin(best, links.other[links.one == one]) for one, best in zip(asked, exact, strict=True)]
        print(f"Recall of the candidates for stories: {np.mean(found):.2f} at 10, {np.mean(found, 0)[0]:.2f} at 1")


JOBS = (hierarchy, hundred_thousand)
