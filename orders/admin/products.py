"""The admin pages for products and their variants."""

from __future__ import annotations

import re
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count, Exists, Max, Min, OuterRef, Q, QuerySet
from django.http import HttpRequest
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminTextInputWidget

from config.lib.admin import ShowsAmounts, TableInline
from orders.catalogue.index import index_product
from orders.models import Product, Variant
from orders.money import tidy
from orders.numbers import name_key

SEARCH_WORDS = 10


class TagsField(forms.CharField):
    """Shows a list as `wool; winter`. Commas would not do, since a value may hold one."""

    BETWEEN = re.compile(";")

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(required=False, widget=UnfoldAdminTextInputWidget, **kwargs)

    def prepare_value(self, value: Any) -> Any:
        return "; ".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        parts = self.BETWEEN.split(super().to_python(value) or "")
        return [part.strip() for part in parts if part.strip()]


class OptionsField(TagsField):
    """Shows a variant's options as `Color: Navy; Size: M`."""

    BETWEEN = re.compile(";(?=[^;:]*:|$)")  # any other semicolon belongs to a value

    def prepare_value(self, value: Any) -> Any:
        return _options_text(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        sides = (part.split(": " if ": " in part else ":", 1) for part in super().to_python(value))
        pairs = [[side.strip() for side in pair] for pair in sides]
        if not all(len(pair) == 2 and all(pair) for pair in pairs) or len(dict(pairs)) < len(pairs):
            raise forms.ValidationError("Write each option once, as in Color: Navy; Size: M")
        return pairs


class VariantForm(forms.ModelForm):  # type: ignore[type-arg]
    options = OptionsField(help_text="Such as Color: Navy; Size: M")


class ProductForm(forms.ModelForm):  # type: ignore[type-arg]
    tags = TagsField(help_text="More words to find it by, such as wool; winter")

    def clean_currency(self) -> str:
        code: str = self.cleaned_data["currency"].upper()
        if code and not (len(code) == 3 and code.isascii() and code.isalpha()):
            raise forms.ValidationError("Write a three-letter code, such as USD.")
        return code


class VariantInline(ShowsAmounts, TableInline):
    model = Variant
    form = VariantForm
    fields = ["options", "sku", "price", "stock", "available"]
    extra = 0
    per_page = 100  # Django refuses a form with more than 1,000 fields
    hide_title = True

    def get_queryset(self, request: HttpRequest) -> QuerySet[Variant]:
        variants: QuerySet[Variant] = super().get_queryset(request)
        return variants.select_related("product")

    def get_fields(self, request: HttpRequest, obj: Product | None = None) -> list[str]:
        may_edit = self.has_change_permission(request, obj)
        return self.fields if may_edit else ["shown_options", *self.fields[1:]]

    def get_readonly_fields(self, request: HttpRequest, obj: Product | None = None) -> list[str]:
        return ["shown_options"]

    @admin.display(description="Options")
    def shown_options(self, variant: Variant) -> str:
        return _options_text(variant.options)


@admin.register(Product)
class ProductAdmin(ModelAdmin):
    form = ProductForm
    list_display = ["name", "prices", "stock", "is_for_sale"]
    list_filter = ["is_for_sale"]
    search_fields = ["name"]  # it makes the box appear; see `get_search_results`
    search_help_text = "Name, SKU or option"
    ordering = ["key", "pk"]
    inlines = [VariantInline]
    readonly_fields = ["shown_tags", "synced_from"]

    def get_fields(self, request: HttpRequest, obj: Product | None = None) -> list[Any]:
        tags = "tags" if not obj or self.has_change_permission(request, obj) else "shown_tags"
        synced = ["synced_from"] if obj and obj.store_id else []
        return [*synced, "name", "description", ("url", "currency"), tags, "is_for_sale"]

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        """Sums up the variants of this page's products only, in one query."""
        page = super().get_changelist_instance(request)
        uncounted = Q(stock=None)
        sums = Variant.objects.filter(product__in=[product.pk for product in page.result_list])
        rows = (
            sums.order_by()
            .values("product")
            .annotate(
                low=Min("price"),
                high=Max("price"),
                most=Max("stock"),
                total=Count("pk"),
                ready=Count("pk", filter=Q(stock__gt=0) | uncounted & Q(available=True)),
                unknown=Count("pk", filter=uncounted & Q(available=None)),
            )
        )
        by_product = {row["product"]: row for row in rows}
        for product in page.result_list:
            product.sums = by_product.get(product.pk, {})
        return page

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Product], search_term: str
    ) -> tuple[QuerySet[Product], bool]:
        """Finds the products of which one variant has every word, in its name or its SKU."""
        if not (words := search_term.split()[:SEARCH_WORDS]):
            return queryset, False
        variants = Variant.objects.filter(product=OuterRef("pk"))
        for word in words:
            # A key starts with the product's name, and `M` must not match the middle of a word.
            key, in_sku = name_key(word), Q(sku__icontains=word)
            if len(word) < 3 and word.isascii():
                variants = variants.filter(Q(key__regex=f"(^| ){key or '_'}( |$)") | Q(sku=word))
            else:
                variants = variants.filter(in_sku | Q(key__contains=key) if key else in_sku)
        return queryset.filter(Exists(variants)), False

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if not form.instance.variants.exists():
            form.instance.variants.create()
        index_product(form.instance)

    @admin.display(description="Price")
    def prices(self, product: Any) -> str:
        if product.sums.get("low") is None:
            return "Unknown"
        ends = dict.fromkeys(tidy(product.sums[end], product.currency) for end in ("low", "high"))
        return f"{' to '.join(map(str, ends))} {product.currency}".strip()

    @admin.display(description="Stock")
    def stock(self, product: Any) -> str:
        """Counts variants where there are several, since they may share one stock."""
        total, ready, unknown = (
            product.sums.get(name, 0) for name in ("total", "ready", "unknown")
        )
        if unknown == total:
            return "Unknown"
        if not (ready or unknown):
            return "Sold out"
        if total == 1:
            return f"{product.sums['most']} in stock" if product.sums["most"] else "In stock"
        return f"{ready} of {total} variants in stock" + f", {unknown} unknown" * bool(unknown)

    @admin.display(description="Tags")
    def shown_tags(self, product: Product) -> str:
        return "; ".join(product.tags)

    @admin.display(description="Store")
    def synced_from(self, product: Product) -> str:
        return f"{product.store}. Change the product there, since a sync replaces edits made here."


def _options_text(options: list[list[str]]) -> str:
    return "; ".join(f"{name}: {value}" for name, value in options)
