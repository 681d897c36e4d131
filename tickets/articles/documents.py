"""Reads a Markdown document, or the main text of a web page, as the fields of an article."""

import re
from collections import Counter
from collections.abc import Iterable
from textwrap import indent
from typing import Any

import yaml
from bs4 import BeautifulSoup, ParserRejectedMarkup, Tag
from markdown_it import MarkdownIt
from markdownify import MarkdownConverter

from config.lib.text_files import Unreadable

Fields = dict[str, Any]  # only what the file gives, so an import keeps the other fields

FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
MAX_TAGS = 20_000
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
    return read_page(parse_html(text), name)


def parse_html(text: str) -> BeautifulSoup:
    if text.count("<") - text.count("</") > MAX_TAGS:
        raise Unreadable(f"more than {MAX_TAGS:,} tags; save the article's part of the page alone")
    try:
        return BeautifulSoup(FENCED.sub(r"\1", text), "html.parser")
    except ParserRejectedMarkup as error:
        raise Unreadable("the HTML is too broken to read") from error


def read_page(page: BeautifulSoup, name: str) -> Fields:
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
    """Returns the document's title heading, if it has one, and the document without it."""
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


HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
NEVER_TEXT = {"head", "title", "script", "style", "template", "noscript", "svg", "iframe", "img"}
CONTROLS = {"button", "input", "select", "textarea", "label"}
AROUND_TEXT = {"nav", "dialog", "footer", "banner", "navigation", "search", "contentinfo", "menu"}
# Class names, which are in English whatever the page's language.
ARTICLE_BODY = re.compile(r"\b(?:article|entry|policy|post)[-_]*(?:body|content)(?![\w-])", re.I)
BOILERPLATE = re.compile(
    r"(?<![a-z])(?:breadcrumbs?|sidebar|navbar|menu|footer|toc|share|social|related|comments|votes?"
    r"|feedback|newsletter|(?:article|entry|post)[-_]+(?:meta|author)|print[-_]+(?:link|button)"
    r"|cookie[-_]*(?:banner|bar|consent|notice)|sr-only|visually-?hidden)(?![a-z])",
    re.I,
)
FOLDED = re.compile(r"accordion|answer|collaps|faq|panel", re.I)
UNSEEN = re.compile(r"display:\s*none")
MAX_NESTING = 400_000  # the sum of all tags' depths, with which the work grows
LONGEST_PROMPT = 150  # characters around a row of buttons, such as "Was this helpful?"


class Converter(MarkdownConverter):
    """Numbers list items as it goes. The library counts all earlier items anew for each one."""

    def __init__(self) -> None:
        super().__init__(heading_style="atx", table_infer_header=True)
        self._items: Counter[int] = Counter()

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        bullet = "- "
        if el.parent and el.parent.name == "ol":
            start = str(el.parent.get("start", ""))
            first = int(start) if start.isdecimal() and len(start) < 9 else 1
            bullet = f"{first + self._items[id(el.parent)]}. "
            self._items[id(el.parent)] += 1
        return (
            f"{bullet}{indent(text.strip(), ' ' * len(bullet)).lstrip()}\n" if text.strip() else ""
        )


def html_to_markdown(html: str) -> str:
    page = BeautifulSoup(html, "html.parser")
    _drop(tag for tag in _tags(page) if tag.name in NEVER_TEXT or tag.has_attr("hidden"))
    return str(Converter().convert_soup(page)).strip()


def main_text(page: BeautifulSoup, page_title: str) -> tuple[str, str]:
    """Returns the page's heading and its main text as Markdown. It modifies `page`."""
    _drop(tag for tag in _tags(page) if tag.name in NEVER_TEXT)
    if sum(1 for tag in _tags(page) for _ in tag.parents) > MAX_NESTING:
        raise RecursionError
    content = page.main or page.find(None, {"role": "main"}) or page
    heading = _heading(content) or _heading(page) or _titled(content, page_title)
    title = " ".join(heading.get_text().split()) if heading else ""
    content = _only_body(content) or content
    ancestors = {id(each) for each in heading.parents} if heading else set()
    if heading and id(content) in ancestors:
        _drop_all_before(heading, content)
    _drop([heading] if heading else [])

    # A wrapper can have any class, such as "has-sidebar", so most of the prose is never dropped.
    half = _prose(content) / 2
    _drop(
        tag
        for tag in _tags(content)
        if _is_boilerplate(tag) and id(tag) not in ancestors and _prose(tag) <= half
    )
    _unfold(content)
    _drop(tag for tag in _tags(content) if _is_hidden(tag))
    _drop(
        tag for tag in _tags(content) if (_is_prompt(tag) or _is_menu(tag)) and _prose(tag) <= half
    )
    _drop(tag for tag in _tags(content) if _is_control(tag))
    return title, re.sub(r"\n\s*\n", "\n\n", str(Converter().convert_soup(content))).strip()


def _heading(content: Tag) -> Tag | None:
    """Returns the first <h1> that is more than a link, since a site's logo is often one too."""
    return next((each for each in content.find_all("h1") if _prose(each)), None)


def _titled(content: Tag, page_title: str) -> Tag | None:
    """Returns the first heading, if the page's title repeats it."""
    first = content.find(HEADINGS)
    is_title = first and page_title and " ".join(first.get_text().split()) in page_title
    return first if is_title else None


def _only_body(content: Tag) -> Tag | None:
    """Returns the element marked as the article's body, unless there are several, as in a FAQ."""
    marked = [
        tag
        for tag in _tags(content)
        if tag.get("itemprop") == "articleBody" or ARTICLE_BODY.search(_names(tag))
    ]
    for found in (marked, content.find_all("article")):
        holders = {id(parent) for tag in found for parent in tag.parents}
        innermost = [tag for tag in found if id(tag) not in holders and _prose(tag)]
        if len(innermost) == 1 and (found is marked or _prose(innermost[0]) > _prose(content) / 2):
            return innermost[0]
    return None


def _drop_all_before(heading: Tag, content: Tag) -> None:
    """Removes what precedes the heading, unless that is most of the page's text."""
    earlier: list[Tag] = []
    for tag in (heading, *heading.parents):
        if tag is content:
            break
        earlier += tag.find_previous_siblings(True)
    if sum(map(_prose, earlier)) < _prose(content) / 2:
        _drop(earlier)


def _unfold(content: Tag) -> None:
    """Makes a heading of each question that opens an answer, and shows the answer."""
    by_id = {str(tag["id"]): tag for tag in _tags(content) if tag.has_attr("id")}
    for tag in _tags(content):
        answer = by_id.pop(str(tag.get("aria-controls", "")), None)
        opens = answer is not None and _prose(answer) > 0
        if answer and opens:
            answer.attrs = {}
        asks = _is_control(tag) and tag.get_text().strip().endswith(("?", "？"))
        in_heading = tag.find_parent(HEADINGS) is not None
        if opens or asks or tag.name == "summary" or (in_heading and _is_control(tag)):
            tag.name, tag.attrs = "span" if in_heading else "h3", {}


def _is_boilerplate(tag: Tag) -> bool:
    if tag.name in AROUND_TEXT or tag.get("role") in AROUND_TEXT:
        return True
    if tag.name in ("header", "aside"):  # inside the text, these are its headings and its notes
        return tag.find_parent(["article", "main", "section"]) is None
    return tag.name not in HEADINGS and bool(BOILERPLATE.search(_names(tag)))


def _is_hidden(tag: Tag) -> bool:
    is_unseen = tag.has_attr("hidden") or UNSEEN.search(str(tag.get("style", "")))
    return bool(is_unseen) and not FOLDED.search(f"{_names(tag)} {tag.get('role', '')}")


def _is_control(tag: Tag) -> bool:
    return tag.name in CONTROLS or tag.get("role") == "button"


def _is_prompt(tag: Tag) -> bool:
    """Whether the tag is a few words with a form field or a choice of buttons."""
    controls = [each.name for each in tag.find_all(True, recursive=False) if _is_control(each)]
    asks = len(controls) > 1 or "select" in controls or tag.name == "form"
    return asks and len(tag.get_text(strip=True)) <= LONGEST_PROMPT


def _is_menu(tag: Tag) -> bool:
    """Whether the tag holds only links and perhaps a heading."""
    if tag.name not in ("div", "section", "aside") or len(tag.find_all("a", limit=2)) < 2:
        return False
    return _prose(tag) == sum(map(_prose, tag.find_all(HEADINGS)))


def _prose(tag: Tag) -> int:
    """Counts the tag's characters outside links."""
    linked = sum(len(link.get_text(strip=True)) for link in tag.find_all("a", href=True))
    return max(0, len(tag.get_text(strip=True)) - linked)


def _names(tag: Tag) -> str:
    """Returns the tag's classes, and its id unless that may come from a heading's words."""
    anchor = str(tag.get("id", ""))
    is_name = anchor.count("-") < 2 and tag.name != "section"
    return " ".join([*tag.get_attribute_list("class"), anchor if is_name else ""])


def _tags(content: Tag) -> list[Tag]:
    return [each for each in content.descendants if isinstance(each, Tag)]


def _drop(tags: Iterable[Tag]) -> None:
    # Tags are emptied and not removed, because removing one searches all its siblings.
    for tag in tags:
        tag.clear()
        tag.name, tag.attrs = "span", {}
