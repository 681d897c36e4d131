import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from agent.channels.terminal import IngestResult, ingest
from config.lib.shop_time import ShopCommand
from tickets.mail.incoming import MAX_BYTES


class Command(ShopCommand):
    help = "Take one .eml file through the email channel in this process."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--json", dest="wants_json", action="store_true", help="print JSON")

    def handle(self, file: Path, wants_json: bool, **options: Any) -> None:
        try:
            with file.open("rb") as opened:
                raw = opened.read(MAX_BYTES + 1)
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from error
        result = ingest(raw)
        self.stdout.write(
            json.dumps(asdict(result), ensure_ascii=False) if wants_json else as_text(result)
        )


def as_text(result: IngestResult) -> str:
    if result.set_aside:
        told = f" Staff have {result.ticket} for it." if result.ticket else ""
        return f"Set aside. {result.set_aside}{told}"
    standing = "answered" if result.replied else "left for staff"
    return (
        f"{result.ticket}: {'taken in before' if result.duplicate else standing}\n\n{result.text}"
    )
