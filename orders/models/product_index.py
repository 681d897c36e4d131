"""The tables of product search. `orders/catalogue/index.py` writes them."""

from django.db import models

from orders.models.catalogue import Product

LONGEST_WORD = 40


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
