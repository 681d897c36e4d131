from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from agent.setup import steps
from tests.agent.channels.widget.visiting import Visit
from tests.support.website import page, redirect
from tickets.articles.website import saving, sources
from tickets.models import Article, Website, WidgetSettings

pytestmark = pytest.mark.django_db
NEW = "These are the new rules, from today on."


@pytest.fixture
def source(site):
    site.publish({f"/{name}": page(name) for name in ("Returns", "Shipping", "Warranty")})
    website = sources.add(f"{site.url}/sitemap.xml")
    sources.refresh_due()
    return website


def refresh():
    Website.objects.update(due_at=timezone.now())
    sources.refresh_due()
    return Website.objects.first()


def published():
    return sorted(Article.objects.filter(published=True).values_list("title", flat=True))


def edit(name, **fields):
    assert Article.objects.filter(title=name).update(**fields)


def test_the_command_reaches_a_private_site_and_answers_link_to_it(site, settings, capsys):
    settings.DESKHAND_PRIVATE_HOSTS = []
    policy = page("Warranty", "Every kite has a warranty of two years.")
    site.publish({"/warranty": policy, "/products/kite": page("Kite")})
    assert "127.0.0.1" not in WidgetSettings.current().link_hosts
    call_command("import_articles", site.host)
    said = capsys.readouterr()
    assert "Articles imported: 1 new, 0 updated, 0 unchanged." in said.out
    assert "Left out (1): Product pages" in said.err
    assert f'Source: Warranty <a href="{site.url}/warranty"' in Visit().say("Warranty")
    assert "1 unchanged" in refresh().report["summary"]


def test_the_command_keeps_no_address_that_gave_nothing(site):
    with pytest.raises(CommandError, match="no such page"):
        call_command("import_articles", f"{site.url}/typo")
    with pytest.raises(CommandError, match="does not exist"):
        call_command("import_articles", "typo.md")
    assert not Website.objects.exists()


def test_it_is_read_again_after_a_day(site, source, time_machine):
    site.pages["/Returns"] = page("Sending back", NEW)
    time_machine.move_to(timezone.now() + timedelta(hours=23))
    sources.refresh_due()
    assert "Returns" in published()
    time_machine.shift(timedelta(hours=2))
    sources.refresh_due()
    assert published() == ["Sending back", "Shipping", "Warranty"]
    assert Article.objects.get(title="Sending back").body == NEW


def test_edits_unpublishing_and_deletions_stay(site, source):
    edit("Returns", title="Ours", body="Ours too.")
    edit("Shipping", published=False)
    Article.objects.get(title="Warranty").delete()
    site.publish({f"/{n}": page(n, f"{n}: {NEW}") for n in ("Returns", "Shipping", "Warranty")})
    site.pages["/copy"] = site.pages["/Warranty"]
    site.pages["/sitemap.xml"] = site.sitemap("/copy")
    refresh()
    sources.add(f"{site.url}/")
    assert saving.DELETED in str(refresh().report)
    assert list(Article.objects.order_by("title").values_list("title", "body", "published")) == [
        ("Ours", "Ours too.", True),
        ("Shipping", f"Shipping: {NEW}", False),
    ]
    sources.add(f"{site.url}/Warranty")
    refresh()
    assert published() == ["Ours", "Warranty"]


def test_a_page_that_is_gone_is_unpublished_until_it_returns(site, source):
    before = dict(site.pages)
    edit("Shipping", body="Ours.")
    edit("Warranty", published=False)
    site.pages |= {"/Returns": 410, "/Shipping": 404, "/Warranty": 404}
    assert refresh().report["summary"].endswith("Unpublished: 1.")
    assert (published(), Website.failed().count()) == (["Shipping"], 0)
    site.pages = before
    refresh()
    assert published() == ["Returns", "Shipping"]


def test_a_single_page_that_is_gone_is_unpublished(site):
    site.pages["/faq"] = page("FAQ")
    sources.add(f"{site.url}/faq")
    refresh()
    site.pages.clear()
    assert (refresh().error, published(), Article.objects.count()) == ("", [], 1)


def test_a_page_that_moves_keeps_its_article(site, source):
    ids = set(Article.objects.values_list("pk", flat=True))
    site.publish({"/r": page("Returns", NEW), "/s": site.pages["/Shipping"]})
    site.pages |= {"/Returns": 404, "/Shipping": redirect("/s"), "/Warranty": 404}
    for _ in range(2):
        refresh()
        assert set(Article.objects.values_list("pk", flat=True)) == ids
        urls = Article.objects.filter(published=True).values_list("url", flat=True)
        assert set(urls) == {f"{site.url}/r", f"{site.url}/s"}


@pytest.mark.parametrize("fault", ["stopped", 404, 503, "closed", "pages fail", "pages closed"])
def test_a_site_that_is_down_loses_nothing(site, source, fault):
    stored, notice = list(Article.objects.values()), page("Back soon")
    if fault == "stopped":
        site.stop()
    elif str(fault).startswith("pages"):
        site.publish({f"/{n}": 500 if "fail" in fault else notice for n in published()})
    else:
        site.fault = notice if fault == "closed" else fault
    website = refresh()
    assert list(Article.objects.values()) == stored
    assert list(Website.failed()) == [website]
    assert website.due_at < timezone.now() + timedelta(minutes=3)
    assert website.error in steps.articles().text


def test_a_refresh_is_guarded_as_the_first_reading_was(site, source, settings):
    settings.DESKHAND_PRIVATE_HOSTS = []
    site.calls.clear()
    assert "private network" in refresh().error
    assert site.calls == []
    settings.DESKHAND_PRIVATE_HOSTS = [site.host]
    assert (refresh().error, steps.articles().text) == ("", "The agent answers from 3 articles.")


def test_equal_titles_are_told_apart_and_staffs_own_article_wins(site):
    Article.objects.create(title="returns", body="Ours.")
    Article.objects.create(title="Help", body="Demo.", is_demo=True)
    site.publish({"/a": page("Help"), "/b": page("Help", NEW), "/c": page("Returns")})
    sources.add(f"{site.url}/sitemap.xml")
    for _ in range(2):
        assert saving.TITLE_TAKEN in str(refresh().report)
        assert published() == ["Help", "Help (b)", "returns"]
    assert not Article.objects.filter(is_demo=True).exists()


def test_a_file_that_replaces_a_pages_article_is_not_undone(source, tmp_path):
    (tmp_path / "faq.csv").write_text("question,answer\nReturns,From the file.\n")
    call_command("import_articles", tmp_path / "faq.csv")
    refresh()
    assert Article.objects.get(title="Returns").body == "From the file."


def test_a_website_that_is_removed_while_it_is_read_saves_nothing(site, monkeypatch):
    site.pages["/faq"] = page("FAQ")
    website, read = sources.add(f"{site.url}/faq"), sources.read_website

    def read_and_remove(*args, **kwargs):
        found = read(*args, **kwargs)
        assert steps.articles().state == "working"
        sources.remove(website, with_articles=True)
        return found

    monkeypatch.setattr(sources, "read_website", read_and_remove)
    assert (refresh(), published()) == (None, [])
