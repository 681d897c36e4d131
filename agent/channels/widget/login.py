"""The login token, by which a shop vouches for the customer who is signed in to it."""

import logging
from datetime import timedelta

import jwt
from django.conf import settings
from django.utils import timezone
from django.utils.crypto import salted_hmac

from orders.records import is_email

log = logging.getLogger(__name__)


def vouched_email(token: str) -> str | None:
    """None if the token proves nothing. The log tells the shop why."""
    cause = "DESKHAND_LOGIN_SECRET is not set"
    for secret in filter(None, [_demo_secret(), settings.DESKHAND_LOGIN_SECRET]):
        try:
            # An `iat` from a shop whose clock runs fast must not lock its customers out.
            claims = jwt.decode(
                token, secret, ["HS256"], {"require": ["exp", "email"], "verify_iat": False}
            )
        except jwt.PyJWTError as error:
            cause = str(error)
            continue
        if isinstance(email := claims["email"], str) and is_email(email.strip()):
            return email
        cause = "its email claim is not an address"
    log.warning("A login token was refused: %r.", cause)
    return None


def demo_login(email: str) -> str:
    claims = {"email": email, "exp": timezone.now() + timedelta(hours=12)}
    return jwt.encode(claims, _demo_secret(), "HS256")


def _demo_secret() -> str:
    """Apart from the shop's own, so that what the demo signed dies with the demo."""
    if not settings.DESKHAND_DEMO:
        return ""
    return salted_hmac("deskhand.demo", "login", algorithm="sha256").hexdigest()
