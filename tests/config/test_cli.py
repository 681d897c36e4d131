import os
import sys
import tomllib

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import OperationalError, ProgrammingError

from config import cli, environment
from tests.support.servers import ROOT


def test_the_version_is_deskhands_own(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["deskhand", "--version"])
    cli.main()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert capsys.readouterr().out == f"{project['version']}\n"


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (OperationalError("couldn't get a connection after 10.00 sec"), "DATABASE_URL"),
        (ProgrammingError('relation "orders_order" does not exist'), "run migrate first"),
    ],
)
def test_a_database_error_comes_with_advice_that_fits(monkeypatch, error, advice):
    def fail():
        raise error

    monkeypatch.setattr(cli, "execute_from_command_line", fail)
    with pytest.raises(SystemExit, match=advice):
        cli.main()


@pytest.mark.parametrize("password", ["hunter/2", "hunter#2", "hunter?2", "[hunter2"])
def test_a_password_that_breaks_its_url_is_named_and_not_shown(monkeypatch, password):
    monkeypatch.setenv("EMAIL_URL", f"smtp://me@shop.example:{password}@127.0.0.1:587")
    with pytest.raises(ImproperlyConfigured, match=r"EMAIL_URL .* %2F") as refusal:
        environment.url("EMAIL_URL", ["smtp"])
    assert "hunter" not in str(refusal.value)


def test_a_data_folder_that_cannot_be_written_to_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # no mode keeps root out
    with pytest.raises(ImproperlyConfigured, match="DESKHAND_DATA_DIR: this user cannot write"):
        environment.folder(tmp_path)
