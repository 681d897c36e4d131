"""The embedded broker: a folder for each queue, and a file for each wake-up that waits.

Kombu's own filesystem transport lets a worker meet half a message, keeps every repeat of one, and
reads through the temp folder, so that it stops in silence when that is full.
"""

import hashlib
import json
import uuid
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils.json import dumps, loads


class Channel(virtual.Channel):
    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:
        """Write a message unless the same one is waiting, since a task only wakes a worker."""
        call = json.dumps([message["headers"].get("task"), message["body"]])
        file = self._folder(queue) / f"{hashlib.sha256(call.encode()).hexdigest()}.msg"
        if file.exists():
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(f"{uuid.uuid4()}.draft")
        try:
            draft.write_text(dumps(message), encoding="utf-8")
            draft.rename(file)
        finally:
            draft.unlink(missing_ok=True)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for message in self._waiting(queue):
            # Another worker may be first, and a power cut may have left the file empty.
            with suppress(FileNotFoundError, ValueError):
                written = message.read_bytes()
                message.unlink()
                return loads(written)
        raise Empty

    def _size(self, queue: str) -> int:
        return len(self._waiting(queue))

    def _waiting(self, queue: str) -> list[Path]:
        """Return the queue's messages, oldest first."""
        found = []
        for message in self._folder(queue).glob("*.msg"):
            with suppress(FileNotFoundError):
                found.append((message.stat().st_mtime_ns, message))
        return [message for _, message in sorted(found)]

    def _folder(self, queue: str) -> Path:
        client: Any = self.connection.client
        return Path(client.transport_options["folder"], queue)


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "filesystem"


def remove_leftovers(folder: str) -> None:
    """Delete the half-written messages of a killed process, and an earlier release's files."""
    for pattern in ("*/*.draft", "messages/*", "control/*"):
        for leftover in Path(folder).glob(pattern):
            with suppress(OSError):
                leftover.unlink()
