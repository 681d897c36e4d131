"""The plan: what each open request still needs. It is worked out anew from every state."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from agent.core.goal import CHANGES, MOST_ASKS, Intent, Question, Request, intent_of
from agent.core.state import State
from agent.core.steps import Outcome, Reply
from agent.deciders.playbooks import changes, general
from agent.deciders.playbooks.needs import Act, Need, Say, Unsettled
from agent.deciders.playbooks.order_status import order_status
from agent.deciders.playbooks.refund_status import refund_status
from agent.replies.handoff import handoff_notice

Playbook = Callable[[Request, State], Need]

PLAYBOOKS: Mapping[Intent, Playbook] = {
    Intent.ORDER_STATUS: order_status,
    Intent.CANCEL_ORDER: changes.cancel_order,
    Intent.CHANGE_ADDRESS: changes.change_address,
    Intent.RETURN: changes.request_return,
    Intent.REFUND_STATUS: refund_status,
    Intent.HUMAN: general.person,
    Intent.HELP: general.help_article,
    Intent.GREETING: general.greeting,
    Intent.THANKS: general.thanks,
    Intent.OPEN: general.open_request,
}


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
        table = PLAYBOOKS if model else {**PLAYBOOKS, Intent.OPEN: general.help_article}
        entries: list[Entry] = []
        later = []
        for request in _open_requests(state):
            need = _unless_stuck(request, table[request.intent](request, state))
            if any(_asks(entry.need) for entry in entries) and _would_ask(request, need):
                later.append(replace(request, asked=None))
            else:
                by_code = not isinstance(need, Unsettled) and (playbooks or need.guarded)
                entries.append(Entry(request, need, by_code))
        return cls(state, tuple(entries), tuple(later))

    @property
    def next(self) -> Entry:
        """Act where we can; then see to what is unsettled; speak last, and a model before code."""

        def rank(entry: Entry) -> tuple[int, bool]:
            is_say = isinstance(entry.need, Say)
            return [Act, Unsettled, Say].index(type(entry.need)), is_say and entry.by_code

        return min(self.entries, key=rank)

    def reply(self, model_text: str = "") -> Reply:
        """What code has to say. With a model's text, only what the model was not asked to say."""
        said = [(e, e.need) for e in self.entries if isinstance(e.need, Say)]
        said.sort(key=lambda pair: _asks(pair[1]))  # a question reads best at the end
        texts = [say.text for entry, say in said if entry.by_code or not model_text]
        if self.later:
            texts.insert(-1, _("I'll come to the rest of your message after this."))
        waiting = [self._waiting(entry.request, say) for entry, say in said if say.question]
        if handoff := self.state.handoff:
            asks_for_email = handoff.has_no_email and not waiting
            texts.append(handoff_notice(handoff.opens_at, asks_for_email=asks_for_email))
        text = "\n\n".join(dict.fromkeys(texts))

        outcomes = [say.outcome for _entry, say in said if say.outcome is not Outcome.ANSWERED]
        unsettled = [e.request for e in self.entries if isinstance(e.need, Unsettled)]
        if not waiting and model_text.rstrip().endswith(("?", "？")):
            waiting = [replace(request, asked=Question.FREE) for request in unsettled]
            outcomes += [Outcome.NEEDS_INPUT] * bool(waiting)
        return Reply(
            text=model_text or text,
            settled=text if model_text else "",
            outcome=Outcome.HANDED_OFF if self.state.handoff else [Outcome.ANSWERED, *outcomes][-1],
            buttons=said[-1][1].buttons if said and (waiting or not self.state.handoff) else (),
            waiting=(*waiting, *self.later),
        )

    def _waiting(self, request: Request, say: Say) -> Request:
        proposal = self.state.proposal if say.question is Question.CONFIRMATION else None
        return replace(
            request,
            asked=say.question,
            times_asked=request.times_asked + 1 if say.question is request.asked else 1,
            orders=(say.order,) if say.order else request.orders,
            change=proposal.key if proposal else "",
        )


def _open_requests(state: State) -> Iterator[Request]:
    """The goal's requests, revised by what has happened since."""
    # A person is asked for last, so that the rest is answered first.
    requests = sorted(state.goal.requests, key=lambda request: request.intent is Intent.HUMAN)
    if proposal := state.proposal:
        # A model may propose a change for a request that the router could not name.
        own = [each for each in requests if changes.concerns(each, proposal)]
        own += [each for each in requests if each.intent is Intent.OPEN]
        source = own[0] if own else Request(Intent.OPEN, state.goal.text)
        yield replace(source, intent=intent_of(proposal.kind), change=proposal.key)
        requests = [each for each in requests if each is not source]
    yield from requests


def _unless_stuck(request: Request, need: Need) -> Need:
    is_repeat = isinstance(need, Say) and need.question and need.question is request.asked
    if (
        is_repeat
        and request.times_asked >= MOST_ASKS
        and request.asked is not Question.CONFIRMATION
    ):
        return Unsettled(
            "The same question has been asked twice, and the answers did not settle it."
        )
    return need


def _asks(need: Need) -> bool:
    return isinstance(need, Say) and need.question is not None


def _would_ask(request: Request, need: Need) -> bool:
    needs_more = request.intent in (*CHANGES, Intent.REFUND_STATUS) and not request.change
    return _asks(need) or (needs_more and not isinstance(need, Say))
