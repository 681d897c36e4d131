"""A shop with a row in every table, made by using it as customers and staff do.

It needs `SETTINGS`, and the clock at `NOW`.
"""

from dataclasses import dataclass
from datetime import timedelta
from io import BytesIO

from django.apps import apps
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import override_settings
from django.utils import timezone
from PIL import Image

from agent import models as agent
from agent.analyst import questions
from agent.assist import suggesting
from agent.assist.subjects import Subject
from agent.demo.shop import load_demo_articles
from agent.evaluation.cases.saving import save_case
from agent.review import verdicts
from agent.review.dashboard import summaries
from agent.review.teaching import topics
from agent.runtime import events, runner
from config.roles import MANAGER
from orders import models as orders
from orders.catalogue.records import ProductRecord
from orders.catalogue.saving import save_products
from orders.importers import uploads
from orders.skills import versions
from orders.skills.definitions import Action
from orders.stores import webhooks
from tests.agent.channels.widget.visiting import Visit
from tests.orders.stores.test_webhooks import connect, post
from tests.support import mail, storefront
from tests.support.automation import work_off
from tests.support.model import ScriptedModel, call
from tests.support.shop import NOW, Chat, add_order
from tests.support.staff import hire, logged_in
from tests.support.trials import Trying
from tickets import models as tickets
from tickets import ticketing
from tickets.inbox import actions
from tickets.inbox.staff import record

SETTINGS = {
    "DESKHAND_LOGIN_SECRET": storefront.SECRET,
    "DESKHAND_WEBHOOK_URL": "http://127.0.0.1:9/never-delivered",
}


@dataclass(frozen=True)
class Someone:
    name: str
    email: str
    phone: str
    street: str
    new_street: str
    city: str
    postcode: str
    parcel: str
    word: str  # turns up in what they and staff write, and nowhere else
    order: int  # the first of their four

    @property
    def details(self):
        """In lower case, as `everything_stored` has them."""
        texts = [value for value in vars(self).values() if isinstance(value, str)]
        return [text.lower() for text in [*self.name.split(), *texts]]


ZEBEDEE = Someone(
    *("Zebedee Quillfeather", "zq@erased.example", "+44 7700 900417", "17 Marrowgate Lane"),
    *("88 Thistlewick Road", "Oxmoorland", "ZE2 9XW", "KITE55ZQ771GB", "xylophonic", 7001),
)
# Their address ends in the first one's, so a careless search takes both.
PHILIPPA = Someone(
    *("Philippa Dunstable", "p.zq@erased.example", "+44 7700 900962", "4 Harrowdene Street"),
    *("23 Pembury Avenue", "Westerleigh", "PL2 4JX", "KITE66PD882GB", "marzipanned", 8001),
)


def fill(*people):
    """Returns the manager."""
    manager, store = hire("manager", MANAGER), connect("shopify")
    _set_up(manager)
    store.stale_products.create(reference="1")
    for person in people or (ZEBEDEE, PHILIPPA):
        _order(person, store, manager)
        _write(person)
        _teach(person, _chat(person, manager), manager)
        Trying(manager, person.email).say(f"Where is order {person.order}?")
    topics.refresh()
    draft = tickets.Article.objects.create(title="Kites", published=False)
    agent.ArticleDraft.objects.create(topic=agent.Topic.objects.first(), article=draft, due_at=None)
    summaries.refresh()
    return manager


def tables():
    every = apps.get_models(include_auto_created=True)
    return [table for table in every if not table._meta.proxy]


def everything_stored():
    """Each table's rows as text, read with no model's help."""
    found = {}
    with connection.cursor() as cursor:
        for name in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{name}"')
            found[name] = {" | ".join(map(_text, row)).lower() for row in cursor.fetchall()}
    return found


def _text(value):
    if isinstance(value, bytes | memoryview):
        return bytes(value).decode(errors="replace")
    return str(value)


def _set_up(manager):
    load_demo_articles()
    tickets.Website.objects.create(address="https://shop.example/faq", due_at=None)
    manager.user_permissions.add(Permission.objects.get(codename="view_order"))
    desk = tickets.DeskSettings.objects.create()
    desk.hours.create(weekday=0, opens="09:00", closes="17:30")
    desk.holidays.create(day="2027-12-25")
    for table in (orders.ShopPolicy, tickets.TicketSettings, tickets.WidgetSettings):
        table.objects.create()
    orders.SiteSettings.objects.create(pk=1, currency="GBP", smtp_password="hunter2")
    tickets.TicketRule.objects.create(name="Tag", add_tag=tickets.Tag.objects.create(name="new"))
    tickets.SavedReply.objects.create(title="Thanks", text="Cảm ơn, 谢谢 🙂")
    tickets.Presence.objects.create(page="ticket 1", staff=manager, seen_at=NOW)
    agent.Instructions.objects.create(text="Be brief.", author=manager)
    agent.ModelPrice.objects.create(model="small", input="0.1234", output="2")
    agent.Setup.objects.create(pk=1, skipped=["mail"])
    agent.DemoHistory.objects.create(is_whole=True)
    kite = {"sku": "K-1", "options": {"Size": "L", "Colour": "Écru"}, "price": "19.99", "stock": 0}
    save_products([ProductRecord(name="Box Kite", currency="GBP", variants=[kite])])
    orders.McpServer.objects.create(url="https://billing.example/mcp", token="a token")
    orders.Outage.report("EasyPost", "It did not answer.")
    request = {"url": "http://127.0.0.1:9/never-called", "headers": {"X-Key": "a key for points"}}
    points = {"name": "count_points", "description": "Counts loyalty points.", "request": request}
    versions.publish(versions.save_draft(Action.model_validate(points), manager))
    versions.save_draft(Action.model_validate(points | {"title": "My points"}), manager)


def _order(person, store, manager):
    address = {"name": person.name, "city": person.city, "country": "GB"}
    known = {
        "customer": {"email": person.email, "name": person.name, "phone": person.phone},
        "shipping_address": address | {"line1": person.street, "postal_code": person.postcode},
        "items": [{"name": "Kite", "unit_price": "19.99"}],
        "placed_at": NOW - timedelta(days=20),
        **{"total": "19.99", "currency": "GBP"},
    }
    scan = {"at": NOW - timedelta(days=15), "status": "in_transit", "location": person.city}
    parcel = {"tracking_number": person.parcel, "status": "in_transit", "events": [scan]}
    refund = {"at": NOW, "amount": "2.50"}
    add_order(str(person.order), status="shipped", shipments=[parcel], refunds=[refund], **known)
    add_order(str(person.order + 1), status="processing", **known)
    arrived = {"status": "delivered", "events": [{"at": NOW, "status": "delivered"}]}
    add_order(str(person.order + 3), status="delivered", shipments=[arrived], **known)
    orders.Watch.objects.create(key=person.parcel, tracker_id=f"trk_{person.order}")

    post(store, "orders/create", shopify_order(person))
    webhooks.process_due()
    post(store, "orders/updated", shopify_order(person) | {"note": person.word})  # it waits
    rows = f"number,email,name\n{person.order},{person.email},{person.name}\n"
    upload = uploads.receive(SimpleUploadedFile("orders.csv", rows.encode()), manager, "orders")
    upload.problems = [f"line 2: {person.phone!r} is no date"]
    upload.save()
    record(manager, orders.Customer.objects.get(email=person.email), "Changed name.")


def shopify_order(person):
    parcel = {"id": person.order, "status": "success", "updated_at": NOW.isoformat()}
    return {
        **{"id": person.order, "name": f"#{person.order + 2}", "email": person.email},
        **{"updated_at": timezone.now().isoformat(), "currency": "GBP", "total_price": "40.00"},
        "shipping_address": {"name": person.name, "address1": person.street},
        "line_items": [{"name": "Mug", "quantity": 2, "price": "20.00"}],
        "fulfillments": [parcel | {"tracking_numbers": [f"{person.parcel}2"]}],
    }


def _write(person):
    sender = f"{person.name} <{person.email}>"
    mail.write(f"Where is order {person.order}?\n\n{person.name}", person.word, sender)
    mail.write(f"I am away, {person.word}.", "Away", sender, Auto_Submitted="auto-replied")
    mail.write(f"No such user: {person.email}", "Undelivered", "mailer-daemon@mail.example")


def _chat(person, manager):
    """Returns a run that a model answered, with the earlier turns in its memory."""
    visit, photo = Visit(person.email), BytesIO()
    visit.send(f"Order {person.order} hasn't arrived")
    work_off()
    Image.new("RGB", (8, 8)).save(photo, "PNG")
    visit.post("/chat/upload", {"photo": SimpleUploadedFile("dent.png", photo.getvalue())})
    visit.post("/chat/rate", {"rating": "bad", "comment": f"Most {person.word}"})
    conversation = tickets.Photo.objects.latest("message_id").message.conversation
    actions.add_note(conversation, manager, f"Rang {person.phone}: {person.word}")
    actions.reply(conversation, manager, f"Sorry, {person.name}.")
    label = f"%PDF-1.4 {person.street} %%EOF".encode()
    conversation.messages.last().attachments.create(
        name=f"{person.name}.pdf", content_type="application/pdf", size=len(label), content=label
    )
    ticket = conversation.tickets.first()
    ticketing.note(ticket, manager, "commented", text=f"Lives in {person.city}")
    ticketing.await_staff(ticket, manager)
    ticketing.change(ticket, manager, status="waiting")

    moving = Chat(person.email)
    moving.say(f"Change the address of order {person.order + 1}")
    moving.say(f"Street and number: {person.new_street}")  # the form and its answer are stored
    moving.say(f"City: {person.city}\nPostcode: {person.postcode}")
    moving.say("yes")
    change = orders.OrderChange.objects.get(origin=moving.id)
    change.write_backs.create(due_at=None)
    orders.StoreRefund.objects.create(change=change, amount=1, issued_by=manager, due_at=None)
    ticket.claims.add(change)
    swapping = Chat(person.email)
    swapping.say(f"I want to exchange order {person.order + 3}")
    swapping.say(f"Reason: too {person.word}")
    swapping.say(f"Wanted instead: one that says {person.name}")
    assert person.name in orders.OrderChange.objects.get(origin=swapping.id).wanted

    Chat("").say(f"Where is order {person.order}? My postcode is {person.postcode}")
    Chat("").say(f"Where is order 99999? My email is {person.email.upper()}")
    coded, leaving = Chat(""), Chat("")
    coded.say(f"Cancel order {person.order + 1}. My phone is {person.phone}")
    leaving.say(f"I want to talk to a person, {person.word}")
    leaving.say("Talk to a person")
    leaving.say(person.email)
    Chat(person.email).say("What is your return policy?")
    Chat(person.email).say(f"Do you offer {person.word} engraving?")
    events.consume()
    work_off()

    model = ScriptedModel()
    model.script(call("get_order", order_id=str(person.order)), f"Indeed {person.word}.")
    live = {"OPENAI_BASE_URL": model.url, "DESKHAND_PROTOCOL": "tools", "DESKHAND_PLAYBOOKS": False}
    with override_settings(**live):
        run = moving.say(f"Is order {person.order} {person.word}?")
        _assist(person, model, conversation, ticket, manager)
    model.close()
    orders.Event.objects.create(kind="customer_replied", subject=str(ticket.pk))
    return agent.Run.objects.get(pk=run["id"])


def _assist(person, model, conversation, ticket, manager):
    for subject in (Subject(conversation), Subject.of_ticket(ticket)):
        model.script(f"Sorry, {person.name}.")
        runner.work(suggesting.start(subject, manager, "").pk)
    written = {"conversation": conversation, "text": f"Most {person.word}", "due_at": None}
    ticket.summaries.create(sequence=0, **written)
    tickets.Translation.objects.create(staff=manager, original=person.name, **written)


def _teach(person, run, manager):
    verdict = verdicts.give(run, manager, grade="bad", corrected_answer=f"It is {person.word}.")
    verdicts.add_example(run, manager, f"is it {person.word}", "order_status")
    verdicts.start_article(verdict, manager)
    case = save_case(run, manager, was_wrong=True, corrected_answer=verdict.corrected_answer)
    replay = agent.Replay.objects.create(started_by=manager, due_at=None)
    replay.plays.create(case=case, passed=False, result=case.answers[0])
    runner.work(questions.ask(manager, f"What has {person.name} bought?").pk)
    logged_in(manager)
