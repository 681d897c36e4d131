"""What 50 actions and 50 procedures add to a prompt, and how well the right ones are chosen.

    python -m benchmarks.skills [MESSAGES.csv ...]

Each CSV has the columns text and label (or route), as for benchmarks.routing. The skills and
messages in topics.csv are model-written.
"""

import csv
import json
import os
import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
_scratch = tempfile.TemporaryDirectory()
os.environ.update(DESKHAND_DATA_DIR=_scratch.name, DATABASE_URL="", DESKHAND_ENCODER="on")
os.environ.update(OPENAI_BASE_URL="http://127.0.0.1:9/v1", DESKHAND_MODEL="counted")
django.setup()

from django.conf import settings  # noqa: E402
from django.utils import timezone  # noqa: E402

from agent.channels.terminal import answer  # noqa: E402
from agent.core.facts import Principal  # noqa: E402
from agent.core.goal import Goal, Intent  # noqa: E402
from agent.deciders.model.client import Model  # noqa: E402
from agent.deciders.parsing.requests import Fallback  # noqa: E402
from agent.demo.shop import load_demo_articles, load_demo_shop  # noqa: E402
from agent.runtime.goals import parser_for  # noqa: E402
from agent.runtime.skills import with_skills  # noqa: E402
from agent.search import encoder  # noqa: E402
from config.lib.sandbox import create_tables  # noqa: E402
from orders.skills import versions  # noqa: E402
from orders.skills.definitions import Action, Procedure  # noqa: E402
from tickets.conversations.services import start_conversation  # noqa: E402
from tickets.models import Article  # noqa: E402

SETTINGS = {
    "A signed-in customer": ("alex@demo.example", "tools"),
    "A guest": ("", "tools"),
    "A guest, by the text protocol": ("", "text"),
    "A guest and a small model": ("", "schema"),
}
INPUTS = {
    "reference": {"description": "The number or code that the customer was given"},
    "option": {"choices": ["Standard", "Priority", "Not sure"]},
    "start": {"type": "date", "required": False, "description": "The first day that it applies"},
}
STEPS = [
    "Ask for the details that {action} needs, unless the customer has given them already.",
    "Use {action}, and tell the customer the result in one or two plain sentences.",
    "If they have asked for this twice in the last 90 days, explain that our team must agree.",
    'Point out the conditions in the article "{article}", and do not offer any exception.',
    "Gold members pay no fee. Everyone else pays the usual fee, which is added to their next bill.",
    "If it fails, or the customer is not satisfied, hand off with a summary of what was tried.",
    "Say that they can write to https://shop.example/help within 14 days if anything is wrong.",
]
# One procedure for each label of the measured messages, written from the label's name alone.
LABELLED = {
    "cancel_order": ("Cancel an order", "The customer wants to cancel an order"),
    "change_address": ("Change address", "The customer wants to change a delivery address"),
    "edit_order": ("Edit an order", "The customer wants to edit an order"),
    "item_problem": ("Item problem", "The customer has a problem with an item"),
    "return": ("Return", "The customer wants to return something"),
    "refund_status": ("Refund status", "The customer asks for the status of a refund"),
}


def read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def publish(definition: Action | Procedure) -> None:
    versions.publish(versions.save_draft(definition, None))


def teach(topics: list[dict[str, str]]) -> None:
    titles = list(Article.objects.values_list("title", flat=True))
    for place, topic in enumerate(topics):
        name, inputs = topic["action"], dict(list(INPUTS.items())[: 1 + place % 3])
        request = {"url": "https://shop.example/api"}
        action = {"name": name, "description": topic["description"], "inputs": inputs}
        publish(Action.model_validate(action | {"request": request}))
        article = titles[place % len(titles)]
        steps = [each.format(action=name, article=article) for each in STEPS[: 4 + place % 4]]
        publish(
            Procedure(name=f"{name}_steps", title=topic["title"], when=topic["when"], steps=steps)
        )


def prompt_tokens(messages: list[str], email: str, protocol: str) -> list[int]:
    """Plays each message and a follow-up. A turn is one call, and any claim check."""
    sent, counts, settings.DESKHAND_PROTOCOL = [], [], protocol

    def post(_model: Model, _path: str, body: object, _deadline: object) -> dict[str, object]:
        sent.append(len(json.dumps(body, ensure_ascii=False).encode()) // 4)
        text = "OK" if "OK or FALSE?" in str(body) else "Could you tell me more?"
        if protocol == "text" and text != "OK":
            text = f"Final Answer: {text}"
        if "response_format" in str(body):
            text = json.dumps({"thought": "", "action": {"tool": "reply", "text": text}})
        return {"choices": [{"message": {"content": text}}]}

    with patch.object(Model, "post", post):
        for message in messages:
            conversation = start_conversation("api", email)
            for text in (message, "what would you suggest in my case"):
                sent.clear()
                answer(conversation, text)
                counts.append(sum(sent[: 1 if protocol == "schema" else 2]))
    return counts


def chosen(text: str) -> Goal:
    """Returns the goal that a model would get."""
    requests = parser_for(Principal(), "en", Fallback.MODEL).requests(text)
    return with_skills(Goal(text, tuple(requests)), None, Fallback.MODEL, False)


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


def each_way() -> Iterator[str]:
    for name, is_on in (("with the encoder", True), ("by words alone", False)):
        settings.DESKHAND_ENCODER = is_on
        yield name


def main(files: list[Path]) -> None:
    encoder.download()
    create_tables()
    load_demo_shop(timezone.now())
    load_demo_articles()
    topics = read(Path(__file__).with_name("topics.csv"))
    messages = [topic["message"] for topic in topics]
    before = {name: prompt_tokens(messages[::2], *each) for name, each in SETTINGS.items()}
    teach(topics)
    for name, each in SETTINGS.items():
        after = prompt_tokens(messages[::2], *each)
        turns = [pair for pair in zip(before[name], after, strict=True) if pair[0]]
        added = [tokens / base - 1 for base, tokens in turns]
        base, tokens = map(statistics.median, zip(*turns, strict=True))
        print(
            f"{name}, {len(turns)} turns: {base:.0f} tokens become {tokens:.0f}. That adds "
            f"{statistics.median(added):.0%} in the median, and {max(added):.0%} at worst."
        )

    rows = {path.name: read(path) for path in files}
    for way in each_way():
        right = sum(bool(chosen(t["message"]).skill(t["action"])) for t in topics)
        print(f"topics.csv, {way}: the right action is offered for {share(right, len(topics))}")
    parser = parser_for(Principal(), "en", Fallback.MODEL)
    for name, each in rows.items():  # no skill so far is about an order request
        plain = [r["text"] for r in each if parser.requests(r["text"])[0].intent is not Intent.OPEN]
        taken = sum(chosen(text).requests[0].intent is Intent.OPEN for text in plain)
        print(f"{name}: plain requests that a skill takes wrongly: {share(taken, len(plain))}")

    for label, (title, when) in LABELLED.items():
        publish(Procedure(name=label, title=title, when=when, steps=STEPS[2:]))
    for way in each_way():
        for name, each in rows.items():
            counts: Counter[tuple[str, str]] = Counter()
            for row in each:
                if (label := row.get("label") or row["route"]) in LABELLED:
                    given = [skill.name for skill in chosen(row["text"]).procedures]
                    source = row.get("source", name)
                    counts[source, "all"] += 1
                    counts[source, "given"] += label in given
            for source in sorted({source for source, _ in counts}):
                found = share(counts[source, "given"], counts[source, "all"])
                print(f"{source}, {way}: the right procedure is given for {found}")


if __name__ == "__main__":
    main([Path(each) for each in sys.argv[1:]])
