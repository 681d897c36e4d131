"""Catches the few harmful false claims, such as "refunded", by each pack's `claims.toml`."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from agent.core.check.figures import Figure, covered
from agent.core.check.known import observed, walk
from agent.core.facts import (
    ChangeFact,
    NotAllowed,
    OrderFact,
    ParcelFact,
    Passage,
    TicketFact,
    TicketStatus,
    Values,
)
from agent.core.goal import traits_of
from agent.core.state import State
from agent.languages import codes, pack_file, with_english
from agent.languages.phrases import Phrases, Words, words
from orders.statuses import ChangeStatus, OrderStatus, Progress, Rule

CLAIMS = {
    "cancelled": "the order was cancelled",
    "refunded": "a refund was made",
    "shipped": "the order was shipped",
    "on_its_way": "the order is on its way",
    "out_for_delivery": "the order is out for delivery",
    "delivered": "the order was delivered",
    "address_changed": "the address was changed",
    "return_started": "a return was started",
    "ticket_opened": "a ticket was opened",
    "passed_on": "this was passed to a person",
}
WITH_STAFF = ("ticket_opened", "passed_on")
# These do the most harm when false, since a customer who is told one stops asking.
ABOUT_CHANGES = ("cancelled", "refunded", "address_changed")
ABOUT_PARCELS = ("shipped", "on_its_way", "out_for_delivery", "delivered")
CLAIMS_BY_STATUS = {
    OrderStatus.SHIPPED: ("shipped", "on_its_way"),
    OrderStatus.DELIVERED: ("shipped", "delivered"),
    OrderStatus.CANCELLED: ("cancelled",),
    OrderStatus.RETURNED: ("shipped", "delivered", "return_started"),
    OrderStatus.REFUNDED: ("shipped", "delivered", "return_started", "cancelled", "refunded"),
}
SENTENCE = re.compile(r"(?:[^.!?؟。\n]|\.(?=\w))+[.!?؟。]*")
CLAUSE = re.compile(r"(?:[^,;:、—]|,(?=\d))+")
LONGEST_GAP = 8  # words between "has been" and its verb


class ClaimWords:
    def __init__(self, table: Mapping[str, Any]) -> None:
        def listed(*names: str, within: Mapping[str, Any] = table) -> Phrases:
            return Phrases(*(within.get(name, "") for name in names))

        self.done, self.fillers = listed("done"), listed("fillers", "orders")
        self.conditions = listed("conditions", "reported")
        self.hedges, self.repeating = listed("negations", "hedges"), listed("negations", "reported")
        self.joins = listed("joins")
        self.claims = {
            claim: (
                listed("verbs", within=table[claim]),
                listed("phrases", within=table[claim]),
                Phrases(table[claim].get("about", table["orders"])),
            )
            for claim in CLAIMS
            if claim in table
        }

    def claims_in(self, said: Words) -> Iterator[tuple[str, bool]]:
        """Yields each claim in a clause, and whether the clause says nothing else."""
        done, ends = self.done.places(said), {end for _, end in self.done.spans(said)}
        fillers = self.fillers.places(said)
        fillers |= {place for place, word in enumerate(said) if re.search(r"\d", word)}
        for claim, (verbs, phrases, about) in self.claims.items():
            if not (subjects := about.places(said)):
                continue
            between, found = fillers | subjects, phrases.places(said)
            for start, end in verbs.spans(said):
                gaps = (
                    range(at, start) for at in range(start - LONGEST_GAP, start + 1) if at in ends
                )
                if any(between.issuperset(gap) for gap in gaps):
                    found.update(range(start, end))
            if found:
                yield claim, len(between | found | done) == len(said)


@dataclass(frozen=True)
class Statement:
    claim: str
    said: Words  # its clause
    is_bare: bool  # it is a whole sentence, which says nothing else


class ClaimScreen:
    def __init__(self, text: str, figures: list[Figure], state: State) -> None:
        self.state = state
        # The dots and commas inside a figure end no clause, and its digits name no order.
        self.text = covered(text, (f for f in figures if f.kind not in ("number", "code")), "0")
        clauses = [
            (sentence.start() + clause.start(), clause[0])
            for sentence in SENTENCE.finditer(self.text)
            for clause in CLAUSE.finditer(sentence[0])
        ]
        packs = [_packs().get(code) for code in with_english(state.goal.language)]
        self._starts = [start for start, _ in clauses]
        self._repeats = [
            _is_question(clause) or any(p.repeating.found_in(words(clause)) for p in packs if p)
            for _, clause in clauses
        ]

    def is_repeating(self, figure: Figure) -> bool:
        """Returns whether the figure's clause asks, denies, or reports what the customer said."""
        return bool(self._starts) and self._repeats[bisect_right(self._starts, figure.start) - 1]

    def faults(self, only_bare: bool) -> Iterator[str]:
        state, statements = self.state, list(_statements(self.text))
        if only_bare:  # a shop's own tool or action may know more than the order does
            knows_more = state.facts(Values) or any(map(_is_done_action, observed(state)))
            statements = [e for e in statements if e.is_bare and not knows_more]
        if not statements:
            return
        parts = [part for _, part in walk(observed(state))]
        truths = {truth for part in parts for truth in _supported_claims(part)}
        truths |= {(claim, "") for claim in WITH_STAFF if state.goal.awaits_person}
        orders = {*state.order_numbers, *(e.number for e in parts if isinstance(e, OrderFact))}
        parcels = {each.tracking_number for each in parts if isinstance(each, ParcelFact)}
        for line in (each for each in state.goal.earlier if each.author != "customer"):
            unnamed = {"", *orders} if line.author == "staff" else {""}
            for each in _statements(line.text):
                truths |= {(each.claim, number) for number in _named(each, orders) or unnamed}
        articles = [" ".join(words(each.text)) for each in parts if isinstance(each, Passage)]
        # Staff may have told of a change in words that the packs lack.
        changes = (
            () if any(line.author == "staff" for line in state.goal.earlier) else ABOUT_CHANGES
        )
        for each in statements:
            named = _named(each, orders | parcels if each.claim in ABOUT_PARCELS else orders)
            if only_bare and each.claim not in changes and not any(map(state.order, named)):
                continue
            true_of = {number for claim, number in truths if claim == each.claim}
            is_true = true_of & named if named and each.claim not in WITH_STAFF else true_of
            if not is_true and not any(" ".join(each.said) in text for text in articles):
                which = f" ({', '.join(sorted(named))})" if named else ""
                yield f"The records do not show that {CLAIMS[each.claim]}{which}. Leave that out."


def _is_done_action(fact: object) -> bool:
    return isinstance(fact, ChangeFact) and bool(fact.title) and fact.status is ChangeStatus.DONE


def _statements(text: str) -> Iterator[Statement]:
    """Yields the text's claims. It tries every pack, as a model may answer in another language."""
    for sentence in SENTENCE.findall(text):
        if _is_question(sentence):
            continue
        stated, hedged = [], set()
        pieces = [words(clause) for clause in CLAUSE.findall(sentence)]
        for pack in _packs().values():
            clauses = [clause for piece in pieces for clause in pack.joins.split(piece) if clause]
            is_conditional = False
            for said, following in zip(clauses, [*clauses, []][1:], strict=True):
                is_conditional |= pack.conditions.found_in(said)
                depends = is_conditional or 0 in pack.conditions.places(following)
                for claim, is_all in pack.claims_in(said):
                    stated.append(Statement(claim, said, is_all and len(clauses) == 1))
                    if depends or pack.hedges.found_in(said):
                        hedged.add((claim, *said))
        # Related languages share verbs but not negations, so one pack's doubt is enough.
        yield from (each for each in stated if (each.claim, *each.said) not in hedged)


def _supported_claims(part: object) -> Iterator[tuple[str, str]]:
    """Yields the claims that a record supports, each with its order's or parcel's number."""
    claims: list[str] = []
    match part:
        case OrderFact():
            claims = [
                *CLAIMS_BY_STATUS.get(part.status, ()),
                *(["refunded"] if part.refunds else []),
            ]
            claims += ["shipped"] if part.tracking_numbers else []
        case NotAllowed():
            claims = [*CLAIMS_BY_STATUS.get(part.status, ())]
            claims += ["shipped"] if part.rule is Rule.SHIPPED else []
            claims += ["return_started", "passed_on"] if part.rule is Rule.ALREADY_REQUESTED else []
        case ParcelFact():
            claims = ["shipped", *(["on_its_way"] if part.status.travelling else [])]
            claims += [part.status.value] if part.status in CLAIMS else []
        case ChangeFact(status=ChangeStatus.DONE, title=""):
            claims = [*traits_of(part.kind).claims_if_done, "passed_on"]
            claims += ["refunded"] if part.progress is Progress.REFUNDED else []
        case ChangeFact() if part.status in ChangeStatus.waiting():
            claims = ["passed_on", *traits_of(part.kind).claims_if_requested]
        case TicketFact() | TicketStatus():
            claims = [*WITH_STAFF]
        case _:
            return
    number = part.number if isinstance(part, OrderFact) else part.order
    yield from ((claim, number) for claim in claims)
    if isinstance(part, ParcelFact):
        yield from ((claim, part.tracking_number) for claim in claims)


def _named(statement: Statement, numbers: set[str]) -> set[str]:
    clause = f" {' '.join(statement.said)} "
    return {number for number in numbers if f" {' '.join(words(number))} " in clause}


def _is_question(text: str) -> bool:
    return bool(re.search("[?؟¿]", text))


@cache
def _packs() -> dict[str, ClaimWords]:
    return {code: ClaimWords(table) for code in codes() if (table := pack_file(code, "claims"))}
