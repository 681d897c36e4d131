"""Renders Markdown safely: HTML is escaped, and links lead only to allowed hosts."""

import re
from collections.abc import Collection, Sequence
from urllib.parse import urlsplit

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

# No rule here makes text vanish, as link references and entities would, or loads anything.
BLOCKS = ["heading", "list", "blockquote", "fence", "table"]
INLINES = ["newline", "escape", "backticks", "emphasis", "link", "autolink"]
BARE_URL = re.compile(r"(https?://[!#-;=?-~]*[\w/])", re.ASCII)
LINK = '<a href="{}" target="_blank" rel="noopener noreferrer">'


class SafeMarkdown(MarkdownIt):
    def __init__(self, hosts: Collection[str]) -> None:
        super().__init__("zero", {"breaks": True})
        self.hosts = hosts
        self.enable([*BLOCKS, *INLINES])
        self.core.ruler.push("fit_a_bubble", self._fit_a_bubble)
        self.render("a")  # this compiles the rules, which must happen before threads share it

    def html(self, text: str) -> SafeString:
        return SafeString(self.render(text).strip())

    def plain(self, text: str) -> SafeString:
        """Escape the text, and turn its allowed addresses into links."""
        return SafeString("".join(map(self._piece, BARE_URL.split(text))))

    def lone_links(self, text: str) -> SafeString:
        """Link only an allowed address on a line of its own, where code puts no typed text."""
        return SafeString("\n".join(map(self._piece, text.split("\n"))))

    def validateLink(self, url: str) -> bool:
        try:
            parts = urlsplit(url)
        except ValueError:
            return False
        is_plain = parts.scheme in ("http", "https") and not re.search(r"[@\\]", parts.netloc)
        return is_plain and parts.hostname in self.hosts

    def _fit_a_bubble(self, state: StateCore) -> None:
        for token in state.tokens:
            token.attrs.pop("style", None)  # a column's alignment, which our CSP forbids
            if token.type.startswith("heading"):
                token.tag = "h2"
            self._link(token.children or [])

    def _link(self, tokens: Sequence[Token]) -> None:
        in_link = False
        for token in tokens:
            if token.type == "link_open":
                token.type, token.content = "html_inline", format_html(LINK, token.attrs["href"])
                in_link = True
            elif token.type == "link_close":
                in_link = False
            elif token.type == "text" and not in_link:
                token.type, token.content = "html_inline", self.plain(token.content)

    def _piece(self, text: str) -> str:
        if BARE_URL.fullmatch(text) and self.validateLink(text):
            return format_html(LINK + "{}</a>", text, text)
        return escape(text)
