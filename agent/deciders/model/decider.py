"""Asks the model for the next step, and turns its output into an action or a reply."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, partial

from agent.core.facts import Passage, Passages
from agent.core.goal import Question
from agent.core.skills import FOLLOWED
from agent.core.state import State
from agent.core.steps import (
    Action,
    Button,
    DecidedBy,
    Decision,
    Fault,
    ModelResponse,
    Move,
    Outcome,
    Reply,
    Step,
)
from agent.deciders.model.client import Deadline, Model, ModelError
from agent.deciders.model.output import Answer, Call, UnusableOutput, tokens_used
from agent.deciders.model.prompt import (
    Prompt,
    Round,
    about_the_shop,
    history,
    prompt_file,
    quoted,
    shops_instructions,
    the_procedures,
    version_and_instructions,
)
from agent.deciders.model.protocols import PROTOCOLS
from agent.deciders.model.protocols.common import REPLY
from agent.deciders.model.protocols.text import SOLE_PARAMETER
from agent.deciders.model.small_models import offers_for_small_model, tools_for_small_model
from agent.deciders.playbooks.needs import must_act
from agent.deciders.playbooks.plan import Plan
from agent.models import Instructions
from agent.search.terms import content_words
from agent.tools.dispatcher import Dispatcher
from orders.models import Outage

log = logging.getLogger(__name__)

OUTAGE = "The model"
KEPT_FIELDS = ("model", "choices", "output", "status", "incomplete_details", "usage")

BUTTON = re.compile(r"^[ \t*-]*\[button\]:?(.*)$", re.IGNORECASE | re.MULTILINE)
SENTENCE = re.compile(r"(?:[^.!?。！？؟\n]|[.?](?=\w))*[.!?。！？؟\n]*\s*")
QUESTION_MARK = re.compile(r"\?(?!\w)|[？؟]")  # but not the one inside a link
MOST_BUTTONS, LONGEST_LABEL = 6, 80
LEAST_SHARED_WORDS, LEAST_SHARED_PART = 3, 0.4  # for an article to be named as the source


@dataclass(frozen=True)
class ModelDecider:
    model: Model
    dispatcher: Dispatcher
    today: date
    deadline: Deadline
    begun_as: State  # the run, when this worker took it

    @cached_property
    def instructions(self) -> Instructions | None:
        return shops_instructions(self.begun_as)

    @property
    def is_small(self) -> bool:
        return self.model.is_small

    def decide(self, plan: Plan, *, is_rewording: bool = False) -> Decision:
        version, shops_own = version_and_instructions(self.instructions)
        prompt = self._small_prompt(plan) if self.is_small else self._prompt(plan, is_rewording)
        reply = partial(_build_reply, plan, is_rewording=is_rewording)
        prompt = replace(prompt, shops_own=shops_own, procedures=the_procedures(plan.state))
        if (written := self._written_in_the_call(prompt, plan.state)) is None:
            decision = self.ask(prompt, reply)
        else:
            no_call = ModelResponse(self.model.protocol, {}, 0, 0)  # it takes the check's tokens
            decision = self._decision("It wrote this with its proposal.", reply(written), no_call)
        return replace(decision, prompt_version=version)

    def ask(self, prompt: Prompt, reply: Callable[[str], Reply]) -> Decision:
        protocol = PROTOCOLS[self.model.protocol]
        if waiting := self._call_not_yet_run(prompt):
            return self._decision(waiting.reasoning, self._action(waiting))
        try:
            body = self.model.post(protocol.PATH, protocol.request(prompt), self.deadline)
        except ModelError as error:
            log.error("The model failed: %s", error)
            Outage.report(OUTAGE, error)
            return self._decision("", Fault(str(error), retry=False))
        if not any(isinstance(each, Round) for each in prompt.history):  # once in a run will do
            Outage.clear(OUTAGE)

        exchange = ModelResponse(
            self.model.protocol,
            {name: body[name] for name in KEPT_FIELDS if name in body},
            *tokens_used(body.get("usage")),
        )
        try:
            output = protocol.read(body)
        except UnusableOutput as cause:
            return self._decision("", Fault(str(cause)), exchange)
        if isinstance(output, Answer):
            return self._decision(output.reasoning, reply(output.text), exchange)
        return self._decision(output[0].reasoning, self._action(output[0]), exchange)

    def _prompt(self, plan: Plan, is_rewording: bool) -> Prompt:
        state, notes = plan.state, []
        added = [say.text for entry, say in plan.said if entry.by_code]
        if state.proposal:
            notes.append(prompt_file("proposed.md").format(question=quoted(added[-1:])))
        elif state.handoff:
            notes.append(prompt_file("handed_off.md"))
        elif is_rewording:
            notes.append(f"Say this to the customer, in their language: {quoted(added)}")
        elif added:
            notes.append(f"This follows your reply, so do not repeat it: {quoted(added)}")
        return Prompt(
            tools=self.dispatcher.listed_in(state),
            offers=lambda: self.dispatcher.offers(state),
            may_reply=True,
            history=history(state, self.model.protocol, self.today, closing=notes),
            shop=about_the_shop(state),
        )

    def _small_prompt(self, plan: Plan) -> Prompt:
        state, notes = plan.state, []
        first = Plan.of(replace(state, steps=()), playbooks=False, model=True).next
        if any(entry.by_code for entry in plan.entries):
            rest = " ".join(entry.request.text for entry in plan.entries if not entry.by_code)
            notes.append(f"The rest is answered already. Answer only this: {quoted(rest)}")
        elif must_act(first.need) and not first.by_code:
            notes.append(f"Next: {first.need.because}")
        tools = tools_for_small_model(self.dispatcher.listed, plan)
        return Prompt(
            tools=tools,
            offers=lambda: offers_for_small_model(
                [o for o in self.dispatcher.offers(state) if o.tool in tools], plan
            ),
            may_reply=not must_act(plan.next.need),
            history=history(state, self.model.protocol, self.today, notes),
            is_small=True,
        )

    def _call_not_yet_run(self, prompt: Prompt) -> Call | None:
        """Returns the next call of an output that held several. Each runs as its own step."""
        calls, steps = self._last_round(prompt)
        return next(iter(calls[len(steps) :]), None)

    def _written_in_the_call(self, prompt: Prompt, state: State) -> str | None:
        """Returns the reply that came with the proposal just made, which spares a second call.

        It was written before any result, so it will not do if other tools ran beside it. Nor will
        it in a language that has no pack, where the model must translate code's question.
        """
        if not state.proposal or state.goal.is_foreign:
            return None
        calls, steps = self._last_round(prompt)
        if len(calls) != 1 or steps[0] is not state.steps[-1] or steps[0].failed:
            return None
        written = calls[0].action.arguments.get(REPLY)
        if not (isinstance(written, str) and self._takes_reply(calls[0].action)):
            return None
        try:
            return written.strip() and Answer(written).text
        except UnusableOutput:
            return None

    def _last_round(self, prompt: Prompt) -> tuple[list[Call], list[Step]]:
        """Returns the tool calls of the model's last output, and the steps that have run them."""
        last = next((each for each in prompt.history[::-1] if isinstance(each, Round)), None)
        if last is None:
            return [], []
        output = PROTOCOLS[self.model.protocol].read(last.body)
        return [] if isinstance(output, Answer) else output, last.steps

    def _action(self, call: Call) -> Action:
        action = call.action
        if list(action.arguments) == [SOLE_PARAMETER] and action.tool in self.dispatcher.tools:
            names = self.dispatcher.tools[action.tool].arguments.model_fields
            return Action(action.tool, dict(zip(names, action.arguments.values(), strict=False)))
        if self._takes_reply(action):
            return replace(
                action, arguments={k: v for k, v in action.arguments.items() if k != REPLY}
            )
        return action

    def _takes_reply(self, action: Action) -> bool:
        tool = self.dispatcher.tools.get(action.tool)
        return tool is not None and tool.takes_reply

    def _decision(
        self, reasoning: str, move: Move, exchange: ModelResponse | None = None
    ) -> Decision:
        return Decision(DecidedBy.MODEL, self.model.name[:200], reasoning[:2000], move, exchange)


def _build_reply(plan: Plan, written: str, *, is_rewording: bool) -> Reply:
    """Builds a reply from the model's text, adding buttons, a source and any confirmation.

    `is_rewording` means that the model was asked to reword a reply that code had ready.
    """
    state, by_code = plan.state, plan.reply()
    followed, written = FOLLOWED.findall(written), FOLLOWED.sub("", written)
    labels = [" ".join(label.split()) for label in BUTTON.findall(written)]
    text = BUTTON.sub("", written).strip()
    settled = [
        say
        for entry, say in plan.said
        if entry.by_code and (not is_rewording or say.question is Question.CONFIRMATION)
    ]
    if any(say.question for say in settled):  # that is the reply's one question
        text = "".join(s for s in SENTENCE.findall(text) if not QUESTION_MARK.search(s)).strip()
    reply = replace(
        by_code,
        text=text,
        settled="\n\n".join(say.text for say in settled),
        source=_source(text, state),
        procedure=followed[-1][:50] if followed else "",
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
    """Returns the help passage that the reply draws on, judged by the words that they share."""
    seen = (result for _, result in state.results)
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
