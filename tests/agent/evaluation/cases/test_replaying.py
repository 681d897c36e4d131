import os
import re
import time
from datetime import timedelta
from io import StringIO

import pytest
from django.core import mail
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils import timezone

from agent.evaluation.cases import replaying
from agent.evaluation.play import play
from agent.evaluation.scenarios import Scenario
from agent.evaluation.scratch import Scratch, ScratchFailed, scratch_process
from agent.models import Case, Instructions, Play, Replay, RouterExample
from agent.runtime import runner
from orders.models import ShopPolicy
from tests.support.model import Raw, call
from tests.support.records import every_row
from tests.support.shop import NOW, Chat, ask
from tests.support.staff import hire, logged_in
from tickets.models import Article, DeskSettings

pytestmark = pytest.mark.usefixtures("shop")


@pytest.fixture
def two_cases(save, staff, one_process):
    save(ask("Where is order 124?"))
    save(ask("Where is order 125?"))
    return replaying.start(Case.objects.all(), staff)


def lease_runs_out():
    Replay.objects.exclude(due_at=None).update(due_at=timezone.now() - timedelta(seconds=1))


def test_a_replay_of_a_change_writes_only_its_own_rows(save, replay, one_process):
    chat = Chat()
    chat.say("Cancel order 125")
    case = save(chat.say("yes"))
    before = every_row(but=[Replay, Play])
    assert replay(case)["failures"] == []
    assert every_row(but=[Replay, Play]) == before
    assert not mail.outbox


def test_it_uses_todays_policy_hours_and_router_examples(save, replay, one_process):
    stalled, person, odd = map(save, map(ask, ["Where is order 123?", "A human, please", "Zorp"]))
    ShopPolicy.objects.create(stalled_after_days=20)
    DeskSettings.objects.create(agent="off").hours.create(weekday=0, opens="9:15", closes="17:00")
    RouterExample.objects.create(text="Zorp", intent="greeting")
    assert "stalled" not in replay(stalled)["answers"][0]["reply"]
    assert "9:15" in replay(person)["answers"][0]["reply"]
    assert replay(odd)["answers"][0]["reply"].startswith("Hello")


def test_another_model_and_trial_instructions_with_nothing_else_let_in(
    model, save, staff, monkeypatch
):
    model.script(call("get_order", order_id="125"), "Order 125 is being prepared.")
    save(ask("Where is order 125?"), "")
    Case.objects.create(**Case.objects.values().get() | {"id": None, "run_id": None})
    trial = Instructions.objects.create(text="Sign as the Lamp Team.", is_trial=True)
    monkeypatch.setenv("DESKHAND_TOOLS", "a.tool.that.writes")
    monkeypatch.setenv("EMAIL_URL", "refused at the start, if it got in")
    model.script(call("get_order", order_id="125"), "Order 125 has not shipped yet.")
    model.script(Raw({"error": {"message": "No such model."}}, 404))

    started = replaying.start(Case.objects.all(), staff, "other-model", trial)
    replaying.work_on_due()

    assert model.requests[-1]["model"] == "other-model"
    assert model.requests[-1]["messages"][0]["content"].endswith(trial.text)
    good, broken = started.plays.all()
    assert good.passed
    assert good.result["answers"][0]["model"].endswith(f"shop v{trial.pk}")
    assert "the model failed" in broken.result["failures"][0]


def test_a_model_remembers_stand_ins_and_speaks_for_the_shop(model, save, replay, admin_client):
    DeskSettings.objects.create(shop_name="Lamp & Ladle", tone="dry")
    model.script("It goes to 12 Example Street.", "It has not shipped yet.")
    chat = Chat()
    chat.say("Alex Demo here. Where will order 125 be sent?")
    case = save(chat.say("And has it left?"))
    download = admin_client.get(reverse("admin:agent_case_download", args=[case.pk])).text
    assert "name: Lamp & Ladle\n    tone: dry" in download

    model.script(*(each["reply"] for each in case.answers))
    assert replay(case)["failures"] == []
    told = str(model.requests[-1])
    assert all(each in told for each in ("Lamp & Ladle", "tone: dry", "goes to 1 Invented Street"))
    assert not re.search("(?i)alex|12 Example|Portland|97201", told + download + str(case.answers))


def test_a_scratch_process_is_told_no_unlisted_variable(process):
    assert process.call(os.getenv, "PATH") == os.environ["PATH"]
    assert os.environ["PYTEST_VERSION"]
    assert process.call(os.getenv, "PYTEST_VERSION") is None


def test_a_scratch_process_has_a_time_limit():
    with pytest.raises(ScratchFailed, match="time limit"), scratch_process() as process:
        process.call(time.sleep, 60, seconds=0.05)
    assert process.process.poll() is not None


def test_a_crash_of_the_agent_is_a_failure_with_its_cause(monkeypatch):
    recover = runner._initial_state
    monkeypatch.setattr(
        runner,
        "_initial_state",
        lambda run, client, stop: recover(run, client, stop) if stop else 1 / 0,
    )
    fields = {"name": "", "clock": NOW, "shop": {}, "turns": [{"say": "Hi", "differs_from": "No"}]}
    [failure] = play(Scenario.model_validate(fields)).failures
    assert "ZeroDivisionError" in failure


@pytest.mark.both_databases
def test_a_dead_workers_replay_goes_on_and_a_second_task_does_nothing(two_cases, monkeypatch):
    real, calls = Scratch.call, []

    def dying(self, function, scenario, **options):
        calls.append(scenario.name)
        replaying.work_on_due()
        if len(calls) == 2:
            raise KeyboardInterrupt
        return real(self, function, scenario, **options)

    monkeypatch.setattr(Scratch, "call", dying)
    with pytest.raises(KeyboardInterrupt):
        replaying.work_on_due()
    lease_runs_out()
    replaying.work_on_due()
    assert calls == ["Where is order 125?", "Where is order 124?", "Where is order 124?"]
    assert [play.passed for play in two_cases.plays.all()] == [True, True]
    assert Replay.objects.get().done_at


def test_one_that_keeps_killing_its_worker_is_given_up(two_cases, admin_client):
    for _ in Replay.RETRY_MINUTES:
        assert Replay.objects.get().claim()
        lease_runs_out()
    replaying.work_on_due()
    assert (
        "died three times" in admin_client.get(f"/admin/agent/replay/{two_cases.pk}/change/").text
    )


def test_a_failed_process_fails_one_case_and_a_stop_ends_the_rest(two_cases, staff, monkeypatch):
    def failing(*_, heartbeat, **__):
        if Play.objects.filter(passed=False):
            replaying.stop(two_cases, staff)
            heartbeat()
        raise ScratchFailed("Out of memory.")

    monkeypatch.setattr(Scratch, "call", failing)
    replaying.work_on_due()
    first, second = two_cases.plays.all()
    assert (first.result["failures"], second.result) == (["Out of memory."], None)
    assert Replay.objects.get().error == "lead stopped it."


def test_an_idle_task_makes_one_query(django_assert_num_queries):
    with django_assert_num_queries(1):
        replaying.work_on_due()


def test_support_saves_a_run_and_evaluate_runs_the_download(tmp_path, one_process):
    Article.objects.create(title="Return policy", body="Return it within 30 days.")
    RouterExample.objects.create(text="Zorp", intent="greeting")
    chat, support = Chat(), logged_in(hire("support"))
    chat.say("Zorp")
    run = chat.say("What is your return policy?")
    page = support.post(reverse("admin:agent_case_save", args=[run["id"]]), follow=True)
    form = {"name": "Window", "includes": "45 days\r\nreturn", "excludes": "30"}
    support.post(page.request["PATH_INFO"], form)
    text = support.get(reverse("admin:agent_case_download", args=[Case.objects.get().pk])).text
    (file := tmp_path / "case.yaml").write_text(
        text.replace("- say: Zorp", "- say: Zorp\n    says: [hello]")
    )
    with pytest.raises(CommandError, match="1 of 1 plays failed"):
        call_command("evaluate", file, stdout=(output := StringIO()))
    assert "[hello]" in file.read_text()
    assert output.getvalue().splitlines()[:4] == [
        "FAILED Window",
        "  turn 2: the reply does not say “45 days”",
        "  turn 2: the reply says “30”",
        "0 of 1 plays passed (1 scenarios, k=1)",
    ]
    Article.objects.update(body="Return it within 45 days.", updated_at=timezone.now())
    call_command("evaluate", file, "--own-settings", stdout=output)
    assert "1 of 1 plays passed" in output.getvalue()


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({}, "could never fail"),
        ({"includes": "30 days", "excludes": "30"}, "also among"),
        ({"uses": "hand_off", "never_uses": "hand_off"}, "in both lists"),
        ({"includes": "a\0b"}, "Null characters"),
    ],
)
def test_senseless_expectations_are_refused(save, admin_client, form, cause):
    case = save(ask("Hello"))
    url = reverse("admin:agent_case_change", args=[case.pk])
    assert cause in admin_client.post(url, {"name": "<b>x</b>", "replay": "", **form}).text
    assert not Replay.objects.exists()


def test_replays_are_limited_and_every_page_checks_a_permission(two_cases, admin_client, staff):
    url, case = reverse("admin:agent_case_replay"), Case.objects.first()
    assert "No model is set up" in admin_client.post(url, {"model": "x"}, follow=True).text
    for _ in range(2):
        replaying.start(Case.objects.all(), staff)
    assert "3 replays are under way" in admin_client.post(url, follow=True).text

    nobody = logged_in(hire("new", role=None))
    reads = [f"case/{case.pk}/change", f"case/{case.pk}/download", f"replay/{two_cases.pk}/change"]
    writes = [f"case/save/{case.run_id}", "case/replay", f"replay/{two_cases.pk}/stop"]
    assert {nobody.get(f"/admin/agent/{path}/").status_code for path in reads} == {403}
    assert {nobody.post(f"/admin/agent/{path}/").status_code for path in writes} == {403}
    assert {admin_client.get(f"/admin/agent/{path}/").status_code for path in writes} == {405}
