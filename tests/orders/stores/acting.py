"""Short ways to run the background work without waiting for it to fall due."""

import pytest
from django.utils import timezone

from orders.models import StoreSync
from orders.stores.sync import sync_orders

shopify_only = pytest.mark.parametrize("fake", ["shopify"], indirect=True)
woocommerce_only = pytest.mark.parametrize("fake", ["woocommerce"], indirect=True)


def sync():
    StoreSync.objects.filter(attempts=0).update(due_at=timezone.now())
    sync_orders()


def make_due(model):
    model.objects.exclude(due_at=None).update(due_at=timezone.now())
