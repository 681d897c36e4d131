"""Run once for each release: `pytest tests/releases/freeze.py`. Never redo an earlier one."""

import tomllib
from pathlib import Path

from agent.demo.shop import load_demo_shop
from config import backups
from tests.releases.unfinished import TALKS
from tests.support.full_shop import SETTINGS, fill
from tests.support.servers import ROOT
from tests.support.shop import NOW, Chat

VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]


def test_freeze_an_invented_shop_with_a_row_in_every_table(
    transactional_db, settings, clock, tmp_path
):
    file = Path(__file__).with_name(f"{VERSION}.zip")
    assert not file.exists(), "Raise the version first."
    for name, value in {**SETTINGS, "MEDIA_ROOT": tmp_path}.items():
        setattr(settings, name, value)
    fill()
    backups.back_up(file)


def test_freeze_conversations_that_await_an_answer(transactional_db, settings, clock, tmp_path):
    file = Path(__file__).with_name("left_open") / f"{VERSION}.zip"
    assert not file.exists(), "Raise the version first."
    settings.MEDIA_ROOT = tmp_path
    load_demo_shop(NOW)
    for email, before, *_ in TALKS:
        assert Chat(email).say(before)["outcome"] in ("needs_input", "awaiting_confirmation"), (
            before
        )
    backups.back_up(file)
