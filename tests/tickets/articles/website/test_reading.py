import gzip

import pytest

from config.lib import http
from tests.support.website import Site, page, redirect
from tickets.articles.website import addresses, fetching, pages, reading


def read(address):
    return reading.read_website(addresses.typed_address(address), [], public_only=True)


def titles(found):
    return sorted(each["title"] for each in found.pages.values())


def reasons(found, site):
    return {url.removeprefix(site.url): why for why, urls in found.left_out.items() for url in urls}


def test_a_bare_domain_gives_its_help_pages_and_says_what_it_left_out(site):
    listed = "/ /pages/returns /pages/returns/ /pages/copy /pages/story /blue-kite /cart /pages/all"
    listed += " /pages/secret /pages/lost /products/kite http://other.example/faq"
    site.pages = {
        "/robots.txt": f"User-agent: *\nDisallow: /*secret\nSitemap: {site.url}/index.xml",
        "/index.xml": site.sitemap(
            "/sitemap_products_1.xml", "/a.xml.gz", "/index.xml", index=True
        ),
        "/a.xml.gz": gzip.compress(site.sitemap(*listed.split()).encode()),
        "/": page("Welcome", footer='<a href="/t">Livraison</a> <a href="/lookbook">Looks</a>'),
        "/t": page(
            "Shipping", 'Parcels leave within two days. See <a href="pages/returns">this</a>.'
        ),
        "/pages/returns": page("Returns"),
        "/pages/copy": page("Returns"),
        "/pages/story": page("Our story"),
        "/pages/all": page(
            "All", '<a href="/a">One long link</a> <a href="/b">And another one</a>'
        ),
        "/blue-kite": page("Blue kite", head='<meta property="og:type" content="product">'),
    }
    found = read(site.host)
    assert (found.address, found.error) == (f"{site.url}/", "")
    assert titles(found) == ["Our story", "Returns", "Shipping"]
    assert found.pages[f"{site.url}/t"] == {
        "title": "Shipping",
        "body": f"Parcels leave within two days. See [this]({site.url}/pages/returns).",
        "url": f"{site.url}/t",
    }
    assert reasons(found, site) == {
        "/": reading.HOME,
        "/sitemap_products_1.xml": reading.SHOP_SITEMAP,
        "/pages/copy": reading.DUPLICATE,
        "/blue-kite": addresses.PRODUCT,
        "/products/kite": addresses.PRODUCT,
        "/cart": addresses.ACCOUNT,
        "/pages/all": pages.NO_TEXT,
        "/pages/secret": fetching.FORBIDDEN,
        "/pages/lost": "The site has no such page (status 404).",
        "http://other.example/faq": reading.OTHER_SITE,
    }
    unread = {"/pages/secret", "/cart", "/products/kite", "/sitemap_products_1.xml", "/lookbook"}
    assert not unread & set(site.paths)
    assert len(site.paths) == len(set(site.paths))
    assert {call.headers["User-Agent"].split()[0] for call in site.calls} == {"Deskhand"}


def test_a_site_needs_no_home_page_and_no_robots_file(site):
    site.publish({"/returns": page("Returns")})
    assert titles(read(site.url)) == ["Returns"]


def test_a_pages_address_takes_only_that_page_whatever_its_kind(site):
    site.publish({"/blog/care": page("Care", footer='<a href="/faq">FAQ</a>'), "/faq": page("FAQ")})
    assert titles(read(f"{site.url}/blog/care")) == ["Care"]
    assert site.paths == ["/robots.txt", "/blog/care"]


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_failing_robots_file_forbids_everything(site, status):
    site.pages = {"/robots.txt": status, "/faq": page("FAQ")}
    assert "robots.txt answered with an error" in read(f"{site.url}/faq").error
    assert site.paths == ["/robots.txt"]


def test_the_start_of_a_huge_robots_file_counts(site, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_ROBOTS_BYTES", 40)
    site.pages = {"/robots.txt": "User-agent: *\nDisallow: /faq\nAllow: /faq/and-more\n"}
    assert read(f"{site.url}/faq").error == fetching.FORBIDDEN


def test_redirects_keep_to_the_site_and_its_robots_file(site, settings):
    settings.DESKHAND_PRIVATE_HOSTS = ["127.0.0.1"]
    with Site() as other:
        ends = {"/a": f"{other.url}/faq", "/b": "/secret", "/c": "/c", "/d": "/login", "/e": "/faq"}
        site.publish({path: redirect(end) for path, end in ends.items()})
        site.pages |= {"/faq": page("FAQ"), "/login": page("Log in"), "/secret": page("Secret")}
        site.pages["/robots.txt"] = "User-agent: *\nDisallow: /secret"
        found = read(f"{site.url}/sitemap.xml")
    assert [each["url"] for each in found.pages.values()] == [f"{site.url}/faq"]
    assert (other.calls, "/secret" in site.paths) == ([], False)
    why = reasons(found, site)
    assert "another site" in why["/a"]
    assert "more than 5 times" in why["/c"]


def test_a_redirect_to_https_and_www_is_followed_under_that_hosts_rules(monkeypatch):
    answers = {
        "http://shop.example/faq": redirect("https://www.shop.example/faq"),
        "https://www.shop.example/faq": (200, page("FAQ"), {}),
    }

    def request(method, url, *, public_only, **_):
        assert public_only
        status, body, headers = answers.get(url, (404, "", {}))
        return http.Answer(status, headers, body.encode())

    monkeypatch.setattr(http, "request", request)
    assert titles(read("http://shop.example/faq")) == ["FAQ"]
    answers["https://www.shop.example/robots.txt"] = (200, "User-agent: *\nDisallow: /", {})
    assert read("http://shop.example/faq").error == fetching.FORBIDDEN


def test_help_pages_come_first_within_the_page_limit(site, monkeypatch):
    monkeypatch.setattr(reading, "MAX_PAGES", 2)
    site.publish({path: page(path[1:]) for path in ("/a", "/b", "/warranty", "/doi-tra")})
    found = read(f"{site.url}/sitemap.xml")
    assert titles(found) == ["doi-tra", "warranty"]
    assert reasons(found, site) == dict.fromkeys(["/a", "/b"], "Over the limit of 2 pages")


def test_sitemaps_nest_only_so_deep(site):
    site.pages = {f"/{n}.xml": site.sitemap(f"/{n + 1}.xml", index=True) for n in range(1, 6)}
    found = read(f"{site.url}/1.xml")
    assert reasons(found, site) == {"/4.xml": "Sitemaps more than 3 levels deep"}
    assert "No help page was found" in found.error


def test_bytes_count_after_decompression_and_in_total(site, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_TOTAL_BYTES", pages.MAX_BYTES)
    packed = gzip.compress(b" " * (pages.MAX_BYTES + 1))
    site.publish({"/a": (200, packed, {"Content-Encoding": "gzip"}), "/b": page("B")})
    assert reasons(read(f"{site.url}/sitemap.xml"), site) == {
        "/a": "It is larger than 3 MB.",
        "/b": "Not reached within the limit of 3 MB.",
    }


def test_a_reading_ends_when_its_time_is_up(site, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_MINUTES", -1)
    assert "minutes" in read(f"{site.url}/faq").error
    assert site.calls == []


def test_a_site_that_keeps_failing_is_left_alone(site):
    site.publish({f"/{n}": 500 for n in range(9)})
    assert "status 500" in read(f"{site.url}/sitemap.xml").error
    assert len(site.paths) == 2 + reading.FAILURES_IN_A_ROW


def test_a_page_is_read_in_its_encoding(site):
    text = "Возврат возможен в течение тридцати дней."
    header = {"Content-Type": "text/html; charset=windows-1251"}
    for answer in [
        (200, page("A", text).encode("cp1251"), header),
        (200, page("A", f"{text}\0").encode(), header),
        page("A", text, '<meta charset="koi8-r">').encode("koi8-r"),
        page("A", text).encode("utf-16"),
    ]:
        site.pages["/a"] = answer
        assert read(f"{site.url}/a").pages[f"{site.url}/a"]["body"] == text
