from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from orders.models import Store
from orders.stores import inbox


@csrf_exempt
@require_POST
def webhook(request: HttpRequest, webhook_id: UUID) -> HttpResponse:
    store = get_object_or_404(Store, webhook_id=webhook_id)
    if not inbox.receive(store, request.headers, request.body):
        return HttpResponse("The signature does not match.", status=401, content_type="text/plain")
    return HttpResponse("ok", content_type="text/plain")


# With a slash too: WooCommerce counts a redirect as delivered, and does not follow it.
urlpatterns = [
    path("<uuid:webhook_id>", webhook, name="store_webhook"),
    path("<uuid:webhook_id>/", webhook),
]
