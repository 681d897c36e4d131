import pytest

from config.roles import MANAGER
from tests.support.remote import Remote
from tests.support.staff import hire, logged_in


@pytest.fixture
def manager(db):
    return logged_in(hire("manager", MANAGER))


@pytest.fixture
def remote(settings):
    with Remote() as server:
        settings.DESKHAND_PRIVATE_HOSTS = [f"127.0.0.1:{server.server_port}"]
        server.answer = lambda call: (200, {"until": "2027-06-03", "plan": {"cost": "4.10"}})
        yield server
