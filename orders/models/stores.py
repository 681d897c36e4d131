from django.db import models


class Store(models.Model):
    """A connection to the system that takes the shop's orders."""

    name = models.CharField(max_length=100, unique=True)

    def __str__(self) -> str:
        return self.name
