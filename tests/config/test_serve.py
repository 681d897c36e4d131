"""The whole product as real processes, when parts of it fail."""

import os
import signal
import socket

import pytest

from tests.support import servers
from tests.support.api import answered, api, send
from tests.support.model import Raw, call, chat
from tests.support.servers import deskhand, eventually, manage


def test_ctrl_c_stops_everything_and_a_second_start_keeps_the_data(migrated_folder):
    """Starts are slow, so the second one also shows that Deskhand bears an outage of Redis."""
    folder, port = migrated_folder(), servers.free_port()
    with deskhand(folder, DESKHAND_API_KEY="key") as first:
        path = send(first, "Order 123 hasn't arrived.")
        before = answered(first, path)
        os.killpg(first.process.pid, signal.SIGINT)
        assert first.process.wait(30) == 0
        with pytest.raises(ProcessLookupError):
            os.killpg(first.process.pid, 0)
        assert "Traceback" not in first.printed
    redis_url = f"redis://127.0.0.1:{port}/0"
    with deskhand(folder, DESKHAND_API_KEY="key", REDIS_URL=redis_url) as second:
        assert (api(second, path), second.password) == (before, first.password)
        assert_a_message_sent_while_redis_is_down_is_answered_when_it_returns(second, port)

    # Checked here, where a database is ready: a command prints UTF-8 in an ASCII locale too.
    result = manage(folder / "data", "ask", "我的订单123还没到", PYTHONIOENCODING="ascii")
    assert "订单 123" in result.stdout


def assert_a_message_sent_while_redis_is_down_is_answered_when_it_returns(server, port):
    with servers.redis_server(port):
        answered(server, send(server, "Where is order 124?"))
    path = send(server, "Where is order 125?")
    with servers.redis_server(port):
        assert answered(server, path)["runs"][0]["outcome"] == "answered"


def test_a_worker_killed_in_mid_run_is_replaced_and_the_run_goes_on(migrated_folder, model):
    hang = Raw(chat("Too late.").body, drip_seconds=60)
    model.script(call("get_order", order_id="125"), hang, "It has not shipped yet.")
    settings = {"DESKHAND_PLAYBOOKS": "off", "DESKHAND_LEASE_SECONDS": "3"}
    with deskhand(
        migrated_folder(), DESKHAND_API_KEY="key", OPENAI_BASE_URL=model.url, **settings
    ) as server:
        background = server.child("--queues=background")
        os.kill(background, signal.SIGSTOP)  # or the parcel watch's tickets would use the script
        path = send(server, "Where is order 125?")
        eventually(lambda: len(model.requests) == 2)
        os.kill(server.child("--queues=chat"), signal.SIGKILL)
        messages = answered(server, path)["messages"]
        os.kill(background, signal.SIGKILL)
    assert [message["text"] for message in messages[1:]] == ["It has not shipped yet."]


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = manage(tmp_path, "serve", "--port", str(taken.getsockname()[1]))
    assert (result.returncode, "Pick another with --port" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DESKHAND_PROTOCOL", "smoke"),
        ("DESKHAND_MAX_STEPS", "many"),
        ("DESKHAND_MODEL_OPTIONS", "{"),
        ("DATABASE_URL", "mysql://db"),
        ("DESKHAND_TIME_ZONE", "Berlin"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, name, value):
    result = manage(tmp_path, "check_model", **{name: value})
    assert (result.returncode, result.stderr.startswith(f"Bad setting: {name}")) == (1, True)


def test_a_command_before_migrate_says_to_migrate(tmp_path):
    result = manage(tmp_path, "export_orders")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.splitlines() == [
        "Database error: no such table: orders_sitesettings",
        "After installing or upgrading, run migrate first.",
    ]
