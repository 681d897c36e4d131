import json
from ipaddress import ip_network

import pytest
from django.db import connection
from django.test import override_settings
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from agent.deciders.model.client import configured_model
from agent.demo.history import OFFLINE_SETTINGS
from agent.evaluation import scratch
from agent.models import Run
from agent.runtime import runner
from agent.setup.connections import checks, status
from config.lib import hosts
from orders.models import SiteSettings
from tests.support import model as scripted
from tests.support.full_shop import everything_stored
from tests.support.model import Raw, call
from tests.support.shop import ALEX, Chat
from tests.support.staff import hire, logged_in

KEY = "sk-typed-on-the-page"
LOOK_UP = call("get_order", order_id="123")


@pytest.fixture
def server(model, settings, monkeypatch):
    """The scripted model, which the environment does not name. It keeps each request's headers."""
    settings.OPENAI_BASE_URL, model.headers = "", []
    answer = scripted.Handler.do_POST

    def note(handler):
        model.headers.append(handler.headers)
        answer(handler)

    monkeypatch.setattr(scripted.Handler, "do_POST", note)
    return model


@pytest.fixture
def save(press, server):
    usual = {"model_address": server.url, "model_name": "house-model"}
    return lambda **fields: press("model", **usual | fields)


@pytest.fixture
def saved(save, server):
    server.script(LOOK_UP)
    return save(model_key=KEY)


def test_a_saved_model_answers_the_next_turn_for_one_query(shop, saved, server, monkeypatch):
    assert "house-model answers and can call tools" in saved
    assert status.model().state == "works"
    server.script("Gladly, ask away.")
    work, counted = runner.work, CaptureQueriesContext(connection)

    def counting(*arguments):
        with counted:
            work(*arguments)

    monkeypatch.setattr(runner, "work", counting)
    assert Chat(ALEX).say("May I ask you something odd?")["reply"] == "Gladly, ask away."
    assert Run.objects.get().model == "house-model"
    assert server.headers[-1]["Authorization"] == f"Bearer {KEY}"
    assert sum("orders_sitesettings" in query["sql"] for query in counted) == 1


def test_the_key_is_nowhere_to_be_read(saved, save, activity):
    refused = save(model_key="sk-another", model_name="")
    assert "type the key again" in refused
    assert "sk-another" not in refused
    assert KEY not in saved + refused + str(everything_stored())
    assert activity() == ["Changed api key, address, model name."]


def test_the_key_stays_with_its_address(saved, save, server, press):
    server.script(LOOK_UP, LOOK_UP)
    save(model_protocol="tools")
    assert server.headers[-1]["Authorization"] == f"Bearer {KEY}"
    assert "The address has changed" in save(model_address=f"{server.url}/other")
    assert configured_model().base_url == server.url
    save(model_address=f"{server.url}/other", model_forget="on")
    assert KEY not in str(server.headers[-1])
    press("model", "remove")
    assert (configured_model(), status.model().state) == (None, "unset")


def test_the_protocol_is_found_unless_it_was_chosen(save, server):
    server.script("In words.", Raw({}, 404), LOOK_UP)
    assert "with the protocol schema" in save()
    assert (configured_model().protocol, configured_model().checks_claims) == ("schema", False)
    assert status.model().state == "works"
    server.script(Raw({}, 404), LOOK_UP)
    assert "Choose tools as the protocol" in save(model_protocol="responses")
    assert status.model().state == "failing"


@pytest.mark.parametrize(
    ("reply", "times", "advice"),
    [
        (Raw({"error": {"message": "INSIDE"}}, 401), 1, "Check the key on the Model page"),
        (Raw(b"INSIDE", 404), 4, "usually ends in /v1"),
        (Raw({"error": "model INSIDE"}, 404), 1, "no such model"),
        (Raw(b"INSIDE", 307, {"Location": "/v1/elsewhere"}), 1, "redirect"),
        (call("INSIDE", order_id="INSIDE"), 4, "called something else"),
    ],
)
def test_a_failed_test_gives_advice_and_never_quotes_the_server(save, server, reply, times, advice):
    server.script(*[reply] * times)
    page = save()
    assert advice in page
    assert not [word for word in ("INSIDE", "OPENAI_", "DESKHAND_") if word in page]


def test_a_slow_server_ends_the_test(save, server, monkeypatch, saved):
    monkeypatch.setattr(checks, "MODEL_SECONDS", 0.2)
    server.script(Raw({}, drip_seconds=0.6))
    assert "did not answer in time" in save()


def test_the_environment_wins_with_nothing_of_the_pages(saved, save, server, settings, press):
    settings.OPENAI_BASE_URL = f"{server.url}/environment"
    assert configured_model().api_key != KEY
    assert configured_model().name == settings.DESKHAND_MODEL
    page = save(model_name="other")
    assert "<code>OPENAI_BASE_URL</code>" in page
    assert 'name="model_address"' not in page
    assert SiteSettings.current().model_name == "house-model"

    settings.OPENAI_BASE_URL, settings.OPENAI_API_KEY = "", "sk-environment"
    assert configured_model().base_url != server.url

    settings.OPENAI_API_KEY, settings.GIVEN_VARIABLES = "", {"DESKHAND_MODEL"}
    assert (configured_model().name, configured_model().api_key) == (settings.DESKHAND_MODEL, KEY)
    page = press("model", None)
    assert "<code>DESKHAND_MODEL</code>" in page
    assert 'name="model_name"' not in page


def test_the_librarys_own_variables_do_not_go_to_a_saved_address(save, server, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: ambient\nX-Key: ambient")
    server.script(LOOK_UP)
    save(model_key="sk-its-own")
    assert "ambient" not in str(server.headers[0])


def test_only_those_who_ask_get_the_saved_model(saved, tmp_path):
    with override_settings(**OFFLINE_SETTINGS):
        assert configured_model() is None
    assert KEY not in str(scratch._environment(tmp_path, None))
    handed_in = scratch._environment(tmp_path, model := configured_model())
    with override_settings(**json.loads(handed_in["DESKHAND_SCRATCH_SETTINGS"])):
        SiteSettings.objects.all().delete()
        assert configured_model() == model


def test_a_lost_encryption_key_asks_for_the_key_again(saved, save, server, settings):
    settings.DESKHAND_ENCRYPTION_KEYS = ["another key, of thirty-two characters or more"]
    assert "Type the key again on the Model page" in save()
    assert len(server.requests) == 1
    server.script(LOOK_UP)
    assert "It works." in save(model_key=KEY)


def test_a_refused_host_is_neither_saved_nor_called(saved, save, press, monkeypatch):
    monkeypatch.setattr(hosts, "METADATA", [ip_network("127.0.0.1")])  # the test's own server
    assert "metadata service" in save(model_name="other")
    assert SiteSettings.current().model_name == "house-model"
    assert "metadata service" in press("model", "test")


def test_which_addresses_are_refused():
    refused = ["169.254.0.1", "fe80::1%lo", "::ffff:169.254.0.1", "64:ff9b::a9fe:1", "fd00:ec2::1"]
    assert all(map(hosts.is_refused, refused))
    assert not any(map(hosts.is_refused, ["127.0.0.1", "::1", "10.0.0.5", "192.168.1.9"]))


def test_addresses_are_tidied_or_refused(save, server):
    for end in ("?key=abc", "#top", "/a b"):
        assert "Nothing was saved" in save(model_address=server.url + end)
    for start in ("ftp://", "http://me:secret@", "http://["):
        assert "Nothing was saved" in save(model_address=server.url.replace("http://", start))
    server.script(LOOK_UP)
    save(model_address=f"{server.url.removeprefix('http://')}/chat/completions/")
    assert configured_model().base_url == server.url


def test_the_pages_are_for_managers(db, client):
    support = logged_in(hire("sam"))
    for name in ("shopbasics", "modelsettings", "mailsettings"):
        url = reverse(f"admin:agent_{name}_changelist")
        assert support.get(url).status_code == support.post(url).status_code == 403
        assert "login" in client.post(url).url
