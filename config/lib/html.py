"""Converts the HTML of a mail or a description to plain text, and marks quotations with ">"."""

import re
from html.parser import HTMLParser

UNSEEN = {"script", "style", "title", "xml"}
BLOCKS = {"blockquote", "div", "h1", "h2", "h3", "h4", "hr", "li", "p", "pre", "table", "tr"}
UNCLOSED = re.compile(r"<(?!!--|[^<>]*>)")  # the parser would search to the end for each


def as_text(html: str) -> str:
    reader = _Reader()
    reader.feed(UNCLOSED.sub("&lt;", html) + "<br>")
    reader.close()
    return "\n".join(reader.lines)


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []
        self.line = ""
        self.inside = dict.fromkeys([*UNSEEN, "blockquote", "pre"], 0)

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """Browsers take any "<![" for a comment, where Python raises on one it doesn't know."""
        return self.parse_bogus_comment(i)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag == "br" or (tag in BLOCKS and self.line.strip()):
            self._end_line()
        if tag in self.inside:
            self.inside[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        if tag in BLOCKS and self.line.strip(" "):
            self._end_line()
        if tag == "p":
            self._end_line()
        if tag in ("td", "th"):
            self.line += " "
        if self.inside.get(tag):
            self.inside[tag] -= 1

    def handle_data(self, data: str) -> None:
        if any(self.inside[tag] for tag in UNSEEN):
            return
        *whole, rest = data.split("\n") if self.inside["pre"] else [data]
        for line in whole:
            self.line += line
            self._end_line()
        self.line += re.sub(r"[ \t\r\n]+", " ", rest)

    def _end_line(self) -> None:
        mark = "> " if self.inside["blockquote"] else ""
        self.lines.append(mark + " ".join(self.line.split()))
        self.line = ""
