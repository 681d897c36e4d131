"""Turns a fetched web page into an article's fields, or says why it makes no article."""

import re
from email.message import Message
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup
from bs4.dammit import EncodingDetector

from config.lib.http import Answer
from config.lib.text_files import MEGABYTE, Unreadable, tidy
from tickets.articles.documents import Fields, parse_html, read_page
from tickets.articles.importer import faults_of
from tickets.articles.website import addresses
from tickets.conversations.services import UNSTORABLE
from tickets.models import Article

MAX_BYTES = 3 * MEGABYTE
LEAST_TEXT = 20  # characters, outside headings and links
LONGEST_TITLE = 200  # which leaves room to tell two equal titles apart
HTML_TYPES = ("", "text/html", "application/xhtml+xml")
HEADING_OR_LINK = re.compile(r"^#.*|\[[^][]*\]\([^()]*\)|[\W_]", re.MULTILINE)
PRODUCT_DATA = re.compile(r'"@type"\s*:\s*"Product(Group)?"')
NO_TEXT = "It has no text of its own: only links, a form, or text that JavaScript draws."
TOO_DEEP = "Its HTML is nested too deeply."


class Page:
    def __init__(self, url: str, answer: Answer) -> None:
        content_type = answer.headers.get("Content-Type", "")
        if content_type.partition(";")[0].strip().lower() not in HTML_TYPES:
            raise Unreadable("It is a file, and not a web page or a sitemap.")
        if len(answer.body) > MAX_BYTES:
            raise Unreadable(f"It is larger than {MAX_BYTES // MEGABYTE} MB.")
        self.url = url
        self._html = parse_html(_text(answer.body, content_type))
        self.links = self._make_links_absolute()  # with their labels, the menus' included
        self.kind = _shop_kind(self._html, url)

    def fields(self) -> Fields:
        """Returns the title, the main text and the address that the page calls canonical."""
        name = PurePosixPath(unquote(urlsplit(self.url).path)).stem or addresses.site_of(self.url)
        try:
            fields = read_page(self._html, name)
        except RecursionError:
            raise Unreadable(TOO_DEEP) from None
        fields = {name: UNSTORABLE.sub("", text) for name, text in fields.items()}
        fields["title"] = " ".join(fields["title"].split())[:LONGEST_TITLE].strip()
        if len(HEADING_OR_LINK.sub("", fields["body"])) < LEAST_TEXT:
            raise Unreadable(NO_TEXT)
        for fault in faults_of(Article(title=fields["title"], body=fields["body"])):
            raise Unreadable(f"It makes no article ({fault.rstrip('.')}).")
        return fields

    def _make_links_absolute(self) -> dict[str, str]:
        tag = self._html.find("base", href=True)
        base = (tag and addresses.absolute(str(tag["href"]), self.url)) or self.url
        links: dict[str, str] = {}
        for link in self._html.find_all("a", href=True):
            target = str(link["href"]).strip()
            if not target.startswith("#") and (url := addresses.absolute(target, base)):
                links[url] = f"{links.get(url, '')} {link.get_text(' ')}"[:200]
                if "://" not in target:
                    link["href"] = url + "".join(target.partition("#")[1:])
        return links


def _text(body: bytes, content_type: str) -> str:
    """Decodes a page. UTF-8 is tried first, since servers often declare another by mistake."""
    header = Message()
    header["Content-Type"] = content_type
    body, marked = EncodingDetector.strip_byte_order_mark(body)
    declared = header.get_content_charset() or EncodingDetector.find_declared_encoding(body, True)
    if declared in (None, "iso-8859-1", "latin1", "us-ascii"):  # as browsers read these
        declared = "cp1252"
    try:
        text = body.decode(marked or "utf-8")
    except UnicodeDecodeError:
        try:
            text = body.decode(marked or declared or "", "replace")
        except (LookupError, ValueError):
            text = body.decode("cp1252", "replace")
    return tidy(text).replace("\r\n", "\n")


def _shop_kind(html: BeautifulSoup, url: str) -> str:
    """Tells a product or a collection by its markup, for shops whose addresses do not show it."""
    tag = html.find("meta", {"property": "og:type"})
    declared = str(tag.get("content", "")).lower().removeprefix("og:") if tag else ""
    if declared.startswith("product"):
        return addresses.LISTING if declared == "product.group" else addresses.PRODUCT
    if addresses.looks_like_help(url):  # such a page may advertise a product beside its text
        return ""
    scripts = html.find_all("script", {"type": "application/ld+json"})
    has_data = any(PRODUCT_DATA.search(script.get_text()) for script in scripts)
    has_markup = html.find(None, {"itemtype": re.compile(r"schema\.org/Product$")})
    return addresses.PRODUCT if has_data or has_markup else ""
