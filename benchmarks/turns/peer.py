"""LangGraph's stock ReAct agent, with Deskhand's instructions and tools, on the same PostgreSQL."""

import json
import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection
from django.utils import timezone
from langchain.agents import create_agent
from langchain_core.tools import StructuredTool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.postgres import PostgresSaver

from agent.core.codec import dump_briefly
from agent.core.facts import Principal
from agent.core.goal import Goal, Intent, Request
from agent.core.state import State
from agent.core.steps import Action
from agent.deciders.model.prompt import prompt_file
from agent.tools.dispatcher import Dispatcher
from agent.tools.registry import toolset
from agent.tools.tool import Tool
from orders.models import Customer
from tickets.models import Conversation


class Agent:
    """It is told of every tool that Deskhand's model is, and serves one customer at a time."""

    def __init__(self, saver: BaseCheckpointSaver, subject: Conversation | None = None) -> None:
        """Tools that write, such as those for tickets, need a `subject`."""
        self.dispatcher = Dispatcher(toolset("customer"), subject, timezone.now())
        self.calls = 0  # to the model, in the latest conversation
        model = ChatOpenAI(
            model="stand-in",
            use_responses_api=False,
            base_url=settings.OPENAI_BASE_URL,
            api_key="none",
        )
        tools = [self._as_langchain_tool(tool) for tool in self.dispatcher.listed]
        instructions = prompt_file("instructions.md")
        self.graph = create_agent(model, tools, system_prompt=instructions, checkpointer=saver)

    def conversation(self, email: str, durability: str = "async") -> Callable[[str], str]:
        """Returns a function that sends a message and gives the reply.

        With "sync", each step is saved before the next begins, as in Deskhand.
        """
        self.principal = Principal(customer_id=Customer.objects.get(email=email).pk)
        thread = {"configurable": {"thread_id": str(uuid.uuid4())}}

        def ask(text: str) -> str:
            self.goal = Goal(text, (Request(Intent.OPEN, text),))
            state = self.graph.invoke({"messages": [("user", text)]}, thread, durability=durability)
            self.calls = sum(message.type == "ai" for message in state["messages"])
            return state["messages"][-1].content

        return ask

    def run_tool(self, action: Action) -> str:
        observation = self.dispatcher.prepare(action, State(self.goal, self.principal))()
        connection.close()  # back to the pool, since each call has a thread of its own
        return json.dumps(dump_briefly(observation))

    def _as_langchain_tool(self, tool: Tool) -> StructuredTool:
        def call(**arguments: object) -> str:
            return self.run_tool(Action(tool.name, arguments))

        return StructuredTool(
            name=tool.name, description=tool.description, args_schema=tool.arguments, func=call
        )


@contextmanager
def langgraph_agent() -> Iterator[Agent]:
    with PostgresSaver.from_conn_string(os.environ["DATABASE_URL"]) as saver:
        saver.setup()
        yield Agent(saver)
