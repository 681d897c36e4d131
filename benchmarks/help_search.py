"""How often help search is sure and right, sure and wrong, and right among its first three.

    python -m benchmarks.help_search QUESTIONS [--articles PATH] [--misses]

PATH is anything that import_articles reads. Without it, the demo's articles are searched.
QUESTIONS is a TOML file with a table for each language:

    [en]
    none = ["How much did I pay?"]                # no article answers these
    "Returns" = ["whats your return policy"]      # any passage of this article is right
    "Returns: Cost" = ["are returns free"]        # the passage must hold this section
    "Returns | Warranty" = ["returns? warranty?"] # both are needed, so a sure answer is wrong
"""

import argparse
import os
import sys
import tempfile
import time
import tomllib
from collections import Counter
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
_scratch = tempfile.TemporaryDirectory()
os.environ.update(DESKHAND_DATA_DIR=_scratch.name, DATABASE_URL="", DESKHAND_ENCODER="on")
django.setup()

from django.core.management import call_command  # noqa: E402

from agent.core.facts import Passage  # noqa: E402
from agent.demo.shop import load_demo_articles  # noqa: E402
from agent.search import encoder, meaning_index  # noqa: E402
from agent.search.articles import HelpIndex  # noqa: E402
from tickets.models import Article  # noqa: E402

Questions = dict[str, dict[str, list[str]]]


def is_passage(passage: Passage, label: str) -> bool:
    heading = label.removeprefix(f"{passage.title}: ")
    return label == passage.title or (heading != label and heading in passage.text.splitlines())


def measure(
    index: HelpIndex, model: encoder.Encoder | None, questions: Questions, misses: bool
) -> str:
    counts: Counter[str] = Counter()
    started = time.perf_counter()
    asked = [
        (language, labels, question)
        for language, groups in questions.items()
        for labels, group in groups.items()
        for question in group
    ]
    for language, labels, question in asked:
        wanted = [] if labels == "none" else labels.split(" | ")
        found = index.search(question, language, model)
        first = found.passages[:3] if found else ()
        is_sure = bool(found and found.is_sure)
        is_right = bool(wanted and first) and all(is_passage(first[0], each) for each in wanted)
        is_near = all(any(is_passage(passage, each) for passage in first) for each in wanted)
        counts["answerable"] += bool(wanted)
        counts["right"] += is_sure and is_right
        counts["wrong"] += is_sure and not is_right
        counts["near"] += bool(wanted) and is_near
        if misses and (not is_near or (is_sure and not is_right)):
            titles = [passage.title for passage in first]
            print(f"{'sure' if is_sure else 'unsure'}: {question!r} gave {titles}", file=sys.stderr)
    milliseconds = (time.perf_counter() - started) * 1000 / len(asked)
    return (
        f"{counts['right']} of {counts['answerable']} | {counts['wrong']} of {len(asked)} | "
        f"{counts['near']} of {counts['answerable']} | {milliseconds:.0f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("questions", type=Path)
    parser.add_argument("--articles", type=Path, metavar="PATH")
    parser.add_argument("--misses", action="store_true", help="list the questions that went wrong")
    options = parser.parse_args()
    questions: Questions = tomllib.loads(options.questions.read_text(encoding="utf-8"))
    call_command("migrate", verbosity=0)
    if options.articles:
        call_command("import_articles", options.articles, stdout=sys.stderr)
    else:
        load_demo_articles()
    encoder.download()
    meaning_index.ENCODING_SECONDS = 600  # measure the finished index
    index = HelpIndex(Article.objects.order_by("pk").filter(published=True))
    index.search("warm up", encoder.LANGUAGE, encoder.encoder())
    parts = {
        "English": {code: each for code, each in questions.items() if code == "en"},
        "Other languages": {code: each for code, each in questions.items() if code != "en"},
    }
    print("| Questions | Encoder | Sure and right | Sure and wrong | Right in the top 3 | ms |")
    print("|---|---|---|---|---|---|")
    for name, part in parts.items():
        for model in [None, encoder.encoder()] if part else []:
            row = measure(index, model, part, options.misses)
            print(f"| {name} | {'on' if model else 'off'} | {row} |", flush=True)


if __name__ == "__main__":
    main()
