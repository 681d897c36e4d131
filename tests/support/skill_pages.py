"""What a manager types into the pages of actions and procedures."""

from django.urls import reverse

PROCEDURE = {
    "title": "Claim under warranty",
    "when": "A fault.",
    "steps": "1. Ask.\r\n\r\n- Pass on.",
}


def url(name, *args):
    return reverse(f"admin:orders_skill_{name}", args=args)


def pause(origin, **edits):
    return {
        "title": "Pause my subscription",
        "description": "Pauses the customer's subscription.",
        "inputs-TOTAL_FORMS": "3",  # the second was removed, and the third is blank
        "inputs-INITIAL_FORMS": "0",
        "inputs-0-label": "Weeks",
        "inputs-0-type": "integer",
        "inputs-0-maximum": "12",
        "inputs-2-type": "string",
        "method": "POST",
        "url": f"{origin}/pause",
        "json": "email: {customer.email}\r\nweeks: {weeks}",
        "confirm": "Pause your subscription for {weeks} weeks?",
    } | edits


def as_shown(page):
    """What the browser would send for an edit page that nobody has touched."""
    form = page.context["form"]
    parts = [form, form.inputs.management_form, *form.inputs] if hasattr(form, "inputs") else [form]
    values = {field.html_name: field.value() for part in parts for field in part}
    return {name: v for name, v in values.items() if v is not None and v is not False}
