"""Stores what a visitor sends: messages, photos and a rating."""

from dataclasses import dataclass
from functools import cached_property

from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.db import transaction
from django.utils.crypto import salted_hmac
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from agent.channels.widget.limits import Limits
from agent.channels.widget.sessions import Visitor
from agent.models import Run
from agent.runtime import runs, tasks
from tickets.channels import Chat
from tickets.conversations import card_numbers, identity, photos, services
from tickets.conversations.services import BadMessage
from tickets.models import Conversation


class StaleButton(BadMessage):
    """The pressed button belongs to a message that is no longer the latest."""


@dataclass(frozen=True)
class Sender:
    visitor: Visitor
    address: str

    def send_message(
        self, text: str, client_id: str, *, answers: int | None, playbooks: bool
    ) -> None:
        if run := self.store_message(text, client_id, answers=answers, playbooks=playbooks):
            tasks.wake(run)

    def store_message(
        self, text: str, client_id: str, *, answers: int | None, playbooks: bool
    ) -> Run | None:
        """`answers` is the sequence number of the message whose button was pressed."""
        text = services.check_message(text, client_id)
        with transaction.atomic():
            locked = self._lock()
            if locked.sequence and self._has_sent(client_id):
                return None
            spoken = locked.messages.filter(is_aside=False)
            if answers is not None and spoken.filter(sequence__gt=answers).exists():
                raise StaleButton(
                    _("That button is out of date. Please answer the latest message.")
                )
            self._limits.count_message(locked)
            return runs.start_with(locked, text, client_id, playbooks=playbooks)

    def send_photo(self, upload: "File[bytes]", client_id: str) -> None:
        services.check_message("Photo", client_id)
        if self._has_sent(client_id):
            return
        self._limits.count_photo()  # decoding is the cost, so a file that is no photo counts too
        jpeg = photos.check_photo(upload)
        with transaction.atomic():
            locked = self._lock()
            if not self._has_sent(client_id):
                self._limits.count_stored(jpeg)
                photos.add_photo(locked, jpeg, client_id)

    @transaction.atomic
    def rate(self, rating: str, comment: str) -> None:
        if rating not in Conversation.Rating.values:
            raise BadMessage(_("Please choose yes or no."))
        comment = card_numbers.mask(services.check_message(comment)) if comment.strip() else ""
        locked = self._lock()
        if not locked.messages.exists():
            raise BadMessage(_("There is nothing to rate yet."))
        self._limits.count_rating()
        locked.advance(rating=rating, rating_comment=comment or locked.rating_comment)
        Run.take_rating(locked)

    def _lock(self) -> Conversation:
        """Lock the conversation, creating it if needed. A later refusal rolls the creation back."""
        locked, _is_new = Conversation.objects.select_for_update().get_or_create(
            pk=self.visitor.conversation_id,
            defaults={
                "channel": Chat.name,
                "customer_id": self.visitor.customer_id,
                "visitor": self._address_hash,
                "language": get_language() or "",
            },
        )
        if locked.sequence == 0 and self.visitor.was_erased:  # erasure deleted their conversation
            raise PermissionDenied
        identity.stay_verified(locked)
        return locked

    def _has_sent(self, client_id: str) -> bool:
        return services.has_message(self.visitor.conversation_id, client_id)

    @property
    def _limits(self) -> Limits:
        return Limits(self.visitor.customer_id or self.visitor.conversation_id, self._address_hash)

    @cached_property
    def _address_hash(self) -> str:
        """The hash is keyed, because there are few enough addresses to try them all."""
        return salted_hmac("deskhand.address", self.address, algorithm="sha256").hexdigest()
