from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import transaction

from config.lib.text_files import MEGABYTE, Unreadable, open_text
from orders.skills import files, secrets, versions
from orders.skills.definitions import Action, Procedure


class Command(BaseCommand):
    help = (
        "Create or update the shop's own actions and procedures from a YAML file, and publish "
        "them. If any is bad, nothing is saved."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--draft", action="store_true", help="save them for Try it only")
        parser.add_argument("--encoding", default="", help="such as cp1252, if it is misread")

    def handle(self, *, file: Path, draft: bool, encoding: str, **given: Any) -> None:
        try:
            text = open_text(file, MEGABYTE, encoding)
            definitions = files.read(text.read())
        except (Unreadable, files.BadFile) as error:
            raise CommandError(f"Nothing was imported from {file}.\n{error}") from None
        with transaction.atomic():
            lines = [self.save(each, draft=draft) for each in definitions]
        for note in text.notes:
            self.stderr.write(f"{file}: {note}")
        self.stdout.write("\n".join(lines) or "The file lists no action or procedure.")

    def save(self, definition: Action | Procedure, *, draft: bool) -> str:
        try:
            version = versions.save_draft(definition, None, is_from_operator=True)
        except secrets.Unsavable as fault:
            raise CommandError(f"Nothing was imported.\n{definition.name}: {fault}") from None
        skill = version.skill
        result = "unchanged" if skill.live == version else "a draft" if draft else "published"
        if not draft:
            versions.publish(version)
        line = f"{skill.get_kind_display()} {version}: {result}."
        saved = versions.read(version)
        if isinstance(saved, Action) and (unset := secrets.missing(skill, saved)):
            line += f" It cannot run until its page has these secrets: {', '.join(unset)}."
        return line
