from orders.models import Customer


class Privacy(Customer):
    """As a model of its own, exporting and erasing has its own page and permissions."""

    class Meta:
        proxy = True
        default_permissions = ("view", "delete")  # to export, and to erase
        verbose_name = verbose_name_plural = "privacy"
