import uuid
from datetime import timedelta

import pytest
from django.urls import reverse

from agent.demo.shop import load_demo_articles
from agent.models import Run, Verdict
from agent.models.review_flags import ReviewFlag
from agent.review import queue
from tests.support.model import call
from tests.support.shop import BLAKE, NOW, Chat, ask
from tests.support.staff import hire, inbox_url, logged_in
from tickets.models import Article

pytestmark = pytest.mark.usefixtures("shop")
QUEUE = reverse("admin:agent_run_changelist")


@pytest.fixture
def support():
    return logged_in(hire("support"))


def listed(client, **query):
    return [run.asked for run, _ in client.get(QUEUE, query).context["rows"]]


def finished(text, sampled=False, **fields):
    """A run with an id that puts it in the random sample, or out of it."""
    pk = uuid.UUID(("00" if sampled else "ff") + uuid.uuid4().hex[2:])
    fields = {"outcome": "answered", "toolset": "customer", **fields}
    return Run.objects.create(
        id=pk, question=text, principal={}, clock=NOW, playbooks=True, **fields
    )


def wrote_again():
    return [run.asked for run in Run.objects.filter(wrote_again=True)]


@pytest.mark.both_databases
def test_the_queue_leads_with_what_most_needs_a_look_and_says_why(support):
    finished("rated", rating="bad")
    finished("checked", failed_checks=1)
    finished("stopped", stop="deadline", outcome="handed_off")
    finished("handed", outcome="handed_off")
    finished("handed later", outcome="handed_off", sampled=True)
    finished("again", wrote_again=True)
    finished("sampled", sampled=True)
    finished("fine", rating="good")
    finished("draft", outcome="handed_off", toolset="draft")
    finished("running", outcome="running", failed_checks=1)
    finished("analyst", toolset="analyst", stop="deadline", sampled=True)
    in_order = ["rated", "checked", "stopped", "handed later", "handed", "again", "sampled"]
    assert listed(support) == in_order
    page = support.get(QUEUE)
    assert list(page.context["counts"].values()) == [1, 1, 1, 3, 1, 1]
    assert all(f'{each.name.lower()}">{each.label}</span>' in page.text for each in ReviewFlag)
    assert listed(support, concern="handed_off") == ["stopped", "handed later", "handed"]
    assert len(listed(support, view="all")) == 10


def test_the_sample_is_one_run_in_twenty():
    ids = (uuid.UUID(int=place * 2**128 // 200 + 1) for place in range(200))
    rest = {"principal": {}, "clock": NOW, "playbooks": True, "outcome": "answered"}
    Run.objects.bulk_create(Run(id=pk, **rest) for pk in ids)
    assert queue.waiting().count() == 10


def test_a_reviewed_run_leaves_the_queue(support):
    run = finished("rated", rating="bad")
    Verdict.objects.create(run=run, grade="good", staff=hire("lead"))
    assert listed(support) == []
    assert listed(support, view="reviewed") == ["rated"]
    assert listed(support, view="reviewed", grade="bad") == []


def test_a_rating_stays_with_the_answer_that_it_was_given_for(support):
    chat = Chat()
    chat.say("Where is order 124?")
    chat.say("Thanks")
    chat.conversation.rating = "bad"
    Run.take_rating(chat.conversation)
    chat.say("I want to talk to a person")
    assert listed(support, concern="rated_bad") == ["Where is order 124?"]


def test_writing_again_marks_an_answer_but_thanks_and_a_reply_to_a_question_do_not():
    for texts in (["Where is order 124?", "Thanks"], ["Cancel order 125", "no"]):
        list(map(Chat().say, texts))
    assert wrote_again() == []
    list(map(Chat().say, ["Where is order 126?", "I want to talk to a person"]))
    assert wrote_again() == ["Where is order 126?"]


@pytest.mark.parametrize(("days", "marked"), [(6, ["Where is order 125?"]), (8, [])])
def test_coming_back_about_the_same_order_within_a_week_counts(days, marked):
    ask("Where is order 125?")
    Chat().say("Has order 125 shipped?", NOW + timedelta(days=days))
    assert wrote_again() == marked


@pytest.mark.both_databases
@pytest.mark.parametrize("rare", [1, 500])
def test_search_and_filters(support, monkeypatch, rare):
    monkeypatch.setattr(queue, "RARE", rare)
    parcel, person = "Where is my parcel?", "I want to talk to a person"
    ask(parcel, BLAKE)
    ask(person)
    today = Run.objects.first().created_at.date()
    for query, expected in [
        ({"q": "MY PARCEL"}, [parcel]),
        ({"q": "out for delivery"}, [parcel]),
        ({"q": "order #129"}, [parcel]),
        ({"q": "alex demo"}, [person]),
        ({"q": "blake@"}, [parcel]),
        ({"q": "%"}, []),
        ({"route": "human"}, [person]),
        ({"outcome": "answered"}, [parcel]),
        ({"decider": "model"}, []),
        ({"decider": "playbook", "since": today}, [person, parcel]),
        ({"until": today - timedelta(days=1)}, []),
    ]:
        assert listed(support, view="all", **query) == expected, query


def test_item_problems_and_edits_can_be_listed(support):
    asked = {
        "item_problem": "Report a problem with an item",
        "edit_order": "Change the items in my order",
    }
    list(map(ask, asked.values()))
    for route, text in asked.items():
        assert f'<option value="{route}">' in support.get(QUEUE).text
        assert listed(support, view="all", route=route) == [text]


@pytest.mark.parametrize(
    "query", [{"q": "a\0"}, {"since": "0001-01-01"}, {"page": "9" * 30}, {"article": "9" * 30}]
)
def test_a_bad_filter_is_named(support, query):
    page = support.get(QUEUE, query)
    assert page.status_code == 400
    assert list(page.context["filters"].errors) == list(query)
    assert 'role="alert"' in page.text


def test_an_article_lists_every_conversation_that_it_answered(support, model, settings):
    load_demo_articles()
    model.script(call("search_help", question="how returns work"), "Returns are free.")
    by_model = ask("What is your return policy?")
    settings.DESKHAND_PLAYBOOKS, settings.OPENAI_BASE_URL = True, ""
    by_playbook = ask("What is your return policy?")
    ask("Where is order 124?")

    def answered_by(title):
        article = Article.objects.get(title=title)
        editor = support.get(reverse("admin:tickets_article_change", args=[article.pk]))
        assert f"{QUEUE}?view=all&amp;article={article.pk}" in editor.text
        page = support.get(QUEUE, {"view": "all", "article": article.pk})
        found = [str(run.conversation_id) for run, _ in page.context["rows"]]
        assert all(inbox_url("change", pk) in page.text for pk in found)
        return found

    assert answered_by("Return policy") == [by_playbook["conversation"], by_model["conversation"]]
    assert answered_by("When refunds arrive") == [by_model["conversation"]]  # a lesser match


def test_pages_take_the_same_queries_however_many_runs(support, django_assert_num_queries):
    for more in (1, 29):
        ask("I want to talk to a person")
        for number in range(more):
            finished(f"{more} {number}", rating="bad")
        with django_assert_num_queries(10):
            support.get(QUEUE)
        with django_assert_num_queries(11):
            support.get(QUEUE, {"view": "all", "q": "person", "route": "human"})
    assert len({*listed(support), *listed(support, page=2)}) == 31
