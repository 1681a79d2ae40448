"""Pictures for --plot. Matplotlib loads only when one is drawn."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ontokin.errors import BadInputError, LimitError
from ontokin.files.atomic import save
from ontokin.schema.results import Listed, Similarity, Story
from ontokin.service.output import printable
from ontokin.taxonomy.ragged import Floats

MOST_LABELS = 100
MOST_ROWS = 600
_STORIES_NAMED = 10
_INK, _ACCENT, _FAINT = "#1f2933", "#0b6e99", "#b8c2cc"


def path(result: Similarity, file: Path) -> None:
    """The two concepts at the bottom, and the way up to their common ancestor."""
    terms = result.path or [result.a, result.b]
    top = terms.index(result.ancestor) if result.ancestor in terms else None
    heights = [0 if top is None else -abs(place - top) for place in range(len(terms))]
    across = range(len(terms)) if top is None else np.sign(np.arange(len(terms)) - top)
    with _axes(file, max(8, 2.2 * len(terms) * (top is None)), 1.6 - 0.8 * min(heights)) as axes:
        if result.path:
            axes.plot(across, heights, color=_FAINT, zorder=0)
        for place, term in enumerate(terms):
            edge = _ACCENT if place in (0, top, len(terms) - 1) else _FAINT
            box = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": edge}
            axes.text(
                across[place],
                heights[place],
                f"{_short(term.label)}\n{_short(term.number or '')}",
                ha="center",
                va="center",
                bbox=box,
            )
        parts = ", ".join(
            f"{name} {value:.3g}" for name, value in result.parts.items() if value and name != result.measure
        )
        axes.set(xlim=(min(across) - 0.7, max(across) + 0.7), ylim=(min(heights) - 0.6, 0.6))
        axes.set_title(f"{result.measure} = {result.score:.3f}\n{parts}", fontsize=10, wrap=True)
        axes.axis("off")


def tree(rows: Sequence[tuple[int, str]], file: Path) -> None:
    """Rows are level and text, depth first."""
    if len(rows) > MOST_ROWS:
        raise LimitError(f"A picture holds {MOST_ROWS} lines, and this tree has {len(rows):,}.", "Draw a smaller part.")
    deepest = max((level for level, _ in rows), default=0)
    with _axes(file, 5 + 0.4 * min(deepest, 40), 0.5 + 0.24 * len(rows)) as axes:
        last_at: dict[int, int] = {}
        for row, (level, text) in enumerate(rows):
            last_at[level] = row
            if level:
                axes.plot(
                    [level - 1, level - 1, level], [last_at[level - 1], row, row], color=_FAINT, linewidth=1, zorder=0
                )
            axes.text(level + 0.3, row, _short(text, 90), va="center")
        axes.scatter([level for level, _ in rows], range(len(rows)), s=14, color=_ACCENT)
        axes.set(xlim=(-0.5, deepest + 12), ylim=(len(rows), -1))
        axes.axis("off")


def heat_map(scores: Floats, names: Sequence[str], title: str, file: Path) -> None:
    side = 3 + 0.25 * min(len(names), MOST_LABELS)
    with _axes(file, side + 1, side) as axes:
        axes.figure.colorbar(axes.imshow(scores, cmap="Blues"), label=title, shrink=0.8)
        if len(names) <= MOST_LABELS:
            axes.set_xticks(range(len(names)), map(_short, names), rotation=60, ha="right", rotation_mode="anchor")
            axes.set_yticks(range(len(names)), map(_short, names))


def space(scores: Floats, names: Sequence[str], title: str, file: Path) -> None:
    """Classical scaling: the plane that best keeps the scores as distances."""
    if len(names) > MOST_ROWS:
        raise LimitError(f"A scatter holds {MOST_ROWS} terms, and this has {len(names):,}.", "Draw fewer.")
    strengths, directions = np.linalg.eigh(scores - scores.mean(0) - scores.mean(1)[:, None] + scores.mean())
    points = _two_columns(directions * np.sqrt(strengths.clip(0)))
    with _axes(file, 9, 7) as axes:
        axes.scatter(*points.T, color=_ACCENT, s=18)
        for name, point in zip(names[: MOST_LABELS + 1], points, strict=False):
            axes.annotate(_short(name), point, xytext=(4, 4), textcoords="offset points")
        axes.set(title=printable(title), xticks=[], yticks=[])
        axes.margins(0.15)


def documents(vectors: Floats, listed: Sequence[Listed], stories: Sequence[Story], file: Path) -> None:
    """The vectors' first two principal components, with the largest stories in colour."""
    centred = vectors - vectors.sum(0) / max(len(vectors), 1)
    points = _two_columns(centred @ np.linalg.eigh(centred.T @ centred)[1][:, -2:])
    row_of = {document.id: row for row, document in enumerate(listed)}
    with _axes(file, 9, 7) as axes:
        axes.scatter(*points.T, color=_FAINT, s=10)
        for document, point in zip(listed, points, strict=True) if len(listed) <= MOST_LABELS // 2 else ():
            axes.annotate(_short(document.title or document.id), point, xytext=(4, 4), textcoords="offset points")
        named = [story for story in stories[:_STORIES_NAMED] if len(story.documents) > 1]
        marks = [axes.scatter(*points[[row_of[one] for one in story.documents]].T, s=22) for story in named]
        if named:
            axes.legend(
                marks,
                [_short(story.title or story.documents[0]) for story in named],
                loc="upper left",
                bbox_to_anchor=(1, 1),
            )
        axes.set(xticks=[], yticks=[])


@contextmanager
def _axes(file: Path, width: float, height: float) -> Iterator[Any]:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    if (ending := file.suffix.lower()) not in (".png", ".svg", ".pdf"):
        raise BadInputError(
            f"Can't tell a picture's format from the name {file.name!r}.", "End it in .png, .svg or .pdf."
        )
    with (
        rc_context({"text.parse_math": False, "text.color": _INK, "font.size": 9, "svg.fonttype": "none"}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph")  # a missing one shows as a box
        figure = Figure(figsize=(width, min(height, 200)), dpi=130)
        yield figure.subplots()
        figure.savefig(picture := io.BytesIO(), format=ending[1:], bbox_inches="tight")
    save(file, picture.getvalue())


def _two_columns(coordinates: Floats) -> Floats:
    """The last two, which are the strongest."""
    return np.hstack([np.zeros((len(coordinates), 1)), coordinates])[:, :-3:-1]


def _short(text: str, most: int = 45) -> str:
    text = " ".join(printable(text).split())
    return text if len(text) <= most else f"{text[: most - 1]}…"
