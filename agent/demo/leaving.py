"""Keeps the demo's invented data from real customers once its database serves a real shop."""

from decimal import Decimal

from django.db import transaction

from agent.demo.catalogue import POLICY, TAG, demo_products
from agent.demo.setup import HOURS, WHERE_IT_IS, has_demo_return_terms, own_products
from agent.demo.shop import demo_articles, set_order_prefix
from agent.demo.skills import remove_demo_skills
from agent.languages import codes
from orders.catalogue.index import index_product
from orders.models import Product, ShopPolicy
from tickets.models import Article, DeskSettings, SavedReply


@transaction.atomic
def leave_demo() -> None:
    """Deletes what is as the demo made it. What staff have edited is withdrawn, and is theirs."""
    remove_demo_skills()
    _withdraw_products()
    _withdraw_articles()
    _clear_return_terms()
    _clear_opening_hours()
    set_order_prefix(is_set=True)


def _withdraw_products() -> None:
    as_made = [
        (p["name"], p["description"], {(v["sku"], Decimal(v["price"])) for v in p["variants"]})
        for p in demo_products()
    ]
    for product in Product.objects.exclude(pk__in=own_products()).filter(store=None):
        variants = set(product.variants.values_list("sku", "price"))
        if (product.name, product.description, variants) in as_made:
            product.delete()
        else:
            product.is_for_sale, product.tags = False, [tag for tag in product.tags if tag != TAG]
            product.save()
            index_product(product)


def _withdraw_articles() -> None:
    if stored := list(Article.objects.filter(is_demo=True)):
        as_made = {(each.title, each.body) for code in codes() for each in demo_articles(code)}
        for article in stored:
            if (article.title, article.body) in as_made:
                article.delete()
            else:
                article.is_demo = article.published = False
                article.save()


def _clear_return_terms() -> None:
    """The fee and the bonus stay if staff have replaced both texts, since they saw them then."""
    if (policy := ShopPolicy.objects.first()) and has_demo_return_terms(policy):
        blank = ShopPolicy()
        for name, invented in POLICY.items():
            if getattr(policy, name) == invented:
                setattr(policy, name, getattr(blank, name))
        policy.save()


def _clear_opening_hours() -> None:
    """The demo's saved reply came with them and goes now, so a shop may choose the same hours."""
    deleted, _ = SavedReply.objects.filter(title__startswith="Demo:", text=WHERE_IT_IS).delete()
    if deleted and (desk := DeskSettings.objects.first()):
        hours = desk.hours.order_by("weekday")
        if list(hours.values("weekday", "opens", "closes")) == HOURS:
            hours.delete()
