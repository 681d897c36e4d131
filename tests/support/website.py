"""A shop's website on loopback, whose pages a test can change."""

from contextlib import suppress

from tests.support.remote import Call, Handler, Remote


def page(title, text="", head="", footer=""):
    text = text or f"This is all that there is to know about {title}."
    return (
        f"<html><head><title>{title} | Kite Shop</title>{head}</head><body>"
        '<nav><a href="/">Home</a> <a href="/cart">Cart</a></nav>'
        f"<main><h1>{title}</h1><p>{text}</p></main><footer>{footer}</footer></body></html>"
    )


def redirect(to):
    return 301, "", {"Location": to}


class Site(Remote):
    """`pages` maps a path to a body, a status, or (status, body, headers)."""

    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = _Pages
        self.host, self.pages = self.url.removeprefix("http://"), {}

    @property
    def paths(self):
        return [call.path for call in self.calls]

    def sitemap(self, *paths, index=False):
        root, entry = ("sitemapindex", "sitemap") if index else ("urlset", "url")
        urls = (path if "://" in path else self.url + path for path in paths)
        entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
        namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
        return f'<?xml version="1.0"?>\n<{root} xmlns="{namespace}">{entries}</{root}>'

    def publish(self, pages):
        """Serves the pages, and lists them in /sitemap.xml."""
        self.pages |= pages | {"/sitemap.xml": self.sitemap(*pages)}


class _Pages(Handler):
    def handle(self):
        if self.rfile.peek(1)[:1] != b"\x16":  # it hangs up on a TLS greeting
            super().handle()

    def do_GET(self):
        self.server.calls.append(Call("GET", self.path, self.headers, b""))
        found = self.server.fault or self.server.pages.get(self.path, 404)
        if not isinstance(found, tuple):
            found = (found, "", {}) if isinstance(found, int) else (200, found, {})
        status, body, headers = found
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body.encode() if isinstance(body, str) else body)
