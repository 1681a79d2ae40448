"""Commands for profiles: sets of concepts."""

from pathlib import Path
from typing import Annotated

import typer

from ontokin.service import views
from ontokin.service.commands.options import (
    Count,
    Counts,
    DiscardEdits,
    ForceRemoval,
    Information,
    Measure,
    Prefer,
    Source,
    Style,
    Via,
    opened,
)
from ontokin.service.output import Format, emit

app = typer.Typer(help="Store, compare and rank sets of concepts.", no_args_is_help=True)


@app.command()
def add(
    file: Annotated[Path, typer.Argument(help="HPOA, GAF, or a table of profile and term.")],
    name: Annotated[str, typer.Option(help="The set's name. A set of that name is updated.")],
    prefix: Annotated[str | None, typer.Option(help="Only the profiles whose id starts with this.")] = None,
    source: Source = None,
    prefer: Prefer = None,
    discard_edits: DiscardEdits = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace a set of another source's concepts, with what you attached to it.")
    ] = False,
    style: Style = Format.TABLE,
) -> None:
    """Store a set of profiles.

    Example: ontokin profiles add phenotype.hpoa --name omim --prefix OMIM
    """
    with opened(writes=True) as kb:
        emit(kb.add_profiles(file, name, source, prefix, prefer, discard_edits, force), style, views.profile_report)


@app.command("list")
def list_(style: Style = Format.TABLE) -> None:
    """List the profile sets.

    Example: ontokin profiles list
    """
    with opened() as kb:
        emit(kb.profiles(), style)


@app.command()
def remove(name: str, force: ForceRemoval = False, style: Style = Format.TABLE) -> None:
    """Delete a profile set.

    Example: ontokin profiles remove omim
    """
    with opened(writes=True) as kb:
        emit({"removed": name, "links_dropped": kb.remove_profiles(name, force)}, style, lambda _: [f"Removed {name}."])


@app.command()
def rank(
    name: str,
    terms: Annotated[list[str], typer.Argument(help="Terms, or a profile's id.")],
    k: Count = 10,
    measure: Measure = "resnik",
    via: Via = None,
    ic: Information = None,
    counts: Counts = None,
    style: Style = Format.TABLE,
) -> None:
    """Rank the profiles of a set against some terms.

    Example: ontokin profiles rank omim HP:0001250 HP:0001263 -k 5
    """
    with opened() as kb:
        emit(kb.rank(terms, name, k, measure, via=via or (), ic=ic, counts=counts), style, views.ranking)


@app.command()
def compare(
    a: Annotated[str, typer.Argument(help="Terms with commas between (or | if they hold commas), or a profile's id.")],
    b: str,
    name: Annotated[
        str | None, typer.Option(help="The set that has the profiles, and gives information content.")
    ] = None,
    measure: Measure = "resnik",
    source: Source = None,
    via: Via = None,
    ic: Information = None,
    counts: Counts = None,
    style: Style = Format.TABLE,
) -> None:
    """Compare two sets of concepts.

    Example: ontokin profiles compare OMIM:154700 HP:0001166,HP:0001083 --name omim
    """
    one, other = ([term for term in side.split("|" if "|" in side else ",") if term.strip()] for side in (a, b))
    with opened() as kb:
        result = kb.compare_sets(one, other, name, measure, source, via=via or (), ic=ic, counts=counts)
    emit(result, style, views.set_similarity)
