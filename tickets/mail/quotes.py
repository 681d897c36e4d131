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
RULE = re.compile(r"[\s_=*-]*")
ORIGINAL = re.compile(
    r"[-_ ]{2,}(?:(?:original|forwarded|reply) ?(?:message|mail)?|ursprüngliche nachricht"
    r"|original-?nachricht|message d.origine|mensaje original|mensagem original|pesan asli"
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


def without_quotes(text: str) -> str:
    lines = text.split("\n")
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


def _is_quoted(line: str) -> bool:
    return line.lstrip().startswith(">")


def _begins_headers(lines: list[str], index: int) -> bool:
    """Outlook's kind of quotation. "From: the old address, To: the new one" is none."""
    first = FIELD.match(lines[index].lstrip())
    if not first or (first["other"] or "to").lower() not in ("to", "date", "sent"):
        return False
    block = [line.lstrip() for line in lines[index : index + 10] if line][:6]
    fields = [field for line in block if (field := FIELD.match(line))]
    senders = [field.string for field in fields[:3] if field["sender"]]
    is_of_a_mail = any(map(ADDRESS.search, senders)) or any(field["subject"] for field in fields)
    return bool(senders) and len(fields) >= 3 and is_of_a_mail


def _introduction(lines: list[str], is_marked: bool) -> int:
    """How many of these last lines make up an "On 2 May, Sam wrote:", which may be wrapped."""
    last = lines[-1].strip()
    if not last.endswith((":", "：", "--", *">" * is_marked)):
        return 0
    for length in range(1, len(lines) + 1):
        first, text = lines[-length], " ".join(lines[-length:])
        is_wrapped = len(first) >= SHORTEST_WRAPPED_LINE and not first.endswith(("?", "!"))
        if len(text) > LONGEST_INTRODUCTION or (length > 1 and not is_wrapped):
            break
        signs = sum(bool(sign.search(text)) for sign in (WROTE, ADDRESS, TIME)) + is_marked
        if YEAR.search(text) and signs >= 2:
            return length
    is_short = len(last) <= LONGEST_INTRODUCTION
    return int(is_short and bool(WROTE.search(last)) and (is_marked or bool(ADDRESS.search(last))))
