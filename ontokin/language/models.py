"""Choosing an encoder: by name, or by the language of the texts."""

import threading
from collections.abc import Iterable, Sequence
from pathlib import Path

from ontokin.errors import BadInputError
from ontokin.language.encoder import Encoder
from ontokin.progress import Progress

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PARAPHRASE_MODEL = "sentence-transformers/paraphrase-MiniLM-L6-v2"  # a second opinion on English sentences
LAYERS = ("last", "first", "sum4", "concat4")
POOLINGS = ("mean", "max")
# These run without PyTorch, at the window that each was published for.
_WINDOWS = {DEFAULT_MODEL: 256, MULTILINGUAL_MODEL: 128, PARAPHRASE_MODEL: 128}
_ALIASES = {
    "english": DEFAULT_MODEL,
    "multilingual": MULTILINGUAL_MODEL,
    "xenova/all-minilm-l6-v2": DEFAULT_MODEL,
    **{name.partition("/")[2].lower(): name for name in _WINDOWS},
}
_SAMPLE = 100


def canonical(name: str | None, layers: str | None = None, pooling: str | None = None) -> str | None:
    """What vectors record as their model, such as `google-bert/bert-base-cased#sum4,max`."""
    for value, known, option in ((layers, LAYERS, "layers"), (pooling, POOLINGS, "pooling")):
        if value is not None and (value not in known or name is None):
            raise BadInputError(
                f"Can't use {value!r} as --{option}.", f"Give --model too, and one of: {', '.join(known)}."
            )
    if name is None:
        return None
    folder = Path(name).expanduser()
    name = _ALIASES.get(name.lower()) or (str(folder.resolve()) if name and folder.is_dir() else name)
    return f"{name}#{layers or LAYERS[0]},{pooling or POOLINGS[0]}" if layers or pooling else name


def model_for(languages: Iterable[str]) -> str:
    return DEFAULT_MODEL if set(languages) <= {"en"} else MULTILINGUAL_MODEL


def mostly_foreign(texts: Sequence[str], share: float) -> str | None:
    """An example, if more than `share` of a sample aren't English."""
    from ontokin.language.detection import ENGLISH, language_of

    sample = texts[:: len(texts) // _SAMPLE + 1]
    foreign = [text for text in sample if isinstance(text, str) and language_of(text) != ENGLISH]
    return foreign[0] if len(foreign) > share * len(sample) else None


def not_english(text: str, remedy: str) -> BadInputError:
    return BadInputError(
        f"{text[:60]!r} doesn't look like English, and the model {DEFAULT_MODEL} knows nothing else.", remedy
    )


class Encoders:
    """Loads each model once, when it is first needed."""

    def __init__(self, progress: Progress) -> None:
        self.fetches_multilingual = True  # a server turns this off, so that no request causes that download
        self.progress = progress
        self._loaded: dict[str, Encoder] = {}
        self._loading = threading.Lock()

    def get(self, name: str) -> Encoder:
        """`name` is canonical."""
        with self._loading:
            if name not in self._loaded:
                self._loaded[name] = self._load(name)
            return self._loaded[name]

    def _load(self, name: str) -> Encoder:
        if name in _WINDOWS:
            from ontokin.language.onnx_encoder import OnnxEncoder, is_ready

            if name == MULTILINGUAL_MODEL and not self.fetches_multilingual and not is_ready(name):
                raise BadInputError(
                    "This needs the multilingual model, which the server doesn't have.",
                    "Fetch it there once: ontokin compare Hund dog --model multilingual",
                )
            return OnnxEncoder(name, _WINDOWS[name], self.progress)
        from ontokin.language.torch_encoder import TorchEncoder

        with self.progress.step(f"Loading {name}"):
            return TorchEncoder(name)
