"""Makes a reply from a model's words. Code adds its buttons, its source and a confirmation."""

import re
from dataclasses import replace

from agent.core.facts import Passage, Passages
from agent.core.goal import Question
from agent.core.state import State
from agent.core.steps import Button, Outcome, Reply
from agent.deciders.playbooks.plan import Plan
from agent.search import content_words

BUTTON = re.compile(r"^[ \t*-]*\[button\]:?(.*)$", re.IGNORECASE | re.MULTILINE)
SENTENCE = re.compile(r"(?:[^.!?。！？؟\n]|[.?](?=\w))*[.!?。！？؟\n]*\s*")
QUESTION_MARK = re.compile(r"\?(?!\w)|[？؟]")  # but not the one inside a link
MOST_BUTTONS, LONGEST_LABEL = 6, 80
LEAST_SHARED_WORDS, LEAST_SHARED_PART = 3, 0.4  # for an article to be named as the source


def models_reply(plan: Plan, written: str, *, is_last_word: bool) -> Reply:
    """With `is_last_word`, the model was asked to say what code had ready."""
    state, by_code = plan.state, plan.reply()
    labels = [" ".join(label.split()) for label in BUTTON.findall(written)]
    text = BUTTON.sub("", written).strip()
    settled = [
        say
        for entry, say in plan.said
        if entry.by_code and (not is_last_word or say.question is Question.CONFIRMATION)
    ]
    if any(say.question for say in settled):  # that is the reply's one question
        text = "".join(s for s in SENTENCE.findall(text) if not QUESTION_MARK.search(s)).strip()
    reply = replace(
        by_code,
        text=text,
        settled="\n\n".join(say.text for say in settled),
        source=_source(text, state),
    )
    if state.handoff or any(say.question for _entry, say in plan.said):
        return reply
    own = [Button(label, label) for label in labels if 0 < len(label) <= LONGEST_LABEL]
    is_asking = (
        QUESTION_MARK.search(text.rpartition("\n\n")[2]) and reply.outcome is Outcome.ANSWERED
    )
    proofs = (Question.DETAILS, Question.CODE)
    return replace(
        reply,
        buttons=tuple(own[:MOST_BUTTONS]) or (plan.said[-1][1].buttons if plan.said else ()),
        outcome=Outcome.NEEDS_INPUT if is_asking else reply.outcome,
        waiting=tuple(request for request in reply.waiting[:1] if request.asked in proofs),
    )


def _source(text: str, state: State) -> Passage | None:
    """Code fetches passages for every open request, so one counts only if the reply draws on it."""
    seen = (step.observation for step in state.steps if step.action and step.observation)
    records = " ".join(each.summary for each in seen if not isinstance(each.fact, Passages))
    said = set(content_words(text, state.goal.language))
    said -= set(content_words(records, state.goal.language))  # those came from elsewhere
    remembered = [each.fact for each in state.goal.memory if isinstance(each.fact, Passages)]
    shared = {
        passage: len(said.intersection(content_words(passage.text, state.goal.language)))
        for found in (*state.facts(Passages), *remembered)
        for passage in found.passages
    }
    best = max(shared, key=shared.__getitem__, default=None)
    enough = max(LEAST_SHARED_WORDS, LEAST_SHARED_PART * len(said))
    return best if best and shared[best] >= enough else None
