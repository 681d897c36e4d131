"""No name is looked up here, and no connection is made except to the test's own server."""

import socket
import ssl
from types import SimpleNamespace

import pytest

from config.lib import http
from tests.support.remote import Remote
from tests.support.tls import tls_server

PUBLIC = "93.184.216.34"
PRIVATE = """
    127.0.0.1 127.9.9.9 0.0.0.0 10.0.0.1 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200
    192.0.0.192 168.63.129.16 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fd00:ec2::254 fe80::1
    fec0::1 ff0e::1 ::ffff:127.0.0.1 ::ffff:a00:1 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1
    2002:a00:1:: 2001::1
"""


@pytest.fixture(autouse=True)
def network(monkeypatch):
    """Answers look-ups from `answers`, and records connections, which all go to `port` or fail."""
    fake, look_up = SimpleNamespace(answers=[], connections=[], port=None), socket.getaddrinfo

    def getaddrinfo(host, port, **options):
        if fake.answers:
            return [(0, 0, 0, "", (address, port)) for address in fake.answers.pop(0)]
        return look_up(host, port, flags=socket.AI_NUMERICHOST, **options)

    def create_connection(address, *_, **__):
        fake.connections.append(address)
        if fake.port is None:
            raise ConnectionRefusedError
        connection = socket.socket()
        connection.connect(("127.0.0.1", fake.port))
        return connection

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    monkeypatch.setattr(socket, "create_connection", create_connection)
    return fake


def get(url, **options):
    return http.request("GET", url, seconds=5, public_only=True, **options)


def test_a_private_address_is_refused_before_any_connection(network):
    numeric = ["2130706433", "0x7f000001", "127.1", "0x7f.0.0.1", "017700000001"]
    for host in [f"[{each}]" if ":" in each else each for each in PRIVATE.split()] + numeric:
        with pytest.raises(http.PrivateAddress):
            get(f"http://{host}/")
    for address in PRIVATE.split():
        network.answers = [[PUBLIC, address]]
        with pytest.raises(http.PrivateAddress):
            get("https://shop.example/")
    assert network.connections == []


def test_the_checked_address_is_used_and_no_proxy_or_redirect(network, monkeypatch):
    for name in ("http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, "http://proxy.example:3128")
    network.answers = [[PUBLIC], ["127.0.0.1"]]  # a second look-up would be rebound
    with Remote() as server:
        network.port, server.fault = server.server_port, 302
        server.answer_headers = {"Location": "http://elsewhere.example/"}
        assert get("http://shop.example:8080/a%2Fb?c=d", follow_redirects=True).status == 302
    assert network.connections == [(PUBLIC, 8080)]
    assert [(c.path, c.headers["Host"]) for c in server.calls] == [
        ("/a%2Fb?c=d", "shop.example:8080")
    ]


def test_each_public_address_is_tried(network):
    addresses = [PUBLIC, "2606:2800:220:1::1", "64:ff9b::5db8:d822"]
    network.answers = [addresses]
    with pytest.raises(http.Unreachable, match="Cannot connect"):
        get("https://shop.example/")
    assert network.connections == [(address, 443) for address in addresses]


def test_the_certificate_is_checked_against_the_name(network, monkeypatch, tmp_path):
    with tls_server(tmp_path / "own.pem") as network.port:
        context = ssl.create_default_context(cafile=tmp_path / "own.pem")
        monkeypatch.setattr(http, "_tls", lambda: context)
        network.answers = [[PUBLIC], [PUBLIC]]
        with pytest.raises(http.Unreachable, match="certificate is not valid"):
            get("https://shop.example/")
        with pytest.raises(http.RemoteError, match="connection broke"):  # after the handshake
            get("https://localhost/")


def test_the_operator_can_allow_a_host_or_one_of_its_ports(network, settings):
    settings.DESKHAND_PRIVATE_HOSTS = ["Wiki.Internal", "127.0.0.1:8080"]
    for host in ("wiki.internal:81", "127.0.0.1:8080", "127.0.0.1:8081", "a.wiki.internal"):
        network.answers = [["127.0.0.1"]]
        with pytest.raises(http.Unreachable):
            get(f"http://{host}/")
    assert network.connections == [("127.0.0.1", 81), ("127.0.0.1", 8080)]
