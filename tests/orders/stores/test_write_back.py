"""A customer hears that a store's order has changed only once the store has the change."""

import pytest
from django.urls import reverse

from agent.runtime import events, runner, runs
from orders.models import Order, OrderChange, Webhook, WriteBack
from orders.stores import write_back
from tests.orders.stores.acting import make_due, shopify_only, sync, woocommerce_only
from tests.orders.stores.fake_woocommerce import tracking
from tests.support.change_dialog import Dialog
from tests.support.shop import NOW, Chat
from tickets.models import Mail, Ticket

CANCEL = "Cancel order 1001"
MOVE = "Change the address of order 1001 to 22 New Street, Dayton, OH 45403"


@pytest.fixture(autouse=True)
def order(fake, store):
    fake.add(1001)
    store.set(writes_back=True)
    sync()


@pytest.fixture
def by_hand(store, order):
    store.set(writes_back=False)


def confirm(request):
    customer = Chat()
    customer.say(request)
    assert "is requested." in customer.say("yes")["reply"]
    return customer


def work(times=1):
    for _ in range(times):
        make_due(WriteBack)
        write_back.send_due()
    events.consume(NOW)
    for run in runs.unheld():
        runner.work(run.pk)


def news(customer):
    return [reply.text.replace("#", "") for reply in customer.replies[2:]]


def press(client, decision, **form):
    url = reverse("admin:orders_orderchange_change", args=[OrderChange.objects.get().pk])
    return client.post(url, {"decision": decision, **form}, follow=True).text


def told_to_staff():
    ticket = Ticket.objects.get()
    return [ticket.issue, *filter(None, ticket.history.values_list("text", flat=True))]


@pytest.mark.both_databases
def test_a_cancellation_is_requested_then_made_in_the_store_then_told(fake):
    customer = confirm(CANCEL)
    assert (fake.writes, Order.objects.get().status) == (0, "processing")
    assert "requested already" in Chat().say(CANCEL)["reply"]
    work(2)
    assert (fake.writes, fake.is_cancelled(1001)) == (1, True)
    assert news(customer) == ["Order 1001 is now cancelled."]
    assert Mail.objects.count() == 1
    assert "refund it" in Ticket.objects.get().issue


def test_a_change_by_staff_reaches_the_store_once_and_is_then_told(fake, admin_client):
    conversation = Chat().conversation
    dialog = Dialog(admin_client, conversation, "cancellation", Order.objects.get().number)
    for _click in range(2):
        assert "being sent to the store" in dialog.post("make").text
    work(2)
    assert (fake.writes, fake.is_cancelled(1001)) == (1, True)
    told = conversation.messages.get()
    assert ("is now cancelled" in told.text, told.staff.username) == (True, "admin")


def test_a_new_address_is_made_in_the_store_and_keeps_its_recipient(fake):
    customer = confirm(MOVE)
    work()
    sync()
    work()
    assert fake.street(1001) == "22 New Street"
    assert Order.objects.get().address_line == "Alex Demo, 22 New Street, Dayton, OH, 45403, US"
    assert "will now go to" in news(customer)[0]
    assert not Ticket.objects.exists()


@woocommerce_only
def test_staff_hear_when_a_new_address_changes_the_total(fake):
    fake.retaxed_total = "42.90"
    customer = confirm(MOVE)
    work()
    assert "will now go to" in news(customer)[0]
    assert "total from 40.00 to 42.90 USD" in Ticket.objects.get().issue


@woocommerce_only
def test_each_turn_of_a_change_is_announced_once(fake, settings):
    settings.DESKHAND_WEBHOOK_URL, fake.may_write = fake.url, False
    confirm(CANCEL)
    work(2)
    fake.cancel(1001)
    sync()
    sync()
    announced = Webhook.objects.filter(event__startswith="change").order_by("created_at")
    assert [each.event for each in announced] == ["change.sending", "change.to_make", "change.done"]


@shopify_only
def test_shopifys_job_is_waited_for_and_refunds_nothing(fake):
    fake.jobs_are_slow = True
    customer = confirm(CANCEL)
    work(2)
    assert not news(customer)
    fake.cancel(1001)
    work()
    assert news(customer) == ["Order 1001 is now cancelled."]
    assert fake.cancellations == [{"originalPaymentMethodsRefund": False}]


@woocommerce_only
def test_an_approval_and_its_note_wait_for_the_store(fake, admin_client):
    fake.edit(1001, total="900.00")
    sync()
    customer = confirm(CANCEL)
    work()
    assert fake.writes == 0
    assert "being sent" in press(admin_client, "approve", note="All done.")
    assert not Mail.objects.exists()
    work()
    assert news(customer) == ["Order 1001 is now cancelled. Their note: All done."]


def test_an_order_that_shipped_unseen_is_not_cancelled(fake):
    customer = confirm(CANCEL)
    fake.ship(1001)
    work()
    assert fake.writes == 0
    assert "shipped or changed" in news(customer)[0]


@woocommerce_only
@pytest.mark.parametrize(("fault", "writes"), [("hang up", 1), ("busy", 2)])
def test_a_change_is_sent_again_only_if_the_store_surely_did_nothing(fake, fault, writes):
    fake.write_faults.append(fault)
    customer = confirm(CANCEL)
    work()
    assert not news(customer)
    work()
    assert (fake.writes, news(customer)) == (writes, ["Order 1001 is now cancelled."])


@woocommerce_only
def test_an_unknown_outcome_goes_to_staff(fake):
    fake.write_faults.append("broken")
    customer = confirm(CANCEL)
    work(len(WriteBack.RETRY_MINUTES) + 1)
    assert (fake.writes, news(customer), OrderChange.objects.get().status) == (1, [], "to_make")
    assert "Check whether the store has it after all" in Ticket.objects.get().issue


def test_a_refusal_goes_to_staff_at_once(fake):
    fake.may_write = False
    customer = confirm(CANCEL)
    work()
    assert (news(customer), Order.objects.get().status) == ([], "processing")
    assert "write" in Ticket.objects.get().issue.partition("Deskhand could not make it.")[2]


@shopify_only
def test_shopifys_own_reason_reaches_staff(fake):
    fake.user_errors = [{"message": "The order has an open return."}]
    confirm(CANCEL)
    work()
    assert "Shopify says: The order has an open return." in Ticket.objects.get().issue


@woocommerce_only
def test_a_status_that_we_cannot_read_is_left_to_staff(fake):
    confirm(CANCEL)
    fake.edit(1001, status="on-the-van")
    work()
    assert fake.writes == 0
    assert "a status of the store's own" in Ticket.objects.get().issue


@woocommerce_only
@pytest.mark.usefixtures("by_hand")
class TestWithoutWriteBack:
    def test_staff_get_a_task_and_mark_it_made(self, fake, admin_client):
        customer = confirm(CANCEL)
        work()
        assert (fake.writes, news(customer)) == (0, [])
        assert "Cancel it in Main" in Ticket.objects.get().issue
        assert "already decided" in press(admin_client, "approve")
        fake.cancel(1001)
        assert "Marked as made" in press(admin_client, "made")
        assert "not waiting to be made" in press(admin_client, "not_made")
        work()
        assert (fake.writes, news(customer)) == (0, ["Order 1001 is now cancelled."])
        assert len(told_to_staff()) == 1

    def test_the_task_waits_in_the_inbox(self, admin_client):
        customer = confirm(CANCEL)
        page = reverse("admin:tickets_conversation_change", args=[customer.id])
        inbox = reverse("admin:tickets_conversation_changelist")
        assert page in admin_client.get(inbox, {"view": "approval"}).text
        task = reverse("admin:orders_orderchange_change", args=[OrderChange.objects.get().pk])
        shown = admin_client.get(page).text
        assert (task in shown, 'value="approve"' in shown) == (True, False)
        press(admin_client, "made")
        assert page not in admin_client.get(inbox, {"view": "approval"}).text

    def test_staff_can_decline_the_task(self, admin_client):
        customer = confirm(CANCEL)
        press(admin_client, "not_made")
        work()
        assert "declined" in news(customer)[0]

    def test_a_sync_that_shows_the_change_settles_the_task(self, fake):
        customer = confirm(CANCEL)
        fake.cancel(1001)
        sync()
        work()
        assert news(customer) == ["Order 1001 is now cancelled."]

    def test_a_store_that_contradicts_a_cancellation_is_reported_once(self, fake, admin_client):
        confirm(CANCEL)
        press(admin_client, "made")
        work()
        assert Order.objects.get().status == "cancelled"
        assert "still open in the store" in told_to_staff()[-1]
        Ticket.objects.all().delete()
        fake.ship(1001)
        sync()
        work()
        assert "The store has shipped the order." in told_to_staff()[0]
        Ticket.objects.all().delete()
        sync()
        work()
        assert not Ticket.objects.exists()

    def test_an_open_order_with_a_parcel_is_one_trouble(self, fake, admin_client):
        confirm(CANCEL)
        press(admin_client, "made")
        fake.edit(1001, meta_data=tracking("1ZTEST1"))
        work()
        Ticket.objects.all().delete()
        sync()
        work()
        assert not Ticket.objects.exists()

    def test_a_trouble_that_was_put_right_is_reported_if_it_returns(self, fake, admin_client):
        confirm(CANCEL)
        press(admin_client, "made")
        work()
        Ticket.objects.all().delete()
        fake.cancel(1001)
        sync()
        assert OrderChange.objects.get().trouble == ""
        fake.edit(1001, status="processing")
        sync()
        work()
        assert "still open in the store" in Ticket.objects.get().issue

    def test_the_old_address_is_reported_and_a_retyped_one_is_not(self, fake, admin_client):
        old = fake.orders[1001]["shipping"]
        confirm(MOVE)
        fake.edit(1001, shipping=old | {"address_1": "22 New St", "postcode": "45403"})
        press(admin_client, "made")
        work()
        assert len(told_to_staff()) == 1
        fake.edit(1001, shipping=old)
        sync()
        work()
        assert "The store has Alex Demo, 1 Old Road" in told_to_staff()[-1]
        assert Order.objects.get().ship_line1 == "22 New Street"
