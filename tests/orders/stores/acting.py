"""Short ways to run the background work without waiting for it to fall due."""

import pytest
from django.utils import timezone

from orders.models import Store
from orders.stores import tasks

shopify_only = pytest.mark.parametrize("fake", ["shopify"], indirect=True)
woocommerce_only = pytest.mark.parametrize("fake", ["woocommerce"], indirect=True)


def sync():
    Store.objects.update(sync_due_at=timezone.now())
    tasks.sync_stores()


def make_due(errands):
    errands.objects.exclude(due_at=None).update(due_at=timezone.now())
