"""Where a provider differs from OpenAI's own API."""

import json
import time
from enum import Enum

import pytest
from pydantic import BaseModel

from agent.deciders.model import client
from agent.deciders.model.client import ModelError
from agent.models import Run
from agent.tools.tool import tool
from tests.support.model import Raw, chat
from tests.support.remote import Remote
from tests.support.shop import Chat
from tests.support.tls import tls_server


@pytest.fixture(autouse=True)
def _one_quick_retry(monkeypatch):
    monkeypatch.setattr(client, "PAUSES", (0,))


def post(base_url):
    model = client.Model("m", "tools", base_url, "sk-key", {})
    question = {"messages": [{"role": "user", "content": "Hello"}]}
    return model.post("/chat/completions", question, client.Deadline(time.monotonic() + 10))


def failure(status, message, code=None):
    return Raw({"error": {"code": code, "message": message}}, status)


@pytest.mark.parametrize("reason", ["abort", "repetition", "insufficient_system_resource", "new"])
def test_a_reply_that_broke_off_is_not_sent(db, model, reason):
    model.script(chat("We sell we sell we", reason), chat("How can I help?", "eos"))
    assert Chat().say("What do you sell?")["reply"] == "How can I help?"


def test_thinking_that_shows_only_in_the_total_is_counted(db, model):
    usage = {"usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 610}}
    model.script(Raw(chat("We sell lamps and blankets.").body | usage))
    model.verdicts.append(Raw(chat("OK").body | usage))
    Chat().say("What do you sell?")
    assert Run.objects.values_list("input_tokens", "output_tokens").get() == (200, 1020)


def test_a_query_in_the_address_stays_a_query():
    with Remote() as server:
        post(f"{server.url}/openai/deployments/chat/?api-version=2024-10-21")
    [call] = server.calls
    assert call.path == "/openai/deployments/chat/chat/completions?api-version=2024-10-21"
    assert call.headers["api-key"] == "sk-key"


def test_a_garbled_tool_call_on_the_servers_side_is_tried_again(model):
    model.script(failure(500, "error parsing tool call: unexpected end of JSON"), chat("Hello"))
    assert post(model.url)["choices"]


def test_a_refusal_is_named_and_not_tried_again(model):
    for answer, named in [
        (failure(500, "tools param requires --jinja flag"), "refused the protocol"),
        (failure(403, "Country, region, or territory not supported"), "denied access"),
        (failure(403, "Your API key was reported as leaked."), "Check OPENAI_API_KEY"),
        (failure(404, "The API deployment does not exist.", "DeploymentNotFound"), "in Azure"),
    ]:
        model.script(answer)
        with pytest.raises(ModelError, match=named):
            post(model.url)


def test_tls_faults_are_named(tmp_path):
    with tls_server(tmp_path / "model.pem") as port, pytest.raises(ModelError) as raised:
        post(f"https://127.0.0.1:{port}/v1")
    assert "certificate of 127.0.0.1 was not accepted (self-signed" in str(raised.value)
    assert not raised.value.transient
    with Remote() as plain, pytest.raises(ModelError, match="should start with http://"):
        post(plain.url.replace("http:", "https:"))


class Size(Enum):
    SMALL = "S"
    LARGE = "L"


class Box(BaseModel):
    title: Size
    inner: "Box | None" = None


def test_a_tools_schema_has_no_references():
    @tool(progress="")
    def pack(context, size: Size, others: list[Size], box: Box | None = None):
        """Pack it."""

    properties, sizes = pack.schema["properties"], {"enum": ["S", "L"], "type": "string"}
    assert properties["size"] == properties["others"]["items"] == sizes
    assert properties["box"]["anyOf"][0]["properties"]["title"] == sizes
    assert "$ref" not in json.dumps(pack.schema)
