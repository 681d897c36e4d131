"""The production set-up: docker-compose.yml, and what it runs."""

import json
import re
import signal
import subprocess
import threading
from urllib.request import urlopen

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command

from config import production
from tests.support.api import answered, send
from tests.support.deployment import DOTENV, SERVICES, deployment
from tests.support.model import call
from tests.support.servers import ROOT, eventually, program


def compose_config(folder, dotenv):
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in dotenv.items()))
    (folder / "docker-compose.yml").write_text((ROOT / "docker-compose.yml").read_text())
    command = [program("docker-compose"), "config"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_compose_takes_the_file_and_names_a_missing_secret(tmp_path):
    result = compose_config(tmp_path, DOTENV)
    assert result.returncode == 0, result.stderr
    for secret in ("DESKHAND_SECRET_KEY", "POSTGRES_PASSWORD"):
        refused = compose_config(tmp_path, DOTENV | {secret: ""})
        assert (refused.returncode != 0, secret in refused.stderr) == (True, True)


def test_every_service_that_stays_up_has_a_health_check_and_none_is_root():
    assert {name for name, service in SERVICES.items() if "healthcheck" not in service} == {
        "migrate"
    }
    assert re.findall(r"^USER (\w+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE) == ["10001"]


def test_its_commands_serve_a_customer_and_a_worker_drains(tmp_path, model):
    may_answer = threading.Event()
    model.script(call("list_orders"), lambda _: may_answer.wait(60) and "You have no orders.")
    settings = {"OPENAI_BASE_URL": model.url, "DESKHAND_PLAYBOOKS": "off"}
    with deployment(tmp_path, **settings) as shop:
        checked = shop.run(["deskhand", "check", "--deploy", "--fail-level=WARNING"])
        assert checked.returncode == 0, checked.stderr
        shop.up("web", "chat", "background", "beat")
        assert json.load(urlopen(f"{shop.url}/readyz"))["ready"]

        path = send(shop, "Where is my order?")
        eventually(lambda: len(model.requests) == 2)
        worker = shop.containers["chat"].process
        worker.send_signal(signal.SIGTERM)
        with pytest.raises(subprocess.TimeoutExpired):
            worker.wait(2)
        may_answer.set()
        assert worker.wait(30) == 0
        [run] = answered(shop, path)["runs"]
    assert run["reply"].startswith("You have no orders.")
    assert run["id"] in [line["run"] for line in shop.logged]
    assert not [secret for secret in DOTENV.values() if secret in shop.printed]


def test_production_names_all_that_keeps_it_from_starting(db, settings, monkeypatch):
    settings.DESKHAND_PRODUCTION, settings.DESKHAND_API_KEY = True, "key"
    settings.EMAIL_BACKEND = "config.mail.ConsoleBackend"
    demo = User.objects.create_superuser("demo")
    with pytest.raises(CommandError) as refusal:
        call_command("start", "web")
    for cause in ("SECRET_KEY", "API_KEY", "PUBLIC_URL", "PROXIES", "EMAIL_URL", "'demo'"):
        assert cause in str(refusal.value)
    with pytest.raises(CommandError, match="Not in production"):
        call_command("serve", "--demo")

    monkeypatch.setenv("DESKHAND_SECRET_KEY", DOTENV["DESKHAND_SECRET_KEY"])
    settings.DESKHAND_API_KEY, settings.DESKHAND_PROXIES = "", 1
    settings.DESKHAND_PUBLIC_URL = DOTENV["DESKHAND_PUBLIC_URL"]
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    with pytest.raises(CommandError, match=r"production:\n  The login 'demo' is active[^\n]*$"):
        production.require_fit()
    demo.delete()
    production.require_fit()
