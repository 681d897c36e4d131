"""What the local stores share: an HTTP server, and the ways in which one fails."""

import json
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from django.utils import timezone

FAULTS = {
    "html": (200, {}, "<h1>Welcome</h1>"),
    "other json": (200, {}, {"hello": "world"}),
    "redirect": (301, {"Location": "https://www.shop.example/?key=1"}, ""),
    "missing": (404, {}, "<h1>Not found</h1>"),
    "firewall": (403, {}, "<h1>Too many visits</h1>"),
    "broken": (503, {}, "Try later"),
    "busy": (429, {"Retry-After": "120"}, ""),
}


def now():
    return timezone.now().replace(microsecond=0)


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        store = self.server
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        is_write = self.command == "PUT" or b"mutation" in self.body or b"api_refund" in self.body
        store.writes += is_write
        script = store.write_faults if is_write else store.faults
        fault = script.popleft() if script else None
        if fault == "slow":
            store.stopped.wait()
            return
        status, headers, body = FAULTS.get(fault) or store.respond(self)
        if fault == "hang up":  # after acting on it
            return
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    do_GET = do_POST = do_PUT = answer

    def log_message(self, *args):
        pass


class FakeStore(ThreadingHTTPServer):
    """`faults` and `write_faults` say what the next requests meet. None is an ordinary answer."""

    KEY, SECRET = "the-key", "the-very-secret"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.orders, self.served, self.writes, self.may_write = {}, [], 0, True
        self.faults, self.write_faults = deque(), deque()
        self.stopped = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()
