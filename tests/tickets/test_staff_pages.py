"""The staff area keeps what was typed, and shows what waits."""

from datetime import time
from decimal import Decimal

import pytest
from django.contrib.auth.models import Group, Permission
from django.core.exceptions import ValidationError

from orders.models import Customer, Order, OrderChange, ShopPolicy
from tests.support.automation import work_off
from tests.support.shop import ALEX, BLAKE, ask, talk
from tests.support.staff import hire, inbox_url, logged_in, open_ticket_form
from tickets.admin.settings import TimeOfDayField
from tickets.models import Message, Ticket

pytestmark = pytest.mark.usefixtures("shop", "clock")


@pytest.fixture(autouse=True)
def _quick_passwords(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def desk():
    return logged_in(hire("kim"))


@pytest.fixture
def ticket():
    ask("Order 123 hasn't arrived.")
    return Ticket.objects.get()


def test_sending_saves_the_fields_once(desk, ticket):
    submit = open_ticket_form(desk, ticket)
    for _double_click in range(2):
        submit(send="waiting", text="Which door?", priority=4, comment="Asked UPS")
    ticket.refresh_from_db()
    assert (ticket.status, ticket.priority) == ("waiting", 4)
    assert ticket.history.get(kind="commented").text == "Asked UPS"
    assert Message.objects.get(author="staff").text == "Which door?"


@pytest.mark.both_databases
def test_an_edit_sent_from_the_same_page_is_another_reply(desk, ticket):
    submit = open_ticket_form(desk, ticket)
    for text in ("One", "One", "Two"):
        submit(send="open", text=text, client_id="a\0")
    assert [each.text for each in ticket.messages.filter(author="staff")] == ["One", "Two"]


def test_what_was_written_for_one_customer_is_not_sent_to_another(desk):
    alex, blake = (Customer.objects.get(email=each) for each in (ALEX, BLAKE))
    ticket = Ticket.objects.create(issue="Rang us", customer=alex, draft="It is at Elm Street.")
    page = open_ticket_form(desk, ticket)(send="open", text=ticket.draft, customer=blake.pk)
    assert all(part in page.text for part in ("go to someone else", f"It goes to {BLAKE}"))
    assert not Message.objects.exists()
    submit = open_ticket_form(desk, ticket)
    url = submit(customer=blake.pk, text=ticket.draft, draft=ticket.draft, _continue="").url
    assert "Elm Street" not in desk.get(url).text
    submit(send="open", text="Hello Alex")  # from the page as it was before the change
    assert not Message.objects.exists()


def test_the_panel_shows_the_customer_who_reads_the_reply(desk, ticket):
    url = open_ticket_form(desk, ticket)(
        order="", customer=Customer.objects.get(email=BLAKE).pk, _continue=""
    ).url
    assert "Orders of Alex Demo" in desk.get(url).text


def test_saving_keeps_the_reply_unsent(desk, ticket):
    url = open_ticket_form(desk, ticket)(text="Half a thought", _continue="").url
    assert "Half a thought</textarea>" in desk.get(url).text
    assert not Message.objects.filter(author="staff").exists()


def test_a_refused_reply_saves_nothing_and_loses_nothing(desk, ticket):
    page = open_ticket_form(desk, ticket)(send="open", text="x" * 4001, priority=4, comment="Hm?")
    assert all(part in page.text for part in ("too long", "x" * 4001, "Hm?"))
    assert Ticket.objects.get().priority == Ticket.Priority.NORMAL


def test_a_tickets_customer_must_own_its_order(desk, ticket):
    page = open_ticket_form(desk, ticket)(customer=Customer.objects.get(email=BLAKE).pk)
    assert "belongs to Alex Demo" in page.text
    assert Ticket.objects.get().customer == ticket.order.customer


@pytest.mark.parametrize(
    ("chosen", "filed"),
    [({}, ("delivery", 3)), ({"priority": 2, "category": "other"}, ("other", 2))],
)
def test_triage_fills_in_only_what_staff_left_to_it(desk, chosen, filed):
    form = {"issue": "Order 131 is missing", "status": "open", "priority": "", "category": ""}
    desk.post("/admin/tickets/ticket/add/", form | chosen)
    work_off()
    assert Ticket.objects.values_list("category", "priority").get() == filed


def test_waiting_approvals_come_first_are_counted_and_take_a_double_click(desk):
    talk("Cancel order 125 | yes")
    done = OrderChange.objects.get()
    Order.objects.filter(number="125").update(status="processing")
    ShopPolicy.objects.update_or_create(pk=1, defaults={"approve_above": 1})
    talk("Cancel order 125 | yes")
    waiting = OrderChange.objects.get(status="requested")
    page = desk.get("/admin/orders/orderchange/")
    assert list(page.context["cl"].result_list) == [waiting, done]
    assert '<span id="approval-count">1</span>' in page.text
    assert "Cancellation of order 125" in desk.get(inbox_url("changelist") + "?view=approval").text

    url = inbox_url("decide", waiting.pk)
    clicks = [desk.post(url, {"decision": each}) for each in ("approve", "approve", "decline")]
    assert [click.status_code for click in clicks] == [200, 200, 422]


@pytest.mark.parametrize("role", ["Support", "Manager"])
def test_a_total_has_no_third_decimal(role):
    Order.objects.filter(number="125").update(total=Decimal(420))
    url = f"/admin/orders/order/{Order.objects.get(number='125').pk}/change/"
    page = logged_in(hire("kim", role)).get(url).text
    assert ("420.00" in page, "420.000" in page) == (True, False)


def test_opening_hours_name_their_zone_and_take_everyday_times(admin_client, settings):
    page = admin_client.get("/admin/tickets/desksettings/", follow=True).text
    assert f"time zone {settings.TIME_ZONE}" in page
    typed = {"9am": time(9), "5:30 P.M.": time(17, 30), "17.30": time(17, 30), "24:00": time()}
    assert {text: TimeOfDayField().clean(text) for text in typed} == typed
    with pytest.raises(ValidationError, match="such as"):
        TimeOfDayField().clean("13pm")


def test_a_forbidden_page_says_why_and_leads_back(desk):
    page = desk.get("/admin/auth/user/")
    assert (page.status_code, "Your role does not allow this" in page.text) == (403, True)


@pytest.mark.both_databases
@pytest.mark.parametrize("drops", ["groups", "is_active"])
def test_the_last_manager_cannot_step_down(drops):
    desk = logged_in(boss := hire("boss", "Manager"))
    form = {"username": "boss", "is_active": "on", "groups": boss.groups.get().pk}
    del form[drops]
    url = f"/admin/auth/user/{boss.pk}/change/"
    page = desk.post(url, form, follow=True).text
    assert ("nobody would be left" in page, "successfully" in page) == (True, False)
    hire("heir", "Manager")
    desk.post(url, form)
    assert desk.get(url).status_code != 200


def test_the_only_role_that_manages_staff_cannot_be_deleted():
    role = Group.objects.create(name="Owners")
    role.permissions.set(Permission.objects.all())
    logged_in(hire("boss", "Owners")).post(f"/admin/auth/group/{role.pk}/delete/", {"post": "yes"})
    assert Group.objects.filter(name="Owners").exists()
