"""The health, readiness and metrics endpoints, for a load balancer, a monitor and Prometheus."""

import os
import tempfile
from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import Count, Sum
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from agent.channels.api import ShopKey
from agent.core.steps import Outcome
from agent.models import Run
from agent.runtime import runs, watchdog
from config.lib import jobs
from config.lib.shop_time import shop_time_exempt
from orders.models import Outage
from tickets.inbox.queues import needs_person
from tickets.models import Conversation, Ticket

NO_DATABASE = "The database does not answer."
LEAST_FREE_MEGABYTES = 16  # room for one upload
WINDOW = timedelta(minutes=5)
METRICS_KEY = ShopKey("DESKHAND_METRICS_KEY")


@shop_time_exempt
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return HttpResponse(NO_DATABASE, status=503, content_type="text/plain")
    return HttpResponse("ok", content_type="text/plain")


@shop_time_exempt
@never_cache
def readyz(request: HttpRequest) -> HttpResponse:
    """Report readiness by how long work has waited, since a live worker may be taking nothing."""
    if cause := _disk_fault():
        return JsonResponse({"ready": False, "cause": cause}, status=503)
    try:
        waits, gave_up = _longest_waits(), watchdog.last_chat_found_no_worker()
    except DatabaseError:
        return JsonResponse({"ready": False, "cause": NO_DATABASE}, status=503)
    answer = {"ready": True, "oldest_waiting_run_seconds": waits}
    if waits["chat"] <= settings.DESKHAND_WORKER_WAIT_SECONDS and not gave_up:
        return JsonResponse(answer)
    return JsonResponse({**answer, "ready": False, "cause": "No worker takes chats."}, status=503)


@shop_time_exempt
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not METRICS_KEY(request):
        refusal = "Send DESKHAND_METRICS_KEY as a bearer token. With none set, this is closed."
        return HttpResponse(refusal, status=401, content_type="text/plain")
    return HttpResponse(generate_latest(DatabaseMetrics()), content_type=CONTENT_TYPE_LATEST)


class DatabaseMetrics(Collector):
    """Reads the metrics from the database, so that any web process reports the whole desk."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        recent = Run.objects.filter(created_at__gte=timezone.now() - WINDOW).order_by()
        outcomes = dict(recent.values_list("outcome").annotate(Count("pk")))
        tokens = recent.aggregate(
            input=Sum("input_tokens", default=0), output=Sum("output_tokens", default=0)
        )
        tickets = {
            "unresolved": Ticket.objects.unresolved().count(),
            "overdue": Ticket.objects.filter(due_at__lt=timezone.now()).count(),
        }
        waiting_jobs = {name: kind.waiting().count() for name, kind in jobs.kinds().items()}
        waiting = {"person": Conversation.objects.filter(needs_person()).count()}
        failing = dict.fromkeys(Outage.objects.values_list("source", flat=True), 1)
        by_outcome = {outcome.value: outcomes.get(outcome, 0) for outcome in Outcome}
        yield _gauge("oldest_waiting_run_seconds", "With no worker", "queue", _longest_waits())
        yield _gauge("recent_runs", "Begun in the last 5 minutes", "outcome", by_outcome)
        yield _gauge("recent_tokens", "Of those runs", "direction", tokens)
        yield _gauge("waiting_conversations", "In the inbox's queue", "for", waiting)
        yield _gauge("tickets", "Tickets", "state", tickets)
        yield _gauge("waiting_errands", "Jobs that are not done", "kind", waiting_jobs)
        yield _gauge("outage", "1 while something outside is failing", "source", failing)


def _gauge(name: str, meaning: str, label: str, values: dict[str, int]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"deskhand_{name}", meaning, labels=[label])
    for kind, value in values.items():
        gauge.add_metric([kind], value)
    return gauge


def _disk_fault() -> str | None:
    for name in ("data", "temp"):
        try:
            disk = os.statvfs(settings.DATA_DIR if name == "data" else tempfile.gettempdir())
        except OSError:
            return f"The {name} folder cannot be used."
        has_no_inodes = disk.f_files and not disk.f_favail
        if has_no_inodes or disk.f_bavail * disk.f_frsize < LEAST_FREE_MEGABYTES * 2**20:
            return f"The disk of the {name} folder is full."
    return None


def _longest_waits() -> dict[str, int]:
    waiting = runs.unheld()
    return {
        "chat": runs.longest_wait(waiting.exclude(conversation=None)),
        "background": runs.longest_wait(waiting.filter(conversation=None)),
    }
