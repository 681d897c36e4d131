from agent.core.steps import Kind, Observation
from agent.tools.references import find_order, find_shipment
from agent.tools.tool import Context, tool
from tickets import ticketing
from tickets.models import Ticket, TicketEvent

TRIAGE = "triage"


@tool(progress="", writes=True, hidden=True)
def file_ticket(
    context: Context,
    category: str,
    priority: str,
    language: str,
    order: str,
    parcel: str,
    summary: str,
) -> Observation:
    """Record what triage found on its ticket. Whatever staff have chosen stays."""
    assert isinstance(context.subject, Ticket)
    ticket, state = ticketing.lock(context.subject.pk), context.state
    is_first_time = not ticket.summary
    if is_first_time:
        ticketing.note(ticket, TRIAGE, TicketEvent.Kind.TRIAGED)
    is_ranked = ticket.history.filter(field="priority").exclude(cause=TRIAGE).exists()
    is_ranked = is_ranked or ticket.was_chosen("priority")
    is_unranked = ticket.priority == Ticket.Priority.NORMAL and not is_ranked
    rank = Ticket.Priority[priority.upper()] if is_unranked else ticket.priority
    ticketing.change(ticket, TRIAGE, context.now, language=language, summary=summary, priority=rank)
    if not is_first_time:
        return Observation(Kind.FOUND, f"The summary of ticket {ticket} is up to date.")

    is_unfiled = ticket.category == Ticket.Category.OTHER and not ticket.was_chosen("category")
    fields: dict[str, object] = {"category": category} if is_unfiled else {}
    if not ticket.order and order and (record := find_order(state, order)):
        fields |= {"order": record, "customer": ticket.customer or record.customer}
    if any(getattr(ticket, name) != value for name, value in fields.items()):
        try:
            ticketing.change(ticket, TRIAGE, context.now, is_refiled=True, **fields)
        except ticketing.AlreadyOpen as clash:
            ticketing.note(ticket, TRIAGE, TicketEvent.Kind.COMMENTED, text=str(clash))
    shipment = find_shipment(state, parcel) if parcel and not ticket.parcel else None
    if shipment and shipment.order_id == ticket.order_id:
        ticketing.change(ticket, TRIAGE, context.now, parcel=shipment)
    filed = f"{ticket.get_category_display()}, with {ticket.get_priority_display()} priority"
    return Observation(Kind.FOUND, f"Ticket {ticket} is filed under {filed}.")
