import pytest
from django.contrib.admin.models import LogEntry
from django.urls import reverse

from config.roles import MANAGER
from tests.support.staff import hire, logged_in


@pytest.fixture
def manager(db):
    user = hire("manager", MANAGER)
    user.email = "boss@shop.example"
    user.save()
    return user


@pytest.fixture
def press(manager):
    """Submits one section of a page, and returns the page that follows, as text."""
    client = logged_in(manager)
    pages = {"basics": "shopbasics", "model": "modelsettings"}

    def submit(section, action="save", **fields):
        url = reverse(f"admin:agent_{pages.get(section, 'mailsettings')}_changelist")
        data = {"section": section, "action": action, **fields}
        return (client.post(url, data, follow=True) if action else client.get(url)).text

    return submit


@pytest.fixture
def activity():
    return lambda: list(LogEntry.objects.order_by("pk").values_list("change_message", flat=True))
