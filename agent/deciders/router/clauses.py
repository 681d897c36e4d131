"""Cuts a message wherever a new request might begin."""

import re
from dataclasses import dataclass

from agent.deciders.router.wording import WITHHELD, plain, without_declined

JOINERS = r"and|also|plus|but|then|btw|dan|juga|terus|lalu|tapi|và|va|nhưng|ngoài ra"
BOUNDARY = re.compile(
    r"(?<=[.,;:])\s+|(?<=[!?\n，。；！？])(?![!?！？\s])"
    rf"|(?<=\s)(?=(?:{JOINERS})\s)|(?=另外|还有|還有|顺便|順便|然后|然後|并且|並且)",
    re.IGNORECASE,
)
ASKS = re.compile(
    r"^(?:(?:and|also|plus|but|then|so|just|now|oh|ok|hi|hey|btw) )*"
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
    def asks(self) -> bool:
        """Whether it has the form of a question or a demand."""
        if WITHHELD in without_declined(self.text):
            return False
        return bool(re.search("[?？]", self.text) or ASKS.search(plain(self.text)))

    @property
    def numbers(self) -> frozenset[str]:
        return frozenset(ORDER_NUMBER.findall(self.text))


def clauses(text: str) -> list[Clause]:
    found: list[Clause] = []
    start = 0
    for end in [*(match.end() for match in BOUNDARY.finditer(text)), len(text)]:
        stretch = text[start:end]
        only_joins = re.fullmatch(rf"\W*(?:(?:{JOINERS}|另外|还有|還有)\W*)?", stretch, re.I)
        if not only_joins or end == len(text):
            found.append(Clause(stretch))
            start = end
    return [clause for clause in found if clause.text]
