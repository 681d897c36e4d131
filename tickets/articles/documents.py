"""Markdown and HTML documents, read as the fields of an article."""

import re
from typing import Any

import yaml
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from orders.importers.texts import Unreadable
from tickets.articles.pages import main_text

Fields = dict[str, Any]  # only those that the file gives, so that an import leaves the others

FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
MOST_TAGS = 20_000
YES_OR_NO = {"true": True, "yes": True, "false": False, "no": False}
# Text that was copied from a chat or a web page can come with the fence of its code block.
FENCED = re.compile(r"\A\s*```(?:markdown|md|html)[ \t]*\n(.*\n)```\s*\Z", re.DOTALL)


def read_markdown(text: str, name: str) -> Fields:
    fields: Fields = {}
    text = FENCED.sub(r"\1", text)
    if match := FRONT_MATTER.match(text):
        fields = _front_matter(match[1], first_line=text.count("\n", 0, match.start(1)) + 1)
        text = text[match.end() :]
    heading, rest = _first_heading(text)
    title = fields.get("title") or heading or _title_from(name)
    return fields | {"title": title, "body": (rest if title == heading else text).strip()}


def read_html(text: str, name: str) -> Fields:
    if text.count("<") - text.count("</") > MOST_TAGS:
        raise Unreadable(f"more than {MOST_TAGS:,} tags; save the article's part of the page alone")
    page = BeautifulSoup(FENCED.sub(r"\1", text), "html.parser")
    page_title = page.title.get_text().strip() if page.title else ""
    canonical = page.select_one('link[rel="canonical"][href^="http"]')
    fields: Fields = {"url": canonical["href"]} if canonical else {}
    heading, body = main_text(page, page_title)
    first, rest = _first_heading(body)
    if first and not (heading or page_title):
        heading, body = first, rest.strip()
    return fields | {"title": heading or page_title or _title_from(name), "body": body}


def _front_matter(text: str, first_line: int) -> Fields:
    try:
        matter = yaml.load(text, yaml.BaseLoader)  # every value stays text, as it was typed
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = first_line + (mark.line if mark else 0)
        cause = "the front matter is not valid YAML; put quotes around a value with a colon"
        raise Unreadable(f"line {line}: {cause}") from error
    given = {str(k).lower(): v for k, v in matter.items()} if isinstance(matter, dict) else {}
    if isinstance(questions := given.get("questions"), list):
        given["questions"] = "\n".join(map(str, questions))
    fields: Fields = {}
    for key, field in {"title": "title", "url": "url", "questions": "other_ways_to_ask"}.items():
        if not isinstance(value := given.get(key, ""), str):
            raise Unreadable(f"the front matter's {key} must be text; put quotes around it")
        # Site generators use `url` for a path, which is no link that a customer could follow.
        if key in given and not (key == "url" and value.startswith("/")):
            fields[field] = value.strip()
    for key, means_published in {"published": True, "draft": False}.items():
        if key in given:
            if (answer := YES_OR_NO.get(str(given[key]).lower())) is None:
                raise Unreadable(f"the front matter's {key} must be true or false")
            fields["published"] = answer == means_published
    return fields


def _first_heading(markdown: str) -> tuple[str, str]:
    """The heading that names the document, if it has one, and the document without it."""
    tokens = MarkdownIt().parse(markdown)
    for place, token in enumerate(tokens):
        if token.type == "heading_open" and token.map and (place == 0 or token.tag == "h1"):
            parts = tokens[place + 1].children or []
            title = "".join(part.content for part in parts if part.type in ("text", "code_inline"))
            lines = markdown.split("\n")
            return title.strip(), "\n".join(lines[: token.map[0]] + lines[token.map[1] :])
    return "", markdown


def _title_from(name: str) -> str:
    title = re.sub(r"[-_]+", " ", name).strip()
    return title[:1].upper() + title[1:]
