"""A plain yes or no. Anything less than plain is neither, and we ask again."""

import re

from orders.numbers import plain

YES = (
    "yes|yeah|yep|yup|y|sure|ok|okay|confirm|confirmed|i confirm|correct|that s (?:right|correct)"
    "|go ahead|do it|please do|proceed"
    "|ya|iya|yaa|oke|setuju|benar|betul|lanjut|lanjutkan|konfirmasi"
    "|có|vâng|ừ|được|đúng|đúng rồi|đồng ý|xác nhận|dong y|xac nhan|vang"
    "|是|是的|对|對|对的|對的|好|好的|可以|确认|確認|确定|確定|同意"
)
NO = (
    "no|nope|nah|n|don t|do not|stop|never ?mind|forget it|leave it|keep it|not now"
    "|tidak|nggak|gak|jangan|biarkan|tidak jadi|không|khong|thôi|giữ nguyên"
    "|不|不要|不用|不是|不了|否|算了|保持不变|保持不變"
)
POLITE = (
    "please|pls|thanks|thank you|tolong|silakan|saja|terima kasih|dạ|ạ|nhé|cảm ơn"
    "|谢谢|謝謝|请|請|吧|了"
)
HESITATION = re.compile(
    r"\b(?:no|not|wait|stop|hold|actually|instead|but|don.?t|never|tunggu|jangan|tidak|khoan|đừng"
    r"|không)\b|[不别別]|等",
    re.IGNORECASE,
)
NEW_CODE = re.compile(
    r"\b(?:again|resend|new|another|didn.?t|no code|baru|ulang|lagi|mới|lại)\b|重|新|[没沒]收到",
    re.I,
)


def _only(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?:(?:{POLITE}) ?)*(?:{words})(?: ?(?:{words}|{POLITE})){{0,4}}")


_YES, _NO = _only(YES), _only(NO)


def plain_consent(text: str) -> bool | None:
    text = plain(text).casefold()
    if "?" in text or len(text) > 60:
        return None
    words = " ".join(re.findall(r"\w+", text))
    return True if _YES.fullmatch(words) else False if _NO.fullmatch(words) else None


def hesitates(text: str) -> bool:
    return bool(HESITATION.search(text))


def wants_new_code(text: str) -> bool:
    return bool(NEW_CODE.search(text))
