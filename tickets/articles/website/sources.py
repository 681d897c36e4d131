"""Adds, refreshes and removes the websites that articles are read from."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from config.lib import jobs
from config.lib.text_files import Unreadable
from tickets.articles import importer
from tickets.articles.website.addresses import page_key
from tickets.articles.website.reading import Reading, read_website
from tickets.articles.website.saving import save_reading
from tickets.models import Article, Website
from tickets.models.articles import FROM_WEB

EVERY = timedelta(days=1)
MAX_WEBSITES = 50


def find(address: str) -> Website | None:
    """Returns the website with this address, however either is spelled."""
    stored = Website.objects.values_list("pk", "address")
    same = [pk for pk, each in stored if page_key(each) == page_key(address)]
    return Website.objects.filter(pk__in=same).first()


def add(address: str) -> Website:
    """Has a worker read an address that was typed in a browser."""
    if (website := find(address)) is None:
        if Website.objects.count() >= MAX_WEBSITES:
            raise Unreadable(
                f"{MAX_WEBSITES} addresses are read already, which is the limit. "
                "Remove some, and add your shop's address or its sitemap instead."
            )
        website, _ = Website.objects.get_or_create(address=address)
    if not website.may_be_private:
        if website.read_at is None:  # the first spelling may be why it failed
            Website.objects.filter(pk=website.pk).update(address=address)
        refresh_soon(website)
    return website


def refresh_soon(website: Website) -> None:
    if not website.is_busy:
        website.restart()


def refresh_due() -> None:
    jobs.run_due(Website.objects.all(), _refresh)


def read_now(address: str, *, overwrite: bool) -> Website:
    """Reads an address from the command line. One that gives nothing is not kept."""
    website = find(address) or Website(address=address)
    reading = read_website(address, website.page_urls, public_only=False)
    with transaction.atomic():
        website = find(address) or Website(address=address)
        if reading.pages or reading.gone:
            website.may_be_private = True
            website.save()
            _save(website, reading, overwrite=overwrite)
        else:
            website.error, website.report = reading.error, save_reading(website, reading)
    return website


@transaction.atomic
def remove(website: Website, *, with_articles: bool) -> int:
    """Returns how many articles went with it. Those that staff edited always stay."""
    others = Website.objects.exclude(pk=website.pk).values_list("pages", flat=True)
    keys = set(website.pages).difference(*others) if with_articles else set()
    articles = Article.objects.filter(source__in=[FROM_WEB + key for key in keys])
    unedited = [each.pk for each in articles if not importer.edited_fields(each)]
    Article.objects.filter(pk__in=unedited).delete()
    website.delete()
    return len(unedited)


def _refresh(website: Website) -> None:
    retry_at = website.due_at  # which the claim booked, and each renewal overwrites
    assert retry_at
    began_at = timezone.now()
    website.renew(began_at=began_at, pages_read=0, pages_to_read=0)
    try:
        reading = read_website(
            website.address,
            website.page_urls,
            public_only=not website.may_be_private,
            progress=lambda done, total: website.renew(pages_read=done, pages_to_read=total),
        )
        with transaction.atomic():
            website.renew()
            _save(website, reading, retry_in=retry_at - began_at)
    except jobs.ClaimLost:
        raise
    except Exception:
        website.renew(began_at=None, due_at=retry_at)
        raise


def _save(
    website: Website,
    reading: Reading,
    *,
    overwrite: bool = False,
    retry_in: timedelta = timedelta(hours=1),
) -> None:
    now = timezone.now()
    was_read = bool(reading.pages or reading.gone)
    if was_read or website.read_at is None:  # a site that is down keeps its last report
        website.report = save_reading(website, reading, overwrite=overwrite)
    if was_read:
        website.address, website.read_at = reading.address, now
    website.error, website.began_at = reading.error[: jobs.ERROR_CHARACTERS], None
    website.due_at = now + (retry_in if reading.error else EVERY)
    website.attempts = website.attempts if reading.error else 0
    website.save()
