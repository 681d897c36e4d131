"""The base of the forms that edit `SiteSettings`, and the form for the shop's basics."""

from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar
from zoneinfo import available_timezones

from babel.core import get_global
from babel.numbers import get_currency_name, get_territory_currencies
from django import forms
from django.core.validators import RegexValidator
from django.utils import timezone

from agent.models import DaySummary
from config.lib.encryption import Unreadable
from config.lib.shop_time import TIME_ZONE
from config.lib.site_settings import SiteSettings, Variable
from tickets.models import DeskSettings

# Mail libraries and HTTP headers take nothing else, and their errors would repeat the text.
PLAIN_CHARACTERS = RegexValidator(
    r"\A[ -~]*\Z", "This holds an accent or an unusual character, which cannot be sent."
)
COLUMNS = {field.name for field in SiteSettings._meta.fields}
REGIONS = ("Africa", "America", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")


class SettingsForm(forms.Form):
    """Each field is named for its column, apart from the prefix. The row is written on `save`."""

    PREFIX = ""
    VARIABLES: ClassVar[Mapping[str, Variable]] = {}  # by field

    def __init__(self, row: SiteSettings, data: Mapping[str, Any] | None) -> None:
        super().__init__(data)
        self.row = row
        self.from_environment: list[tuple[object, str, object]] = []  # label, variable and value
        for name, variable in self.VARIABLES.items():
            if variable.is_set:
                label, value = self.fields.pop(name).label, variable.value
                shown = ("off", "on")[value] if isinstance(value, bool) else value
                self.from_environment.append((label, variable.name, shown))
        self.initial = {
            name: getattr(row, column)
            for name, column in self._columns().items()
            if not isinstance(self.fields[name], SecretField)
        }

    def add_prefix(self, field_name: str) -> str:
        """Return the field's column, which is also its name in the page."""
        return field_name if field_name in COLUMNS else self.PREFIX + field_name

    def save(self) -> None:
        """Write all of the form's columns at once, so that a secret stays with its address."""
        values = {column: self.cleaned_data[name] for name, column in self._columns().items()}
        SiteSettings.objects.get_or_create(pk=1)
        SiteSettings.objects.update(**values)

    def _columns(self) -> dict[str, str]:
        return {
            name: column for name in self.fields if (column := self.add_prefix(name)) in COLUMNS
        }


class SecretField(forms.CharField):
    def __init__(self, label: str, **options: Any) -> None:
        widget = forms.PasswordInput({"autocomplete": "new-password"})
        options |= {"required": False, "max_length": 4000, "validators": [PLAIN_CHARACTERS]}
        super().__init__(label=label, widget=widget, **options)


class ConnectionForm(SettingsForm):
    """A form with a secret, which is never shown and is kept only for the same destination."""

    SECRET: ClassVar[str]
    DESTINATION: ClassVar[tuple[str, ...]]
    MOVED: ClassVar[str]

    def __init__(self, row: SiteSettings, data: Mapping[str, Any] | None) -> None:
        super().__init__(row, data)
        self._saved = getattr(row, self.add_prefix(self.SECRET))
        self._has_secret = bool(self._saved) or isinstance(self._saved, Unreadable)
        self.keeps_secret = False
        if self._saved:
            self.fields[self.SECRET].help_text = "One is saved. Leave this empty to keep it."
        if not self._has_secret:
            del self.fields["forget"]

    @property
    def loses_secret(self) -> bool:
        """Whether a secret was typed into a form that is now shown again without it."""
        return bool(self.errors and self.data.get(self.add_prefix(self.SECRET)))

    def clean(self) -> None:
        given = self.cleaned_data
        if self.errors or given[self.SECRET] or given.get("forget") or not self._has_secret:
            return
        if any(given[name] != self.initial[name] for name in self.DESTINATION):
            self.add_error(self.SECRET, self.MOVED)
        else:
            given[self.SECRET], self.keeps_secret = self._saved, True

    def remove(self) -> None:
        columns = [each for each in SiteSettings._meta.fields if each.name.startswith(self.PREFIX)]
        SiteSettings.objects.update(**{each.name: each.get_default() for each in columns})


@cache
def _zones() -> list[tuple[str, str]]:
    names = sorted(name for name in available_timezones() if name.startswith(REGIONS))
    return [("", "Choose one"), *((name, name.replace("_", " ")) for name in ["UTC", *names])]


@cache
def _currencies() -> list[tuple[str, str]]:
    countries = get_global("territory_currencies")
    codes = sorted({code for country in countries for code in get_territory_currencies(country)})
    named = [(code, f"{code}, {get_currency_name(code, locale='en')}") for code in codes]
    return [("", "Not chosen"), *named]


class BasicsForm(SettingsForm):
    VARIABLES = {"time_zone": TIME_ZONE}

    shop_name = forms.CharField(
        label="Shop name", max_length=100, help_text="The agent uses this name when it writes."
    )
    time_zone = forms.ChoiceField(
        label="Time zone",
        choices=_zones,
        help_text="Opening hours, the dashboard's days and a file's times are in this zone. "
        "Choose it before you import orders: times that are stored already do not move.",
    )
    currency = forms.ChoiceField(
        label="Currency",
        choices=_currencies,
        required=False,
        help_text="Orders and products get this currency when you import a file that names none. "
        "A currency that is stated or stored is never changed.",
    )

    def __init__(self, row: SiteSettings, data: Mapping[str, Any] | None) -> None:
        super().__init__(row, data)
        self.initial["shop_name"] = DeskSettings.current().shop_name

    def save(self) -> None:
        super().save()
        name = {"shop_name": self.cleaned_data["shop_name"]}
        DeskSettings.objects.update_or_create(pk=DeskSettings.current().pk or 1, defaults=name)
        if "time_zone" in self.changed_data:  # the dashboard's days now begin at another moment
            DaySummary.objects.update(settles_at=timezone.now())
