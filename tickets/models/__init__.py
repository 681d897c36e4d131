from tickets.models.articles import Article, title_key
from tickets.models.conversations import Conversation, Message
from tickets.models.identity import Allowance, EmailCode
from tickets.models.mail import Mail
from tickets.models.tickets import Ticket, TicketNote

__all__ = [
    "Allowance",
    "Article",
    "Conversation",
    "EmailCode",
    "Mail",
    "Message",
    "Ticket",
    "TicketNote",
    "title_key",
]
