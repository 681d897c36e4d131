from io import BytesIO

import openpyxl
import pytest
from django.contrib.admin.models import LogEntry
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from config.roles import MANAGER
from tests.support.staff import hire, logged_in
from tests.support.website import page
from tickets.articles import importer
from tickets.articles.website import sources
from tickets.models import Article, Website

pytestmark = pytest.mark.django_db
START = "/admin/tickets/website/"


@pytest.fixture
def manager():
    return logged_in(hire("manager", MANAGER))


def upload(client, files, **options):
    chosen = [SimpleUploadedFile(name, content) for name, content in files.items()]
    return client.post(START, {"files": chosen, **options}, follow=True).text


def test_a_website_is_added_refreshed_and_removed(manager, site):
    site.publish({"/faq": page("&lt;b&gt;FAQ"), "/care": page("Care"), "/cart": page("Cart")})
    site.pages["/"] = page("Welcome", footer='<a href="/policies/refund-policy">Refunds</a>')
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /policies/"
    url = manager.post(START, {"address": site.url}).url
    assert manager.post(START, {"address": site.host}).url == url
    assert "Waiting for a worker" in manager.get(url).text
    assert site.calls == []
    sources.refresh_due()
    shown = manager.get(url).text
    assert "2 new" in shown
    assert "Cart, checkout and account pages (1)" in shown
    assert f'<a href="{site.url}/policies/refund-policy"' in shown
    assert "<b>FAQ" not in shown

    site.fault = 503
    manager.post(url, {"refresh": ""})
    sources.refresh_due()
    failed = manager.get(reverse("admin:orders_failedjob_changelist")).text
    assert f'<a href="{url}">{site.url}/</a>' in failed

    Article.objects.filter(title="Care").update(body="Ours.")
    assert "deleted: 1" in manager.post(url, {"remove": "articles"}, follow=True).text
    assert manager.post(url, {"remove": "articles"}).url == START
    assert [each.title for each in Article.objects.all()] == ["Care"]
    assert LogEntry.objects.filter(user__username="manager").count() == 4


def test_a_typed_address_cannot_reach_a_private_site(manager, site, settings):
    settings.DESKHAND_PRIVATE_HOSTS = []
    url = manager.post(START, {"address": site.host, "may_be_private": "on"}).url
    sources.refresh_due()
    assert "on a private network" in manager.get(url).text
    assert site.calls == []
    assert "Enter an address such as" in manager.post(START, {"address": "my shop"}).text


def test_support_may_upload_but_not_manage_websites(client):
    website = Website.objects.create(address="https://shop.example/", due_at=None)
    url = reverse("admin:tickets_website_change", args=[website.pk])
    support, stranger = logged_in(hire("support")), logged_in(hire("new", role=None))
    assert "1 new" in upload(support, {"care.md": b"Wash it cold."})
    posts = [(START, {"address": "shop.example"}), (url, {"refresh": ""}), (url, {"remove": ""})]
    assert {support.post(*each).status_code for each in posts} == {403}
    assert {stranger.get(each).status_code for each in (START, url)} == {403}
    assert stranger.post(START).status_code == 403
    assert client.get(START).status_code == 302


def test_several_kinds_of_file_are_uploaded_at_once(manager):
    book, workbook = openpyxl.Workbook(), BytesIO()
    for row in (["Question", "Answer"], ["Gifts?", "We wrap them."]):
        book.active.append(row)
    book.save(workbook)
    files = {
        "kite-care.MD": b"Wash it cold.",
        "saved.html": page("Returns").encode(),
        "faq.csv": b"Our FAQ\nQuestion;Answer\nOpen?;Always.\n",
        "more.xlsx": workbook.getvalue(),
    }
    assert "4 new" in upload(manager, files)
    assert "4 unchanged" in upload(manager, files)
    assert LogEntry.objects.count() == 4
    assert "1 new" in upload(manager, {"saved.html": page("Another page").encode()})

    Article.objects.filter(title="Kite care").update(body="Ours.")
    assert "To replace it, tick the box" in upload(manager, files)
    assert "1 updated" in upload(manager, files, overwrite="on")


def test_one_bad_file_stops_the_upload_and_is_named(manager, monkeypatch):
    files = {"good.md": b"Fine.", "terms.pdf": b"%PDF-", "old.md": b"caf\xe9"}
    shown = upload(manager, files, encoding="utf-8")
    assert "terms.pdf: not a Markdown, HTML, CSV or XLSX file" in shown
    assert "old.md: line 1: not UTF-8 text; save the file as UTF-8, or choose its encoding" in shown
    assert "Choose one or more files" in upload(manager, {})
    monkeypatch.setattr(importer, "MAX_UPLOAD_BYTES", 3)
    assert "Choose fewer or smaller files" in upload(manager, {"good.md": b"Fine."})
    assert not Article.objects.exists()


def test_the_pages_queries_do_not_grow_with_websites(manager):
    counts = []
    for number in range(3):
        Website.objects.create(address=f"https://shop.example/{number}", due_at=None)
        with CaptureQueriesContext(connection) as queries:
            manager.get(START)
        counts.append(len(queries))
    assert counts[1] == counts[2]
