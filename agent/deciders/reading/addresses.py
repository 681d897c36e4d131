"""Finds a postal address in a message. The customer confirms what was read, so it may be rough."""

import re
from dataclasses import dataclass
from functools import cache

from babel import Locale

from agent.tools.identity import POSTCODE
from orders.numbers import plain

# What leads up to the new address: "... to 5 High St", "the new address is ...".
LEAD = re.compile(
    r"\b(?:to|is|be|at|ke|menjadi|jadi|thành|sang|đến|là)\b:?\s+|:\s*|[改换換寄送][到为為成至]",
    re.I,
)
TRAIL = re.compile(
    r"[\s,.!?。]*(?:\b(?:please|pls|instead|thanks|thank you|ya|nhé)\b[\s,.!?]*)*$", re.I
)
CHAT = re.compile(
    r"^(?:(?:no(?=,)|yes|sure|ok|okay|sorry|actually|oh|it.?s|it is|use|make it)\b[\s,.!:]*)+", re.I
)
NEXT_SENTENCE = re.compile(
    r"(?<=[\w]{4}|.\d[A-Z]{2})[.!?]\s+(?=(?:I|We|My|It|The|Th\w+|Please|Can|Sorry)\b)"
)
FOR_ORDER = re.compile(r"[\s,]*\b(?:for|on|untuk|cho)\s+(?:my\s+)?(?:order|pesanan|đơn|#).*", re.I)
NOT_A_STREET = re.compile(
    r"\b(?:order|address|pesanan|alamat|địa chỉ|đơn hàng)\b|订单|訂單|地址|@", re.I
)
STREET = re.compile(
    r"\b(?:st|street|rd|road|ave|avenue|lane|ln|dr|drive|way|blvd|court|ct|place|jl|jalan|đường|phố)\b",
    re.IGNORECASE,
)
CHINESE_STREET = re.compile(r"[路街道巷村].*\d+\s*[号號]")
SECOND_LINE = re.compile(r"(?:apt|apartment|flat|suite|ste|unit|floor|fl|room|#)\b", re.IGNORECASE)


@dataclass(frozen=True)
class FoundAddress:
    text: str  # as it stands in the message
    fields: dict[str, str]


def find_address(message: str, *, asked: bool = False) -> FoundAddress | None:
    message = plain(message)
    for start in [*(lead.end() for lead in LEAD.finditer(message)), *[0] * asked]:
        text = NEXT_SENTENCE.split(CHAT.sub("", message[start : start + 400]))[0]
        text = TRAIL.sub("", FOR_ORDER.sub("", text)).strip()
        is_early = LEAD.search(re.split(r"[\d,]", text)[0])  # as in "to change it to 5 High St"
        if not is_early and not NOT_A_STREET.search(text) and (fields := _fields(text)):
            return FoundAddress(text, fields)
    return None


def _fields(text: str) -> dict[str, str] | None:
    parts = [part.strip() for part in re.split(r"[,\n;]", text) if part.strip()]
    if not parts or not re.search(r"\d", text) or max(map(len, parts)) > 200:
        return None
    if CHINESE_STREET.search(text):
        return {"line1": " ".join(parts)[:200]}
    fields = {}
    if len(parts) > 2 and (country := _countries().get(parts[-1].casefold())):
        fields["country"] = country
        parts.pop()
    if len(parts) == 1 and (street := STREET.search(text)) and street.start() > 0:
        parts = [text[: street.end()], text[street.end() :].strip(" .")]
    if len(parts) < 2 or len(parts[0].split()) > 8:
        return None

    line1, *rest = parts
    for index in reversed(range(len(rest))):
        if (postcode := POSTCODE.search(rest[index])) and not SECOND_LINE.match(rest[index]):
            fields["postal_code"] = postcode[0]
            rest[index] = rest[index].replace(postcode[0], "").strip()
            break
    rest = [part for part in rest if part]
    if (
        rest
        and (state := re.fullmatch(r"(?:(.+) )?([A-Z]{2,3})", rest[-1]))
        and (state[1] or rest[1:])
    ):
        fields["region"] = state[2]
        rest[-1:] = [state[1]] if state[1] else []
    if not rest or SECOND_LINE.match(rest[-1]) or not re.search(r"[^\W\d]", line1):
        return None
    if not (
        re.search(r"\d", line1) or STREET.search(line1) or len(fields.get("postal_code", "")) > 3
    ):
        return None
    *between, city = rest
    found = {"line1": line1, "line2": ", ".join(between)[:200], "city": city, **fields}
    return {name: value for name, value in found.items() if value}


@cache
def _countries() -> dict[str, str]:
    """By name. Two letters alone are more often a state, and so is Georgia."""
    names = {
        name.casefold(): code
        for language in ("en", "id", "vi")
        for code, name in Locale(language).territories.items()
        if code.isalpha() and code != "GE"
    }
    return names | {"us": "US", "usa": "US", "uk": "GB", "gb": "GB"}
