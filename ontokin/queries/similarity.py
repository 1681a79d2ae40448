"""How similar two terms are, and why."""

from collections.abc import Sequence

import numpy as np

from ontokin.catalog import lookup
from ontokin.errors import LimitError
from ontokin.queries.information import GRAPH
from ontokin.queries.measures import Measure, network
from ontokin.queries.pairs import UNKNOWN, Pairs, Terms
from ontokin.queries.scope import Scope
from ontokin.schema.results import PairScore, Similarity
from ontokin.taxonomy.measures import NO_ANCESTOR, best_ancestor
from ontokin.taxonomy.ragged import Floats, batches

MAX_MATRIX_TERMS = 20_000


def explain(scope: Scope, measure: Measure, a: str, b: str) -> Similarity:
    index, hierarchy = scope.index, scope.hierarchy
    terms, meant = Terms(scope.source), [lookup.resolve(scope.source, term) for term in (a, b)]
    scored = measure.score(scope, Pairs(terms, *(np.array([terms.code_of(senses)]) for senses in meant)))
    left, right, score = int(scored.left[0]), int(scored.right[0]), float(scored.scores[0])
    parts = {name: float(values[0]) for name, values in scored.parts.items()} or {measure.name: score}
    notes = [*_notes_on(scope, a, meant[0], left), *_notes_on(scope, b, meant[1], right)]
    ancestor, distance = best_ancestor(measure.ancestor_value, scope.taxonomy, left, right)
    way = []
    if ancestor == NO_ANCESTOR:
        consequence = f", so {measure.name} is 0" if measure.needs_ancestor else ""
        notes.append(f"{index.ids[left]} and {index.ids[right]} have no common ancestor{consequence}.")
    else:
        way = hierarchy.climb(left, ancestor) + hierarchy.climb(right, ancestor)[-2::-1]
        if measure.needs_ancestor:
            parts |= {"distance": distance, "ancestor_depth": int(hierarchy.depth[ancestor])}
    if measure.name in ("resnik", "lin", "jcn"):
        informed = {"ic_a": left, "ic_b": right} | ({"ic_ancestor": ancestor} if way else {})
        parts |= {name: float(scope.taxonomy.ic[concept]) for name, concept in informed.items()}
        notes.append(f"Information content is -ln of the share of {_counted(scope)} at or under a concept.")
    elif measure.name == "hso" or (measure.name == "hybrid" and not way):  # these also follow sideways links
        way = network(scope).way(left, right)
    if parts.get("opposite"):
        notes.append("The graph has them as opposites, which lowers the score.")
    shown = {concept: index.term(concept) for concept in {left, right, *way}}
    return Similarity(
        a=shown[left],
        b=shown[right],
        measure=measure.name,
        score=score,
        ancestor=shown[ancestor] if ancestor in way else None,
        path=[shown[concept] for concept in way],
        parts=parts,
        source=scope.source.name,
        notes=list(dict.fromkeys(notes)),
    )


def score_rows(scope: Scope, measure: Measure, left: Sequence[str], right: Sequence[str]) -> list[PairScore]:
    """A pair with an unknown term keeps its row."""
    terms = Terms(scope.source)
    left_codes, right_codes = terms.codes(left), terms.codes(right)
    known = (left_codes != UNKNOWN) & (right_codes != UNKNOWN)
    scored = measure.score(scope, Pairs(terms, left_codes[known], right_codes[known]))
    ids = {concept: scope.index.ids[concept] for concept in np.union1d(scored.left, scored.right).tolist()}
    answers = zip(scored.scores.tolist(), scored.left.tolist(), scored.right.tolist(), strict=True)
    rows = []
    for a, b, is_known, left_code in zip(left, right, known.tolist(), left_codes.tolist(), strict=True):
        if is_known:
            score, a_sense, b_sense = next(answers)
            rows.append(PairScore(a, b, score, ids[a_sense], ids[b_sense], None))
        else:
            reason = lookup.unknown_reason([scope.source], a if left_code == UNKNOWN else b)
            rows.append(PairScore(a, b, None, None, None, reason))
    return rows


def matrix(scope: Scope, measure: Measure, terms: Sequence[str]) -> Floats:
    """Every term beside every other."""
    if not 0 < len(terms) <= MAX_MATRIX_TERMS:
        raise LimitError(f"A matrix takes 1 to {MAX_MATRIX_TERMS:,} terms, and got {len(terms):,}.", "Change the list.")
    coder = Terms(scope.source)
    codes, table = coder.known_codes(terms), np.empty((len(terms), len(terms)))
    for part in batches(np.arange(len(terms), 0, -1), 1 << 20):
        rows, columns = np.nonzero(np.arange(part.start, part.stop)[:, None] <= np.arange(len(terms)))
        rows += part.start
        table[rows, columns] = table[columns, rows] = measure.score(
            scope, Pairs(coder, codes[rows], codes[columns])
        ).scores
    return table


def _counted(scope: Scope) -> str:
    if scope.counts:
        return f"the counts in {scope.counts}"
    return "all concepts" if scope.ic in (None, GRAPH) else f"the profiles of {scope.ic} that hold a term"


def _notes_on(scope: Scope, term: str, senses: lookup.Senses, chosen: int) -> list[str]:
    notes = [senses.note] if senses.note else []
    if len(senses.concepts) > 1:
        notes.append(f"Of {len(senses.concepts)} senses of {term!r}, {scope.index.ids[chosen]} fits best.")
    return notes
