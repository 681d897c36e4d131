"""docker-compose.yml's own commands under a short round of faults, and the audit that judges it."""

import asyncio
import json
import signal
from collections import Counter, namedtuple
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.request import urlopen

import pytest

from benchmarks.faults.audit import Records, audit
from benchmarks.faults.stories import ASKS_TO_CANCEL, OPEN_QUESTION, REPORTS_A_STALL
from benchmarks.faults.strikes import Strikes
from benchmarks.faults.trial import Pace, Report, Trial
from benchmarks.stage.model import AILMENTS, Model
from benchmarks.stage.shop import LOGIN_SECRET, Customer, rows
from benchmarks.stage.widget import Chat, Traffic
from tests.support.deployment import DOTENV

BRISK = Pace(
    wave_seconds=1,
    longest_outage=1,
    sound_calls=16,
    hurries_mail=True,
    last_seconds=90,
    settings={
        "DESKHAND_LEASE_SECONDS": "3",
        "DESKHAND_DEADLINE_SECONDS": "8",
    },
)
MAY_MISS_IN_SO_SHORT_A_TRIAL = {
    "background worker killed",
    "Redis restarted",
    "Redis emptied",
    "PostgreSQL restarted",
}
DOCTORED_IN_THE_DATABASE = {
    "has no reply": "UPDATE tickets_message SET is_aside = is_aside OR author = 'agent'",
    "lost its cancellation": "UPDATE orders_order SET status = 'processing'",
    "lost its ticket": "DELETE FROM tickets_ticket_conversations",
    "a ticket too many": "UPDATE agent_step SET action = NULL",
    "not recorded as sent": "UPDATE tickets_mail SET done_at = NULL",
    "never dealt with": "INSERT INTO orders_event (kind, subject, created_at, due_at, attempts,"
    " error) VALUES ('', '', now(), now(), 0, '')",
}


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
        assert set(report.untested) <= MAY_MISS_IN_SO_SHORT_A_TRIAL, report
        assert checked.result().returncode == 0, checked.result().stderr
        assert json.load(urlopen(f"{shop.url}/readyz"))["ready"]

        assert asyncio.run(stop_the_worker_in_mid_run(shop)) == 0
        [run] = rows(shop, "SELECT id, outcome FROM agent_run ORDER BY created_at DESC LIMIT 1")
        assert run.outcome == "answered"

        for statement in DOCTORED_IN_THE_DATABASE.values():
            rows(shop, f"{statement} RETURNING id")
        found = str(audit(Records.read(shop, [], [], report.records.copies)))
        assert not [breach for breach in DOCTORED_IN_THE_DATABASE if breach not in found]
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


CHAT = row(id=1, owner_id=None, taken_over_at=0, needs_person=False, handoffs=0)
FIRST, SECOND = message(1, "customer", f"{ASKS_TO_CANCEL} 1"), message(2, "customer", "I meant 2")
REPLY = message(3, "agent")
RUN = row(
    id=1,
    conversation_id=1,
    message_id=2,
    reply_id=3,
    outcome="answered",
    stop="",
    read=f"{FIRST.text}\n{SECOND.text}",
)
TICKET = row(conversation_id=1, linked=[1])
CHANGE = row(origin=1, status="done", order_status="cancelled")
MAIL = row(id=1, to="a@shop.example", subject="Your code", attempts=1, done_at="noon")
SOUND = Records(
    accepted=["c1", "c2"],
    resumed_after=[18],
    copies=Counter([1]),
    conversations=[CHAT],
    messages=[FIRST, SECOND, REPLY],
    runs=[RUN],
    tickets=[TICKET],
    changes=[CHANGE],
    notices=[row(conversation_id=1, text="Our team has your message.")],
    mails=[MAIL],
    events=[],
)
STALLED = [FIRST._replace(text=REPORTS_A_STALL), SECOND, REPLY]
TAKEN_OVER = [CHAT._replace(owner_id=1, taken_over_at=2)]
DOCTORED = [
    ("stored 0 times", {"accepted": ["lost"]}),
    ("stored 2 times", {"messages": [FIRST, FIRST, SECOND, REPLY]}),
    ("no reply or handoff", {"messages": [FIRST, SECOND]}),
    ("Reply 4 is a second one", {"messages": [*SOUND.messages, message(4, "agent")]}),
    ("Staff's reply 5", {"messages": [FIRST, SECOND, message(4, "staff"), message(5, "staff")]}),
    ("after a takeover", {"conversations": TAKEN_OVER}),
    ("not from the run of the latest", {"runs": [RUN._replace(message_id=1)]}),
    ("passes over a message", {"runs": [RUN._replace(read="I meant 2")]}),
    ("never ended", {"runs": [RUN._replace(outcome="running")]}),
    ("with no ticket", {"runs": [RUN._replace(outcome="handed_off")], "tickets": []}),
    ("never dealt with", {"events": [row(kind="ticket_opened", subject="1")]}),
    ("lost its cancellation", {"changes": []}),
    ("lost its cancellation", {"changes": [CHANGE._replace(status="stopped")]}),
    ("lost its cancellation", {"changes": [CHANGE._replace(order_status="processing")]}),
    ("lost its ticket", {"tickets": []}),
    ("lost its ticket", {"messages": STALLED, "tickets": [TICKET._replace(linked=[])]}),
    ("a ticket too many", {"tickets": [TICKET, TICKET._replace(linked=[])]}),
    ("The change", {"changes": SOUND.changes * 2}),
    ("The notice", {"notices": SOUND.notices * 2}),
    ("The mail", {"mails": [MAIL, MAIL._replace(id=2)]}),
    ("never arrived", {"copies": Counter()}),
    ("not recorded as sent", {"mails": [MAIL._replace(done_at=None)]}),
    ("Mail 1 arrived more often", {"copies": Counter([1, 1])}),
    ("Mail 2 arrived more often", {"copies": Counter([1, 2])}),
    ("waited 31 s", {"resumed_after": [18, 31]}),
    ("Only 0 of 1", {"conversations": [CHAT._replace(needs_person=True)]}),
]


def test_the_audit_passes_sound_records():
    assert audit(SOUND) == []
    assert audit(replace(SOUND, conversations=TAKEN_OVER, messages=[FIRST, SECOND])) == []


def test_the_audit_allows_for_a_handoff_and_for_a_mail_that_was_tried_again():
    handed_off = replace(SOUND, conversations=[CHAT._replace(needs_person=True, handoffs=1)])
    for tickets in ([], [TICKET, TICKET]):
        breaches = audit(replace(handed_off, changes=[], tickets=tickets))
        assert breaches == ["Only 0 of 1 conversations were answered."]
    assert audit(replace(SOUND, mails=[MAIL._replace(attempts=2)], copies=Counter([1, 1]))) == []


@pytest.mark.parametrize(("breach", "doctored"), DOCTORED)
def test_the_audit_finds_what_was_doctored(breach, doctored):
    assert breach in "\n".join(audit(replace(SOUND, **doctored)))


def test_the_report_names_what_went_untested():
    strikes = Strikes(None, None, 0)
    strikes.runs_hit.update({"chat worker killed": 0, "Redis emptied": 2})
    records = replace(SOUND, resumed_after=[], notices=[])
    report = Report(records, strikes, Counter(set(AILMENTS) - {"hang"}), Counter(), [])
    assert report.untested == ["chat worker killed", "tasks delivered twice", "hang", "notices"]
    assert "within" not in str(report)
