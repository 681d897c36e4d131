from typing import Any

from django import forms
from django.conf import settings

from agent.core.steps import Outcome
from agent.evaluation.cases.expectations import TOOLS, phrases
from agent.evaluation.judging import holds
from agent.models import Case, Instructions

OUTCOMES = {
    "": "In any way but a handoff or suggestions",
    Outcome.ANSWERED.value: "With an answer",
    Outcome.NEEDS_INPUT.value: "With a question or suggestions",
    Outcome.AWAITING_CONFIRMATION.value: "Asking the customer to confirm a change",
    Outcome.AWAITING_APPROVAL.value: "Waiting for staff to approve a change",
    Outcome.HANDED_OFF.value: "With a handoff to a person",
}
EXPECTATIONS = ("outcome", "uses", "never_uses", "includes", "excludes", "must_differ")


def _tools(label: str) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        label=label,
        choices={name: name.replace("_", " ").capitalize() for name in TOOLS},
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )


class CaseForm(forms.ModelForm):  # type: ignore[type-arg]  # not generic at run time
    outcome = forms.ChoiceField(label="The turn must end", choices=OUTCOMES, required=False)
    uses = _tools("The agent must")
    never_uses = _tools("The agent must not")

    class Meta:
        model = Case
        fields = ["name", *EXPECTATIONS]
        labels = {
            "name": "Name of this case",
            "includes": "The reply must say",
            "excludes": "The reply must not say",
            "must_differ": "The reply must differ from the saved one",
        }
        widgets = dict.fromkeys(["includes", "excludes"], forms.Textarea({"rows": 4}))

    def clean(self) -> dict[str, Any]:
        """Refuses a case that could never fail, or never pass."""
        given = self.cleaned_data
        if not self.errors and not any(given[name] for name in EXPECTATIONS):
            raise forms.ValidationError("Expect something, or this case could never fail.")
        for tool in set(given.get("uses", ())) & set(given.get("never_uses", ())):
            self.add_error("never_uses", f"“{tool.replace('_', ' ')}” is ticked in both lists.")
        for phrase in phrases(given.get("excludes", "")):
            if holds(given.get("includes", ""), phrase):
                self.add_error("excludes", f"“{phrase}” is also among what the reply must say.")
        return given


class ReplayForm(forms.Form):
    model = forms.CharField(max_length=200, required=False)
    instructions = forms.ModelChoiceField(
        Instructions.objects.all(), required=False, empty_label="Those in use"
    )

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.fields["model"].widget.attrs["placeholder"] = settings.DESKHAND_MODEL
