"""Reads a postal address, or a correction to one, from a message when there is no model."""

import re

from agent.languages.addresses import (
    NUMBER,
    PLACE,
    POSTCODE,
    any_of,
    names_a_street,
    split_address,
    unit_pattern,
    unspaced,
)
from orders.addresses import LONGEST, Address, country_code, shows_country
from orders.numbers import plain

MOST_LEAD_INS = 40  # that are tried in one message
# A sentence's end (but not "Jl." or "Avda. Sol"), a blank line, an email address or a phone number.
END = r"[!?。]|(?<=\w{5}|..\d\w\w)\.\s|\n\s*\n|\S{1,64}@|\+\d|\(?\d(?:[ ().-]{0,2}\d){9}(?<!\d{5}-\d{4})(?<! \d{5})"


def find_address(message: str, *, asked: bool = False, country: str = "") -> Address | None:
    """`country` is the order's, which is filled in only if the address shows that it is there."""
    message = plain(message).replace("\r", "")
    leads = re.finditer(rf"{any_of('lead_ins')}[ :]*|:", message)
    for start in [*[0] * asked, *(lead.end() for lead in leads)][:MOST_LEAD_INS]:
        text = _without_fillers(message[start : start + 2 * LONGEST])
        text = re.split(rf"{END}|{any_of('chat', 'closings')}", text)[0]
        opening = re.split(r"[\d,\n]", text)[0]
        is_early = re.search(rf".(?:{any_of('lead_ins')}|:)", opening)  # "to move to Weg 5"
        if is_early and not re.match(any_of("street_starts"), opening):
            continue
        found = split_address(text)
        if found and _is_sure(found, asked):
            if not found["country"] and shows_country(found, country):
                found["country"] = country_code(country)
            return found
    return None


def corrected(address: Address, message: str) -> Address | None:
    """The address with the message's correction, or None if the message is not surely one."""
    whole = find_address(message, asked=True, country=address["country"])
    if whole and (whole["city"] or whole["postal_code"]):
        places = [field for field in ("city", "region", "postal_code") if whole[field]]
        is_near = all(whole[field].casefold() == address[field].casefold() for field in places)
        kept = ("name", "city", "region", "postal_code", "country") if is_near else ("name",)
        changes = whole | {field: address[field] for field in kept if not whole[field]}
    else:
        ending = rf"(?:[\s,.!。]|{any_of('closings')})*$"
        text = (
            re.sub(ending, "", _without_fillers(plain(message)), count=1)
            if len(message) < LONGEST
            else ""
        )
        changes = _changes(address, text)
    return address | changes if address | changes != address else None


def _changes(address: Address, text: str) -> Address:
    if swap := re.fullmatch(rf"(.+?),? ?{any_of('instead_of')} ?(.+)", text):
        new, old = swap[1], re.compile(rf"(?<![a-z\d]){re.escape(swap[2])}(?![a-z\d])", re.I)
        fields = [field for field, value in address.items() for _ in old.findall(value)]
        if len(fields) == 1 and re.sub(r"\w+", "", new) == re.sub(r"\w+", "", swap[2]):
            return {fields[0]: old.sub(lambda _: new, address[fields[0]])}
        text = new if fields else ""
    shapes = {"postal_code": POSTCODE.pattern, "numbers": NUMBER}
    for field in ("postal_code", "numbers", "city", "region", "country", "name"):
        link = rf"[ :]*(?:{any_of('lead_ins', 'fillers')}[ :]*){{{int(field not in shapes)},2}}"
        said = re.fullmatch(rf"{any_of(field)}{link}({shapes.get(field, PLACE.pattern)})", text)
        if said and field == "numbers" and len(re.findall(NUMBER, address["line1"])) == 1:
            return {"line1": re.sub(NUMBER, said[1], address["line1"])}
        if said and field in address and not re.search(any_of("chat"), said[1]):
            value = country_code(said[1]) if field == "country" else said[1]
            return {field: value} if value and (field in shapes or not value.islower()) else {}
    if re.fullmatch(unit_pattern(), text) or unspaced("unspaced_unit").fullmatch(text):
        others = re.sub(
            rf"{unit_pattern()}|{unspaced('unspaced_unit').pattern}", "", address["line2"]
        )
        return {"line2": ", ".join(filter(None, (text, others.strip(" ,"))))}
    if POSTCODE.fullmatch(text) and text[:2].upper() == address["postal_code"][:2]:
        return {"postal_code": text}
    found = find_address(text, asked=True)
    if (
        found
        and names_a_street(text)
        and len(" ".join(found.values()).split()) == len(text.split())
    ):
        return {field: value for field, value in found.items() if value}
    return {}


def _without_fillers(text: str) -> str:
    return re.sub(rf"^(?:[\s,.!:]|{any_of('fillers')})*", "", text)


def _is_sure(found: Address, asked: bool) -> bool:
    """Many things have a number and a name ("2 blue mugs"), so an address needs more than that."""
    has_street, has_city = names_a_street(found["line1"]), bool(found["city"])
    is_placed = has_city and (found["region"] or found["country"] or found["city"][0].isupper())
    fits = max(map(len, found.values())) <= LONGEST
    return fits and bool(
        has_street or found["postal_code"] or (is_placed and (asked or found["line2"]))
    )
