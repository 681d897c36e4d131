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
NOT_RETURNED = re.compile(
    r"\b(?:keep(?:ing)?|except|but not|not (?=the|all)|(?:don.?t|do not) want (?=all)"
    r"|for an? (?!refund))"
    r"[\w -]{1,40}?(?=[,.]|\band\b|\bbut\b|\bfrom\b|\bbecause\b|$)",
    re.IGNORECASE,
)
AS_WELL = re.compile(r"\b(?:too\W*$|also\b|as well\b|juga\b)", re.IGNORECASE)
COUNTS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5}


def mentioned(text: str, items: tuple[ItemFact, ...]) -> list[ItemFact]:
    """By name or SKU, or else by noun: an English name ends in it, as "Desk lamp" does."""
    found = []
    for item in sorted(items, key=lambda item: -len(item.name)):
        for spelling in filter(None, (item.name, item.sku)):
            text, count = re.subn(_whole(re.escape(spelling)), " ", text)
            found += [item] * bool(count)
    said = set(re.findall(r"\w+", text.casefold()))
    for noun in {_noun(item) for item in items if re.search(_whole(_noun(item)), text)}:
        # Of several shirts, "the blue shirt" picks one, and "the shirt" none.
        alike = [item for item in items if _noun(item) == noun]
        shared = [
            len(said.intersection(re.findall(r"\w+", item.name.casefold()))) for item in alike
        ]
        if shared.count(max(shared)) == 1:
            found.append(alike[shared.index(max(shared))])
    return [item for item in items if item in found]


def wanted_items(request: Request, order: OrderFact) -> list[str]:
    """One entry a unit, from the last message that names any. "Too" adds to the one before."""
    wanted: list[str] = []
    for text in request.said(*Question):
        wanted += [name for name in _named_items(text, order) if name not in set(wanted)]
        if wanted and not AS_WELL.search(text):
            break
    return wanted


def _named_items(text: str, order: OrderFact) -> list[str]:
    kept = mentioned(" ".join(NOT_RETURNED.findall(text)), order.items)
    text = NOT_RETURNED.sub("", text)
    if items := mentioned(text, order.items):
        return [item.sku or item.name for item in items for _ in range(_count(text, item))]
    rest = [item for item in order.items if item not in kept] if EVERYTHING.search(text) else []
    return [item.sku or item.name for item in rest for _ in range(item.quantity)]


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


def _whole(pattern: str) -> str:
    return rf"(?i)(?<![a-z0-9]){pattern}(?:e?s)?(?![a-z0-9])"


def _noun(item: ItemFact) -> str:
    words = re.findall(r"[^\W\d]{3,}", re.split(r" [-–(/]|,", item.name)[0])
    return str(words[-1]).casefold() if words else "(?!)"


def _count(text: str, item: ItemFact) -> int:
    """As many as they say; else all for a plural, and one for a singular."""
    number = "|".join([r"\d\d?", *COUNTS])
    if said := re.search(rf"(?i)\b({number})\b[\s×]+(?:[^\d\s,]+[ -]){{0,4}}{_noun(item)}", text):
        return min(COUNTS.get(said[1].lower()) or int(said[1]), item.quantity)
    is_plural = re.search(rf"(?i){_noun(item)}e?s\b", text) or EVERYTHING.search(text)
    return item.quantity if is_plural else min(1, item.quantity)
