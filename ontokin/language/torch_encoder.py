"""Any sentence-transformers or BERT model, by name or folder, on a GPU where there is one."""

import copy
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from ontokin.errors import BadInputError, DownloadError
from ontokin.files.atomic import replace_text
from ontokin.language.encoder import Encoder, Vectors, thread_count
from ontokin.privacy import load_from_hub
from ontokin.settings import cache_folder

_LONGEST_WINDOW = 512


class TorchEncoder(Encoder):
    def __init__(self, name: str) -> None:
        place, _, choices = name.rpartition("#") if "," in name.rpartition("#")[2] and "#" in name else (name, "", "")
        transformer, *rest = model = _load(place)
        self._layers, _, pooling = choices.partition(",")
        # With no choice made, the model pools and projects as it was published to.
        self.pooling = pooling or getattr(rest[0] if rest else None, "pooling_mode", None) or ""
        tokenizer = getattr(getattr(transformer, "tokenizer", None), "backend_tokenizer", None)
        if self.pooling not in ("mean", "max", "cls") or tokenizer is None or not hasattr(transformer, "auto_model"):
            raise BadInputError(f"{place} isn't a transformer with mean, max or CLS pooling.", "Choose another model.")
        self._network, self._device = transformer.auto_model.eval(), model.device
        self._projections = [] if choices else rest[1:]
        self.tokens_per_batch = 2_048 if self._device.type == "cpu" else 32_768
        width = self._network.config.hidden_size * (4 if self._layers == "concat4" else 1)
        window = min(model.max_seq_length or _LONGEST_WINDOW, _LONGEST_WINDOW)
        super().__init__(name, copy.deepcopy(tokenizer), window, width, workers=1)

    def states(self, tokens: NDArray[np.int64]) -> Vectors:
        """The layers are those of the news paper. `first` is the first transformer layer, above the embeddings."""
        import torch

        with torch.inference_mode():
            given = torch.from_numpy(tokens).to(self._device)
            layers = self._network(input_ids=given, output_hidden_states=True).hidden_states
            chosen = {
                "first": lambda: layers[1],
                "sum4": lambda: torch.stack(layers[-4:]).sum(0),
                "concat4": lambda: torch.cat(layers[-4:], -1),
            }.get(self._layers, lambda: layers[-1])()
        states: Vectors = chosen.float().cpu().numpy()
        return states

    def project(self, pooled: Vectors) -> Vectors:
        import torch

        with torch.inference_mode():
            features = {"sentence_embedding": torch.from_numpy(pooled).to(self._device)}
            for module in self._projections:
                features = module(features)
        projected: Vectors = features["sentence_embedding"].float().cpu().numpy()
        return projected


def _load(place: str) -> Any:
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    try:
        import torch
        from sentence_transformers import SentenceTransformer, SentenceTransformerModelCardData
    except ImportError as error:
        raise BadInputError(
            f"The model {place} needs the `transformers` extra; only `english` and `multilingual` run without it.",
            'In ontokin\'s checkout, run: pip install ".[transformers]"',
        ) from error
    if "ONTOKIN_THREADS" in os.environ:
        torch.set_num_threads(min(thread_count(), torch.get_num_threads()))  # after a fork, that is one

    def read(local_files_only: bool) -> Any:
        card = SentenceTransformerModelCardData(local_files_only=True)  # else it looks the model up for its card
        return SentenceTransformer(
            place, trust_remote_code=False, local_files_only=local_files_only, model_card_data=card
        )

    def read_or_download() -> Any:
        with suppress(Exception):  # a download may supply what is missing; if not, its error is the one to show
            if os.path.isdir(place) or _is_downloaded(place):
                return read(local_files_only=True)
        model = read(local_files_only=False)
        with suppress(Exception):  # offline, or with a read-only cache, the model still works
            _record_download(place)
        return model

    try:
        return load_from_hub(read_or_download)
    except Exception as error:  # the hub's, the loader's and PyTorch's errors share no base
        raise DownloadError(
            f"Couldn't load the model {place}: {(str(error).strip() or type(error).__name__).splitlines()[0]}",
            "Check its name or folder, your connection and HF_ENDPOINT.",
        ) from error


def _is_downloaded(name: str) -> bool:
    """Whether the hub's cache still has every file that a finished download left there.

    A successful offline load would prove nothing: with a part of its files, a model silently pools in another way.
    """
    record = _download_record(name)
    if not record.exists():
        return False
    cached = _cached_model(name)
    return cached is not None and set(json.loads(record.read_bytes())) <= set(cached.files)


def _record_download(name: str) -> None:
    from huggingface_hub import file_exists

    if cached := _cached_model(name):
        # Raises if the hub is out of reach, in which case the load may have made do with a part of the files.
        file_exists(cached.repository, "config.json")
        replace_text(_download_record(name), json.dumps(cached.files))


def _download_record(name: str) -> Path:
    return cache_folder() / "models" / f"{quote(name, safe='')}.json"


class _CachedModel(NamedTuple):
    repository: str
    files: list[str]  # whole paths, which include the revision


def _cached_model(name: str) -> _CachedModel | None:
    from huggingface_hub import try_to_load_from_cache

    # sentence-transformers looks for most names that lack an owner among its own models.
    repositories = [name] if "/" in name else [f"sentence-transformers/{name}", name]
    for repository in repositories:
        for file in ("modules.json", "config.json"):
            found = try_to_load_from_cache(repository, file, os.environ.get("SENTENCE_TRANSFORMERS_HOME"))
            if isinstance(found, str):
                return _CachedModel(repository, [str(path) for path in Path(found).parent.rglob("*")])
    return None
