"""The Model page's form."""

import re
from urllib.parse import parse_qsl, urlsplit

from django import forms

from agent.deciders.model.client import CLAIM_CHECK, NAME, PROTOCOL
from agent.setup.connections.forms import ConnectionForm, SecretField
from config.lib import hosts

EXAMPLE = "http://localhost:11434/v1"
PROTOCOLS = [
    ("", "Find it for me"),
    ("responses", "responses: OpenAI's own"),
    ("tools", "tools: most other servers"),
    ("schema", "schema: small local models"),
    ("text", "text: servers with no tool calls"),
]
CLAIM_CHECKS = [("", "On, except for small models"), ("True", "On"), ("False", "Off")]


class ModelForm(ConnectionForm):
    PREFIX, SECRET, DESTINATION = "model_", "key", ("address",)
    MOVED = "The address has changed, so type the key again, or tick Remove the saved key."
    VARIABLES = {"name": NAME, "protocol": PROTOCOL, "claim_check": CLAIM_CHECK}

    key = SecretField("API key", help_text="A model on your own machine usually needs none.")
    forget = forms.BooleanField(label="Remove the saved key", required=False)
    address = forms.CharField(
        label="Address",
        required=False,
        max_length=490,
        help_text=f"Leave it empty for OpenAI. For Ollama on Deskhand's machine it is {EXAMPLE}",
    )
    name = forms.CharField(
        label="Model name",
        required=False,
        max_length=200,
        help_text=f"As the provider writes it. With OpenAI, empty means {NAME.value}.",
    )
    protocol = forms.ChoiceField(label="Protocol", choices=PROTOCOLS, required=False)
    claim_check = forms.TypedChoiceField(
        label="Claim check",
        choices=CLAIM_CHECKS,
        coerce=lambda value: value == "True",
        empty_value=None,
        required=False,
        help_text="A second, short call checks what each of the model's replies claims.",
    )

    def clean_address(self) -> str:
        if not (typed := self.cleaned_data["address"]):
            return ""
        if "://" not in typed:
            is_local = re.match(r"(localhost|127\.[\d.]+|\[::1\])(:|/|$)", typed, re.I)
            typed = f"{'http' if is_local else 'https'}://{typed}"
        try:
            url = urlsplit(typed)
            is_sound = url.scheme in ("http", "https") and url.port != 0
        except ValueError:
            is_sound = False
        if not (is_sound and re.fullmatch("[!-~]+", typed) and hosts.is_host(url.hostname or "")):
            raise forms.ValidationError(f"Enter an address such as {EXAMPLE}")
        # The address is shown again, so it must hold no secret.
        asked = {name for name, _ in parse_qsl(url.query, keep_blank_values=True)}
        if "@" in url.netloc or url.fragment or asked - {"api-version"}:
            raise forms.ValidationError("Give only the address. A key belongs in the field above.")
        if hosts.is_off_limits(url.hostname or ""):
            raise forms.ValidationError(hosts.OFF_LIMITS)
        path = re.sub(r"/(chat/completions|responses)$", "", url.path.rstrip("/"))
        return str(url._replace(path=path).geturl())

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        given = self.cleaned_data
        if not given["address"] and given["key"] == "" and not self.keeps_secret:
            advice = "To go without a model, press Remove." if "forget" in self.fields else ""
            self.add_error("key", f"Enter your OpenAI key, or another server's address. {advice}")
        if given["address"] and given.get("name") == "":
            self.add_error("name", "Enter the model's name, as this server knows it.")
        is_other = {"address", "name"} & set(self.changed_data)
        if is_other and "protocol" in given and "protocol" not in self.changed_data:
            given["protocol"] = ""  # it was found for another model
