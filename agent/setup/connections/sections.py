"""The parts of the Shop basics, Model and Mail pages: each has a form, a status and a test."""

from collections.abc import Callable
from dataclasses import dataclass

from django.conf import settings
from django.contrib.auth.models import User

from agent.setup.connections import checks, status
from agent.setup.connections.forms import BasicsForm, SettingsForm
from agent.setup.connections.mail_forms import MailboxForm, SenderForm, SendingForm
from agent.setup.connections.model_form import ModelForm
from agent.setup.connections.status import Status


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    about: str
    status: Callable[[], Status]
    form: type[SettingsForm]
    check: Callable[[User], checks.Result] | None = None
    source: str = ""  # of its outage
    is_held: bool = False  # a restored copy on hold must not test it
    rest: type[SettingsForm] | None = None  # what can be edited when the environment sets it

    def editable_form(self, now: Status) -> type[SettingsForm] | None:
        if self.check is None:
            return self.form
        if not settings.DESKHAND_SAVED_CONNECTIONS:
            return None
        return self.rest if now.variables else self.form


BASICS = Section("basics", "", "", status.basics, BasicsForm)
MODEL = Section(
    "model",
    "",
    "A model answers what the built-in playbooks and your articles do not settle. Customers' "
    "messages and order details are sent to it. Any server with OpenAI's API will do.",
    status.model,
    ModelForm,
    checks.check_model,
    status.MODEL,
)
SENDING = Section(
    "sending",
    "Sending (SMTP)",
    "Replies and customers' sign-in codes go out through this server. The test sends you a mail.",
    status.sending,
    SendingForm,
    checks.check_sending,
    status.SENDING,
    is_held=True,
    rest=SenderForm,
)
MAILBOX = Section(
    "mailbox",
    "Mailbox (IMAP)",
    "Use a mailbox that is only for customers. Once it is saved, unread mail of the last 14 days "
    "is fetched, marked as read and answered.",
    status.receiving,
    MailboxForm,
    checks.check_mailbox,
    status.MAILBOX,
    is_held=True,
)
