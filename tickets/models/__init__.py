from tickets.models.articles import Article, Website, title_key
from tickets.models.assist import Summary, Translation
from tickets.models.automation import TicketRule, TicketSettings
from tickets.models.conversations import (
    Attachment,
    Conversation,
    EmailCode,
    ErasedChat,
    Message,
    Note,
    Photo,
)
from tickets.models.desk import Allowance, DeskSettings, Holiday, OpeningHours, Presence, SavedReply
from tickets.models.mail import IncomingMail, Mail, OriginalMail
from tickets.models.tickets import Tag, Ticket, TicketEvent
from tickets.models.widget import WidgetSettings
