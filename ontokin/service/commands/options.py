"""What commands share: options, and the knowledge base."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from ontokin.errors import BadInputError
from ontokin.knowledge import KnowledgeBase, connect
from ontokin.service.output import Format, warn
from ontokin.service.terminal import TerminalProgress

Style = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")]
Source = Annotated[str | None, typer.Option(help="The source to use, if several know the terms.", metavar="NAME")]
Count = Annotated[int, typer.Option("-k", help="How many results.")]
Measure = Annotated[
    str, typer.Option(help="hybrid, path, wup, lch, hso, resnik, lin, jcn, jaccard, semspace or embedding.")
]
Model = Annotated[str | None, typer.Option(help="An encoder's name or folder; `multilingual` for 50 languages.")]
Layers = Annotated[str | None, typer.Option(help="For a BERT model: last, first, sum4 or concat4.")]
Pooling = Annotated[str | None, typer.Option(help="For a BERT model: mean or max.")]
Collection = Annotated[str | None, typer.Option(help="The collection, if there are several.", metavar="NAME")]
Plot = Annotated[Path | None, typer.Option(help="Also draw it, as .png, .svg or .pdf.", metavar="FILE")]
Via = Annotated[
    list[str] | None, typer.Option(help="Treat this relation as is-a too, such as PART_OF.", metavar="RELATION")
]
Information = Annotated[
    str | None, typer.Option("--ic", help="Information content from `graph`, or from this profile set.")
]
Counts = Annotated[Path | None, typer.Option(help="Information content from a table of id and count.", metavar="FILE")]
Prefer = Annotated[
    str | None, typer.Option(help="Which wins where the file changes what you also changed.", metavar="file|mine")
]
DiscardEdits = Annotated[
    bool, typer.Option("--discard-edits", help="Undo your edits of imported values. What you added stays.")
]
ForceRemoval = Annotated[bool, typer.Option("--force", help="Also delete what you have attached to it.")]
PairsFile = Annotated[Path | None, typer.Option("--pairs", help="A table with the columns a and b.", metavar="FILE")]


@contextmanager
def opened(writes: bool = False) -> Iterator[KnowledgeBase]:
    with connect(progress=TerminalProgress()) as kb:
        if writes:
            warn(f"Writing to {kb.database.name}.")
        yield kb


def one_pair_or_a_file(a: str | None, b: str | None, pairs: Path | None) -> None:
    if (a is None or b is None) if pairs is None else a is not None:
        raise BadInputError("This needs either two arguments or --pairs FILE.", "See --help for examples.")
