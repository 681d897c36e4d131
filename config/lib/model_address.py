"""Guesses a model server's protocol from its address. The settings module imports this."""

import re
from urllib.parse import urlsplit

OPENAI_URL = "https://api.openai.com/v1"
# Azure's older addresses, which name a deployment, have Chat Completions only.
HAS_RESPONSES = re.compile(
    r"(.+\.)?api\.openai\.com(/.*)?|[^/]+\.azure\.(com|us|cn)/(.+/)?openai(/v1)?/?"
)


def usual_protocol(address: str) -> str:
    url = urlsplit(address or OPENAI_URL)
    return "responses" if HAS_RESPONSES.fullmatch(f"{url.hostname}{url.path}") else "tools"
