"""Reads the items, the reason and the wish for an exchange out of a request to return something."""

import re

from agent.core.facts import ItemFact, OrderFact
from agent.core.goal import Question, Request

EVERYTHING = re.compile(
    r"\b(?:all|everything|both|whole|entire|semua\w*|tất cả|cả hai|toàn bộ)\b|全部|所有|都", re.I
)
BECAUSE = re.compile(
    r"(?:\b(?:because|since|reason(?: is|:)|karena|soalnya|vì)\s+|因为|因為)([^.!?。\n]+)", re.I
)
COMPLAINT = re.compile(
    r"\b(?:broke\w*|damaged|defect\w*|faulty|crack\w*|scratch\w*|torn|dent\w*|stain\w*"
    r"|wrong|too \w+"
    r"|(?:\w+n.?t|not) (?:fit|work|like|need|match|as)\w*|stopped working|no longer|changed my mind"
    r"|by mistake|rusak|cacat|pecah|salah|terlalu|kekecilan|kebesaran|tidak (?:sesuai|cocok)"
    r"|hỏng|vỡ|lỗi|sai|quá \w+|không vừa)\b|[坏壞破错錯太]|不合|瑕疵",
    re.IGNORECASE,
)
EXCHANGE = re.compile(
    r"\b(?:exchang\w*|swap|replace\w*|tukar|menukar|đổi(?! ý| trả))\b|(?<!退)[换換]", re.I
)
REFUND = re.compile(r"\b(?:refund|money back|uang|dana|hoàn tiền)\b|退款", re.IGNORECASE)
DECLINED = re.compile(
    r"(?:\b(?:not|no|don.?t want|instead of|rather than)\s+(?:an? )?|不要)\S+", re.I
)
COUNTS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5}


def mentioned(text: str, items: tuple[ItemFact, ...]) -> list[ItemFact]:
    """By name or SKU, and then by noun: an English name ends in it, as "Desk lamp" does."""
    found = []
    for item in sorted(items, key=lambda item: -len(item.name)):
        for spelling in filter(None, (item.name, item.sku)):
            text, count = re.subn(
                rf"(?i)(?<![a-z0-9]){re.escape(spelling)}(?:e?s)?(?![a-z0-9])", " ", text
            )
            found += [item] * bool(count)
    found += [item for item in items if re.search(rf"(?i)\b{_noun(item)}(?:e?s)?\b", text)]
    return [item for item in items if item in found]


def named_items(text: str, order: OrderFact) -> list[str]:
    """One entry for each unit."""
    text = re.sub(
        r"(?i)\b(?:keep(?:ing)?|not|except)\s+the\s+[\w -]{1,30}?(?=[,.]|\band\b|\bbut\b|$)",
        "",
        text,
    )
    items = mentioned(text, order.items)
    if not items and EVERYTHING.search(text):
        items = list(order.items)
    return [item.sku or item.name for item in items for _ in range(_count(text, item))]


def return_reason(request: Request) -> str:
    for answer in reversed(request.answers):
        if answer.question is Question.REASON:
            return answer.text[:500]
    for text in request.said(Question.ITEMS, Question.ORDER):
        if because := BECAUSE.search(text):
            return because[1].strip()[:500]
        for clause in re.split(r"[.!?,;。，\n]", text):
            if COMPLAINT.search(clause):
                return clause.strip()[:500]
    return ""


def wants_exchange(request: Request) -> bool:
    """Whichever of the two they named last."""
    for text in request.said(*Question):
        text = DECLINED.sub("", text)
        if EXCHANGE.search(text) or REFUND.search(text):
            return bool(EXCHANGE.search(text))
    return False


def _noun(item: ItemFact) -> str:
    words = re.findall(r"[^\W\d]{3,}", re.split(r" [-–(/]|,", item.name)[0])
    return str(words[-1]) if words else "(?!)"


def _count(text: str, item: ItemFact) -> int:
    number = "|".join([r"\d\d?", *COUNTS])
    said = re.search(rf"(?i)\b({number})\s+(?:[^\W\d]+\s+){{0,3}}{_noun(item)}", text)
    count = (COUNTS.get(said[1].lower()) or int(said[1])) if said else item.quantity
    return min(count, item.quantity)
