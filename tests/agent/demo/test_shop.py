from agent.demo.shop import load_demo_shop
from orders.models import Order, Shipment
from orders.statuses import OrderStatus, ShipmentStatus
from tests.support.shop import NOW, add_order


def test_the_demo_shop_covers_every_status_and_a_split_shipment(shop):
    assert {order.status for order in Order.objects.all()} == set(OrderStatus) - {
        OrderStatus.UNKNOWN
    }
    assert {shipment.status for shipment in Shipment.objects.all()} == set(ShipmentStatus)
    assert Order.objects.get(number="127").shipments.count() == 2


def test_the_demo_never_overwrites_a_real_order(db):
    add_order("123", "real@example.com")
    load_demo_shop(NOW)
    assert Order.objects.get(number="123").customer.email == "real@example.com"
