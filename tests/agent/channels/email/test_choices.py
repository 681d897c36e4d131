"""By mail, buttons are numbered choices and a form is labelled lines."""

import re

import pytest

from orders.models import Order, OrderChange
from tests.support.mail import write
from tests.support.shop import add_order
from tickets.mail.body_text import gist
from tickets.models import Ticket

LETTERS = {
    "bare": "{text}",
    "formal": "Dear Shop,\n\n{text}\n\nKind regards,\nAlex Demo\n400 Market Street\n"
    "Phone: 503 555 0129\n\nOn Thu, 20 May 2027 at 15:00, <help@shop.example> wrote:\n{quoted}",
    "Outlook": "Hi\n{text}\n\nSent from my iPhone\n\n-----Original Message-----\n{original}",
}
STREET = "The Old Biscuit Factory, 100 North Drummond Boulevard"


@pytest.fixture(params=LETTERS)
def reply(request, mailoutbox):
    """Answers our last mail, and returns our answer to that."""

    def replied(text):
        original = mailoutbox[-1].body
        quoted = re.sub("(?m)^", "> ", original)
        letter = LETTERS[request.param].format(text=text, original=original, quoted=quoted)
        write(letter, sender="Alex Demo <alex@demo.example>", answering=mailoutbox[-1])
        return mailoutbox[-1].body

    return replied


def number_of(label, body):
    return re.search(rf"(?m)^(\d)\. {label}", body)[1]


def test_numbers_choose_the_order_the_item_and_the_reason(reply, mailoutbox):
    add_order("700", status="processing")
    write("Cancel my order")
    assert "Shall I cancel order 125?" in reply(number_of("125", mailoutbox[-1].body))

    write("I want to return an item from order 126")
    asked = reply(number_of("Wall clock", mailoutbox[-1].body))
    assert "1 × Wall clock" in reply(number_of("I changed my mind", asked))
    assert OrderChange.objects.get(kind="return").reason == "I changed my mind"


def test_the_address_lines_are_copied_and_filled_in(reply, client, mailoutbox):
    write("Change the address of order 125")
    lines = re.search(r"(?s)Recipient: .*Country: United States", mailoutbox[-1].body)[0]
    for old, new in {"12 Example Street": STREET, "Portland": "Eugene", "97201": "97401"}.items():
        lines = lines.replace(old, new)
    client.post(re.search(r"/email/confirm/\S+", reply(lines))[0], {"answer": "yes"})
    order = Order.objects.get(number="125")
    assert order.address_line == f"Alex Demo, {STREET}, Eugene, OR, 97401, US"


def test_a_value_that_the_mail_program_wrapped_stays_whole(reply):
    write("I want to change the items in order 125")
    reply("What to change: please swap the glass teapot for a second ceramic mug\nin dark blue")
    assert Ticket.objects.get().issue.endswith("second ceramic mug in dark blue")


@pytest.mark.parametrize(
    "letter",
    [
        "Hola,\n\n2\n\nUn saludo,\nAlex",
        "Guten Tag,\n2\nMit freundlichen Grüßen\nAlex Demo",
        "Bonjour,\n\n2\n\nCordialement,\nAlex",
        "Bom dia,\n\n2\n\nObrigada,\nAlex",
        "2\n\nAlex Demo\nBuyer, Heron Ltd\n400 Market Street",
    ],
)
def test_a_number_is_found_between_other_greetings_and_signatures(letter):
    assert gist(letter, "Alex Demo") == "2"
