"""Screens what a reply says without figures: statuses, actions and promises. Best effort."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from agent.core.check.evidence import Evidence, order_name
from agent.core.check.phrases import cues, deeds
from agent.core.check.phrases.actions import ACTIONS
from agent.core.check.phrases.promises import DELIBERATING, PROMISING, REMEDIES, SOON
from agent.core.check.phrases.statuses import STATUSES
from agent.core.check.prose import TAKEN, key
from agent.core.check.reading import Reading
from agent.core.check.record import Record
from agent.core.check.truths import Truth, remedy_of
from agent.core.check.values import Name
from agent.core.facts import CodeSent
from orders.statuses import ChangeStatus

NEGATION_REACH = 28  # characters
LONGEST_TITLE = 40  # a longer name of an item may be a sentence in disguise
ONGOING = (Truth.PREPARING, Truth.AT_PICKUP, Truth.RETURNED)
CHANGES = (Truth.CANCELLED, Truth.ADDRESS_CHANGED, Truth.RETURN_ACCEPTED)
SENDING = (Truth.SHIPPED, Truth.ON_ITS_WAY, Truth.DELIVERED, Truth.EMAIL_SENT)


def false_claims(reading: Reading, evidence: Evidence) -> Iterator[str]:
    words = _with_suspect_names(reading)

    def claims(table: Mapping[Truth, re.Pattern[str]]) -> Iterator[Claim]:
        for truth, wording in table.items():
            for match in wording.finditer(words):
                claim = Claim(truth, match, reading, evidence)
                if not (reading.is_asked(match.start()) or claim.is_of_a_code):
                    yield claim

    statuses, actions = list(claims(STATUSES)), list(claims(ACTIONS))
    known = [*statuses, *actions]
    actions += [
        deed for deed in claims({Truth.DEED: deeds.I_HAVE}) if not any(map(deed.runs_into, known))
    ]
    for claim in statuses:
        if claim.states_a_status and not claim.status_holds:
            status = f"{'not ' * claim.is_negated}{claim.truth.value}"
            yield f'The status "{status}" is in no observation{claim.of}.'
    for claim in actions:
        if claim.states_an_action and not claim.action_happened:
            yield f"{claim.quote} claims {claim.truth.value}, and there is no record of that."
    for claim in claims(REMEDIES):
        if claim.is_a_promise and not claim.promise_is_backed:
            yield f"The reply promises {claim.truth.value}, which no record or article supports."


def _with_suspect_names(reading: Reading) -> str:
    """The Lost Ark is no claim, but an item called "Your order was refunded" is."""
    words = reading.words
    for figure in reading.figures:
        if isinstance(name := figure.value, Name) and (
            len(name.text) > LONGEST_TITLE or cues.A_SENTENCE.search(name.text)
        ):
            start, end = figure.start, figure.end
            words = words[:start] + reading.text[start:end] + words[end:]
    return words


@dataclass
class Claim:
    truth: Truth
    match: re.Match[str]
    reading: Reading
    evidence: Evidence

    @property
    def at(self) -> int:
        return self.match.end() - 1

    @property
    def quote(self) -> str:
        end = self._clause_end if self.truth is Truth.DEED else self.match.end()
        return f'"{self.reading.shown[self.match.start() : end].strip(" ,.;!。")}"'

    @property
    def _clause_end(self) -> int:
        return int(self.reading.clauses.around(self.at).stop)

    def runs_into(self, other: "Claim") -> bool:
        return other.match.start() <= self.match.end() < other.match.end()

    @property
    def of(self) -> str:
        mention = self.reading.mention(self.at)
        return f" of order {mention.records[0].number}" if mention else ""

    @cached_property
    def lead(self) -> str:
        """The clause up to the end of the claim, without "I can confirm" and its like."""
        start = self.reading.clauses.around(self.match.start()).start
        lead = re.sub(f"{TAKEN}+", TAKEN, self.match.string[start : self.match.end()])
        return cues.VOUCHING.sub("", lead)

    # How it is meant

    @property
    def is_of_a_code(self) -> bool:
        """A code that is on its way is no parcel, and is judged as a code."""
        code = ACTIONS[Truth.CODE_SENT]
        return self.truth in SENDING and bool(code.search(self.reading.clause(self.at)))

    @property
    def is_supposed(self) -> bool:
        """Imagined, or reported as the customer's words."""
        part = self.match.string[self.reading.parts.around(self.at).start : self.match.start()]
        clause_only = cues.CONTRAST.search(part)
        return bool(
            cues.CONDITION.search(self.lead if clause_only else part)
            or cues.CONDITION_AFTER.match(self.match.string, self.match.end())
            or cues.THEIR_WORDS.search(self.lead)
        )

    @cached_property
    def is_negated(self) -> bool:
        near = self.lead[-NEGATION_REACH - len(self.match[0]) :]
        if self.truth is Truth.DELIVERY_FAILED:  # the "not" of "not successful" denies no failure
            near = near.removesuffix(self.match[0])
        return bool(cues.NEGATION.search(near))

    @property
    def is_conditional(self) -> bool:
        return bool(cues.CONDITION.search(self.reading.sentence(self.at)))

    @property
    def states_a_status(self) -> bool:
        future = cues.FUTURE.search(self.lead) and self.truth is not Truth.ON_TIME
        pending = cues.PENDING.search(self.lead) and self.truth not in ONGOING
        if future or pending or self.is_supposed or cues.POSSIBILITY.search(self.lead):
            return False
        general = cues.IN_GENERAL.search(self.reading.sentence(self.at))
        if general and not self.reading.is_about_this_order(self.at):
            return False
        return not self._is_sympathy

    @property
    def _is_sympathy(self) -> bool:
        """Sorry for what only the customer can know, or for their complaint before any look-up."""
        if self.truth is Truth.DELIVERED and self.is_negated:
            return bool(cues.SYMPATHY.search(self.lead))
        complaint = self.match.re.search(key(self.evidence.state.goal.text))
        return bool(complaint and cues.APOLOGY.search(self.lead) and not self.evidence.records)

    @property
    def states_an_action(self) -> bool:
        invited = self.is_conditional or cues.INVITING.search(self.reading.sentence(self.at))
        offered = invited and cues.FUTURE.search(self.lead)
        opening = self.lead[: -len(self.match[0])]
        possible = offered or cues.POSSIBILITY.search(opening)
        return not (self.is_negated or self.is_supposed or possible)

    @property
    def is_a_promise(self) -> bool:
        clause = self.reading.clause(self.at)
        promised = PROMISING.search(self.lead) or cues.PROMISING_AFTER.match(
            self.match.string, self.match.end()
        )
        return bool(promised) and not (
            cues.NEGATION.search(clause) or DELIBERATING.search(self.lead)
        )

    # Whether it is so

    @property
    def status_holds(self) -> bool:
        verdicts = [self._holds_for(record) for record in self.reading.subject(self.at)]
        if not verdicts:  # with no order in sight, "nothing was cancelled" is the safe thing to say
            return self.is_negated and self.truth in CHANGES
        of_each = self._is_of_all or self.reading.mention(self.at)
        return all(verdicts) if of_each else any(verdicts)

    def _holds_for(self, record: Record) -> bool:
        standings = record.standings()
        if self.truth is Truth.REFUNDED and cues.REMAINDER.search(self.lead):
            return self.is_negated or len(record.refunds) > 1
        if self.is_negated:
            waiting = self.truth is Truth.SHIPPED and any(Truth.PREPARING in s for s in standings)
            untracked = 0 < len(record.parcels) < record.parcel_count
            partly = untracked and self.truth is Truth.DELIVERED and not self._is_of_a_parcel
            return waiting or partly or any(self.truth not in each for each in standings)
        if self.truth is Truth.DELIVERED and not self._is_of_a_part and not record.wholly_delivered:
            return False
        verdicts = [self.truth in each for each in standings]
        return any(verdicts) and (all(verdicts) or not self._is_of_all)

    @property
    def _is_of_all(self) -> bool:
        return bool(cues.EVERY.search(self.lead))

    @property
    def _is_of_a_parcel(self) -> bool:
        mention = self.reading.mention(self.at)
        return mention is not None and mention.by == "parcel"

    @property
    def _is_of_a_part(self) -> bool:
        sentence = self.reading.text[self.reading.sentences.around(self.at)]
        return self._is_of_a_parcel or bool(cues.A_PART.search(sentence))

    @property
    def action_happened(self) -> bool:
        state = self.evidence.state
        match self.truth:
            case Truth.HANDOFF:
                return any(ticket.handoff for ticket in self.evidence.tickets)
            case Truth.TICKET:
                return self._is_ticketed
            case Truth.CODE_SENT:
                return bool(state.facts(CodeSent))
            case Truth.SETTLED:
                acted = state.effects or self._is_recorded(Truth.CHANGE_REQUESTED)
                return bool(acted or self._is_recorded(Truth.REFUNDED)) and not state.proposal
            case Truth.NOTHING_PENDING:
                return not state.proposal
            case Truth.DEED:
                return self._deed_is_explained
        return self._is_recorded(self.truth)

    @property
    def _is_ticketed(self) -> bool:
        tickets = self.evidence.tickets
        named = {order_name(record.number) for record in self.reading.subject(self.at)}
        if self.reading.names_an_order(self.match.start()):
            return any(not each.order or order_name(each.order) in named for each in tickets)
        with_staff = self._is_recorded(Truth.CHANGE_REQUESTED)
        return bool(tickets) or (with_staff and not cues.TICKET.search(self.match[0]))

    @property
    def _deed_is_explained(self) -> bool:
        """Closed by default: the agent can do few things, and a model can name any number."""
        deed = self.match.string[self.match.end() : self._clause_end]
        if deeds.HARMLESS.match(deed):
            return True
        if deeds.PREPARING.match(deed) and self.evidence.state.changes:
            return True
        if deeds.CARRYING_OUT.match(deed):
            return any(map(self._is_recorded, CHANGES))
        with_staff = self.evidence.tickets or self._is_recorded(Truth.CHANGE_REQUESTED)
        return bool(with_staff and deeds.REFERRING.match(deed) and not deeds.OUTSIDER.search(deed))

    def _is_recorded(self, truth: Truth) -> bool:
        standings = (s for record in self.reading.subject(self.at) for s in record.standings())
        return any(truth in each for each in standings)

    @property
    def promise_is_backed(self) -> bool:
        clause = self.reading.clause(self.at)
        beyond_the_record = cues.REMAINDER.search(clause) or SOON.search(clause)
        if self._is_recorded(self.truth) and not beyond_the_record:
            return True
        changes = [c for record in self.reading.subject(self.at) for c in record.changes.values()]
        waiting = (ChangeStatus.PROPOSED, ChangeStatus.REQUESTED)
        if self.is_conditional and any(
            change.status in waiting and self.truth in remedy_of(change) for change in changes
        ):
            return True
        as_policy = self.is_conditional or not self.reading.names_an_order(self.at)
        return as_policy and any(_offers(text, self.truth) for text in self.evidence.texts)


def _offers(article: str, remedy: Truth) -> bool:
    """It speaks of the remedy in a clause that does not rule it out."""
    clauses = re.split(r"[.,;!?。\n]", key(article))
    return any(REMEDIES[remedy].search(each) and not cues.NEGATION.search(each) for each in clauses)
