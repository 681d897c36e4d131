"""Requests that are about no order: help articles, small talk, a person, and the open rest."""

from django.utils.translation import gettext as _

from agent.core.facts import IdentityNeeded, OrderFact, Passages, TicketFact
from agent.core.goal import Question, Request
from agent.core.state import State
from agent.core.steps import Action
from agent.deciders.playbooks.identify import identify
from agent.deciders.playbooks.needs import Act, Need, Say, Unsettled, button
from agent.deciders.playbooks.report import report_problem
from agent.deciders.reading.answers import plain_consent
from agent.tools.tickets import left_email
from orders.statuses import OrderStatus

LONGEST_QUESTION = 300


def help_article(request: Request, state: State) -> Need:
    search = Action.of("search_help", question=request.text[:LONGEST_QUESTION])
    result = state.result_of(search)
    if result is None and len(state.goal.requests) == 1:  # a model words its own search
        searches = (s for s in state.steps if s.action and s.action.tool == search.tool)
        result = next((step.observation for step in searches if not step.failed), None)
    if result is None:
        return Act(search, "A general question: search the help articles.")
    if not isinstance(result.fact, Passages):
        return Unsettled("No article covers this, and it must not be guessed at: hand off.", True)
    because = "An article covers it: answer from the article."
    return Say(result.fact.passages[0].text, because, buttons=(button(_("Talk to a person")),))


def greeting(request: Request, state: State) -> Need:
    if state.goal.awaits_person:
        text = _("A person on our team will answer you here. Until then, I'm happy to help.")
        if state.goal.by_mail:
            text = _("I've passed this to a person on our team, who will get back to you.")
        return Say(text, "They are waiting for a person: say that one is coming.", guarded=True)
    text = _("Hello! I can track, change or return an order, and answer questions about the shop.")
    return Say(text, "A greeting: say what we can do.")


def thanks(request: Request, state: State) -> Need:
    if request.consent is False:
        text = _("All right, I'll leave it there. A person can help too, if you like.")
        person = (button(_("Talk to a person")),)
        return Say(text, "They dropped the request: say so.", guarded=True, buttons=person)
    if plain_consent(request.text):
        text = _("Nothing is waiting for your confirmation. What can I help you with?")
        return Say(text, "A yes, with no proposal open: say that nothing was done.", guarded=True)
    return Say(_("Glad to help. Write again any time."), "Nothing more is asked: sign off.")


def person(request: Request, state: State) -> Need:
    if left_email(state):
        if not state.has_done(leave := Action("leave_email")):
            return Act(leave, "They left an address: keep it for staff.", guarded=True)
        return Say(_("Thank you. Our team has your address."), "It is kept: say so.", guarded=True)
    summary = "The customer asked for a person, or raised a topic that always goes to one."
    return Act(Action.of("hand_off", summary=summary), "This is for a person: hand off.", True)


def open_request(request: Request, state: State) -> Need:
    """For a model to settle. Code still says what must come before any reply."""
    needed = state.facts(IdentityNeeded)
    is_proving = needed or request.asked in (Question.DETAILS, Question.CODE)
    verified = any(each.verified for each in needed)
    if is_proving and (proof := identify(request, state, verified=verified)):
        return proof
    for number in request.orders:
        if not state.order(number) and not state.result_of(Action.of("get_order", order_id=number)):
            return Unsettled(f"Nothing is known about order {number} yet: look it up.", True)
    shipped = [order for order in state.facts(OrderFact) if order.status is OrderStatus.SHIPPED]
    if any(not state.parcel(number) for order in shipped for number in order.tracking_numbers):
        return Unsettled("It has shipped, so the carrier knows where it is: track the parcel.")
    if report := report_problem(state):
        return report if report.guarded else Unsettled(report.because, act_first=True)
    if state.facts(TicketFact):
        return Unsettled("Tell the customer what was found, and the ticket's number.")
    if [*state.facts(OrderFact), *state.facts(Passages)]:
        return Unsettled("Tell the customer what was found, or open a ticket if they need staff.")
    return Unsettled("No playbook covers this request: use a tool that can help, or hand off.")
