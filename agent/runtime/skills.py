"""Chooses the few of the shop's actions and procedures that a turn is offered."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from django.db.models.functions import Length

from agent.core.goal import Goal, Intent, Request
from agent.core.skills import LEAST_SCORES, Fit, OfferedSkill, fit_of
from agent.core.state import State
from agent.core.steps import Outcome
from agent.deciders.model.protocols.common import function_definition
from agent.deciders.parsing.requests import SMALL_TALK, Fallback
from agent.languages import pack_file
from agent.languages.phrases import Phrases, says, words
from agent.search.encoder import LANGUAGE, encoder
from agent.search.skills import SkillIndex
from agent.search.terms import GROUP
from agent.tools.skills import as_tool, describe_all
from config.lib import sandbox
from orders.models import SkillVersion
from orders.skills import versions
from tickets.articles.sections import LONGEST
from tickets.models import Article

# The bytes that skills may add to a turn's prompts. Four are about one token.
BUDGET = {Fallback.MODEL: 4800, Fallback.SMALL_MODEL: 2600}
MOST_CANDIDATES, MOST_ARTICLES = 8, 2
INDEX_TOOL = 400  # the bytes of `open_skill` without its names
IN_USE, FADING = 0.7, 0.7  # the score of a skill that was just used, and what a turn leaves of one

# A procedure takes a plain request from its playbook if its title or "when" has all the subjects
# of one of these. They are the names of synonyms, which are the same in every language pack.
SUBJECTS = {
    Intent.CANCEL_ORDER: ["cancel order"],
    Intent.CHANGE_ADDRESS: ["address order", "address shipping"],
    Intent.EDIT_ORDER: ["change order"],
    Intent.RETURN: ["return"],
    Intent.ITEM_PROBLEM: ["damaged"],
    Intent.ORDER_STATUS: ["parcel", "order", "shipping"],  # only if both say that it has not come
}


def with_skills(goal: Goal, previous: State | None, fallback: Fallback, is_answer: bool) -> Goal:
    """Adds the skills on offer, and opens each plain request that a procedure is about."""
    stored = list(versions.in_use(with_drafts=bool(sandbox.active())))
    if not stored:
        return goal
    shop = ShopSkills(stored, goal.language)
    # A yes by a mail's link comes with only the change, and its procedure may have steps left.
    waiting = previous.reply.waiting if previous and previous.reply else ()
    chosen = {each.change: each.procedure for each in waiting if each.change}
    asked = (replace(r, procedure=chosen.get(r.change, r.procedure)) for r in goal.requests)
    requests = tuple(shop.match(each, fallback, is_answer) for each in asked)
    for each in goal.paused[:1]:  # a button leads back to it
        shop.keep(each)
    if previous:
        shop.carry_over(previous)
    offered = shop.within_budget(fallback) if fallback in BUDGET else shop.best()
    others: list[OfferedSkill] = []
    is_open = any(r.intent in (Intent.OPEN, Intent.HELP) or r.is_guess for r in requests)
    if fallback is Fallback.MODEL and is_open and shop.may_have_missed(offered, goal.is_foreign):
        offered, others = shop.with_index()
    return replace(
        goal,
        requests=requests,
        offered=tuple(offered),
        index=tuple(each.name for each in others),
        skills=tuple(each.version for each in shop.with_actions(*offered, *others)),
    )


class _Stored(NamedTuple):
    """A version as a cache's key. A replay's database may give its id to another definition."""

    version: SkillVersion
    content: str


class ShopSkills:
    """Ranks the skills in use for one turn."""

    def __init__(self, stored: Sequence[SkillVersion], language: str) -> None:
        self._stored = {
            each.pk: _Stored(each, str((each.number, each.definition))) for each in stored
        }
        self._unscored = _read_all(tuple(self._stored.values()))
        self._skills = {skill.key: skill for skill in self._unscored}
        self._language = language

    @cached_property
    def _index(self) -> SkillIndex:
        return _index_of(self._unscored)

    def match(self, request: Request, fallback: Fallback, is_answer: bool) -> Request:
        """Scores the skills for this request, and returns it as it should be handled."""
        for key in ((True, request.procedure), (False, request.action)):
            self._boost(key, 1)
        procedure = self._skills.get((True, request.procedure))
        if procedure and len(procedure.actions) == 1 and not request.action:
            return replace(request, action=procedure.actions[0])
        if request.procedure or request.action or request.change:
            return request
        is_open = request.intent is Intent.OPEN
        if not is_open and (is_answer or request.intent in (*SMALL_TALK, Intent.HUMAN)):
            return request
        if fallback is Fallback.SUGGESTIONS and (titled := self._with_title(request.text)):
            return self.match(request.for_skill(titled), fallback, is_answer)
        is_plain = not (is_open or request.guesses)
        about = list(self._procedures_about(request))
        if about or not is_plain or request.intent in (Intent.HELP, Intent.ITEM_PROBLEM):
            scores = self._index.scores(request.text, self._language, encoder())
            for key, score in zip(list(self._skills), scores.tolist(), strict=True):
                self._boost(key, score)
        least = LEAST_SCORES[Fit.CLEAR if is_plain or request.is_sure else Fit.LIKELY]
        for key in about:  # among themselves, they keep the order of their scores
            self._boost(key, least + self._skills[key].score / 3)
        clear = [each for each in self._skills.values() if each.fit is Fit.CLEAR]
        if is_open or not any(each.is_procedure or not is_plain for each in clear):
            return request
        guesses = request.guesses or (request.intent,)
        return replace(request, intent=Intent.OPEN, guesses=guesses, is_guess=False, is_sure=True)

    def keep(self, request: Request) -> None:
        self._boost((False, request.action), IN_USE, is_carried=True)

    def carry_over(self, previous: State) -> None:
        """Keeps the last turn's skills on offer, since "4 weeks please" resembles none of them."""
        has_asked = previous.reply and previous.reply.outcome is not Outcome.ANSWERED
        used = [previous.procedure, *previous.actions_used]
        for skill in previous.goal.offered:
            if skill in used:
                self._boost(skill.key, IN_USE, is_carried=True)
            elif skill.score >= LEAST_SCORES[Fit.NEAR]:
                held = min(max(skill.score, LEAST_SCORES[Fit.LIKELY]), IN_USE * 0.9)
                self._boost(skill.key, held if has_asked else skill.score * FADING, is_carried=True)

    def best(self) -> list[OfferedSkill]:
        """Returns the best candidates, each procedure followed by the actions that it names."""
        return self.with_actions(*self._candidates())

    def may_have_missed(self, offered: list[OfferedSkill], is_foreign: bool) -> bool:
        """Says whether some skills are not offered, and the scores are no good reason for that."""
        if len(offered) == len(self._skills):
            return False
        languages = {self._language, *map(self._index.language, range(len(self._skills)))}
        return is_foreign or languages != {LANGUAGE} or not self._candidates()

    def with_index(self) -> tuple[list[OfferedSkill], list[OfferedSkill]]:
        """Returns the skills that a model gets whole, and those that it gets only the names of."""
        led_to = {(False, name) for each in self._skills.values() for name in each.actions}
        ranked = sorted(self._skills.values(), key=lambda each: -each.score)
        named, spent = [], INDEX_TOOL
        for skill in (each for each in ranked if each.key not in led_to):
            if spent + len(skill.name) + 2 <= BUDGET[Fallback.MODEL] // 2:
                named.append(skill)
                spent += len(skill.name) + 2
        offered = self.within_budget(Fallback.MODEL, spent)
        return offered, [each for each in named if all(each.key != o.key for o in offered)]

    def within_budget(self, fallback: Fallback, spent: int = 0) -> list[OfferedSkill]:
        """Returns what a model is told of. The best skill comes whole, however long it is."""
        candidates = self._candidates()
        leading = next((each for each in candidates if each.is_procedure), None)
        sizes = {}
        if leading and leading.is_likely:
            articles = _named_articles(leading)
            candidates[candidates.index(leading)] = replace(leading, articles=tuple(articles))
            sizes[leading.key] = 2 * sum(articles.values())
        if len(self._skills) <= MOST_CANDIDATES:  # so few that the rest may fit in as well
            rest = (s for s in self._skills.values() if s.score < LEAST_SCORES[Fit.NEAR])
            wanted = (s for s in rest if fallback is Fallback.MODEL or not s.is_procedure)
            candidates += sorted(wanted, key=lambda skill: skill.is_procedure)
        chosen: dict[tuple[bool, str], OfferedSkill] = {}
        for skill in candidates:
            new = [each for each in self.with_actions(skill) if each.key not in chosen]
            size = sum(map(self._size, new)) + sizes.get(skill.key, 0)
            is_best = not chosen and skill.is_likely
            if is_best or spent + size <= BUDGET[fallback]:
                chosen |= {each.key: each for each in new}
                spent += size
        return list(chosen.values())

    def with_actions(self, *skills: OfferedSkill) -> list[OfferedSkill]:
        whole = ([each, *(self._skills[False, name] for name in each.actions)] for each in skills)
        return list({each.key: each for group in whole for each in group}.values())

    def _boost(self, key: tuple[bool, str], score: float, is_carried: bool = False) -> None:
        """Raises a skill's score to at least this. One carried from a past turn keeps its fit."""
        if (skill := self._skills.get(key)) and score > skill.score:
            fit = skill.fit if is_carried else fit_of(score)
            self._skills[key] = replace(skill, score=round(score, 3), fit=fit)

    def _candidates(self) -> list[OfferedSkill]:
        near = (each for each in self._skills.values() if each.score >= LEAST_SCORES[Fit.NEAR])
        ranked = sorted(near, key=lambda each: (-each.score, not each.is_procedure))
        return ranked[:MOST_CANDIDATES]

    def _size(self, skill: OfferedSkill) -> int:
        if skill.is_procedure:  # the claim check reads it too
            return 2 * len(f"{skill.name} {skill.title} {skill.text}".encode())
        return _size_as_tool(self._stored[skill.version])

    def _with_title(self, text: str) -> OfferedSkill | None:
        said = words(text)
        titled = (each for each in self._skills.values() if said and words(each.title) == said)
        return max(titled, key=lambda each: each.is_procedure, default=None)

    def _procedures_about(self, request: Request) -> Iterator[tuple[bool, str]]:
        """Yields the procedures that are about the built-in request that this is, or may be."""
        intent = (*request.guesses, request.intent)[0]
        is_status = intent is Intent.ORDER_STATUS
        has_not_come = says(request.text, self._language, "not_received")
        if intent not in SUBJECTS or (is_status and not has_not_come):
            return
        subjects = [{GROUP + name for name in each.split()} for each in SUBJECTS[intent]]
        index = self._index
        for place, skill in enumerate(self._skills.values()):
            text, language = f"{skill.title}. {skill.when}", index.language(place)
            is_about = skill.is_procedure and any(each <= index.terms(place) for each in subjects)
            if is_about and _names_subject(intent, text, language):
                yield skill.key


def _names_subject(intent: Intent, text: str, language: str) -> bool:
    """Checks a subject by whole words where stems mislead: "a break" is no damage."""
    if intent is Intent.ITEM_PROBLEM:
        synonyms = Phrases(pack_file(language, "search")["synonyms"].get("damaged", ""))
        return says(text, language, "damaged", "faulty") or synonyms.found_in(words(text))
    return intent is not Intent.ORDER_STATUS or says(text, language, "not_received")


_index_of = lru_cache(maxsize=2)(SkillIndex)  # what customers get, and what Try it gets


@lru_cache(maxsize=1000)
def _size_as_tool(stored: _Stored) -> int:
    tool = function_definition(as_tool(stored.version))
    return len(json.dumps(tool, ensure_ascii=False).encode())


@lru_cache(maxsize=2)
def _read_all(stored: tuple[_Stored, ...]) -> tuple[OfferedSkill, ...]:
    return describe_all([each.version for each in stored])


def _named_articles(procedure: OfferedSkill) -> dict[str, int]:
    """Returns the length of each article whose title a step gives exactly, or within quotes."""
    text = procedure.numbered_steps
    quoted = {each.casefold() for each in re.findall(r"[\"“„«「]\s*(.+?)[\s.,]*[\"”“»」]", text)}
    rows = Article.objects.filter(published=True).values_list("title", Length("body"))
    named = [
        (title, min(length, LONGEST))
        for title, length in rows.order_by("pk")
        if title.casefold() in quoted
        or (title in text and re.search(rf"(?<!\w){re.escape(title)}(?!\w)", text))
    ]
    named.sort(key=lambda each: each[0].casefold() not in quoted)
    return dict(named[:MOST_ARTICLES])
