"""A client of a running server."""

import json
import uuid
from urllib.request import Request, urlopen

from tests.support.servers import eventually


def api(server, path, **body):
    headers = {**server.headers, "Content-Type": "application/json"}
    data = json.dumps(body).encode() if body else None
    with urlopen(Request(f"{server.url}/api/v1/conversations{path}", data, headers)) as response:
        return json.load(response)


def send(server, text):
    path = f"/{api(server, '', customer_email='alex@demo.example')['id']}"
    api(server, f"{path}/messages", text=text, client_id=str(uuid.uuid4()))
    return path


def answered(server, path):
    eventually(lambda: api(server, path)["runs"][-1]["outcome"] != "running", pause=0.2)
    return api(server, path)
