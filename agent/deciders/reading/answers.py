"""A plain yes or no. Anything less than plain is neither, and we ask again."""

import re

from agent.core.goal import Intent, Request
from orders.numbers import plain

YES = (
    "yes|yeah|yep|yup|y|sure|ok|okay|confirm|confirmed|i confirm|correct|that s (?:right|correct)"
    "|i m sure|i am sure|sounds good|go ahead|do it|please do|proceed"
    "|ya|iya|yaa|oke|setuju|benar|betul|lanjut|lanjutkan|konfirmasi"
    "|có|vâng|ừ|được|đúng|đúng rồi|đồng ý|xác nhận|dong y|xac nhan|vang"
    "|嗯|是|是的|对|對|对的|對的|好|好的|可以|确认|確認|确定|確定|同意"
)
NO = (
    "no|nope|nah|n|don t|do not|stop|never ?mind|forget it|leave|keep|leave it|keep it|not now"
    "|tidak|nggak|gak|jangan|biarkan|tidak jadi|không|khong|thôi|giữ nguyên"
    "|不|不要|不用|不是|不了|否|算了|保持不变|保持不變"
)
POLITE = (
    "please|pls|thanks|thank you|tolong|silakan|saja|terima kasih|kak|min|gan|shop"
    "|dạ|ạ|nhé|cảm ơn"
    "|谢谢|謝謝|请|請|吧|了"
)
WITHDRAWAL = re.compile(
    r"\b(?:never ?mind|forget (?:about )?it|(?:i.ll|i will|to) keep (?:it|them)|think about it"
    r"|(?:tidak|gak|nggak) jadi|thôi khỏi)\b|算了",
    re.IGNORECASE,
)
NEW_CODE = re.compile(
    r"\b(?:again|resend|new|another|didn.?t|never|no code|no e?mail|baru|ulang|lagi|mới|lại)\b"
    r"|重|新|[没沒]收到",
    re.IGNORECASE,
)

# A yes may name what it agrees to. "Yes, cancel it" agrees to no other kind of change.
VERBS = {
    Intent.CANCEL_ORDER: "cancel|batalkan|batal|hủy|huỷ|取消",
    Intent.CHANGE_ADDRESS: "change|update|ubah|đổi|修改",
    Intent.RETURN: "return|retur|kembalikan|trả|退货|退貨",
}
OBJECTS = "it|that|(?:the |my )?(?:order|address)|pesanan(?:nya)?|đơn(?: hàng)?|订单|訂單"


def plain_consent(text: str, about: Request | None = None) -> bool | None:
    if "?" in plain(text) or len(text) > 60:
        return None
    yes, extras = YES, POLITE
    if about and about.intent in VERBS:
        verb, numbers = VERBS[about.intent], filter(None, map(_words, about.orders))
        yes += f"|(?:{verb}) ?(?:{OBJECTS})"
        extras = "|".join([POLITE, "and", verb, OBJECTS, *numbers])
    for consent, words in ((True, yes), (False, NO)):
        plainly = rf"(?:(?:{POLITE}) ?)*(?:{words})(?: ?(?:{words}|{extras})){{0,6}}"
        if re.fullmatch(plainly, _words(text)):
            return consent
    return None


def is_thanks(text: str) -> bool:
    return bool(re.fullmatch(rf"(?:(?:{POLITE}|very much|so much|a lot|bye) ?)+", _words(text)))


def withdraws(text: str) -> bool:
    return bool(WITHDRAWAL.search(text))


def wants_new_code(text: str) -> bool:
    return bool(NEW_CODE.search(text))


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", plain(text).casefold()))
