"""Each ZIP file here holds the rows of a release, which its own migrations lay out again."""

import json
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.urls import reverse

from agent.channels.terminal import answer
from agent.models import Run
from agent.review.report import as_json
from agent.runtime.goals import stored_state
from config.lib import outages
from orders.models import Order, Store
from tests.releases.unfinished import TALKS
from tests.support.database import drop_tables
from tests.support.full_shop import ZEBEDEE, everything_stored
from tests.support.shop import NOW, ask
from tests.support.staff import inbox_url, logged_in
from tickets.models import Conversation, DeskSettings, Photo

RELEASES = sorted(Path(__file__).parent.glob("*.zip"))
LEFT_OPEN = sorted(Path(__file__).parent.glob("left_open/*.zip"))
KEPT_BY_MIGRATE = ("django_content_type", "auth_permission", "auth_group_permissions")


def tables_of(release):
    with ZipFile(release) as archive:
        for name in archive.namelist():
            if name.endswith(".jsonl"):
                columns, *rows = map(json.loads, archive.read(name).splitlines())
                yield (
                    name.removesuffix(".jsonl"),
                    [dict(zip(columns, r, strict=True)) for r in rows],
                )


def test_there_is_a_release_to_open():
    assert RELEASES
    assert LEFT_OPEN


@pytest.mark.both_databases
@pytest.mark.parametrize("release", RELEASES, ids=lambda file: file.stem)
def test_a_releases_database_opens_whole(transactional_db, settings, clock, tmp_path, release):
    settings.MEDIA_ROOT = tmp_path
    call_command("restore", release)
    assert outages.is_on_hold()
    call_command("go_live")
    then, now = dict(tables_of(release)), everything_stored()
    for table in then.keys() - KEPT_BY_MIGRATE:
        assert len(now[table]) == len(then[table]), table
    for store in then["orders_store"]:
        secrets = {name: store[name] for name in ("secret", "webhook_secret", "token")}
        assert Store.objects.values(*secrets).get(pk=store["id"]) == secrets
        assert all(each not in str(now) for each in filter(None, secrets.values()))
    budget = then["tickets_desksettings"][0]["daily_token_budget"]
    assert DeskSettings.current().daily_token_budget == budget

    staff = logged_in(User.objects.get(username="manager"))
    for run in Run.objects.all():
        steps = [step for step in then["agent_step"] if step["run_id"] == str(run.pk)]
        assert [step["next_step"] for step in as_json(run)["steps"]] == [
            step["next_step"] for step in steps
        ]
        assert bool(stored_state(run)) == bool(steps)
        assert staff.get(reverse("admin:agent_run_change", args=[run.pk])).status_code == 200
    for conversation in Conversation.objects.all():
        assert staff.get(inbox_url("change", conversation.pk)).status_code == 200
    assert all(Path(photo.file.path).is_file() for photo in Photo.objects.all())
    assert str(ZEBEDEE.order) in ask(f"Where is order {ZEBEDEE.order}?", ZEBEDEE.email)["reply"]


@pytest.mark.parametrize("release", LEFT_OPEN, ids=lambda file: file.stem)
def test_a_conversation_left_at_a_question_goes_on(
    transactional_db, settings, clock, tmp_path, release
):
    settings.MEDIA_ROOT = tmp_path
    drop_tables()
    call_command("restore", release)
    for _, before, after, expected in TALKS:
        conversation = Conversation.objects.get(messages__text=before)
        *_, run = (answer(conversation, text, NOW) for text in after)
        assert expected in run.reply.text, before
    assert [
        order.number
        for order in Order.objects.filter(changes__kind="cancellation", changes__status="done")
    ] == ["152"]
