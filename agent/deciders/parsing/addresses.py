"""Finds a postal address, or a correction to one, in a message. It is used without a model."""

import re

from agent.deciders.language import detect_language
from agent.languages import addresses as written
from agent.languages.addresses import NUMBER, PLACE, POSTCODE, any_of
from agent.languages.phrases import has_question_mark
from orders.addresses import LONGEST, Address, country_code, shows_country
from orders.numbers import plain

MOST_LEAD_INS = 40  # that are tried in one message
PHONE = r"\+\d|(?<![\d-])(?!\d{5}-\d{4}\b)\(?\d{2,4}\)?[ .-]?\d{3,4}[ .-]?\d{4}"
SENTENCE_END = r"[!?。]|(?<=\w{5}|..\d\w\w)\.\s(?!\d)|\n *\n"  # "Jl." and "Avda." end none


def find_address(message: str, *, asked: bool = False, country: str = "") -> Address | None:
    """Returns the message's one address. The order's `country` is added only if it fits."""
    message, lead_in = _normalised(message), rf"(?:{any_of('lead_ins')}|:)"
    # With a capital it is part of a name, as in "An der Alster".
    leads = (lead for lead in re.finditer(lead_in, message) if not lead[0].istitle())
    starts = [*[0] * asked, *(lead.end() for lead in leads)]
    stop = rf"{SENTENCE_END}|{PHONE}|\S{{1,64}}@|{any_of('chat', 'closings')}"
    read = []
    for start in starts[:MOST_LEAD_INS]:
        text = re.split(stop, _without_fillers(message[start : start + 2 * LONGEST]))[0]
        opening = re.split(r"[\d,\n]", text)[0]
        is_early = re.search(rf".{lead_in}.", opening) and not written.opens_street(opening)
        found = None if is_early else written.split_address(text)
        if found and written.is_address(found, asked=asked):
            read.append(found)
    if not read or any(each["line1"] not in read[0]["line1"] for each in read):
        return None  # of two addresses, either may be the old one
    address = read[0]
    if detect_language(address["name"]):  # "Good Morning"
        address["name"] = ""
    if not address["country"] and shows_country(address, country):
        address["country"] = country_code(country)
    return address


def corrected(address: Address, message: str) -> Address | None:
    """Returns the address as the message corrects it, or None if it is no clear correction."""
    if has_question_mark(message) or len(message) > 2 * LONGEST:
        return None
    whole = find_address(message, asked=True, country=address["country"])
    if whole and (whole["city"] or whole["postal_code"]):
        places = [field for field in ("city", "region", "postal_code", "country") if whole[field]]
        is_near = all(whole[field].casefold() == address[field].casefold() for field in places)
        changes = {k: v for k, v in whole.items() if v or not (is_near or k == "name")}
    else:
        ending = rf"(?:[\s,.!。]|{any_of('closings')})+$"
        changes = _changes(address, re.sub(ending, "", _without_fillers(_normalised(message))))
    is_same = all(value.casefold() == address[k].casefold() for k, value in changes.items())
    return None if is_same else address | changes


def _changes(address: Address, text: str) -> Address:
    if swap := re.fullmatch(rf"(.+?),? ?{any_of('instead_of')} ?(.+)", text):
        new, old = swap[1], re.compile(rf"(?<![a-z\d]){re.escape(swap[2])}(?![a-z\d])", re.I)
        fields = [field for field, value in address.items() for _ in old.findall(value)]
        if len(fields) == 1 and _shape(new) == _shape(swap[2]):
            return {fields[0]: old.sub(lambda _: new, address[fields[0]])}
        text = new if fields else ""
    if labelled := _labelled(address, text):
        return labelled
    if re.fullmatch(unit := written.unit_pattern(), text):
        others = re.sub(unit, "", address["line2"]).strip(" ,")
        return {"line2": f"{text}, {others}" if others else text}
    if POSTCODE.fullmatch(text) and text[:2].upper() == address["postal_code"][:2]:
        return {"postal_code": text}  # one that starts otherwise may be an order's number
    street = {k: v for k, v in (find_address(text, asked=True) or {}).items() if v}
    return street if len(" ".join(street.values()).split()) == len(text.split()) else {}


def _labelled(address: Address, text: str) -> Address:
    """Reads a correction that names its field, such as "zip is 97233"."""
    link = rf"[ :]*(?:{any_of('lead_ins', 'fillers')}[ :]*)"
    if said := re.fullmatch(rf"{any_of('postal_code')}{link}{{0,2}}({POSTCODE.pattern})", text):
        return {"postal_code": said[1]}
    said = re.fullmatch(rf"{any_of('house_number')}{link}{{0,2}}({NUMBER})", text)
    if said and len(re.findall(NUMBER, address["line1"])) == 1:
        return {"line1": re.sub(NUMBER, said[1], address["line1"])}
    for field in ("city", "region", "country", "name"):
        if said := re.fullmatch(rf"{any_of(field)}{link}{{1,2}}({PLACE.pattern})", text):
            value = country_code(said[1]) if field == "country" else said[1]
            if value and not value[0].islower() and not detect_language(said[1]):
                return {field: value}
    return {}


def _shape(text: str) -> list[bool]:
    return [word[0].isdigit() for word in text.split()]


def _normalised(message: str) -> str:
    """Normalises the text, but keeps the "º" of "3º B", which would become a letter."""
    return re.sub("[^ºª]+", lambda part: plain(part[0]), message.replace("\r", ""))


def _without_fillers(text: str) -> str:
    return re.sub(rf"^(?:[\s,.!:]|{any_of('fillers')})*", "", text)
