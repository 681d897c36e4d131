"""The actions that staff take on conversations and on changes that wait for them.

`seen` is the last sequence number that their page has shown.
"""

from collections.abc import Collection, Sequence
from decimal import Decimal

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from orders import changes
from orders.changes import progress
from orders.models import Event, OrderChange
from orders.statuses import ChangeStatus, Progress
from tickets import approvals, from_conversations
from tickets.conversations import attachments, card_numbers, services
from tickets.inbox import reply_box
from tickets.inbox.staff import colleagues, record
from tickets.models import Attachment, Conversation, Message

LONGEST_DECISION_NOTE = 1000
DECISIONS: dict[str, str] = {  # by the change's status after the decision
    ChangeStatus.DONE: "Approved and made.",
    ChangeStatus.SENDING: "Approved, and being sent to the store.",
    ChangeStatus.TO_MAKE: "Approved. Now make it in the store, and mark it under Approvals.",
    ChangeStatus.DECLINED: "Declined.",
    ChangeStatus.STOPPED: "Approved, but not made: the order has shipped or changed since.",
}


class Refused(Exception):
    """An action was not carried out. The text tells the member of staff why."""


@transaction.atomic
def take_over(conversation: Conversation, staff: User) -> None:
    _give(services.lock(conversation.pk), to=staff, by=staff, action="Took over.")


@transaction.atomic
def assign(conversation: Conversation, staff: User, *, to: User) -> None:
    if not colleagues().contains(to):
        raise Refused(f"{to} cannot answer conversations. Choose someone else.")
    _give(services.lock(conversation.pk), to=to, by=staff, action=f"Assigned to {to}.")


@transaction.atomic
def reply(
    conversation: Conversation,
    staff: User,
    text: str,
    *,
    client_id: str = "",
    seen: int | None = None,
    tickets: Collection[int] = (),
    files: Sequence[Attachment] = (),
) -> None:
    """Send a reply and take over. `tickets` are those that it answers, if there are several."""
    text = reply_box.check_reply(text, client_id)
    locked = services.lock(conversation.pk)
    if services.has_message(locked.pk, client_id):
        return
    if writer := _missed(locked, staff, seen):
        raise Refused(f"Not sent: {writer} has just written. Read that, then send yours again.")
    _give(locked, to=staff, by=staff, action="Took over.")
    sent = services.add_message(
        locked, Message.Author.STAFF, text, staff=staff, client_id=client_id
    )
    attachments.attach(sent, files)
    from_conversations.follow_reply(locked, tickets)
    locked.advance(draft="", needs_person=False)
    record(staff, locked, "Replied.")


@transaction.atomic
def add_note(conversation: Conversation, staff: User, text: str, *, client_id: str = "") -> None:
    text = services.check_message(text, client_id)
    locked = services.lock(conversation.pk)
    if client_id and locked.notes.filter(client_id=client_id).exists():
        return
    text = card_numbers.mask(text, locked.customer_id)
    locked.notes.create(sequence=locked.advance(), staff=staff, text=text, client_id=client_id)
    record(staff, locked, "Added a private note.")


@transaction.atomic
def resolve(conversation: Conversation, staff: User, *, seen: int | None = None) -> None:
    """Resolve the conversation and release it, so that the next message goes to the agent."""
    locked = services.lock(conversation.pk)
    if locked.resolved_at:
        return
    if writer := _missed(locked, staff, seen):
        raise Refused(f"Not resolved: {writer} has just written. Read that first.")
    _silence_the_agent(locked)
    from_conversations.follow_resolution(locked, staff)
    mark_resolved(locked, staff)


def mark_resolved(locked: Conversation, staff: User) -> None:
    locked.advance(
        owner=None, needs_person=False, unanswered_since=None, draft="", resolved_at=timezone.now()
    )
    locked.handoff_tickets.clear()
    record(staff, locked, "Resolved.")


@transaction.atomic
def hand_back(conversation: Conversation, staff: User) -> None:
    locked = services.lock(conversation.pk)
    if locked.owner_id is None and not locked.needs_person:
        return
    # The wait starts afresh, or it would be back in the queue before the agent could answer.
    since = timezone.now() if locked.unanswered_since else None
    locked.advance(owner=None, needs_person=False, unanswered_since=since)
    if since:
        Event.objects.create(kind=Event.Kind.HANDED_BACK, subject=str(locked.pk))
    record(staff, locked, "Handed back to the agent.")


@transaction.atomic
def decide(
    change: OrderChange, staff: User, *, approved: bool, note: str = "", remedy: str = ""
) -> str:
    """Approve or decline a change, and return a sentence about the result."""
    note = _checked_note(note)
    locked = approvals.lock_origin(change)
    change.refresh_from_db()
    is_repeat = change.decided_by == staff and approved != (change.status == ChangeStatus.DECLINED)
    is_repeat = is_repeat and remedy in ("", change.resolution)
    remedies = change.its_kind.remedies
    if approved and (remedy or remedies) and (remedy or change.resolution) not in remedies:
        raise Refused("Choose one of the remedies that are offered.")
    is_new = change.status == ChangeStatus.REQUESTED
    if not (is_new or is_repeat):  # a double click gets the first click's answer
        raise Refused(f"This was already decided: {change.get_status_display()}.")
    decided = approvals.decide(change, staff, approved=approved, note=note, remedy=remedy)
    result = decided.its_kind.staff_wording.approved.get(decided.status, DECISIONS[decided.status])
    if is_new:
        if locked:
            locked.advance()
        record(staff, decided, result)
    is_settled = decided.status not in ChangeStatus.waiting()
    return f"{result} The customer is being told." if is_settled else result


@transaction.atomic
def conclude(change: OrderChange, staff: User, *, made: bool, note: str = "") -> str:
    """Record that staff made a change in the store themselves, or declined it."""
    note = _checked_note(note)
    wording = change.its_kind.staff_wording
    result = wording.marked_made if made else wording.marked_not_made
    if changes.conclude(change.pk, staff, made=made, note=note, now=timezone.now()):
        record(staff, change, result)
    else:
        change.refresh_from_db()
        wanted = ChangeStatus.DONE if made else ChangeStatus.DECLINED
        if (change.decided_by, change.status) != (staff, wanted):  # or else it is a double click
            raise Refused(f"This is not waiting to be made: {change.get_status_display()}.")
    return f"{result} The customer is being told."


@transaction.atomic
def move_on(change: OrderChange, staff: User, stage: Progress) -> str:
    """Record that a return is on its way or back, or that its refund or replacement has gone."""
    result = f"Marked as {stage.label.lower()}."
    try:
        if progress.move(change.pk, stage):
            record(staff, change, result)
            change.refresh_from_db()
            approvals.follow_progress(change)  # at once, so that the next page shows it
    except progress.NotPossible as why:
        raise Refused(str(why)) from why
    return result if stage is Progress.ON_ITS_WAY else f"{result} The customer is being told."


@transaction.atomic
def issue_refund(change: OrderChange, staff: User, amount: Decimal) -> str:
    try:
        progress.issue_refund(change.pk, staff, amount)
    except progress.NotPossible as why:
        raise Refused(str(why)) from why
    result = f"A refund of {change.money(amount)} is being issued in {change.its_order.store}."
    record(staff, change, result)
    return result


def _checked_note(note: str) -> str:
    note = card_numbers.mask(services.check_message(note)) if note.strip() else ""
    if len(note) > LONGEST_DECISION_NOTE:
        raise Refused(f"The note is longer than {LONGEST_DECISION_NOTE:,} characters.")
    return note


def _give(locked: Conversation, *, to: User, by: User, action: str) -> None:
    if locked.owner_id != to.pk:
        _silence_the_agent(locked)
        locked.advance(owner=to, needs_person=False, resolved_at=None)
        record(by, locked, action)


def _silence_the_agent(locked: Conversation) -> None:
    """Stop the current run and withdraw its proposals, so that a late yes confirms nothing."""
    changes.close_proposal(locked.pk)
    locked.advance(taken_over_at=locked.sequence + 1)


def _missed(locked: Conversation, staff: User, seen: int | None) -> str:
    """Name the customer or colleague whose message the page has not shown yet, if any."""
    if seen is None:
        return ""
    by_people = locked.messages.filter(Q(author=Message.Author.CUSTOMER) | Q(staff__isnull=False))
    message = by_people.filter(sequence__gt=seen).exclude(staff=staff).last()
    return str(message.staff or "the customer") if message else ""
