import re
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from config.lib.text_files import Unreadable
from tickets.articles.importer import READERS, TABLES, import_articles
from tickets.articles.website import sources
from tickets.articles.website.addresses import typed_address

PROBLEMS_SHOWN = 50
EXAMPLES_SHOWN = 5
HOST = re.compile(r"([\w-]+\.)+[^\W\d_][\w-]+(:\d+)?|(\d+(\.\d+){3}|localhost)(:\d+)?")
FILE_ENDINGS = (*READERS, *TABLES, ".xls", ".xml", ".json", ".pdf", ".doc", ".docx", ".zip", ".gz")


class Command(BaseCommand):
    help = (
        "Create or update help articles from a folder of Markdown or HTML files, one such file, "
        "or a CSV or XLSX with question and answer columns. One bad row, and nothing is saved. "
        "Or give the address of a page, a sitemap or a whole site, which is then read daily."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", help="a file, a folder or a web address")
        parser.add_argument("--encoding", default="", help="such as cp1258; detected if not given")
        parser.add_argument("--overwrite", action="store_true", help="also replace staff's edits")

    def handle(self, *, path: str, encoding: str, overwrite: bool, **options: Any) -> None:
        if _is_address(str(path)):
            self._read_website(path, overwrite)
        else:
            self._read_files(Path(path), encoding, overwrite)

    def _read_files(self, path: Path, encoding: str, overwrite: bool) -> None:
        if not path.exists():
            raise CommandError(f"{path} does not exist.")
        report = import_articles(path, encoding, overwrite=overwrite)
        for note in report.notes:
            self.stderr.write(note)
        if problems := report.problems:
            lines = ["Nothing was imported:", *problems[:PROBLEMS_SHOWN]]
            if len(problems) > PROBLEMS_SHOWN:
                lines.append(f"and {len(problems) - PROBLEMS_SHOWN} more")
            raise CommandError("\n  ".join(lines))
        self.stdout.write(report.summary)

    def _read_website(self, address: str, overwrite: bool) -> None:
        try:
            website = sources.read_now(typed_address(address), overwrite=overwrite)
        except Unreadable as problem:
            raise CommandError(problem) from problem
        for page in website.report["taken"]:
            self.stdout.write(f"{page['result']}: {page['title']!r} {page['url']}")
        for group in website.report["left_out"]:
            lines = [f"Left out ({group['count']:,}): {group['reason']}"]
            self.stderr.write("\n  ".join(lines + group["examples"][:EXAMPLES_SHOWN]))
        if website.error and not website.report["taken"]:
            raise CommandError(f"Nothing was imported from {address}. {website.error}")
        if website.error:
            self.stderr.write(f"{website.error} A worker will try again.")
        self.stdout.write(website.report["summary"])


def _is_address(text: str) -> bool:
    """A name such as shop.example is an address, unless it is a file's or looks like one."""
    first = text.partition("/")[0].lower()
    is_host = HOST.fullmatch(first) and not first.endswith(FILE_ENDINGS)
    return "://" in text or bool(is_host and not Path(text.partition("/")[0]).exists())
