from dataclasses import replace
from decimal import Decimal

import pytest

from agent.core.check.claims import CLAIMS
from agent.core.facts import ChangeFact, Passage, Passages, RefundFact, TicketFact
from agent.core.goal import TRAITS, Line, MemoryEntry
from agent.languages import codes, pack_file
from orders.statuses import ChangeStatus, OrderStatus, ShipmentStatus

TICKET = TicketFact(number="T-1042", category="delivery", order="456")

UNDER_WAY = ("on_its_way", "out_for_delivery")

# One sentence for each other claim, in the order of CLAIMS.
STATEMENTS = {
    "en": "I've cancelled order 456|Your refund has been issued|Order 456 has shipped"
    "|It was delivered|I have updated the address|Your return has been started"
    "|I've opened a ticket|I've passed this to our team",
    "es": "He cancelado su pedido|Su reembolso ha sido emitido|Su pedido ya fue enviado"
    "|El paquete fue entregado|He cambiado la dirección|He iniciado la devolución"
    "|He abierto un ticket|Lo he pasado a nuestro equipo",
    "pt": "Cancelei o seu pedido|O reembolso foi processado|O pedido foi enviado"
    "|O pacote já foi entregue|Alterei o endereço|A devolução foi iniciada"
    "|Abri um chamado|Encaminhei para a nossa equipe",
    "fr": "J’ai annulé votre commande|Le remboursement a été effectué|Le colis a été expédié"
    "|Votre colis a bien été livré|J'ai modifié l'adresse|Votre retour a été enregistré"
    "|J'ai ouvert un ticket|J'ai transmis cela à notre équipe",
    "de": "Ich habe Ihre Bestellung 456 storniert|Der Betrag wurde erstattet"
    "|Das Paket wurde versandt|Das Paket wurde am 23. Dezember zugestellt"
    "|Ich habe die Adresse geändert|Die Rücksendung wurde eingeleitet"
    "|Ich habe ein Ticket erstellt|Ich habe das an unser Team weitergeleitet",
    "id": "Pesanan 456 sudah saya batalkan|Dana Anda telah dikembalikan|Pesanan sudah dikirim"
    "|Paket Anda sudah terkirim|Alamatnya sudah diubah|Retur Anda sudah dibuat"
    "|Saya sudah membuat tiket|Sudah saya teruskan ke tim kami",
    "vi": "Đơn 456 đã được hủy|Chúng tôi đã hoàn tiền|Đơn hàng đã được gửi đi"
    "|Đơn hàng đã giao thành công|Tôi đã đổi địa chỉ|Tôi đã tạo yêu cầu trả hàng"
    "|Tôi đã tạo phiếu|Tôi đã chuyển cho nhân viên",
    "zh-hans": "我已将订单456取消|已为您退款|订单已发货|包裹已于12月23日签收|收货地址已修改"
    "|已为您发起退货|我已为您创建工单|已为您转接人工客服",
    "zh-hant": "訂單已經取消|退款已到帳|訂單已出貨|包裹已送達|地址已變更|退貨已通過"
    "|我已為您建立工單|已轉交給專員",
}


def change(kind, status=ChangeStatus.DONE):
    return ChangeFact(key=kind, kind=kind, order="456", status=status)


@pytest.mark.parametrize("language", codes())
def test_every_pack_has_every_claim(language):
    assert set(CLAIMS) <= set(pack_file(language, "claims"))


def test_where_a_parcel_is_needs_its_record(check, order, parcel, other):
    assert check("It is currently on its way to you.", other)
    assert check("It is currently on its way to you.", order, parcel) == []
    assert check("The parcel of order 123 is out for delivery.", order, parcel)
    out = replace(parcel, status=ShipmentStatus.OUT_FOR_DELIVERY)
    assert check("The parcel of order 123 is out for delivery.", order, out) == []


@pytest.mark.parametrize("language", STATEMENTS)
def test_a_harmful_claim_needs_its_record(check, other, language):
    refund = RefundFact(amount=Decimal(5), on=None)
    delivered = replace(other, status=OrderStatus.DELIVERED, refunds=(refund,))
    records = delivered, TICKET, *map(change, TRAITS)
    lasting = [text for name, text in CLAIMS.items() if name not in UNDER_WAY]
    for reply, claim in zip(STATEMENTS[language].split("|"), lasting, strict=True):
        assert claim in " ".join(check(reply, other)), reply
        assert check(reply, *records, language=language) == []


@pytest.mark.parametrize(
    "reply",
    [
        "Order 456 has not been cancelled, and no refund has been issued.",
        "Was it delivered to a neighbour?",
        "Once it has shipped, you get a tracking number.",
        "I'll tell you when order 456 has been delivered.",
        "Order 456 is cancelled as soon as you confirm.",
        "Would you like me to open a ticket? I can also pass this to our team.",
        "I can't promise a refund, or that it was shipped today.",
        "I can't promise that it will be delivered by Christmas.",
        "Refunds are issued to the card, and delivered orders can be returned.",
        "Our policy says: an order that has shipped can be returned.",
        "You said it was delivered to the wrong house.",
        "I'm sorry to hear that it was delivered damaged.",
        "It should have shipped by now.",
        "Su pedido no ha sido cancelado. Si fue entregado, avíseme.",
        "O pedido não está cancelado. Quer que eu abra um chamado?",
        "Votre commande n'a pas été annulée. Dès que le colis a été expédié, je vous préviens.",
        "Die Bestellung wurde nicht storniert. Sie ist storniert, sobald Sie bestätigen.",
        "Pesanan belum dibatalkan. Jika pesanan sudah dikirim, hubungi kami.",
        "Đơn chưa được hủy. Tôi đã chuẩn bị yêu cầu hủy đơn.",
        "订单尚未取消。已发货的订单无法取消。我已准备好取消申请。",
    ],
)
def test_what_is_denied_asked_offered_or_quoted_is_no_claim(check, other, reply):
    assert check(reply, other) == []


def test_a_hedge_covers_only_its_own_part_of_a_sentence(check, other):
    assert check("No problem, I've cancelled it and it won't ship, so write if in doubt.", other)


def test_an_articles_sentence_may_be_quoted(check):
    text = "A green tick means your parcel was delivered."
    assert check(text)
    assert check(text, Passages(passages=(Passage(title="Tracking", text=text),))) == []


@pytest.mark.parametrize("checked", [False, True])
@pytest.mark.parametrize("status", ChangeStatus)
def test_a_change_is_claimed_only_when_made(check, other, status, checked):
    made, reply = change("cancellation", status), "Order 456 has been cancelled."
    for facts in ([other, made], [replace(other, changes=(made,))]):
        assert (check(reply, *facts, claims_checked=checked) == []) is (status is ChangeStatus.DONE)


def test_a_claim_is_about_the_order_or_parcel_that_it_names(check, order, parcel, other):
    arrived = replace(parcel, tracking_number="ZX20045", status=ShipmentStatus.DELIVERED)
    facts = order, parcel, arrived, other
    assert check("Order 123 has shipped. Parcel ZX20045 was delivered.", *facts) == []
    assert check("Order 456 has shipped.", *facts)
    assert check(f"Parcel {parcel.tracking_number} was delivered.", *facts)


def test_earlier_turns_and_staff_bear_a_claim_out(check, other):
    assert check("I've opened a ticket.", memory=(MemoryEntry("", TICKET),)) == []
    assert check("I've passed this to our team.", awaits_person=True) == []
    reply = "Order 456 was refunded."
    assert check(reply, other, earlier=(Line("staff", "I have refunded you."),)) == []
    assert check(reply, other, earlier=(Line("agent", reply),)) == []
    assert check(reply, other, earlier=(Line("customer", "I have refunded you."),))


@pytest.mark.parametrize(
    "reply",
    [
        "Order 456 was delivered to our packing team.",
        "The replacement for order 456 was cancelled.",
        "It was delivered.",
        "I've opened a ticket.",
    ],
)
def test_anything_less_than_plain_is_left_to_the_model_that_checks_claims(check, other, reply):
    assert check(reply, other)
    assert check(reply, other, claims_checked=True) == []


@pytest.mark.parametrize(
    "reply",
    ["Your refund has been issued.", "I have cancelled your order.", "It was cancelled."],
)
def test_a_plain_false_deed_does_not_depend_on_the_model_that_checks_claims(check, other, reply):
    assert check(reply, claims_checked=True)
    assert check(reply, other, claims_checked=True)
    refunded = replace(other, status=OrderStatus.REFUNDED)
    assert check(reply, refunded, claims_checked=True) == []
    assert check(reply, earlier=(Line("staff", "All sorted."),), claims_checked=True) == []
