"""Reduces a message to the words that show what it asks for."""

import re
import unicodedata
from collections.abc import Iterable

from agent.languages.phrases import _read_as, without_marks

TO_SIMPLIFIED = _read_as()
EMAIL_OR_LINK = re.compile(r"(?<![a-z0-9._+-])[a-z0-9._+-]+@[a-z0-9.-]+|https?://\S+")
WORD = re.compile(r"[一-鿿]|[^\W_一-鿿]+")
DIGIT = re.compile(r"\d")

# "Don't cancel" shares nearly all its letters with "cancel", so the verb has to go.
DECLINED = re.compile(
    r"\b(?:dont|(?<!can )(?<!could )not|never|no need|didnt|no longer|rather than|instead of)"
    r"(?: (?:want|wanna|wish|need|mean|ask(?:ed|ing)?|trying|looking|going|like|to|for|you|a|an"
    r"|the|be|any|really)){0,5}"
    r" (?:cancel(?:l?ing|lation)?|return(?:ing)?|refund|exchange|(?:chang|updat)(?:e|ing)"
    r"(?: \w+){0,2} address)\b"
    r"|\b(?:dont|do not) (?:need|want) (?:to (?:talk|speak) (?:to|with) )?an? (?:human|person)\b"
    r"|\b(?:dont|not) want (?:\w+ ){0,4}cancell?ed\b"
    r"|\b(?:jangan|bukan|(?:tidak|tdk|gak|nggak|ga|gk) (?:mau|ingin|usah|perlu|minta|jadi))"
    r"(?: mau| di)? (?:\w*batal\w*|cancel|retur|refund|\w*embali\w*|(?:ganti|ubah) alamat\w*)"
    r"|\b(?:(?<!su )(?<!noi )dung|(?:khong|ko) (?:muon|can|phai|dinh))"
    r" (?:huy|tra hang|hoan tien|doi dia chi)\b"
    r"|(?<!要 )(?:不 [要想用是]|不 需 要|别|勿)(?: [要想帮给我])*"
    r" (?:取 消|退 [货款]|(?:修 |更 )?改 地 址)"
)
WITHHELD = "nvm"
NAMES_A_CHANGE = re.compile(
    r"cancel|return|refund|exchange|replace|swap|\bback\b|address|instead|batal|retur|embali|tukar"
    r"|ganti|alamat|\b(?:huy|doi|tra|hoan)\b|取 消|[退换]|地 址"
)
SHORTEST_TYPO = 4


def plain(text: str) -> str:
    """Lower-case words without marks or numbers. Each Chinese character counts as a word."""
    text = unicodedata.normalize("NFKC", text).lower().translate(TO_SIMPLIFIED)
    text = re.sub("['’]", "", EMAIL_OR_LINK.sub(" ", without_marks(text)))
    return " ".join(word for word in WORD.findall(text) if not DIGIT.search(word))


def without_declined(text: str) -> str:
    """Like `plain`, minus any change that the customer says they do not want."""
    stretches = re.split(r"[,;!?，。；！？]|\.\s", text)  # "If not, cancel it" declines nothing
    return " ".join(filter(None, (DECLINED.sub(WITHHELD, plain(each)) for each in stretches)))


def only_declines(words: str) -> bool:
    """Whether the result of `without_declined` turns a change down and names no other."""
    return WITHHELD in words and not NAMES_A_CHANGE.search(words)


class Speller:
    """Mends a word that is one dropped, added or swapped letter away from a known one."""

    def __init__(self, commonest_first: Iterable[str]) -> None:
        words = list(commonest_first)
        self._known = frozenset(words)
        self._targets = frozenset(word for word in words if len(word) > SHORTEST_TYPO)
        self._slips = {
            slip: word
            for word in reversed(words)
            if word in self._targets
            for slip in _dropped(word) + _swapped(word)
        }

    def mend(self, text: str) -> str:
        return re.sub(rf"\b[a-zA-Z]{{{SHORTEST_TYPO},20}}\b", lambda m: self._mend(m[0]), text)

    def _mend(self, typed: str) -> str:
        word = typed.lower()
        if word in self._known:
            return typed
        longer_by_one = (each for each in _dropped(word) if each in self._targets)
        return self._slips.get(word) or next(longer_by_one, typed)


def _dropped(word: str) -> list[str]:
    return [word[:at] + word[at + 1 :] for at in range(1, len(word))]


def _swapped(word: str) -> list[str]:
    return [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)]
