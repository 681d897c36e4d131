"""Times what a customer waits for a follow-up's reply, beside LangGraph, with a 1 s model call.

pip install '.[peers]'
python -m benchmarks.turns.follow_ups [CONVERSATIONS_FOR_EACH_QUESTION]
"""

import asyncio
import json
import os
import re
import sys
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import median
from typing import Any

import django

from benchmarks.stage.model import Model, tool_calls
from benchmarks.stage.shop import Customer, open_shop, rows, seconds_to_stored_reply
from benchmarks.stage.widget import Chat, Traffic
from tests.support.deployment import Deployment
from tests.support.model import is_claim_check

CALL_SECONDS = 1
ARTICLE = "question,answer\nWhat does it cost to send an item back?,Returns are free of charge.\n"


@dataclass(frozen=True)
class LookUp:
    tool: str
    arguments: dict[str, str]
    evidence: str  # words of its result, which show that the model has been given it


@dataclass(frozen=True)
class FollowUp:
    text: str
    rounds: list[list[LookUp]]  # each round needs the results of the one before it
    reply: str


def follow_ups(customer: Customer) -> dict[str, FollowUp]:
    """What a customer may write after "Where is order …?", and what an answer needs."""
    first, second, unshipped = customer.moving, customer.second_moving, customer.unshipped

    def order(number: str) -> LookUp:
        return LookUp("get_order", {"order_id": number}, f"Order {number} (")

    def parcel(number: str) -> LookUp:
        tracked = {"tracking_number": f"1Z{number:0>16}"}
        return LookUp("track_shipping", tracked, f"parcel of order {number}")

    listing = LookUp("list_orders", {}, "The customer has 3 orders")
    article = LookUp("search_help", {"question": "cost to send an item back"}, "free of charge")
    return {
        "The same order": FollowUp(
            "is it really moving though? my sister needs it",
            [[order(first)], [parcel(first)]],
            f"Order {first} is on its way.",
        ),
        "A help article": FollowUp(
            "and if she hates it, does it cost me to send it back",
            [[article]],
            "Returns are free of charge.",
        ),
        "Another order, not yet shipped": FollowUp(
            f"I also bought something yesterday, {unshipped} I think, did anybody pack that",
            [[order(unshipped)]],
            f"Order {unshipped} has not shipped yet.",
        ),
        "Another parcel, by number": FollowUp(
            f"great, and {second} for my brother, is that somewhere near as well",
            [[order(second)], [parcel(second)]],
            f"Order {second} is on its way.",
        ),
        "Another parcel, by item": FollowUp(
            "my brother keeps asking about his wall clock, is that near as well",
            [[listing], [parcel(second)]],
            f"Order {second} is on its way.",
        ),
    }


def next_message(request: dict[str, Any]) -> dict[str, Any]:
    """The stand-in for both agents. It asks only for what the conversation does not yet hold."""
    if is_claim_check(request):
        return {"content": "OK"}
    told = json.dumps(request["messages"])
    customer = Customer(int(re.search(r"Where is order (\d+)", told)[1]) - 100_000)
    known = list(follow_ups(customer).values())
    asked = next((each for each in known if each.text in told), known[0])
    for look_ups in asked.rounds:
        if missing := [each for each in look_ups if each.evidence not in told]:
            return tool_calls(*((each.tool, each.arguments) for each in missing))
    return {"content": asked.reply}


@dataclass(frozen=True)
class Cost:
    seconds: float
    calls: int
    tokens: int

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.calls:g} calls, {self.tokens:,.0f} tokens"


async def cost_of(turn: Callable[[], Awaitable[float]], model: Model) -> Cost:
    calls, tokens, model.seconds = model.calls.total(), model.tokens, CALL_SECONDS
    seconds = await turn()
    model.seconds = 0
    return Cost(seconds, model.calls.total() - calls, model.tokens - tokens)


async def by_deskhand(shop: Deployment, chat: Chat, follow_up: FollowUp) -> float:
    """From sending the message over HTTP to the commit of its reply."""
    sent = await chat.ask(follow_up.text)
    [(reply,)] = rows(shop, "SELECT text FROM tickets_message ORDER BY id DESC LIMIT 1")
    assert reply == follow_up.reply, reply
    return seconds_to_stored_reply(shop, {sent: chat.traffic.accepted[sent]})[0]


async def by_langgraph(ask: Callable[[str], str], follow_up: FollowUp) -> float:
    """In this process, so it pays for no HTTP and no queue."""
    started = time.perf_counter()
    reply = await asyncio.to_thread(ask, follow_up.text)
    assert reply == follow_up.reply, reply
    return time.perf_counter() - started


async def play(shop: Deployment, customers: list[Customer]) -> dict[str, list[tuple[Cost, Cost]]]:
    from benchmarks.turns.peer import langgraph_agent

    costs = defaultdict(list)
    async with Model(next_message).serving(shop.model_port) as model:
        with langgraph_agent() as agent:
            for customer in customers:
                questions = list(follow_ups(customer).items())
                name, follow_up = questions[customer.number % len(questions)]
                opening = f"Where is order {customer.moving}?"
                with Chat(shop.port, customer.number, Traffic()) as chat:
                    await chat.open(customer.login)
                    await chat.ask(opening)
                    ours = await cost_of(partial(by_deskhand, shop, chat, follow_up), model)
                ask = await asyncio.to_thread(agent.conversation, customer.email)
                await asyncio.to_thread(ask, opening)
                theirs = await cost_of(partial(by_langgraph, ask, follow_up), model)
                if customer.number >= len(questions):  # the first of each warms both up
                    costs[name].append((ours, theirs))
    return costs


def report(costs: dict[str, list[tuple[Cost, Cost]]]) -> Iterator[str]:
    yield f"{'Medians':<32}{'Deskhand':<34}{'LangGraph':<34}Ratio"
    for name, pairs in {**costs, "All": [pair for each in costs.values() for pair in each]}.items():
        ours, theirs = (
            Cost(*(median(getattr(cost, field) for cost in side) for field in vars(side[0])))
            for side in zip(*pairs, strict=True)
        )
        yield f"{name:<32}{ours!s:<34}{theirs!s:<34}{ours.seconds / theirs.seconds:.2f}"


def main() -> None:
    each = int(sys.argv[1]) if sys.argv[1:] else 6
    customers = [Customer(n) for n in range((each + 1) * len(follow_ups(Customer(0))))]
    with open_shop(len(customers)) as shop:
        os.environ.update(shop.environment("chat"))
        django.setup()
        from django.core.management import call_command
        from django.db import connection

        orders, articles = shop.folder / "more.jsonl", shop.folder / "articles.csv"
        orders.write_text("".join(f"{json.dumps(each.second_order())}\n" for each in customers))
        articles.write_text(ARTICLE)
        call_command("import_orders", orders, stdout=sys.stderr)
        call_command("import_articles", articles, stdout=sys.stderr)
        print(*report(asyncio.run(play(shop, customers))), sep="\n")
        connection.close_pool()


if __name__ == "__main__":
    main()
