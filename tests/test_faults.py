"""docker-compose.yml's own commands under a short round of faults, and the audit that judges it."""

import asyncio
import json
import signal
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.request import urlopen

import pytest

from benchmarks.faults.audit import Records, audit
from benchmarks.faults.stories import OPEN_QUESTION
from benchmarks.faults.trial import Pace, Trial
from benchmarks.stage.model import AILMENTS, Model
from benchmarks.stage.shop import LOGIN_SECRET, Customer, rows
from benchmarks.stage.widget import Chat, Traffic
from tests.support.deployment import DOTENV

BRISK = Pace(
    wave_seconds=1,
    longest_outage=1,
    sound_calls=16,
    mail_seconds=12,
    last_seconds=90,
    settings={
        "DESKHAND_LEASE_SECONDS": "3",
        "DESKHAND_DEADLINE_SECONDS": "8",
    },
)


def test_the_deployment_bears_faults_and_then_a_worker_drains(tmp_path):
    """One test, since most of its time goes on starting processes."""
    trial = Trial(20, seed=1, pace=BRISK)
    with trial.shop(tmp_path, durable=False) as shop, ThreadPoolExecutor() as meanwhile:
        checked = meanwhile.submit(
            shop.run, ["deskhand", "check", "--deploy", "--fail-level=WARNING"]
        )
        report = trial.run(shop)
        assert not report.breaches, report
        assert len(report.strikes.times) == len(report.strikes.kinds)
        assert report.strikes.resumed_after, "the killed worker held no chat"
        assert report.strikes.repeated
        assert all(report.model_calls[ailment] for ailment in AILMENTS)
        assert all([report.records.tickets, report.records.changes, report.records.mails])
        assert checked.result().returncode == 0, checked.result().stderr
        assert json.load(urlopen(f"{shop.url}/readyz"))["ready"]

        assert asyncio.run(stop_the_worker_in_mid_run(shop)) == 0
        [run] = rows(shop, "SELECT id, outcome FROM agent_run ORDER BY created_at DESC LIMIT 1")
        assert run.outcome == "answered"

        rows(shop, "UPDATE tickets_message SET is_aside = author = 'agent' RETURNING id")
        assert "has no reply" in str(audit(Records.read(shop, [], [])))
    assert str(run.id) in [line["run"] for line in shop.logged]
    assert not [secret for secret in [*DOTENV.values(), LOGIN_SECRET] if secret in shop.printed]


async def stop_the_worker_in_mid_run(shop):
    customer, worker = Customer(0), shop.containers["chat"].process
    async with Model().serving(shop.model_port) as model, asyncio.timeout(60):
        model.seconds = 0.5
        with Chat(shop.port, customer.number, Traffic()) as chat:
            await chat.open(customer.login)
            await chat.send(OPEN_QUESTION.format(customer.moving))
        while not model.calls:
            await asyncio.sleep(0.02)
        worker.send_signal(signal.SIGTERM)
        return await asyncio.to_thread(worker.wait, 30)


def row(**fields):
    return namedtuple("Row", fields)(**fields)


def message(number, author, text=""):
    fields = {"id": number, "sequence": number, "client_id": f"c{number}"}
    return row(**fields, conversation_id=1, author=author, text=text)


CHAT = row(id=1, owner_id=None, taken_over_at=0, needs_person=False)
FIRST, SECOND = message(1, "customer", "Order 1?"), message(2, "customer", "I meant 2")
REPLY = message(3, "agent")
RUN = row(
    id=1,
    conversation_id=1,
    message_id=2,
    reply_id=3,
    outcome="answered",
    stop="",
    read="Order 1?\nI meant 2",
)
SOUND = Records(
    accepted=["c1", "c2"],
    resumed_after=[18],
    conversations=[CHAT],
    messages=[FIRST, SECOND, REPLY],
    runs=[RUN],
    tickets=[row(order_id=1, origin_id=None, category="delivery", conversations=[])],
    changes=[row(order_id=1, kind="cancel")],
    refunds=[row(order_id=1)],
    mails=[row(to="a@shop.example", subject="Your code")],
)
TAKEN_OVER = [CHAT._replace(owner_id=1, taken_over_at=2)]
DOCTORED = {
    "stored 0 times": {"accepted": ["lost"]},
    "stored 2 times": {"messages": [FIRST, FIRST, SECOND, REPLY]},
    "no reply or handoff": {"messages": [FIRST, SECOND]},
    "Reply 4 is a second one": {"messages": [*SOUND.messages, message(4, "agent")]},
    "Staff's reply 5": {"messages": [FIRST, SECOND, message(4, "staff"), message(5, "staff")]},
    "after a takeover": {"conversations": TAKEN_OVER},
    "not from the run of the latest": {"runs": [RUN._replace(message_id=1)]},
    "passes over a message": {"runs": [RUN._replace(read="I meant 2")]},
    "never ended": {"runs": [RUN._replace(outcome="running")]},
    "with no ticket": {"runs": [RUN._replace(outcome="handed_off")]},
    "The ticket": {"tickets": SOUND.tickets * 2},
    "The change": {"changes": SOUND.changes * 2},
    "The refund": {"refunds": SOUND.refunds * 2},
    "The mail": {"mails": SOUND.mails * 2},
    "waited 31 s": {"resumed_after": [18, 31]},
    "Only 0 of 1": {"conversations": [CHAT._replace(needs_person=True)]},
}


def test_the_audit_passes_sound_records():
    assert audit(SOUND) == []
    assert audit(replace(SOUND, conversations=TAKEN_OVER, messages=[FIRST, SECOND])) == []


@pytest.mark.parametrize("breach", DOCTORED)
def test_the_audit_finds_what_was_doctored(breach):
    assert breach in "\n".join(audit(replace(SOUND, **DOCTORED[breach])))
