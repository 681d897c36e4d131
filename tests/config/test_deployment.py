"""The production set-up: docker-compose.yml. test_faults.py runs its commands."""

import re
import shlex
import subprocess

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command

from config import production
from tests.support.deployment import DOTENV, SERVICES
from tests.support.servers import ROOT, program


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


def test_production_names_all_that_keeps_it_from_starting(db, settings, monkeypatch):
    settings.DESKHAND_PRODUCTION, settings.DESKHAND_API_KEY = True, "key"
    settings.EMAIL_BACKEND = "config.mail.ConsoleBackend"
    User.objects.create_superuser("demo")
    with pytest.raises(CommandError) as refusal:
        call_command("start", "web")
    for cause in ("SECRET_KEY", "API_KEY", "PUBLIC_URL", "PROXIES", "'demo'"):
        assert cause in str(refusal.value)
    with pytest.raises(CommandError, match="Not in production"):
        call_command("serve", "--demo")

    monkeypatch.setenv("DESKHAND_SECRET_KEY", DOTENV["DESKHAND_SECRET_KEY"])
    settings.DESKHAND_API_KEY, settings.DESKHAND_PROXIES = "", 1
    settings.DESKHAND_PUBLIC_URL = DOTENV["DESKHAND_PUBLIC_URL"]
    with pytest.raises(
        CommandError, match=r"production:\n  The login 'demo' is active.*$"
    ) as refusal:
        production.require_safe_settings()
    call_command(*shlex.split(str(refusal.value).partition("Run: deskhand")[2]))
    production.require_safe_settings()
