from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission
from django.urls import reverse

from orders.models import Order, Outage, Store
from orders.stores import connection, platform
from tests.orders.stores.acting import shopify_only, sync, woocommerce_only
from tests.support.staff import hire, logged_in

ADD = "/admin/orders/store/add/"
FORM = {"name": "Main", "platform": "shopify", "address": "demo.myshopify.com/", "key": "id"}
SECRETS = {"new_secret": "hush-one", "new_webhook_secret": "hush-two"}


def page(store, view="change"):
    return reverse(f"admin:orders_store_{view}", args=[store.pk])


def button(store, name):
    return reverse("admin:orders_store_press", args=[store.pk, name])


def test_secrets_go_in_and_never_come_out(admin_client):
    pages = [admin_client.post(ADD, FORM | SECRETS | {"name": ""}).text]
    pages += [admin_client.post(ADD, FORM | SECRETS, follow=True).text]
    store = Store.objects.get()
    assert connection.webhook_url(store) in pages[1]
    assert "Dev Dashboard" in pages[0]
    assert "orders/create, orders/updated" in pages[1]
    assert (store.address, store.writes_back) == ("https://demo.myshopify.com", False)
    pages += [admin_client.post(page(store), FORM | {"name": "Renamed"}, follow=True).text]
    assert Store.objects.values_list("secret", "webhook_secret").get() == ("hush-one", "hush-two")
    assert "hush" not in str([pages, list(LogEntry.objects.values())])


def test_no_list_can_be_filtered_by_what_it_hides(admin_client):
    lists = ["orders/store/?secret", "orders/store/?token", "orders/storeupdate/?body"]
    for start in [*lists, "tickets/mail/?body"]:
        assert admin_client.get(f"/admin/{start}__startswith=h").status_code == 400


def test_a_saved_secret_is_not_sent_to_a_new_address(admin_client):
    admin_client.post(ADD, FORM | SECRETS)
    answer = admin_client.post(page(Store.objects.get()), FORM | {"address": "other.example"})
    assert "A new address needs it again" in answer.text


def test_the_form_names_what_is_wrong(admin_client):
    for fields, error in [
        ({"address": "http://shop.example"}, "must start with https"),
        ({"address": "https://a:b@shop.example"}, "with no login"),
        ({"address": "my shop"}, "Write the address as"),
        ({"new_secret": "“hush”"}, "Copy it again"),
        ({"key": "", "new_secret": "", "writes_back": "on"}, "write-back both need it"),
    ]:
        assert error in admin_client.post(ADD, FORM | SECRETS | fields).text
    assert not Store.objects.exists()


@shopify_only
def test_only_those_who_may_change_a_store_press_its_buttons(store, admin_client):
    assert "last 60 days" in admin_client.post(button(store, "test"), follow=True).text
    user = hire("support")
    support = logged_in(user)
    assert support.get(page(store)).status_code == 403
    user.user_permissions.add(Permission.objects.get(codename="view_store"))
    seen = support.get(page(store)).text
    assert "Webhook address" in seen
    assert store.secret not in seen
    assert {support.post(button(store, name)).status_code for name in ("test", "sync")} == {403}


def test_the_test_names_each_fault(fake, store):
    def result():
        worked, text = connection.test(store)
        assert not worked
        return text

    for fault, named in {
        "html": "is not JSON" if fake.platform == "woocommerce" else "No Shopify store",
        "other json": "WooCommerce API" if fake.platform == "woocommerce" else "No Shopify store",
        "redirect": "redirects to https://www.shop.example/. ",
        "missing": "is at this address",
        "broken": "status 503",
    }.items():
        fake.faults.append(fault)
        assert named in result()
    store.writes_back, fake.may_write = True, False
    assert "write" in result()
    store.secret = "mistyped"
    assert "or secret" in result()
    assert "mistyped" not in result()
    fake.stop()
    assert "Cannot connect: nothing answers at this address" in result()


def test_the_test_names_a_timeout(fake, store, monkeypatch):
    monkeypatch.setattr(platform, "SECONDS", 0.2)
    fake.faults.append("slow")
    assert connection.test(store)[1].endswith("within 0.2 s.")


@woocommerce_only
def test_deleting_a_store_keeps_its_orders_and_ends_its_faults(fake, store, admin_client):
    fake.add(1)
    fake.add(2, total="1e20")
    sync()
    fake.faults.append("broken")
    sync()
    assert "status 503" in admin_client.get(page(store)).text
    assert "Its orders stay" in admin_client.get(page(store, "delete")).text
    admin_client.post(page(store, "delete"), {"post": "yes"})
    assert (Order.objects.get().store, Outage.objects.count()) == (None, 0)
