"""The default encoder: a BERT sentence model on ONNX Runtime, with no PyTorch."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ontokin.errors import DownloadError
from ontokin.files.atomic import replace_text, replacing
from ontokin.language.encoder import Encoder, Vectors, thread_count
from ontokin.privacy import load_from_hub
from ontokin.progress import Progress
from ontokin.settings import cache_folder

_LAYOUT = 2
# Shows how large the model's channels get. Changing it changes every vector a little.
_SAMPLE = (
    "On 3 March, heavy rain closed the roads near Lyon. Why didn't anyone warn us? Well, the forecast was wrong! "
    "A neuron is a cell that carries signals; its membrane (about 5 nm thick) holds proteins. She plays the violin."
)
_FILES = ("tokenizer.json", "graph.onnx", "words.npy", "positions.npy")


class OnnxEncoder(Encoder):
    def __init__(self, name: str, window: int, progress: Progress) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        folder = _folder(name)
        if not is_ready(name):
            with progress.step(f"Fetching the model {name}, once"):
                _prepare(name, folder)
        options = onnxruntime.SessionOptions()
        # Whole batches run side by side, which scales better than splitting small products.
        options.intra_op_num_threads = 1
        # Processors without VNNI would saturate in int8 products.
        options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = onnxruntime.InferenceSession(
            str(folder / "graph.onnx"),
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # the fused kernel is three times slower than its parts
        )
        self._words = np.asarray(np.load(folder / "words.npy", mmap_mode="r"))
        self._positions = np.load(folder / "positions.npy")
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        super().__init__(name, tokenizer, window, self._words.shape[1], thread_count())

    def states(self, tokens: NDArray[np.int64]) -> Vectors:
        summed = self._words[tokens]
        summed += self._positions[: tokens.shape[1]]
        states: Vectors = self._session.run(None, {"embeddings": summed})[0]
        return states


def _fingerprint(folder: Path) -> str:
    return " ".join(f"{status.st_size}:{status.st_mtime_ns}" for status in ((folder / name).stat() for name in _FILES))


def _folder(name: str) -> Path:
    return cache_folder() / "models" / f"{name.replace('/', '--')}-{_LAYOUT}"


def is_ready(name: str) -> bool:
    folder = _folder(name)
    try:
        return (folder / "ready").read_bytes() == _fingerprint(folder).encode()
    except OSError:
        return False


def _prepare(name: str, folder: Path) -> None:
    from filelock import FileLock
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    from ontokin.language import bert_graph

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "prepare.lock"):
        if is_ready(name):
            return
        config = json.loads(_fetch(name, "config.json").read_bytes())
        weights = load_file(_fetch(name, "model.safetensors"))
        vocabulary, words = _fetch(name, "tokenizer.json"), weights["embeddings.word_embeddings.weight"]
        first_segment = weights["embeddings.token_type_embeddings.weight"][0]
        positions = weights["embeddings.position_embeddings.weight"] + first_segment
        tokenizer = Tokenizer.from_file(str(vocabulary))
        tokenizer.no_padding()
        tokens = tokenizer.encode(_SAMPLE).ids
        with replacing(folder / "tokenizer.json") as file:
            file.write(vocabulary.read_bytes())
        with replacing(folder / "graph.onnx") as file:
            file.write(bert_graph.build(weights, config, (words[tokens] + positions[: len(tokens)])[None]))
        for title, table in (("words.npy", words), ("positions.npy", positions)):
            with replacing(folder / title) as file:
                np.save(file, table)
        replace_text(folder / "ready", _fingerprint(folder))


def _fetch(name: str, file: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

    # hf_hub_download would ask the hub about a file even if it has it.
    cached = try_to_load_from_cache(name, file)
    if isinstance(cached, str):
        return Path(cached)
    disable_progress_bars()
    try:
        return Path(load_from_hub(lambda: hf_hub_download(name, file)))
    except Exception as error:  # the hub's client lets its HTTP library's errors through
        raise DownloadError(
            f"Couldn't download the model {name}: {(str(error).strip() or type(error).__name__).splitlines()[0]}",
            "Check your connection, any proxy and HF_ENDPOINT, then run the command again."
            " Graph measures such as --measure wup need no model.",
        ) from error
