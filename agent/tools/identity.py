"""Tools that check who a guest is. Code reads each proof from the customer's own words."""

import re
from dataclasses import replace

from django.utils.translation import gettext_lazy

from agent.core.customer_words import unsourced_words
from agent.core.facts import CodeSent, TooManyTries
from agent.core.goal import Question, Request
from agent.core.state import State
from agent.core.steps import Kind, Observation
from agent.languages.phrases import pattern
from agent.tools.tool import Context, tool
from orders.numbers import order_key, plain
from tickets.conversations import identity
from tickets.conversations.identity import Details, Proof

EMAIL = re.compile(r"[A-Za-z0-9._%+'-]{1,64}@[A-Za-z0-9-]{1,63}(?:\.[A-Za-z0-9-]{1,63})+")
PHONE = re.compile(r"\+?\(?\d(?:[ ().-]{0,2}\d){6,14}")
POSTCODE = re.compile(
    r"(?<![a-z0-9])(?:[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d"
    r"|\d{4} ?(?-i:[A-Z]{2})"
    r"|\d{2,5}-\d{3,4}|\d{3} \d\d|\d{3,7})(?![a-z0-9])",
    re.IGNORECASE,
)
NAMED_DETAIL = re.compile(rf"{pattern('detail_words')}.{{0,40}}", re.IGNORECASE)
CODE = re.compile(r"(?<!\d)(\d{3})[ -]?(\d{3})(?!\d)")
MOST_ORDERS = 50  # that are taken out of a text, each in a pass of its own
TOO_MANY_TRIES = Observation(Kind.DENIED, "Too many tries, or too late.", TooManyTries())


def read_details(text: str, orders: tuple[str, ...], *, asked: bool) -> Details:
    """Finds an email, phone and postcode. Unless we asked, the last two need a label."""
    text = plain(text)
    email = EMAIL.search(text)
    rest = EMAIL.sub(" ", text)
    rest = rest if asked else " ".join(NAMED_DETAIL.findall(rest))
    for number in orders[:MOST_ORDERS]:
        rest = re.sub(rf"(?i)(?<![\w-]){re.escape(order_key(number))}(?![\w-])", ",", rest, count=1)
    phone, postcode = PHONE.search(rest), POSTCODE.search(rest)
    return Details(*(found[0] if found else "" for found in (email, phone, postcode)))


def given_details(request: Request) -> Details:
    *answers, text = request.said(Question.DETAILS)
    read = [read_details(answer, request.orders, asked=True) for answer in answers]
    return next(filter(None, read), read_details(text, request.orders, asked=False))


def read_code(text: str) -> str:
    return "".join(found.groups()) if (found := CODE.search(plain(text))) else ""


def given_code(state: State) -> str:
    answers = (each for request in state.goal.requests for each in request.answers[::-1])
    codes = (read_code(answer.text) for answer in answers if answer.question is Question.CODE)
    return next(filter(None, codes), "")


def _objection(state: State) -> str | None:
    if state.goal.by_mail:
        return "Nothing in a mail proves who wrote it."
    return "The customer is signed in already." if state.principal.verified else None


checks_identity = tool(
    progress=gettext_lazy("Checked who you are"), writes=True, hidden=True, objection=_objection
)


@checks_identity
def check_details(context: Context, order_number: str) -> Observation:
    """Compare the email, phone or postcode that the customer gave with the order's."""
    state = context.state
    about = [request for request in state.goal.requests if order_number in request.orders]
    about += [
        replace(each, orders=(order_number,)) for each in state.goal.requests if not each.orders
    ]
    details = next(filter(None, map(given_details, about)), None)
    if details is None or unsourced_words(order_number, state.goal, " ".join(state.order_numbers)):
        return Observation(Kind.DENIED, "The customer gave no details for that order.")
    match identity.look_up(context.conversation, order_number, details, context.now):
        case Proof.ACCEPTED:
            keys = (*state.principal.looked_up, order_key(order_number))
            summary = f"The details match order {order_number}: its status and tracking are open."
            return Observation(Kind.FOUND, summary, replace(state.principal, looked_up=keys))
        case Proof.WRONG:
            return Observation(Kind.EMPTY, "No order has this number and these details.")
    return TOO_MANY_TRIES


@tool(progress="", writes=True, hidden=True, objection=_objection)  # nothing is proved yet
def send_code(context: Context, to: str) -> Observation:
    """Mail a code to the address of the order with this number, or to this customer's address."""
    requests = context.state.goal.requests
    is_named = "@" not in to and not unsourced_words(to, context.state.goal)
    if is_named or to in (*context.state.principal.looked_up, *context.state.order_numbers):
        sent = identity.send_code(context.conversation, context.now, number=to)
    elif to and any(to == given_details(request).email for request in requests):
        sent = identity.send_code(context.conversation, context.now, email=to)
    else:
        return Observation(Kind.DENIED, "The customer gave no such order number or address.")
    summary = f"If {to} is known to the shop, a code is on its way to its email address."
    return Observation(Kind.FOUND, summary, CodeSent()) if sent else TOO_MANY_TRIES


@checks_identity
def check_code(context: Context) -> Observation:
    """Compare the code that the customer typed with the one that was mailed."""
    if not (code := given_code(context.state)):
        return Observation(Kind.DENIED, "The customer typed no code.")
    match identity.check_code(context.conversation, code, context.now):
        case Proof.ACCEPTED:
            verified = replace(
                context.state.principal, customer_id=context.conversation.customer_id
            )
            return Observation(Kind.FOUND, "The code is right: the customer is verified.", verified)
        case Proof.WRONG:
            return Observation(Kind.EMPTY, "The code is wrong.")
    return TOO_MANY_TRIES
