"""Commands that bring ontologies in and out."""

from pathlib import Path
from typing import Annotated

import typer

from ontokin.knowledge.sources import ImportOptions
from ontokin.service.change_views import ChangeFormat, emit_changes, emit_report
from ontokin.service.commands.options import DiscardEdits, ForceRemoval, Model, Prefer, Style, opened
from ontokin.service.output import Format, emit

app = typer.Typer()
Language = Annotated[str | None, typer.Option(help="The language of the labels shown. Default: en.")]
ChangeStyle = Annotated[
    ChangeFormat, typer.Option("--format", case_sensitive=False, help="How to print it; markdown gives release notes.")
]


@app.command("import")
def import_(
    files: Annotated[list[str], typer.Argument(help="Paths, URLs, or wordnet, oewn, obo:NAME, political-events.")],
    name: Annotated[str | None, typer.Option(help="The source's name. Default: the first file's.")] = None,
    reason: Annotated[bool, typer.Option("--reason", help="Add the parents that a reasoner infers.")] = False,
    lang: Language = None,
    fetch_imports: Annotated[bool, typer.Option("--fetch-imports", help="Download missing owl:imports.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would change, and write nothing.")] = False,
    prefer: Prefer = None,
    discard_edits: DiscardEdits = False,
    force: Annotated[bool, typer.Option("--force", help="Accept a file that drops or relabels most concepts.")] = False,
    style: ChangeStyle = ChangeFormat.TABLE,
) -> None:
    """Import files as one source. A source of that name is updated, and keeps what you have added to it.

    Example: ontokin import pizza.owl --reason
    """
    options = ImportOptions(
        name=name,
        reason=reason,
        lang=lang,
        fetch_imports=fetch_imports,
        prefer=prefer,
        discard_edits=discard_edits,
        force=force,
    )
    with opened(writes=not dry_run) as kb:
        if dry_run:
            emit_changes(kb.import_ontology(files, dry_run=True, **options), style)
        else:
            emit_report(kb.import_ontology(files, **options), style)


@app.command()
def diff(
    old: Annotated[str, typer.Argument(help="A source's name, or anything that import takes.")],
    new: Annotated[str, typer.Argument(help="Likewise.")],
    lang: Language = None,
    style: ChangeStyle = ChangeFormat.TABLE,
) -> None:
    """List the concepts that were added, removed, merged, obsoleted, renamed, redefined or moved.

    Example: ontokin diff hp hp-new.obo --format markdown
    """
    with opened() as kb:
        emit_changes(kb.diff(old, new, lang), style)


@app.command()
def sources(style: Style = Format.TABLE) -> None:
    """List the imported sources.

    Example: ontokin sources --format json
    """
    with opened() as kb:
        emit(kb.sources(), style, columns=("name", "concepts", "relations", "model", "imported_at"))


@app.command()
def remove(name: str, force: ForceRemoval = False, style: Style = Format.TABLE) -> None:
    """Delete a source.

    Example: ontokin remove pizza
    """
    with opened(writes=True) as kb:
        links = kb.remove(name, force)
    lines = [f"Removed {name}" + (f", and {links:,} of your links." if links else ".")]
    emit({"removed": name, "links_dropped": links}, style, lambda _: lines)


@app.command()
def export(
    name: str,
    file: Annotated[Path, typer.Argument(help="Ends in .ttl, .owl, .rdf, .nt, .jsonld, .csv or .tsv, and maybe .gz.")],
    force: Annotated[bool, typer.Option("--force", help="Overwrite a file that was imported.")] = False,
    style: Style = Format.TABLE,
) -> None:
    """Write a source to a file that imports as the same graph.

    Example: ontokin export pizza pizza.ttl
    """
    with opened() as kb:
        kb.export(name, file, force)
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
