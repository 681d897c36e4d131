"""Downloads and runs a small sentence encoder for matching by meaning. It is optional."""

import logging
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from time import sleep

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

log = logging.getLogger(__name__)

MODEL = "Xenova/all-MiniLM-L6-v2"
FILES = ("tokenizer.json", "onnx/model.onnx")
LANGUAGE = "en"  # to this model, any two texts in another language look alike
LONGEST_TOKENS = 128
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 60, 6 * 3600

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
        """Returns a row of length 1 for each text, so that a dot product is a cosine."""
        return np.array([self._encode(text) for text in texts], dtype=np.float32)

    def _encode(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vector: Vectors = self._session.run(None, inputs)[0][0].mean(axis=0)
        return vector / np.float32(np.linalg.norm(vector))


def download() -> None:
    """Fetches the missing files, and fetches them all again if they cannot be loaded."""
    from huggingface_hub import hf_hub_download

    for name in FILES:
        hf_hub_download(MODEL, name)
    if _downloaded() is None:
        for name in FILES:
            hf_hub_download(MODEL, name, force_download=True)
    if _downloaded() is None:
        raise OSError("The downloaded files cannot be loaded.")


def download_in_background(then: Callable[[], None]) -> threading.Thread:
    """Downloads the encoder unless it is present or switched off, and then calls `then`."""
    thread = threading.Thread(target=_keep_trying, args=[then], name="encoder", daemon=True)
    thread.start()
    return thread


def _keep_trying(then: Callable[[], None]) -> None:
    if not settings.DESKHAND_ENCODER or encoder():
        return
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    pause = FIRST_PAUSE_SECONDS
    while not encoder():  # another process may fetch it meanwhile
        try:
            download()
        except Exception as error:  # the hub's client raises many kinds
            log.warning(
                "The sentence encoder was not downloaded (%s). Matching by words alone, and "
                "trying again in %d minutes. DESKHAND_ENCODER=off stops this.",
                error,
                pause // 60,
            )
            sleep(pause)
            pause = min(pause * 4, LONGEST_PAUSE_SECONDS)
    log.info("The sentence encoder is downloaded and in use.")
    then()


def encoder() -> Encoder | None:
    """Returns the encoder, or None if it is off, missing or broken. It never downloads."""
    return _downloaded() if settings.DESKHAND_ENCODER else None


_LOADING = threading.Lock()


def _downloaded() -> Encoder | None:
    """Loads the encoder. It checks the files each time, so a running process notices a download."""
    from huggingface_hub import try_to_load_from_cache

    # The hub's client gives a file its name only once all of it has come.
    paths = [try_to_load_from_cache(MODEL, name) for name in FILES]
    if not all(isinstance(path, str) for path in paths):
        return None
    files = tuple(Path(str(path)) for path in paths)
    try:
        versions = tuple((file.stat().st_mtime, file.stat().st_size) for file in files)
    except OSError:
        return None
    with _LOADING:
        return _load(files, versions)


@lru_cache(maxsize=1)
def _load(files: tuple[Path, ...], versions: tuple[tuple[float, int], ...]) -> Encoder | None:
    try:
        return Encoder(*files)
    except Exception:
        log.exception("The sentence encoder could not be loaded. Matching by words alone.")
        return None
