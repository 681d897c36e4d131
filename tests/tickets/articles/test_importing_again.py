from importlib import import_module
from pathlib import Path

import pytest
from django.apps import apps
from django.contrib.admin.models import CHANGE, LogEntry

from tickets import migrations
from tickets.articles.importer import import_articles
from tickets.models import Article

pytestmark = pytest.mark.django_db


@pytest.fixture
def load(tmp_path):
    def run(rows, **options):
        (tmp_path / "faq.csv").write_text(rows, encoding="utf-8")
        return import_articles(tmp_path / "faq.csv", **options)

    return run


def test_staffs_corrections_stay_until_the_owner_overwrites_them(load):
    load("question,answer,url\nFees?,5.00,https://shop.example/a")
    Article.objects.update(title="What are the fees?", body="6.00")
    newer = "question,answer,url\nFees?,5.50,https://shop.example/b"
    for _ in range(2):
        [note] = load(newer).notes
        assert "kept what staff wrote (title, body)" in note
    stored = Article.objects.values_list("title", "body", "url")
    assert stored.get() == ("What are the fees?", "6.00", "https://shop.example/b")
    assert not load(newer, overwrite=True).notes
    assert stored.get() == ("Fees?", "5.50", "https://shop.example/b")


def test_an_article_that_staff_wrote_is_kept(load):
    Article.objects.create(title="Fees?", body="Ours.")
    assert load("question,answer\nFees?,Theirs.").unchanged == 1
    assert Article.objects.get().body == "Ours."


def test_saving_an_article_as_it_was_is_no_correction(load):
    load('question,answer\nHours?,"Mon\n\nTue"')
    Article.objects.update(body="Mon\r\n\r\nTue")
    assert load("question,answer\nHours?,Daily").updated == 1


def test_a_table_in_a_code_fence_is_imported(load):
    assert load("```csv\nquestion,answer\nFees?,None.\n```\n").problems == []
    assert Article.objects.get().body == "None."


def test_after_an_upgrade_the_activity_log_tells_which_articles_staff_edited(load, admin_user):
    fees, _ = (Article.objects.create(title=title, body="Old.") for title in ("Fees?", "Hours?"))
    LogEntry.objects.log_actions(admin_user.pk, [fees], CHANGE)
    [migration] = Path(migrations.__file__).parent.glob("*_privacy.py")
    import_module(f"tickets.migrations.{migration.stem}").note_what_was_imported(apps, None)
    load("question,answer\nFees?,New.\nHours?,New.")
    assert dict(Article.objects.values_list("title", "body")) == {"Fees?": "Old.", "Hours?": "New."}
