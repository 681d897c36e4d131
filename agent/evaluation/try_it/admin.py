"""The Try it page, which chooses a customer, and the page of each trial."""

from uuid import UUID

from django.contrib import admin
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.utils import timezone

from agent.channels.widget.pages import page as chat_page
from agent.deciders.model.client import configured_model
from agent.evaluation.try_it import chat
from agent.models import Trial
from agent.runtime import budget
from config.lib.admin import Page, ReadOnlyAdmin, page_urls, render_page
from orders.models import Customer, Order, Skill
from orders.numbers import order_key
from tickets.conversations.services import UNSTORABLE
from tickets.inbox.views import staff_of

MOST_LISTED = 10


@admin.register(Trial)
class TrialAdmin(ReadOnlyAdmin):
    def get_urls(self) -> list[URLPattern]:
        """Leaves out the admin's usual pages, which would show any trial to any manager."""
        pages: list[Page] = [("", choose, "changelist"), ("<uuid:trial_id>/", trial_page, "chat")]
        endpoints = [
            path(f"<uuid:trial_id>/{name}", view, name=f"agent_trial_{name}")
            for name, view in chat.ENDPOINTS.items()
        ]
        return [*page_urls(self, pages, needs=["agent.view_trial"]), *endpoints]


def choose(request: HttpRequest) -> HttpResponseBase:
    """The search is sent by POST, so that an email address stays out of the logs."""
    if "customer" in request.POST:
        return redirect("admin:agent_trial_chat", _start(request).pk)
    query = UNSTORABLE.sub("", request.POST.get("q", "")).strip()[:200]
    own = Trial.objects.filter(staff=staff_of(request), sequence__gt=0).defer("rows")
    context = {
        "query": query,
        "drafts": _drafts(),
        "customers": _customers(query),
        "trials": own.select_related("customer").order_by("-created_at")[:MOST_LISTED],
    }
    return render_page(request, "try_it/choose.html", "Try it", context)


def trial_page(request: HttpRequest, trial_id: UUID) -> HttpResponseBase:
    trial = get_object_or_404(Trial.objects.defer("rows"), pk=trial_id, staff=request.user)
    orders = Order.objects.filter(customer=trial.customer_id).order_by("-placed_at", "-pk")
    return chat_page(
        request,
        "try_it/chat.html",
        trial=trial,
        token=chat.token_of(trial),
        orders=orders.values_list("number", flat=True)[:MOST_LISTED],
        drafts=_drafts(),
        model=configured_model(),
        is_budget_spent=budget.is_spent(),
    )


def _start(request: HttpRequest) -> Trial:
    """Returns an unused trial as that customer, so that a repeated click makes no second one."""
    customer, chosen = None, request.POST["customer"]
    if chosen:
        if not (chosen.isdecimal() and len(chosen) < 19):
            raise Http404
        customer = get_object_or_404(Customer.objects.exclude(email=""), pk=chosen)
    whose = {"staff": staff_of(request), "customer": customer}
    now = timezone.now()
    if unused := Trial.objects.filter(**whose, sequence=0).first():
        unused.finish(created_at=now)
    return unused or Trial.objects.create(**whose, due_at=None, done_at=now)


def _drafts() -> list[Skill]:
    return list(Skill.objects.exclude(draft=None).select_related("draft").defer("secrets"))


def _customers(query: str) -> list[Customer]:
    """Only a customer with an email address can sign in to a chat."""
    known = Customer.objects.exclude(email="").order_by("-pk")
    if not query:
        return list(known[:MOST_LISTED])
    exact = known.filter(email=query.lower()) or known.filter(orders__key=order_key(query))
    alike = known.filter(Q(name__icontains=query) | Q(email__icontains=query))
    return list(exact or alike[:MOST_LISTED])
