"""The upload, and the choices that the command takes as options."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from django import forms
from django.http import QueryDict

from config.lib.text_files import MEGABYTE
from orders.importers.base import MAX_BYTES, Options
from orders.importers.columns import FIELDS
from orders.importers.order_files import Check

COLUMNS_SHOWN = 300  # Django refuses a form of more than 1,000 fields
DETECT = ("", "Tell from the file")
ENCODINGS = {
    "utf-8": "UTF-8",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1254": "Turkish",
    "cp1258": "Vietnamese",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}
LABELS = {"number": "Order number", "name": "Customer's name", "item_sku": "Item SKU"}
CONTROLS = {
    "date-order": "choose the date order",
    "decimal-mark": "choose the decimal mark",
    "encoding": "choose its encoding",
    "column": "choose its column",
    "status": "choose what it means",
}
ADVICE = re.compile(rf"\buse --({'|'.join(CONTROLS)})\b.*?(?=\.?$)")


class UploadForm(forms.Form):
    file = forms.FileField(max_length=255)

    def clean_file(self) -> object:
        file = self.cleaned_data["file"]
        if file.size > MAX_BYTES:
            raise forms.ValidationError(f"This file is larger than {MAX_BYTES // MEGABYTE} MB.")
        return file


class OptionsForm(forms.Form):
    date_order = forms.ChoiceField(
        choices=[DETECT, ("dmy", "Day first: 31/12"), ("mdy", "Month first: 12/31")], required=False
    )
    decimal_mark = forms.ChoiceField(
        choices=[DETECT, ("point", "Point: 1,234.50"), ("comma", "Comma: 1.234,50")], required=False
    )
    encoding = forms.ChoiceField(choices=[DETECT, *ENCODINGS.items()], required=False)
    skip_bad_rows = forms.BooleanField(required=False)
    overwrite = forms.BooleanField(required=False)


def posted_options(posted: QueryDict) -> Options:
    """A column left as it was recognised is posted as `auto`, so that it yields to a choice."""
    form = OptionsForm(posted)
    form.is_valid()
    columns = _prefixed(posted, "column:")
    return Options(
        columns={title: field for title, field in columns.items() if field != "auto"},
        statuses={word: status for word, status in _prefixed(posted, "status:").items() if status},
        **form.cleaned_data,
    )


def column_rows(check: Check, options: Options) -> Iterator[dict[str, Any]]:
    places = check.columns.places if check.columns else {}
    fields = {place: field for field, place in places.items()}
    for place, title in enumerate(check.titles[:COLUMNS_SHOWN]):
        if title and title not in check.titles[:place]:
            field = fields.get(place, "")
            yield {
                "title": title,
                "place": place,
                "example": check.examples[place],
                "recognised": "" if title in options.columns else _label(field),
                "chosen": options.columns.get(title, "auto"),
                "is_used": bool(field or options.columns.get(title)),
            }


def in_page_words(messages: Iterable[str]) -> list[str]:
    """A message ends by naming the command's option, for which the page has a control."""
    return [ADVICE.sub(lambda advice: f"{CONTROLS[advice[1]]} in the preview", m) for m in messages]


def field_choices() -> list[tuple[str, str]]:
    return [(field, _label(field)) for field in FIELDS]


def _label(field: str) -> str:
    words = field.replace("ship_", "shipping ").replace("bill_", "billing ").replace("_", " ")
    return LABELS.get(field) or words.replace("line", "address line ").capitalize()


def _prefixed(posted: Mapping[str, Any], prefix: str) -> dict[str, str]:
    names = (name for name in posted if name.startswith(prefix) and "\0" not in name + posted[name])
    return {name.removeprefix(prefix): posted[name] for name in names}
