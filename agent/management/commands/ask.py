import json
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandError, CommandParser

from agent.channels.terminal import answer
from agent.models import Run
from agent.review.report import as_json, as_text
from config.lib.shop_time import ShopCommand
from config.lib.text_files import MEGABYTE, Unreadable, open_text
from tickets.conversations.services import BadMessage, check_message, start_conversation
from tickets.models import Conversation


class Command(ShopCommand):
    help = "Run one turn in this process, and print its trace and reply."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("text", nargs="?", help="the customer's message")
        parser.add_argument("--as", dest="email", default="", help="a verified customer's email")
        parser.add_argument("--conversation", help="the id of a conversation to continue")
        parser.add_argument("--file", type=Path, help="one message a line, each a new conversation")
        parser.add_argument("--json", dest="wants_json", action="store_true", help="print JSON")

    def handle(self, **options: Any) -> None:
        text, file, known = options["text"], options["file"], options["conversation"]
        if (text is None) == (file is None) or (file and known):
            raise CommandError("Give either a message, or --file without --conversation.")
        try:
            for message in read_messages(file) if file else [check_message(text)]:
                run = answer(find_conversation(known, options["email"]), message)
                self.show(run, options["wants_json"])
        except BadMessage as error:
            raise CommandError(error) from error

    def show(self, run: Run | None, wants_json: bool) -> None:
        if run is None:
            raise CommandError(
                "The agent is off, or staff own this conversation. They have the message."
            )
        self.stdout.write(
            json.dumps(as_json(run), ensure_ascii=False) if wants_json else as_text(run)
        )
        self.stdout.flush()


def find_conversation(conversation_id: str | None, email: str) -> Conversation:
    if not conversation_id:
        return start_conversation("terminal", email)
    try:
        conversation = Conversation.objects.get(pk=conversation_id)
    except (Conversation.DoesNotExist, ValidationError) as error:
        raise CommandError(f"There is no conversation {conversation_id}.") from error
    if email and email.strip().lower() != getattr(conversation.customer, "email", ""):
        raise CommandError(f"Conversation {conversation_id} does not belong to {email}.")
    return conversation


def read_messages(file: Path) -> list[str]:
    """Reads the file's messages, and checks all of them before any is answered."""
    try:
        lines = list(open_text(file, 10 * MEGABYTE).lines())
    except Unreadable as error:
        raise CommandError(f"Cannot read {file}: {error}.") from error
    messages = []
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                messages.append(check_message(line))
        except BadMessage as error:
            raise CommandError(f"{file}, line {number}: {error}") from error
    if not messages:
        raise CommandError(f"{file} holds no messages.")
    return messages
