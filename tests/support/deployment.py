"""docker-compose.yml with no Docker engine: its own commands and settings, run as processes."""

import json
import re
import secrets
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import yaml

from tests.support import servers
from tests.support.servers import ROOT, Service, eventually

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
PROGRAMS = {"deskhand": [sys.executable, str(ROOT / "manage.py")], "python": [sys.executable]}
VARIABLE = re.compile(r"(?<!\$)\$\{(\w+)(?::-([^}]*)|:\?[^}]*)?\}")
DOTENV = {
    "DESKHAND_SECRET_KEY": secrets.token_urlsafe(48),
    "POSTGRES_PASSWORD": secrets.token_hex(16),
    "DESKHAND_PUBLIC_URL": "https://help.shop.example",
    "DESKHAND_API_KEY": secrets.token_hex(16),
    "DESKHAND_METRICS_KEY": secrets.token_hex(16),
    "EMAIL_URL": "memorymail://",
}
# The image's user is not root, but a test's may be, and Celery would say so outside the log.
MAYBE_ROOT = {"PYTHONWARNINGS": "ignore:You're running the worker with superuser"}


class Deployment:
    """Only addresses and paths differ from the file: they are on loopback, and in `folder`."""

    def __init__(self, folder, stack, postgresql, redis, dotenv):
        self.folder, self.stack, self.postgresql, self.redis = folder, stack, postgresql, redis
        self.dotenv, self.port = DOTENV | dotenv, servers.free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.headers = {  # the second is what the reverse proxy adds
            "Authorization": f"Bearer {self.dotenv['DESKHAND_API_KEY']}",
            "X-Forwarded-Proto": "https",
        }
        self.log = stack.enter_context((folder / "deployment.log").open("a"))
        self.containers = {}

    def environment(self, name):
        given = SERVICES[name.partition("-")[0]]["environment"]
        filled = {
            key: VARIABLE.sub(lambda found: self.dotenv.get(found[1], found[2]), value)
            for key, value in given.items()
        }
        here = {
            "DATABASE_URL": self.postgresql.url,
            "REDIS_URL": self.redis.url,
            "DESKHAND_DATA_DIR": str(self.folder / "data"),
            "DESKHAND_HEARTBEAT_FILE": str(self.folder / f"{name}.alive"),
        }
        assert here.keys() <= filled.keys()
        return servers.environment(self.folder, **MAYBE_ROOT | self.dotenv | filled | here)

    def run(self, command, name="migrate"):
        """As `docker compose run` would."""
        env = self.environment(name)
        return subprocess.run(self._local(command), env=env, capture_output=True, text=True)

    def start(self, *names):
        """`chat-2` is a second container of the service `chat`."""
        for name in names:
            command = self._local(SERVICES[name.partition("-")[0]]["command"])
            container = Service(command, env=self.environment(name), stderr=self.log)
            self.containers[name] = self.stack.enter_context(container)
        self.stack.callback(self._tell_to_stop, names)

    def restart(self, name):
        """As Docker does for a container that has died."""
        (self.folder / f"{name}.alive").unlink(missing_ok=True)
        self.containers[name].start()
        self.wait_until_healthy(name)

    def wait_until_healthy(self, *names):
        for name in names:
            eventually(lambda name=name: self.is_healthy(name), 120, pause=0.25)

    def is_healthy(self, name):
        assert self.containers[name].process.poll() is None, self.printed
        kind, *check = SERVICES[name.partition("-")[0]]["healthcheck"]["test"]
        command = ["sh", "-c", check[0].replace("$$", "$")] if kind == "CMD-SHELL" else check
        return self.run(command, name).returncode == 0

    @property
    def printed(self):
        return (self.folder / "deployment.log").read_text()

    @property
    def logged(self):
        return [json.loads(line) for line in self.printed.splitlines() if line]

    def _tell_to_stop(self, names):
        """All at once, since each takes a moment."""
        for name in names:
            self.containers[name].process.terminate()

    def _local(self, command):
        program, *arguments = command
        address = re.compile(r"\b(?:0\.0\.0\.0|127\.0\.0\.1):8000")
        arguments = [address.sub(f"127.0.0.1:{self.port}", each) for each in arguments]
        return [*PROGRAMS.get(program, [program]), *arguments]


@contextmanager
def deployment(folder, durable=False, **dotenv):
    """PostgreSQL and Redis are up and the migration step has run. `start` starts the rest."""
    with ExitStack() as stack:
        postgresql = stack.enter_context(servers.postgresql_server(durable))
        redis = stack.enter_context(servers.redis_server(servers.free_port()))
        shop = Deployment(folder, stack, postgresql, redis, dotenv)
        migrated = shop.run(SERVICES["migrate"]["command"])
        assert migrated.returncode == 0, migrated.stderr
        yield shop
