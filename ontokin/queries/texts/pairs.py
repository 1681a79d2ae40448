"""Pairs of texts, with whatever the measures ask about them worked out once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ontokin.language.encoder import Tokens
from ontokin.language.models import Encoders
from ontokin.queries.scope import Scope
from ontokin.queries.texts.analysis import Text, same_stems
from ontokin.taxonomy.ragged import Floats


@dataclass(frozen=True)
class TextOptions:
    model: str | None = None
    angular: bool = False
    word_measure: str = "wup"
    pipeline: str | None = None


@dataclass(frozen=True)
class TextPairs:
    """Pairs that one model encodes."""

    pairs: Sequence[tuple[Text, Text]]
    model: str
    encoders: Encoders
    scope: Scope | None  # None with no ontology
    options: TextOptions

    @cached_property
    def texts(self) -> list[Text]:
        return list(dict.fromkeys(text for pair in self.pairs for text in pair))

    @cached_property
    def _tokens(self) -> dict[Text, Tokens]:
        encoded = self.encoders.get(self.model).encode_tokens([text.text for text in self.texts])
        return dict(zip(self.texts, encoded, strict=True))

    def cosines(self, model: str | None = None) -> Floats:
        if model is None:
            vectors = {text: tokens.vector for text, tokens in self._tokens.items()}
        else:
            vectors = dict(
                zip(self.texts, self.encoders.get(model).encode([one.text for one in self.texts]), strict=True)
            )
        return np.array([1.0 if a is b else np.dot(vectors[a].astype(float), vectors[b]) for a, b in self.pairs]).clip(
            -1, 1
        )

    @cached_property
    def word_cosines(self) -> list[Floats]:
        """For each pair, each word of one text beside each of the other."""
        vectors = {text: text.word_vectors(tokens).astype(float) for text, tokens in self._tokens.items()}
        return [
            np.where(same_stems(a.words, b.words), 1, (vectors[a] @ vectors[b].T).clip(0, 1)) for a, b in self.pairs
        ]
