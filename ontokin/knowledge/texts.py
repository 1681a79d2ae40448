"""The methods that compare, tag and encode texts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ontokin.knowledge.core import Core
from ontokin.language.encoder import Vectors
from ontokin.language.models import DEFAULT_MODEL, canonical, mostly_foreign, not_english
from ontokin.queries.measures import DEFAULT_MEASURE
from ontokin.queries.pairs import as_list, check_aligned
from ontokin.schema import results

if TYPE_CHECKING:
    from ontokin.queries.texts.comparison import Comparer


class TextMethods(Core):
    def compare(
        self, a: str, b: str, measure: str = DEFAULT_MEASURE, source: str | None = None, **options: Any
    ) -> results.TextSimilarity:
        """Two texts, with the evidence. docs/texts.md has the options."""
        return self._comparer(measure, source, **options).explain(a, b)

    def compare_pairs(
        self,
        left: Sequence[str],
        right: Sequence[str],
        measure: str = DEFAULT_MEASURE,
        source: str | None = None,
        **options: Any,
    ) -> list[results.PairScore]:
        return self._comparer(measure, source, **options).score_rows(*check_aligned(left, right))

    def tag(self, text: str, source: str | None = None) -> list[results.Tag]:
        """The concepts that a text names, from every source unless one is chosen."""
        return self.tag_all([text], source)[0]

    def tag_all(self, texts: Sequence[str], source: str | None = None) -> list[list[results.Tag]]:
        from ontokin.queries.texts.tags import tags

        return tags(self.catalog, self.encoders, as_list(texts), source)

    def encode(
        self, texts: Sequence[str], model: str | None = None, layers: str | None = None, pooling: str | None = None
    ) -> Vectors:
        """One unit row for each text. The default model is English, and other languages must name theirs."""
        texts = as_list(texts)
        if model is None and (foreign := mostly_foreign(texts, 0.1)):
            raise not_english(foreign, 'Pass model="multilingual", or model="english" if it is English.')
        return self.encoders.get(canonical(model, layers, pooling) or DEFAULT_MODEL).encode(texts)

    def _comparer(
        self,
        measure: str,
        source: str | None,
        model: str | None = None,
        layers: str | None = None,
        pooling: str | None = None,
        **options: Any,
    ) -> "Comparer":
        from ontokin.queries.texts.comparison import Comparer
        from ontokin.queries.texts.pairs import TextOptions

        return Comparer(
            self.catalog, self.encoders, measure, source, TextOptions(canonical(model, layers, pooling), **options)
        )
