"""The shop's products, their variants, and the search tables that `catalogue/index.py` writes."""

from typing import Any

from django.core.validators import URLValidator
from django.db import models, transaction

from orders.models.stores import Store
from orders.numbers import name_key

LONGEST_WORD = 40


class Product(models.Model):
    name = models.CharField(max_length=300)
    key = models.CharField(max_length=500, default="", db_index=True, editable=False)  # of its name
    description = models.TextField(blank=True)
    url = models.CharField(
        "page",
        max_length=500,
        blank=True,
        db_index=True,
        validators=[URLValidator(["http", "https"])],
    )
    currency = models.CharField(max_length=3, blank=True)
    tags = models.JSONField(default=list, blank=True)
    is_for_sale = models.BooleanField(
        "for sale", default=True, help_text="Customers are not told of a product that is not."
    )
    store = models.ForeignKey(
        Store, models.SET_NULL, null=True, editable=False, related_name="products"
    )
    external_id = models.CharField(max_length=64, blank=True, db_index=True, editable=False)
    handle = models.CharField(max_length=255, blank=True, db_index=True, editable=False)
    read_at = models.DateTimeField(null=True, editable=False)  # when its store last showed it

    def __str__(self) -> str:
        return self.name

    @transaction.atomic
    def save(self, *args: Any, **kwargs: Any) -> None:
        """Saves the product, and renews its variants' keys, which hold its name."""
        key, self.key = self.key, name_key(self.name)
        is_renamed = not self._state.adding and key != self.key
        super().save(*args, **kwargs)
        for variant in self.variants.all() if is_renamed else ():
            variant.save(update_fields=["key"])


class Variant(models.Model):
    """One size and colour of a product. A product with no options has one variant."""

    product = models.ForeignKey(Product, models.CASCADE, related_name="variants")
    sku = models.CharField("SKU", max_length=200, blank=True, db_index=True)
    # Pairs of name and value, since PostgreSQL would reorder an object's keys.
    options = models.JSONField(default=list, blank=True)
    key = models.CharField(max_length=500, db_index=True, editable=False)  # of its name
    price = models.DecimalField(max_digits=15, decimal_places=3, null=True, blank=True)
    stock = models.IntegerField(null=True, blank=True, help_text="Empty if it is not counted.")
    available = models.BooleanField(
        null=True, blank=True, help_text="Whether it is in stock, if it is not counted."
    )
    external_id = models.CharField(max_length=64, blank=True, editable=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.key = name_key(self.name)
        super().save(*args, **kwargs)

    @property
    def name(self) -> str:
        """The name as an order shows it, such as `Shirt - White / M`."""
        values = " / ".join(value for _name, value in self.options)
        return f"{self.product.name} - {values}" if values else self.product.name

    def is_in_stock(self, quantity: int = 1) -> bool | None:
        """Returns whether so many can be sent, or None if the records do not say."""
        return self.available if self.stock is None else self.stock >= quantity


class ProductWord(models.Model):
    """A word of a product that is for sale, weighted by where the product has it."""

    product = models.ForeignKey(Product, models.CASCADE, related_name="words", db_index=False)
    word = models.CharField(max_length=LONGEST_WORD)
    weight = models.SmallIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["product", "word"], name="product_word")]
        indexes = [models.Index(fields=["word", "-weight", "product"], name="word_products")]

    def __str__(self) -> str:
        return self.word


class Spelling(models.Model):
    """Leads from a word, or from the word with letters left out, to a word of the catalogue."""

    key = models.CharField(max_length=LONGEST_WORD)
    word = models.CharField(max_length=LONGEST_WORD)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "word"], name="spelling_word")]

    def __str__(self) -> str:
        return self.key
