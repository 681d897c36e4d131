"""A Chat Completions server that looks the order up, tracks its parcel, and says where it is."""

import json
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def answer(messages: list[dict]) -> dict:
    results = [str(each["content"]) for each in messages if each["role"] == "tool"]
    if len(results) == 2:
        place = re.search(r'"location": "(\w+)"', results[1])[1]
        return {"content": f"Order 124 is on its way. Its last scan was in {place}."}
    name, arguments = "get_order", {"order_id": "124"}
    if results:
        name, arguments = "track_shipping", {"tracking_number": re.search(r"1Z\w+", results[0])[0]}
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {
        "tool_calls": [{"id": f"call_{len(results)}", "type": "function", "function": function}]
    }


class Handler(BaseHTTPRequestHandler):
    protocol_version, wbufsize, disable_nagle_algorithm = "HTTP/1.1", -1, True
    last_size = 0

    def do_POST(self) -> None:
        Handler.last_size = int(self.headers["Content-Length"])
        message = answer(json.loads(self.rfile.read(Handler.last_size))["messages"])
        finish = "tool_calls" if "tool_calls" in message else "stop"
        choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", **message}}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        head = {"id": "1", "object": "chat.completion", "created": 1, "model": "instant"}
        self.send({**head, "choices": [choice], "usage": usage})

    def do_GET(self) -> None:
        """The size of the last request, in bytes."""
        self.send(Handler.last_size)

    def send(self, value: object) -> None:
        body = json.dumps(value).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
