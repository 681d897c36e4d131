"""The checklist's steps. Each reads its state from the database, and makes no network call."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from django.db.models import QuerySet

from agent.core.steps import Outcome
from agent.demo.setup import has_demo_return_terms, own_orders, own_products
from agent.models import Run, Trial
from agent.setup.connections import status
from orders.models import Order, OrderImport, Outage, Product, ShopPolicy, Store
from orders.models.imports import Holds
from tickets.models import Article, Website, WidgetSettings

State = Literal["todo", "working", "failing", "done", "skipped"]
COUNTED = 1000  # no more rows than this are read for a count


@dataclass(frozen=True)
class Finding:
    state: State
    text: str
    link: tuple[str, str, int] | None = None  # the words, URL name and row of the page to mend


@dataclass(frozen=True)
class Step:
    name: str
    title: str
    test: Callable[[], Finding]
    pages: dict[str, str]  # each link's words, and its URL name
    is_optional: bool = False


def basics() -> Finding:
    return _of_connection(status.basics())


def orders() -> Finding:
    stores = list(Store.objects.select_related("sync"))
    sources = {name: store for store in stores for name in (store.api_source, store.orders_source)}
    if fault := _store_fault(sources):
        return fault
    if count := _count(own_orders(), "order"):
        return Finding("done", f"Deskhand has {count}.")
    if any(store.has_credentials and not store.synced_at for store in stores):
        return Finding("working", "Your store's orders are being read.")
    if upload := _last_upload(Holds.ORDERS):
        return upload
    if stores:
        link = ("Open the store", "admin:orders_store_change", stores[0].pk)
        cause = "has sent no orders yet" if stores[0].has_credentials else "has no credentials"
        return Finding("todo", f"{stores[0]} {cause}.", link)
    return Finding(
        "todo",
        "Deskhand has none of your orders yet. A connected store keeps them up to date, and a "
        "file is the quickest start.",
    )


def products() -> Finding:
    stores = list(Store.objects.select_related("product_sync"))
    if fault := _store_fault({store.products_source: store for store in stores}):
        return fault
    if count := _count(own_products().filter(is_for_sale=True), "product"):
        return Finding("done", f"Deskhand has {count} for sale.")
    if any(store.has_credentials and not store.product_sync.ended_at for store in stores):
        return Finding("working", "Your store's products are being read.")
    return _last_upload(Holds.PRODUCTS) or Finding(
        "todo",
        "With your products, the agent answers on price, size and stock. A connected store "
        "brings them too.",
    )


def articles() -> Finding:
    websites = list(Website.objects.defer("pages", "report").order_by("-pk"))
    problems = (f"{each}: {each.error}" for each in websites if each.error and not each.is_busy)
    problem = next(problems, "")
    if published := Article.objects.filter(published=True, is_demo=False).count():
        text = f"The agent answers from {_plural(published, 'article')}."
        return Finding("done", f"{text} {problem}".strip())
    if any(each.is_busy for each in websites):
        return Finding("working", "Your website is being read.")
    if problem:
        return Finding("failing", problem)
    return Finding(
        "todo",
        "The agent answers general questions only from your articles, and none is published. "
        "Start with your shipping and returns pages.",
    )


def model() -> Finding:
    return _of_connection(status.model())


def mail() -> Finding:
    """Sending is needed. A mailbox is not, but one that is set must work."""
    sending, receiving = status.sending(), status.receiving()
    states = {_of_connection(each).state for each in (sending, receiving) if each.is_set}
    state: State = "done" if sending.is_set and states == {"done"} else "todo"
    return Finding("failing" if "failing" in states else state, f"{sending.text} {receiving.text}")


def returns() -> Finding:
    policy = ShopPolicy.current()
    if not policy.return_statuses:
        return Finding("done", "Your shop policy allows no returns.")
    if has_demo_return_terms(policy):
        return Finding(
            "todo",
            "The return instructions or the returns portal are still the demo's invented ones. "
            "Replace them with your own.",
        )
    window = f"Customers may return goods for {_plural(policy.return_window_days, 'day')}"
    if not policy.explains_returns:
        return Finding(
            "todo",
            f"{window}, but the agent cannot tell them how. Check the days, and fill in "
            "“Return instructions” or a returns portal.",
        )
    fee = " No return fee is set, so no refund amount is promised." * (policy.return_fee is None)
    return Finding("done", f"{window}, and are told how.{fee}")


def widget() -> Finding:
    row = WidgetSettings.current()
    if not row.origins:
        return Finding("todo", "Give your storefront's address, and paste one tag into its pages.")
    if row.is_loaded:
        return Finding("done", f"The widget has been loaded on {row.loaded_on}.")
    if row.refused_on and row.refused_on not in row.origins:
        return Finding(
            "failing",
            f"The tag was loaded on {row.refused_on}, which is not an allowed address, so the "
            "chat stays hidden there. If that is your storefront, add it.",
        )
    return Finding(
        "todo",
        f"The widget has not been loaded on {' or '.join(row.origins)} yet. Paste the tag, and "
        "then open your storefront.",
    )


def trial() -> Finding:
    tried = Trial.objects.filter(sequence__gt=0, done_at__isnull=False)
    answered = Run.objects.filter(outcome=Outcome.ANSWERED, conversation__is_demo=False)
    if tried.exists() or answered.exists():
        return Finding("done", "The agent has replied to a message.")
    return Finding(
        "todo",
        "Ask about an order and about your policy, as any of your customers. Nothing is sent or "
        "changed.",
    )


def _pages(**links: str) -> dict[str, str]:
    return {words: f"admin:{page}_changelist" for page, words in links.items()}


STEPS = [
    Step(
        "basics",
        "Shop name, time zone and currency",
        basics,
        _pages(agent_shopbasics="Open shop basics"),
    ),
    Step(
        "orders",
        "Orders",
        orders,
        _pages(orders_orderimport="Upload an order file")
        | {"Connect a store": "admin:orders_store_add"},
    ),
    Step(
        "products",
        "Products",
        products,
        _pages(orders_productimport="Upload a product file"),
        is_optional=True,
    ),
    Step(
        "articles",
        "Help articles",
        articles,
        _pages(tickets_website="Import from your website or files")
        | {"Write an article": "admin:tickets_article_add"},
    ),
    Step("model", "Model", model, _pages(agent_modelsettings="Set the model"), is_optional=True),
    Step("mail", "Mail", mail, _pages(agent_mailsettings="Set up mail"), is_optional=True),
    Step("returns", "Return terms", returns, _pages(orders_shoppolicy="Open the shop policy")),
    Step("widget", "Chat on your storefront", widget, {"Get the tag": "admin:agent_setup_widget"}),
    Step("trial", "Try it", trial, _pages(agent_trial="Chat as a customer")),
]


def _of_connection(found: status.Status) -> Finding:
    states: dict[str, State] = {"works": "done", "failing": "failing"}
    return Finding(states.get(found.state, "todo"), found.text)


def _store_fault(stores: dict[str, Store]) -> Finding | None:
    """Return the first outage of these sources, each of which belongs to a store."""
    if (outage := Outage.objects.filter(source__in=stores).first()) is None:
        return None
    store = stores[outage.source]
    link = ("Open the store", "admin:orders_store_change", store.pk)
    return Finding("failing", f"{store}: {outage.cause}", link)


def _last_upload(holds: Holds) -> Finding | None:
    upload = OrderImport.objects.filter(holds=holds).first()
    if upload is None or upload.done_at or not (upload.file or upload.attempts):
        return None
    link = ("Open the import", upload.page, upload.pk)
    if upload.due_at:
        return Finding("working", f"{upload} is being imported.", link)
    if upload.is_draft and not upload.problems:
        return Finding("todo", f"{upload} is uploaded. Check its columns, and press Import.", link)
    return Finding("failing", f"{upload} could not be imported.", link)


def _count(rows: QuerySet[Order] | QuerySet[Product], noun: str) -> str:
    """Return words such as "12 orders", or nothing if there are none."""
    count = rows.values("pk")[: COUNTED + 1].count()
    if count > COUNTED:
        return f"more than {_plural(COUNTED, noun)}"
    return _plural(count, noun) if count else ""


def _plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
