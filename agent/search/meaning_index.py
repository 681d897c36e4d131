"""Scores sections by meaning. Vectors are cached in a file, so a restart encodes nothing again."""

import hashlib
import logging
import math
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from django.conf import settings

from agent.search.encoder import MODEL, Encoder, Vectors
from agent.search.word_index import Scores

log = logging.getLogger(__name__)

# A large import takes longer to encode than a run's lease lasts, so each search does a part.
ENCODING_SECONDS = 3.0


class MeaningIndex:
    def __init__(self, passages: Sequence[Sequence[str]], file: str = "help-vectors.npz") -> None:
        """Takes several texts for each passage. A passage scores as its closest text does."""
        self._size, self._file = len(passages), file
        self._texts = [text for texts in passages for text in texts]
        self._owners = np.array([place for place, texts in enumerate(passages) for _ in texts])
        self._vectors: Vectors | None = None
        self._encoding = threading.Lock()

    def score(self, question: str, encoder: Encoder) -> Scores | None:
        """Returns each passage's cosine, or None while some are still to be encoded."""
        if self._vectors is None and self._texts:
            self._encode_more(encoder)
        if self._vectors is None:
            return None
        closest = np.zeros(self._size)
        np.maximum.at(closest, self._owners, self._vectors @ encoder.encode([question])[0])
        return closest

    def _encode_more(self, encoder: Encoder) -> None:
        until = time.monotonic() + ENCODING_SECONDS
        if not self._encoding.acquire(timeout=ENCODING_SECONDS):
            return
        try:
            if self._vectors is None:
                path = settings.DATA_DIR / self._file
                vectors = cached_vectors(encoder, self._texts, path, until)
                if vectors.keys() == set(self._texts):
                    self._vectors = np.array([vectors[text] for text in self._texts])
        finally:
            self._encoding.release()


def cached_vectors(
    encoder: Encoder, texts: Sequence[str], path: Path, until: float = math.inf
) -> dict[str, Vectors]:
    """Returns each text's vector, and encodes only the texts that the file at `path` lacks.

    Encoding stops at `until` on the monotonic clock, and the remaining texts are left out.
    """
    keys = {text: hashlib.sha256(f"{MODEL} {text}".encode()).hexdigest()[:32] for text in texts}
    stored = _load(path)
    known = {key: stored[key] for key in keys.values() if key in stored}
    for text, key in keys.items():
        if key not in known and time.monotonic() < until:
            known[key] = encoder.encode([text])[0]
    if known.keys() - stored.keys():
        _store(path, known)
    return {text: known[key] for text, key in keys.items() if key in known}


def _load(path: Path) -> dict[str, Vectors]:
    try:
        with path.open("rb") as file, np.load(file) as arrays:
            return dict(zip(arrays["keys"].tolist(), arrays["vectors"], strict=True))
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        return {}


def _store(path: Path, vectors: dict[str, Vectors]) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder) / path.name
            np.savez(draft, keys=list(vectors), vectors=list(vectors.values()))
            draft.replace(path)  # another process reads the old file or the new, never half
    except OSError as error:
        log.warning("The encoder's vectors could not be saved in %s: %s", path, error)
