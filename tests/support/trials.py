"""A manager on the Try it page, without the browser."""

import re

from django.test import Client
from django.urls import reverse

from agent.evaluation.try_it import turns
from agent.models import Trial
from orders.models import Customer
from tests.support.staff import logged_in


class Trying:
    def __init__(self, staff, email=""):
        chosen = Customer.objects.get(email=email).pk if email else ""
        own = logged_in(staff)
        self.url = own.post(reverse("admin:agent_trial_changelist"), {"customer": chosen}).url
        self.token = re.search(r'data-login="(\w+)"', own.get(self.url).text)[1]
        self.client = Client(enforce_csrf_checks=True, HTTP_X_DESKHAND_TOKEN=self.token)
        self.client.cookies = own.cookies

    @property
    def trial(self):
        return Trial.objects.get(pk=self.url.split("/")[-2])

    def send(self, text, **fields):
        return self.client.post(f"{self.url}send", {"text": text, **fields})

    def say(self, text):
        """What the page gains with this turn."""
        after = self.trial.sequence
        assert self.send(text).status_code == 204
        turns.answer_due()
        return self.read(after)

    def read(self, after=0):
        return self.client.get(f"{self.url}poll", {"after": after}).text
