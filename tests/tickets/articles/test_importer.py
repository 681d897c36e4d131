from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from agent.demo.shop import load_demo_articles
from agent.languages import codes
from tickets.articles.sections import sections
from tickets.models import Article

pytestmark = pytest.mark.django_db


@pytest.fixture
def load(tmp_path):
    def run(files, target=""):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        out = StringIO()
        call_command("import_articles", tmp_path / target, stdout=out, stderr=StringIO())
        return out.getvalue()

    return run


def texts():
    return {a.title: "\n".join(s.text for s in sections(a.body)) for a in Article.objects.all()}


def test_titles_come_from_front_matter_heading_title_or_name(load):
    load(
        {
            "a.md": "---\ntitle: Returns\n---\nOne.",
            "deep/b.MD": "# *Refunds*\n\nTwo.",
            "c.html": "<title>Sizes</title><p>Three.</p>",
            "gift-cards.md": "Four.",
            ".drafts/e.md": "Hidden.",
            "logo.png": "Not a document.",
        }
    )
    assert texts() == {
        "Returns": "One.",
        "Refunds": "Two.",
        "Sizes": "Three.",
        "Gift cards": "Four.",
    }


def test_front_matter_sets_the_other_fields(load):
    load({"a.md": "---\nurl: https://shop.example/a\ndraft: true\nquestions: [Why, How]\n---\nSo."})
    article = Article.objects.get()
    assert (article.url, article.published) == ("https://shop.example/a", False)
    assert article.questions == ["Why", "How"]


def test_html_keeps_its_text_links_and_lists(load):
    page = """<title>Returns | Shop</title><nav>Home</nav><script>track()</script><h1>Returns</h1>
        <ol><li>Pack &amp; seal</li><li>Use <a href="https://shop.example/f">the form</a></li></ol>
        <footer>Copyright</footer>"""
    load({"a.html": page}, "a.html")
    assert texts() == {"Returns": "1. Pack & seal\n2. Use the form (https://shop.example/f)"}


def test_a_csv_keeps_line_breaks_and_loses_markup(load):
    table = 'FAQ\nQuestion,Answer\n<b>Hours?</b>&nbsp;,"Mon 9\nTue 10"\nFees?,<p>None &lt;3</p>\n'
    load({"faq.csv": table}, "faq.csv")
    assert texts() == {"Hours?": "Mon 9\nTue 10", "Fees?": "None <3"}


def test_importing_again_updates_and_keeps_what_staff_added(load):
    load({"a.md": "# Returns\n30 days.", "b.md": "# Fees\nNone."})
    Article.objects.update(other_ways_to_ask="Send it back?", published=False)
    assert "0 new, 1 updated, 1 unchanged" in load({"a.md": "# Sending back\n60 days."})
    assert "0 new, 1 updated" in load({"faq.csv": "question,answer\nFEES,Some."}, "faq.csv")
    assert texts() == {"Sending back": "60 days.", "FEES": "Some."}
    assert Article.objects.filter(published=False, other_ways_to_ask="Send it back?").count() == 2


def test_every_bad_row_is_named_and_nothing_is_saved(load):
    table = "question,answer,url\nGood?,Yes\nEmpty?,\ngood?,Again\n,Lost\nLink?,Yes,javascript:x\n"
    with pytest.raises(CommandError) as failure:
        load({"faq.csv": table}, "faq.csv")
    for cause in ["3: the answer has no", "4: 'good?' is also", "5: the question", "6: url"]:
        assert f"line {cause}" in str(failure.value)
    assert not Article.objects.exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("---\nurl: x\ntitle: a: b\n---\nText", "line 3: the front matter is not valid"),
        ("---\npublished: maybe\n---\nText", "true or false"),
        ("# Only a title", "no text"),
        ("word " * 300_000, "larger than 1 MB"),
    ],
    ids=["yaml", "flag", "empty", "large"],
)
def test_one_bad_file_stops_the_folder(load, text, cause):
    with pytest.raises(CommandError, match=rf"bad\.md: .*{cause}"):
        load({"a.md": "Good.", "bad.md": text})
    assert not Article.objects.exists()


@pytest.mark.parametrize(("target", "cause"), [("", "no articles"), ("gone", "does not exist")])
def test_nothing_to_import_is_a_failure(load, target, cause):
    with pytest.raises(CommandError, match=cause):
        load({}, target)


def test_a_shops_article_replaces_the_demo_one_for_good(load):
    load_demo_articles()
    count = Article.objects.count()
    load({"a.md": "# Return policy\n14 days."})
    load_demo_articles()
    own = Article.objects.get(is_demo=False)
    assert (own.body, own.questions) == ("14 days.", [])
    assert not Article.objects.filter(source__startswith="demo:returns").exists()
    assert Article.objects.count() == count - (len(codes()) - 1)
