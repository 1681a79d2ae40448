"""Commands for collections of documents."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from ontokin.errors import BadInputError
from ontokin.files.atomic import save
from ontokin.schema.results import Reading
from ontokin.service import plots, text_views
from ontokin.service.commands.options import Collection, Count, Layers, Model, Plot, Pooling, Source, Style, opened
from ontokin.service.output import Format, as_json, emit

app = typer.Typer(help="Store documents, and find what is related and what to read first.", no_args_is_help=True)
_EXPORTS: dict[str, Callable[[Sequence[Reading]], Iterable[str]]] = {
    ".md": text_views.markdown,
    ".mmd": text_views.mermaid,
    ".mermaid": text_views.mermaid,
    ".json": lambda readings: [as_json(readings, indented=True).decode()],
}


@app.command()
def add(
    paths: Annotated[
        list[Path], typer.Argument(help="Text, Markdown, HTML, PDF, JSON Lines or CSV files, or folders.")
    ],
    collection: Collection = None,
    model: Model = None,
    layers: Layers = None,
    pooling: Pooling = None,
    skip_bad: Annotated[bool, typer.Option("--skip-bad", help="Add the rest if some can't be read.")] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Let a file replace the document that has its id, whatever its folder.")
    ] = False,
    style: Style = Format.TABLE,
) -> None:
    """Add documents to a collection, or update them.

    Example: ontokin docs add articles/ --collection news
    """
    with opened(writes=True) as kb:
        report = kb.docs.add(
            paths,
            collection=collection,
            model=model,
            layers=layers,
            pooling=pooling,
            skip_bad=skip_bad,
            replace=replace,
        )
    emit(report, style, text_views.collection_report)


@app.command("list")
def list_(collection: Collection = None, style: Style = Format.TABLE) -> None:
    """List the documents.

    Example: ontokin docs list --collection news
    """
    with opened() as kb:
        emit(kb.docs.list(collection), style)


@app.command()
def collections(style: Style = Format.TABLE) -> None:
    """List the collections.

    Example: ontokin docs collections
    """
    with opened() as kb:
        emit(kb.docs.collections(), style)


@app.command()
def remove(
    ids: Annotated[list[str] | None, typer.Argument(help="As `docs list` shows them.")] = None,
    collection: Collection = None,
    everything: Annotated[bool, typer.Option("--all", help="Delete the whole collection.")] = False,
    style: Style = Format.TABLE,
) -> None:
    """Delete documents, or a whole collection.

    Example: ontokin docs remove old.txt --collection news
    """
    with opened(writes=True) as kb:
        count = kb.docs.remove(*ids or (), collection=collection, all=everything)
    emit({"removed": count}, style, lambda _: [f"Removed {count:,} documents."])


@app.command()
def tag(collection: Collection = None, source: Source = None, style: Style = Format.TABLE) -> None:
    """Link a collection to a source's concepts. Only a large collection and a wordnet need this command.

    Example: ontokin docs tag --collection news --source wordnet
    """
    with opened(writes=True) as kb:
        count = kb.docs.tag(collection, source)
    emit({"mentions": count}, style, lambda _: [f"Stored {count:,} MENTIONS."])


@app.command()
def related(
    document: Annotated[str, typer.Argument(metavar="ID")],
    k: Count = 10,
    collection: Collection = None,
    style: Style = Format.TABLE,
) -> None:
    """List the documents most related to one, with the words and concepts that they share.

    Example: ontokin docs related storm.txt -k 5
    """
    with opened() as kb:
        emit(kb.docs.related(document, k, collection), style, text_views.matches)


@app.command()
def search(
    text: str,
    about: Annotated[
        str | None, typer.Option(help="Only documents that mention this, or a kind of it.", metavar="TERM")
    ] = None,
    k: Count = 10,
    collection: Collection = None,
    source: Source = None,
    style: Style = Format.TABLE,
) -> None:
    """Find documents by meaning.

    Example: ontokin docs search "new treatments" --about Seizure
    """
    with opened() as kb:
        emit(kb.docs.search(text, k, about, collection, source), style, text_views.matches)


@app.command()
def stories(
    collection: Collection = None,
    threshold: Annotated[float | None, typer.Option(help="The least score that joins two articles.")] = None,
    days: Annotated[int | None, typer.Option(help="The most days between them. Default: 7.")] = None,
    plot: Plot = None,
    style: Style = Format.TABLE,
) -> None:
    """Group the articles that report one event, in any language, and store RELATED_TO.

    Example: ontokin docs stories --days 3
    """
    with opened(writes=True) as kb:
        found = kb.docs.stories(collection, threshold, days)
        if plot:
            plots.documents(kb.docs.vectors(collection), kb.docs.list(collection), found, plot)
    emit(found, style, text_views.stories)


@app.command()
def hierarchy(
    collection: Collection = None,
    method: Annotated[str, typer.Option(help="generality or standard.")] = "generality",
    to: Annotated[str | None, typer.Option(help="Show only the way to this document.", metavar="ID")] = None,
    export: Annotated[Path | None, typer.Option(help="Also write it as .md, .mmd or .json.", metavar="FILE")] = None,
    reference: Annotated[str | None, typer.Option(help="For standard: the collection that weighs words.")] = None,
    partial: Annotated[bool, typer.Option("--partial", help="For standard: accept partial matches.")] = False,
    need_combinations: Annotated[
        bool, typer.Option("--need-combinations", help="For standard: a parent must have key word combinations.")
    ] = False,
    plot: Plot = None,
    style: Style = Format.TABLE,
) -> None:
    """Put the documents in reading order, and store BUILDS_ON.

    Example: ontokin docs hierarchy --export order.md
    """
    if export and export.suffix.lower() not in _EXPORTS:
        raise BadInputError(f"Can't tell a format from the name {export.name!r}.", f"End it in: {', '.join(_EXPORTS)}.")
    with opened(writes=True) as kb:
        readings = kb.docs.hierarchy(collection, method, to, reference, partial, need_combinations)
    if export:
        save(export, "".join(f"{line}\n" for line in _EXPORTS[export.suffix.lower()](readings)).encode())
    if plot:
        plots.tree([(one.level, one.title or one.id) for one in text_views.depth_first(readings)], plot)
    emit(readings, style, text_views.hierarchy)
