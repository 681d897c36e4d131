from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from config import first_login


class Command(BaseCommand):
    help = "Print a one-time link that makes the first staff login. Earlier links stop working."

    def handle(self, **options: Any) -> None:
        if not first_login.is_needed():
            raise CommandError(
                "A staff login exists already. Add people under Settings › Staff, or run "
                "changepassword or createsuperuser."
            )
        self.stdout.write(first_login.new_link(settings.DESKHAND_PUBLIC_URL))
