"""Files a customer's claim on its ticket, so that reporting it again makes no second one."""

from datetime import datetime

from django.db.models import Q

from orders import changes
from orders.changes.items import identities, lines, unit_counts
from orders.models import OrderChange
from orders.payments import return_value
from orders.statuses import ChangeStatus, Progress
from tickets.mail.parser import LARGEST_LOGO
from tickets.models import Ticket

PHOTO_ENDINGS = (".jpg", ".jpeg", ".png", ".heic", ".webp")


def has_photo(ticket: Ticket) -> bool:
    """Returns whether a photo has come, in the chat or attached to a mail."""
    mails = ticket.messages.values_list("mail_in__attachments", flat=True)
    return ticket.messages_with_photos.exists() or any(
        each["name"].lower().endswith(PHOTO_ENDINGS) and each["size"] >= LARGEST_LOGO
        for attached in mails
        for each in attached or ()
    )


def file(claim: OrderChange, ticket: Ticket, now: datetime, *, is_verified: bool) -> OrderChange:
    """Saves the claim, or updates the undecided one about the same items. Returns which it was."""
    named = unit_counts(lines(claim.items)).keys()
    unsettled = Q(status=ChangeStatus.REQUESTED) | Q(progress=Progress.APPROVED)
    for key in ticket.claims.filter(unsettled).values_list("pk", flat=True):
        earlier = changes.lock(key)
        keys = identities(lines(earlier.items))
        left = [item for item, its in zip(earlier.items, keys, strict=True) if its not in named]
        is_about_others = named and earlier.items and left == earlier.items
        if is_about_others:
            continue
        if earlier.status != ChangeStatus.REQUESTED:
            if named <= set(keys):
                return earlier  # staff have chosen its remedy, and the ticket has what was said
            continue
        if not is_verified and earlier.origin != claim.origin:
            return claim  # anyone may know a postcode, so a guest changes nobody else's claim
        if named and left:  # they now say more about some of its items, which get their own claim
            assert earlier.order
            earlier.items, earlier.amount = left, return_value(earlier.order, lines(left))
            claim.resolution = claim.resolution or earlier.resolution
            changes.request(earlier, now)
            continue
        if named:
            earlier.items, earlier.amount = claim.items, claim.amount
            earlier.is_before_tax = claim.is_before_tax
        earlier.origin = claim.origin  # the decision is told where they last asked
        earlier.problem = earlier.problem if claim.problem == "other" else claim.problem
        earlier.resolution = claim.resolution or earlier.resolution
        changes.request(earlier, now)
        return earlier
    changes.request(claim, now)
    ticket.claims.add(claim)
    return claim
