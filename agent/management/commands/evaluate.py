import hashlib
import json
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import connection
from django.test import override_settings
from pydantic import ValidationError
from rich.console import Console
from rich.progress import track

from agent.deciders.model.client import configured_model
from agent.evaluation.judging import Result, summary
from agent.evaluation.play import play
from agent.evaluation.scenarios import Scenario, load_scenarios
from agent.evaluation.scratch import ScratchFailed, scratch_process
from agent.evaluation.shop_settings import with_own_settings
from config.lib.shop_time import shop_time
from config.lib.site_settings import SiteSettings

REPORT = """\
{passed} of {plays} plays passed ({scenarios} scenarios, k={k})
pass^1 {pass^1:.1%}, pass^k {pass^k:.1%}
settled at zero tokens {settled_at_zero_tokens:.1%}
{mean_tokens:,} tokens a play (mean), {median_seconds} s a play (median)"""


class Command(BaseCommand):
    help = "Play scenario files against the playbooks or the model, in a scratch database."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, help="a scenario file, or a folder of them")
        parser.add_argument("-k", type=int, default=1, help="how often to play each scenario")
        parser.add_argument("--resume", type=Path, help="keep results here, and skip those it has")
        parser.add_argument(
            "--own-settings",
            action="store_true",
            help="use this shop's articles, policy and hours instead of the file's",
        )
        parser.add_argument("--json", dest="wants_json", action="store_true", help="print JSON")

    def handle(self, *, path: Path, k: int, resume: Path | None, **options: Any) -> None:
        if k < 1:
            raise CommandError("-k must be at least 1.")
        try:
            scenarios = with_own_settings(load_scenarios(path), everything=options["own_settings"])
            with _shops_settings():
                report = summary(play_all(scenarios, k, resume))
        except (ScratchFailed, OSError) as error:
            raise CommandError(error) from error
        failed = [result for result in report["results"] if result["failures"]]
        if options["wants_json"]:
            self.stdout.write(json.dumps(report, ensure_ascii=False))
        else:
            for result in failed:
                self.stdout.write("\n  ".join([f"FAILED {result['name']}", *result["failures"]]))
            self.stdout.write(REPORT.format(plays=len(report["results"]), **report))
        if failed:
            raise CommandError(f"{len(failed)} of {len(report['results'])} plays failed.")


def _shops_settings() -> AbstractContextManager[object]:
    """Scenarios also play where the database was never migrated, and so holds no settings."""
    if SiteSettings._meta.db_table in connection.introspection.table_names():
        return shop_time()
    return override_settings(DESKHAND_SAVED_CONNECTIONS=False)


def play_all(scenarios: list[Scenario], k: int, resume: Path | None) -> list[list[Result]]:
    done = kept_results(resume) if resume else {}
    plays = [(scenario, key(scenario, trial)) for scenario in scenarios for trial in range(k)]
    with scratch_process(configured_model()) as process:
        for scenario, play_key in track(plays, "Playing", console=Console(stderr=True)):
            if play_key not in done:
                result = done[play_key] = process.call(play, scenario)
                result.key = play_key
                if resume:
                    with resume.open("a", encoding="utf-8") as file:
                        file.write(f"\n{result.model_dump_json()}")
    return [[done[key(scenario, trial)] for trial in range(k)] for scenario in scenarios]


def key(scenario: Scenario, trial: int) -> str:
    played = (scenario.model_dump_json(), trial, configured_model(), settings.DESKHAND_PLAYBOOKS)
    return hashlib.sha256(repr(played).encode()).hexdigest()[:16]


def kept_results(file: Path) -> dict[str, Result]:
    results = {}
    for line in file.read_bytes().splitlines() if file.exists() else []:
        with suppress(ValidationError):  # a line that was cut short is played again
            result = Result.model_validate_json(line)
            results[result.key] = result
    return results
