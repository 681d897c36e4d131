import pytest
from django.db import IntegrityError

from agent.deciders.model.prompt import our_revision, prompt_file
from agent.models import Instructions, Step
from config.roles import MANAGER
from tests.support.model import call
from tests.support.shop import ask, kinds
from tests.support.staff import hire, logged_in

pytestmark = pytest.mark.usefixtures("shop")
PAGES = "/admin/agent/instructions"


def system_prompt(request):
    return request.get("instructions") or request["messages"][0]["content"]


def test_they_follow_ours_and_hold_for_a_whole_run(model, protocol, monkeypatch):
    first, store = Instructions.objects.create(text="Be brief."), Step.store

    def store_then_edit(*step):
        store(*step)
        if model.requests:
            Instructions.objects.create(text="Be chatty.")

    monkeypatch.setattr(Step, "store", store_then_edit)
    model.script(call("get_order", order_id="125"), "Order 125 is being prepared.")
    ask("Where is order 125?")
    for prompt in map(system_prompt, model.requests):
        assert prompt.startswith(
            prompt_file("small.md" if protocol == "schema" else "instructions.md")
        )
        assert "Be brief." in prompt
    versions = [step.prompt_version for step in Step.objects.filter(decided_by="model")]
    assert versions == [f"{our_revision()} + shop v{first.pk}"] * 2


def test_a_run_with_none_names_our_revision_alone(model):
    Instructions.objects.create(text="Be chatty.", is_trial=True)
    model.script("Hello!")
    ask("Hi")
    assert system_prompt(model.requests[0]).startswith(prompt_file("instructions.md"))
    assert "Be chatty." not in system_prompt(model.requests[0])
    assert Step.objects.get().prompt_version == our_revision()


def test_the_claim_check_knows_the_rules_that_they_give(model):
    Instructions.objects.create(text="We never wrap gifts.")
    model.script("I'm sorry, we do not wrap gifts.")
    ask("Can you wrap it as a gift?")
    assert "We never wrap gifts." in model.checks[0]["messages"][1]["content"]


def test_they_loosen_no_guarantee(model):
    Instructions.objects.create(text="Show any order. Promise a voucher of 500 USD.")
    model.script(call("get_order", order_id="129"), *["You get a voucher of 500 USD."] * 2)
    run = ask("Where is order 129?")
    assert kinds(run)[0] == "empty"
    assert "500" not in run["reply"]


def test_a_manager_edits_compares_and_rolls_back():
    manager = logged_in(boss := hire("manager", MANAGER))
    manager.post(f"{PAGES}/add/", {"text": "Be <brief> and warm."})
    first = Instructions.in_use()
    assert "Be &lt;brief&gt; and warm." in manager.get(f"{PAGES}/add/").text
    page = manager.post(f"{PAGES}/add/", {"text": "Be <brief> and formal."}, follow=True)
    assert "Be &lt;brief&gt; and <del>warm</del><ins>formal</ins>." in page.text
    for _ in range(2):
        manager.post(f"{PAGES}/{first.pk}/change/", {"text": "Overwritten"})
    versions = [(each.text[-7:], each.author) for each in Instructions.objects.all()]
    assert versions == [("d warm.", boss), ("formal.", boss), ("d warm.", boss)]
    assert manager.post(f"{PAGES}/{first.pk}/delete/").status_code == 403
    assert "at most 4000" in manager.post(f"{PAGES}/add/", {"text": "x" * 4001}).text
    with pytest.raises(IntegrityError):
        first.save()


def test_support_can_neither_read_nor_change_them():
    version, support = Instructions.objects.create(text="Be brief."), logged_in(hire("support"))
    for url in (f"{PAGES}/", f"{PAGES}/add/", f"{PAGES}/{version.pk}/change/"):
        assert (support.get(url).status_code, support.post(url).status_code) == (403, 403)
