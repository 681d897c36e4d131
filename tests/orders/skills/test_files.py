import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from agent.tools.registry import toolset
from orders.models import McpServer, Skill, SkillVersion
from orders.skills import files, versions
from orders.skills.definitions import LONGEST_JSON, taken_tool_names
from tests.support.skill_pages import pause, url

FILE = """\
actions:
  - name: pause_subscription
    description: Pause the customer's subscription.
    inputs: {weeks: integer}
    confirm: Pause your subscription for {weeks} weeks?      # left out if it only reads
    request: {method: POST, url: "https://shop.example/pause", json: {weeks: "{weeks}"}}
"""
BODY = 'json: {weeks: "{weeks}"}'
FULL_JSON = {"key": "1", "a": "a" * (LONGEST_JSON - len('{"key": "1", "a": ""}'))}


@pytest.fixture
def run(db, tmp_path):
    def run(text, *options, encoding="utf-8"):
        (file := tmp_path / "skills.yaml").write_text(text, encoding)
        call_command("import_skills", file, *options, stdout=(said := StringIO()))
        return said.getvalue()

    return run


def test_importing_publishes_and_repeats_without_a_new_version(run):
    assert run(FILE, "--draft") == "Action pause_subscription, version 1: a draft.\n"
    assert not versions.in_use()
    assert "version 1: published" in run(FILE)
    assert "version 1: unchanged" in run(FILE.replace("\n", "\r\n"), encoding="utf-16")
    assert SkillVersion.objects.get().is_from_operator
    keyed = FILE.replace(BODY, 'headers: {X-Key: "{secret.key}"}')
    assert "version 2: published. It cannot run until its page has these secrets: key" in run(keyed)


def test_one_bad_skill_keeps_the_whole_file_out(run):
    with pytest.raises(CommandError, match=r"Procedure faults: when: It is required\."):
        run(FILE + "procedures:\n  - {name: faults, title: Faults, steps: [Ask.]}")
    assert not Skill.objects.exists()


@pytest.mark.parametrize(
    "call",
    [
        {"request": {"url": "https://a.example/?key=1&a=".ljust(2000, "a")}},
        {"request": {"url": "https://a.example", "headers": {"X-Key": "a{weeks}" * 500}}},
        {"request": {"url": "https://a:b@a.example", "headers": {f"H{n}": "1" for n in range(20)}}},
        {"request": {"url": f"https://a:{'王' * 1900}@a.example"}},
        {"request": {"method": "PUT", "url": "https://a.example", "json": FULL_JSON}},
        {"mcp": {"server": "https://a.example", "tool": "a", "arguments": FULL_JSON}},
        {"mcp": {"server": f"{'https://a.example/'.ljust(498, 'a')}?a", "tool": "a"}},
    ],
)
def test_an_action_that_its_placeholders_take_past_a_limit_is_refused(run, call):
    action = {"name": "a", "description": "A", "inputs": {"weeks": "integer"}}
    with pytest.raises(CommandError, match=r"a: (Its keys are stored as|A secret is one line)"):
        run(json.dumps({"actions": [action | {"confirm": "{weeks}?"} | call]}))
    assert (Skill.objects.count(), McpServer.objects.count()) == (0, 0)


def test_the_page_keeps_what_was_typed_into_such_an_action(admin_client):
    address = "https://a.example/?key=1&a=".ljust(2000, "a")
    page = admin_client.post(url("new", "action"), pause("", url=address)).text
    assert ("past a limit" in page, "Pause my subscription" in page) == (True, True)
    assert not Skill.objects.exists()


def test_only_json_is_typed_and_it_survives_being_written_back():
    body = "json: {a: {weeks}, b: no, c: 0123, d: 2, e: '2', f: true, g: null, h: 2030-01-02}"
    [action] = files.read(FILE.replace(BODY, f"headers: {{Api-Version: 1.10}}, {body}"))
    texts = {"a": "{weeks}", "b": "no", "c": "0123", "e": "2", "h": "2030-01-02"}
    assert action.request.body == texts | {"d": 2, "f": True, "g": None}
    assert action.request.headers == {"Api-Version": "1.10"}
    assert files.read(files.write([action])) == [action]


ALIASES = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9))
FAULTS = [
    ("name: pause_subscription", "name: get_order", "get_order: name: The agent already has"),
    ("name: pause_subscription", "name: Pause it", "name: Use up to 50 small letters"),
    ("{weeks: integer}", "{weeks: integer, reason: string}", "reason is reserved"),
    ("{weeks: integer}", "{weeks: int}", "inputs.weeks.type"),
    ("{weeks: integer}", "{weeks: {required: false}}", "weeks is optional"),
    ("{weeks: integer}", "{weeks: {type: integer, choices: [a]}}", "valid integer"),
    ("{weeks} weeks", "{customer.password}", "no placeholder {customer.password}"),
    ("{weeks} weeks", "{{ weeks }}", "Write the placeholder {{ weeks }} as {weeks}"),
    ("{weeks} weeks", "{secret.key}", "cannot hold a secret"),
    ("confirm:", "title:", "A POST request needs `confirm`"),
    ("confirm:", "confirms:", "confirms: There is no such field"),
    ("confirm:", "description:", "Line 5: `description` is given twice"),
    ("shop.example", "{weeks}.example", "request.url: A placeholder can only be in the path"),
    ("/pause", "/pause?{weeks}=1", "request.url: A placeholder can only be in the path"),
    ("https://", "ftp://me:hunter2@", "request.url: Give a whole address"),
    (BODY, 'json: {"{weeks}": 1}', "a value, and not a key"),
    (BODY, "json: '“{weeks}”'", "curly"),
    (BODY, "json: " + "[" * 12 + "]" * 12, "nested more than 10"),
    (BODY, "headers: {Host: hunter2}", "sets the Host header itself"),
    (BODY, 'headers: {Key: "hunter2}', "is not valid YAML"),
    (BODY, "headers: {Key: [hunter2]}", "request.headers.Key"),
    ("Pause your subscription for {weeks} weeks?", "true", "confirm: Write the question"),
    ("/pause", "/pause?key=hunter2%0A", "encoded control character"),
    (BODY, 'json: "\\0"', "NUL character"),
    (FILE, "procedures: [{name: a, title: A, when: B, steps: [Say: hi]}]", "holds a colon"),
    ("actions:", "action:", "must hold `actions:`"),
    (FILE, FILE + FILE.removeprefix("actions:\n"), "two with this name"),
    (FILE, "[" * 30, "nested more than 20"),
    (FILE, "a0: &a0 x\n" + ALIASES, "over 100,000 values"),
    (FILE, "", "must hold `actions:`"),
]


@pytest.mark.parametrize(("old", "new", "message"), FAULTS, ids=[each[2] for each in FAULTS])
def test_a_fault_is_named_and_no_value_is_quoted(old, new, message):
    with pytest.raises(files.BadFile) as refusal:
        files.read(FILE.replace(old, new))
    assert message in str(refusal.value)
    assert "hunter2" not in str(refusal.value)


def test_no_action_can_take_a_built_in_tools_name():
    assert toolset("triage").keys() <= taken_tool_names()
