"""Tells the set-up checklist how the shop's help articles stand, in two small queries."""

from dataclasses import dataclass

from tickets.models import Article, Website


@dataclass(frozen=True)
class ArticleStatus:
    published: int  # not counting demo articles
    is_reading: bool  # a website is being read, or waits for a worker
    problem: str  # why a website could not be read, in words for staff


def article_status() -> ArticleStatus:
    websites = list(Website.objects.defer("pages", "report").order_by("-pk"))
    problems = (f"{each}: {each.error}" for each in websites if each.error and not each.is_busy)
    return ArticleStatus(
        published=Article.objects.filter(published=True, is_demo=False).count(),
        is_reading=any(each.is_busy for each in websites),
        problem=next(problems, ""),
    )
