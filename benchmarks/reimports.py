"""Importing a new release of a source that is in use, beside the release of ontokin that replaced every node."""

import json
import random
import re
import shutil
import statistics
import sys
from typing import NamedTuple

from benchmarks.bench import FOLDER, abstracts, process, report, timed
from tests.conftest import Site
from tests.inputs import EMBOSS, HPO
from tests.releases import FORMAT_1, released_site

CHANGED_SHARE = 0.02


class Job(NamedTuple):
    name: str
    files: list
    documents: int
    rounds: int


def stocked_home(job):
    """Made by the earlier release, and kept, since encoding takes minutes."""
    home = FOLDER / f"stocked-{job.name}"
    if (home / "ready").exists():
        return home
    shutil.rmtree(home, ignore_errors=True)
    site = released_site(FORMAT_1, home, FOLDER / FORMAT_1)
    texts, profiles = FOLDER / "abstracts.jsonl", HPO / "phenotype.hpoa"
    texts.write_text("\n".join(map(json.dumps, abstracts(job.documents))))
    if job.name != "hp":
        draw, profiles = random.Random(5), FOLDER / "profiles.tsv"
        ids = [name for file in job.files for name in re.findall(r"(?m)^id: (\w+:\d+)$", file.read_text())]
        profiles.write_text(
            "".join(f"p{number}\t{term}\n" for number in range(20_000) for term in draw.sample(ids, 15))
        )
    try:
        site.run("import", *job.files, "--name", job.name)
        site.run("embed", job.name)
        site.run("profiles", "add", profiles, "--name", "sets")
        site.run("docs", "add", texts, "--collection", "texts")
    finally:
        site.stop()
    (home / "ready").touch()
    return home


def next_release(text, draw):
    """Changes 2% of an OBO file's terms: in equal parts added, redefined, renamed, moved, obsoleted and merged."""
    stanzas = text.rstrip("\n").split("\n\n")
    ids = {place: found[1] for place, one in enumerate(stanzas) if (found := re.match(r"\[Term\]\nid: (\S+)", one))}
    placed = [place for place in ids if "\nis_a: " in stanzas[place]]
    named = set(re.findall(r"(?m)^(?:is_a:|(?:relationship|intersection_of):(?: \S+(?= \w+:))?) (\S+)", text))
    count = round(len(ids) * CHANGED_SHARE / 6)
    leaving = draw.sample([place for place in placed if ids[place] not in named], 2 * count)
    staying = draw.sample(sorted(set(placed) - set(leaving)), 5 * count)
    parents, redefined, renamed, moved, survivors = (staying[part::5] for part in range(5))
    for place in parents:
        name = f"{ids[place].partition(':')[0]}:9{draw.randrange(10**8):08d}"
        label = re.search(r"(?m)^name: (.*)", stanzas[place])[1]
        stanzas.append(f'[Term]\nid: {name}\nname: late {label}\ndef: "A late {label}." []\nis_a: {ids[place]}')
    for place in redefined:
        stanzas[place] = re.sub(r"\ndef: .*", "", stanzas[place]) + f'\ndef: "Reworded {draw.random()} times." []'
    for place in renamed:
        stanzas[place] = stanzas[place].replace("\nname: ", "\nname: revised ", 1)
    place_of = {name: place for place, name in ids.items()}
    for place in moved:  # up to its grandparent, which can make no cycle
        parent = re.search(r"\nis_a: (\S+).*", stanzas[place])
        if grandparent := re.search(r"\nis_a: \S+", stanzas[place_of[parent[1]]]):
            stanzas[place] = stanzas[place].replace(parent[0], grandparent[0])
    for place in leaving[:count]:
        stanzas[place] = (
            re.sub(r"\n(is_a|relationship|intersection_of): .*", "", stanzas[place]) + "\nis_obsolete: true"
        )
    for place, survivor in zip(leaving[count:], survivors, strict=True):
        stanzas[place], stanzas[survivor] = "", f"{stanzas[survivor]}\nalt_id: {ids[place]}"
    return "\n\n".join(filter(None, stanzas)) + "\n"


def compare(job):
    """Whole processes, in turns, on running servers. Each round imports the release after the last."""
    homes = [FOLDER / "reimport-now", FOLDER / "reimport-released"]
    for home in homes:
        shutil.rmtree(home, ignore_errors=True)
        shutil.copytree(stocked_home(job), home)
    now, released = Site(homes[0]), released_site(FORMAT_1, homes[1], FOLDER / FORMAT_1)
    files = [shutil.copyfile(file, FOLDER / f"release-{file.name}") for file in job.files]
    command = (sys.executable, "-m", "ontokin", "import", *files, "--name", job.name)
    reading = "import sys; from tests.graphs import read; import gc; gc.disable(); read(*sys.argv[1:])"
    draw, rounds = random.Random(11), []
    try:
        first = timed(process(*command, site=now))
        for site in (now, released):
            site.run("embed", job.name)  # only fills the caches, which don't survive being copied
        for _ in range(job.rounds):
            for file in files:
                file.write_text(next_release(file.read_text(), draw))
            runs = [process(*command, site=site) for site in (now, released, now)]
            rounds.append(list(map(timed, [*runs, process(sys.executable, "-c", reading, *files)])))
    finally:
        for site in (now, released):
            site.stop()
            shutil.rmtree(site.home)
    changed, changed_before, unchanged, read_only = map(statistics.median, zip(*rounds, strict=True))
    report(f"Import {job.name} with 2% changed, beside {FORMAT_1}", changed, changed_before, f"rounds: {rounds}")
    report(f"Import {job.name} unchanged, beside only reading it", unchanged, read_only)
    report(f"The first import of {job.name} over format 1, from a stopped server", first)


HP = Job("hp", [HPO / "hp.obo"], 1_000, 3)
GO_WITH_CHEBI = Job("go-chebi", [EMBOSS / "OBO/go.obo", EMBOSS / "OBO/chebi.obo"], 5_000, 1)


def hpo():
    compare(HP)


def go_with_chebi():
    compare(GO_WITH_CHEBI)


JOBS = (hpo, go_with_chebi)
