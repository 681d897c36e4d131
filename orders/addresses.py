"""Checks and tidies a postal address by its country's rules, from google-i18n-address.

The library's own check upper-cases cities and insists on its spelling of provinces and districts,
so only its data is used.
"""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from babel import Locale
from babel.core import get_global
from django.conf import settings
from django.utils.translation import to_locale
from i18naddress import VALIDATION_DATA_DIR, load_validation_data

from orders.models.orders import ADDRESS_FIELDS
from orders.numbers import plain

Address = dict[str, str]  # by the names in ADDRESS_FIELDS

# Carriers here need a state from the official list. Elsewhere a region is taken as it is spelt.
WITH_STATES = ("US", "CA", "AU", "BR")
POSTCODE_OPTIONAL = ("CN", "TW")  # couriers do without it, so few customers know theirs
LONGEST = 200  # characters in a field
FIELDS_BY_LETTER = {
    "N": ["name"],
    "A": ["line1", "line2"],
    "C": ["city"],
    "S": ["region"],
    "Z": ["postal_code"],
}


@dataclass(frozen=True)
class Region:
    code: str
    name: str
    postcodes: str  # a pattern for how they start, or "" if the library has none

    def has(self, postcode: str) -> bool:
        return bool(self.postcodes and re.match(self.postcodes, postcode))


@dataclass(frozen=True)
class CountryRules:
    fields: list[str]
    required: set[str]
    postcodes: str  # a pattern
    postcode_examples: list[str]
    postcode_prefix: str
    regions: dict[str, Region]  # by each spelling


def check_address(address: Mapping[str, str]) -> tuple[Address, dict[str, str]]:
    """Returns the tidied address, and "required" or "invalid" for each field that is at fault."""
    tidy = {field: " ".join((address.get(field) or "").split()) for field in ADDRESS_FIELDS}
    faults = {field: "invalid" for field, value in tidy.items() if len(value) > LONGEST}
    required = {"line1", "country"}
    if country := country_code(tidy["country"]):
        rules = _rules(country)
        if "postal_code" not in rules.fields:
            tidy["postal_code"] = ""  # people fill in 00000 where their country has none
        tidy["country"] = country
        if postcode := tidy_postcode(tidy["postal_code"], country):
            tidy["postal_code"] = postcode
        elif tidy["postal_code"]:
            faults["postal_code"] = "invalid"
        tidy["region"], at_fault = _check_region(tidy["region"], postcode, country)
        faults |= dict.fromkeys(at_fault, "invalid")
        required |= rules.required
        if country not in WITH_STATES and tidy["city"]:
            required.discard("region")
    else:
        faults["country"] = "invalid"
    faults |= {field: "required" for field in required if not tidy[field]}
    return tidy, {field: faults[field] for field in ADDRESS_FIELDS if field in faults}


def country_code(text: str) -> str:
    """Returns the two-letter code for a country's code or name, or "" if it is unknown."""
    code = text.strip().upper()
    return code if code in _codes() else _country_names().get(spelling(text), "")


def shows_country(address: Mapping[str, str], country: str) -> bool:
    """Checks that the address is valid in the country, with a region or postcode typical of it.

    A postcode of digits alone proves nothing: 10117 is both in Berlin and in New York.
    """
    tidy, faults = check_address({**address, "country": country})
    if faults.keys() & {"region", "postal_code", "country"}:
        return False
    code, postcode = tidy["country"], address["postal_code"]
    if postcode and not tidy["postal_code"]:
        return False
    place = address["region"] or ("" if code in WITH_STATES else address["city"])
    if region := find_region(place, code):
        return not (postcode and region.postcodes) or region.has(tidy["postal_code"])
    return bool(re.search("[A-Za-z-]", postcode))


def find_region(text: str, country: str) -> Region | None:
    """Finds a state or province by its name or code. `country` is a two-letter code."""
    return _rules(country).regions.get(spelling(text))


def tidy_postcode(text: str, country: str) -> str:
    """Returns the postcode as the country writes it, or "" if it is not valid there."""
    rules = _rules(country)
    typed = plain(text).upper().replace(".", "")
    bare = re.sub(
        rf"^(?:{country}|{country[0]}-|{rules.postcode_prefix or country})[ -]?", "", typed
    )
    for written in (typed, bare, f"{country}-{bare}") if typed else ():
        compact = re.sub("[ -]", "", written)
        for example in rules.postcode_examples:
            cut = re.search("[ -]|$", example)
            if cut and len(example) - len(cut[0]) == len(compact):
                spaced = compact[: cut.start()] + cut[0] + compact[cut.start() :]
                # A gap in another place marks another country's postcode.
                is_alike = written.replace("-", " ") in (compact, spaced.replace("-", " "))
                if is_alike and re.fullmatch(rules.postcodes, spaced):
                    return spaced
        if re.fullmatch(rules.postcodes, written):
            return written
    return ""


def spelling(name: str) -> str:
    """Strips case, accents, spaces and punctuation from a place's name, for comparing."""
    letters = unicodedata.normalize("NFKD", name.casefold().replace("đ", "d"))
    return "".join(filter(str.isalnum, letters))


def _check_region(typed: str, postcode: str, country: str) -> tuple[str, list[str]]:
    """Returns the region to store, and the fields that are invalid."""
    rules, is_state = _rules(country), country in WITH_STATES
    named = find_region(typed, country)
    owners = {region for region in rules.regions.values() if region.has(postcode)}
    if not typed and len(owners) == 1 and "region" in rules.fields:
        named = next(iter(owners))
        typed = named.name
    invalid = ["region"] if is_state and typed and not named else []
    if is_state and named and owners and named not in owners:
        invalid.append("postal_code")
    return named.code if named and is_state else typed, invalid


@cache
def _rules(country: str) -> CountryRules:
    records = load_validation_data(country)
    own = load_validation_data("ZZ")["ZZ"] | records[country]
    letters = re.findall("%([NACSZ])", own.get("lfmt", own["fmt"]))
    fields = dict.fromkeys(field for each in ["N", *letters] for field in FIELDS_BY_LETTER[each])
    required = {FIELDS_BY_LETTER[each][0] for each in own["require"] if each in letters}
    if "region" in required and "city" in fields:
        required.add("city")
        if country not in WITH_STATES:
            required.discard("region")  # the city and the postcode are enough for carriers
    if country in POSTCODE_OPTIONAL:
        required.discard("postal_code")
    return CountryRules(
        fields=list(fields),
        required=required,
        postcodes=own.get("zip", ".+"),
        postcode_examples=own.get("zipex", "").split(","),
        postcode_prefix=own.get("postprefix", "").strip(" -"),
        regions=_regions(records),
    )


def _regions(records: Mapping[str, Mapping[str, str]]) -> dict[str, Region]:
    """Indexes regions by spelling. A record's path is "CA/QC", or "CA/QC--fr" if translated."""
    regions: dict[str, Region] = {}
    for path in sorted((path for path in records if path.count("/") == 1), key=lambda p: "--" in p):
        record = records[path]
        main = records.get(path.partition("--")[0], record)
        name = main.get("lname") or main.get("name") or main["key"]
        for kind in ("key", "name", "lname", "isoid"):
            if (written := spelling(record.get(kind, ""))) and not written.isdigit():
                regions.setdefault(written, Region(main["key"], name, main.get("zip", "")))
    return regions


@cache
def _codes() -> frozenset[str]:
    files = Path(VALIDATION_DATA_DIR).glob("??.json")
    return frozenset(path.stem.upper() for path in files) - {"ZZ"}


@cache
def _country_names() -> dict[str, str]:
    aliases = get_global("territory_aliases").items()  # three-letter codes, and "UK"
    names = {alias: codes[0] for alias, codes in aliases if alias.isalpha() and len(codes) == 1}
    names |= {code: code for code in _codes()}
    for language, _ in reversed(settings.LANGUAGES):  # English is last, so it wins a clash
        territories = Locale.parse(to_locale(language)).territories
        names |= {name: code for code, name in territories.items()}
    names |= settings.COUNTRY_NAMES
    return {spelling(name): code for name, code in names.items() if code in _codes()}
