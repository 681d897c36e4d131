import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.server.asked[url.path] = dict(parse_qsl(url.query))
        if self.server.fault == "slow":
            self.server.stopped.wait()
            return
        body = json.dumps(self.server.answers.get(url.path))
        body = {"html": "<h1>Welcome</h1>", "other json": "{}"}.get(self.server.fault, body)
        self.send_response(403 if self.server.fault == "refusing" else 200)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *args):
        pass


class Service(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answers, self.asked, self.fault = {}, {}, None
        self.stopped = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()


@pytest.fixture(autouse=True)
def service(settings, monkeypatch):
    """Stands in for every outside service, so that no test here can reach a real one."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = Service()
    url = f"http://127.0.0.1:{server.server_port}/"
    settings.DESKHAND_GEOCODING_URL = settings.DESKHAND_WEATHER_URL = url
    settings.DESKHAND_SEARXNG_URL = url
    yield server
    server.stop()


@pytest.fixture(params=["slow", "down", "refusing", "html", "other json"])
def failing_service(request, service, settings):
    service.fault = request.param
    if request.param == "slow":
        settings.DESKHAND_TOOL_SECONDS = 0.2
    if request.param == "down":
        service.stop()
