import socket
from datetime import timedelta

import time_machine
from django.utils import timezone

from tickets.mail import outbox
from tickets.models import Mail


def test_mail_waits_out_a_server_that_is_down_and_goes_once(db, settings, mailoutbox):
    working = settings.EMAIL_BACKEND
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    outbox.queue("sam@example.com", "Order\n1", "Hello")
    with socket.socket() as not_listening:  # held, so that no other test's server takes the port
        not_listening.bind(("127.0.0.1", 0))
        settings.EMAIL_HOST, settings.EMAIL_PORT = not_listening.getsockname()
        outbox.deliver_due()
    assert "refused" in Mail.objects.get().error

    settings.EMAIL_BACKEND = working
    outbox.deliver_due()
    assert not mailoutbox
    with time_machine.travel(timezone.now() + timedelta(minutes=2)):
        outbox.deliver_due()
        outbox.deliver_due()
    assert [(mail.subject, mail.body) for mail in mailoutbox] == [("Order 1", "Hello")]
