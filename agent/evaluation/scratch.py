"""Runs functions in a second process that has a throwaway database and reaches only the model."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from fnmatch import fnmatch
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeVar

import django
from django.conf import settings
from django.utils import timezone

from config.lib.encryption import Unreadable, unreadable

if TYPE_CHECKING:  # this module is imported before Django is set up
    from agent.deciders.model.client import Model

T = TypeVar("T")

# Only these are passed on, so mailboxes, carriers and webhooks are off in the scratch process.
SETTINGS = (
    *("OPENAI_API_KEY", "OPENAI_BASE_URL", "DESKHAND_MODEL", "DESKHAND_MODEL_OPTIONS"),
    *("DESKHAND_PROTOCOL", "DESKHAND_PLAYBOOKS", "DESKHAND_ENCODER"),
    *("DESKHAND_DEADLINE_SECONDS", "DESKHAND_MAX_STEPS", "DESKHAND_MAX_TOKENS"),
    "DESKHAND_CLAIM_CHECK",
)
VARIABLES = (
    *("PATH", "HOME", "TMPDIR", "LANG", "LC_*", "LD_LIBRARY_PATH", "PYTHON*"),
    *("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME"),  # where the encoder is
    *("SSL_CERT_*", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),  # the way to the model
    *("OPENAI_ORG_ID", "OPENAI_PROJECT_ID"),
)
VECTORS = ("router/*.npz", "help-vectors.npz")  # copied, to save seconds of encoding
HEARTBEAT_SECONDS = 2


class ScratchFailed(Exception):
    pass


@dataclass(frozen=True)
class Scratch:
    process: subprocess.Popen[bytes]
    pipe: "Connection[object, object]"
    log: Path

    def call(
        self,
        function: Callable[..., T],
        *arguments: object,
        seconds: float = float("inf"),
        heartbeat: Callable[[], None] = lambda: None,
    ) -> T:
        """Runs the function in the scratch process. After `ScratchFailed`, start a new process."""
        until = time.monotonic() + seconds

        def receive() -> Any:
            while not self.pipe.poll(min(HEARTBEAT_SECONDS, seconds)):
                if time.monotonic() >= until:
                    raise ScratchFailed(f"It was stopped at its time limit of {seconds:g} seconds.")
                heartbeat()
            return self.pipe.recv()

        try:
            receive()  # wait until it is ready, or a large message could block past the limit
            self.pipe.send((function, arguments))
            result: T = receive()
        except (EOFError, ConnectionError):
            raise ScratchFailed(self._cause_of_death()) from None
        return result

    def _cause_of_death(self) -> str:
        if (status := self.process.wait()) < 0:
            return f"The scratch process was ended by signal {-status}. Is memory short?"
        last_line = self.log.read_text(errors="replace").strip().rpartition("\n")[2]
        return f"The scratch process failed: {last_line}"


@contextmanager
def scratch_process(model: "Model | None" = None) -> Iterator[Scratch]:
    """Starts a scratch process. It uses `model`, or else the environment's if there is one."""
    ours, theirs = Pipe()
    with TemporaryDirectory(prefix="deskhand-scratch-") as name, ours:
        folder = Path(name)
        _copy_vectors(folder)
        with theirs, (folder / "log").open("wb") as log:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                env=_environment(folder, model),
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            yield Scratch(process, ours, folder / "log")
        finally:
            process.kill()
            process.wait()


def _environment(folder: Path, model: "Model | None") -> dict[str, str]:
    allowed = (name for name in os.environ if any(fnmatch(name.upper(), v) for v in VARIABLES))
    handed_in = {name: getattr(settings, name) for name in SETTINGS}
    handed_in["TIME_ZONE"] = timezone.get_current_timezone_name()
    if model and isinstance(model.api_key, Unreadable):
        raise ScratchFailed(unreadable("key", "Model"))
    if model and model.is_saved:
        handed_in["HANDED_IN_MODEL"] = asdict(model)
    elif model:
        handed_in["DESKHAND_MODEL"] = model.name
    return {name: os.environ[name] for name in allowed} | {
        "PYTHONPATH": os.pathsep.join(sys.path),
        "DJANGO_SETTINGS_MODULE": "config.scratch",
        "DESKHAND_DATA_DIR": str(folder),
        "DESKHAND_SCRATCH_SETTINGS": json.dumps(handed_in),
    }


def _copy_vectors(folder: Path) -> None:
    for file in (file for pattern in VECTORS for file in settings.DATA_DIR.glob(pattern)):
        copy = folder / file.relative_to(settings.DATA_DIR)
        with suppress(OSError):
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(file, copy)


def _serve(pipe: "Connection[object, tuple[Callable[..., object], tuple[object, ...]]]") -> None:
    """The scratch process's main loop. It ends when the parent dies, because the pipe closes."""
    django.setup()
    from config.lib.sandbox import create_tables  # it imports a model

    create_tables()
    while True:
        pipe.send("listening")
        function, arguments = pipe.recv()
        pipe.send(function(*arguments))


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
