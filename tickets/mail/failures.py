"""Says in plain words why a mail was not sent, and whether trying again can help."""

import smtplib
from dataclasses import dataclass

from anymail.exceptions import AnymailAPIError, AnymailInvalidAddress, AnymailRecipientsRefused
from django.core.exceptions import ImproperlyConfigured

from tickets.mail.microsoft import SignInError

# A 5xx answer to a recipient that is about our own account or set-up, and not about them.
OUR_FAULT = ("relay", "auth", "quota exceeded for sender", "not verified")


@dataclass(frozen=True)
class Failure:
    text: str
    is_final: bool = False
    is_outage: bool = True  # other mail will fail too


def explain(error: Exception) -> Failure:
    match error:
        case smtplib.SMTPRecipientsRefused():
            address, (code, answer) = next(iter(error.recipients.items()))
            text = f"The mail server refused the address {address}. {_said(code, answer)}"
            is_ours = any(word in _said(code, answer).lower() for word in OUR_FAULT)
            return Failure(text, is_final=code >= 500 and not is_ours, is_outage=is_ours)
        case smtplib.SMTPAuthenticationError():
            said = _said(error.smtp_code, error.smtp_error)
            return Failure(f"The mail server refused our sign-in. {said}")
        case smtplib.SMTPResponseException():
            said = _said(error.smtp_code, error.smtp_error)
            return Failure(f"The mail server refused the mail. {said}")
        case AnymailRecipientsRefused():
            text = "The mail provider refused the address. It may have bounced before."
            return Failure(text, is_final=True, is_outage=False)
        case AnymailAPIError(status_code=int(status)):
            said = _said(status, getattr(error.response, "text", ""))
            return Failure(f"The mail provider refused the mail. {said}")
        case SignInError() | ImproperlyConfigured():
            return Failure(str(error))
        case AnymailAPIError():
            return Failure(f"The request to the mail provider failed. {error}")
        case OSError():
            cause = error.strerror or str(error) or "no answer"
            return Failure(f"The connection to the mail server failed: {cause.rstrip('.')}.")
        case AnymailInvalidAddress() | ValueError():
            return Failure(f"An address or header cannot be sent. {error}", is_outage=False)
    return Failure(f"Sending failed. {error}")


def _said(code: int, answer: bytes | str) -> str:
    words = answer.decode(errors="replace") if isinstance(answer, bytes) else answer
    return f"It said: {code} {' '.join(words.split())[:160].rstrip('.')}."
