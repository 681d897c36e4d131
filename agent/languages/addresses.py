"""Splits a written address into its fields, by the words in every pack's `address.toml`."""

import re
from functools import cache
from itertools import pairwise, takewhile

from agent.languages import codes, pack_file
from agent.languages.phrases import LETTER, alternation, spelled_out, without_marks
from orders.addresses import LONGEST, Address, country_code, find_region, tidy_postcode
from orders.models import ADDRESS_FIELDS

NUMBER = r"\d{1,5}(?:[A-Za-z]\b)?(?:[/-]\d{1,4}[A-Za-z]?)*(?!\w)"
# British and Canadian postcodes, whose letters can spell a word: "RM7 5RT" is not room 7.
LETTERED_POSTCODE = r"(?i:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)"
POSTCODE = re.compile(
    rf"(?<![A-Za-z\d#/-])(?:{LETTERED_POSTCODE}"
    r"|[A-Z]\d\d ?[A-Z][A-Z\d]{3}|\d{4} ?[A-Z]{2}(?= \w)|\d{2,5}-\d{3,4}|\d{3} \d\d|\d{4,6}|\d{8})"
    r"(?![\w/-])"
)
PLACE = re.compile(r"[^\W\d]+(?:[ .'’-]{1,2}[^\W\d]+){0,4}\.?")


def listed(key: str) -> list[str]:
    return list(spelled_out(",".join(pack_file(code, "address").get(key, "") for code in codes())))


@cache
def any_of(*keys: str) -> str:
    """Builds a pattern for the phrases under these keys, as whole words in any letter case.

    Unlike `phrases.pattern`, it does not match beside a hyphen, an apostrophe or a house number.
    """
    phrases = {each for key in keys for each in listed(key)}
    # Without its accents, a short word is too often another word.
    phrases |= {without_marks(each) for each in phrases if len(each) > 4}
    choices = alternation(phrases, f"{LETTER}{{0,30}}").replace("'", "['’]")
    edge = rf"(?:(?<!{LETTER})|(?!{LETTER}))"
    start = rf"{edge}(?<!{LETTER}['’-])(?!(?<=\d)[A-Za-z])"  # not the "a" of "12a"
    return rf"(?:{start}(?!{LETTERED_POSTCODE}\b)(?i:{choices}){edge}(?!-{LETTER}))"


@cache
def unspaced(key: str = "unspaced") -> re.Pattern[str]:
    """Returns the packs' pattern for addresses that have no spaces, as in Chinese."""
    patterns = {pack_file(code, "address").get(key, "") for code in codes()} - {""}
    return re.compile("|".join(sorted(patterns)) or "(?!)", re.VERBOSE)


def names_a_street(text: str) -> bool:
    has_word = re.search(any_of("street_starts", "street_ends"), text)
    return bool(has_word or unspaced("unspaced_street").search(text))


def opens_street(text: str) -> bool:
    return bool(re.match(any_of("street_starts"), text))


@cache
def unit_pattern() -> str:
    """Matches "Apt 5B", "#12" and "3rd floor"."""
    word = any_of("units")
    word_first = rf"(?:{word}\.? ?#?|# ?)(?:[A-Za-z]?-?\d[\w/-]*|[A-Za-z]\b)"
    number_first = rf"\b\d\d?(?:[.ºª]|[a-zè]{{1,3}}) {word}"
    return rf"(?:{word_first}|{number_first}|{unspaced('unspaced_unit').pattern})"


def is_address(found: Address, *, asked: bool) -> bool:
    """Returns whether the fields look like an address. "2 blue mugs" must not pass for one."""
    street = found["line1"]
    if max(map(len, found.values())) > LONGEST:
        return False
    if sum(bool(found[field]) for field in ADDRESS_FIELDS[2:]) > 1 or opens_street(street):
        return True
    if names_a_street(street):
        return not any(map(str.islower, re.findall(any_of("fillers"), street)))  # "2 on the way"
    return asked and found["city"].istitle() and street.istitle()


def split_address(text: str) -> Address | None:
    """Returns the fields, or None if there is no street. Unclear places stay in the second line."""
    text = re.sub(rf"{any_of('postal_code')}[ :]*", ", ", text)
    name = rf"(?!{any_of('street_starts', 'units')}){LETTER}+ {LETTER}+"
    text = re.sub(rf"^({name}) (?={NUMBER} .*{any_of('street_ends')})", r"\1, ", text)
    parts = [part for each in re.split(r"[,;\n。]| - ", text) if (part := each.strip(" ."))]
    found = dict.fromkeys(ADDRESS_FIELDS, "")
    for part in parts[:2]:
        if whole := unspaced().fullmatch(part):
            postcode = next(filter(POSTCODE.fullmatch, parts), "")
            fields = {"postal_code": postcode} | {k: v for k, v in whole.groupdict().items() if v}
            return found | fields | {"country": country_code(whole["country"] or "")}
    parts = _with_house_numbers(parts)
    at = next((at for at, part in enumerate(parts[:4]) if _is_street(part)), -1)
    if at < 0 or any(re.search(r"\d", part) and not _is_line2(part) for part in parts[:at]):
        return None
    before, (street, *after) = parts[:at], parts[at:]
    if before and _is_name(before[0]):
        found["name"] = before.pop(0)
    if not street.islower():  # then what follows in lower case is a remark: "ring twice"
        after = list(takewhile(lambda part: not _is_remark(part), after))
    after = [*_cut(street, has_places=any(map(_is_place, after))), *after]
    found["line1"] = after.pop(0)
    after = _take_places(after, found)
    found["line2"] = ", ".join([*filter(_is_line2, before), *after])
    return found


def _with_house_numbers(parts: list[str]) -> list[str]:
    """Joins "12, rue Haute" and "Rua Alta, 12"."""
    number = rf"(?:{any_of('numbers')}\.? ?)?{NUMBER}"
    for at, pair in enumerate(pairwise(parts[:4])):
        for one, other in (pair, pair[::-1]):
            is_street = names_a_street(other) and not re.search(r"\d$|^\d", other)
            if is_street and re.fullmatch(rf"{number}(?: {unit_pattern()})?", one):
                return [*parts[:at], ", ".join(pair), *parts[at + 2 :]]
    return parts


def _is_street(part: str) -> bool:
    """Returns whether the part is a house number and a name, in either order."""
    if opens_street(part):
        return bool(re.search(r"\d", part))
    part = re.sub(unit_pattern(), "", part).strip()
    name_first = rf"{PLACE.pattern},? {NUMBER}(?:$| {POSTCODE.pattern})"
    ends_in_street = rf"(?:\S+ ){{0,2}}\S*?{any_of('street_ends')}\.? ?{NUMBER}"
    number_first = rf"{NUMBER},? (?:\w*{LETTER}{{2}}|\w\.? \w)"
    return bool(re.match(f"{number_first}|{name_first}|{ends_in_street}", part))


def _is_line2(part: str) -> bool:
    district = any_of("districts")
    return bool(re.search(rf"{unit_pattern()}|{district}\.? ?\w|\w {district}$", part))


def _is_remark(part: str) -> bool:
    return part.islower() and not re.search(r"\d", part) and not _is_line2(part) and len(part) > 3


def _is_place(part: str) -> bool:
    """Returns whether the part holds a name that is not a state's code or a country."""
    name = POSTCODE.sub("", part).strip()
    is_other = _is_line2(name) or country_code(name)
    return len(name) > 3 and bool(PLACE.fullmatch(name)) and not is_other


def _is_name(part: str) -> bool:
    names = part.split()
    is_capitalised = names[0][0].isupper() and names[-1][0].isupper()
    is_other = _is_line2(part) or names_a_street(names[-1])
    return len(names) > 1 and is_capitalised and bool(PLACE.fullmatch(part)) and not is_other


def _cut(street: str, has_places: bool) -> list[str]:
    """Separates a street from the unit and the town that follow it with no comma."""
    if unit := re.match(rf"({unit_pattern()}) (.+)", street):
        line1, *rest = _cut(unit[2], has_places)
        return [line1, unit[1], *rest]
    if unit := re.search(rf"(?<=\S) ((?:{unit_pattern()} ?)+)", street):
        cut = [street[: unit.start()], unit[1].strip(), street[unit.end() :]]
        return [part for part in cut if part]
    end = rf" {any_of('street_ends')}\.?"
    # It ends before "10117 Berlin", after "Road NW" or its house number, or before "OR 97232".
    ends = [rf".*?\d.*?(?= {POSTCODE.pattern} \w{{3}})"]
    if not has_places:
        ends += [
            rf"\d\S* .+?{end}(?:(?! (?i:st)\b){end})*(?: {any_of('directions')}\b)?(?= {LETTER})",
            rf"\D+ {NUMBER}(?= {LETTER}{{3}}(?!.* {NUMBER}$(?<!\d{{4}})))",
        ]
    ends += [rf".*?\d.*?(?=(?: [A-Z]{{2}})? {POSTCODE.pattern}$)"]
    line1 = next((found[0] for each in ends if (found := re.match(each, street))), street)
    return [part for part in (line1, street[len(line1) :].strip()) if part]


def _take_places(parts: list[str], found: Address) -> list[str]:
    """Fills in the postcode, country, region and city, and returns the parts that are left."""
    city_after_postcode = ""
    for at in reversed(range(len(parts))):
        outside_units = re.sub(unit_pattern(), lambda unit: "_" * len(unit[0]), parts[at])
        if postcode := POSTCODE.search(outside_units):
            found["postal_code"] = postcode[0]
            left, right = parts[at][: postcode.start()].strip(), parts[at][postcode.end() :].strip()
            parts[at : at + 1] = filter(None, (left, right))
            city_after_postcode = "" if left else right
            break
    if parts and (country := _country(parts[-1], found["postal_code"])):
        found["country"] = country
        parts.pop()
    if parts and not (parts[-1] == city_after_postcode and len(parts[-1].split()) == 1):
        parts[-1:] = _take_region(parts[-1], any(map(_is_place, parts[:-1])), found)
    places = [part for part in parts if PLACE.fullmatch(part) and not _is_line2(part)]
    if city_after_postcode in places:
        found["city"] = city_after_postcode
    elif len(places) == 1 or (places and found["region"]):
        found["city"] = places[-1]
    if found["city"]:
        parts.remove(found["city"])
    return parts


def _country(part: str, postcode: str) -> str:
    """Returns the country that the part names, unless it may be a state, such as Georgia."""
    country = country_code(part)
    if not country or _region_country(part, postcode, listed("regions_of")):
        return ""
    return country if len(part) > 3 or part.isupper() or tidy_postcode(postcode, country) else ""


def _take_region(part: str, follows_place: bool, found: Address) -> list[str]:
    countries = [found["country"]] if found["country"] else listed("regions_of")
    for start in (0, *(gap.end() for gap in re.finditer("[ /-]", part))):
        city, region = part[:start].strip(" /-"), part[start:]
        if not city and region in listed("also_cities"):
            break
        is_code = len(region) == 2
        is_listed = any(find_region(region, each) for each in countries)
        fits = _region_country(region, found["postal_code"], countries)
        # A name alone may be the city ("New York"), or the end of it ("Port Washington").
        is_apart = is_code or (found["postal_code"] if city else follows_place)
        if (is_code and is_listed and region.isupper()) or (fits and is_apart):
            found["region"] = region
            return [city] if city else []
    return [part]


def _region_country(name: str, postcode: str, countries: list[str]) -> str:
    """Returns the first country that has a region of this name which fits the postcode."""
    for country in countries:
        if len(name) > 1 and (region := find_region(name, country)):
            tidy = tidy_postcode(postcode, country)
            if not postcode or (tidy and (not region.postcodes or region.has(tidy))):
                return country
    return ""
