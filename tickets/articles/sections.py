"""Splits an article's Markdown into plain-text sections that are short enough for a reply."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

LONGEST = 800
LONGEST_BOLD = 80
TEXT, BOLD = "", "h7"  # levels beside h1 to h6
SENTENCE_END = re.compile(r"(?<=[.!?] )|(?<=[。！？\n])")

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@dataclass(frozen=True)
class Section:
    heading: str
    text: str


def sections(markdown: str) -> list[Section]:
    if "<" in markdown:  # Markdown may hold HTML, and answers exported from a help desk often do
        from tickets.articles.documents import html_to_markdown  # slow to import

        markdown = html_to_markdown(_MARKDOWN.render(markdown))
    found: list[Section] = []
    for heading, blocks in _under_headings(Node(_MARKDOWN.parse(markdown))):
        label = f"{heading}\n" if heading else ""
        pieces = _pieces(blocks, LONGEST - len(label))
        found += [Section(heading, label + piece) for piece in pieces]
    return found


def plain_line(markdown: str) -> str:
    return " ".join(_plain(Node(_MARKDOWN.parseInline(markdown))).split())


def _under_headings(document: Node) -> Iterator[tuple[str, list[str]]]:
    path: dict[str, str] = {}  # "Cost" alone says little; "Express: Cost" does
    blocks: list[str] = []
    parts = [part for node in document.children for part in _headings_and_text(node)]
    for (level, text), (next_level, _) in pairwise([*parts, (BOLD, "")]):
        if level == TEXT or (level == BOLD and next_level != TEXT):  # nothing stands under it
            blocks.append(text)
        else:
            yield ": ".join(path.values())[: LONGEST // 4], blocks
            path = {above: heading for above, heading in path.items() if above < level}
            path[level], blocks = text, []
    yield ": ".join(path.values())[: LONGEST // 4], blocks


def _headings_and_text(node: Node) -> Iterator[tuple[str, str]]:
    """Many shops' editors have no headings, so a short line in bold counts as one."""
    text = _plain(node).strip()
    inline = node.children[0].children if node.type == "paragraph" else []
    bold = next((_plain(each).strip() for each in inline[:2] if each.type == "strong"), "")
    first_line, _, rest = text.partition("\n")
    if first_line.strip() == bold and 0 < len(bold) <= LONGEST_BOLD and bold[-1] not in ".!。！":
        yield BOLD, bold
        text = rest.strip()
    if node.type == "heading":
        yield node.tag, text
    elif text:
        yield TEXT, text


def _pieces(blocks: list[str], room: int) -> Iterator[str]:
    piece = ""
    for part in (part for block in blocks for part in _parts(block + "\n\n", room)):
        if piece.strip() and len((piece + part).strip()) > room:
            yield piece.strip()
            piece = ""
        piece += part
    if piece.strip():
        yield piece.strip()


def _parts(block: str, room: int) -> Iterator[str]:
    for sentence in [block] if len(block) <= room else SENTENCE_END.split(block):
        if len(sentence) <= room:
            yield sentence
        else:
            yield from textwrap.wrap(sentence, room, drop_whitespace=False, break_on_hyphens=False)


def _plain(node: Node) -> str:
    parts = [_plain(child) for child in node.children]
    match node.type:
        case "text" | "code_inline" | "fence" | "code_block":
            return node.content
        case "softbreak":
            return " "
        case "hardbreak":
            return "\n"
        case "html_inline" | "image" | "s":  # struck-out text is no longer true
            return ""
        case "link":
            label, target = "".join(parts), str(node.attrs["href"])
            leads_out = target.startswith(("http://", "https://", "mailto:", "tel:"))
            target = target.removeprefix("mailto:").removeprefix("tel:")
            return f"{label} ({target})" if leads_out and label != target else label
        case "bullet_list":
            return "\n".join(f"- {part}" for part in parts)
        case "ordered_list":
            numbered = enumerate(parts, start=int(node.attrs.get("start", 1)))
            return "\n".join(f"{number}. {part}" for number, part in numbered)
        case "list_item":
            return "\n".join(parts).replace("\n", "\n  ")
        case "blockquote" | "table" | "thead" | "tbody":
            return "\n".join(parts)
        case "tr":
            return " | ".join(parts)
    return "".join(parts)
