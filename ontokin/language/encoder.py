"""From texts to unit vectors, whatever runs the model."""

import os
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontokin.errors import BadInputError
from ontokin.language.windows import Window, windows
from ontokin.progress import Advance
from ontokin.settings import whole_number

Vectors = NDArray[np.float32]
MAX_TEXT_CHARACTERS = 2_000_000
_TEXTS_AT_ONCE = 8_192
_CHARACTERS_AT_ONCE = 1_000_000


class _Piece(NamedTuple):
    """One window of a text."""

    text: int
    tokens: list[int]
    counted: slice  # of `tokens`
    first: int  # the place in the text of the first token after the opening


class Tokens(NamedTuple):
    """A text's vector, with each token's own and the place of its last character."""

    vector: Vectors
    states: Vectors
    places: list[int]


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, whole_number("ONTOKIN_THREADS", cores or 1))


def unit_rows(vectors: Vectors) -> Vectors:
    """In place."""
    vectors /= np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-12)[:, None]
    return vectors


class Encoder(ABC):
    """A text's vector depends on that text alone."""

    tokens_per_batch = 384
    pooling = "mean"

    def __init__(self, name: str, tokenizer: Any, window: int, width: int, workers: int) -> None:
        self.name = name
        self._width = width
        self._workers = workers
        self._tokenizer = tokenizer
        tokenizer.no_padding()
        tokenizer.no_truncation()
        probe = tokenizer.encode("a")
        first, last = probe.sequence_ids.index(0), len(probe) - probe.sequence_ids[::-1].index(0)
        self._opening, self._closing = probe.ids[:first], probe.ids[last:]
        self._room = window - len(self._opening) - len(self._closing)

    @abstractmethod
    def states(self, tokens: NDArray[np.int64]) -> Vectors:
        """A vector for each token, for rows of one length."""

    def project(self, pooled: Vectors) -> Vectors:
        """Whatever the model does after pooling."""
        return pooled

    def encode(self, texts: Sequence[str], advance: Advance | None = None) -> Vectors:
        if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
            raise BadInputError("The encoder takes a list of strings.", "For one text, pass [text].")
        pooled = np.empty((len(texts), self._width), np.float32)
        for part in _parts(texts):
            pooled[part] = self._pool(self._tokenize(texts[part]))
            if advance:
                advance(part.stop - part.start)
        return unit_rows(self.project(pooled))

    def encode_tokens(self, texts: Sequence[str]) -> list[Tokens]:
        encodings = self._tokenize(texts)
        states = [np.empty((len(encoding), self._width), np.float32) for encoding in encodings]
        vectors = unit_rows(self.project(self._pool(encodings, states)))
        places = ([max(start, stop - 1) for start, stop in encoding.offsets] for encoding in encodings)
        return list(map(Tokens, vectors, states, places))

    def _tokenize(self, texts: Sequence[str]) -> list[Any]:
        try:
            encodings: list[Any] = self._tokenizer.encode_batch(list(texts), add_special_tokens=False)
        except (TypeError, UnicodeError) as error:
            raise BadInputError(
                "A text isn't valid Unicode.", "Decode it as UTF-8, or replace its bad bytes."
            ) from error
        return encodings

    def _pool(self, encodings: list[Any], keep: list[Vectors] | None = None) -> Vectors:
        """Fills `keep` with each text's token states."""
        join = np.maximum if self.pooling == "max" else np.add

        def run(batch: list[_Piece]) -> list[Vectors]:
            states = self.states(np.array([piece.tokens for piece in batch], np.int64))
            for piece, rows in zip(batch, states, strict=True) if keep else ():
                start, stop, _ = piece.counted.indices(len(rows) - len(self._closing))
                start, shift = max(start, len(self._opening)), piece.first - len(self._opening)
                keep[piece.text][start + shift : stop + shift] = rows[start:stop]  # type: ignore[index]
            if self.pooling == "cls":
                return list(states[:, 0].copy())
            return [join.reduce(rows[piece.counted]) for piece, rows in zip(batch, states, strict=True)]

        pooled = np.full((len(encodings), self._width), -np.inf if self.pooling == "max" else 0, np.float32)
        counts = np.zeros((len(encodings), 1), np.float32)
        batches = self._batches(encodings)
        with ThreadPoolExecutor(self._workers) as pool:
            for batch, results in zip(batches, (pool.map if self._workers > 1 else map)(run, batches), strict=True):
                for piece, result in zip(batch, results, strict=True):
                    join(pooled[piece.text], result, out=pooled[piece.text])
                    counts[piece.text] += len(piece.tokens[piece.counted]) if self.pooling == "mean" else 1
        return pooled if self.pooling == "max" else pooled / counts

    def _batches(self, encodings: list[Any]) -> list[list[_Piece]]:
        """Each of one length, so that nothing is padded."""
        by_length: dict[int, list[_Piece]] = defaultdict(list)
        for piece in self._pieces(encodings):
            by_length[len(piece.tokens)].append(piece)
        batches = []
        for length, pieces in sorted(by_length.items(), reverse=True):
            rows = max(1, self.tokens_per_batch // length)
            batches += [pieces[start : start + rows] for start in range(0, len(pieces), rows)]
        return batches

    def _pieces(self, encodings: list[Any]) -> Iterator[_Piece]:
        """The special tokens count once too: the opening in the first window, the closing in the last."""
        for text, encoding in enumerate(encodings):
            ids = encoding.ids
            whole = Window(0, len(ids), 0, len(ids))
            for start, stop, first, last in (
                [whole] if len(ids) <= self._room else windows(encoding.word_ids, self._room)
            ):
                shift = len(self._opening) - start
                counted = slice(first + shift if first else 0, last + shift if last < len(ids) else None)
                yield _Piece(text, self._opening + ids[start:stop] + self._closing, counted, start)


def _parts(texts: Sequence[str]) -> Iterator[slice]:
    start = characters = 0
    for stop, text in enumerate(texts, 1):
        characters += len(text)
        if stop - start == _TEXTS_AT_ONCE or characters >= _CHARACTERS_AT_ONCE or stop == len(texts):
            yield slice(start, stop)
            start, characters = stop, 0
