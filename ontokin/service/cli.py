"""The command line."""

import typer

from ontokin.service.commands import (
    backups,
    browsing,
    database,
    demo,
    documents,
    numbers,
    profiles,
    serving,
    similarity,
    sources,
    texts,
)

app = typer.Typer(
    help="Ontologies in Neo4j, and an answer to: how similar, and why?\n\nStart with: ontokin demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for subject in (demo, sources, browsing, similarity, texts, numbers, serving, backups):
    app.add_typer(subject.app)
app.add_typer(documents.app, name="docs")
app.add_typer(numbers.icf, name="icf")
app.add_typer(profiles.app, name="profiles")
app.add_typer(database.app, name="db")
