"""A shop's site and a running Deskhand, under two host names that the browser maps to loopback."""

import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import jwt

from tests.support.model import ScriptedModel
from tests.support.servers import ROOT, Service, deskhand, environment

SECRET = "a login secret of at least 32 bytes"
PAGE = """<!doctype html><html lang="en"><title>Shop</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<main><h1>Shop</h1></main><script src="{desk}/widget.js" data-login-token="{login}" defer></script>
"""
# Django refuses queries beside Playwright's event loop, so staff act from a process of their own.
BACKSTAGE = """
import sys
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from tickets.conversations import services
from tickets.models import *

sam = User.objects.create_user("sam", first_name="Sam")
for line in sys.stdin:
    with transaction.atomic():
        newest = Conversation.objects.order_by("created_at").last()
        chat = newest and services.lock(newest.pk)
        result = eval(line, {**globals(), **locals()})
    print(result, flush=True)
"""


def login_token(email, seconds=3600, secret=SECRET):
    return jwt.encode({"email": email, "exp": int(time.time()) + seconds}, secret)


class ShopPage(BaseHTTPRequestHandler):
    def do_GET(self):
        emails = parse_qs(urlsplit(self.path).query).get("as")
        desk, login = self.server.desk, login_token(emails[0]) if emails else ""
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        policy = f"default-src 'none'; script-src {desk}; frame-src {desk}; img-src 'self'"
        self.send_header("Content-Security-Policy", policy)
        self.end_headers()
        self.wfile.write(PAGE.format(desk=desk, login=login).encode())

    def log_message(self, *_):
        pass


class Sites:
    def __init__(self, server, model, backstage, shop):
        self.server, self.model, self._backstage = server, model, backstage
        self.desk = shop.desk = server.url.replace("127.0.0.1", "desk.test")
        self.shop = f"http://shop.test:{shop.server_port}"
        live = {"allowed_origins": self.shop, "loaded_on": self.shop}
        self.backstage(f"WidgetSettings.objects.create(**{live!r})")

    def backstage(self, expression):
        """Its value as text. `chat` is the newest conversation, locked, and `sam` is staff."""
        print(expression, file=self._backstage.stdin, flush=True)
        answer = self._backstage.stdout.readline()
        assert answer, f"{expression} failed"
        return answer.strip()

    def reply(self, text):
        self.backstage(f"services.add_message(chat, 'staff', {text!r}, staff=sam).pk")

    def open_chat(self, page, email=""):
        page.goto(f"{self.shop}/?as={email}")
        page.locator("#deskhand").get_by_role("button").click()  # named in the browser's language
        return page.frame_locator("iframe")


@contextmanager
def two_sites(folder):
    model = ScriptedModel()
    settings = {
        "DESKHAND_HOSTS": "desk.test",
        "DESKHAND_LOGIN_SECRET": SECRET,
        "OPENAI_BASE_URL": model.url,
    }
    shell = [sys.executable, ROOT / "manage.py", "shell", "--no-imports", "-c", BACKSTAGE]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        deskhand(folder, **settings) as server,
        Service(shell, env=environment(folder / "data"), **pipes) as shell_service,
        ThreadingHTTPServer(("127.0.0.1", 0), ShopPage) as shop,
    ):
        threading.Thread(target=shop.serve_forever, args=[0.01], daemon=True).start()
        yield Sites(server, model, shell_service.process, shop)
        shop.shutdown()
    model.close()
