"""The Mail page's forms: the sender with the outgoing server, and the mailbox."""

from django import forms
from django.core.validators import validate_email

from agent.setup.connections.forms import (
    PLAIN_CHARACTERS,
    ConnectionForm,
    SecretField,
    SettingsForm,
)
from config.lib import hosts
from config.lib.site_settings import Security
from tickets.mail.servers import SENDER


class SenderForm(SettingsForm):
    VARIABLES = {"sender": SENDER}

    sender = forms.CharField(
        label="Sender address",
        max_length=250,
        help_text="Customers see it and reply to it. For example: Lamp Shop <help@shop.example>",
    )

    def clean_sender(self) -> str:
        typed: str = self.cleaned_data["sender"]
        name, _, address = typed.removesuffix(">").rpartition("<")
        name, address = name.strip(' "'), address.strip()
        try:
            validate_email(address)
            is_sound = typed.isprintable() and address.isascii() and "@" not in name
        except forms.ValidationError:
            is_sound = False
        if not is_sound:
            raise forms.ValidationError("Enter one address, such as help@shop.example.")
        name = name.replace("\\", "").replace('"', "")
        return f'"{name}" <{address}>' if name else address


class ServerForm(ConnectionForm):
    SECRET, DESTINATION = "password", ("host", "port", "security")
    MOVED = (
        "The host, port or security has changed, so type the password again, or tick Remove the "
        "saved password."
    )

    host = forms.CharField(label="Host", max_length=253)
    security = forms.ChoiceField(label="Security", choices=Security.choices)
    port = forms.IntegerField(
        label="Port",
        required=False,
        min_value=1,
        max_value=65535,
        help_text="Leave it empty for the usual port of that security.",
    )
    user = forms.CharField(
        label="User",
        required=False,
        max_length=254,
        validators=[PLAIN_CHARACTERS],
        widget=forms.TextInput({"autocomplete": "off"}),
        help_text="Usually the full email address.",
    )
    password = SecretField(
        "Password", strip=False, help_text="Gmail and iCloud take only an app password."
    )
    forget = forms.BooleanField(label="Remove the saved password", required=False)

    def clean_host(self) -> str:
        host: str = self.cleaned_data["host"].lower().strip("[]")
        if not hosts.is_host(host):
            example = f"{self.PREFIX.rstrip('_')}.example.com"
            raise forms.ValidationError(f"Enter only the name, such as {example}, with no port.")
        if hosts.is_off_limits(host):
            raise forms.ValidationError(hosts.OFF_LIMITS)
        return host

    def clean(self) -> None:
        super().clean()
        given = self.cleaned_data
        if self.errors:
            return
        if given["password"] and not given["user"]:
            self.add_error("user", "Enter the user whose password this is.")
        elif given["user"] and not (given["password"] or self.keeps_secret or given.get("forget")):
            self.add_error("password", "Enter this user's password.")


class SendingForm(ServerForm, SenderForm):
    PREFIX = "smtp_"


class MailboxForm(ServerForm):
    PREFIX = "imap_"

    def clean_user(self) -> str:
        if not (user := str(self.cleaned_data["user"])):
            raise forms.ValidationError("Enter the mailbox's user.")
        return user
