import pytest
from bs4 import BeautifulSoup

from agent.channels.widget.markdown import SafeMarkdown


def shown(text):
    return BeautifulSoup(SafeMarkdown({"shop.example"}).html(text), "html.parser")


@pytest.mark.parametrize(
    "text",
    [
        "See [returns](https://shop.example/r?a=1&b=2).",
        "See <https://shop.example/r?a=1&b=2>.",
        "See https://shop.example/r?a=1&b=2.",
        "[https://shop.example/x](https://shop.example/r?a=1&b=2)",
    ],
)
def test_an_allowed_host_is_linked(text):
    links = [(link["href"], link["target"]) for link in shown(text)("a")]
    assert links == [("https://shop.example/r?a=1&b=2", "_blank")]


@pytest.mark.parametrize(
    "text",
    [
        "[a](https://other.example)",
        "[a](https://shop.example.other.example)",
        "[a](https://shop.example@other.example)",
        "https://other.example\\@shop.example/",
        "[a](javascript://shop.example/%0Aalert(1))",
        "[a](//other.example) [b](/admin/) [c](http://[)",
        "![a](https://other.example/pixel.png)",
        "[note]: https://shop.other.example",
        "<b onclick='x()'>Hi</b> &lt; <!-- gone? -->",
        "#123, sent to jo_ann_lee@example.com",
    ],
)
def test_anything_else_stays_as_it_was_written(text):
    page = shown(text)
    assert [tag.name for tag in page.find_all()] == ["p"]
    assert page.text == text.replace("\\", "")


def test_structure_and_line_breaks_are_kept_and_nothing_is_loaded():
    text = "# Fees\na\nb\n\n- c\n\n|d|\n|-:|\n|![e](https://shop.example/e.png)|"
    page = shown(text)
    assert all(page.find(name) for name in ("h2", "br", "li", "td"))
    assert not page.select("img, [style]")


def test_in_codes_reply_only_an_allowed_address_on_its_own_line_is_a_link():
    text = (
        "Reason: <b> https://shop.example/typed\nhttps://shop.example/a?b=1\nhttps://else.example/"
    )
    html = SafeMarkdown({"shop.example"}).lone_links(text)
    assert html.count("<a ") == 1
    assert 'href="https://shop.example/a?b=1"' in html
    assert "&lt;b&gt;" in html
