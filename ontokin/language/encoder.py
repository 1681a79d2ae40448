"""From texts to unit vectors, whatever runs the model."""

import os
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontokin.errors import BadInputError
from ontokin.language.windows import Window, windows
from ontokin.progress import Advance
from ontokin.settings import whole_number

Vectors = NDArray[np.float32]
_TEXTS_AT_ONCE = 8_192
_CHARACTERS_AT_ONCE = 2_000_000


class _Piece(NamedTuple):
    text: int
    tokens: list[int]
    counted: slice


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

    def __init__(self, name: str, tokenizer: Any, window: int, dimensions: int, workers: int) -> None:
        self.name = name
        self.dimensions = dimensions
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

    def encode(self, texts: Sequence[str], advance: Advance | None = None) -> Vectors:
        if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
            raise BadInputError("The encoder takes a list of strings.", "For one text, pass [text].")
        vectors = np.zeros((len(texts), self.dimensions), np.float32)
        with ThreadPoolExecutor(self._workers) as pool:
            for part in _parts(texts):
                self._add_up(list(texts[part]), vectors[part], pool.map if self._workers > 1 else map)
                if advance:
                    advance(part.stop - part.start)
        return unit_rows(vectors)

    def _add_up(self, texts: list[str], totals: Vectors, run: Callable[..., Iterator[Vectors]]) -> None:
        by_length: dict[int, list[_Piece]] = defaultdict(list)
        for piece in self._pieces(texts):
            by_length[len(piece.tokens)].append(piece)
        batches = []
        for length, pieces in sorted(by_length.items(), reverse=True):
            rows = max(1, self.tokens_per_batch // length)
            batches += [pieces[start : start + rows] for start in range(0, len(pieces), rows)]
        for batch, sums in zip(batches, run(self._sums, batches), strict=True):
            np.add.at(totals, [piece.text for piece in batch], sums)

    def _sums(self, batch: list[_Piece]) -> Vectors:
        states = self.states(np.array([piece.tokens for piece in batch], np.int64))
        return np.stack([rows[piece.counted].sum(axis=0) for piece, rows in zip(batch, states, strict=True)])

    def _pieces(self, texts: list[str]) -> Iterator[_Piece]:
        """The special tokens count once too: the opening in the first window, the closing in the last."""
        try:
            encodings = self._tokenizer.encode_batch(texts, add_special_tokens=False)
        except (TypeError, UnicodeError) as error:
            raise BadInputError(
                "A text isn't valid Unicode.", "Decode it as UTF-8, or replace its bad bytes."
            ) from error
        for text, encoding in enumerate(encodings):
            ids = encoding.ids
            fits = len(ids) <= self._room
            for start, stop, first, last in (
                [Window(0, len(ids), 0, len(ids))] if fits else windows(encoding.word_ids, self._room)
            ):
                shift = len(self._opening) - start
                counted = slice(first + shift if first else 0, last + shift if last < len(ids) else None)
                yield _Piece(text, self._opening + ids[start:stop] + self._closing, counted)


def _parts(texts: Sequence[str]) -> Iterator[slice]:
    start = characters = 0
    for stop, text in enumerate(texts, 1):
        characters += len(text)
        if stop - start == _TEXTS_AT_ONCE or characters >= _CHARACTERS_AT_ONCE or stop == len(texts):
            yield slice(start, stop)
            start, characters = stop, 0
