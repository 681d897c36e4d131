"""The embedded broker: kombu's filesystem transport, with messages that appear whole."""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps


class Channel(filesystem.Channel):
    def _put(self, queue: str, payload: dict[str, Any], **kwargs: Any) -> None:  # type: ignore[override]
        # kombu writes in place and reads with no lock, so a worker could meet half a message.
        draft = Path(self.data_folder_out) / f"{time.time_ns()}_{uuid.uuid4()}.draft"
        draft.write_text(dumps(payload), encoding="utf-8")
        draft.rename(draft.with_suffix(f".{queue}.msg"))


class Transport(filesystem.Transport):
    Channel = Channel
