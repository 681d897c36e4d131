"""The demo shop's help articles. Every rule, price and address in them is invented."""

from django.db import transaction

from agent.languages import DEFAULT, codes, pack_file
from tickets.models import Article, title_key


def demo_articles(language: str = DEFAULT) -> list[Article]:
    suffix = "" if language == DEFAULT else f":{language}"
    return [
        Article(
            title=entry["title"],
            body=entry["body"].strip(),
            other_ways_to_ask="\n".join(entry["questions"]),
            is_demo=True,
            source=f"demo:{name}{suffix}",
        )
        for name, entry in pack_file(language, "articles").items()
    ]


@transaction.atomic
def load_demo_articles() -> None:
    """Add the demo articles that are missing. One that is already there is never touched."""
    titles = set(map(title_key, Article.objects.values_list("title", flat=True)))
    sources = set(Article.objects.values_list("source", flat=True))
    missing = []
    for language in codes():  # English comes first
        for article in demo_articles(language):
            # A translation would contradict the shop's own article that replaced the demo's.
            is_wanted = language == DEFAULT or article.source.rpartition(":")[0] in sources
            key = title_key(article.title)
            if is_wanted and key not in titles and article.source not in sources:
                missing.append(article)
                titles.add(key)
                sources.add(article.source)
    Article.objects.bulk_create(missing)
