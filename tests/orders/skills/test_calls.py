import traceback
from base64 import b64encode

import pytest
from django.db import connection

from config.lib import http
from orders.models import Customer, Order, Skill
from orders.skills import answers, calls, files, secrets, versions
from orders.skills.definitions import Action
from tests.support.actions import GIFT_CARD, PAUSE

SAM = Customer(pk=1, email="sam@example.com")
KEY = "k3y/with+signs"


def send(version, customer=SAM, order=None, **inputs):
    return calls.call(version, inputs, customer=customer, order=order)


def test_an_input_stays_a_value_wherever_it_goes(system):
    text = 'é "x"&admin=1#?%2e {customer.email} {secret.x_key}'
    request = {
        "url": "/a/{text}/b?q={text}&fixed=1",
        "headers": {"X-Note": "{text}", "X-Key": KEY},
        "json": {"whole": "{text}", "inside": ["<{text}>"], "n": "{n}", "on": "{on}", "x": "{x}"},
    }
    inputs = {"text": "string", "n": "number", "on": "boolean", "x": {"required": False}}
    version = system.offer(PAUSE, request=request, inputs=inputs, confirm="Go on?")
    send(version, text=text, n="2.5", on="yes")
    encoded = "%C3%A9%20%22x%22%26admin%3D1%23%3F%252e%20%7Bcustomer.email%7D%20%7Bsecret.x_key%7D"
    [call] = system.calls
    assert call.path == f"/a/{encoded}/b?q={encoded}&fixed=1"
    assert call.headers["X-Note"].encode("latin-1").decode() == text
    assert system.bodies == [{"whole": text, "inside": [f"<{text}>"], "n": 2.5, "on": True}]


def test_a_line_break_cannot_add_a_header(system):
    version = system.offer(GIFT_CARD, request={"url": "/", "headers": {"X-Code": "{code}"}})
    send(version, code="a\r\nX-Admin: 1")
    assert system.calls[0].headers["X-Code"] == "a X-Admin: 1"
    assert "X-Admin" not in system.calls[0].headers


def test_an_input_cannot_alter_the_path(system):
    version = system.offer(GIFT_CARD)
    for code in (".", "..", "", " ", "a/b", "../admin", "/", "a\\b", "..;", "a\0", "x" * 501):
        with pytest.raises(calls.BadInput):
            send(version, code=code)
    assert not system.calls


def test_inputs_are_checked_against_their_types():
    rules = {
        "n": {"type": "integer", "minimum": 1, "maximum": 8, "required": False},
        "x": {"type": "number", "required": False},
        "day": {"type": "date", "required": False},
        "size": {"choices": ["S", "M"], "required": False},
    }
    action = Action(name="a", description="A", inputs=rules, request={"url": "http://127.0.0.1"})
    given = {"n": " 3 ", "x": 4.0, "day": "2030-01-02", "size": ""}
    assert repr(action.parse_inputs(given)) == "{'n': 3, 'x': 4, 'day': '2030-01-02'}"
    bad = {
        "n": [0, 9, 2.5, True, "two", [1]],
        "x": ["nan", "inf", 1e30, "1,5"],
        "day": ["01/02/2030", "2030-02-30", 0],
        "size": ["L"],
        "other": [1],
    }
    for name, value in ((key, each) for key in bad for each in bad[key]):
        with pytest.raises(ValueError, match=name):
            action.parse_inputs({name: value})


def test_records_fill_a_call_only_if_they_are_the_customers_own(system):
    url = "/o/{order.number}?by={customer.email}"
    version = system.offer(GIFT_CARD, request={"url": url}, inputs={})
    order = Order(number="SO-2026/42", customer=SAM)
    for customer in (None, Customer(pk=2, email="kim@example.com"), Customer(pk=1, email="")):
        with pytest.raises(calls.NotFilled):
            send(version, customer, order)
    send(version, SAM, order)
    assert [call.path for call in system.calls] == ["/o/SO-2026%2F42?by=sam%40example.com"]


def test_keys_in_a_request_are_moved_to_secrets_and_still_sent(system):
    request = {
        "url": "/?api_key=query-key&page=2",
        "headers": {"Authorization": f"Bearer {KEY}", "Accept": "text/json"},
        "json": {"auth": {"password": "body-key"}},
    }
    version = system.offer(PAUSE, request=request)
    assert system.offer(PAUSE, request=request) == version
    with connection.cursor() as cursor:
        cursor.execute("SELECT secrets FROM orders_skill")
        kept = f"{cursor.fetchall()} {version.definition} {files.write([versions.read(version)])}"
    kept += calls.preview(version, {"weeks": 1}, customer=SAM, order=None)
    assert not [key for key in (KEY, "query-key", "body-key") if key in kept]
    assert "text/json" in kept

    system.says = 200, {"echo": f"Bearer {KEY}", KEY: ["?k=k3y%2Fwith%2Bsigns"]}
    result = send(version, weeks=1)
    assert system.calls[0].headers["Authorization"] == f"Bearer {KEY}"
    assert system.calls[0].path == "/?api_key=query-key&page=2"
    assert system.bodies == [{"auth": {"password": "body-key"}}]
    assert result.answer == {"echo": "Bearer [secret]", "[secret]": ["?k=[secret]"]}


@pytest.mark.parametrize(
    ("url", "saved"),
    [
        ("/hooks/T0/q7GxK2mPz9LwRt4VbN8sYc1D", "/hooks/T0/{secret.path_key}"),
        ("/bot12:AAF-9c0d41e7b2a85f36c9d0/send", "/bot12:{secret.path_key}/send"),
        ("/run/0b1e6c52-7d3a-4f89-9a41-5c2e8d7f6a10", "/run/{secret.path_key}"),
        ("/run?code=9c0d41e7b2a85f36c9d0&v=2", "/run?code={secret.code}&v=2"),
        ("/run?9c0d41e7b2a85f36c9d0&v2", "/run?{secret.key}&v2"),
        ("/run?as=9c0d41e7b2a85f36c9d0.{weeks}", "/run?as={secret.as}.{weeks}"),
        ("/2024-10/pauseCustomerSubscriptionV2/get-my-box-by-id?fields=resumesOnDate", None),
    ],
)
def test_a_random_text_in_the_address_is_taken_for_a_key(system, url, saved):
    version = system.offer(PAUSE, request={"url": url})
    send(version, weeks=1)
    assert version.definition["request"]["url"] == system.url + (saved or url)
    assert system.calls[0].path == url.format(weeks=1)
    assert versions.save_draft(versions.read(version), None, is_from_operator=True) == version


def test_a_random_text_is_taken_for_a_key_in_any_header(system):
    key = "9c0d41e7b2a85f36c9d0"
    headers = {"User-Agent": f"Shop/1 {key}", "Cookie": f"a={{secret.user_agent}}; b={key}1"}
    version = system.offer(GIFT_CARD, request={"headers": headers})
    send(version, code="1")
    assert key not in str(version.definition)
    sent = system.calls[0].headers
    assert (sent["User-Agent"], sent["Cookie"]) == (f"Shop/1 {key}", f"a={key}; b={key}1")


def test_a_login_in_the_address_becomes_a_secret_header(system):
    system.url = system.url.replace("//", "//shop:p%40ssword@")
    version = system.offer(GIFT_CARD)
    send(version, code="1")
    assert "ssword" not in str(version.definition)
    login = b64encode(b"shop:p@ssword").decode()
    assert system.calls[0].headers["Authorization"] == f"Basic {login}"


def test_a_secret_goes_only_to_the_origin_that_it_was_entered_for(system):
    first = system.offer(GIFT_CARD, request={"headers": {"X-Key": KEY}})
    with type(system)() as elsewhere:
        moved = elsewhere.offer(GIFT_CARD, request={"headers": {"X-Key": "{secret.x_key}"}})
        assert secrets.missing(Skill.objects.get(), versions.read(moved)) == ["x_key"]
        with pytest.raises(calls.NotFilled, match="x_key is not set"):
            send(moved, code="1")
        assert not elsewhere.calls
    system.offer(GIFT_CARD, request={"headers": {"X-Key": "a-newer-one"}})
    send(first, code="1")
    assert system.calls[0].headers["X-Key"] == KEY


def test_an_address_from_the_browser_is_private_until_the_operator_allows_it(system, settings):
    version = system.offer(GIFT_CARD, is_from_operator=False)
    with pytest.raises(http.PrivateAddress):
        send(version, code="1")
    assert not system.calls
    settings.DESKHAND_PRIVATE_HOSTS = [system.url.removeprefix("http://")]
    assert send(version, code="1").ok


def test_time_and_size_are_limited_and_no_error_or_log_holds_a_secret(system, settings, caplog):
    caplog.set_level("DEBUG")
    version = system.offer(GIFT_CARD, request={"url": "/?token=" + "t0k3n" * 2}, inputs={})
    system.says = 200, "x" * calls.MAX_BYTES
    with pytest.raises(http.RemoteError, match="200,000 bytes") as too_large:
        send(version)
    system.fault, settings.DESKHAND_TOOL_SECONDS = "dripping body", 0.1
    with pytest.raises(http.RemoteError, match="No full answer") as too_slow:
        send(version)
    for error in (too_large.value, too_slow.value):
        assert "t0k3n" not in "".join(traceback.format_exception(error))
    assert "t0k3n" not in caplog.text


def test_show_picks_fields_through_objects_and_lists():
    body = b'{"plan": {"price": 25.50, "cost": 9}, "boxes": [{"on": true, "id": 1}], "x": null}'
    answer = answers.parse(body, [])
    assert answers.fields(answer, ["plan.price", "boxes.on", "absent"]) == {
        "plan.price": "25.50",
        "boxes.0.on": "true",
    }
    assert [*answers.fields(answer, [])] == ["plan.price", "plan.cost", "boxes.0.on", "boxes.0.id"]


def test_a_strange_answer_is_cut_to_the_limits():
    cut = answers.fields({"boxes": list(range(1000)), "sum": {"due": 5}}, [])
    assert (len(cut), [*map(answers.field_label, cut)][:2]) == (20, ["Sum due", "Boxes 1"])
    assert len(answers.fields({"a": "word " * 1000}, [])["a"]) <= 500
    assert answers.fields(answers.parse(b"[" * 100_000, []), []) == {}
    assert [*answers.fields(answers.parse(b"[" * 99 + b"]" * 99, []), []).values()] == ["…"]
    assert answers.parse(rb'{"a": "x\u0000\ud800"}', []) == {"a": "x?"}
