"""What customers and staff do. Each story is one conversation."""

import asyncio
import re
import uuid
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from email import message_from_bytes
from typing import Any
from urllib.parse import urlencode

import psycopg

from benchmarks.stage.model import ASKS_FOR_PERSON
from benchmarks.stage.shop import STAFF_PASSWORD, Customer, rows
from benchmarks.stage.widget import Chat
from benchmarks.stage.wire import Line
from tests.support.deployment import Deployment

OPEN_QUESTION = "Would the thing in order {} suit my grandmother's greenhouse?"
ASKS_TO_CANCEL = "Please cancel order"
REPORTS_A_STALL = "hasn't arrived"


class Mailboxes:
    """An aiosmtpd handler."""

    def __init__(self) -> None:
        self.mails = defaultdict(list)

    async def handle_DATA(self, server: Any, session: Any, envelope: Any) -> str:
        self.mails[envelope.rcpt_tos[0]].append(message_from_bytes(envelope.content))
        return "250 OK"

    async def code_for(self, address: str) -> str:
        while not self.mails[address]:
            await asyncio.sleep(0.1)
        return re.search(r"code is (\d{6})", self.mails[address][0].get_payload())[1]

    def copies(self) -> Counter[uuid.UUID]:
        """By the id of the stored mail, which is in the Message-ID."""
        headers = (mail["Message-ID"] for mails in self.mails.values() for mail in mails)
        return Counter(uuid.UUID(re.search(r"<(\w+)@", header)[1]) for header in headers)


class Staff:
    def __init__(self, shop: Deployment) -> None:
        self.shop, self.cookies = shop, {}

    async def log_in(self) -> None:
        await self._request("GET", "/admin/login/")
        await self._request("POST", "/admin/login/", username="staff", password=STAFF_PASSWORD)
        assert "sessionid" in self.cookies

    async def add_notice_rule(self) -> None:
        """Whoever asks for a person gets a notice once their ticket is triaged."""
        rule = {"name": "Notice", "active": "on", "position": 1, "when": "created"}
        rule |= {"if_words": ASKS_FOR_PERSON, "reply": "Our team has your message."}
        assert await self._request("POST", "/admin/tickets/ticketrule/add/", **rule) == 302

    async def act(self, message: str, **form: object) -> None:
        """On the conversation that holds the message with this client id, until it is done."""
        query = "SELECT conversation_id FROM tickets_message WHERE client_id = %s"
        while True:
            with suppress(psycopg.OperationalError):
                [[conversation]] = await asyncio.to_thread(rows, self.shop, query, message)
                path = f"/admin/tickets/conversation/{conversation}/act/"
                if await self._request("POST", path, seen=10**8, **form) == 200:
                    return
            await asyncio.sleep(1)

    async def _request(self, method: str, path: str, **form: object) -> int:
        line = Line(self.shop.port, "198.19.0.1")
        line.headers |= {
            "Origin": "https://help.shop.example",
            "Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items()),
            "X-CSRFToken": self.cookies.get("csrftoken", ""),
        }
        answer = await line.request(method, path, urlencode(form))
        line.close()
        self.cookies |= re.findall(r"Set-Cookie: +(\w+)=(\w+)", answer.head)
        return answer.status


@dataclass(frozen=True)
class Cast:
    staff: Staff
    mailboxes: Mailboxes


Story = Callable[[Chat, Customer, Cast], Awaitable[None]]


async def order_status(chat: Chat, customer: Customer, cast: Cast) -> None:
    await chat.open(customer.login)
    await chat.ask(f"Where is order {customer.moving}?")
    await chat.ask("Thanks!")


async def model_turn(chat: Chat, customer: Customer, cast: Cast) -> None:
    await chat.open(customer.login)
    await chat.ask(OPEN_QUESTION.format(customer.moving))


async def ticket(chat: Chat, customer: Customer, cast: Cast) -> None:
    await chat.open(customer.login)
    await chat.ask(f"Order {customer.stalled} {REPORTS_A_STALL}.")
    await chat.ask(f"Where is order {customer.stalled}?")


async def person(chat: Chat, customer: Customer, cast: Cast) -> None:
    """Its ticket gives the background worker a run that waits on the model, and then a notice."""
    await chat.open(customer.login)
    await chat.ask(f"{OPEN_QUESTION.format(customer.moving)} {ASKS_FOR_PERSON}")
    while sum(author == "agent" for author, _ in chat.log) < 2:
        await asyncio.sleep(0.5)
        await chat.poll()


async def confirmed_change(chat: Chat, customer: Customer, cast: Cast) -> None:
    await chat.open(customer.login)
    await chat.ask(f"{ASKS_TO_CANCEL} {customer.unshipped}.")
    await chat.ask("Yes")


async def code_by_mail(chat: Chat, customer: Customer, cast: Cast) -> None:
    await chat.open()
    await chat.ask(f"{ASKS_TO_CANCEL} {customer.unshipped}.")
    if "data-with-staff" not in chat.news:
        await chat.ask(await cast.mailboxes.code_for(customer.email))
        await chat.ask("Yes")


async def quick_correction(chat: Chat, customer: Customer, cast: Cast) -> None:
    await chat.open(customer.login)
    await chat.send(OPEN_QUESTION.format(customer.unshipped))
    await asyncio.sleep(customer.number % 5 / 10)
    await chat.ask(f"Sorry, I meant order {customer.moving}.")


async def takeover(chat: Chat, customer: Customer, cast: Cast) -> None:
    await chat.open(customer.login)
    asked = await chat.send(OPEN_QUESTION.format(customer.moving))
    await asyncio.sleep(customer.number % 5 / 10)
    await cast.staff.act(asked, action="take_over")
    again = await chat.send("Is anybody there?")
    reply = {"action": "reply", "text": "I am looking into it.", "client_id": uuid.uuid4().hex}
    await cast.staff.act(asked, **reply)
    await chat.wait_for_answer(again)


MIX = (
    *[model_turn] * 3,
    order_status,
    person,
    ticket,
    confirmed_change,
    code_by_mail,
    quick_correction,
    takeover,
)
