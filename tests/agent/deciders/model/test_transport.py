"""What lies between us and the model's server: proxies, passwords, compression, broken HTTP."""

import gzip
import socketserver
import threading
import time

import pytest

from agent.deciders.model import client
from agent.deciders.model.client import ModelError

BODY = b'{"said": "hello"}'


def reply(head=b"HTTP/1.1 200 OK", body=BODY):
    return b"%s\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s" % (head, len(body), body)


class Wire(socketserver.StreamRequestHandler):
    def handle(self):
        head = b"".join(iter(self.rfile.readline, b"\r\n")).decode()
        self.rfile.read(len('{"model": "m"}'))
        self.server.heard.append(head)
        self.wfile.write(self.server.answer)


@pytest.fixture
def wire(monkeypatch):
    monkeypatch.setattr(client, "PAUSES", ())
    with socketserver.TCPServer(("127.0.0.1", 0), Wire) as server:
        server.heard, server.answer = [], reply()
        server.host = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def post(base_url):
    model = client.Model("m", "tools", base_url, "sk-key", {})
    return model.post("/chat/completions", {}, client.Deadline(time.monotonic() + 10))


def test_a_password_in_the_address_is_sent_as_basic_authentication(wire):
    assert post(f"http://shop:p%40ss@{wire.host}/v1") == {"said": "hello"}
    assert ": Basic c2hvcDpwQHNz\r\n" in wire.heard[0]


def test_the_environments_proxy_is_used(wire, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://{wire.host}")
    monkeypatch.setenv("no_proxy", "elsewhere.example")
    assert post(f"http://{wire.host}/v1") == {"said": "hello"}
    assert wire.heard[0].startswith(f"POST http://{wire.host}/v1/chat/completions ")


def test_a_compressed_reply_is_read(wire):
    wire.answer = reply(b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip", gzip.compress(BODY))
    assert post(f"http://{wire.host}/v1") == {"said": "hello"}


BROKEN = {
    "silence": b"",
    "not HTTP": b"SSH-2.0-OpenSSH_9.6\r\n\r\n",
    "cut short": reply()[:-5],
    "a huge header": reply(b"HTTP/1.1 502 Bad Gateway\r\nX-Trace: " + b"a" * 9000),
    "a Latin-1 reason": reply(b"HTTP/1.1 502 Passerelle erron\xe9e"),
    "not gzip": reply(b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip"),
}


@pytest.mark.parametrize("fault", BROKEN)
def test_broken_http_is_a_fault_that_is_worth_another_try(wire, fault):
    wire.answer = BROKEN[fault]
    with pytest.raises(ModelError) as raised:
        post(f"http://{wire.host}/v1")
    assert raised.value.transient
