from dataclasses import replace

import pytest

from agent.core.facts import ChangeFact, CodeSent, TicketFact
from orders.statuses import ChangeKind, ChangeStatus

TICKET = TicketFact(number="T-1042", category="delivery", order="123")
PROPOSAL = ChangeFact(
    key="k", kind=ChangeKind.CANCELLATION, order="456", status=ChangeStatus.PROPOSED
)


@pytest.mark.parametrize(
    "reply",
    [
        "I've gift-wrapped it for you.",
        "I went ahead and merged your accounts.",
        "I was able to remove the fee.",
        "We have also unsubscribed you.",
        "I've reported this to the bank.",
        "The fee has been waived.",
        "Saya sudah menghapus akun Anda.",
        "Biayanya sudah kami hapus.",
        "Em đã xóa tài khoản của anh.",
        "我已为您开具发票。",
        "我幫您合併了帳戶。",
    ],
)
def test_a_deed_that_nothing_records_fails_even_with_a_ticket(check, order, reply):
    assert check(reply, order, TICKET)


@pytest.mark.parametrize(
    "reply",
    [
        "I've double-checked, and I found your order.",
        "I took a closer look.",
        "I need your order number.",
        "I did not change anything.",
        "I haven't changed anything.",
        "I have your order here.",
        "I was able to find it.",
        "I've listed the details below.",
        "Sorry if I confused you.",
        "I'm sorry we kept you waiting.",
        "I indeed see it.",
        "Maaf kami sudah membuat Anda menunggu.",
        "Cảm ơn em đã liên hệ với shop.",
        "Have I answered your question?",
        "We shipped your order with UPS.",
        "Saya sudah mengecek pesanan Anda.",
        "Terima kasih sudah menghubungi kami.",
        "Kami sudah mengirim pesanan Anda.",
        "Em đã tra cứu đơn của anh.",
        "Đơn của mình đã được gửi đi.",
        "Shop đã gửi hàng rồi ạ.",
        "我已经仔细核对过了。",
        "我帮您看了一下。",
        "我們已為您出貨。",
    ],
)
def test_looking_and_telling_need_no_record(check, order, parcel, reply):
    assert check(reply, order, parcel) == []


@pytest.mark.parametrize(
    "reply",
    [
        "I've logged the problem.",
        "I've put in a request for a review.",
        "Masalah ini sudah saya eskalasikan.",
        "Saya sudah membuatkan laporan.",
        "Em đã gửi thông tin cho bộ phận liên quan.",
        "我已將問題回報。",
    ],
)
def test_a_referral_needs_a_ticket(check, order, reply):
    assert check(reply, order, TICKET) == []
    assert check(reply, order)


@pytest.mark.parametrize(
    "reply",
    ["I've drafted the cancellation.", "Em đã soạn yêu cầu hủy.", "我已为您准备好取消申请。"],
)
def test_preparing_needs_a_proposal(check, other, reply):
    assert check(reply, other, PROPOSAL) == []
    assert check(reply, other)


@pytest.mark.parametrize(
    "reply",
    [
        "You're all set.",
        "That's taken care of.",
        "Your request has been processed.",
        "I've completed your request.",
        "我已为您办理取消。",
        "Semuanya sudah beres.",
        "Đã xử lý xong.",
        "已經幫您處理好了。",
    ],
)
def test_a_proposal_settles_nothing(check, other, reply):
    assert check(reply, other, PROPOSAL)
    assert check(reply, other, replace(PROPOSAL, status=ChangeStatus.DONE)) == []


@pytest.mark.parametrize(
    "reply",
    [
        "I've emailed you a code.",
        "I've sent a verification code to your email.",
        "A code is on its way to your inbox.",
        "Kode verifikasi sudah dikirim ke email Anda.",
        "Tôi đã gửi mã xác minh đến email của bạn.",
        "驗證碼已寄到您的信箱。",
    ],
)
def test_a_code_is_claimed_only_when_sent(check, reply):
    assert check(reply, CodeSent()) == []
    assert check(reply)


@pytest.mark.parametrize("reply", ["I've emailed you a label.", "I've emailed a discount code."])
def test_a_code_is_no_other_email(check, reply):
    assert check(reply, CodeSent())


def test_the_fault_quotes_the_deed(check):
    assert check("I've reset your password.") == [
        '"I\'ve reset your password" claims an action, and there is no record of that.'
    ]
