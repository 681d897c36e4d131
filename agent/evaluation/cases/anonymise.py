"""Replaces personal details in a saved case. A detail gets the same replacement everywhere."""

import re
import secrets
import string
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from agent.deciders.parsing.addresses import find_address
from agent.evaluation.judging import phrase_pattern
from agent.evaluation.scenarios import ActionAnswer
from agent.languages.addresses import unspaced
from agent.tools.identity import EMAIL, PHONE, read_details
from orders.addresses import check_address, country_code
from orders.numbers import plain, tracking_key
from orders.records import OrderRecord, safe_note, safe_payment_method

NAMES = ("Sample", "Specimen", "Placeholder", "Mockup", "Prototype", "Exemplar")
NO_PHONE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{4}|\d{1,3}(?:\.\d{3})+")
WORD = re.compile(r"[^\W\d]+")
GAP = r"[\s,;]+"
LOCAL_DIGITS = 7  # the last digits of a phone number, which every way of writing it includes
MOST_DRAWS = 20_000  # a small state has one in a thousand of its country's postcodes
ZIP_PLUS_FOUR = re.compile(r"(\d{5})(\d{4})")
PHONE_ENDING = r"(?<!\d)(?:\d[ ().-]{{0,2}}){{0,8}}{}(?!\d)"


class Anonymiser:
    """Collects details with the `learn_*` methods, then replaces them. No mapping is stored."""

    def __init__(self, numbers: Iterable[str], public: str) -> None:
        """Order and parcel `numbers` are kept, and so is any single word found in `public`."""
        self._numbers = {plain(number).lstrip("#") for number in numbers} - {""}
        public = _key(public)
        self._is_public = cache(lambda detail: re.search(phrase_pattern(_key(detail), GAP), public))
        self._replacements: dict[str, str] = {}  # by the detail, in lower case
        self._kinds: dict[str, dict[str, int]] = defaultdict(dict)
        self._postcodes: set[str] = set()
        self._drawn_postcodes: dict[str, str] = {}
        self._places: set[tuple[str, str]] = set()  # each country, with a region or none
        self._phones: set[str] = set()
        self._shifts: dict[int, int] = {}

    def learn_order(self, order: OrderRecord) -> None:
        self.learn_person(order.customer.name, order.customer.email)
        self._learn_phone(order.customer.phone)
        self.learn_address(order.shipping_address.model_dump())
        self._learn_payment_method(order.payment_method)
        self.learn_message(order.note, asked=False)

    def _learn_payment_method(self, method: str) -> None:
        """Learns an account's email address, and a card's last digits wherever they stand."""
        for email in EMAIL.findall(method):
            self.learn_person("", email)
        for digits in re.findall(r"[0-9]{4,}", EMAIL.sub("", method))[:1]:
            if digits not in self._numbers:
                self._learn(digits, "0" * len(digits))

    def learn_person(self, name: str, email: str = "") -> None:
        if email:
            self._learn(email, f"customer{self._count('email', email)}@example.com")
        words = {word: self._name(word) for word in WORD.findall(plain(name))}
        self._learn(name, " ".join(words.values()))
        for word, replacement in words.items():
            if len(word) > 1 and not self._is_public(word):  # "Will it fit?" names nobody
                self._learn(word, replacement)

    def learn_address(self, address: Mapping[str, str]) -> None:
        self.learn_person(address.get("name", ""))
        if street := address.get("line1"):
            # Compare the first two words, so that "5 High St" matches "5 High Street".
            number = self._count("street", " ".join(street.split()[:2]))
            is_chinese = unspaced("unspaced_street").search(street)
            self._learn(street, f"示例路{number}号" if is_chinese else f"{number} Invented Street")
        # A bare "2" would be replaced in every count and every numbered choice.
        if (flat := address.get("line2")) and not re.fullmatch(r"\d\d?", flat):
            self._learn(flat, f"Flat {self._count('flat', flat)}")
        if (city := address.get("city")) and not self._is_public(city):
            self._learn(city, f"{self._name(city, 'city')}ton")
        self._learn_postcode(address.get("postal_code", ""))
        if country := country_code(address.get("country", "")):
            self._places |= {(country, ""), (country, address.get("region", ""))}

    def learn_message(self, text: str, *, asked: bool) -> None:
        """Finds details in a message. `asked` means that we had asked for identity or address."""
        text = plain(text)
        for email in EMAIL.findall(text):
            if not self._is_public(email):
                self.learn_person("", email)
        if address := find_address(text, asked=asked):
            self.learn_address(address)
        rest = re.sub(
            "|".join(map(_number, self._numbers)) or "$", ",", EMAIL.sub(",", text), flags=re.I
        )
        self._learn_postcode(read_details(PHONE.sub(",", rest), (), asked=asked).postcode)
        for phone in PHONE.findall(rest):
            if not (NO_PHONE.fullmatch(phone) or self._is_public(phone)):
                self._learn_phone(phone)

    def text(self, text: str) -> str:
        """Replaces all details in one pass, so that a replacement is never replaced again."""
        numbers = (each for each in self._numbers if each[-LOCAL_DIGITS:] not in self._phones)
        known = [*self._replacements, *self._numbers_with_a_name()]
        patterns = {
            "known": (phrase_pattern(key, GAP) for key in _longest_first(known)),
            "postcode": map(_in_any_groups, _longest_first(self._postcodes)),
            "number": map(_number, _longest_first(numbers)),
            "phone": (PHONE_ENDING.format("[ ().-]{0,2}".join(key)) for key in self._phones),
        }
        either = "|".join(f"(?P<{k}>{'|'.join(each) or '(?!)'})" for k, each in patterns.items())
        replaced = re.sub(either, self._replace, plain(text), flags=re.IGNORECASE)
        return text if replaced == plain(text) else replaced

    def order(self, order: OrderRecord) -> OrderRecord:
        order = order.model_copy(deep=True)
        customer, address = order.customer, order.shipping_address
        customer.email, customer.name = self.text(customer.email), self.text(customer.name)
        customer.phone = self._phone(customer.phone)
        address.postal_code = self._postcode(address.postal_code)
        order.payment_method = safe_payment_method(self.text(order.payment_method))
        order.note = safe_note(self.text(order.note))
        for field in ("name", "line1", "line2", "city"):
            setattr(address, field, self.text(getattr(address, field))[:200])
        for scan in (scan for parcel in order.shipments for scan in parcel.events):
            scan.location = self.text(scan.location)[:200]
            scan.description = self.text(scan.description)[:500]
        return order

    def action_answer(self, answer: ActionAnswer) -> ActionAnswer:
        inputs = {name: self.text(value) for name, value in answer.inputs.items()}
        fields = {name: self.text(value) for name, value in answer.fields.items()}
        return answer.model_copy(update={"inputs": inputs, "fields": fields})

    def _replace(self, found: re.Match[str]) -> str:
        match found.lastgroup:
            case "known" if _key(found[0]) not in self._numbers_with_a_name():
                return self._replacements.get(_key(found[0]), NAMES[0])
            case "postcode":
                return self._postcode(found[0])
            case "phone":
                return self._phone(found[0])
        return found[0]

    def _numbers_with_a_name(self) -> set[str]:
        """Order "ROSE-1001" keeps its number, though Rose placed it."""
        keys = set(map(_key, self._numbers)) - self._replacements.keys()
        return {key for key in keys if self._replacements.keys() & set(WORD.findall(key))}

    def _learn(self, detail: str, replacement: str) -> None:
        if _key(detail):
            self._replacements.setdefault(_key(detail), replacement)

    def _learn_phone(self, phone: str) -> None:
        if len(digits := re.sub(r"\D", "", plain(phone))) >= LOCAL_DIGITS:
            self._phones.add(digits[-LOCAL_DIGITS:])

    def _learn_postcode(self, postcode: str) -> None:
        short = re.sub(r"^(\d{5})-\d{4}$", r"\1", postcode)
        self._postcodes |= {tracking_key(postcode), tracking_key(short)} - {""}

    def _count(self, kind: str, detail: str) -> int:
        seen = self._kinds[kind]
        return seen.setdefault(_key(detail), len(seen) + 1)

    def _name(self, word: str, kind: str = "name") -> str:
        rounds, place = divmod(self._count(kind, word) - 1, len(NAMES))
        return NAMES[place] + "s" * rounds

    def _postcode(self, postcode: str) -> str:
        """Returns the replacement for a postcode, with the same spaces and hyphens."""
        written = plain(postcode).upper()
        drawn = iter(self._drawn_postcode(re.sub("[^0-9A-Z]", "", written)))
        return re.sub("[0-9A-Z]", lambda _: next(drawn), written)

    def _drawn_postcode(self, key: str) -> str:
        """Picks a random postcode that validates alike, so that a replay acts the same."""
        if key and key not in self._drawn_postcodes:
            is_long = (parts := ZIP_PLUS_FOUR.fullmatch(key)) and parts[1] in self._postcodes
            start = self._drawn_postcode(key[:5]) if is_long else ""
            taken = {key, *self._postcodes, *self._drawn_postcodes.values()}
            checked = {place: _checked(key, *place) for place in self._places}
            for _ in range(MOST_DRAWS):
                drawn = start + "".join(map(_random_like, key[len(start) :]))
                is_alike = all(_checked(drawn, *place) == checked[place] for place in checked)
                if is_alike and drawn not in taken:
                    break
            self._drawn_postcodes[key] = drawn
        return self._drawn_postcodes.get(key, "")

    def _phone(self, phone: str) -> str:
        """Changes digits from the right and keeps zeros, because a number's prefix can vary."""
        shifted, place = "", 0
        for character in plain(phone)[::-1]:
            place += character.isalnum()
            if character in "123456789":
                # Each place has its own random shift, so equal numbers stay equal.
                shift = self._shifts.setdefault(place, 1 + secrets.randbelow(8))
                shifted += str((int(character) - 1 + shift) % 9 + 1)
            else:
                shifted += character
        return shifted[::-1]


def _random_like(character: str) -> str:
    return secrets.choice(string.digits if character.isdigit() else string.ascii_uppercase)


def _checked(postcode: str, country: str, region: str) -> tuple[str, bool]:
    """Returns the region that address validation finds, and whether it rejects the postcode."""
    tidy, faults = check_address({"postal_code": postcode, "country": country, "region": region})
    return tidy["region"], "postal_code" in faults


def _key(detail: str) -> str:
    return re.sub(GAP, " ", plain(detail).lower()).strip()


def _in_any_groups(key: str) -> str:
    return rf"(?<![a-z0-9]){'[ ./_-]?'.join(map(re.escape, key))}(?![a-z0-9])"


def _number(number: str) -> str:
    """Returns a pattern for an order or tracking number. Long ones may be written in groups."""
    key = tracking_key(number)
    return _in_any_groups(key) if len(key) > LOCAL_DIGITS else phrase_pattern(number)


def _longest_first(texts: Iterable[str]) -> list[str]:
    return sorted(texts, key=len, reverse=True)
