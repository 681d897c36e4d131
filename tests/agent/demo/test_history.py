from datetime import timedelta

import pytest
from django.core import mail
from django.utils import timezone

from agent.demo import history, stories
from agent.demo.catalogue import load_demo_catalogue
from agent.demo.setup import demo_history_is_due
from agent.demo.shop import load_demo_articles
from agent.demo.storefront import demo_sign_in
from agent.models import DemoHistory, Run
from agent.review.dashboard.period import Period
from orders.models import Customer, Event, Order, OrderChange, Shipment
from tickets.mail import outbox
from tickets.models import Conversation, Mail, Ticket


@pytest.fixture
def short_history(monkeypatch):
    """One telling of the stories that staff, a rating or a return make special."""
    chosen = [each for each in stories.stories() if each.comment or each.left_open]
    chosen += [each for each in stories.stories() if each.says[-1] in ("ya", "{email}")]
    once = [each.model_copy(update={"times": 1}) for each in chosen]
    monkeypatch.setattr(stories, "stories", lambda: once)
    monkeypatch.setattr(stories, "ORDERS_WITH_NO_STORY", 3)
    monkeypatch.setattr(history, "PAUSE_SECONDS", 0)
    return len(once) + sum(bool(each.again) for each in once)


@pytest.mark.both_databases
@pytest.mark.usefixtures("shop")
def test_it_is_made_once_across_a_crash_and_leaves_only_what_it_means_to(
    short_history, model, monkeypatch, rf
):
    load_demo_articles()
    demo_orders = list(Order.objects.values())
    end = DemoHistory.objects.create().ends_at
    outbox.queue("real@example.com", "A real customer's mail", "")
    play, played = history.play, []

    def play_and_crash_once(scene, end):
        play(scene, end)
        Event.objects.create(kind="ticket_opened", subject="1", created_at=scene.at)
        played.append(scene)
        if len(played) == 3:
            raise SystemExit

    monkeypatch.setattr(history, "play", play_and_crash_once)
    with pytest.raises(SystemExit):
        history.make()
    history.make()
    history.make()

    assert Conversation.objects.filter(is_demo=True).count() == short_history
    assert not Conversation.objects.filter(last_message_at__gte=end).exists()
    assert not Run.objects.filter(steps=None).exists()
    assert (model.requests, mail.outbox) == ([], [])
    assert [each.to for each in Mail.objects.all()] == ["real@example.com"]
    assert not Event.objects.exists()
    assert Ticket.objects.exclude(status="resolved").count() == 1
    ours = Shipment.objects.filter(order__number__startswith="DEMO-")
    assert {parcel.status for parcel in ours} == {"delivered"}
    assert not Customer.objects.filter(is_demo=False).exists()

    assert list(Order.objects.exclude(number__startswith="DEMO-").values()) == demo_orders
    assert not Ticket.objects.filter(order__number="123").exists()
    assert len(demo_sign_in(rf.get("/")).customers) == 6

    period = Period(90)
    assert period.is_current
    assert period.total["flags"] == {"demo": short_history, "awaits_person": 3}
    assert {"confirmed", "assumed", "handed_off", "came_back"} <= period.total["endings"].keys()


@pytest.mark.usefixtures("shop")
def test_each_story_ends_as_it_is_written(monkeypatch):
    """One that has a yes or staff's reply gets there, whatever the router has learned since."""
    load_demo_articles()
    load_demo_catalogue(timezone.now())
    told = [each for each in stories.stories() if each.staff or each.says[-1] == "yes"]
    monkeypatch.setattr(
        stories, "stories", lambda: [s.model_copy(update={"times": 1}) for s in told]
    )
    end = timezone.now()
    for scene in stories.plan(end)[1]:
        history.play(scene, end)
        conversation, story = Conversation.objects.latest("created_at"), scene.story
        assert not story.staff or conversation.messages.filter(text=story.staff), story.says
        confirmed = OrderChange.objects.filter(origin=conversation.pk).exclude(confirmed_at=None)
        assert confirmed.exists() == (story.says[-1] in ("yes", "A replacement")), story.says
    last_routes = {each.runs.latest("sequence").route for each in Conversation.objects.all()}
    assert {"item_problem", "edit_order"} <= last_routes


def test_the_whole_plan_lies_in_the_past_and_has_late_parcels_from_every_carrier():
    end = timezone.now()
    other_orders, scenes = stories.plan(end)
    assert (other_orders, scenes) == stories.plan(end)
    assert end - other_orders[0].placed_at > timedelta(days=365)
    late = {
        each.carrier
        for each in other_orders
        if each.arrives_at - each.placed_at > timedelta(days=7)
    }
    assert len(late) == 4
    for scene in scenes:
        purchase, story = scene.purchase, scene.story
        assert purchase.placed_at < purchase.ships_at < purchase.arrives_at < end
        last = scene.at + (stories.RETURNS_AFTER if story.again else timedelta(0))
        assert last + (timedelta(0) if story.left_open else scene.staff_delay) < end


@pytest.mark.django_db
def test_only_an_empty_database_is_given_a_history(settings):
    settings.DESKHAND_DEMO_HISTORY = False
    assert not demo_history_is_due()
    settings.DESKHAND_DEMO_HISTORY = True
    conversation = Conversation.objects.create(channel="chat")
    assert not demo_history_is_due()
    conversation.delete()
    assert demo_history_is_due()
    Conversation.objects.create(channel="chat")
    assert demo_history_is_due()  # an unfinished one goes on
