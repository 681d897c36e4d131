"""Starts an article for a topic, and has a model draft its body from staff's own replies."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from agent.core.check.figures import figures_of
from agent.deciders.model.client import configured_model
from agent.deciders.model.prompt import prompt_file
from agent.models import ArticleDraft, OpenQuestion, Topic
from agent.review.teaching.customer_details import CustomerDetails
from agent.review.teaching.topics import SAMPLED, wordings
from agent.review.verdicts import find_or_start_article
from agent.runtime.calls import LONGEST_FAILURE, Calls, Failed
from config.lib import jobs
from tickets.models import Article, Message

MOST_CONVERSATIONS, REPLIES_OF_EACH, LONGEST_REPLY = 10, 2, 1500
OTHER_WAYS = 10
NOTHING = "NONE"


@dataclass(frozen=True)
class StaffReply:
    conversation: UUID
    question: str
    text: str


def staff_replies(topic: Topic) -> list[StaffReply]:
    """Returns staff's first replies after the topic's latest questions. A note is no message."""
    written = Message.objects.filter(author=Message.Author.STAFF, staff__isnull=False)
    later = written.filter(
        conversation=OuterRef("conversation"), sequence__gt=OuterRef("run__sequence")
    )
    answered = topic.questions.filter(Exists(later)).order_by("-asked_at")
    rows = answered.values_list("conversation", "run__sequence", "text")[:MOST_CONVERSATIONS]
    asked = {conversation: (sequence, text) for conversation, sequence, text in rows}
    replies, counts = [], Counter[UUID]()
    for message in written.filter(conversation__in=asked).order_by("created_at"):
        sequence, question = asked[chat := message.conversation_id]
        if message.sequence > sequence and message.text and counts[chat] < REPLIES_OF_EACH:
            counts[chat] += 1
            replies.append(StaffReply(chat, question, message.text))
    return replies[::-1]


def start_article(topic: Topic, staff: User) -> None:
    """Gives the topic an unpublished article, unless it has one or one has that title."""
    questions = wordings(list(topic.questions.defer("vector").order_by("-asked_at")[:SAMPLED]))
    details = CustomerDetails({each.conversation_id for each in questions})
    # A question that holds someone's details is no use as a title.
    clean = [each.text for each in questions if not details.are_in(each.text)]
    title, *others = clean or [f"New article for topic {topic.pk}"]
    can_draft = bool(configured_model() and staff_replies(topic))
    with transaction.atomic():
        if Topic.objects.select_for_update().get(pk=topic.pk).article_id:
            return
        article, is_new = find_or_start_article(
            title[:1].upper() + title[1:],
            staff,
            "Started from unanswered questions.",
            other_ways_to_ask="\n".join(others[:OTHER_WAYS]),
        )
        if is_new and can_draft:
            ArticleDraft.objects.create(topic=topic, article=article)
        Topic.objects.filter(pk=topic.pk).update(article=article)


def draft_due() -> None:
    jobs.run_due(ArticleDraft.objects.all(), _draft, limit=3)


def _draft(job: ArticleDraft) -> None:
    body, note = "", ""
    try:
        body = _checked_body(job.topic)
    except Failed as cause:
        note = str(cause)[:LONGEST_FAILURE]
    with transaction.atomic():
        job.renew()  # which fails if staff chose to write it themselves
        untouched = Article.objects.filter(pk=job.article_id, body="", published=False)
        untouched.update(body=body, updated_at=timezone.now())
        job.finish(note=note)


def _checked_body(topic: Topic) -> str:
    calls = Calls()
    replies = staff_replies(topic)
    details = CustomerDetails({each.conversation for each in replies})
    answers = [details.removed_from(each.text)[:LONGEST_REPLY] for each in replies]
    material = "\n".join(
        json.dumps({"question": details.removed_from(e.question), "reply": a}, ensure_ascii=False)
        for e, a in zip(replies, answers, strict=True)
    )
    body = calls.ask(prompt_file("article.md"), material) if replies else NOTHING
    if body.strip(" .*`") in (NOTHING, ""):
        raise Failed("Staff's replies hold no answer that would be true for every customer.")
    if details.are_in(body):
        raise Failed("The model's draft held a customer's details, so it was discarded.")
    language = OpenQuestion.objects.filter(topic=topic).latest("asked_at").language
    if _has_new_figure(body, "\n\n".join(answers), language):
        raise Failed("The model's draft had a figure or a link that is in none of the replies.")
    question = f"{material}\n\nThe article:\n{json.dumps(body, ensure_ascii=False)}\n\nOK or FALSE?"
    if not re.fullmatch(r"\W*OK\W*", calls.ask(prompt_file("article_check.md"), question), re.I):
        raise Failed("The model's draft went beyond the replies, so it was discarded.")
    return body


def _has_new_figure(body: str, source: str, language: str) -> bool:
    known = {value for each in figures_of(source, language) for value in each.readings | each.parts}
    return any(
        not (each.readings & known or (each.parts and each.parts <= known))
        for each in figures_of(body, language)
    )
