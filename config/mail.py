import sys
from typing import Any

from django.core.mail import EmailMessage
from django.core.mail.backends import console


class ConsoleBackend(console.EmailBackend):
    """Prints mail readably, and to standard error, since a command's output may be JSON."""

    def __init__(self, **options: Any) -> None:
        super().__init__(stream=sys.stderr, **options)

    def write_message(self, message: EmailMessage) -> None:
        head = f"To: {', '.join(message.to)}\nSubject: {message.subject}"
        self.stream.write(
            f"--- Mail (set EMAIL_URL to send it) ---\n{head}\n\n{message.body}\n---\n"
        )
