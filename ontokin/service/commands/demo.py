"""A tour on bundled data, made of the commands that a user would type."""

import shlex

import typer

from ontokin.files.paths import BUNDLED
from ontokin.service.output import say

NAME = "ontokin-demo"
app = typer.Typer()
_SOURCE = ("--source", NAME)
_TEXTS = ("--collection", NAME)
_TWO_PARENTS = f"""MATCH (c:Concept {{source: "{NAME}"}})-[:IS_A]->(parent)
  WITH c, collect(parent.label) AS parents WHERE size(parents) > 1
  RETURN c.label AS instrument, c.number AS number, parents ORDER BY instrument"""
_TOUR = (
    ("Import a small ontology into Neo4j.", "import", str(BUNDLED / "instruments.ttl"), "--name", NAME),
    ("Each concept has a hierarchical number.", "tree", "string instrument", *_SOURCE),
    ("How similar, and why? By the graph alone:", "sim", "piano", "organ", "--measure", "wup", *_SOURCE),
    ("By the graph and embeddings together:", "sim", "fiddle", "cello", *_SOURCE),
    ("The nearest concepts within one branch:", "nearest", "harp", "--under", "keyboard instrument", *_SOURCE),
    (
        "Add a few texts. They are linked to the concepts that they mention.",
        "docs",
        "add",
        str(BUNDLED / "lessons.jsonl"),
        *_TEXTS,
    ),
    ("Put them in reading order.", "docs", "hierarchy", *_TEXTS),
    (
        "Search by meaning, among the texts about any wind instrument.",
        "docs",
        "search",
        "how to breathe",
        "--about",
        "wind instrument",
        *_SOURCE,
        *_TEXTS,
    ),
    ("It is all in Neo4j, for Cypher.", "cypher", _TWO_PARENTS),
)


@app.command()
def demo(context: typer.Context) -> None:
    """Import a small ontology of musical instruments, and show what ontokin does with it.

    Example: ontokin demo
    """
    for remark, *arguments in _TOUR:
        say([f"# {remark}", f"$ ontokin {shlex.join(arguments)}"])
        context.find_root().command.main(arguments, standalone_mode=False)
        say([""])
    say(
        [
            "Next: ontokin import FILE, or ontokin import wordnet",
            f"To clear up: ontokin remove {NAME}; ontokin docs remove --all --collection {NAME}",
        ]
    )
