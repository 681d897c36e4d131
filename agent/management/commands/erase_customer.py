import sys
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser

from agent.privacy.person import BadAddress, Person
from agent.privacy.services import NOT_FOUND, Summary, erase, summarise
from config.lib.shop_time import ShopCommand


class Command(ShopCommand):
    help = "Erase one person everywhere. Their orders stay, with no name or address."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--yes", action="store_true", help="Do not ask first.")

    def handle(self, *, email: str, yes: bool, **options: Any) -> None:
        try:
            person = Person.with_email(email)
        except BadAddress as error:
            raise CommandError(error) from error
        if (summary := summarise(person)).is_empty:
            raise CommandError(NOT_FOUND.format(person.email))
        for warning in summary.shared:
            self.stderr.write(warning)
        if not (yes or self.confirms(summary)):
            raise CommandError("Nothing was erased. Answer yes, or pass --yes.")
        kept = erase(person)
        self.stdout.write(f"Erased ({summary}).")
        for each in kept:
            self.stdout.write(f"{each.text} {settings.DESKHAND_PUBLIC_URL}{each.url}")

    def confirms(self, summary: Summary) -> bool:
        question = "Erase this person? It cannot be undone. Type yes:"
        self.stderr.write("\n".join([f"Found {summary}.", *summary.unfinished, question]))
        return sys.stdin.readline().strip().lower() == "yes"
