"""Rate limits for each visitor and each network address."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from agent.core.steps import Outcome
from agent.models import Run
from tickets.conversations.services import BadMessage
from tickets.limits import Limit
from tickets.models import Conversation, Ticket

FIVE_MINUTES, HOUR, DAY = timedelta(minutes=5), timedelta(hours=1), timedelta(days=1)

MESSAGES_PER_VISITOR = Limit("messages per visitor", 30, FIVE_MINUTES)
MESSAGES_PER_ADDRESS = Limit("messages per address", 120, FIVE_MINUTES)
DAILY_MESSAGES = Limit("messages per address in a day", 2000, DAY)
PHOTOS_PER_VISITOR = Limit("photos per visitor", 10, HOUR)
PHOTOS_PER_ADDRESS = Limit("photos per address", 30, HOUR)
RATINGS_PER_VISITOR = Limit("ratings per visitor", 10, FIVE_MINUTES)
RATINGS_PER_ADDRESS = Limit("ratings per address", 60, FIVE_MINUTES)
TICKETS_PER_CUSTOMER = 3  # a day, for a signed-in customer whose address has no tickets left

WAIT_A_LITTLE = _("That is too many messages for now. Please wait a few minutes.")
ENOUGH_FOR_TODAY = _(
    "We have had too many requests from your network today, so this message was not sent. "
    "Please write to us by email, or try again tomorrow."
)
NO_MORE_PHOTOS = _(
    "We can't take more photos from your network today. "
    "Please describe it in a message, or send the photo by email."
)


class LimitReached(BadMessage):
    """A rate limit is used up. The text is shown to the visitor."""


@dataclass(frozen=True)
class Limits:
    """Each method counts one action against its limits, or raises `LimitReached`."""

    visitor: object
    address: str  # a hash of the network address

    def count_message(self, locked: Conversation) -> None:
        now = timezone.now()
        if not self._take(MESSAGES_PER_VISITOR, MESSAGES_PER_ADDRESS):
            raise LimitReached(WAIT_A_LITTLE)
        if locked.owner_id:  # a person is talking to them, and can judge
            return
        if not DAILY_MESSAGES.take(self.address, now):
            raise LimitReached(ENOUGH_FOR_TODAY)
        self._require_room_for_a_ticket(locked, now)

    def count_photo(self) -> None:
        if not self._take(PHOTOS_PER_VISITOR, PHOTOS_PER_ADDRESS):
            raise LimitReached(_("That is too many photos for now. Please try again in an hour."))

    def count_stored(self, photo: bytes) -> None:
        """Count the stored size, because a small upload can become a large JPEG."""
        most = settings.DESKHAND_ADDRESS_MEGABYTES * 1024
        stored = Limit("kilobytes of photos per address", most, DAY)
        if not stored.take(self.address, timezone.now(), len(photo) // 1024 + 1):
            raise LimitReached(NO_MORE_PHOTOS)

    def count_rating(self) -> None:
        if not self._take(RATINGS_PER_VISITOR, RATINGS_PER_ADDRESS):
            raise LimitReached(WAIT_A_LITTLE)

    def _take(self, per_visitor: Limit, per_address: Limit) -> bool:
        now = timezone.now()
        return per_visitor.take(self.visitor, now) and per_address.take(self.address, now)

    def _require_room_for_a_ticket(self, locked: Conversation, now: datetime) -> None:
        """Refuse a message if the address has no tickets left, since any message may need one."""
        today = Ticket.objects.filter(created_at__gt=now - DAY)
        room = settings.DESKHAND_ADDRESS_TICKETS
        room -= today.filter(origin__visitor=locked.visitor).count()
        unanswered = Run.objects.filter(
            outcome=Outcome.RUNNING, conversation__visitor=locked.visitor
        )
        if unanswered.count() < room or locked.tickets.unresolved().exists():
            return
        customer = locked.customer_id
        if not customer or today.filter(customer=customer).count() >= TICKETS_PER_CUSTOMER:
            raise LimitReached(WAIT_A_LITTLE if room > 0 else ENOUGH_FOR_TODAY)
