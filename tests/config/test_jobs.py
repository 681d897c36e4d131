"""The job mechanism, the schedule that drives it, and the page of failed jobs."""

from datetime import timedelta

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission, User
from django.utils import timezone
from django.utils.module_loading import import_string

from agent.models import Trial
from config import failed_jobs, schedule, tasks
from config.lib import jobs
from config.roles import MANAGER
from orders.models import Event, Outage, Store, StoreSync, Watch, Webhook
from tests.support.races import together
from tests.support.staff import hire, logged_in
from tickets.mail import outbox
from tickets.models import IncomingMail, Mail

pytestmark = pytest.mark.django_db
PAGE = "/admin/orders/failedjob/"


@pytest.fixture
def sent(monkeypatch):
    functions = []
    monkeypatch.setattr(schedule.app, "send_task", lambda _, args, **__: functions.extend(args))
    return functions


@pytest.fixture
def manager():
    return logged_in(hire("manager", MANAGER))


def test_every_scheduled_function_exists_and_every_kind_of_job_has_one():
    assert all(callable(import_string(task.function)) for task in schedule.TASKS)
    handled = {task.job for task in schedule.TASKS if task.job} | {"orders.Watch"}
    assert handled == {kind._meta.label for kind in jobs.kinds().values()}


@pytest.mark.both_databases
def test_one_query_finds_the_kinds_that_are_due(sent, django_assert_num_queries):
    Webhook.objects.create(due_at=timezone.now() + timedelta(hours=1))
    with django_assert_num_queries(1):
        tasks.run("config.tasks.send_for_due_jobs")
    assert not sent
    outbox.queue("a@demo.example", "One", "")
    outbox.queue("b@demo.example", "Two", "")
    Store.objects.create(name="Main")
    tasks.send_for_due_jobs()
    assert sorted(sent) == [
        "orders.stores.sync.sync_orders",
        "orders.stores.sync.sync_products",
        "tickets.mail.outbox.deliver_due",
    ]
    for function in sent:
        tasks.run(function)
    sent.clear()
    tasks.send_for_due_jobs()
    assert not sent


def test_slow_work_takes_only_its_share_of_the_threads(monkeypatch, mailoutbox):
    running = []

    def slow_import():
        running.append(True)
        tasks.run("orders.importers.uploads.work")
        tasks.run("tickets.mail.outbox.deliver_due")

    monkeypatch.setattr("orders.importers.uploads.work", slow_import)
    outbox.queue("a@demo.example", "Hello", "")
    tasks.run("orders.importers.uploads.work")
    assert (len(running), len(mailoutbox)) == (2, 1)


def test_a_crash_is_recorded_without_its_message_and_holds_up_no_other_job():
    first, second = Webhook.objects.create(), Webhook.objects.create()
    jobs.run_due(Webhook.objects.all(), lambda job: int("alex") if job == first else job.finish())
    failed = Webhook.failed().get()
    assert (failed, failed.attempts, failed.state) == (first, 1, "Waiting")
    assert failed.error == "Deskhand failed with ValueError. Its log has the details."
    assert Webhook.objects.get(pk=second.pk).done_at


@pytest.mark.both_databases
@pytest.mark.django_db(transaction=True)
def test_atomic_jobs_run_once_and_in_order_under_several_workers():
    events = [Event.objects.create(kind="handed_back", subject=n) for n in range(20)]
    handled = []

    def handle(event):
        event.finish()
        handled.append(event.pk)

    together(*[lambda: jobs.run_due(Event.objects.all(), handle, atomic=True)] * 3)
    assert handled == [event.pk for event in events]


def test_an_atomic_jobs_writes_are_undone_when_it_fails():
    def handle(event):
        event.finish()
        Outage.report("Written", "by the handler")
        raise ValueError

    Event.objects.create(kind="handed_back", subject="7")
    jobs.run_due(Event.objects.all(), handle, atomic=True)
    assert (Outage.objects.count(), Event.failed().get().attempts) == (0, 1)


def test_a_sync_never_gives_up(clock):
    Store.objects.create(name="Main")
    for _death in range(10):
        assert StoreSync.objects.get().claim()
        clock(minutes=6)


def test_the_page_lists_failures_and_no_customers_details(manager):
    assert "No job is failing" in manager.get(PAGE).text
    outbox.queue("alex@demo.example", "Order 4815", "Your code is 162342.")
    Mail.objects.get().fail("The mail server refused the address <alex@demo.example>.")
    Watch.objects.create(key="1ZSECRET", due_at=None, attempts=5)
    Webhook.objects.create(event="fine")
    shown = manager.get(PAGE).text
    for expected in ("refused the address &lt;[address]&gt;.", "Failing", "Given up", "died"):
        assert expected in shown
    assert not any(word in shown for word in ["alex@", "Order 4815", "162342", "1ZSECRET"])
    assert "Outgoing webhook<" not in shown


def test_managers_can_be_shown_a_failure_of_every_kind(manager):
    user = User.objects.get(username="manager")
    for kind in jobs.kinds().values():
        assert user.has_perm(f"{kind._meta.app_label}.view_{kind._meta.model_name}"), kind
        link = failed_jobs.Row(kind(pk=kind().pk or 1)).link
        assert link == "" or link.startswith("/admin/")
    Trial.objects.create(staff=user, error="The trial broke")
    assert "The trial broke" in manager.get(PAGE).text


def test_try_again_restarts_a_job_that_gave_up_and_hurries_one_that_waits(manager):
    later = timezone.now() + timedelta(hours=6)
    waiting = Webhook.objects.create(error="Down", attempts=10, due_at=later)
    mail = IncomingMail.objects.create(error="Broken", attempts=5)
    mail.give_up()
    manager.post(PAGE, {"kind": "incoming_mail", "job": mail.pk})
    manager.post(PAGE, {"kind": "outgoing_webhook"})
    mail.refresh_from_db()
    waiting.refresh_from_db()
    assert (mail.set_aside, mail.claim(), LogEntry.objects.count()) == ("", True, 2)
    assert timezone.now() < waiting.due_at <= timezone.now() + jobs.LONGEST_ATTEMPT
    assert waiting.attempts == 0


def test_a_mail_whose_text_was_erased_is_not_sent_again(manager):
    outbox.queue("alex@demo.example", "Hello", "Hello")
    Mail.objects.get().give_up(error="Refused")
    shown = manager.post(PAGE, {"kind": "outgoing_mail"}, follow=True).text
    assert Mail.objects.get().state == "Given up"
    assert "Its text was erased" in shown


@pytest.mark.parametrize(
    "form", [{}, {"kind": "event", "job": "x"}, {"kind": "outgoing_mail", "job": "x"}]
)
def test_a_bad_form_is_not_found(manager, form):
    assert manager.post(PAGE, form).status_code == 404


def test_the_page_follows_the_permissions_on_each_kind():
    Watch.objects.create(key="1", error="Refused by EasyPost", due_at=None)
    Webhook.objects.create(error="Receiver down")
    client = logged_in(support := hire("support"))
    assert client.get(PAGE).status_code == 403
    support.user_permissions.add(Permission.objects.get(codename="view_failedjob"))
    shown = client.get(PAGE).text
    assert "Refused by EasyPost" in shown
    assert "Receiver down" not in shown
    assert "Try again" not in shown
    assert client.post(PAGE, {"kind": "followed_parcel"}).status_code == 403
    outage = Outage.objects.create(source="Mailbox")
    assert client.get(f"{PAGE}{outage.pk}/change/").status_code == 404
