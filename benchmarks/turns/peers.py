"""The same turn in other frameworks: the same model server, instructions and tool functions."""

import asyncio
import json
import os
import uuid
from contextlib import ExitStack

from django.conf import settings
from django.db import connection
from django.utils import timezone
from openai import AsyncOpenAI, OpenAI

from agent.core.codec import dump
from agent.core.facts import Principal
from agent.core.goal import Goal
from agent.core.state import State
from agent.deciders.model.prompt import prompt_file
from agent.deciders.model.protocols.common import function_definition
from agent.tools import orders, parcels
from agent.tools.references import find_order, find_shipment
from agent.tools.registry import toolset
from agent.tools.tool import Context
from benchmarks.turns.bench import EMAIL, QUESTION, Contender
from orders.models import Customer

MODEL, INSTRUCTIONS = "instant", prompt_file("instructions.md")
SERVER = {"base_url": settings.OPENAI_BASE_URL, "api_key": "none"}
STATE = State(Goal(QUESTION), Principal(customer_id=Customer.objects.get(email=EMAIL).pk))


def get_order(order_id: str) -> str:
    """Look up one of the customer's orders."""
    return _observed(orders.get_order.function, find_order(STATE, order_id))


def track_shipping(tracking_number: str) -> str:
    """Find out where a parcel is."""
    return _observed(parcels.track_shipping.function, find_shipment(STATE, tracking_number))


def _observed(function, record) -> str:  # noqa: ANN001
    observation = function(Context(STATE, None, timezone.now()), record)
    connection.close()  # back to the pool: most frameworks call a tool in a thread of its own
    return json.dumps(dump(observation))


TOOLS = [get_order, track_shipping]


def bare_client(_: ExitStack) -> Contender:
    client, by_name = OpenAI(**SERVER), {tool.__name__: tool for tool in TOOLS}
    definitions = map(function_definition, (orders.get_order, parcels.track_shipping))
    tools = [{"type": "function", "function": each} for each in definitions]

    def turn() -> str:
        messages = [
            {"role": "system", "content": INSTRUCTIONS},
            {"role": "user", "content": QUESTION},
        ]
        while True:
            reply = client.chat.completions.create(model=MODEL, messages=messages, tools=tools)
            message = reply.choices[0].message
            if not message.tool_calls:
                return message.content
            [call] = message.tool_calls
            result = by_name[call.function.name](**json.loads(call.function.arguments))
            messages += [
                message.to_dict(),
                {"role": "tool", "tool_call_id": call.id, "content": result},
            ]

    return lambda: turn


def langgraph(
    stack: ExitStack, durability: str | None = None, *, all_tools: bool = False
) -> Contender:
    """With a durability, it checkpoints to the same PostgreSQL.

    With `all_tools`, its model is also told of those that this turn never calls, as Deskhand's is.
    """
    from langchain.agents import create_agent
    from langchain_core.tools import StructuredTool
    from langchain_openai import ChatOpenAI
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.checkpoint.postgres import PostgresSaver

    saver = InMemorySaver()
    if durability:
        saver = stack.enter_context(PostgresSaver.from_conn_string(os.environ["DATABASE_URL"]))
        saver.setup()
    model = ChatOpenAI(model=MODEL, use_responses_api=False, **SERVER)
    others = [
        StructuredTool(name=name, description=tool.description, args_schema=tool.arguments)
        for name, tool in toolset("customer").items()
        if all_tools and not tool.hidden and name not in (each.__name__ for each in TOOLS)
    ]
    graph = create_agent(model, [*TOOLS, *others], system_prompt=INSTRUCTIONS, checkpointer=saver)

    def turn() -> str:
        thread = {"configurable": {"thread_id": str(uuid.uuid4())}}
        state = graph.invoke({"messages": [("user", QUESTION)]}, thread, durability=durability)
        return state["messages"][-1].content

    return lambda: turn


def openai_agents(stack: ExitStack) -> Contender:
    from agents import (
        Agent,
        OpenAIChatCompletionsModel,
        Runner,
        function_tool,
        set_tracing_disabled,
    )

    set_tracing_disabled(True)  # or it would send each trace to OpenAI
    model = OpenAIChatCompletionsModel(MODEL, AsyncOpenAI(**SERVER))
    agent = Agent(
        "desk", instructions=INSTRUCTIONS, model=model, tools=[*map(function_tool, TOOLS)]
    )
    loop = stack.enter_context(asyncio.Runner())
    return lambda: lambda: loop.run(Runner.run(agent, QUESTION)).final_output


def pydantic_ai(stack: ExitStack) -> Contender:
    from pydantic_ai import Agent
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    model = OpenAIChatModel(MODEL, provider=OpenAIProvider(**SERVER))
    agent = Agent(model, instructions=INSTRUCTIONS, tools=TOOLS)
    loop = stack.enter_context(asyncio.Runner())
    return lambda: lambda: loop.run(agent.run(QUESTION)).output
