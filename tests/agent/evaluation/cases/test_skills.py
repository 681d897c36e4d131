"""The shop's system listens throughout, so a request from a replay would be seen."""

import pytest
from django.core.management import call_command
from django.urls import reverse

from agent.channels.terminal import finish
from agent.evaluation.cases import replaying
from agent.evaluation.play import play
from agent.evaluation.scenarios import Scenario
from agent.models import Replay, Run
from agent.runtime import events
from config.roles import MANAGER
from orders.models import OrderChange, Skill
from orders.skills import sending, versions
from tests.support.actions import GIFT_CARD, PAUSE, system  # noqa: F401
from tests.support.shop import ALEX, NOW, ask, talk
from tests.support.skill_pages import url
from tests.support.staff import hire, logged_in
from tickets import approvals

pytestmark = pytest.mark.usefixtures("shop", "one_process")
KEY = {"headers": {"Authorization": "Bearer sk-live-0123456789"}}


@pytest.fixture
def own(system):  # noqa: F811
    return system


@pytest.fixture
def manager(db):
    return logged_in(hire("manager", MANAGER))


@pytest.fixture
def card_case(own, save):
    own.offer(GIFT_CARD, request=KEY)
    own.says = 200, {"balance": "25.50", "holders": [{"email": ALEX, "phone": "020 7946 0958"}]}
    case = save(talk("Check gift card | GC-77"))
    own.says = 200, {"balance": "0.00"}
    assert len(own.calls) == 1
    return case


def draft_of(version, **edits):
    return versions.save_draft(versions.read(version).model_copy(update=edits), None)


def test_a_look_up_is_answered_from_what_the_saved_run_saw(card_case, own, replay):
    result = replay(card_case)
    assert (result["failures"], card_case.uses) == ([], ["check_gift_card"])
    assert "25.50" in result["answers"][-1]["reply"]
    assert not any(detail in str(card_case.scenario) for detail in (ALEX, "7946 0958"))

    card_case.scenario["turns"][-1]["say"] = "GC-78"
    card_case.save()
    assert "no saved answer" in replay(card_case)["failures"][0]
    assert len(own.calls) == 1


@pytest.mark.parametrize(("status", "reply"), [(200, "3 June"), (500, "request")])
def test_a_confirmed_action_is_never_sent_again(own, save, replay, status, reply):
    own.offer(PAUSE, request=KEY, show=["until"])
    own.says = status, {"until": "3 June"}
    case = save(talk("Pause subscription | 2 | yes"))
    result = replay(case)
    assert result["failures"] == []
    assert result["answers"] == case.answers
    assert reply in result["answers"][-1]["reply"]
    assert len(own.calls) == 1


def test_a_title_that_shares_a_word_with_the_customers_name_is_kept(own, save, replay):
    own.offer(PAUSE, title="Demo box pause")
    assert replay(save(talk("Demo box pause | 2 | yes")))["failures"] == []


def test_an_approved_action_is_not_sent_either(own, save, replay, staff):
    own.offer(PAUSE, needs_approval=True)
    talk("Pause subscription | 2 | yes")
    approvals.decide(change := OrderChange.objects.get(), staff, approved=True)
    sending.send_now(change)
    events.consume(NOW)
    case = save({"id": finish(Run.objects.get(change=change)).pk})
    assert "done" in case.answers[-1]["reply"]
    assert replay(case)["answers"] == case.answers
    assert len(own.calls) == 1


def test_the_download_runs_where_there_is_no_such_action(card_case, own, manager, tmp_path):
    text = manager.get(reverse("admin:agent_case_download", args=[card_case.pk])).text
    assert not any(part in text for part in ("sk-live", "127.0.0.1"))
    Skill.objects.all().delete()
    (file := tmp_path / "case.yaml").write_text(text)
    call_command("evaluate", file)
    assert len(own.calls) == 1


def test_publishing_first_shows_what_the_draft_changes(card_case, own, save, manager):
    save(ask("Where is order 124?"))
    live = Skill.objects.get().live
    draft = draft_of(live, show=("holders.email",))
    publish = url("publish", live.skill_id, draft.number)
    address = manager.post(publish, {"now": "1"}).url
    assert manager.post(publish).url == address
    replaying.work_on_due()
    page = manager.get(address)
    assert "The draft changes 1 saved case." in page.text
    changed, same = page.context["plays"]
    assert (changed.case, changed.passed, same.passed) == (card_case, False, True)
    assert changed.without_draft["failures"] == []
    assert (Skill.objects.get().live, len(own.calls)) == (live, 1)

    manager.post(publish, {"now": "1"})
    assert Skill.objects.get().live == draft
    manager.post(url("publish", live.skill_id, live.number))  # going back needs no replay
    assert (Skill.objects.get().live, Replay.objects.count()) == (live, 1)


def test_an_ordinary_replay_leaves_drafts_out(card_case, replay):
    draft_of(Skill.objects.get().live, show=("holders.email",))
    assert replay(card_case)["failures"] == []


def test_a_scenario_sends_nothing_even_to_an_address_that_is_allowed(own, settings):
    settings.DESKHAND_PRIVATE_HOSTS = ["127.0.0.1"]  # which a scratch process would refuse anyway
    actions = [own.offer(each, is_from_operator=False).definition for each in (PAUSE, GIFT_CARD)]
    said = ["Pause subscription", "2", "yes", "Check gift card", "GC-77"]
    talk(" | ".join(said))
    assert len(own.calls) == 2
    shop = {"actions": actions, "action_answers": [{"action": "check_gift_card", "status": 404}]}
    turns = [{"say": text} for text in said]
    result = play(Scenario(name="Both", clock=NOW, shop=shop, customer=ALEX, turns=turns))
    used = {tool for answer in result.answers for tool in answer.tools}
    assert (result.failures, len(own.calls)) == ([], 2)
    assert {"send_action", "check_gift_card"} <= used
