"""Times the review pages, the inbox and the tickets over a scratch database full of runs.

    python -m benchmarks.review_pages [--runs 100000] [--plans]
    python -m benchmarks.review_pages --inbox 100000

The scratch database is a temporary file or, if DATABASE_URL names PostgreSQL, a new database on
that server. It is dropped afterwards, and the configured one is never opened. A few conversations
are really run, some with a scripted model, and then copied over the last 90 days. `--inbox`
copies that many conversations without their runs, which is quicker, and times only its own pages.
"""

# ruff: noqa: E402  (models can be imported only once Django is set up)
import argparse
import os
import random
import statistics
import sys
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from itertools import count
from tempfile import TemporaryDirectory

import django

os.environ.update(
    DJANGO_SETTINGS_MODULE="config.settings",
    DESKHAND_ENCODER="off",
    DESKHAND_PROTOCOL="tools",
    EMAIL_URL="memorymail://",
    **dict.fromkeys(["OPENAI_API_KEY", "OPENAI_BASE_URL", "REDIS_URL", "DESKHAND_TOOLS"], ""),
)
django.setup()

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection, transaction
from django.db.models import Model
from django.test import Client, override_settings
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from agent.channels.terminal import answer
from agent.demo.shop import load_demo_articles, load_demo_shop
from agent.models import ModelPrice, ProviderMessage, Run, Step, Verdict
from agent.review.dashboard.period import Period
from agent.review.teaching import topics
from agent.review.teaching.questions import unread_runs
from config.roles import MANAGER
from orders.models import Customer, Order
from tests.support.model import ScriptedModel, call
from tests.support.staff import hire
from tickets.conversations.services import start_conversation
from tickets.models import Article, Conversation, Message, Ticket

DAYS, REPEATS, TARGET_MILLISECONDS = 90, 5, 300
RATINGS = {"": 85, "good": 11, "bad": 4}
REVIEWED = 0.02
UNRESOLVED_DAYS = 3
CONVERSATIONS_A_CUSTOMER = 3
Citation = Run.articles_used.through
Link = Ticket.conversations.through

# How common it is, what the customer writes, and what a model says, if one decides.
TALKS = [
    (25, ["Where is order 124?"], []),
    (10, ["Order 123 hasn't arrived.", "Thanks"], []),
    (8, ["Where is order 127?", "And where is order 126?"], []),
    (8, ["Please cancel order 125", "no"], []),
    (20, ["What is your return policy?"], []),
    (4, ["Do you sell saddles for llamas?"], []),
    (5, ["I want to talk to a person"], []),
    (15, ["Where is order 125?"], [call("get_order", order_id="125"), "It is being prepared."]),
    (
        4,
        ["Where is order 128?"],
        [call("get_order", order_id="128"), "It cost $1.23.", "Order 128 is being prepared."],
    ),
    (1, ["Where is order 131?"], [call("get_order", order_id="131")] * 2),
]


@contextmanager
def scratch_database() -> Iterator[None]:
    with TemporaryDirectory(prefix="deskhand-benchmark-") as folder:
        name = f"deskhand_benchmark_{uuid.uuid4().hex[:8]}"
        is_a_file = connection.vendor == "sqlite"
        connection.settings_dict["TEST"]["NAME"] = f"{folder}/{name}" if is_a_file else name
        configured = connection.settings_dict["NAME"]
        connection.creation.create_test_db(verbosity=0, serialize=False)
        try:
            yield
        finally:
            connection.creation.destroy_test_db(configured, verbosity=0)


def really_run(texts: list[str], script: list[object]) -> Conversation:
    conversation = start_conversation("chat", "alex@demo.example")
    with closing(ScriptedModel()) as model:
        model.script(*script)
        url = model.url if script else ""
        with override_settings(OPENAI_BASE_URL=url, DESKHAND_PLAYBOOKS=not script):
            for text in texts:
                answer(conversation, text)
    kept = ("messages", "runs__steps__provider_message", "runs__articles_used")
    return Conversation.objects.prefetch_related(*kept).get(pk=conversation.pk)


class Copier:
    def __init__(self, staff: User, *, with_runs: bool) -> None:
        self.with_runs, self.order = with_runs, Order.objects.earliest("pk")
        self.staff, self.dice, self.ids = staff, random.Random(0), count(1_000_000)
        self.pending: dict[type[Model], list[Model]] = defaultdict(list)
        self.customers: list[Customer] = []
        self.copied = 0  # runs or, without them, conversations
        self.tickets: dict[uuid.UUID, list[Ticket]] = {}

    def fill(self, originals: list[Conversation], wanted: int) -> None:
        """Oldest first, as a shop's rows are."""
        start, weights = timezone.now() - timedelta(days=DAYS), [talk[0] for talk in TALKS]
        while self.copied < wanted:
            [original] = self.dice.choices(originals, weights)
            when = start + timedelta(days=DAYS) * self.copied / wanted
            self._conversation(original, when - original.created_at)
            if len(self.pending[Message]) >= 4000 or self.copied >= wanted:
                self._insert()

    def _conversation(self, original: Conversation, shift: timedelta) -> None:
        [rating] = self.dice.choices(list(RATINGS), list(RATINGS.values()))
        customer, order = self._customer(), str(self.dice.randrange(1000, 60_000))
        pk = self._copy(original, shift, id=self._uuid(), rating=rating, customer_id=customer.pk).pk
        messages = {
            each.pk: self._copy(each, shift, id=next(self.ids), conversation_id=pk).pk
            for each in original.messages.all()
        }
        if original.pk not in self.tickets:
            self.tickets[original.pk] = list(original.tickets.prefetch_related("history"))
        for ticket in self.tickets[original.pk]:
            self._ticket(ticket, shift, origin_id=pk, customer_id=customer.pk)
        if not self.with_runs:
            self.copied += 1
            return
        *_, last = original.runs.all()
        for run in original.runs.all():
            self._run(
                run,
                shift,
                conversation_id=pk,
                message_id=messages[run.message_id],
                reply_id=messages[run.reply_id],
                order_key=run.order_key and order,
                rating=rating if run == last else "",
            )

    def _ticket(self, original: Ticket, shift: timedelta, **changes: object) -> None:
        if -shift > timedelta(days=UNRESOLVED_DAYS):
            changes |= {"status": Ticket.Status.RESOLVED, "due_at": None}
        pk = self._copy(original, shift, id=next(self.ids), order_id=None, **changes).pk
        self.pending[Link].append(Link(ticket_id=pk, conversation_id=changes["origin_id"]))
        for event in original.history.all():
            self._copy(event, shift, id=next(self.ids), ticket_id=pk)

    def _run(self, original: Run, shift: timedelta, **changes: object) -> None:
        run = self._copy(original, shift, id=self._uuid(), **changes)
        self.copied += 1
        for step in original.steps.all():
            pk = self._copy(step, shift, id=next(self.ids), run_id=run.pk).pk
            if raw := getattr(step, "provider_message", None):
                self._copy(raw, shift, id=None, step_id=pk)
        for article in original.articles_used.all():
            self.pending[Citation].append(Citation(run_id=run.pk, article_id=article.pk))
        if self.dice.random() < REVIEWED:
            self.pending[Verdict].append(Verdict(run_id=run.pk, grade="good", staff=self.staff))

    def _customer(self) -> Customer:
        if not self.customers or self.dice.random() < 1 / CONVERSATIONS_A_CUSTOMER:
            n = next(self.ids)
            self.customers.append(Customer(id=n, email=f"{n}@demo.example", name=f"Demo {n}"))
            self.pending[Customer].append(self.customers[-1])
            self._copy(self.order, timedelta(), id=n, number=str(n), key=str(n), customer_id=n)
        return self.dice.choice(self.customers)

    def _copy(self, row: Model, shift: timedelta, **changes: object) -> Model:
        values = {}
        for field in row._meta.concrete_fields:
            value = getattr(row, field.attname)
            is_a_time = value and field.get_internal_type() == "DateTimeField"
            values[field.attname] = value + shift if is_a_time else value
        self.pending[type(row)].append(copy := type(row)(**values | changes))
        return copy

    def _uuid(self) -> uuid.UUID:
        return uuid.UUID(int=self.dice.getrandbits(128), version=4)

    @transaction.atomic
    def _insert(self) -> None:
        for table, rows in self.pending.items():
            table.objects.bulk_create(rows, batch_size=1000)
        self.pending.clear()


def group_questions() -> None:
    """Does what the scheduled task would have, by words, and times a pass with nothing new."""
    with override_settings(DESKHAND_ENCODER=False):
        while unread_runs(timezone.now() - topics.KEPT_FOR, 1):
            topics.refresh()
        started = time.perf_counter()
        topics.refresh()
    took = (time.perf_counter() - started) * 1000
    print(f"{topics.open_questions(timezone.now() - topics.KEPT_FOR).count():,} open questions.")
    print(f"Looking for new ones takes {took:.0f} ms.")


def pages() -> dict[str, str]:
    queue = reverse("admin:agent_run_changelist")
    longest = Run.objects.filter(steps__index=3).latest("created_at")
    article = Article.objects.get(pk=Citation.objects.first().article_id)
    return {
        "queue": queue,
        "queue, page 40": f"{queue}?page=40",
        "queue, filtered": f"{queue}?concern=handed_off&decider=model",
        "queue, filtered to nothing": f"{queue}?route=change_address",
        "queue, searched": f"{queue}?q=llamas",
        "queue, searched in vain": f"{queue}?q=zeppelin",
        "reviewed": f"{queue}?view=reviewed",
        "all runs": f"{queue}?view=all",
        "all runs, filtered to nothing": f"{queue}?view=all&route=change_address",
        "all runs, searched": f"{queue}?view=all&q=order",
        "all runs, searched in vain": f"{queue}?view=all&q=zeppelin",
        "all runs, searched by customer": f"{queue}?view=all&q=Demo+1000",
        "an article's answers": f"{queue}?view=all&article={article.pk}",
        "trace": reverse("admin:agent_run_change", args=[longest.pk]),
        "dashboard, 90 days": f"{reverse('admin:agent_dashboard_changelist')}?days=90",
        "topics, 90 days": f"{reverse('admin:agent_topic_changelist')}?days=90",
    }


def inbox_pages() -> dict[str, str]:
    inbox = reverse("admin:tickets_conversation_changelist")
    tickets = reverse("admin:tickets_ticket_changelist")
    ticket = Ticket.objects.latest("pk")
    return {
        "inbox": inbox,
        "inbox, all": f"{inbox}?view=all",
        "inbox, all, page 40": f"{inbox}?view=all&page=40",
        "inbox, the sidebar's count": f"{inbox}waiting/",
        "inbox, a conversation": f"{inbox}{ticket.origin_id}/",
        "inbox, an idle poll": f"{inbox}{ticket.origin_id}/updates/?seen=999",
        "inbox, the ticket list": tickets,
        "inbox, a ticket": f"{tickets}{ticket.pk}/change/",
        "inbox, searched": f"{inbox}search/?q=order",
        "inbox, searched in vain": f"{inbox}search/?q=zeppelin",
        "inbox, searched with an accent": f"{inbox}search/?q=émile",
        "inbox, searched by customer": f"{inbox}search/?q={ticket.customer.email}",
        "inbox, searched by ticket": f"{inbox}search/?q={ticket}",
    }


def measure(client: Client, name: str, url: str, plans: bool) -> float:
    """The median, after one request that warms the caches."""
    with CaptureQueriesContext(connection) as captured:
        status = client.get(url).status_code
    queries = list(captured)
    if status not in (200, 204):
        sys.exit(f"{url} answered {status}.")
    times = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        client.get(url)
        times.append((time.perf_counter() - started) * 1000)
    print(f"{name:<32}{statistics.median(times):>6.0f} ms{len(queries):>5} queries")
    if plans:
        explain(max(queries, key=lambda query: float(query["time"])))
    return statistics.median(times)


def explain(query: dict[str, str]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"{connection.ops.explain_query_prefix()} {query['sql']}")
        print(f"    slowest query: {query['time']} s")
        print("\n".join(f"    {line[-1][:150]}" for line in cursor.fetchall()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=100_000)
    parser.add_argument("--plans", action="store_true", help="of each page's slowest query")
    parser.add_argument("--inbox", type=int, metavar="CONVERSATIONS")
    options = parser.parse_args()
    with scratch_database():
        load_demo_shop(timezone.now())
        load_demo_articles()
        ModelPrice.objects.create(model=settings.DESKHAND_MODEL, input=1, output=4)
        staff, client = hire("manager", MANAGER), Client(SERVER_NAME="localhost")
        client.force_login(staff)
        originals = [really_run(texts, script) for _, texts, script in TALKS]
        wanted = options.inbox or options.runs - Run.objects.count()
        Copier(staff, with_runs=not options.inbox).fill(originals, wanted)
        if not options.inbox:
            call_command("recount_dashboard")  # as its scheduled task would have
            group_questions()
            print(f"The dashboard counts {Period(DAYS).volume:,} conversations.")
        if connection.vendor == "postgresql":
            connection.cursor().execute("VACUUM ANALYZE")  # as autovacuum would have by now
        tables = (Run, Step, ProviderMessage, Message, Conversation, Ticket, Order)
        sizes = (f"{t.objects.count():,} {t._meta.verbose_name_plural}" for t in tables)
        print(f"{connection.vendor}: {', '.join(sizes)}")
        chosen = inbox_pages() if options.inbox else pages() | inbox_pages()
        times = [measure(client, name, url, options.plans) for name, url in chosen.items()]
    if max(times) > TARGET_MILLISECONDS:
        sys.exit(f"A page took more than {TARGET_MILLISECONDS} ms.")


if __name__ == "__main__":
    main()
