"""The channels that customers write on, and how each delivers a reply.

To add one, subclass `Channel`, list it in `CHANNELS`, and write its entry point in
`agent/channels/`. Other code asks a conversation's channel what to do, and never for its name.
"""

from datetime import timedelta

from tickets.mail import outgoing
from tickets.models import Conversation, Message, Ticket


class Channel:
    """The defaults suit a channel whose client fetches its messages, so that nothing is sent."""

    name: str  # stored in `Conversation.channel`
    ticket_source = Ticket.Source.CHAT
    # False if anyone can forge the sender. Then nothing that the customer writes proves who they
    # are or confirms a change, and the replies ask them to use a link in an email.
    trusts_sender = True
    # True if a conversation that an emailed code verified closes an hour after its last message.
    code_expires = True
    # True if `send` reaches a customer who has gone away, so that they need no separate mail.
    reaches_absent_customer = False
    # True if the customer gives each conversation a subject, and each one gets a ticket.
    is_threaded = False
    # True if its conversations are only the owner's trials, and not a shop's real data.
    is_for_trials = False

    # These texts are shown to staff.
    identity_label = "verified"
    identity_note = "Verified by the shop’s login or an emailed code."
    byline = ""  # follows the customer's name in the list of runs
    pending_mail_note = ""  # follows "Waiting to be emailed"

    def send(self, locked: Conversation, message: Message) -> None:
        """Deliver a staff reply or a notice.

        This runs in the transaction that stores the message. Queue a job here, and make no
        network call.
        """

    def send_turn(
        self, locked: Conversation, message: Message, *, proposal: str, reports_change: bool
    ) -> None:
        """Deliver the agent's reply. `proposal` is the key of the change that it proposes."""
        self.send(locked, message)

    def destination(self, conversation: Conversation) -> str:
        """Tell staff where their reply will go, as the end of "It goes to ..."."""
        return f"the conversation with {conversation}"


class Chat(Channel):
    name = "chat"
    pending_mail_note = "unless seen in the chat"
    MAIL_AFTER = timedelta(minutes=2)  # an open page polls many times in that while

    def send(self, locked: Conversation, message: Message) -> None:
        """Queue a mail in case the visitor has left. A poll that fetches the message cancels it."""
        outgoing.queue_notice(locked, message, wait=self.MAIL_AFTER)

    def send_turn(
        self, locked: Conversation, message: Message, *, proposal: str, reports_change: bool
    ) -> None:
        """Send nothing, because the visitor has just written and their page is polling."""

    def destination(self, conversation: Conversation) -> str:
        if conversation.email:
            return f"their chat, or to {conversation.email} if they have left it"
        return "their chat alone: they left no email address"


class Email(Channel):
    name = "email"
    ticket_source = Ticket.Source.EMAIL
    trusts_sender = False
    reaches_absent_customer = True
    is_threaded = True
    identity_label = "email"
    identity_note = (
        "Replies go only to this address. "
        "Anyone can forge a sender, so change nothing on a mail’s word alone."
    )
    byline = "by email"

    def send(self, locked: Conversation, message: Message) -> None:
        outgoing.queue_notice(locked, message)

    def send_turn(
        self, locked: Conversation, message: Message, *, proposal: str, reports_change: bool
    ) -> None:
        # A change's result follows a person's own action, so it cannot be part of a mail loop.
        outgoing.queue(locked, message, is_capped=not reports_change, proposal=proposal)

    def destination(self, conversation: Conversation) -> str:
        return conversation.email


class Api(Channel):
    name = "api"
    code_expires = False  # the caller decides when its customer's session ends


class Terminal(Channel):
    name = "terminal"
    code_expires = False
    is_for_trials = True


CHANNELS = {
    channel.name: channel
    for channel in (
        Chat(),
        Email(),
        Api(),
        Terminal(),
    )
}


def named(name: str) -> Channel:
    if name not in CHANNELS:
        raise LookupError(f"There is no channel {name!r}. The channels are: {', '.join(CHANNELS)}.")
    return CHANNELS[name]


def of(conversation: Conversation) -> Channel:
    """A conversation stays readable after its channel has been removed, and nothing is sent."""
    return CHANNELS.get(conversation.channel) or Channel()


def for_replies(conversation: Conversation) -> Channel:
    """Return the conversation's own channel, or email if the customer last wrote by mail."""
    own, email = of(conversation), CHANNELS[Email.name]
    if own is email or not conversation.subject:  # a chat gets a subject with its first mail
        return own
    written = conversation.messages.filter(author=Message.Author.CUSTOMER, is_aside=False)
    return email if (last := written.last()) and last.came_by_mail else own
