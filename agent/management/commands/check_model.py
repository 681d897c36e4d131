"""Finds out whether the configured model can make a tool call, and under which protocol."""

from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from agent.deciders.model.client import PROTOCOL, configured_model
from agent.setup.connections.checks import probe_protocols


class Command(BaseCommand):
    help = "Ask the configured model for a real tool call, and say what works."

    def handle(self, **options: Any) -> None:
        model = configured_model()
        if model is None:
            raise CommandError(
                "No model is set. Set OPENAI_API_KEY or OPENAI_BASE_URL, or use the Model page."
            )
        self.stderr.write(f"Trying {model.name} under {model.protocol} ...", style_func=str)
        faults = []
        for protocol, result in probe_protocols(model, lambda: settings.DESKHAND_DEADLINE_SECONDS):
            self.stdout.write(f"{protocol}: {'works' if result.works else 'fails'}. {result.text}")
            if not result.works:
                faults.append(result.text)
            elif not faults:
                return
            elif model.is_saved and not PROTOCOL.is_set:
                raise CommandError(f"{faults[0]} Choose {protocol} on the Model page, which works.")
            else:
                raise CommandError(f"{faults[0]} Set DESKHAND_PROTOCOL={protocol}, which works.")
        raise CommandError(faults[0])
