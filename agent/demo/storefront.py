"""The demo's storefront, and its sign-in as an invented customer."""

from dataclasses import dataclass
from datetime import timedelta

import jwt
from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from agent.channels.widget import pages
from agent.channels.widget.sessions import demo_secret
from agent.deciders.model.client import configured_model
from agent.demo import skills
from agent.demo.catalogue import TO_TRY
from agent.demo.shop import CUSTOMERS, PRICES
from orders.models import Customer

ON_SHOW = ["Desk lamp", "Ceramic mug", "Wall clock", "Reading chair"]
POLICY = "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"


@dataclass(frozen=True)
class SignIn:
    customers: list[Customer]
    customer: Customer | None
    login: str


def demo_sign_in(request: HttpRequest) -> SignIn:
    """Signs a visitor in without proof, and therefore only as one of the demo's customers."""
    emails = [f"{who}@demo.example" for who in CUSTOMERS]  # not the many in the demo's history
    customers = list(Customer.objects.filter(is_demo=True, email__in=emails).order_by("name"))
    customer = next((each for each in customers if each.email == request.GET.get("as")), None)
    if customer is None:
        return SignIn(customers, None, "")
    claims = {"email": customer.email, "exp": timezone.now() + timedelta(hours=12)}
    return SignIn(customers, customer, jwt.encode(claims, demo_secret(), "HS256"))


@require_safe
@never_cache
def storefront(request: HttpRequest) -> HttpResponse:
    if not settings.DESKHAND_DEMO:
        return redirect("chat:page")
    products = {name: PRICES[name] for name in ON_SHOW}
    to_try = {"blake": TO_TRY, "emery": skills.TO_TRY}
    context = {"demo": demo_sign_in(request), "products": products, "to_try": to_try}
    response = render(request, "storefront/page.html", context)
    response["Content-Security-Policy"] = POLICY
    return response


def chat_page(request: HttpRequest) -> HttpResponseBase:
    """Show the chat page. In the demo it also has the sign-in bar and the trace."""
    if not settings.DESKHAND_DEMO:
        return pages.page(request)
    demo = demo_sign_in(request)
    return pages.page(request, "storefront/chat.html", demo=demo, model=configured_model())
