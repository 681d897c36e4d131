"""The one scripted model: a real HTTP server that speaks all four protocols."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    tool: str
    arguments: dict


def call(tool, **arguments):
    return Call(tool, arguments)


@dataclass
class Raw:
    """A reply exactly as it is to go over the wire."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    drip_seconds: float = 0


def chat(content=None, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}}
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    return Raw({"choices": [{**choice, "finish_reason": finish_reason}], "usage": usage})


def tool_call(name, arguments, id="call_1", **extra):
    return {
        "id": id,
        "type": "function",
        "function": {"name": name, "arguments": arguments},
        **extra,
    }


def response(*output, **fields):
    usage = {"input_tokens": 100, "output_tokens": 10}
    return Raw({"status": "completed", "output": list(output), "usage": usage, **fields})


def output_message(text, **fields):
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "content": content, **fields}


def function_call(name, arguments, call_id="call_1"):
    return {"type": "function_call", "name": name, "arguments": arguments, "call_id": call_id}


def protocol_of(request):
    if "input" in request:
        return "responses"
    return "tools" if "tools" in request else "schema" if "response_format" in request else "text"


def in_protocol(line, protocol):
    if isinstance(line, Raw):
        return line
    if isinstance(line, str):
        return {
            "responses": response(output_message(line)),
            "tools": chat(line),
            "schema": chat(
                json.dumps({"thought": "Done.", "action": {"tool": "reply", "text": line}})
            ),
            "text": chat(f"Thought: Done.\nFinal Answer: {line}"),
        }[protocol]
    why = f"I need {line.tool}."
    native = json.dumps({"reason": why, **line.arguments})
    return {
        "responses": response(function_call(line.tool, native)),
        "tools": chat(tool_calls=[tool_call(line.tool, native)], finish_reason="tool_calls"),
        "schema": chat(
            json.dumps({"thought": why, "action": {"tool": line.tool, **line.arguments}})
        ),
        "text": chat(
            f"Thought: {why}\nAction: {line.tool}\nAction Input: {json.dumps(line.arguments)}"
        ),
    }[protocol]


def after_look_ahead(run):
    """The run, without what code fetched before the model's first call."""
    return {**run, "steps": [step for step in run["steps"] if step["decider"] != "look_ahead"]}


def instructions_of(request):
    return request.get("instructions") or request["messages"][0]["content"]


def is_claim_check(request):
    return instructions_of(request).startswith("You check a shop assistant's reply")


def check_history(request):
    """What real servers insist on: valid arguments, and exactly one result for each call."""
    calls, results = [], []
    for item in request.get("input") or request["messages"]:
        if item.get("type") == "function_call":
            calls.append((item["call_id"], item["arguments"]))
        calls += [(c["id"], c["function"]["arguments"]) for c in item.get("tool_calls", [])]
        if item.get("type") == "function_call_output" or item.get("role") == "tool":
            results.append(item.get("call_id") or item["tool_call_id"])
    assert [call_id for call_id, _ in calls] == results
    assert all(results)
    assert len(set(results)) == len(results)
    assert all(isinstance(json.loads(arguments), dict) for _, arguments in calls)


class ScriptedModel(ThreadingHTTPServer):
    """A line of the script is a reply's text, a `Call`, a `Raw`, or a function of the request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.lines, self.requests, self.faults = [], [], []
        self.verdicts, self.checks = [], []  # for the claim check, which passes unless scripted
        self.summary = "Wants: a person."  # a worker may ask for it at any time after a handoff
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def script(self, *lines):
        self.lines += lines

    def answer(self, request):
        if is_claim_check(request):
            self.checks.append(request)
            verdict = self.verdicts.pop(0) if self.verdicts else "OK"
            if isinstance(verdict, Raw):
                return verdict
            return response(output_message(verdict)) if "input" in request else chat(verdict)
        if instructions_of(request).startswith("You summarise"):
            return in_protocol(self.summary, "responses" if "input" in request else "tools")
        self.requests.append(request)
        try:
            check_history(request)
            line = self.lines.pop(0)
            return in_protocol(line(request) if callable(line) else line, protocol_of(request))
        except Exception as fault:
            self.faults.append(fault)
            return Raw({"error": {"message": repr(fault)}}, 400)

    def close(self):
        self.shutdown()
        self.server_close()
        assert not self.faults, "the model got a request that it could not answer"
        assert not self.lines + self.verdicts, "the script has unused lines"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        raw = self.server.answer(request)
        body = raw.body if isinstance(raw.body, bytes) else json.dumps(raw.body).encode()
        with suppress(ConnectionError):
            self.send_response(raw.status)
            for name, value in {"Content-Type": "application/json", **raw.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            for _ in range(int(raw.drip_seconds * 10)):
                self.wfile.write(b"\n")
                time.sleep(0.1)
            self.wfile.write(body)

    def log_message(self, *_):
        pass
