"""The methods that look at concepts and compare them."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Unpack

from ontokin.catalog import lookup
from ontokin.knowledge.core import Core, asked_again
from ontokin.queries import browse, measures, numbers, similarity, triads
from ontokin.queries.measures import DEFAULT_MEASURE
from ontokin.queries.nearest import nearest
from ontokin.queries.pairs import Pairs, as_list, check_aligned
from ontokin.queries.scope import MeasureOptions, Scope
from ontokin.schema import results
from ontokin.taxonomy.ragged import Floats


class ConceptMethods(Core):
    @asked_again
    def show(self, term: str, source: str | None = None) -> results.Description:
        return browse.describe(self.catalog, self.scope(source, [term]).source, term)

    def tree(self, term: str | None = None, depth: int = 3, source: str | None = None) -> list[results.Branch]:
        return browse.tree(self.scope(source, [term] if term else []).source, term, depth)

    @asked_again
    def search(self, text: str, k: int = 10, source: str | None = None) -> list[results.Match]:
        return browse.search(self.catalog, text, source, k)

    def similarity(
        self,
        a: str,
        b: str,
        measure: str = DEFAULT_MEASURE,
        source: str | None = None,
        **options: Unpack[MeasureOptions],
    ) -> results.Similarity:
        """One score with its evidence. docs/measures.md has the options."""
        return similarity.explain(self.scope(source, [a, b], **options), measures.named(measure), a, b)

    def scores(
        self,
        left: Sequence[str],
        right: Sequence[str],
        measure: str = DEFAULT_MEASURE,
        source: str | None = None,
        **options: Unpack[MeasureOptions],
    ) -> Floats:
        """One score for each pair. An unknown term raises."""
        scope, left, right = self._pairs_in(source, left, right, options)
        return measures.named(measure).score(scope, Pairs.of(scope.source, left, right)).scores

    def score_pairs(
        self,
        left: Sequence[str],
        right: Sequence[str],
        measure: str = DEFAULT_MEASURE,
        source: str | None = None,
        **options: Unpack[MeasureOptions],
    ) -> list[results.PairScore]:
        """As `scores`, with the senses chosen. A pair with an unknown term keeps its row, and gets the reason."""
        scope, left, right = self._pairs_in(source, left, right, options)
        return similarity.score_rows(scope, measures.named(measure), left, right)

    def nearest(
        self,
        term: str,
        k: int = 10,
        under: str | None = None,
        measure: str = DEFAULT_MEASURE,
        source: str | None = None,
        **options: Unpack[MeasureOptions],
    ) -> list[results.Match]:
        scope = self.scope(source, [term, under] if under else [term], **options)
        return nearest(scope, measures.named(measure), term, k, under)

    def matrix(
        self,
        terms: Sequence[str],
        measure: str = DEFAULT_MEASURE,
        source: str | None = None,
        **options: Unpack[MeasureOptions],
    ) -> Floats:
        terms = as_list(terms)
        return similarity.matrix(self.scope(source, terms, **options), measures.named(measure), terms)

    def number(
        self,
        operation: str,
        *arguments: str,
        source: str | None = None,
        base: int | None = None,
        logarithmic: bool = False,
    ) -> results.Calculation:
        """An operation of `ontokin.algebra`, on numbers or stored terms."""
        source_for = partial(lookup.choose_source, self.catalog, source)
        return numbers.calculate(operation, list(map(str, arguments)), source_for, base, logarithmic)

    def opposites(self, term: str, source: str | None = None) -> list[results.Term]:
        return triads.opposites(self.scope(source, [term]).source, term)

    def forms(self, term: str, source: str | None = None) -> list[results.Term]:
        return triads.forms(self.scope(source, [term]).source, term)

    def view(self, term: str, under: str, source: str | None = None) -> results.View:
        return triads.view(self.scope(source, [term, under]).source, term, under)

    def _pairs_in(
        self, source: str | None, left: Sequence[str], right: Sequence[str], options: MeasureOptions
    ) -> tuple[Scope, Sequence[str], Sequence[str]]:
        left, right = check_aligned(left, right)
        return self.scope(source, chain.from_iterable(zip(left, right, strict=True)), **options), left, right
