import pytest

from tests.support.website import Site


@pytest.fixture
def site(monkeypatch, settings):
    monkeypatch.setenv("no_proxy", "*")
    with Site() as running:
        settings.DESKHAND_PRIVATE_HOSTS = [running.host]
        yield running
