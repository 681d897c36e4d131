"""Scores the shop's actions and procedures against a message, by words and by meaning."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from agent.core.facts import Passage
from agent.core.skills import OfferedSkill
from agent.languages import DEFAULT
from agent.languages.phrases import words
from agent.search.articles import WEIGHT_OF_MEANING
from agent.search.encoder import LANGUAGE, Encoder
from agent.search.meaning_index import MeaningIndex
from agent.search.terms import language_of, lexicon
from agent.search.word_index import Entry, Scores, WordIndex

LONGEST_MESSAGE, MOST_SENTENCES = 2000, 8
SENTENCE_END = re.compile(r"[!?\n。！？]|\.\s")


class SkillIndex:
    def __init__(self, skills: Sequence[OfferedSkill]) -> None:
        detected = [language_of(f"{each.title}\n{each.when}") for each in skills]
        main = next((code for code, _ in Counter(detected).most_common() if code), DEFAULT)
        self._entries = [
            Entry(
                Passage(title=each.title, text=each.when),
                each.when,
                (each.title,),
                "",
                language or main,
            )
            for each, language in zip(skills, detected, strict=True)
        ]
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, entry in enumerate(self._entries):
            self._places[entry.language].append(place)
        self._words = {
            code: WordIndex([self._entries[place] for place in places], lexicon(code))
            for code, places in self._places.items()
        }
        texts = [(skills[at].title, skills[at].when) for at in self._places.get(LANGUAGE, ())]
        self._meanings = MeaningIndex(texts, "skill-vectors.npz")

    def scores(self, message: str, language: str, encoder: Encoder | None) -> Scores:
        """Returns each skill's score from 0 to 1, for the whole message or its best sentence."""
        message = message[:LONGEST_MESSAGE]
        sentences = [each for each in SENTENCE_END.split(message) if len(words(each)) > 2]
        texts = [message, *sentences[:MOST_SENTENCES]] if sentences[1:] else [message]
        scores = np.zeros(len(self._entries))
        for code, places in self._places.items():
            reader = encoder if code == language == LANGUAGE else None
            each = [self._score(text, language, code, reader) for text in texts]
            scores[places] = np.max(each, axis=0)
        return scores

    def language(self, place: int) -> str:
        return self._entries[place].language

    def terms(self, place: int) -> set[str]:
        return set(self._entries[place].terms.strengths)

    def _score(self, text: str, spoken: str, code: str, encoder: Encoder | None) -> Scores:
        index, said = self._words[code], words(text)
        # The packs' synonyms link the customer's language to the skills'.
        readings = {lexicon(code).keys(index.respelt(said)), lexicon(spoken).keys(said)}
        by_words: Scores = np.max(
            [(found.coverage + found.fit) / 2 for found in map(index.score, readings)], axis=0
        )
        closeness = self._meanings.score(text, encoder) if encoder and any(readings) else None
        if closeness is None:
            return by_words
        return WEIGHT_OF_MEANING * closeness + (1 - WEIGHT_OF_MEANING) * by_words
