"""Which words of two texts go together, and what the ontology knows of them."""

from collections.abc import Iterator

import numpy as np

from ontokin.queries import hybrid
from ontokin.queries.couples import Aligned
from ontokin.queries.pairs import UNKNOWN, Pairs, Terms
from ontokin.queries.scope import Scope
from ontokin.queries.texts.analysis import Word
from ontokin.schema.results import WordPair
from ontokin.taxonomy import measures as graph
from ontokin.taxonomy.ragged import Floats, first_maxima

MOST_SHOWN = 30
_WEAKEST_SHOWN = 0.35


def aligned(a: list[Word], b: list[Word], table: Floats, scope: Scope | None) -> list[WordPair]:
    """Content words that are each other's best match, the most telling ones, in the first text's order."""
    if not table.size:
        return []
    table = table * np.outer([word.is_content for word in a], [word.is_content for word in b])
    mutual = [(row, column) for row, column in enumerate(table.argmax(1)) if table[:, column].argmax() == row]
    strong = [pair for pair in mutual if table[pair] >= _WEAKEST_SHOWN]
    shown = sorted(sorted(strong, key=lambda pair: -table[pair] * a[pair[0]].weight)[:MOST_SHOWN])
    return [_word_pair(a[row], b[column], float(table[row, column]), scope) for row, column in shown]


def opposites(a: list[Word], b: list[Word], scope: Scope) -> Iterator[WordPair]:
    """Among the words that only one text has, by their likeliest senses."""
    terms, shared = Terms(scope.source), {word.stem for word in a} & {word.stem for word in b}
    a, b = (
        [one for one in side if one.is_content and one.stem not in shared and terms.code(one.text) != UNKNOWN]
        for side in (a, b)
    )
    if a and b:
        left, right = (terms.codes([word.text for word in side]) for side in (a, b))
        senses = Pairs(terms, np.repeat(left, len(right)), np.tile(right, len(left))).senses
        opposed = hybrid.opposed(Aligned(scope, senses.left, senses.right))
        opposed = opposed[senses.left_rank[opposed] * senses.right_rank[opposed] <= 2]
        for pair in np.unique(np.searchsorted(senses.starts, opposed, "right") - 1)[:MOST_SHOWN].tolist():
            yield _word_pair(a[pair // len(b)], b[pair % len(b)], 0.0, None)


def _word_pair(a: Word, b: Word, score: float, scope: Scope | None) -> WordPair:
    ancestor = None
    if scope and a.stem != b.stem and UNKNOWN not in (codes := (terms := Terms(scope.source)).codes([a.text, b.text])):
        senses = Pairs(terms, codes[:1], codes[1:]).senses
        closeness = Aligned(scope, senses.left, senses.right).best(graph.lin)
        best = first_maxima(closeness * hybrid.sense_discount(senses.left_rank * senses.right_rank), senses.starts)[0]
        found, _ = graph.best_ancestor(graph.lin, scope.taxonomy, int(senses.left[best]), int(senses.right[best]))
        ancestor = None if found == graph.NO_ANCESTOR else scope.index.term(found)
    return WordPair(a.text, b.text, a.start, b.start, score, ancestor)
