"""Playbooks for help articles, small talk, asking for a person, and unrecognised requests."""

from dataclasses import replace

from django.utils.translation import gettext as _

from agent.core.customer_words import unsourced_words
from agent.core.facts import IdentityNeeded, OrderFact, Passages, ProductList, TicketFact, Values
from agent.core.goal import Question, Request
from agent.core.state import State
from agent.core.steps import Action
from agent.deciders.parsing.consent import Consent, read_consent
from agent.deciders.playbooks.needs import Act, Need, Say, Unsettled, ask_for_person
from agent.deciders.playbooks.suggestions import answer_from_article, help_search, suggest
from agent.deciders.playbooks.tickets import report_problem, what_to_tell
from agent.deciders.playbooks.which_order import identify
from agent.tools.identity import given_details
from agent.tools.tickets import left_email
from orders.statuses import OrderStatus


def help_article(request: Request, state: State) -> Need:
    search = help_search(request, state)
    result = state.result_of(search)
    if result is None and len(state.goal.requests) == 1:  # a model words its own search
        result = next((each for each in state.results_from(search.tool) if each.conclusive), None)
    if result is None:
        return Act(search, "A general question: search the help articles.")
    if not (isinstance(found := result.fact, Passages) and found.is_sure):
        return suggest(request, state)
    return answer_from_article(found.passages[0])


def greeting(request: Request, state: State) -> Need:
    if state.goal.awaits_person:
        text = _("A person on our team will answer you here. Until then, I'm happy to help.")
        if state.goal.by_mail:
            text = _("I've passed this to a person on our team, who will get back to you.")
        return Say(text, "They are waiting for a person: say that one is coming.", guarded=True)
    text = _("Hello! I can track, change or return an order, and answer questions about the shop.")
    return Say(text, "A greeting: say what we can do.")


def thanks(request: Request, state: State) -> Need:
    return Say(_("Glad to help. Write again any time."), "Nothing more is asked: sign off.")


def aside(request: Request, state: State) -> Need:
    if request.consent is False:
        text = _("All right, I'll leave it there. A person can help too, if you like.")
        return Say(text, "They dropped the request: say so.", True, buttons=(ask_for_person(),))
    if read_consent(request.text, state.goal.language) is Consent.YES:
        text = _("Nothing is waiting for your confirmation. What can I help you with?")
        if not state.goal.paused:
            return Say(text, "A yes, with no proposal open: say that nothing was done.")
    text = _("Take your time.") if state.goal.paused else _("I'm here if you need anything else.")
    return Say(text, "Nothing is asked: answer briefly.")


def person(request: Request, state: State) -> Need:
    if left_email(state):
        if not state.has_done(leave := Action("leave_email")):
            return Act(leave, "They left an address: keep it for staff.", guarded=True)
        return Say(_("Thank you. Our team has your address."), "It is kept: say so.", guarded=True)
    summary = "The customer asked for a person, or raised a topic that always goes to one."
    return Act(Action.of("hand_off", summary=summary), "This is for a person: hand off.", True)


def open_request(request: Request, state: State) -> Need:
    """Leaves the request to a model, with a hint at the next step that only a small one sees."""
    if proof := _identify_guest(request, state):
        return proof
    for number in request.orders:
        if not state.order(number) and not state.result_of(Action.of("get_order", order_id=number)):
            return Unsettled(f"Nothing is known about order {number} yet: look it up.", True)
    shipped = [order for order in state.facts(OrderFact) if order.status is OrderStatus.SHIPPED]
    if any(not state.parcel(number) for order in shipped for number in order.tracking_numbers):
        return Unsettled("It has shipped, so the carrier knows where it is: track the parcel.")
    if report := report_problem(state):
        return Unsettled(report.because, act_first=True)
    if state.facts(TicketFact):
        return Unsettled(what_to_tell(state))
    has_article = any(found.is_sure for found in state.facts(Passages))
    if has_article or any(map(state.facts, (OrderFact, ProductList, Values))):
        return Unsettled("Tell the customer what was found, or open a ticket if they need staff.")
    return Unsettled("No playbook covers this request: use a tool that can help, or hand off.")


def _identify_guest(request: Request, state: State) -> Act | Say | None:
    """Has code check a guest's identity, once they offer a proof or a tool has needed one."""
    refused = [(a, seen.fact) for a, seen in state.results if isinstance(seen.fact, IdentityNeeded)]
    offers_proof = request.orders and given_details(request) and not state.goal.by_mail
    is_answering = request.asked in (Question.DETAILS, Question.CODE) or request.slots.new_code
    if not (refused or offers_proof or is_answering):
        return None
    wanted = [str(action.arguments.get("order_id", "")) for action, _needed in refused]
    typed = tuple(n for n in wanted if n and not unsourced_words(n, state.goal))[-1:]
    request = replace(request, orders=typed or request.orders)
    proof = identify(request, state, verified=any(needed.verified for _action, needed in refused))
    return replace(proof, order=typed[0]) if typed and isinstance(proof, Say) else proof
