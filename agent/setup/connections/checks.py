"""The Test buttons. Each tries the settings in use, within a time limit, and says what it found."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.mail import EmailMessage, get_connection

from agent.channels.email import mailbox
from agent.deciders.model.client import PROTOCOL, configured_model
from agent.runtime.journal import release_connection
from agent.setup.connections.probe import probe_protocols
from config.lib.site_settings import SiteSettings
from config.lib.threads import call_within
from tickets.mail import advice, outbox, servers

MODEL_SECONDS = 40  # under the minute after which proxies usually give up
MAIL_SECONDS = 15
TEST_MAIL = "This is the test that you asked for on Deskhand's Mail page. Sending works."


@dataclass(frozen=True)
class Result:
    works: bool
    text: str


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
