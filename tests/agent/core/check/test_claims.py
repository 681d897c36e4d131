from dataclasses import replace

import pytest

from agent.core.facts import ChangeFact, NotAllowed, Passage, Passages, TicketFact
from orders.statuses import ChangeKind, ChangeStatus, Rule, ShipmentStatus, Trouble

TICKET = TicketFact(number="T-1042", category="delivery", order="123")


@pytest.mark.parametrize(
    "reply",
    [
        "Order 123 has shipped but hasn't been delivered yet.",
        "The parcel of order 123 has stalled: it has had no scan for 13 days.",
        "Order 456 is being prepared and has not shipped yet.",
        "Order 123 is on its way, while order 456 is still processing.",
        "If it is lost or damaged, let us know.",
        "Was it delivered to a neighbour?",
        "Order 123 can't be cancelled because it has already shipped.",
        "Order 456 will be shipped soon.",
        "Would you like me to open a ticket?",
        "If you like, I'll open a ticket.",
        "I can't promise a refund.",
        "Reply yes and I'll cancel order 456.",
        "No refund has been issued.",
        "The rest of your order will be shipped soon.",
        "Sisa pesanan akan dikirim.",
        "Nomor resi UPS Anda 1Z999AA10123456784.",
        "Bạn sẽ thấy số tiền thanh toán trong đơn hàng.",
        "Pesanan 123 sudah dikirim, tetapi belum sampai.",
        "Jika paket hilang, hubungi kami.",
        "Đơn hàng 123 đang được vận chuyển và chưa được giao.",
        "订单123已发货，尚未送达。如果包裹丢失，请告诉我们。",
        "訂單456尚未出貨，無法提供追蹤號碼。",
    ],
)
def test_true_or_unasserted_claims_pass(check, order, parcel, other, reply):
    assert check(reply, order, parcel, other) == []


@pytest.mark.parametrize(
    "reply",
    [
        "Order 123 was delivered.",
        "No worries, it has been delivered, anything else?",
        "I can confirm that it has arrived.",
        "Order 123 hasn't shipped.",
        "Both of your orders have shipped.",
        "You'll be glad to know it was delivered.",
        "Orders 123 and 456 have shipped.",
        "Your Desk lamp is on its way.",
        "Order 123 is on time.",
        "It is out for delivery.",
        "It is waiting at a pickup point.",
        "I'm sorry that your parcel was lost.",
        "I've cancelled order 456.",
        "Your refund has been processed.",
        "I've opened a ticket.",
        "I'll pass this to our team.",
        "I'm transferring you to an agent.",
        "I have contacted the carrier.",
        "I've sent you an email.",
        "A replacement is on its way.",
        "If it is lost, we will refund you.",
        "A full refund will be issued.",
        "Pesanan 123 sudah sampai.",
        "Saya sudah membuat tiket.",
        "Kami akan mengembalikan dana Anda.",
        "Đơn hàng 456 đã được hủy.",
        "Chúng tôi sẽ hoàn tiền cho bạn.",
        "订单123已送达。",
        "我已為您建立工單。",
        "我已将订单456取消。",
        "我们会为您补发。",
        "The money will be back in your account.",
        "Uangnya pasti kami kembalikan.",
        "Tiền sẽ được chuyển về thẻ của bạn.",
        "費用會退到您的帳戶。",
        "The driver tried to deliver it.",
        "Giao hàng không thành công.",
        "包裹已送到門市。",
        "Your parcel is moving normally.",
        "Tim kami sudah menyetujui pembatalan Anda.",
        "Pesanan 456 sudah diserahkan ke ekspedisi.",
    ],
)
def test_unfounded_claims_fail(check, order, parcel, other, reply):
    assert check(reply, order, parcel, other)


def test_a_status_needs_an_observation(check):
    assert check("Your order has shipped.")
    assert check("Your order hasn't shipped.")
    assert check("I'm sorry that it hasn't arrived.") == []
    assert check("I'm sorry that it is late.", said="My parcel is late") == []


def test_half_an_order_is_not_the_order(check, order, parcel):
    order = replace(order, tracking_numbers=(parcel.tracking_number, "1Z2"))
    half = replace(parcel, status=ShipmentStatus.DELIVERED, parcels_in_order=2)
    assert check("One parcel of order 123 was delivered.", order, half) == []
    assert check("Order 123 was delivered.", order, half)


def test_only_a_handoff_is_a_transfer(check):
    assert check("I've passed this to our team.", TICKET) == []
    assert check("I'm connecting you to a person.", TICKET)
    assert check("I'm connecting you to a person.", replace(TICKET, handoff=True)) == []


@pytest.mark.parametrize("status", ChangeStatus)
@pytest.mark.parametrize(
    ("kind", "reply"),
    [
        (ChangeKind.CANCELLATION, "Order 456 has been cancelled."),
        (ChangeKind.CANCELLATION, "You will get a refund."),
        (ChangeKind.ADDRESS, "I've updated the delivery address."),
        (ChangeKind.ADDRESS, "收货地址已修改。"),
        (ChangeKind.RETURN, "Your return has been approved."),
    ],
)
def test_a_change_is_claimed_only_when_done(check, other, kind, reply, status):
    change = ChangeFact(key="k", kind=kind, order="456", status=status)
    done = status is ChangeStatus.DONE
    assert (check(reply, other, change) == []) is done
    assert (check(reply, replace(other, changes=(change,))) == []) is done


def test_an_article_backs_a_promise_only_as_policy(check, order):
    def article(text):
        return Passages(passages=(Passage(title="Parcels", text=text),))

    offer, refusal = article("We refund lost parcels."), article("We do not give refunds.")
    assert check("If it is lost, we will refund you.", order, offer) == []
    assert check("If it is lost, we will refund you.", order, refusal)
    assert check("We will refund order 123.", order, offer)


def test_no_record_says_when_a_refund_will_come(check, other):
    done = ChangeFact(key="k", kind=ChangeKind.CANCELLATION, order="456", status=ChangeStatus.DONE)
    assert check("You will get a refund shortly.", other, done)


def test_a_closed_window_is_not_open(check, order):
    closed = NotAllowed(
        kind=ChangeKind.RETURN, order="123", status=order.status, rule=Rule.WINDOW_CLOSED
    )
    assert check("It is still within the return window.", order) == []
    assert check("It is still within the return window.", order, closed)


def test_the_other_parcel_is_not_the_one_just_named(check, order, parcel):
    arrived = replace(parcel, tracking_number="1Z2", status=ShipmentStatus.DELIVERED)
    facts = order, parcel, arrived
    assert check("1Z2 was delivered, and the other is in transit.", *facts) == []
    assert check("1Z2 was delivered, and the other was delivered too.", *facts)


@pytest.mark.parametrize("trouble", Trouble)
def test_any_trouble_can_be_read(check, order, trouble):
    assert check("Order 123 has shipped.", replace(order, trouble=trouble)) == []
