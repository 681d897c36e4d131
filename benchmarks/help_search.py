"""How often search_help finds the right article, and how often it answers when it should not.

    python -m benchmarks.help_search [--held-out] [--misses]

The questions, their labels and the articles are all model-written.
"""

import argparse
import os
import tempfile
import time
import tomllib
from itertools import product
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
_scratch = tempfile.TemporaryDirectory()
os.environ["DESKHAND_DATA_DIR"] = _scratch.name
django.setup()

from agent import encoder  # noqa: E402
from agent.tools import meaning_index  # noqa: E402
from agent.tools.ranking import Ranking  # noqa: E402
from tickets.articles.demo import demo_articles  # noqa: E402
from tickets.models import Article  # noqa: E402

RANGES = ["Alder", "Birch", "Cedar", "Dune", "Elm", "Fjord", "Grove", "Heath", "Isle", "Juniper"]
GOODS = ["lamp", "chair", "shelf", "clock", "table", "mirror", "stool"]
PAGES = {
    "Assembling the {}": "The {} arrives flat in one box. Allow 20 minutes and tighten by hand.",
    "Size of the {}": "The {} is 40 cm wide. Measure your room and doors before you order.",
    "Materials in the {}": "The {} is solid wood and steel, with a water-based finish.",
    "Spare parts for the {}": "We keep screws and feet for the {}. Quote the number on its label.",
    "Moving the {}": "Lift the {} and never drag it. Take it apart for a long journey.",
    "Where to place the {}": "Keep the {} indoors and out of direct sun, or its colour will fade.",
    "The story of the {}": "Our studio drew the {} for small homes, and it took a year of work.",
}


def shops() -> list[list[Article]]:
    demo = demo_articles()
    names = [" ".join(name) for name in product(RANGES, GOODS)]
    catalogue = [
        Article(title=title.format(name), body=body.format(name))
        for name, (title, body) in product(names, PAGES.items())
    ]
    return [demo[:1], [demo[0], demo[4], demo[7]], demo, demo + catalogue]


def questions(*, held_out: bool) -> dict[str, str | None]:
    """Each question, with the title of the article that answers it."""
    path = (
        Path(__file__).parent / "help_questions" / ("held-out.toml" if held_out else "tuning.toml")
    )
    lists = tomllib.loads(path.read_text(encoding="utf-8"))
    groups = [*lists["covered"].items(), (None, lists["uncovered"])]
    return {question: title for title, group in groups for question in group}


def measure(
    articles: list[Article], model: encoder.Encoder | None, asked: dict[str, str | None]
) -> tuple[str, list[str]]:
    ranking, titles = Ranking(articles), {article.title for article in articles}
    ranking.best("warm up", model)
    started = time.perf_counter()
    got = {q: next((passage.title for passage in ranking.best(q, model)), None) for q in asked}
    milliseconds = (time.perf_counter() - started) * 1000 / len(asked)
    wanted = {question: title if title in titles else None for question, title in asked.items()}
    covered = [question for question in asked if wanted[question]]
    uncovered = [question for question in asked if not wanted[question]]
    cells = [
        len(articles),
        "words and meaning" if model else "words",
        f"{sum(got[q] == wanted[q] for q in covered)} of {len(covered)}",
        sum(got[q] not in (None, wanted[q]) for q in covered),
        f"{sum(got[q] is None for q in uncovered)} of {len(uncovered)}",
        f"{milliseconds:.1f}",
    ]
    misses = [f"    {q!r} gave {got[q]}" for q in asked if got[q] != wanted[q]]
    return f"| {' | '.join(map(str, cells))} |", misses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true", help="questions that set no threshold")
    parser.add_argument("--misses", action="store_true", help="list the questions that went wrong")
    options = parser.parse_args()
    encoder.download()
    meaning_index.ENCODING_SECONDS = 600  # measure the finished index
    print(
        "| Articles | Matching | Right article first | Wrong article | Uncovered and empty | ms |"
    )
    print("|---|---|---|---|---|---|")
    for model, articles in product([None, encoder.encoder()], shops()):
        row, misses = measure(articles, model, questions(held_out=options.held_out))
        print(row, *(misses if options.misses else ()), sep="\n")


if __name__ == "__main__":
    main()
