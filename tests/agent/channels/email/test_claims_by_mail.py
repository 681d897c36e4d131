"""A claim by mail: its remedy is chosen in a reply, and its photo comes as an attachment."""

from agent.channels.terminal import ingest
from orders.models import OrderChange
from tests.support.catalogue import CAP, delivered
from tests.support.mail import compose, write
from tickets.inbox.change_panel import Panel


def test_a_reply_chooses_the_remedy_and_an_attached_photo_counts(mailoutbox):
    delivered(CAP)
    write("The cap from order 900 arrived damaged", "My order")
    write("Report a problem with an item", "Re: My order", answering=mailoutbox[-1])
    write("It arrived damaged", "Re: My order", answering=mailoutbox[-1])
    assert "send a photo" in mailoutbox[-1].body
    write("A refund", "Re: My order", answering=mailoutbox[-1])
    claim = OrderChange.objects.get()
    assert (claim.resolution, "photo" in Panel(claim, "").warning) == ("refund", True)
    mail = compose("", "Re: My order", answering=mailoutbox[-1])
    mail.add_attachment(b"0" * 100_000, maintype="image", subtype="jpeg", filename="CAP.JPG")
    ingest(mail.as_bytes())
    assert Panel(claim, "").warning == ""
