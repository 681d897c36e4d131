"""A reply as it is read: its figures, its clauses, and the orders that each place speaks of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agent.core.check.evidence import Evidence, order_name
from agent.core.check.phrases import cues
from agent.core.check.prose import Division
from agent.core.check.record import Record
from agent.core.check.scanner import Scanner
from agent.core.check.values import Figure, Name

_FULL_STOP = re.compile(r"[!?。\n]|(?<!\bno)\.(?!\w)")
_SEMICOLON = re.compile(";")
_COMMA = re.compile(",| - ")


@dataclass
class Mention:
    """A place where the reply names an order, or several in a list."""

    start: int
    end: int
    records: list[Record]
    by: str  # order, parcel or item


class Reading:
    def __init__(self, text: str, evidence: Evidence) -> None:
        scanner = Scanner(text, evidence.today, evidence.state.goal.language, evidence.names)
        self.shown, self.text, self.words = scanner.shown, scanner.text, scanner.rest
        self.figures = scanner.figures
        self._evidence = evidence
        self.sentences = Division(self.words, _FULL_STOP)
        self._mentions = self._find_mentions()

        joined = self.words  # the "and" of "orders 1 and 2" ends no clause
        for each in self._mentions:
            joined = joined[: each.start] + "#" * (each.end - each.start) + joined[each.end :]
        self.statements = Division(joined, _FULL_STOP, _SEMICOLON, cues.CONJUNCTION)
        self.clauses = Division(joined, _FULL_STOP, _SEMICOLON, cues.CONJUNCTION, _COMMA)
        self.parts = Division(joined, _FULL_STOP, _SEMICOLON, _COMMA)

    def sentence(self, position: int) -> str:
        return self.words[self.sentences.around(position)]

    def clause(self, position: int) -> str:
        return self.words[self.clauses.around(position)]

    def is_asked(self, position: int) -> bool:
        """In "It has shipped, anything else?" only the last part is a question."""
        sentence = self.sentence(position)
        last_part = self.words[self.parts.around(position)].endswith("?")
        return last_part or (sentence.endswith("?") and bool(cues.ASKING.match(sentence)))

    def names_an_order(self, position: int) -> bool:
        return any(each.by != "item" for each in self._within(self.sentences.around(position)))

    def is_about_this_order(self, position: int) -> bool:
        sentence = self.sentence(position)
        particular = cues.THIS_ORDER.search(sentence) and not cues.IN_GENERAL.search(sentence)
        return self.names_an_order(position) or bool(particular)

    def mention(self, position: int, by: tuple[str, ...] = ()) -> Mention | None:
        """The mention that says which order is meant here."""

        def within(span: slice) -> list[Mention]:
            return [each for each in self._within(span) if not by or each.by in by]

        def last_before(span: slice) -> list[Mention]:
            return [each for each in within(span) if each.start <= position][-1:]

        clause = self.clauses.around(position)
        candidates = (
            last_before(clause)
            or within(clause)
            or last_before(self.sentences.around(position))
            or within(self.statements.around(position))
            or last_before(slice(0, len(self.words)))
        )
        return candidates[0] if candidates else None

    def subject(self, position: int) -> list[Record]:
        """The orders that are meant here: any of them, if none has been named."""
        mention = self.mention(position)
        return mention.records if mention else list(self._evidence.records.values())

    def _within(self, span: slice) -> list[Mention]:
        return [each for each in self._mentions if span.start <= each.start < span.stop]

    def _find_mentions(self) -> list[Mention]:
        mentions: list[Mention] = []
        for mention in filter(None, map(self._mention_by, self.figures)):
            last = mentions[-1] if mentions else None
            if last and last.by == mention.by and self._is_listing(last.end, mention.start):
                last.end, last.records = mention.end, last.records + mention.records
            else:
                mentions.append(mention)
        mentions = sorted([*mentions, *self._other_parcels(mentions)], key=lambda m: m.start)
        numbered = [self.sentences.around(each.start) for each in mentions if each.by != "item"]
        return [
            each
            for each in mentions
            if each.by != "item" or not any(s.start <= each.start < s.stop for s in numbered)
        ]

    def _other_parcels(self, mentions: list[Mention]) -> Iterator[Mention]:
        """After a tracking number, "the other one" means the rest of its order."""
        for cue in cues.THE_OTHER.finditer(self.words):
            earlier = [each for each in mentions if each.end <= cue.start()]
            if earlier and earlier[-1].by == "parcel":
                named = earlier[-1].records[0]
                whole = self._evidence.records.get(order_name(named.number), named)
                if (rest := whole.without(named.parcels)).parcels:
                    yield Mention(*cue.span(), [rest], "parcel")

    def _is_listing(self, start: int, end: int) -> bool:
        between = self.words[start:end]
        new_clause = "," in between and between.strip(", #") not in ("", "and", "dan", "và")
        return "\n" not in between and not new_clause and bool(cues.LISTING.fullmatch(between))

    def _mention_by(self, figure: Figure) -> Mention | None:
        if not isinstance(name := figure.value, Name):
            return None
        owners = self._evidence.owners.get(name, [])
        if name.kind == "parcel":
            owners = [record.only(name) for record in owners]
        if name.kind in ("order", "parcel"):
            return Mention(figure.start, figure.end, owners or [Record(name.text)], name.kind)
        if name.kind == "item" and len(owners) == 1:
            return Mention(figure.start, figure.end, owners, name.kind)
        return None
