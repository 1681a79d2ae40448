"""Choosing an encoder by name."""

import threading

from ontokin.errors import BadInputError
from ontokin.language.encoder import Encoder
from ontokin.progress import Progress

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_WINDOWS = {DEFAULT_MODEL: 256}


def canonical(name: str) -> str:
    return name


class Encoders:
    """Loads each model once, when it is first needed."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._loaded: dict[str, Encoder] = {}
        self._loading = threading.Lock()

    def get(self, name: str | None = None) -> Encoder:
        from ontokin.language.onnx_encoder import OnnxEncoder

        name = name or DEFAULT_MODEL
        if name not in _WINDOWS:
            raise BadInputError(f"There is no model named {name!r}.", f"Use {DEFAULT_MODEL}.")
        with self._loading:
            if name not in self._loaded:
                self._loaded[name] = OnnxEncoder(name, _WINDOWS[name], self._progress)
            return self._loaded[name]
