"""The two normalisations of a stored concept's number."""

import numpy as np

from ontokin.taxonomy.index import Index
from ontokin.taxonomy.numbering import ROOT
from ontokin.taxonomy.ragged import Floats, Ragged


def widths_above(index: Index, concept: int) -> list[int]:
    """How many children each node on the primary address has, from the top."""
    widths = []
    while (concept := int(index.numbering.primary[concept])) != ROOT:
        widths.append(len(index.hierarchy.children[concept]))
    roots = len(index.numbering.roots())
    return [roots] * (roots > 1) + widths[::-1]


def logarithmic(index: Index) -> Floats:
    """Each concept's value in (0, 1).

    A subtree is one interval: its children's, between two margins of 1 / log2(depth + 2). A concept sits after half of
    its children. No margin is narrower than a tenth of the widest, so values stay distinct at any depth.
    """
    hierarchy, numbering, size = index.hierarchy, index.numbering, len(index)
    child = hierarchy.parents.owners()
    primary = numbering.primary[child] == hierarchy.parents.values
    digit = np.zeros(size, np.int64)
    digit[child[primary]] = numbering.digits[primary]
    digit[numbering.roots()] = np.arange(len(numbering.roots()))
    placed = np.flatnonzero(np.diff(numbering.numbers.offsets))
    placed = placed[np.argsort(digit[placed], kind="stable")]
    below = Ragged.group(numbering.primary[placed] % (size + 1), placed, size + 1)  # the last row holds the roots
    levels = [np.array([size])]
    while len(deeper := below.gather(levels[-1])[1]):
        levels.append(deeper)
    width, start, value = np.zeros((3, size + 1))
    margins = 1 / np.log2(np.arange(len(levels)) + 2)
    for level, margin in zip(levels[::-1], margins[::-1], strict=True):
        owner, children = below.gather(level)
        width[level] = 2 * margin + np.bincount(owner, width[children], len(level))
    for level, margin in zip(levels, margins, strict=True):
        owner, children = below.gather(level)
        before, counts = np.append(0, np.cumsum(width[children])), below.lengths(level)
        first = np.cumsum(counts) - counts
        inner = start[level] + margin - before[first]
        start[children] = inner[owner] + before[:-1]
        value[level] = inner + before[first + counts // 2]
    values: Floats = value[:size] / width[size]
    return values
