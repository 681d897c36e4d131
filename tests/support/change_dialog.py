"""Fills in the dialog in which staff change an order, as a browser would."""

from html.parser import HTMLParser

from orders.models import Order
from tests.support.staff import inbox_url


class Fields(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.values, self.select = {}, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "input" and (given.get("type") != "checkbox" or "checked" in given):
            self.values[given["name"]] = given.get("value", "on" * ("checked" in given))
        elif tag == "select":
            self.select = given["name"]
        elif tag == "option" and ("selected" in given or self.select not in self.values):
            self.values[self.select] = given["value"]


class Dialog:
    """`page` is a conversation or a ticket."""

    def __init__(self, desk, page, kind, number="900"):
        order = Order.objects.get(number=number)
        self.url = f"{inbox_url('change_order', order.pk, kind)}?{page._meta.model_name}={page.pk}"
        self.desk, self.shown = desk, desk.get(self.url)

    @property
    def text(self):
        return self.shown.text

    def post(self, step, **typed):
        """Leaves the dialog as it was, as the first click of a double click does."""
        typed = {name.replace("__", "-"): value for name, value in typed.items()}
        return self.desk.post(self.url, {**Fields(self.text).values, **typed, "step": step})

    def press(self, step, **typed):
        """Returns the next step's text. `quantity__0` is the first item's quantity."""
        self.shown = self.post(step, **typed)
        return self.text
