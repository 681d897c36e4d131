"""Asks each request's playbook what it needs next. The plan is worked out anew at every step."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from django.utils.translation import gettext as _

from agent.core.facts import Address, ChangeFact
from agent.core.goal import CHANGES, Goal, Intent, Question, Request, Slots, traits_of
from agent.core.state import State
from agent.core.steps import Button, Outcome, Reply
from agent.deciders.parsing.answers import FREE_TEXT, with_answer
from agent.deciders.playbooks import changes, general, items, skills, tickets
from agent.deciders.playbooks.needs import Act, Need, Say, Unsettled
from agent.deciders.playbooks.orders import order_details, order_status, refund_status
from agent.deciders.playbooks.suggestions import LABELS, label_of, suggest
from agent.replies.changes import NOTHING_CHANGED
from agent.replies.receipts import handoff_notice

Playbook = Callable[[Request, State], Need]

PLAYBOOKS: Mapping[Intent, Playbook] = {
    Intent.ORDER_STATUS: order_status,
    Intent.ORDER_DETAILS: order_details,
    Intent.CANCEL_ORDER: changes.propose,
    Intent.CHANGE_ADDRESS: changes.propose,
    Intent.RETURN: changes.propose,
    Intent.REFUND_STATUS: refund_status,
    Intent.ITEM_PROBLEM: items.item_problem,
    Intent.EDIT_ORDER: changes.propose,
    Intent.TICKET_STATUS: tickets.ticket_status,
    Intent.HUMAN: general.person,
    Intent.HELP: general.help_article,
    Intent.GREETING: general.greeting,
    Intent.THANKS: general.thanks,
    Intent.ASIDE: general.aside,
    Intent.OPEN: general.open_request,
}
MAY_ASK = (*CHANGES, Intent.REFUND_STATUS, Intent.ITEM_PROBLEM)


@dataclass(frozen=True)
class Entry:
    request: Request
    need: Need
    by_code: bool


@dataclass(frozen=True)
class Plan:
    state: State
    entries: tuple[Entry, ...]
    later: tuple[Request, ...]  # we ask one question at a time, and these wait their turn

    @classmethod
    def of(cls, state: State, *, playbooks: bool, model: bool) -> "Plan":
        entries: list[Entry] = []
        later = []
        for request in _open_requests(state):
            need = _playbook_for(request, model=model)(request, state)
            if any(_asks(entry.need) for entry in entries) and _would_ask(request, need):
                later.append(replace(request, asked=None))
            else:
                may_speak = playbooks and not (request.is_guess and model)
                by_code = not isinstance(need, Unsettled) and (may_speak or need.guarded)
                entries.append(Entry(request, need, by_code))
        return cls(state, tuple(entries), tuple(later))

    @property
    def next(self) -> Entry:
        """Picks an action first, then an unsettled request, then a model's reply, then code's."""

        def rank(entry: Entry) -> tuple[int, bool]:
            is_say = isinstance(entry.need, Say)
            return [Act, Unsettled, Say].index(type(entry.need)), is_say and entry.by_code

        return min(self.entries, key=rank)

    @property
    def said(self) -> list[tuple[Entry, Say]]:
        """Returns what the playbooks have to say, with any question last."""
        said = [(e, e.need) for e in self.entries if isinstance(e.need, Say)]
        return sorted(said, key=lambda pair: (_asks(pair[1]), pair[1].suggests))

    def reply(self) -> Reply:
        """Returns the reply as code would write it with no model."""
        says, handoff = [say for _entry, say in self.said], self.state.handoff
        texts = [say.text for say in says]
        if self.later:
            texts.insert(-1, _("I'll come to the rest of your message after this."))
        if self.state.goal.closed_proposal and not self.state.proposal:
            texts.insert(0, str(NOTHING_CHANGED))
        waiting = [self._waiting(entry.request, say) for entry, say in self.said if say.question]
        if handoff:
            asks_for_email = handoff.has_no_email and not waiting
            texts.append(handoff_notice(handoff.opens_at, asks_for_email=asks_for_email))
        outcomes = [say.outcome for say in says if say.outcome is not Outcome.ANSWERED]
        last = says[-1] if says and (waiting or not handoff) else Say("", "")
        reply = Reply(
            text="\n\n".join(dict.fromkeys(texts)),
            outcome=Outcome.HANDED_OFF if handoff else [Outcome.ANSWERED, *outcomes][-1],
            buttons=last.buttons,
            form=last.form,
            waiting=(*waiting, *self.later),
            source=next(filter(None, (say.source for say in says)), None),
            product=next(filter(None, (say.product for say in says)), ""),
        )
        return reply if waiting or handoff else _with_resume_button(reply, self.state.goal)

    def _waiting(self, request: Request, say: Say) -> Request:
        request = replace(request, asked=say.question, change="")
        if say.order:
            request = replace(request, orders=(say.order,))
        if say.question is Question.CONFIRMATION and (proposal := self.state.proposal):
            return replace(request, change=proposal.key, slots=self._slots_of(proposal))
        return request

    def _slots_of(self, proposal: ChangeFact) -> Slots:
        """Returns the details that are needed to make this proposal again, or to correct it."""
        given = next((a.arguments for a, seen in self.state.results if seen.fact == proposal), {})
        parts = {field.name: str(given.get(field.name, "")) for field in fields(Address)}
        parts["country"] = proposal.address.rpartition(", ")[2]
        chosen = proposal.items if traits_of(proposal.kind).lists_chosen_items else ()
        units = tuple(i.sku or i.name for i in chosen for _unit in range(i.units))
        units = _names(given, "swap") or _names(given, "items") or units
        wanted = _names(given, "wanted") if proposal.replacements else ()
        return Slots(
            items=units,
            replacements=wanted * len(units) if len(wanted) == 1 else wanted,
            removed=_names(given, "remove"),
            added=_names(given, "add"),
            reason=proposal.reason,
            resolution=proposal.resolution,
            wanted=proposal.wanted,
            address=Address(**parts) if proposal.address else None,
        )


def _names(arguments: Mapping[str, Any], name: str) -> tuple[str, ...]:
    value = arguments.get(name) or ()
    return tuple(map(str, value)) if isinstance(value, list | tuple) else (str(value),)


def _playbook_for(request: Request, *, model: bool) -> Playbook:
    if request.intent is Intent.OPEN and (request.procedure or request.action):
        return skills.carry_out
    if request.change:
        return changes.settle
    is_unread = request.intent is Intent.OPEN or request.is_guess
    return suggest if is_unread and not model else PLAYBOOKS[request.intent]


def _with_resume_button(reply: Reply, goal: Goal) -> Reply:
    """Adds a button that resumes an unanswered question, or shows a closed proposal again."""
    if not (paused := goal.paused):
        return reply
    first, *others = paused
    was_proposed = first.asked is Question.CONFIRMATION
    if not was_proposed:
        reply = replace(reply, waiting=paused)
    if first.asked is Question.CODE:
        reminder = _("Please type the 6-digit code from our email.")
        reply = replace(reply, text=f"{reply.text}\n\n{reminder}")
    if skill := goal.skill(first.action):
        inputs = None if was_proposed else first.inputs  # they may want to correct one
        resumed = replace(first, inputs=inputs, asked=None)
        back = Button(
            skill.title, skill.title, (first if first.asked is Question.CODE else resumed,)
        )
        return _with_first_button(reply, back, in_place_of=skill.title)
    if first.intent not in LABELS:
        return reply
    if first.asked is Question.REMEDY and reply.outcome is Outcome.NEEDS_INPUT:
        # Their words were most likely an answer that code could not read.
        return replace(reply, buttons=(*items.remedy_buttons(first), *reply.buttons[-1:]))
    again = first if first.asked is Question.CODE else replace(first, asked=None)
    # Another button starts a return or a new address afresh, so this one says how it differs.
    is_exact = was_proposed and first.intent is not Intent.CANCEL_ORDER
    label = _("Show that change again") if is_exact else label_of(first, goal.language)
    if first.asked in FREE_TEXT and reply.outcome is Outcome.NEEDS_INPUT:
        label, again = _("Use what I wrote"), replace(with_answer(first, goal.text), asked=None)
    back = Button(label, label, (again, *others), takes_yes=was_proposed)
    return _with_first_button(reply, back, "" if is_exact else str(LABELS[first.intent]))


def _with_first_button(reply: Reply, button: Button, in_place_of: str) -> Reply:
    """Puts the button before two of the others and the last one, which asks for a person."""
    rest = [each for each in reply.buttons if each.label != in_place_of]
    return replace(reply, buttons=(button, *rest[:-1][:2], *rest[-1:]))


def _open_requests(state: State) -> Iterator[Request]:
    """Yields the goal's requests. One that led to a proposal now carries the proposal's key."""
    # A person is asked for last, so that the rest is answered first.
    requests = sorted(state.goal.requests, key=lambda request: request.intent is Intent.HUMAN)
    if proposal := state.proposal:
        # A model may propose a change for a request that code could not read.
        own = [each for each in requests if changes.concerns(each, proposal)]
        own += [each for each in requests if each.intent is Intent.OPEN or each.is_guess]
        source = own[0] if own else Request(Intent.OPEN, state.goal.text)
        intent = traits_of(proposal.kind).intent
        yield replace(source, intent=intent, change=proposal.key, is_guess=False)
        requests = [each for each in requests if each is not source]
    yield from requests


def _asks(need: Need) -> bool:
    return isinstance(need, Say) and need.question is not None


def _would_ask(request: Request, need: Need) -> bool:
    needs_more = request.intent in MAY_ASK and not request.change
    return _asks(need) or (needs_more and not isinstance(need, Say))
