"""Saves what was read from a website as articles, without undoing anything that staff did."""

from hashlib import sha256
from typing import Any
from urllib.parse import unquote

from tickets.articles import importer
from tickets.articles.documents import Fields
from tickets.articles.website.addresses import looks_like_help, page_key
from tickets.articles.website.fetching import FORBIDDEN
from tickets.articles.website.reading import DUPLICATE, Reading
from tickets.models import Article, Website, title_key
from tickets.models.articles import FROM_WEB

EXAMPLES = 20  # addresses that a report keeps for each reason
DELETED = "Staff deleted its article, or replaced it with a file"
TITLE_TAKEN = "An article that staff wrote or uploaded has the same title"


def save_reading(website: Website, reading: Reading, *, overwrite: bool = False) -> dict[str, Any]:
    """Updates the articles and `website.pages`, and returns the report. It needs a transaction."""
    websites = Website.objects.select_for_update().order_by("pk")
    imported = {key: page["digest"] for each in websites for key, page in each.pages.items()}
    # To add a page by its own address is to ask for it, even if its article was once deleted.
    is_asked_for = overwrite or (reading.is_one_page and not website.pages)
    saver = _Saver(reading, {} if is_asked_for else imported, overwrite)
    for url in reading.gone:
        saver.unpublish(url)
    for url, fields in reading.pages.items():
        if saver.save(url, fields):
            website.pages[page_key(url)] = {"url": url, "digest": _digest(fields)}
    counts = saver.counts
    summary = counts.summary + (f" Unpublished: {saver.unpublished}." if saver.unpublished else "")
    left_out = [
        {"reason": reason, "count": len(urls), "examples": urls[:EXAMPLES]}
        for reason, urls in sorted(reading.left_out.items(), key=lambda each: len(each[1]))
    ]
    # Shopify forbids a shop's policies, which are the pages that matter most.
    forbidden = list(filter(looks_like_help, reading.left_out.get(FORBIDDEN, [])))[:EXAMPLES]
    return {"summary": summary, "taken": saver.taken, "left_out": left_out, "forbidden": forbidden}


def _digest(fields: Fields) -> str:
    return sha256(fields["body"].encode()).hexdigest()[:16]


class _Saver:
    def __init__(self, reading: Reading, imported: dict[str, str], overwrite: bool) -> None:
        self.reading, self.imported, self.overwrite = reading, imported, overwrite
        articles = list(Article.objects.select_for_update().order_by("pk"))
        self.by_source = {each.source: each for each in articles}
        self.by_title = {title_key(each.title): each for each in articles}
        # A deleted article's text stays out at any other address too.
        self.deleted = {
            text for key, text in imported.items() if FROM_WEB + key not in self.by_source
        }
        self.gone = {FROM_WEB + page_key(url) for url in reading.gone}
        self.counts, self.unpublished = importer.Report(), 0
        self.taken: list[dict[str, Any]] = []

    def unpublish(self, url: str) -> None:
        if (article := self.by_source.get(FROM_WEB + page_key(url))) is None:
            return
        if importer.edited_fields(article):
            self._list(article, url, "The page is gone. Left as staff edited it")
            return
        if article.published:
            article.published = article.imported["published"] = False
            article.save()
            self.unpublished += 1
        self._list(article, url, "The page is gone. Unpublished")

    def save(self, url: str, fields: Fields) -> bool:
        """Returns whether the page has an article, or had one that staff deleted."""
        fields = fields | {"source": FROM_WEB + page_key(url), "published": True}
        article = self.by_source.get(fields["source"])
        namesake = self.by_title.get(title_key(fields["title"]))
        if article is None and (page_key(url) in self.imported or _digest(fields) in self.deleted):
            self.reading.left_out[DELETED].append(url)
            return True
        if article is None and namesake and not namesake.is_demo:
            is_from_web = namesake.source.startswith(FROM_WEB)
            if is_from_web and self._is_gone(namesake):
                article = namesake  # its page has moved here, with no redirect
                self.taken = [each for each in self.taken if each["article"] != article.pk]
            elif self.overwrite and not is_from_web:
                article = namesake
            elif not is_from_web or namesake.imported.get("body") == fields["body"]:
                self.reading.left_out[DUPLICATE if is_from_web else TITLE_TAKEN].append(url)
                return False
        if namesake and namesake is not article and (article or not namesake.is_demo):
            path = unquote(page_key(url).partition("/")[2]).replace("\0", "") or page_key(url)
            fields["title"], namesake = f"{fields['title']} ({path[-90:]})", None
        if article is None:
            article, result = importer.create(fields, self.counts, replacing=namesake), "New"
        else:
            result = self._update(article, fields)
        self.by_title[title_key(article.title)] = article
        self._list(article, url, result)
        return True

    def _is_gone(self, article: Article) -> bool:
        return article.source in self.gone or article.imported.get("published") is False

    def _update(self, article: Article, fields: Fields) -> str:
        self.by_title.pop(title_key(article.title), None)
        before = self.counts.updated
        kept = importer.update(article, fields, self.counts, self.overwrite)
        result = "Updated" if self.counts.updated > before else "Unchanged"
        if "published" in kept:
            return f"{result}. Staff unpublished it"
        return f"{result}. Kept staff's {' and '.join(kept)}" if kept else result

    def _list(self, article: Article, url: str, result: str) -> None:
        self.taken.append(
            {"article": article.pk, "title": article.title, "url": url, "result": result}
        )
