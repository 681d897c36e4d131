import json

import pytest
from django.contrib.admin.models import LogEntry

from config.lib import outages
from orders.models import Skill, SkillVersion
from orders.skills import files, secrets, versions
from orders.skills.definitions import Action
from tests.support.shop import ALEX
from tests.support.skill_pages import PROCEDURE, as_shown, pause, url
from tests.support.staff import hire, logged_in

KEY = "sk-live-0123456789"
CLOSED = "http://127.0.0.1:9"  # nothing is sent to it


def add(manager, fields, kind="action"):
    page = manager.post(url("new", kind), fields, follow=True)
    assert page.redirect_chain, page.context["form"].errors
    return page.context["skill"]


def test_an_action_is_typed_in_plain_rows_and_starts_as_a_draft(manager, remote):
    skill = add(manager, pause(remote.url))
    assert (skill.name, skill.live, skill.draft.is_from_operator) == (
        "pause_my_subscription",
        None,
        False,
    )
    assert skill.draft.definition["inputs"] == {
        "weeks": {"type": "integer", "label": "Weeks", "maximum": 12}
    }
    sent = skill.draft.definition["request"]["json"]
    assert sent == {"email": "{customer.email}", "weeks": "{weeks}"}
    typed = as_shown(manager.get(url("change", skill.pk)))
    assert typed["json"].splitlines() == pause(remote.url)["json"].splitlines()
    assert add(manager, pause(remote.url)).name == "pause_my_subscription_2"
    assert not remote.calls


def test_a_procedures_steps_are_lines(manager):
    skill = add(manager, PROCEDURE, "procedure")
    assert skill.draft.definition["steps"] == ["Ask.", "Pass on."]
    assert add(manager, PROCEDURE | {"title": "保修"}, "procedure").name == "procedure"
    page = manager.post(url("new", "procedure"), PROCEDURE | {"steps": "Ask.\n" * 13})
    assert page.context["form"].errors == {"steps": ["Give at most 12."]}


@pytest.mark.parametrize(
    ("edits", "place", "words"),
    [
        ({"title": "x" * 81}, "title", "longer than 80"),
        ({"url": "billing.example/pause"}, "url", "starts with https://"),
        ({"url": "https://{weeks}.example/"}, "url", "only be in the path"),
        ({"json": "weeks: {week}"}, "json", "no placeholder {week}"),
        ({"json": "weeks={weeks}"}, "json", "a name, a colon"),
        ({"json": '{"weeks": 1'}, "json", "Line "),
        ({"method": "GET"}, "json", "A GET request carries no data"),
        ({"headers": "Bearer abc"}, "headers", "a name, a colon"),
        ({"confirm": ""}, "confirm", "It only looks something up"),
        ({"confirm": "For {{weeks}}?"}, "confirm", "as {weeks}"),
        ({"name": "cancel_order"}, "name", "already has a tool"),
        ({"inputs-0-name": "Weeks!"}, "inputs-0-name", "small letters"),
        ({"inputs-0-name": "reason"}, "inputs-0-name", "reserved"),
        ({"inputs-0-maximum": "many"}, "inputs-0-maximum", "Enter a number"),
        ({"inputs-0-type": "date"}, "inputs-0-type", "minimum or a maximum"),
        ({"inputs-2-label": "Weeks"}, "inputs-2-name", "Another row"),
    ],
)
def test_a_fault_is_shown_beside_its_field_and_nothing_typed_is_lost(manager, edits, place, words):
    typed = pause(CLOSED, **edits)
    page = manager.post(url("new", "action"), typed)
    error = page.text.partition(f'id="id_{place}_error"')[2].partition("</p>")[0]
    assert words in error
    assert typed.items() <= as_shown(page).items()
    assert not Skill.objects.exists()


def test_a_private_address_is_explained_when_it_is_saved(manager, remote, settings):
    assert "private" not in manager.post(url("new", "action"), pause(remote.url), follow=True).text
    settings.DESKHAND_PRIVATE_HOSTS = []
    page = manager.post(url("new", "action"), pause(remote.url), follow=True)
    assert "will not work yet. This address is on a private network" in page.text
    assert not remote.calls


def test_a_form_that_is_saved_untouched_changes_nothing_of_a_files_action(manager):
    (action,) = files.read(f"""
actions:
  - name: check
    description: Checks.
    inputs: {{code: {{minimum: 0, type: number}}, size: {{choices: [S, M], required: false}}}}
    only_reads: true
    show: [a.b]
    request:
      method: POST
      url: {CLOSED}/?size={{size}}
      headers: {{Accept: "a: b"}}
      json: {{a: [1, "1", true, "true", null, "0123", 1.5], b: {{c: "{{code}} x"}}, d: ""}}
""")
    versions.publish(version := versions.save_draft(action, None, is_from_operator=True))
    address = url("change", version.skill_id)
    typed = as_shown(manager.get(address))
    assert "Nothing has changed" in manager.post(address, typed, follow=True).text
    page = manager.post(address, typed | {"title": "Check", "name": "other"}, follow=True)
    draft = Skill.objects.get().draft
    assert draft.definition == version.definition | {"title": "Check"}
    assert not draft.is_from_operator
    assert "private network" in page.text


def test_editing_an_mcp_tools_action_keeps_its_call(manager):
    call = {"server": CLOSED, "tool": "points", "arguments": {"card": "{card}"}}
    fields = {"name": "points", "description": "Counts.", "inputs": {"card": "string"}}
    action = Action.model_validate(fields | {"mcp": call, "only_reads": True})
    version = versions.save_draft(action, None)
    address = url("change", version.skill_id)
    manager.post(address, as_shown(manager.get(address)) | {"title": "My points"})
    assert Skill.objects.get().draft.definition == version.definition | {"title": "My points"}


def test_a_secret_is_never_shown_again_and_publishing_waits_for_it(manager, remote):
    headers = f"Authorization: Bearer {KEY}\nX-Shop: {{secret.shop}}"
    skill = add(manager, pause(remote.url, headers=headers))
    assert "{secret.shop} first" in manager.post(url("publish", skill.pk, 1), follow=True).text
    manager.post(
        url("secrets", skill.pk, 1), {"secret-shop": f"{KEY}2", "secret-authorization": ""}
    )
    manager.post(url("publish", skill.pk, 1))
    skill.refresh_from_db()
    stored = secrets.values(skill, versions.read(skill.live))
    assert stored == {"authorization": KEY, "shop": f"{KEY}2"}
    pages = [url(name, skill.pk) for name in ("change", "versions", "test", "download")]
    for address in (*pages, url("changelist"), url("download_all"), "/admin/admin/logentry/"):
        assert KEY not in manager.get(address).text
    assert files.read(manager.get(url("download_all")).text) == [versions.read(skill.live)]


def test_support_staff_may_read_and_not_edit(manager, remote):
    pk, support = add(manager, pause(remote.url)).pk, logged_in(hire("support"))
    for address in (url("changelist"), url("change", pk), url("versions", pk)):
        page = support.get(address)
        assert "Pause my subscription" in page.text
        assert not any(words in page.text for words in ("Save as", "Add an action", "/publish/"))
    writes = [url("new", "action"), *(url(name, pk) for name in ("change", "test", "switch_off"))]
    writes += [url(name, pk, 1) for name in ("secrets", "fields", "publish", "discard")]
    assert {support.post(address, pause(remote.url)).status_code for address in writes} == {403}
    assert logged_in(hire("new", role=None)).get(url("download", pk)).status_code == 403


@pytest.mark.usefixtures("shop")
def test_a_look_up_is_tested_at_once_and_its_fields_are_ticked(manager, remote):
    pk = add(manager, pause(remote.url, confirm="", only_reads="on")).pk
    page = manager.post(url("test", pk), {"customer": "nobody@example.com", "input-weeks": "13"})
    assert set(page.context["form"].errors) == {"customer", "input-weeks"}
    page = manager.post(url("test", pk), {"customer": "#123", "input-weeks": "2"})
    assert [json.loads(call.body) for call in remote.calls] == [{"email": ALEX, "weeks": 2}]
    assert page.context["fields"] == {"until": "2027-06-03", "plan.cost": "4.10"}
    assert "may pass any field" in page.text
    assert "tick the fields" in manager.post(url("publish", pk, 1), follow=True).text
    assert Skill.objects.get().live is None
    page = manager.post(url("fields", pk, 1), {"show": ["until"]}, follow=True)
    assert "Try it in a chat, then publish it." in page.text
    assert "may pass any field" not in page.text
    manager.post(url("fields", pk, 1), {"show": ["plan.cost"]})  # from a page that is out of date
    assert Skill.objects.get().draft.definition["show"] == ["until"]


@pytest.mark.usefixtures("shop")
def test_testing_a_change_takes_a_second_step_and_sends_only_what_was_shown_once(manager, remote):
    address = url("test", add(manager, pause(remote.url)).pk)
    typed = {"customer": ALEX, "input-weeks": "2"}
    page = manager.post(address, typed | {"send": "1"})
    assert "real change for Alex Demo" in page.text
    page = manager.post(address, typed | {"input-weeks": "3", "send": page.context["token"]})
    assert not remote.calls
    agreed = typed | {"input-weeks": "3", "send": page.context["token"]}
    assert "It works" in manager.post(address, agreed).text
    again = manager.post(address, agreed)
    outages.Outage.report(outages.HOLD, "Restored.")
    assert "on hold" in manager.post(address, agreed | {"send": again.context["token"]}).text
    (call,) = remote.calls
    assert call.headers["Idempotency-Key"]
    assert LogEntry.objects.filter(change_message__startswith="Tested version 1").count() == 1


def test_versions_say_who_changed_what_and_going_back_is_one_click(manager):
    pk = add(manager, PROCEDURE, "procedure").pk

    def after(name, *args, **fields):
        manager.post(url(name, pk, *args), fields)
        return Skill.objects.values_list("live__number", "draft__number").get()

    assert after("publish", 1) == (1, None)
    assert after("change", **PROCEDURE | {"when": "A crack."}) == (1, 2)
    assert after("change", **PROCEDURE | {"when": "A dent."}) == (1, 3)
    assert after("publish", 2) == (1, 3)
    assert after("publish", 3) == (3, None)
    shown = manager.get(url("versions", pk)).text
    assert "Saved by manager" in shown
    assert "A <del>crack</del><ins>dent</ins>." in shown
    assert after("publish", 1) == (1, None)
    assert after("switch_off") == (None, 1)
    assert after("discard", 1) == (None, None)
    assert "A dent." in manager.get(url("changelist")).text
    assert after("change", **PROCEDURE | {"when": "A dent."}) == (None, 4)


def test_the_lists_make_no_query_for_each_row(manager, django_assert_max_num_queries):
    pk = max(add(manager, PROCEDURE, "procedure").pk for _ in range(12))
    for number in range(22):
        manager.post(url("change", pk), PROCEDURE | {"when": f"Fault {number}."})
        manager.post(url("publish", pk, SkillVersion.objects.filter(skill=pk).count()))
    manager.get(url("changelist"))
    for address in (url("changelist"), url("versions", pk)):
        with django_assert_max_num_queries(20):
            manager.get(address)


def test_try_it_names_the_drafts_in_play(manager):
    assert "Drafts in play" not in manager.get("/admin/agent/trial/").text
    add(manager, PROCEDURE, "procedure")
    chat = manager.post("/admin/agent/trial/", {"customer": ""}, follow=True)
    for page in (manager.get("/admin/agent/trial/"), chat):
        assert "Claim under warranty" in page.text.partition("Drafts in play")[2]
