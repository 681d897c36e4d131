"""Reads what a customer typed for one input of a shop's action."""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal

from babel import Locale
from babel.numbers import NumberFormatError, parse_decimal
from django.utils.translation import gettext as _

from agent.core.skills import SkillInput
from agent.deciders.parsing.answers import count_in
from agent.deciders.parsing.consent import Consent, read_consent
from agent.languages.phrases import words
from agent.replies.formats import paragraph
from orders.skills.inputs import LONGEST_INPUT, Input
from orders.skills.placeholders import BadValue

# One number, with at most a few words around it: "4 weeks please".
LONE_NUMBER = re.compile(r"[^\d−-]{0,30}?(-?[.,]?\d+(?:[.,]\d+)*)\D{0,30}")


class BadInput(ValueError):
    """Its message is for the customer, in their language."""


def read_input(rules: SkillInput, typed: str, language: str) -> object:
    """Returns the value as the action takes it, or "" for an optional one that was left blank."""
    typed = typed.strip()
    if not typed:
        if rules.required:
            raise BadInput(_("Please fill this in."))
        return ""
    # A mistyped value must not become another one, so the action's own rules have the last word.
    checked = Input(
        type=rules.type, choices=rules.choices, minimum=rules.minimum, maximum=rules.maximum
    )
    with suppress(BadValue, ValueError):
        return checked.parse(_value(rules, typed, language))
    raise BadInput(_expected(rules))


def _value(rules: SkillInput, typed: str, language: str) -> object:
    if typed in rules.choices:
        return typed
    if same := [each for each in rules.choices if words(each) == words(typed)]:
        return same[0] if len(same) == 1 else typed
    match rules.type:
        case "integer" | "number":
            found = LONE_NUMBER.fullmatch(typed)
            return str(_number(found[1], language)) if found else count_in(typed, language)
        case "boolean":
            named = {tuple(words(_("Yes"))): True, tuple(words(_("No"))): False}
            said = {Consent.YES: True, Consent.NO: False, None: None}
            return named.get(tuple(words(typed)), said.get(read_consent(typed, language)))
    return typed


def _number(written: str, language: str) -> Decimal:
    """Reads "1,5" as the customer's language does, and refuses what it could only guess."""
    with suppress(NumberFormatError):
        return parse_decimal(written, Locale.parse(language, sep="-"), strict=True)
    return Decimal(str(float(written)))


def _expected(rules: SkillInput) -> str:
    if rules.choices or rules.type == "boolean":
        listed = ", ".join(rules.choices or (_("Yes"), _("No")))
        return _("Please choose one of these: %(choices)s.") % {"choices": listed}
    if rules.type == "date":
        return _("Please give a date in this form: %(date)s.") % {"date": date(2030, 12, 31)}
    if rules.type == "string":
        return _("Please use plain text of at most %(most)s characters.") % {"most": LONGEST_INPUT}
    sentences = [
        _("Please give a whole number.") if rules.type == "integer" else _("Please give a number.")
    ]
    if rules.minimum is not None:
        sentences.append(_("The lowest is %(number)s.") % {"number": rules.minimum})
    if rules.maximum is not None:
        sentences.append(_("The highest is %(number)s.") % {"number": rules.maximum})
    return paragraph(sentences)
