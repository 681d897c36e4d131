import gzip

import pytest

from config.lib.text_files import Unreadable
from tickets.articles.website import addresses, sitemaps
from tickets.articles.website.robots import read_robots

ROBOTS = """
Disallow: /before-any-group
User-agent: Other
Disallow: /

user-agent: *   # everyone else
Crawl-delay: 5
User-agent: Another
DISALLOW: /private
Allow: /private/help
Disallow: /*.php$
Disallow: /*?*sort=
Disallow: /tie
Allow: /tie
Disallow: /größe
Disallow: /%7Eme
Disallow: /a%2fb
Disallow: /star%2A
Disallow:
"""


def test_robots_rules_match_as_the_rfc_says():
    robots = read_robots(ROBOTS.replace("\n", "\r"))
    allowed = "/ /before-any-group /private/help/x /x.php?y /Private /tie /a/b /starry"
    refused = "/private/x /a/x.php /c?a&sort=1 /gr%c3%b6%C3%9Fe /~me /%70rivate /a%2Fb /star*"
    paths = f"{allowed} {refused}".split()
    assert [
        path for path in paths if robots.allows(f"https://shop.example{path}")
    ] == allowed.split()


def test_groups_that_name_deskhand_are_joined_and_replace_the_general_one():
    text = "User-agent: *\nDisallow: /\nUser-agent: deskhand/1.0\nDisallow: /a\n"
    robots = read_robots(
        f"{text}User-agent: Desk\nDisallow: /c\nUser-agent: DESKHAND\nDisallow: /b"
    )
    assert [robots.allows(f"https://shop.example/{p}") for p in "abc"] == [False, False, True]


def test_many_wildcards_are_matched_quickly():
    robots = read_robots(f"User-agent: *\nDisallow: /{'a*' * 60}b$")
    assert robots.allows(f"https://shop.example/{'a' * 400}")


def test_a_sitemap_gives_its_pages_and_not_its_images():
    xml = (
        '\ufeff\n<?xml version="1.0"?><urlset xmlns:image="i"><url><loc> <![CDATA[/a?b&c]]> </loc>'
        "<image:image><image:loc>/a.png</image:loc></image:image></url></urlset>"
    )
    assert sitemaps.read_sitemap(gzip.compress(xml.encode())).pages == ["/a?b&c"]
    assert sitemaps.read_sitemap(b"https://a.example/1\r\nhttps://a.example/2").pages[1][-1] == "2"
    assert sitemaps.read_sitemap(b"<html><body><urlset>") is None


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (
            b'<!DOCTYPE urlset [<!ENTITY a "b">]><urlset><url><loc>&a;</loc></url></urlset>',
            "DOCTYPE",
        ),
        (b"<urlset><url>", "not valid XML"),
        (b"<urlset>" + b"<a>" * 30, "nested too deeply"),
        (gzip.compress(b" " * 2000), "when unpacked"),
        (gzip.compress(b"<urlset/>")[:-5], "damaged"),
    ],
    ids=range(5),
)
def test_a_bad_sitemap_is_refused(body, cause, monkeypatch):
    monkeypatch.setattr(sitemaps, "MAX_BYTES", 1000)
    with pytest.raises(Unreadable, match=cause):
        sitemaps.read_sitemap(body)


def test_typed_addresses_are_cleaned_or_refused():
    assert addresses.typed_address(" Shop.Example ") == "shop.example/"
    cleaned = addresses.typed_address("HTTP://bücher.example:80/faq?utm_source=x&a=1#top")
    assert cleaned == "http://xn--bcher-kva.example/faq?a=1"
    bad = ["", "my shop", "file:///notes.txt", "javascript:alert(1)", "https://a:b@shop.example"]
    bad += ["https://", "shop.example:99999", "a\0b", "http://[", f"shop.example/{'a' * 500}"]
    for text in bad:
        with pytest.raises(Unreadable, match="Enter an address"):
            addresses.typed_address(text)


def test_www_and_the_scheme_make_no_other_site():
    same = [
        "http://www.shop.example/faq/",
        "https://shop.example/faq/index.html",
        "shop.example/faq",
    ]
    assert {addresses.page_key(url) for url in same} == {"shop.example/faq"}
    others = [
        "https://help.shop.example/",
        "https://shop.example:8443/",
        "https://shop.example.org",
    ]
    assert "shop.example" not in map(addresses.site_of, others)


def test_the_first_telling_part_of_a_path_decides_its_kind():
    expected = {
        addresses.PRODUCT: "/products/return-label /fr/collections/all/products/kite /shop/p/kite",
        addresses.LISTING: "/collections/free-shipping /product-category/kites/ /shop/ /search?q=a",
        addresses.ACCOUNT: "/cart /checkout.php /my-account/returns /customer/account/login",
        addresses.BLOG: "/blogs/news/free-shipping-weekend /2024/05/sale",
        addresses.NOT_A_PAGE: "/help/returns.PDF",
        "": "/pages/product-care /help/account/reset /blogs/faq/sizes /shop/returns /cartridges",
    }
    for kind, paths in expected.items():
        for path in paths.split():
            assert addresses.shop_section(f"https://shop.example{path}") == kind, path
    assert not addresses.shop_section("https://help.shop.example/account/reset")
