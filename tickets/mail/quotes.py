"""Takes the earlier mails out of a reply, and keeps what is written above, between or below them.

It goes by shape where it can, since a mail program quotes in its user's language.
"""

import re

LONGEST_INTRODUCTION = 300
SHORTEST_WRAPPED_LINE = 40

WROTE = re.compile(
    r"\b(?:wrote|writes|schrieb|écrit|escribió|escreveu|scritto|schreef|skrev|kirjoitti|napisał\w*"
    r"|pisze|napsal\w*|írta|scris|yazdı|έγραψε|написа\w+|пишет|пише|menulis|viết|כתב\w*|كتب\w*)\b"
    r"|写道|寫道|書きました|のメッセージ|작성|เขียนว่า",
    re.IGNORECASE,
)
ADDRESS = re.compile(r"\w@[\w-]+\.\w")
YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\d[./-]\d\d?[./-]\d\d")
TIME = re.compile(r"\d[:.h]\d\d")
STAMP = re.compile(r"\d{4} \d\d:\d\d:\d\d [+-]\d{4}")  # as in a Date header
RULE = re.compile(r"[\s_=*-]*")
ORIGINAL = re.compile(
    r"[-_ ]{2,}(?:(?:original|forwarded|reply) ?(?:message|mail)?|ursprüngliche nachricht"
    r"|(?:original|antwort)[- ]?nachricht|oprindelig meddelelse|ursprungligt meddelande"
    r"|message d.origine|mensaje original|mensagem original|pesan asli"
    r"|messaggio originale|oorspronkelijk bericht|(?:thư|tin nhắn) gốc|исходное сообщение"
    r"|原始[邮郵]件|回复的原邮件|元のメッセージ|원본 메시지)[-_ ]{2,}|begin forwarded message:",
    re.IGNORECASE,
)
FIELD = re.compile(
    r"\W{0,3}(?:(?P<sender>from|von|de|da|van|från|fra|od|от|від|dari|từ|kimden|lähettäjä"
    r"|发件人|寄件者|寄件人|差出人|보낸 사람)"
    r"|(?P<subject>subject|betreff|objet|asunto|assunto|oggetto|onderwerp|ämne|emne|temat|předmět"
    r"|тема|subjek|perihal|judul|chủ đề|tiêu đề|konu|aihe|主题|主旨|件名|제목)"
    r"|(?P<other>\w[\w -]{0,15}))[* ]{0,2}[:：]",
    re.IGNORECASE,
)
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
PROGRAM_FOOTER = re.compile(
    r"(?:(?:sent from my (?:[\w&-]+ ){0,4}(?:i?phone|ipad|smartphone|android|galaxy|blackberry"
    r"|tablet|device|mobile)|sent from (?:mail|outlook|yahoo mail|gmail) (?:for|on)|get outlook for"
    r"|dikirim dari \S+ saya|(?:được|đã) gửi từ \S+ của)\b[^,?!]{0,60}"
    r"|发自我的.{1,12}|從我的.{1,12}傳送)$",
    re.IGNORECASE,
)


def without_footer(text: str) -> str:
    """A last line such as "Sent from my iPhone" is the mail program's, not the sender's."""
    above, _, last = text.rpartition("\n")
    return above.strip() if above and PROGRAM_FOOTER.match(last.strip()) else text


def without_quotes(text: str) -> str:
    lines = _mended(text).split("\n")
    kept: list[str] = []
    for index, line in enumerate(lines):
        if _is_quoted(line):
            continue
        if ORIGINAL.fullmatch(line.strip()[:LONGEST_INTRODUCTION]) or _begins_headers(lines, index):
            break
        is_marked = _is_quoted(next(filter(None, lines[index + 1 : index + 4]), ""))
        kept.append(line)
        if length := _introduction(kept[-3:], is_marked):
            del kept[-length:]
            if not is_marked:  # then nothing shows where the quotation ends
                break
    while kept and RULE.fullmatch(kept[-1]):
        kept.pop()
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()


def _mended(text: str) -> str:
    return RUN_ON.sub(_broken_off, LOOSE_LINK.sub(r"\1\2", text))


def _broken_off(gap: re.Match[str]) -> str:
    line_start = gap.string.rfind("\n", 0, gap.start()) + 1
    return gap[0] if _is_quoted(gap.string[line_start : gap.start()]) else "\n"


def _is_quoted(line: str) -> bool:
    return line.lstrip().startswith(">")


def _begins_headers(lines: list[str], index: int) -> bool:
    """Outlook's kind of quotation. "From: the old address, To: the new one" is none."""
    first = FIELD.match(lines[index].lstrip())
    if not first or (first["other"] or "to").lower() not in ("to", "date", "sent"):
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
    """How many of these last lines make up an "On 2 May, Sam wrote:", which may be wrapped."""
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
