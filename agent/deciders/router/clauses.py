"""Cuts a message wherever a new request might begin."""

import re
from dataclasses import dataclass

from agent.deciders.router.wording import WITHHELD, WORD, plain, without_declined

ADDERS = r"also|plus|btw|by the way|selain itu|ngoài ra|ngoai ra"
JOINERS = rf"{ADDERS}|and|but|then|dan|terus|lalu|tapi|và|va|nhưng"
CHINESE_ADDERS = r"另外|还有(?!货|多)|還有(?!貨|多)|顺便|順便|然后|然後|并且|並且"
LEAD_IN = re.compile(rf"\W*(?:(?:(?:{JOINERS})\b|{CHINESE_ADDERS})\W*)*", re.IGNORECASE)
ADDS = re.compile(rf"\b(?:{ADDERS})\b|{CHINESE_ADDERS}", re.IGNORECASE)
BOUNDARY = re.compile(
    r"(?<=[.,;:])\s+|(?<=[!?\n，。；！？])(?![!?！？\s])|(?<=[!?\n，。；！？])\s+"
    rf"|(?<=\s)(?<!\bi )(?<!\bwe )(?<!\byou )(?<!['’]d )(?<!\bwould )(?<!\bplease )"
    rf"(?=(?:{JOINERS}|just tell|just let)\s)|(?={CHINESE_ADDERS})",
    re.IGNORECASE,
)
ASKS = re.compile(
    r"^(?:(?:so|just|now|oh|ok|hi|hey|btw) )*"
    r"(?:wh(?:at|ere|en|y|o|ich)s?|how|(?:can|could|will|would|do|does|did|is|are|has|have|was)"
    r" (?:i|you|u|we|it|my|the|there|this|that|order)|cancel|change|update|return|refund|exchange"
    r"|send|track|check|tell|give|get|let|connect|transfer|add|remove|show|talk|speak)\b"
    r"|\b(?:please|pls|kindly|i (?:also |just )?(?:want|need|wanna|would like)|id (?:also )?like"
    r"|tolong|mohon|mau|ingin|minta|bisa|apa|apakah|kapan|berapa|bagaimana|gimana|\w*mana"
    r"|batalkan|batalin|ubah|ganti|muon|giup|vui long|cho (?:toi|minh|em)|huy|o dau|khi nao"
    r"|bao (?:gio|nhieu|lau)|the nao)\b|\bkhong$"
    r"|[请吗哪帮想]|我 要|什 么|怎 么|多 [少久]|取 消"
)
ORDER_NUMBER = re.compile(r"(?<![\d$€£.])\d{3,}")


@dataclass(frozen=True)
class Clause:
    text: str  # with its punctuation and spaces, so that the clauses add up to the message

    @property
    def gist(self) -> str:
        return LEAD_IN.sub("", self.text, count=1)

    @property
    def adds_a_matter(self) -> bool:
        return bool(ADDS.search(self.text.removesuffix(self.gist)))

    @property
    def length(self) -> int:
        return len(WORD.findall(self.gist))

    @property
    def asks(self) -> bool:
        """Whether it has the form of a question or a demand."""
        if WITHHELD in without_declined(self.text):
            return False
        return bool(re.search("[?？]", self.text) or ASKS.search(plain(self.gist)))

    @property
    def numbers(self) -> frozenset[str]:
        return frozenset(ORDER_NUMBER.findall(self.text))


def clauses(text: str) -> list[Clause]:
    found: list[Clause] = []
    start = 0
    for end in [*(match.end() for match in BOUNDARY.finditer(text)), len(text)]:
        # A lone "Also," belongs to what follows it.
        if end == len(text) or not LEAD_IN.fullmatch(text, start, end):
            found.append(Clause(text[start:end]))
            start = end
    return [clause for clause in found if clause.text]
