import json
from datetime import timedelta

import pytest
from django.contrib.admin.models import LogEntry
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from agent.models import ArticleDraft, OpenQuestion, Topic
from agent.review.teaching import articles, topics
from agent.review.teaching.customer_details import CustomerDetails
from agent.runtime import budget
from tests.support.model import chat
from tests.support.shop import ALEX, BLAKE, NOW, Chat, ask, talk
from tests.support.staff import hire, logged_in
from tickets.inbox import actions
from tickets.models import Article, DeskSettings

WRAPPING = 'Do you offer <b>"gift" wrapping</b>?'
REPLY = "Hi Alex, we wrap any gift for $4. Order 125 will go to {street} wrapped."


@pytest.fixture
def staff(shop, time_machine):
    time_machine.move_to(NOW)
    return hire("support")


def url(name, *args):
    return reverse(f"admin:agent_topic_{name}", args=args)


def listed(days=30):
    topics.refresh()
    found = topics.listed(timezone.now() - timedelta(days=days))
    return [(each.questions[0].text, each.conversations) for each in found]


def answered_by(staff):
    customer = Chat()
    customer.say("Do you offer gift wrapping?")
    street = customer.conversation.customer.orders.first().ship_line1
    actions.add_note(customer.conversation, staff, "Between us, it costs nothing.")
    actions.reply(customer.conversation, staff, REPLY.format(street=street))
    topics.refresh()
    return Topic.objects.get()


@pytest.mark.both_databases
def test_questions_are_grouped_and_ranked_without_order_business(staff, time_machine):
    ask("Is there a student discount?")
    time_machine.shift(timedelta(days=8))
    talk(f"{WRAPPING} | {WRAPPING} | Talk to a person")
    ask("do you have gift wrapping", BLAKE)
    talk("Hello | Talk to a person")
    talk("Where is order 124? | Talk to a person")
    ask("Order 123 hasn't arrived")
    ask("ok")
    assert listed() == [(WRAPPING, 2), ("Is there a student discount?", 1)]
    assert listed(days=7) == [(WRAPPING, 2)]
    desk = logged_in(staff)
    page = desk.get(url("changelist")).text
    assert "&lt;b&gt;" in page
    assert '<b>"gift' not in page
    with CaptureQueriesContext(connection) as few:
        desk.get(url("changelist"), {"days": 7})
    with CaptureQueriesContext(connection) as more:
        desk.get(url("changelist"))
    assert len(few) == len(more)
    time_machine.shift(timedelta(days=91))
    assert (listed(), Topic.objects.count()) == ([], 0)


def test_a_request_for_a_person_counts_as_the_question_before_it(staff):
    talk("Do you offer gift wrapping? | thanks | Talk to a person")
    topics.refresh()
    assert OpenQuestion.objects.get(run__outcome="handed_off").text == "Do you offer gift wrapping?"


def test_the_encoder_groups_questions_that_share_no_word(staff, real_encoder, settings):
    settings.DESKHAND_ENCODER = True
    for text in ("Are you hiring?", "Do you have any job openings?", "Do you sell gift cards?"):
        ask(text)
    assert [count for _, count in listed()] == [2, 1]


def test_a_topic_goes_when_dismissed_or_answered(staff):
    ask("Do you offer gift wrapping?")
    desk, topic = logged_in(staff), listed() and Topic.objects.get()
    for _ in range(2):
        desk.post(url("dismiss", topic.pk))
    ask("Do you do gift wrapping?")
    assert listed() == []
    assert LogEntry.objects.get().user == staff
    assert "Bring back" in desk.get(url("changelist"), {"dismissed": ""}).text
    desk.post(url("dismiss", topic.pk), {"restore": ""})
    Article.objects.create(title="Opening hours", body="We open at nine.")
    assert len(listed()) == 1
    Article.objects.create(title="Gift wrapping", body="We offer gift wrapping on every order.")
    assert listed() == []


def test_one_click_starts_an_article_beside_staffs_replies(staff, time_machine):
    topic, desk = answered_by(staff), logged_in(staff)
    ask("Alex Demo here, do you offer gift wrapping?")
    ask("Do you have any gift wrapping?", BLAKE)
    topics.refresh()
    desk.post(url("start", topic.pk))
    page = desk.post(url("start", topic.pk), follow=True).text
    article = Article.objects.get()
    assert (article.title, article.body) == ("Do you offer gift wrapping?", "")
    assert (article.questions, article.published) == (["Do you have any gift wrapping?"], False)
    assert "we wrap any gift" in page
    assert "Between us" not in page
    assert not ArticleDraft.objects.exists()
    form = {"title": "Presents", "publish": ""}
    assert "required" in desk.post(url("change", topic.pk), form).context["form"].errors["body"][0]
    assert listed()
    desk.post(url("change", topic.pk), form | {"body": "Yes."})
    assert listed() == []
    time_machine.shift(60)
    ask("Do you offer gift wrapping?")
    assert listed() == [("Do you offer gift wrapping?", 1)]  # so the article needs work


@pytest.mark.parametrize(
    ("answers", "note"),
    [
        (["We wrap any gift for $4.", "OK"], ""),
        (["We wrap any gift for $5."], "a figure"),
        (["We wrap gifts, as Alex knows."], "details"),
        (["We wrap gifts in silk.", "FALSE"], "beyond the replies"),
        (["NONE"], "no answer"),
    ],
)
def test_a_model_drafts_only_what_staff_replied(
    staff, request, django_capture_on_commit_callbacks, answers, note
):
    topic, desk = answered_by(staff), logged_in(staff)
    model = request.getfixturevalue("model")
    model.script(*map(chat, answers))
    DeskSettings.objects.create(daily_token_budget=1)
    assert "is drafting" in desk.post(url("start", topic.pk), follow=True).text
    assert desk.get(url("body", topic.pk)).status_code == 204
    with django_capture_on_commit_callbacks(execute=True):
        articles.draft_due()
    article = Article.objects.get()
    assert (article.body, article.published) == ("" if note else answers[0], False)
    assert (note or "A model drafted") in desk.get(url("body", topic.pk)).text
    assert json.loads(model.requests[0]["messages"][1]["content"])["reply"] == (
        "Hi [removed], we wrap any gift for $4. Order [removed] will go to [removed] wrapped."
    )
    assert budget.is_spent()


def test_a_guests_details_go_and_the_shops_own_stay(staff):
    customer = Chat("")
    customer.write("My name is Imogen Tarr, of imogen@mail.example. It is about order A-7731")
    reply = "Dear Ms Okafor,\nImogen, A-7731 is noted for imogen@mail.example. Ask us@shop.example."
    actions.reply(customer.conversation, staff, reply)
    assert CustomerDetails([customer.id]).removed_from(reply) == (
        "Dear [removed],\n[removed], [removed] is noted for [removed]. Ask us@shop.example."
    )


def test_staff_with_no_role_are_refused(staff):
    ask("Do you offer gift wrapping?", ALEX)
    topics.refresh()
    desk, pk = logged_in(hire("new", role=None)), Topic.objects.get().pk
    reads = [desk.get(each) for each in (url("changelist"), url("change", pk), url("body", pk))]
    writes = [desk.post(url(name, pk)) for name in ("start", "dismiss", "change")]
    assert {each.status_code for each in reads + writes} == {403}
