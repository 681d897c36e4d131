"""Finds the help pages that an address stands for, and reads them. It saves nothing."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field

from config.lib.text_files import Unreadable
from tickets.articles.documents import Fields
from tickets.articles.website import addresses, pages, sitemaps
from tickets.articles.website.addresses import absolute, page_key
from tickets.articles.website.fetching import (
    BAD_CERTIFICATE,
    Down,
    Fetcher,
    Gone,
    OverLimit,
)
from tickets.articles.website.pages import Page

MAX_PAGES = 200
MAX_SITEMAPS = 25
MAX_SITEMAP_LEVELS = 3
MAX_ADDRESSES = 50_000
FAILURES_IN_A_ROW = 3
USUAL_SITEMAPS = ("/sitemap.xml", "/sitemap_index.xml", "/wp-sitemap.xml")
KNOWN, HELP, OTHER = range(3)  # the order in which pages are read

DUPLICATE = "Duplicates of a page that was read"
HOME = "The home page, and addresses that redirect to it"
OTHER_SITE = "Addresses on another site"
SHOP_SITEMAP = "Sitemaps of products or collections, which were not opened"
SAME_TEXT = "Several pages now show one and the same text, as on a site that is closed."


@dataclass
class Reading:
    address: str
    pages: dict[str, Fields] = field(default_factory=dict)  # by the address that was asked for
    gone: list[str] = field(default_factory=list)  # pages that gave an article before
    left_out: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    error: str = ""  # why it should be tried again; what was read can still be saved
    is_one_page: bool = False


def read_website(
    address: str,
    known: Collection[str],
    *,
    public_only: bool,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Reading:
    """Reads a page, a sitemap or a site, and also the `known` pages, which gave articles before."""
    reader = _Reader(address, known, public_only, progress)
    try:
        reader.read()
    except Unreadable as problem:
        reader.result.error = str(problem)
    return reader.result


class _Reader:
    def __init__(
        self,
        address: str,
        known: Collection[str],
        public_only: bool,
        progress: Callable[[int, int], None],
    ) -> None:
        self.result = Reading(address)
        self.known = {page_key(url): url for url in known}
        self.queue: list[tuple[int, int, str]] = []
        self.listed: set[str] = set()  # the keys of the pages that were queued or left out
        self.opened: set[str] = set()  # sitemaps
        self.fingerprints: set[object] = set()  # of the pages taken, to recognise duplicates
        self.count = 0
        self.follows_links = self.has_sitemap = False
        self.fetcher = Fetcher(
            address,
            public_only=public_only,
            on_request=lambda: progress(self.count, min(self.count + len(self.queue), MAX_PAGES)),
        )

    def read(self) -> None:
        address = self.result.address = self._choose_scheme(self.result.address)
        if addresses.is_home(address):
            self._read_whole_site(address)
        else:
            self._read_page_or_sitemap(address)
        if not (self.result.pages or self.result.gone or self.result.error):
            raise Unreadable("No help page was found. Try the address of one such page.")

    def _choose_scheme(self, address: str) -> str:
        """An address with no scheme gets https, unless the site answers only to http."""
        secure = addresses.with_scheme(address)
        if secure != address:
            try:
                self.fetcher.robots(secure)
            except Down as problem:
                if problem.__cause__ is None or str(problem) == BAD_CERTIFICATE:
                    raise
                self.fetcher.robots(plain := absolute(f"http://{address}"))
                return plain
        return absolute(secure)

    def _read_page_or_sitemap(self, address: str) -> None:
        was_page = page_key(address) in self.known
        try:
            url, answer = self.fetcher.get(address, sitemaps.MAX_BYTES)
        except Gone:
            if not was_page:
                raise
            self.result.gone.append(address)
            return
        if sitemap := sitemaps.read_sitemap(answer.body):
            self.opened.add(page_key(url))
            self._queue_known()
            self._list(sitemap, url, level=1)
            self._read_queue()
        elif address.endswith((".xml", ".gz")) or (self.known and not was_page):
            raise Unreadable("The address gives something other than a sitemap.")
        else:
            self.result.is_one_page = True
            self._take(address, Page(url, answer), is_chosen=True)

    def _read_whole_site(self, address: str) -> None:
        named_sitemaps = self.fetcher.robots(address).sitemaps
        home: Page | Unreadable
        try:
            home = Page(*self.fetcher.get(address, pages.MAX_BYTES))
        except Down:
            raise
        except Unreadable as problem:  # a sitemap may still be there
            home = problem
        if isinstance(home, Page) and addresses.shop_section(home.url) == addresses.ACCOUNT:
            raise Unreadable("The site is closed, or asks for a password.")
        self.follows_links = True
        self._queue_known()
        for url in filter(None, (absolute(each, address) for each in named_sitemaps)):
            self._open_sitemap(url, level=1)
        for path in USUAL_SITEMAPS:
            if not self.has_sitemap:
                with suppress(Unreadable):  # it is only a guess
                    self._fetch_sitemap(absolute(path, address), level=1)
        if isinstance(home, Page):
            self._queue_links(home)
            if not (self.queue or self.result.left_out or home.kind):  # the site is this one page
                self._take(address, home, is_chosen=True)
        elif not self.has_sitemap:  # so a site that has lost every page counts as down
            raise home
        self._read_queue()

    def _open_sitemap(self, url: str, level: int) -> None:
        if addresses.is_shop_sitemap(url):
            self.result.left_out[SHOP_SITEMAP].append(url)
        elif level > MAX_SITEMAP_LEVELS:
            self.result.left_out[f"Sitemaps more than {MAX_SITEMAP_LEVELS} levels deep"].append(url)
        elif len(self.opened) >= MAX_SITEMAPS:
            self.result.left_out[f"Over the limit of {MAX_SITEMAPS} sitemaps"].append(url)
        else:
            try:
                self._fetch_sitemap(url, level)
            except Unreadable as problem:
                self.result.left_out[str(problem)].append(url)
                if isinstance(problem, Down):
                    self.result.error = f"A sitemap could not be read. {problem}"

    def _fetch_sitemap(self, url: str, level: int) -> None:
        if page_key(url) not in self.opened:
            self.opened.add(page_key(url))
            url, answer = self.fetcher.get(url, sitemaps.MAX_BYTES)
            if (sitemap := sitemaps.read_sitemap(answer.body)) is None:
                raise Unreadable("It is listed as a sitemap, but is none.")
            self._list(sitemap, url, level)

    def _list(self, sitemap: sitemaps.Sitemap, url: str, level: int) -> None:
        self.has_sitemap = True
        kind = addresses.BLOG if addresses.is_blog_sitemap(url) else ""
        room = max(0, MAX_ADDRESSES - len(self.listed))
        for link in sitemap.pages[:room]:
            self._queue(absolute(link, url), kind=kind)
        if len(sitemap.pages) > room:
            reason = f"The rest of a sitemap, over the limit of {MAX_ADDRESSES:,} addresses"
            self.result.left_out[reason].append(url)
        children = filter(None, (absolute(link, url) for link in sitemap.sitemaps[:MAX_ADDRESSES]))
        for child in sorted(children, key=lambda each: "page" not in each):
            self._open_sitemap(child, level + 1)

    def _queue_known(self) -> None:
        for key, url in self.known.items():
            if not addresses.is_home(url):
                self.listed.add(key)
                heapq.heappush(self.queue, (KNOWN, len(key), url))

    def _queue_links(self, page: Page) -> None:
        """Some shops' policies are in no sitemap, and are linked only from the footer."""
        for url, label in page.links.items():
            is_here = addresses.site_of(url) == self.fetcher.site
            if (
                is_here
                and addresses.looks_like_help(url, label)
                and len(self.listed) < MAX_ADDRESSES
            ):
                self._queue(url, label=label)

    def _queue(self, url: str, *, kind: str = "", label: str = "") -> None:
        if not url or (key := page_key(url)) in self.listed:
            return
        self.listed.add(key)
        if addresses.site_of(url) != self.fetcher.site:
            kind = OTHER_SITE
        elif addresses.is_home(url):
            kind = HOME
        if kind := kind or addresses.shop_section(url):
            self.result.left_out[kind].append(url)
        else:
            rank = HELP if addresses.looks_like_help(url, label) else OTHER
            heapq.heappush(self.queue, (rank, len(key), url))

    def _read_queue(self) -> None:
        failures, stop = 0, f"Over the limit of {MAX_PAGES} pages"
        while self.queue and self.count < MAX_PAGES and failures < FAILURES_IN_A_ROW:
            rank, _, url = self.queue[0]
            try:
                page = Page(*self.fetcher.get(url, pages.MAX_BYTES))
            except OverLimit as limit:
                stop = str(limit)
                break
            except Unreadable as problem:
                heapq.heappop(self.queue)
                self.count += 1
                failures = failures + 1 if isinstance(problem, Down) else 0
                self._leave_out(url, problem)
                if failures and (rank == KNOWN or failures == FAILURES_IN_A_ROW):
                    self.result.error = f"Some pages could not be read. {problem}"
                continue
            heapq.heappop(self.queue)
            self.count, failures = self.count + 1, 0
            if self.follows_links and rank != OTHER:
                self._queue_links(page)
            try:
                self._take(url, page)
            except Unreadable as problem:
                self._leave_out(url, problem)
        if failures == FAILURES_IN_A_ROW:
            stop = "Not tried, because the site kept failing"
        for *_, url in sorted(self.queue):
            self.result.left_out[stop].append(url)
        self._drop_closed_pages()

    def _leave_out(self, url: str, problem: Unreadable) -> None:
        if isinstance(problem, Gone) and page_key(url) in self.known:
            self.result.gone.append(url)
        else:
            self.result.left_out[str(problem)].append(url)

    def _take(self, url: str, page: Page, *, is_chosen: bool = False) -> None:
        """Keeps the page's text. One that someone chose by its address may be of any kind."""
        key, final_key = page_key(url), page_key(page.url)
        section = addresses.shop_section(page.url)
        is_astray = section == addresses.ACCOUNT if is_chosen else bool(section)
        if final_key != key and (is_astray or addresses.is_home(page.url)):
            raise Unreadable("It redirects to the home page, a login or another page of the shop.")
        if page.kind and not is_chosen and key not in self.known:
            raise Unreadable(page.kind)
        if final_key != key and key in self.known and final_key in self.known:
            raise Gone("It has been merged into another page.")
        fields = page.fields()
        # Some sites give every page the same canonical address, so the title must agree too.
        canonical = page_key(absolute(fields.get("url", "")) or page.url)
        fingerprints = [final_key, fields["body"], (canonical, fields["title"])]
        if key not in self.known and not self.fingerprints.isdisjoint(fingerprints):
            raise Unreadable(DUPLICATE)
        self.fingerprints.update(fingerprints)
        self.result.pages[url] = fields | {"url": page.url}

    def _drop_closed_pages(self) -> None:
        """Keeps a notice that a site shows on every page from replacing the articles."""
        found = self.result.pages
        copies = Counter((each["title"], each["body"]) for each in found.values())
        for url in [url for url, each in found.items() if copies[each["title"], each["body"]] > 1]:
            del found[url]
            self.result.left_out[SAME_TEXT].append(url)
        if len(found) * 2 < copies.total():
            self.result.error = SAME_TEXT
