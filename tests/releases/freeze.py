"""Run once for each release: `pytest tests/releases/freeze.py`. Never redo an earlier one."""

import tomllib
from pathlib import Path

from config import backups
from tests.support.full_shop import SETTINGS, fill
from tests.support.servers import ROOT


def test_freeze_an_invented_shop_with_a_row_in_every_table(
    transactional_db, settings, clock, tmp_path
):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    file = Path(__file__).with_name(f"{version}.zip")
    assert not file.exists(), "Raise the version first."
    for name, value in {**SETTINGS, "MEDIA_ROOT": tmp_path}.items():
        setattr(settings, name, value)
    fill()
    backups.back_up(file)
