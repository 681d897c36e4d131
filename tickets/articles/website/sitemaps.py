"""Reads a sitemap or a sitemap index: XML or a list of addresses, plain or gzipped."""

import codecs
import gzip
import re
import zlib
from dataclasses import dataclass, field
from io import BytesIO
from xml.parsers import expat

from config.lib.text_files import MEGABYTE, Unreadable

MAX_BYTES = 20 * MEGABYTE
MAX_DEPTH = 20  # of elements; a sitemap needs five
GZIP = b"\x1f\x8b"
ROOT = re.compile(rb"<(!DOCTYPE\s+)?(\w+:)?(urlset|sitemapindex)\b")


@dataclass
class Sitemap:
    pages: list[str] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)


def read_sitemap(body: bytes) -> Sitemap | None:
    """Returns None for anything that is no sitemap, such as a web page."""
    if body.startswith(GZIP):
        body = _unpacked(body)
    body = body.removeprefix(codecs.BOM_UTF8).lstrip()
    if body.startswith((b"http://", b"https://")):
        return Sitemap(pages=body.decode(errors="replace").split())
    start = body[:10_000]
    root = ROOT.search(start)
    return _parse(body) if root and b"<html" not in start[: root.start()].lower() else None


def _unpacked(body: bytes) -> bytes:
    try:
        body = gzip.GzipFile(fileobj=BytesIO(body)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise Unreadable("The sitemap's gzip file is damaged.") from error
    if len(body) > MAX_BYTES:
        raise Unreadable(f"The sitemap is larger than {MAX_BYTES // MEGABYTE} MB when unpacked.")
    return body


def _parse(body: bytes) -> Sitemap:
    sitemap = Sitemap()
    lists = {("url", "loc"): sitemap.pages, ("sitemap", "loc"): sitemap.sitemaps}
    path: list[str] = []
    text: list[str] = []

    def start(name: str, _: object) -> None:
        if len(path) == MAX_DEPTH:
            raise Unreadable("The sitemap's XML is nested too deeply.")
        path.append(name.rpartition(":")[2])
        text.clear()

    def end(_: str) -> None:
        if len(path) == 3:  # an image's <loc> lies deeper
            lists.get((path[1], path[2]), []).append("".join(text).strip())
        path.pop()

    def refuse_doctype(*_: object) -> None:
        raise Unreadable("The sitemap has a DOCTYPE, which is refused since it can hold entities.")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = text.append, refuse_doctype
    try:
        parser.Parse(body, True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise Unreadable(f"The sitemap is not valid XML ({error}).") from error
    return sitemap
