"""Amounts are stored with three decimals, for the dinar. Shown so, 420 reads as 420 thousand."""

import re
from collections.abc import Callable
from typing import Any

from django import forms
from django.db import models


def without_third_zero(amount: object) -> str:
    return re.sub(r"(\.\d\d)0$", r"\1", str(amount))


class AmountField(forms.DecimalField):
    def prepare_value(self, value: Any) -> Any:
        return value if value is None else without_third_zero(value)


class ShowsAmounts:
    """For an admin page or an inline, whether staff may edit it or only read it."""

    model: Any
    formfield_overrides: Any = {models.DecimalField: {"form_class": AmountField}}

    @property
    def readonly_preprocess_fields(self) -> dict[str, Callable[[str], str]]:
        fields = self.model._meta.fields
        return {f.name: without_third_zero for f in fields if isinstance(f, models.DecimalField)}
