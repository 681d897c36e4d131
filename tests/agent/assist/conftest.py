import pytest
from django.urls import reverse

from agent.assist import summaries, translating
from tests.support.automation import work_off
from tests.support.staff import hire, logged_in
from tickets.models import Ticket


class Desk:
    """A member of staff, who uses the panel above a conversation's or a ticket's reply box."""

    def __init__(self, staff):
        self.staff, self.client = staff, logged_in(staff)

    def url(self, record):
        kind = "ticket" if isinstance(record, Ticket) else "conversation"
        return reverse(f"assist_{kind}", args=[record.pk])

    def post(self, record, action, **fields):
        return self.client.post(self.url(record), {"action": action, **fields})

    def panel(self, record):
        return self.client.get(self.url(record))

    def page(self, record):
        url = reverse(f"admin:tickets_{record._meta.model_name}_change", args=[record.pk])
        return self.client.get(url).text

    def ask(self, record, action, **fields):
        """The panel, once the worker has done what was asked."""
        assert self.post(record, action, **fields).status_code == 200
        work_off() if action == "suggest" else translating.translate_due()
        return self.panel(record)

    def suggest(self, record):
        return self.ask(record, "suggest").context["suggestion"]

    def summarise(self, record):
        work_off()
        summaries.write_due()
        return self.page(record)


@pytest.fixture
def desk(shop, clock, monkeypatch):
    monkeypatch.setattr("agent.runtime.tasks.wake", lambda run: None)
    return Desk(hire("kim"))
