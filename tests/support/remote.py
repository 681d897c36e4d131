"""A local HTTP server that can misbehave as real ones do."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    method: str
    path: str
    headers: Message
    body: bytes


class Remote(ThreadingHTTPServer):
    """`fault` is a status, or `silent`, `dripping headers`, `dripping body`, `html` or `cut`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls, self.fault, self.answer_headers = [], None, {}
        self.stopped, self.hung_up_on = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def answer(self, call):
        return 200, {}

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = Call(self.command, self.path, self.headers, body)
        self.server.calls.append(call)
        match self.server.fault:
            case "silent":
                self.server.stopped.wait()
            case "dripping headers":
                self.drip(b"HTTP/1.1 200 OK\r\nX-Slow: ")
            case "dripping body":
                self.drip(b"HTTP/1.1 200 OK\r\n\r\n")
            case "cut":
                self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{")
            case "html":
                self.reply(200, "<h1>Welcome</h1>")
            case int(status):
                self.reply(status, json.dumps({"error": {"code": "FAULT", "message": "No."}}))
            case None:
                status, answer = self.server.answer(call)
                self.reply(status, json.dumps(answer))

    do_GET = do_POST

    def reply(self, status, text):
        self.send_response(status)
        for name, value in self.server.answer_headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(text.encode())

    def drip(self, opening):
        try:
            self.wfile.write(opening)
            while not self.server.stopped.wait(0.02):
                self.wfile.write(b" ")
        except ConnectionError:
            self.server.hung_up_on.set()

    def log_message(self, *_):
        pass
