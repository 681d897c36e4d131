import re

import pytest
from django.contrib.auth.models import Permission
from django.urls import reverse

from agent.demo.shop import load_demo_articles
from agent.models import RouterExample, Run, Step, Verdict
from agent.runtime import runs
from tests.support.shop import Chat, ask
from tests.support.staff import hire, logged_in
from tickets.models import Article

pytestmark = pytest.mark.usefixtures("shop")
BAD = {"grade": "bad", "step_index": 0, "part": "observation"}


@pytest.fixture
def support():
    return logged_in(hire("support"))


def url(run, page="change"):
    return reverse(f"admin:agent_run_{page}", args=[run["id"]])


def test_a_verdict_marks_the_error_and_the_steps_that_built_on_it(support):
    load_demo_articles()
    run = ask("Where is order 124, and what is your return policy?")
    before = list(Step.objects.values())
    page = support.post(url(run, "verdict"), BAD | {"corrected_answer": "No."}, follow=True)
    assert re.search(r'id="step-1"\s+data-wrong="observation"', page.text)
    built_on_it = [step.title for step in page.context["run_page"].affected_steps]
    assert built_on_it == ["Track the parcel", "Reply"]  # and not the search
    assert page.text.count("Affected by step 1") == 2
    assert list(Step.objects.values()) == before
    verdict = Verdict.objects.get()
    assert verdict.staff.logentry_set.get().change_message.endswith("Bad: step 1, observation.")
    assert support.get(url(run, "export")).json()["verdict"]["corrected_answer"] == "No."


def test_a_later_verdict_replaces_the_earlier_and_can_lead_to_the_next_run(support):
    other, run = ask("I want to talk to a person"), ask("Get me a human please")
    support.post(url(run, "verdict"), BAD)
    assert support.post(url(run, "verdict"), BAD | {"grade": "good", "next": ""}).url == url(other)
    assert list(Verdict.objects.values_list("grade", "step_index", "part")) == [("good", None, "")]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"part": ""}, "Choose the step and the part"),
        ({"step_index": 9}, "9 is not one of the available choices"),
        ({"corrected_answer": "a\0"}, "Null characters"),
        ({"corrected_answer": "a" * 8001}, "at most 8000 characters"),
    ],
)
def test_a_refused_verdict_names_the_cause_and_keeps_what_was_typed(support, change, cause):
    page = support.post(url(ask("Hello"), "verdict"), BAD | {"note": "Too curt."} | change)
    assert page.status_code == 400
    assert cause in page.text
    assert "Too curt." in page.text
    assert not Verdict.objects.exists()


def test_a_run_that_is_still_going_can_be_read_but_not_judged(support):
    run = {"id": runs.receive(Chat().id, "Hello").pk}
    assert "still running" in support.get(url(run)).text
    assert "not finished yet" in support.post(url(run, "verdict"), {"grade": "good"}).text


def test_a_router_example_changes_how_the_message_is_routed(support):
    text = "Any word from the llama express?"
    run = ask(text)
    assert run["route"] != "order_status"
    assert f'value="{text}"' in support.get(url(run)).text
    for intent in ("help", "order_status"):
        support.post(url(run, "example"), {"text": text, "intent": intent})
    assert RouterExample.objects.get().intent == "order_status"
    assert ask(text)["route"] == "order_status"
    too_long = support.post(url(run, "example"), {"text": "a" * 501, "intent": "help"})
    assert "at most 500 characters" in too_long.text


def test_an_article_starts_unpublished_and_answers_once_it_is_published(support):
    question, answer = "Do you offer gift wrapping?", "Yes, gift wrapping is free."
    run = ask(question)
    assert "corrects the answer" in support.post(url(run, "article"), follow=True).text
    support.post(url(run, "verdict"), BAD | {"corrected_answer": answer})
    editors = {support.post(url(run, "article")).url for _ in range(2)}
    article = Article.objects.get()
    assert editors == {reverse("admin:tickets_article_change", args=[article.pk])}
    assert (article.title, article.body, article.published) == (question, answer, False)
    support.post(editors.pop(), {"title": question, "body": answer, "published": "on"})
    assert answer in ask(question)["reply"]


def test_reading_traces_does_not_allow_reviewing_them():
    run, reader = ask("Hello"), hire("reader", role=None)
    client, queue = logged_in(reader), reverse("admin:agent_run_changelist")
    assert {client.get(each).status_code for each in (queue, url(run, "export"))} == {403}
    reader.user_permissions.add(Permission.objects.get(codename="view_run"))
    assert "Save verdict" not in client.get(url(run)).text
    pages = ("verdict", "example", "article")
    assert {client.post(url(run, page), BAD).status_code for page in pages} == {403}
    assert not Run.objects.filter(verdict__isnull=False).exists()
