"""Commands that bring ontologies in and out."""

from pathlib import Path
from typing import Annotated

import typer

from ontokin.service import views
from ontokin.service.commands.options import Model, Style, opened
from ontokin.service.output import Format, emit

app = typer.Typer()


@app.command("import")
def import_(
    files: Annotated[list[str], typer.Argument(help="Paths, URLs, or wordnet, oewn, obo:NAME, political-events.")],
    name: Annotated[str | None, typer.Option(help="The source's name. Default: the first file's.")] = None,
    reason: Annotated[bool, typer.Option("--reason", help="Add the parents that a reasoner infers.")] = False,
    lang: Annotated[str | None, typer.Option(help="The language of the labels shown. Default: en.")] = None,
    fetch_imports: Annotated[bool, typer.Option("--fetch-imports", help="Download missing owl:imports.")] = False,
    style: Style = Format.TABLE,
) -> None:
    """Import files as one source, replacing any source of that name.

    Example: ontokin import pizza.owl --reason
    """
    with opened(writes=True) as kb:
        report = kb.import_ontology(files, name=name, reason=reason, lang=lang, fetch_imports=fetch_imports)
        emit(report, style, views.import_report)


@app.command()
def sources(style: Style = Format.TABLE) -> None:
    """List the imported sources.

    Example: ontokin sources --format json
    """
    with opened() as kb:
        emit(kb.sources(), style, columns=("name", "concepts", "relations", "model", "imported_at"))


@app.command()
def remove(name: str, style: Style = Format.TABLE) -> None:
    """Delete a source, with the relationships attached to its concepts.

    Example: ontokin remove pizza
    """
    with opened(writes=True) as kb:
        links = kb.remove(name)
    lines = [f"Removed {name}" + (f", and {links:,} links from other nodes." if links else ".")]
    emit({"removed": name, "links_dropped": links}, style, lambda _: lines)


@app.command()
def export(
    name: str,
    file: Annotated[Path, typer.Argument(help="Ends in .ttl, .owl, .rdf, .nt, .jsonld, .csv or .tsv, and maybe .gz.")],
    style: Style = Format.TABLE,
) -> None:
    """Write a source to a file that imports as the same graph.

    Example: ontokin export pizza pizza.ttl
    """
    with opened() as kb:
        kb.export(name, file)
    emit({"source": name, "file": str(file)}, style, lambda _: [f"Wrote {name} to {file}."])


@app.command()
def embed(name: str, model: Model = None, style: Style = Format.TABLE) -> None:
    """Store a vector for each concept of a source, in a Neo4j vector index.

    Example: ontokin embed wordnet
    """
    with opened(writes=True) as kb:
        emit(kb.embed(name, model), style)


@app.command()
def semspace(
    name: str,
    export: Annotated[Path | None, typer.Option(help="Also write the points as a table.", metavar="FILE")] = None,
    style: Style = Format.TABLE,
) -> None:
    """Train a source's semantic space, and store each concept's point.

    Example: ontokin semspace wordnet --export points.tsv
    """
    with opened(writes=True) as kb:
        emit(kb.semspace(name, export), style)
