"""A model field for secrets. It is encrypted with a key that the database never holds."""

from base64 import urlsafe_b64encode
from collections.abc import Iterator
from hashlib import sha256
from typing import TYPE_CHECKING, Any

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.apps import apps
from django.conf import settings
from django.db import models
from django.db.models.functions import Cast

UNREADABLE = (
    "A saved secret cannot be decrypted, because the key that encrypted it is missing or has "
    "changed. Put that key in DESKHAND_ENCRYPTION_KEY and restart, or enter the secret again."
)

if TYPE_CHECKING:
    TextField = models.TextField[str, str]
else:
    TextField = models.TextField


class Unreadable(str):
    """A secret that none of our keys opens. It reads as empty, and is saved back unchanged."""

    ciphertext: str


def unreadable(secret: str, page: str) -> str:
    """Return the message for staff about a secret that they can simply type again."""
    return (
        f"The saved {secret} cannot be read, because Deskhand's encryption key has changed or is "
        f"lost. Type the {secret} again on the {page} page."
    )


class EncryptedField(TextField):
    """Reads and writes as text. A query can only ask whether it is empty."""

    def from_db_value(self, value: str | None, *_: Any) -> str | None:
        return value and _decrypt(value, settings.DESKHAND_ENCRYPTION_KEYS)

    def get_prep_value(self, value: Any) -> Any:
        if isinstance(value, Unreadable):
            return value.ciphertext
        text = super().get_prep_value(value)
        return text and _cipher(settings.DESKHAND_ENCRYPTION_KEYS).encrypt(text.encode()).decode()


def as_stored(column: str) -> Cast:
    """Selects an encrypted column without decrypting it."""
    return Cast(column, models.TextField())


def encrypt_with_newest_key() -> int:
    """Re-encrypts what an older key encrypted. Returns how many secrets no key opens."""
    lost, newest = 0, settings.DESKHAND_ENCRYPTION_KEYS[:1]
    for rows, column in _encrypted_columns():
        for pk, secret, stored in rows.values_list("pk", column, as_stored(column)):
            if isinstance(secret, Unreadable):
                lost += 1
            elif secret and isinstance(_decrypt(stored, newest), Unreadable):
                rows.filter(pk=pk).update(**{column: secret})
    return lost


def _encrypted_columns() -> Iterator[tuple[models.QuerySet[Any], str]]:
    for model in apps.get_models():
        for field in model._meta.local_fields:
            if isinstance(field, EncryptedField):
                yield model._base_manager.all(), field.name


def _decrypt(ciphertext: str, keys: list[str]) -> str:
    try:
        return _cipher(keys).decrypt(ciphertext.encode()).decode()
    except InvalidToken:
        secret = Unreadable()
        secret.ciphertext = ciphertext
        return secret


def _cipher(keys: list[str]) -> MultiFernet:
    """The first key encrypts. Keys are long and random, so a plain hash is enough to size them."""
    return MultiFernet(Fernet(urlsafe_b64encode(sha256(key.encode()).digest())) for key in keys)
