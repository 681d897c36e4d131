import pytest

from config.lib.querysets import in_batches
from orders.models import Order

pytestmark = [pytest.mark.both_databases, pytest.mark.usefixtures("shop")]


@pytest.mark.parametrize("size", [1, 3, 1000])
def test_batches_hold_each_matching_row_once(size):
    shipped = Order.objects.filter(status="shipped").values_list("number")
    assert list(in_batches(shipped, size)) == list(shipped.order_by("pk")) != []
