"""A visitor's browser, without the browser."""

import re

from django.test import Client

from agent.runtime import runner, runs
from tests.support.storefront import login_token


class Visit(Client):
    def __init__(self, email="", *, login="", token="", **defaults):
        super().__init__(enforce_csrf_checks=True, **defaults)
        login = login_token(email) if email else login
        self.opened = self.post(
            "/chat/session", {"login": login}, headers={"X-Deskhand-Token": token}
        ).json()
        self.token = self.defaults["HTTP_X_DESKHAND_TOKEN"] = self.opened["token"]

    def send(self, text, **fields):
        return self.post("/chat/send", {"text": text, **fields})

    def say(self, text, **fields):
        """The whole transcript, once the agent has answered."""
        assert self.send(text, **fields).status_code == 204
        runner.work(runs.unheld().get().pk)
        return self.read()

    def read(self):
        return self.get("/chat/poll", {"trace": "on"}).text

    @property
    def last_message(self):
        return re.findall(r'data-sequence="(\d+)"', self.read())[-1]
