from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from agent.privacy.person import BadAddress, Person
from agent.privacy.services import export, summarise
from config.lib.shop_time import ShopCommand


class Command(ShopCommand):
    help = "Write all that is held about one person to a ZIP file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")
        parser.add_argument("file", type=Path)

    def handle(self, *, email: str, file: Path, **options: Any) -> None:
        try:
            person = Person.with_email(email)
            if (summary := summarise(person)).is_empty:
                raise CommandError(f"Nothing is held about {person.email}.")
            file.touch(mode=0o600)
            with file.open("wb") as archive:
                export(person, archive)
        except (BadAddress, OSError) as error:
            raise CommandError(error) from error
        self.stdout.write(f"Exported to {file} ({summary}).")
