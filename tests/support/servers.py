"""Real servers on free loopback ports. Each is stopped by its own process id."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest

ROOT = Path(__file__).parents[2]


def give_up(reason):
    """For something that a test needs and cannot have. CI must have everything."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(*names, also_in=()):
    path = os.pathsep.join([os.environ["PATH"], *map(str, also_in)])
    if found := next(filter(None, (shutil.which(name, path=path) for name in names)), None):
        return found
    return give_up(f"{names[0]} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(condition, seconds=60, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting for {condition}"
        time.sleep(pause)
    return result


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Service:
    """A process that can be stopped, killed and started again. `with` runs it."""

    def __init__(self, command, ready=lambda: True, stop=signal.SIGTERM, url="", **options):
        self.command, self.ready, self.stop_signal, self.url = command, ready, stop, url
        self.options = {"stdout": subprocess.DEVNULL, "start_new_session": True, **options}

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self.process = subprocess.Popen(self.command, **self.options)
        eventually(self.ready)

    def stop(self, how=None):
        with self.process:
            self.process.send_signal(how or self.stop_signal)
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(20)
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)


def redis_server(port):
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    return Service(command, lambda: listens(port), url=f"redis://127.0.0.1:{port}/0")


@contextmanager
def postgresql_server(durable=False):
    """Unless it is to be `durable`, it does not wait for the disk."""
    initdb = Path(program("initdb", also_in=Path("/usr/lib/postgresql").glob("*/bin"))).resolve()
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    port = free_port()
    url = f"postgresql://deskhand@127.0.0.1:{port}/postgres"

    def accepts():
        with suppress(psycopg.OperationalError), psycopg.connect(url):
            return True

    with tempfile.TemporaryDirectory() as data:
        if user:
            shutil.chown(data, user)
        quietly = {"user": user, "cwd": data, "stderr": subprocess.DEVNULL}
        create = [initdb, "-D", data, "-U", "deskhand", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([*create, "--locale=C"], check=True, stdout=subprocess.DEVNULL, **quietly)
        start = [initdb.with_name("postgres"), "-D", data, "-h127.0.0.1", f"-p{port}", "-k", ""]
        start += ["-c", "track_commit_timestamp=on"] if durable else ["-F"]
        with Service(start, accepts, signal.SIGINT, url, **quietly) as service:
            yield service


def environment(data_dir, **settings):
    return {
        **os.environ,
        "DJANGO_SETTINGS_MODULE": "config.settings",
        "DESKHAND_DATA_DIR": str(data_dir),
        **dict.fromkeys(["DATABASE_URL", "REDIS_URL", "OPENAI_API_KEY", "OPENAI_BASE_URL"], ""),
        **dict.fromkeys(["DESKHAND_EASYPOST_KEY", "DESKHAND_WEBHOOK_URL"], ""),
        "DESKHAND_DEMO_HISTORY": "off",
        "DESKHAND_ENCODER": "off",
        "PYTHONDONTWRITEBYTECODE": "",  # or each process would compile the project again
        **dict.fromkeys(["EMAIL_URL", "IMAP_URL"], ""),
        **settings,
    }


def manage(data_dir, *arguments, **settings):
    command = [sys.executable, ROOT / "manage.py", *arguments]
    env = environment(data_dir, **settings)
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=600)


class Deskhand:
    """`serve`, as a newcomer starts it. It prints the demo's password, or else a link."""

    headers = {"Authorization": "Bearer key"}

    def __init__(self, process, output):
        self.process, self.output = process, output
        eventually(lambda: "  Data  " in self.printed or process.poll() is not None, 120)
        assert process.poll() is None, self.printed
        self.url = re.search(r"(http://\S+)/chat/", self.printed)[1]

    @property
    def password(self):
        return re.search(r"password: (\S+)", self.printed)[1]

    @property
    def first_login_link(self):
        return re.search(r"one-time link:\s+(\S+)", self.printed)[1]

    @property
    def printed(self):
        return self.output.read_text()

    def child(self, word):
        """The id of the process that it started with this word among its arguments."""
        listing = ["ps", "-A", "-ww", "-o", "pid=,ppid=,args="]
        for line in subprocess.check_output(listing, text=True).splitlines():
            pid, parent, *arguments = line.split()
            if int(parent) == self.process.pid and word in arguments:
                return int(pid)
        return None


@contextmanager
def deskhand(folder, command=(sys.executable, ROOT / "manage.py"), demo=True, **settings):
    output = folder / "serve.log"
    serve = [*command, "serve", *["--demo"] * demo, "--port", str(free_port())]
    env = environment(folder / "data", **settings)
    with (
        output.open("w") as log,
        Service(serve, stdout=log, stderr=log, env=env, cwd=folder) as service,
    ):
        yield Deskhand(service.process, output)
