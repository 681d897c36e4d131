"""Tests the model and the mail servers with the settings in use, each within a time limit."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from django.contrib.auth.models import User
from django.core.mail import EmailMessage, get_connection

from agent.channels.email import mailbox
from agent.core.steps import Action
from agent.deciders.model.client import PROTOCOL, Deadline, Model, ModelError, configured_model
from agent.deciders.model.output import Answer, UnusableOutput
from agent.deciders.model.prompt import Prompt
from agent.deciders.model.protocols import PROTOCOLS
from agent.runtime.journal import release_connection
from agent.tools.dispatcher import Offer
from agent.tools.registry import toolset
from config.lib.site_settings import SiteSettings
from config.lib.threads import call_within
from tickets.mail import advice, outbox, servers

MODEL_SECONDS = 40  # under the minute after which proxies usually give up
MAIL_SECONDS = 15
TEST_MAIL = "This is the test that you asked for on Deskhand's Mail page. Sending works."
EXPECTED = Action.of("get_order", order_id="123")
NOT_A_CALL = "The answer held no tool call that can be read."


@dataclass(frozen=True)
class Result:
    works: bool
    text: str
    try_another_protocol: bool = False


def probe_protocols(model: Model, seconds: Callable[[], float]) -> Iterator[tuple[str, Result]]:
    """Try the model's protocol and then, if that was the fault, the others until one works."""
    yield model.protocol, (first := _probe(model, seconds()))
    for other in PROTOCOLS if first.try_another_protocol else ():
        if other != model.protocol and seconds() > 0:
            yield other, (result := _probe(replace(model, protocol=other), seconds()))
            if result.works:
                return


def _probe(model: Model, seconds: float) -> Result:
    tools = toolset("customer")
    prompt = Prompt(
        tools=[tool for tool in tools.values() if not tool.hidden],
        offers=lambda: [Offer(tools["get_order"], {"order_id": ["123"]})],
        may_reply=False,
        is_small=model.is_small,
        history=['Customer: "Where is order 123?"\nNext: look the order up.'],
    )
    protocol, started = PROTOCOLS[model.protocol], time.monotonic()
    deadline = Deadline(until=started + seconds)
    may_quote = model.wording.quotes_server
    try:
        output = protocol.read(model.post(protocol.PATH, protocol.request(prompt), deadline))
    except ModelError as error:
        return Result(False, str(error), error.wrong_protocol)
    except UnusableOutput as cause:
        return Result(False, str(cause) if may_quote else NOT_A_CALL, True)
    if isinstance(output, Answer):
        return Result(False, "The model answered in words and called no tool.", True)
    if (action := output[0].action).key != EXPECTED.key:
        called = action if may_quote else "something else"
        return Result(False, f"Expected {EXPECTED}, and the model called {called}.", True)
    return Result(True, f"Called {EXPECTED} in {time.monotonic() - started:.1f} s.")


def check_model(staff: User) -> Result:
    """Ask for a tool call. Where the page leaves the protocol open, save the one that works."""
    model, row = configured_model(), SiteSettings.current()
    assert model
    release_connection()
    until = time.monotonic() + MODEL_SECONDS
    tried = list(probe_protocols(model, lambda: until - time.monotonic()))
    (protocol, last), fault = tried[-1], tried[0][1].text
    if not last.works:
        if tried[1:]:
            fault += " No other protocol worked either. Check the address, or try another model."
        return Result(False, fault)
    is_from_page = model.is_saved and not PROTOCOL.is_set
    if is_from_page and not row.model_protocol:
        same = {"model_address": row.model_address, "model_name": row.model_name}
        SiteSettings.objects.filter(model_protocol="", **same).update(model_protocol=protocol)
    elif tried[1:]:
        fix = (
            f"Choose {protocol} as the protocol"
            if is_from_page
            else f"Set {PROTOCOL.name}={protocol}"
        )
        return Result(False, f"The protocol {model.protocol} does not work. {fix}, which does.")
    return Result(True, f"{model.name} answers and can call tools, with the protocol {protocol}.")


def check_sending(staff: User) -> Result:
    """Sign in, and send a mail to the person who asked."""
    server, sender = servers.saved_smtp(), servers.sender()

    def send() -> None:
        with servers.smtp_backend(server) if server else get_connection() as connection:
            if staff.email:
                subject, to = "A test from Deskhand", [staff.email]
                EmailMessage(subject, TEST_MAIL, sender, to, connection=connection).send()

    if error := _failure_of(send):
        return Result(
            False, advice.explain(error, server) if server else outbox.explain(error).text
        )
    if staff.email:
        return Result(True, f"A test mail was sent to {staff.email}. Check that it arrives.")
    return Result(
        True,
        "Connecting worked, but no test mail was sent, because your login has no email address. "
        "Add one under Staff, and test again.",
    )


def check_mailbox(staff: User) -> Result:
    """Sign in and open the inbox. No mail is read."""
    server = servers.imap()
    assert server

    def sign_in() -> None:
        with mailbox.connect(server, MAIL_SECONDS) as connection:
            mailbox.sign_in(connection, server)

    if error := _failure_of(sign_in):
        return Result(False, mailbox.cause_of(error, server))
    return Result(True, f"Signed in to {server.host} as {server.user}, and opened the mailbox.")


def _failure_of(attempt: Callable[[], None]) -> Exception | None:
    release_connection()
    try:
        call_within(MAIL_SECONDS, attempt)
    except Exception as error:  # each library fails in its own way
        return error
    return None
