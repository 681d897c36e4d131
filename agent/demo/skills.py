"""The demo's action and procedure, and the stand-in for the other system that the action calls."""

import json
from pathlib import Path
from zlib import crc32

from django.conf import settings
from django.db import transaction
from django.http import Http404, HttpRequest, JsonResponse
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from orders.models import Skill, SkillVersion
from orders.skills import files, versions
from orders.skills.definitions import Action, Procedure

TO_TRY = {
    "A procedure": "I need help to assemble the chair from order 144",
    "An action": "Book an assembly visit for order 144",
}


def _definitions(origin: str = "http://127.0.0.1") -> list[Action | Procedure]:
    text = Path(__file__).with_suffix(".yaml").read_text("utf-8")
    return files.read(text.replace("url: ADDRESS", f"url: {origin}{reverse('demo_visits')}"))


def _is_ours(version: SkillVersion | None) -> bool:
    """Staff's versions have an author, and those from a file are the operator's."""
    return version is not None and not (version.author_id or version.is_from_operator)


@transaction.atomic
def load_demo_skills(origin: str) -> None:
    """Adds them, or points the action at this address. One that someone has changed is left."""
    for definition in _definitions(origin):
        skill = Skill.objects.filter(name=definition.name).first()
        if skill is None or (_is_ours(skill.live) and not skill.draft):
            versions.publish(versions.save_draft(definition, None))


@transaction.atomic
def remove_demo_skills() -> None:
    """Outside the demo nothing answers the action. A skill that staff have edited is theirs."""
    for skill in Skill.objects.filter(name__in=[each.name for each in _definitions()]):
        if all(map(_is_ours, skill.versions.all())):
            skill.delete()
        elif _is_ours(skill.live):
            versions.switch_off(skill)


@csrf_exempt
@require_POST
def visits(request: HttpRequest) -> JsonResponse:
    """Stands in for a booking system. It stores nothing, and one key always gets one answer."""
    if not settings.DESKHAND_DEMO:
        raise Http404
    try:
        day = str(json.loads(request.body)["day"])[:20]
    except (ValueError, KeyError, TypeError, RecursionError):
        return JsonResponse({"error": "Send JSON with a day."}, status=400)
    number = crc32(request.headers.get("Idempotency-Key", "").encode()) % 9000 + 1000
    return JsonResponse(
        {
            "booking": f"DEMO-{number}",
            "arrives": f"{day}, between 9:00 and 12:00",
            "note": "This is the demo's stand-in. Nobody will come.",
        }
    )
