from io import StringIO

import pytest
from django.core.management import call_command
from django.test import Client

from agent.demo import skills
from config.lib import outages
from orders.models import Skill
from orders.skills import versions
from tests.support.remote import Remote
from tests.support.shop import EMERY, Chat, labels
from tests.support.staff import hire, inbox_url


class Demo(Remote):
    def answer(self, call):
        answer = Client().post(call.path, call.body, "application/json", headers=dict(call.headers))
        return answer.status_code, answer.json()


@pytest.mark.parametrize("story", skills.TO_TRY.values())
def test_each_story_ends_in_a_booking(shop, settings, admin_client, story):
    with Demo() as demo:
        settings.DESKHAND_DEMO, settings.DESKHAND_PRIVATE_HOSTS = True, ["127.0.0.1"]
        skills.load_demo_skills("http://127.0.0.1:9")
        skills.load_demo_skills(demo.url)  # a restart on another port
        chat = Chat(EMERY)
        run = chat.say(story)
        if offered := [label for label in labels(run) if "(demo)" in label]:
            chat.say(offered[0])
        assert "order 144 on Friday" in chat.say("Friday")["reply"]
        assert "DEMO-" in chat.say("yes")["reply"]
    skills.remove_demo_skills()
    assert "assembly visit" in admin_client.get(inbox_url("change", chat.id)).text


def test_the_stand_in_answers_only_in_the_demo(client, db):
    assert client.post("/demo/visits", {"day": "Friday"}, "application/json").status_code == 404


def test_going_live_removes_the_demos_and_keeps_what_staff_have_edited(db):
    skills.load_demo_skills("http://127.0.0.1:9")
    edited = versions.read(Skill.objects.get(kind="procedure").live).model_copy(
        update={"when": "X"}
    )
    versions.publish(own := versions.save_draft(edited, hire("manager")))
    skills.load_demo_skills("http://127.0.0.1:9")
    outages.Outage.report(outages.HOLD, "Restored.")
    call_command("go_live", stdout=StringIO())
    assert Skill.objects.get().live == own
