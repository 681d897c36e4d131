from dataclasses import replace
from typing import Any

from django.core.management import BaseCommand, CommandError

from agent.deciders.model.client import Model, configured_model
from agent.deciders.model.probe import Finding, probe
from agent.deciders.model.protocols import PROTOCOLS


class Command(BaseCommand):
    help = "Ask the configured model for a real tool call, and say what works."

    def handle(self, **options: Any) -> None:
        model = configured_model()
        if model is None:
            raise CommandError("No model is set. Set OPENAI_API_KEY or OPENAI_BASE_URL.")
        finding = self.attempt(model)
        if finding.works:
            return
        if finding.try_another_protocol:
            for other in PROTOCOLS:
                if other != model.protocol and self.attempt(replace(model, protocol=other)).works:
                    raise CommandError(
                        f"{finding.text} Set DESKHAND_PROTOCOL={other}, which works."
                    )
        raise CommandError(finding.text)

    def attempt(self, model: Model) -> Finding:
        self.stderr.write(f"Trying {model.name} under {model.protocol} ...", style_func=str)
        finding = probe(model)
        self.stdout.write(
            f"{model.protocol}: {'works' if finding.works else 'fails'}. {finding.text}"
        )
        return finding
