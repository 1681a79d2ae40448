"""How well scores agree with people's ratings."""

import os
from collections.abc import Collection, Sequence

import numpy as np

from ontokin.errors import BadInputError
from ontokin.files.paths import PathLike
from ontokin.files.tables import read_pairs
from ontokin.queries.scope import MeasureOptions
from ontokin.schema.results import Evaluation, PairScore
from ontokin.taxonomy.ragged import Floats

_REASONS_SHOWN = 20


def columns_of(rated: PathLike | Sequence[tuple[str, str, float]]) -> tuple[list[str], list[str], list[float]]:
    if isinstance(rated, str | os.PathLike):
        table = read_pairs(rated, rated=True)
        return table["a"], table["b"], table.numbers("score")
    return [a for a, _, _ in rated], [b for _, b, _ in rated], [score for _, _, score in rated]


def is_of_texts(cells: Sequence[str], level: str | None, options: Collection[str]) -> bool:
    if level not in (None, "word", "text"):
        raise BadInputError(f"There is no level named {level!r}.", "Use word or text.")
    of_texts = (
        level == "text" if level else sum(cell.count(" ") >= 3 or len(cell) > 60 for cell in cells) * 2 > len(cells)
    )
    if misplaced := [option for option in options if (option in MeasureOptions.__annotations__) == of_texts]:
        raise BadInputError(
            f"--{misplaced[0]} doesn't apply to {'texts' if of_texts else 'words'}.", "Leave it out, or set --level."
        )
    return of_texts


def evaluate(measure: str, rows: Sequence[PairScore], ratings: Sequence[float]) -> Evaluation:
    covered = [(row.score, rating) for row, rating in zip(rows, ratings, strict=True) if row.score is not None]
    scores, rated = np.array(covered, float).reshape(-1, 2).T
    reasons = list(dict.fromkeys(row.reason for row in rows if row.reason))[:_REASONS_SHOWN]
    return Evaluation(
        measure, len(rows), len(covered), pearson(_ranks(scores), _ranks(rated)), pearson(scores, rated), reasons
    )


def pearson(one: Floats, other: Floats) -> float | None:
    return float(np.corrcoef(one, other)[0, 1]) if len(one) > 1 and np.ptp(one) and np.ptp(other) else None


def _ranks(values: Floats) -> Floats:
    """Ties share their mean rank."""
    _, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(counts) - counts / 2)[place]
    return ranks
