"""Masks payment card numbers, and leaves order, tracking and phone numbers as they are."""

import re
from collections.abc import Callable, Container, Iterator

Spared = Callable[[], Container[str | None]]  # loads numbers that are known to be no cards

# Not Visa's old 13 digits, nor Maestro's 12 to 19: too many order ids would pass for those.
ISSUED = re.compile(
    r"(4\d|5[0-8]|2[2-7]|35|6\d|8[12]|97)\d{14}"  # Visa, Mastercard, Mir, JCB, Discover, RuPay
    r"|3[47]\d{13}"  # American Express
    r"|3[0689]\d{12}"  # Diners Club
    r"|62\d{17}"  # UnionPay
)
GROUPINGS = (
    *((length,) for length in (14, 15, 16, 19)),
    *((4, 4, 4, *rest) for rest in ((4, 3), (4,), (3,), (2,))),
    *((4, 6, 5), (4, 6, 4), (6, 13), (8, 8)),
)
GAP = r"[\s.\-\u2010-\u2015\u2212\u200b．－]{0,3}"
DIGITS = re.compile(rf"\d(?:{GAP}\d){{13,}}")
# The same in pieces, since matching a run takes memory for each digit of it.
DIGITS_IN_PIECES = re.compile(rf"\d(?:{GAP}\d){{13,999}}")
ACCOUNT = re.compile(rf"\d(?:{GAP}\d){{11,}}")
# Postal barcodes and bank accounts are printed in fours too.
LONGER_NUMBER = re.compile(r"(?:[079]\d{3}|420\d(?: \d{4}){2}|(?<=[A-Z]{2})\d\d)(?: \d{4}){4}")
CARD = re.compile(r"card|visa|amex|\bcc|kartu|thẻ|卡", re.IGNORECASE)
CARDS_OTHER_FIELDS = re.compile(r"\b(?:cv[vc]2?|exp|expir[a-z]+)(?![a-z])", re.IGNORECASE)
CALLED_OTHERWISE = re.compile(
    r"(?:\b(?:orders?|tracking|parcel|shipment|pesanan|resi|đơn(?: hàng)?)|订单|訂單|单号|單號)"
    r"(?: ?(?:numbers?|no\.?|id|号|號)(?: is|是)?)?[\s:：#]*\Z",
    re.IGNORECASE,
)
PART_OF_A_CODE = re.compile(r"[A-Za-z+]")
NEARBY = 40  # characters


def mask(text: str, spared: Spared = tuple) -> str:
    pieces, done = [], 0
    for start, end, number in find(text, spared):
        pieces += [text[done:start], masked(number)]
        done = end
    return "".join([*pieces, text[done:]])


def mask_any_length(text: str) -> str:
    """Mask every number of 12 digits or more, for a field in which it can only be an account."""
    return ACCOUNT.sub(lambda run: masked(re.sub(r"\D", "", run[0])), text)


def without_long_numbers(text: str) -> str:
    """Blank every number that is long enough to be a card. This is far quicker than `mask`."""
    return DIGITS_IN_PIECES.sub("****", text)


def masked(number: str) -> str:
    return f"****{number[-4:]}"


def find(text: str, spared: Spared = tuple) -> Iterator[tuple[int, int, str]]:
    """Yield each card's start, end and digits."""
    for run in DIGITS.finditer(text):
        is_longer = LONGER_NUMBER.match(text, run.start())
        for start, end, number in _cards_in(run):
            before, after = text[max(0, start - NEARBY) : start], text[end : end + NEARBY]
            is_in_doubt = is_longer or (_is_called_otherwise(before) and not CARD.search(before))
            if is_in_doubt and not CARDS_OTHER_FIELDS.search(after):
                continue
            if number not in spared():
                yield start, end, number


def _cards_in(run: re.Match[str]) -> Iterator[tuple[int, int, str]]:
    """Find the cards in a run of digits, which may also hold an order number or an expiry date."""
    groups = list(re.compile(r"\d+").finditer(run.string, *run.span()))
    lengths = tuple(len(group[0]) for group in groups)
    is_spelled_out = len(set(lengths)) == 1 and lengths[0] <= 2
    place = 0
    while place < len(groups):
        fitting = (each for each in GROUPINGS if each[0] == lengths[place])
        for grouping in [lengths] if is_spelled_out and not place else fitting:
            end = place + len(grouping)
            if lengths[place:end] == grouping:
                number = "".join(str(int(digit)) for g in groups[place:end] for digit in g[0])
                if ISSUED.fullmatch(number) and _passes_luhn(number):
                    yield groups[place].start(), groups[end - 1].end(), number
                    place = end - 1
                    break
        place += 1


def _passes_luhn(number: str) -> bool:
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in number[-2::-2])
    return (sum(map(int, number[::-2])) + sum(doubled)) % 10 == 0


def _is_called_otherwise(before: str) -> bool:
    return bool(PART_OF_A_CODE.match(before[-1:]) or CALLED_OTHERWISE.search(before))
