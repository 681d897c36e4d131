"""Removes quoted mails from a reply, and keeps what is written above, between or below them.

It relies on layout more than on words, since a mail program quotes in its user's language.
"""

import re
from dataclasses import dataclass

from tickets.mail.words import EDGE, any_of

LONGEST_INTRODUCTION = 300
SHORTEST_WRAPPED_LINE = 40

WROTE = re.compile(EDGE + any_of("wrote") + EDGE)
ADDRESS = re.compile(r"\w@[\w-]+\.\w")
YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\d[./-]\d\d?[./-]\d\d")
TIME = re.compile(r"\d[:.h]\d\d")
STAMP = re.compile(r"\d{4} \d\d:\d\d:\d\d [+-]\d{4}")  # as in a Date header
RULE = re.compile(r"[\s_=*-]*")
ORIGINAL = re.compile(rf"[-_ ]{{2,}}{any_of('original')}[-_ ]{{2,}}")
FORWARDED = re.compile(rf"[-_ ]{{2,}}{any_of('forwarded')}[-_ ]{{2,}}|{any_of('forwarded')} ?[:：]")
FIELD = re.compile(
    rf"\W{{0,3}}(?:(?P<sender>{any_of('from')})|(?P<subject>{any_of('subject')})"
    r"|(?P<other>\w[\w -]{0,15}))[* ]{0,2}[:：]"
)
OTHER_HEADER = re.compile(any_of("other_headers"))
QUOTE_MARK = re.compile(r"^ *> ?")
SENTENCE_END = re.compile(r"(?:[?!]|\w{3}\.)$")
# An introduction that begins on the reply's last line.
RUN_ON = re.compile(
    r"(?<=[^\s>-])(?: | ?-{2,3} ?)(?=On (?:\w{3,9},? ){0,2}\d.{0,200} wrote:$)", re.MULTILINE
)
# The rest of a quoted link, wrapped onto a line with no mark.
LOOSE_LINK = re.compile(
    r"^(>.*[(<]https?://[^\s()<>]*)\n(?=[^\s>]+[)>]$)|^(>.*)\n(?= ?\(https?://\S+\) ?>$)",
    re.MULTILINE,
)
# The end of an introduction's address, wrapped so that its bracket looks like a quote mark.
LOOSE_BRACKET = re.compile(r"(<[^\s<>@]{1,64}@[^\s<>@]{1,253})\n(?=>[^\n<>]{0,30}[:：]$)", re.M)
PROGRAM_FOOTER = re.compile(rf"{any_of('program_footers')}{EDGE}[^,?!]{{0,60}}$")


@dataclass(frozen=True)
class Parts:
    new: str
    earlier: str = ""  # an earlier mail with no quote marks, from its headers on
    is_forward: bool = False


def without_footer(text: str) -> str:
    """Remove a last line such as "Sent from my iPhone"."""
    above, _, last = text.rpartition("\n")
    return above.strip() if above and PROGRAM_FOOTER.match(last.strip()) else text


def without_quotes(text: str) -> str:
    return split(text).new


def split(text: str) -> Parts:
    lines = _rejoin_wrapped_lines(text).split("\n")
    kept: list[str] = []
    earlier: list[str] = []
    is_forward = False
    for index, line in enumerate(lines):
        is_first = not index or not _is_quoted("".join(lines[max(0, index - 2) : index]))
        bare = QUOTE_MARK.sub("", line) if is_first else line  # Apple Mail quotes this line too
        if is_forward := bool(FORWARDED.fullmatch(bare.strip()[:LONGEST_INTRODUCTION])):
            earlier = [QUOTE_MARK.sub("", each) for each in lines[index + 1 :]]
            break
        if _is_quoted(line):
            continue
        if ORIGINAL.fullmatch(line.strip()[:LONGEST_INTRODUCTION]):
            earlier = lines[index + 1 :]
            break
        if _begins_headers(lines, index):
            earlier = lines[index:]
            break
        is_marked = _is_quoted(next(filter(None, lines[index + 1 : index + 4]), ""))
        kept.append(line)
        if length := _introduction(kept[-3:], is_marked):
            del kept[-length:]
            if not is_marked:  # then nothing shows where the quotation ends
                earlier = lines[index + 1 :]
                break
    while kept and RULE.fullmatch(kept[-1]):
        kept.pop()
    new = re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()
    return Parts(new, "\n".join(earlier).strip(), is_forward)


def headers_and_body(earlier: str) -> tuple[str, str]:
    """Return a quoted mail's From line and its text."""
    lines = earlier.split("\n")
    end = next((i for i, line in enumerate(lines) if line and not FIELD.match(line)), len(lines))
    if end > 2 and "" in lines[2:end]:  # the text may begin with something like a header
        end = lines.index("", 2) if lines[1] else end
    fields = filter(None, map(FIELD.match, lines[:end]))
    sender = next((field.string[field.end() :] for field in fields if field["sender"]), "")
    return sender.strip(), "\n".join(lines[end:]).strip()


def _rejoin_wrapped_lines(text: str) -> str:
    return RUN_ON.sub(_broken_off, LOOSE_LINK.sub(r"\1\2", LOOSE_BRACKET.sub(r"\1", text)))


def _broken_off(gap: re.Match[str]) -> str:
    line_start = gap.string.rfind("\n", 0, gap.start()) + 1
    return gap[0] if _is_quoted(gap.string[line_start : gap.start()]) else "\n"


def _is_quoted(line: str) -> bool:
    return line.lstrip().startswith(">")


def _begins_headers(lines: list[str], index: int) -> bool:
    """Detect a block of quoted headers, as in Outlook, but not "From: old address, To: new"."""
    first = FIELD.match(lines[index].lstrip())
    if not first or (first["other"] and not OTHER_HEADER.fullmatch(first["other"])):
        return False
    block = [line.lstrip() for line in lines[index : index + 10] if line][:6]
    fields = [field for line in block if (field := FIELD.match(line))]
    if any(map(STAMP.search, block[:2])) and any(ADDRESS.search(f.string) for f in fields[:2]):
        return True
    senders = [field.string for field in fields[:3] if field["sender"]]
    if not senders or len(fields) < 3:
        return False
    is_dated = YEAR.search(fields[1].string) and TIME.search(fields[1].string)
    return bool(is_dated) or any(map(ADDRESS.search, senders)) or any(f["subject"] for f in fields)


def _introduction(lines: list[str], is_marked: bool) -> int:
    """Count the last lines that make up an "On 2 May, Sam wrote:", which may be wrapped."""
    last = lines[-1].strip()
    if not last.endswith((":", "：", "--", *">" * is_marked)):
        return 0
    for length in range(1, len(lines) + 1):
        first, text = lines[-length], " ".join(lines[-length:])
        is_wrapped = len(first) >= SHORTEST_WRAPPED_LINE and not SENTENCE_END.search(first)
        if len(text) > LONGEST_INTRODUCTION or (length > 1 and not is_wrapped):
            break
        signs = sum(bool(sign.search(text)) for sign in (WROTE, ADDRESS, TIME)) + is_marked
        if YEAR.search(text) and signs >= 2:
            return length
    is_short = len(last) <= LONGEST_INTRODUCTION
    return int(is_short and bool(WROTE.search(last)) and (is_marked or bool(ADDRESS.search(last))))
