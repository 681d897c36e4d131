"""Draws the panel, looks up an order, and takes staff from a change's form to its result."""

import uuid
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.exceptions import BadRequest, ValidationError
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET, require_http_methods
from django_htmx.http import retarget, trigger_client_event

from config.lib.admin import require, requires
from orders.models import Order, OrderChange, ShopPolicy
from orders.numbers import order_key, without_label
from tickets import approvals
from tickets.conversations import card_numbers
from tickets.conversations.services import UNSTORABLE
from tickets.customer_panel import staff_changes
from tickets.customer_panel.contact import Contact
from tickets.customer_panel.forms import FORMS, ChangeForm
from tickets.customer_panel.panel import CustomerPanel, cards_of
from tickets.inbox.views import staff_of
from tickets.models import Conversation, Ticket

LONGEST_NUMBER = 100
ORDER_CHANGED = (
    "Nothing was done, because the order has changed since this form was shown. "
    "This is how it stands now."
)
NONE_LEFT = "Each item is already in a return, was refunded, or has not been delivered yet."
TERMS_CHANGED = (
    "Nothing was done, because a price, a rule or a warning has changed. Check it again."
)


class ConfirmationForm(forms.Form):
    """Asks for what the review calls for: a reason for an exception, or that money is collected."""

    def __init__(self, review: staff_changes.Review, data: Any = None) -> None:
        super().__init__(data, auto_id="change-%s", label_suffix="")
        if review.broken_rules:
            self.fields["exception_reason"] = forms.CharField(
                label="Your reason for the exception (it is not sent to the customer)",
                max_length=500,
                error_messages={"required": "Give a reason for the exception."},
            )
        if review.collection:
            self.fields["collected"] = forms.BooleanField(
                label=review.collection,
                error_messages={"required": "Collect the money first, and then tick this."},
            )


@require_GET
def panel(request: HttpRequest) -> HttpResponse:
    context = {"customer_panel": CustomerPanel(_contact(request, "view"))}
    return render(request, "staff/customer/records.html", context)


@require_GET
@requires("orders.view_order")
def find_order(request: HttpRequest) -> HttpResponse:
    contact = _contact(request, "view")
    number = UNSTORABLE.sub("", request.GET.get("number", "")).strip()[:LONGEST_NUMBER]
    keys = (order_key(number), order_key(without_label(number)))
    found = cards_of(Order.objects.filter(key__in=keys))
    card = min(found, key=lambda each: keys.index(each.order.key), default=None)
    doubt = contact.doubt_about(card.order) if card else ""
    context = {"contact": contact, "number": number, "card": card, "doubt": doubt}
    return render(request, "staff/customer/found.html", context)


@require_http_methods(["GET", "POST"])
@requires("orders.view_order", "orders.change_orderchange")
def change_order(request: HttpRequest, pk: int, kind: str) -> HttpResponse:
    """Shows a change's form on a GET. A POST's `step` is `back`, `review` or `make`."""
    if kind not in FORMS:
        raise Http404
    contact, order = _contact(request, "change"), get_object_or_404(Order, pk=pk)
    dialog = Dialog(request, contact, FORMS[kind])
    if request.method == "GET":
        return dialog.start(order)
    if request.POST.get("step") != "make":
        return dialog.go_on(order)
    with transaction.atomic():
        return dialog.go_on(staff_changes.lock(contact, pk))


class Dialog:
    """One change's steps. Its `key` becomes the change's id, so that it is made only once."""

    def __init__(self, request: HttpRequest, contact: Contact, form: type[ChangeForm]) -> None:
        self.request, self.contact, self.form_class = request, contact, form
        self.staff: User = staff_of(request)
        self.key = uuid.uuid4()
        if request.method == "POST":
            self.key = _cleaned(forms.UUIDField(), request.POST.get("key"))

    def start(self, order: Order, refusal: str = "") -> HttpResponse:
        form = self.form_class(order)
        blank = self._signed(form.kind.build(order))
        # Which units are left, and when each came, is known only once items are chosen.
        is_offered = form.suits(order, ShopPolicy.current())
        depends_on_items = form.kind.is_after_delivery and is_offered and form.rows
        if not depends_on_items and (fact := staff_changes.obstacle(blank)):
            return self._show("step", order, refusal=f"{refusal} {fact}".strip())
        if depends_on_items and not any(row.fields for row in form.rows):
            return self._show("step", order, refusal=f"{refusal} {NONE_LEFT}".strip())
        if form.asks_nothing:
            return self._confirm(form, staff_changes.Review(self.contact, blank), refusal=refusal)
        return self._show("form", order, form=form, refusal=refusal)

    def go_on(self, order: Order) -> HttpResponse:
        posted = self.request.POST
        if made := OrderChange.objects.filter(pk=self.key).first():
            if (made.order_id, made.made_by_id) != (order.pk, self.staff.pk):
                raise BadRequest("That key belongs to another change.")
            return self._done(made)  # a double click gets the first click's answer
        if posted.get("order_version") != staff_changes.version_of(order):
            return self.start(order, ORDER_CHANGED)
        form = self.form_class(order, posted)
        if not form.is_valid() or posted.get("step") == "back":
            return self._show("form", order, form=form)
        change = self._signed(form.build())
        if fact := staff_changes.obstacle(change):
            return self._show("form" if form.fields else "step", order, form=form, refusal=fact)
        review = staff_changes.Review(self.contact, change)
        if posted.get("step") != "make":
            return self._confirm(form, review)
        if posted.get("review_version") != review.version:
            return self._confirm(form, review, refusal=TERMS_CHANGED)
        if not (answers := ConfirmationForm(review, posted)).is_valid():
            return self._confirm(form, review, answers)
        reason = answers.cleaned_data.get("exception_reason", "")
        change.exception_reason = card_numbers.mask(reason, order.customer_id)
        staff_changes.make(self.contact, change, self.staff)
        return self._done(change)

    def _signed(self, change: OrderChange) -> OrderChange:
        change.pk, change.made_by = self.key, self.staff
        return change

    def _confirm(
        self,
        form: ChangeForm,
        review: staff_changes.Review,
        answers: ConfirmationForm | None = None,
        refusal: str = "",
    ) -> HttpResponse:
        answers = answers or ConfirmationForm(review)
        return self._show(
            "confirm", form.order, form=form, review=review, answers=answers, refusal=refusal
        )

    def _done(self, change: OrderChange) -> HttpResponse:
        task = approvals.ticket_of(change)
        response = self._show(
            "done", change.its_order, result=staff_changes.result(change), task=task
        )
        return trigger_client_event(trigger_client_event(response, "acted"), "order-changed")

    def _show(self, step: str, order: Order, **context: Any) -> HttpResponse:
        context |= {
            "title": self.form_class.title.format(order=order.number),
            "url": self.request.get_full_path(),
            "key": self.key,
            "order_version": staff_changes.version_of(order),
        }
        has_errors = any(context[name].errors for name in ("form", "answers") if name in context)
        status = 422 if has_errors or context.get("refusal") else 200
        response = render(self.request, f"staff/customer/{step}.html", context, status=status)
        # The form's own target is the place for a failed request's report, so it keeps its text.
        return retarget(response, "#change-step")


def _contact(request: HttpRequest, may: str) -> Contact:
    """Returns the conversation or ticket that the query string names, if the role allows it."""
    page = "ticket" if "ticket" in request.GET else "conversation"
    require(request.user.has_perm(f"tickets.{may}_{page}"))
    if page == "ticket":
        pk = _cleaned(forms.IntegerField(min_value=0, max_value=2**62), request.GET[page])
        return Contact.of_ticket(get_object_or_404(Ticket, pk=pk))
    pk = _cleaned(forms.UUIDField(), request.GET.get(page))
    return Contact(get_object_or_404(Conversation, pk=pk))


def _cleaned(field: forms.Field, text: str | None) -> Any:
    try:
        return field.clean(text)
    except ValidationError as fault:
        raise BadRequest(fault.messages[0]) from fault
