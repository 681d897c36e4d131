"""Decides who wrote a mail, which is not always its sender, and whether it may be answered.

No address here proves anything. Each is safe to use because answers go to that address alone.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from django.contrib.auth.models import User

from orders.models import Customer
from tickets.mail import automatic, forms, ids, quotes
from tickets.mail.parser import ADDRESS, ParsedMail, address_in
from tickets.mail.words import any_of
from tickets.models import Mail

NO_ADDRESS = "Its From header holds no address to answer."
MAILER = re.compile(
    r"(?:.*[-_.+])?(?:mailer|notif[a-z]+|(?:web|contact)?forms?|submissions?|wordpress|website|www)"
    r"(?![a-z])"
)
FORWARD_SUBJECT = re.compile(rf"(?:\[[^\]]*\] ?)?{any_of('forward_prefixes')} ?[:：]")
REDIRECTED_BY = ("resent-from", "x-ms-exchange-inbox-rules-loop", "x-ms-exchange-forwardingloop")


@dataclass(frozen=True)
class Author:
    address: str
    objection: str = ""  # why the mail is set aside
    doubt: str = ""  # why it gets a ticket and no automatic answer
    used_form: bool = False


def author_of(parsed: ParsedMail) -> Author:
    if reason := automatic.why_surely(parsed):
        return Author(parsed.sender, objection=reason)
    if Mail.objects.filter(pk__in=ids.tokens(parsed.header_id)).exists():
        return Author(parsed.sender, objection=automatic.OURS)
    sender = _before_the_group(parsed)
    author = _forwarded(parsed, sender) or _of_form(parsed, sender) or _direct(parsed, sender)
    return replace(author, address=_as_stored(author.address))


def is_forward(parsed: ParsedMail) -> bool:
    by_subject = parsed.quoting.earlier and FORWARD_SUBJECT.match(parsed.subject)
    return parsed.quoting.is_forward or bool(by_subject)


def _forwarded(parsed: ParsedMail, sender: str) -> Author | None:
    """Find the first writer of a mail that a colleague forwarded, in the text or attached."""
    if not _is_colleague(sender):
        return None
    first = ""
    if is_forward(parsed):
        written, body = quotes.headers_and_body(parsed.quoting.earlier)
        first = address_in(written)
        if ids.is_our_address(first) and automatic.why_probably(parsed):
            return None  # a rule passed our own alert back
        if _is_a_mailer(first):
            first = forms.read(body).email
    for attached in (each for each in parsed.attachments if each.name.endswith(".eml")):
        with suppress(Exception):  # Python's parser has no one way to report a broken mail
            first = first or ParsedMail(attached.content, headers_only=True).sender
    if _is_an_outsider(first):
        return Author(first, doubt=f"{sender} forwarded this mail. Your reply goes to {first}.")
    if is_forward(parsed) and not automatic.why_automatic(parsed) and not _is_customer(sender):
        return Author(sender, doubt="A colleague forwarded this mail. Its writer is not known.")
    return None


def _of_form(parsed: ParsedMail, sender: str) -> Author | None:
    """Find a contact form's visitor, in Reply-To or in the text."""
    if _is_customer(sender) and not ids.is_the_shops(sender):
        return None
    form, reply_to = forms.read(parsed.text), address_in(parsed.header("reply-to"))
    is_passed_on = _came_by_group(parsed) or _came_by_redirect(parsed)
    is_marked = automatic.why_probably(parsed) and not is_passed_on
    if ids.is_our_address(sender) and parsed.header("auto-submitted") and not reply_to:
        return None  # one of our own alerts, which may quote a customer
    reply_to, named = (
        each if each != sender and _is_an_outsider(each) else "" for each in (reply_to, form.email)
    )
    is_confirmed = named == reply_to or (not form.email and _is_a_mailer(sender))
    if reply_to and form.message and is_confirmed:
        return Author(reply_to, used_form=True)
    is_elsewhere = reply_to and _domain(reply_to) != _domain(sender)
    if reply_to and (named or _is_customer(reply_to) or (is_elsewhere and not is_marked)):
        visitor = reply_to
    elif named and (form.message or (_is_a_mailer(sender) and not is_marked)):
        visitor = named
    elif ids.is_the_shops(sender) and _is_a_mailer(sender):
        mentioned = {address_in(each.rstrip(".")) for each in ADDRESS.findall(parsed.text)[:50]}
        outsiders = [] if is_marked else list(filter(_is_an_outsider, mentioned))
        visitor = reply_to or (outsiders[0] if len(outsiders) == 1 else "")
    else:
        visitor = ""
    # A store's notice of a new order names the buyer in the same ways, and they asked nothing.
    doubt = f"{sender} sent this mail, which names {visitor} as its writer. Your reply goes there."
    return Author(visitor, doubt=doubt, used_form=True) if visitor else None


def _direct(parsed: ParsedMail, sender: str) -> Author:
    """Take the sender as the writer, and judge whether a program sent the mail."""
    if reason := automatic.why_unanswerable(sender) or ("" if sender else NO_ADDRESS):
        has_message = forms.framed(parsed.text) or forms.read(parsed.text).message
        if reason == automatic.NO_REPLIES and has_message:
            return Author(sender, doubt="It holds someone's message, but no address to answer.")
        return Author(sender, objection=reason)
    reason = automatic.why_probably(parsed)
    if not reason and not automatic.declines_answers(parsed):
        doubt = "Its sender looks like a program, and it names no other address."
        return Author(sender, doubt=doubt if _is_a_mailer(sender) else "")
    redirecting = ADDRESS.findall(parsed.header(*REDIRECTED_BY).lower())
    # A colleague's program may be answering our alert, and a ticket would raise another alert.
    is_internal = _is_colleague(sender) and (parsed.references or reason)
    is_only_grouped = _came_by_group(parsed) and not parsed.header("auto-submitted")
    is_own_rule = sender in redirecting  # a rule in the sender's own mailbox wrote it
    if (is_own_rule or is_internal) and not is_only_grouped:
        return Author(sender, objection=reason or automatic.AUTOMATIC)
    doubt = "It has the marks of automatic mail, but a person may have written it."
    is_generated = reason == automatic.AUTOMATIC
    is_expected = _came_by_redirect(parsed) if is_generated else _came_by_group(parsed)
    if is_expected:  # the group or the redirect added those headers
        is_plain = _is_customer(sender) and reason != automatic.BOUNCE
        is_bulk = "bulk" in parsed.header("precedence").lower()
        return Author(sender, doubt="" if is_plain and not is_bulk else doubt)
    is_passed_on = redirecting or parsed.header("x-original-sender") or forms.framed(parsed.text)
    is_unprompted = _is_customer(sender) and not parsed.references and reason != automatic.LIST
    if is_passed_on or is_unprompted or not reason:
        return Author(sender, doubt=doubt)
    return Author(sender, objection=reason)


def _came_by_redirect(parsed: ParsedMail) -> bool:
    return any(map(ids.is_the_shops, ADDRESS.findall(parsed.header(*REDIRECTED_BY).lower())))


def _came_by_group(parsed: ParsedMail) -> bool:
    """Tell whether the mail was written to one of the shop's group addresses."""
    named = parsed.header("list-id", "list-post", "mailing-list", "x-beenthere").lower()
    written_to = ADDRESS.findall(parsed.header("to", "cc").lower())
    return any(
        ids.is_the_shops(each) and (each in named or f"<{each.replace('@', '.')}>" in named)
        for each in written_to
    )


def _before_the_group(parsed: ParsedMail) -> str:
    """Return the real sender. A group may replace From with its own address to pass DMARC."""
    if parsed.sender in parsed.header("list-post", "mailing-list").lower():
        for name in ("x-original-from", "x-original-sender"):
            if original := address_in(parsed.header(name)):
                return original
    return parsed.sender


def _as_stored(address: str) -> str:
    """Drop a +tag, such as marketplaces add, if only the plain address is a customer's."""
    untagged = re.sub(r"\+[^@]*", "", address)
    known = Customer.objects.filter(email__in=[address, untagged]).values_list("email", flat=True)
    return untagged if list(known) == [untagged] else address


def _is_customer(address: str) -> bool:
    return bool(address) and Customer.objects.filter(email=_as_stored(address)).exists()


def _is_colleague(address: str) -> bool:
    staff = User.objects.filter(is_staff=True, is_active=True, email__iexact=address)
    return bool(address) and (ids.is_the_shops(address) or staff.exists())


def _is_a_mailer(address: str) -> bool:
    is_named_so = MAILER.match(address.partition("@")[0]) and not _is_customer(address)
    return bool(automatic.why_unanswerable(address) or is_named_so)


def _is_an_outsider(address: str) -> bool:
    return bool(address) and not ids.is_the_shops(address) and not _is_a_mailer(address)


def _domain(address: str) -> list[str]:
    """Return the labels of the registered domain, such as example.com or example.co.uk."""
    labels = address.partition("@")[2].split(".")
    return labels[-3:] if len(labels) > 2 and labels[-2] in ("co", "com", "org") else labels[-2:]
