"""Detects a message's language from the words and letters in each pack's `language.toml`."""

import re
import string
from dataclasses import dataclass
from functools import cache

from agent.languages import DEFAULT, codes, pack_file, read_as, shared_file
from agent.languages.phrases import LETTER, Phrases, Words, words

LONGEST = 1000  # characters that are read of a message
KNOWN_SHARE = 1 / 3  # of a message's words, which its language must know
SENTENCE = 3  # words
NOT_PROSE = re.compile(
    r"[\w.+-]{1,64}@[a-z\d.-]+|https?://\S+|(?<![a-z])[a-z]*\d[a-z\d]*", re.I | re.ASCII
)
FORM_LINE = re.compile(r"^[^\n:：]{1,30}[:：] *(?:\S+ +){0,4}\S* *$", re.MULTILINE)
SPACED_WORD = re.compile(rf"({LETTER}+(?:['’]\w+)?)")
LATIN = frozenset(string.ascii_lowercase)
HAN = re.compile("[\u3400-\u9fff]")


@dataclass(frozen=True)
class LanguageWords:
    telling: Phrases
    all: Phrases
    letters: frozenset[str]

    def known(self, said: Words) -> set[str]:
        return {said[place] for place in self.all.places(said)}


def detect_language(text: str) -> str | None:
    """Returns a pack's code, "zh" if both Chinese scripts fit, or None if unclear or foreign."""
    best, _ = _score_languages(text)
    return _script(best[0], text) if len(best) == 1 and best[0] in codes() else None


def is_foreign(text: str) -> bool:
    """Returns whether the text is clearly in a language that has no pack."""
    best, _ = _score_languages(text)
    return bool(best) and not set(best) & set(codes())


def choose_language(text: str, kept: str) -> str:
    """Returns the conversation's language: `kept`, unless the text is clearly in another.

    English is often only the default, so one word ("hola") switches away from it. Any other switch
    takes a sentence. A switch to English takes a longer one, because people write "ok thank you" in
    every language.
    """
    kept = kept or DEFAULT
    best, scores = _score_languages(text)
    if not best or not set(best) <= set(codes()):
        return kept
    base = pack_file(kept, "language").get("base", kept) if kept in codes() else kept
    heard = base if base in best else best[0]
    if kept != DEFAULT and heard != base:
        is_sentence = len(words(text[:LONGEST])) >= SENTENCE + (heard == DEFAULT)
        if not is_sentence or scores[heard] - scores.get(base, 0) < 2:
            return kept
    script = _script(heard, text)
    return script if script in codes() else kept if heard == base else heard


def _score_languages(text: str) -> tuple[list[str], dict[str, int]]:
    """Returns the best-scoring languages that have clear evidence, and every language's score."""
    said = _prose(text[:LONGEST])
    distinct, vocabularies = set(said), _vocabularies()
    han = set(filter(HAN.match, distinct))
    marked = {word: set(word) - LATIN for word in distinct - han if not word.isascii()}
    spelt_by = {
        word: {code for code, each in vocabularies.items() if letters <= each.letters}
        for word, letters in marked.items()
    }
    alien = {word for word in marked if spelt_by[word].isdisjoint(codes())}
    is_alien = len("".join(alien)) > 1
    has_number = bool(re.search(r"\d", text))  # then small words may be part of an address
    scores, shown = {}, []
    for code, vocabulary in vocabularies.items():
        known = vocabulary.known(said)
        fitting = {word for word in marked if code in spelt_by[word]}
        if code in codes():
            script = han if known & han and not is_alien else set()  # Japanese has Han too
            scores[code] = len(known | fitting | script) - len(marked.keys() - fitting)
            is_typical = sum(spelt_by[word] == {code} for word in fitting) > 1
            is_prose = is_typical or len(known) >= max(SENTENCE, 0.7 * len(distinct))
            is_prose = is_prose and not has_number
        else:
            scores[code] = len(known | fitting | alien | (han if is_alien else set()))
            is_prose = is_alien
        is_enough = scores[code] >= KNOWN_SHARE * len(distinct)
        if is_enough and (is_prose or vocabulary.telling.found_in(said)):
            shown.append(code)
    most = max(scores.values())
    return [code for code in shown if scores[code] == most], scores


def _prose(text: str) -> list[str]:
    """Returns the text's words, without links, codes, a form's lines and names."""
    text = NOT_PROSE.sub(",", text)
    if len(FORM_LINE.findall(text)) > 1:
        text = FORM_LINE.sub("", text)
    said: list[str] = []
    capitalised: list[str] = []
    for piece in [*SPACED_WORD.split(text), "."]:
        if piece[:1].isupper() and not piece.isupper():
            capitalised += words(piece)
        elif piece.strip(" "):
            # "Guten Tag" is prose, and "Bonjour Tote Bag" is a name.
            each_known = (len(each.known(capitalised)) for each in _vocabularies().values())
            opens_text = not said and len(capitalised) == 1
            if opens_text or (capitalised and 2 * max(each_known) > len(set(capitalised))):
                said += capitalised
            capitalised = []
            said += words(piece)
    return said


def _script(code: str, text: str) -> str:
    """Chooses between Simplified and Traditional Chinese, or any such pair of packs."""
    for other in codes():
        pack, pairs = pack_file(other, "language"), read_as(other)
        if pack.get("base") == code and pairs:
            in_base = set(pairs.values()) - set(pack.get("in_both_scripts", ""))
            lead = sum((each in in_base) - (each in pairs) for each in text[:LONGEST])
            return code if lead > 0 else other if lead < 0 else code.partition("-")[0]
    return code


@cache
def _vocabularies() -> dict[str, LanguageWords]:
    packs = {code: pack_file(code, "language") for code in codes()}
    packs |= {code: each for code, each in shared_file("others").items() if code not in packs}
    return {
        code: LanguageWords(
            telling=Phrases(pack["telling_words"]),
            all=Phrases(pack["telling_words"], pack.get("small_words", "")),
            letters=frozenset(pack.get("letters", "")),
        )
        for code, pack in packs.items()
        if "telling_words" in pack
    }
