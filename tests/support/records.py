from django.apps import apps


def every_row(*, but=()):
    """All that the database holds, by table, apart from the models given."""
    models = (m for m in apps.get_models(include_auto_created=True) if m._meta.managed)
    return {
        model._meta.label: list(model._base_manager.order_by("pk").values())
        for model in models
        if model not in but
    }
