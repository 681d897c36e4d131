"""A small sentence encoder, for matching by meaning. Everything also works without it."""

import logging
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

log = logging.getLogger(__name__)

MODEL = "Xenova/all-MiniLM-L6-v2"
FILES = ("tokenizer.json", "onnx/model.onnx")
LONGEST_TOKENS = 128

Vectors = NDArray[np.float32]


class Encoder:
    def __init__(self, tokenizer: Path, model: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        loaded = Tokenizer.from_file(tokenizer)
        loaded.truncation, loaded.padding = Truncation(LONGEST_TOKENS), None
        self._tokenizer = loaded.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the worker's threads are the parallelism
        self._session = onnxruntime.InferenceSession(model, options)

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One row of length 1 for each text, so that a dot product is a cosine."""
        return np.array([self._encode(text) for text in texts], dtype=np.float32)

    def _encode(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vector: Vectors = self._session.run(None, inputs)[0][0].mean(axis=0)
        return vector / np.float32(np.linalg.norm(vector))


def download() -> None:
    from huggingface_hub import hf_hub_download

    for name in FILES:
        hf_hub_download(MODEL, name)


def encoder() -> Encoder | None:
    """None if it is switched off, not downloaded or broken. A turn never waits for a download."""
    if not settings.DESKHAND_ENCODER:
        return None
    with _LOADING:
        return _load()


_LOADING = threading.Lock()


@cache
def _load() -> Encoder | None:
    from huggingface_hub import try_to_load_from_cache

    paths = [try_to_load_from_cache(MODEL, name) for name in FILES]
    if not all(isinstance(path, str) for path in paths):
        return None
    try:
        return Encoder(*(Path(str(path)) for path in paths))
    except Exception:
        log.exception("The sentence encoder could not be loaded. Matching by words alone.")
        return None
