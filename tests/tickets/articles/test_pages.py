from pathlib import Path

import pytest
from bs4 import Tag

from tickets.articles.documents import read_html
from tickets.articles.sections import sections

# Model-written pages in the shapes that help centres use. All that is not the article says NOISE.
PAGES = sorted((Path(__file__).parent / "pages").glob("*.html"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_saved_page_gives_its_main_text_and_nothing_else(page):
    article = read_html(page.read_text("utf-8"), "saved")
    text = "\n".join(section.text for section in sections(article["body"]))
    assert article["title"] == "Sending goods back"
    assert "NOISE" not in article["body"]
    for kept in ["45 days", "How to start", "2. Print", "example/returns", "EU | 4.50", "final"]:
        assert kept in text


def test_text_that_only_looks_like_a_pages_furniture_is_kept():
    page = """<main><h1>Privacy</h1><p>We keep your address for as long as the law requires.</p>
        <h2 id="feedback">Feedback</h2><aside>Reviews are public.</aside>
        <section id="how-we-share-data"><p>Carriers get your address.</p></section>
        <article><header>Cookies</header><p>We set one.</p></article>
        <div><p>Ask for a copy.</p><button>Ask</button></div></main>"""
    body = read_html(page, "saved")["body"]
    for kept in ["law", "## Feedback", "Reviews", "Carriers", "Cookies", "We set one", "a copy"]:
        assert kept in body


def test_a_short_line_in_bold_is_a_heading_if_text_follows():
    found = sections("Hello.\n\n**Damage**  \nTell us.\n\n**Fees**\n\n**None**\n\n**Be quick!**")
    assert [(each.heading, each.text) for each in found] == [
        ("", "Hello."),
        ("Damage", "Damage\nTell us.\n\nFees"),
        ("None", "None\nBe quick!"),
    ]


def test_a_list_is_numbered_without_counting_its_items_again(monkeypatch):
    monkeypatch.delattr(Tag.__mro__[1], "find_previous_siblings")
    [section] = sections("<ol start=7><li>a<ol><li>b</li></ol></li><li>c</li></ol>")
    assert section.text == "7. a\n  1. b\n8. c"
