"""The encoder's vectors for the examples, kept on disk because computing them takes seconds."""

import hashlib
import logging
import uuid
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from django.conf import settings

from agent.search.encoder import MODEL, Encoder, Vectors

log = logging.getLogger(__name__)


def kept_vectors(encoder: Encoder, texts: Sequence[str]) -> Vectors:
    digest = hashlib.sha256("\n".join((MODEL, *texts)).encode()).hexdigest()[:24]
    path = Path(settings.DATA_DIR) / "router" / f"{digest}.npy"
    try:
        vectors: Vectors = np.load(path, allow_pickle=False)
    except (OSError, ValueError, EOFError):
        vectors = encoder.encode(texts)
        _keep(vectors, path)
    return vectors


def _keep(vectors: Vectors, path: Path) -> None:
    draft = path.with_name(f"{uuid.uuid4().hex}.npy")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(draft, vectors)
        draft.replace(path)
    except OSError as error:
        log.warning("The router's vectors were not saved, so the next start is slow: %s", error)
