import json
import logging
import sys

import pytest
from prometheus_client.parser import text_string_to_metric_families

from agent.models import Run
from agent.runtime import watchdog
from config.lib import jobs, logs
from orders.models import Outage
from tests.support.automation import work_off
from tests.support.servers import ROOT
from tests.support.shop import Chat, ask
from tickets.mail import outbox

pytestmark = pytest.mark.usefixtures("shop", "clock")


@pytest.mark.both_databases
def test_readiness_goes_by_the_oldest_waiting_run(client, clock):
    Chat().write("Hello")
    clock(seconds=20)
    assert client.get("/readyz").status_code == 200
    clock(seconds=1)
    late = client.get("/readyz")
    assert (late.status_code, late.json()["oldest_waiting_run_seconds"]["chat"]) == (503, 21)
    work_off()
    assert client.get("/readyz").status_code == 200


@pytest.mark.parametrize("way_back", ["a worker answers", "five minutes pass"])
def test_readiness_fails_though_the_watchdog_hands_off_what_waited(client, clock, way_back):
    Chat().write("Hello")
    clock(seconds=21)
    watchdog.rescue(conversation=Run.objects.get().conversation_id)
    Chat().write("Anybody there?")
    late = client.get("/readyz")
    assert (late.status_code, late.json()["oldest_waiting_run_seconds"]["chat"]) == (503, 0)
    if way_back == "a worker answers":
        work_off()
    else:
        Run.objects.filter(outcome="running").delete()
        clock(minutes=5)
    assert client.get("/readyz").status_code == 200


@pytest.mark.parametrize(
    ("key", "sent"),
    [("", "Bearer "), ("right", "Bearer é"), ("right", ""), ("right", "Bearer api")],
)
def test_metrics_are_closed_without_their_key(client, settings, key, sent):
    settings.DESKHAND_METRICS_KEY, settings.DESKHAND_API_KEY = key, "api"
    assert client.get("/metrics", headers={"Authorization": sent}).status_code == 401


def test_metrics_give_the_state_of_the_desk(client, settings):
    settings.DESKHAND_METRICS_KEY = "right"
    ask("I want a person")
    Outage.report('The "main"\nstore', "Refused")
    outbox.queue("a@demo.example", "Your code", "123456")
    page = client.get("/metrics", headers={"Authorization": "Bearer right"}).text
    samples = {
        (sample.name.removeprefix("deskhand_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(page)
        for sample in family.samples
    }
    assert samples["recent_runs", "handed_off"] == samples["tickets", "unresolved"] == 1
    assert samples["waiting_conversations", "person"] == samples["outage", 'The "main"\nstore'] == 1
    assert samples["recent_runs", "answered"] == samples["tickets", "overdue"] == 0
    assert samples["waiting_errands", "outgoing_mail"] == 1


def test_every_kind_of_job_has_a_documented_label():
    manual = (ROOT / "docs/deployment.md").read_text()
    assert not [kind for kind in jobs.kinds() if f"`{kind}`" not in manual]


def test_a_log_line_names_its_run_and_holds_no_secret(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    logs._secrets.cache_clear()
    try:
        raise OSError("redis://:hunter2@redis/0 refused sk-very-secret")
    except OSError:
        record = logging.makeLogRecord({"msg": "Two\nlines", "exc_info": sys.exc_info()})
    token = logs.run_id.set("abc")
    lines = [formatter.format(record) for formatter in (logs.JsonFormatter(), logs.TextFormatter())]
    logs.run_id.reset(token)
    assert (json.loads(lines[0])["run"], "\n" in lines[0]) == ("abc", False)
    assert all("redis://:[hidden]@redis/0 refused [hidden]" in line for line in lines)


def test_a_providers_key_and_a_mailboxs_password_are_hidden_too(monkeypatch):
    options = {"MAILGUN_API_KEY": "mailgun-1234", "SES": {"aws_secret_access_key": "amazon-5678"}}
    monkeypatch.setenv("DESKHAND_MAIL_OPTIONS", json.dumps(options))
    logs._secrets.cache_clear()
    record = logging.makeLogRecord({"msg": "mailgun-1234 amazon-5678 imap://me@shop.example:pw@mx"})
    line = logs.TextFormatter().format(record)
    assert line.endswith(": [hidden] [hidden] imap://me@shop.example:[hidden]@mx")
