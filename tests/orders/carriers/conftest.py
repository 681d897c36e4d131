from datetime import UTC, datetime

import pytest

from tests.support.easypost import KEY, EasyPost


@pytest.fixture(autouse=True)
def clock(time_machine):
    time_machine.move_to(datetime(2027, 5, 20, 15, tzinfo=UTC), tick=False)
    return time_machine


@pytest.fixture
def easypost(db, settings, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with EasyPost() as server:
        settings.DESKHAND_EASYPOST_URL, settings.DESKHAND_EASYPOST_KEY = server.url, KEY
        yield server
