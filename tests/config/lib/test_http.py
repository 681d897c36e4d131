import socket
import threading

import pytest

from config.lib import http
from tests.support.remote import Remote


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Remote() as running:
        yield running


@pytest.mark.parametrize("fault", ["silent", "dripping headers", "dripping body"])
def test_the_deadline_ends_an_answer_that_never_would(server, fault):
    server.fault = fault
    with pytest.raises(http.RemoteError, match=r"No full answer came within 0\.5 s") as raised:
        http.request("GET", server.url, seconds=0.5)
    assert not isinstance(raised.value, http.Unreachable)
    assert fault == "silent" or server.hung_up_on.wait(5)


def test_a_request_whose_look_up_outlasts_the_deadline_is_never_sent(server, monkeypatch):
    look_up, released, threads = socket.getaddrinfo, threading.Event(), []

    def slowly(*args, **kwargs):
        threads.append(threading.current_thread())
        released.wait(5)
        return look_up(*args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", slowly)
    with pytest.raises(http.Unreachable):
        http.request("POST", server.url, seconds=0.5, json={})
    released.set()
    threads[0].join(5)
    assert (threads[0].is_alive(), server.calls) == (False, [])


def test_other_faults_are_named_without_the_address(server):
    with pytest.raises(http.RemoteError, match="over 1 bytes"):
        http.request("GET", server.url, seconds=5, max_bytes=1)
    with pytest.raises(http.Unreachable, match="cannot be sent"):
        http.request("GET", server.url, seconds=5, headers={"Key": "clé"})
    server.fault = "cut"
    with pytest.raises(http.RemoteError, match="connection broke"):
        http.request("GET", server.url, seconds=5)
    server.stop()
    with pytest.raises(http.Unreachable) as raised:
        http.request("GET", f"{server.url}?key=hush", seconds=5)
    assert "hush" not in str(raised.value)
