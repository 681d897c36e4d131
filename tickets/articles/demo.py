"""The demo shop's help articles. Every rule, price and address in them is invented."""

import tomllib
from importlib.resources import files

from django.db import transaction

from tickets.models import Article, title_key


def demo_articles() -> list[Article]:
    entries = tomllib.loads(files(__package__).joinpath("demo.toml").read_text(encoding="utf-8"))
    return [
        Article(
            title=entry["title"],
            body=entry["body"].strip(),
            other_ways_to_ask="\n".join(entry["questions"]),
            is_demo=True,
            source=f"demo:{name}",
        )
        for name, entry in entries.items()
    ]


@transaction.atomic
def load_demo_articles() -> None:
    """Add the demo articles that are missing. One that is already there is never touched."""
    titles = set(map(title_key, Article.objects.values_list("title", flat=True)))
    sources = set(Article.objects.values_list("source", flat=True))
    for article in demo_articles():
        if title_key(article.title) not in titles and article.source not in sources:
            article.save()
