import pytest
import time_machine

from agent.runtime import tasks
from tests.support.mail import SHOP
from tests.support.shop import NOW


@pytest.fixture(autouse=True)
def clock(shop, settings):
    settings.DEFAULT_FROM_EMAIL = f"The Shop <{SHOP}>"
    with time_machine.travel(NOW) as traveller:
        yield traveller


@pytest.fixture(autouse=True)
def worker(monkeypatch):
    """It takes a run as soon as it is woken."""
    monkeypatch.setattr(tasks, "wake", lambda run: tasks.work(run.pk))
