"""Saves, publishes and selects the versions of the shop's actions and procedures."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Max, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from orders.models import Skill, SkillVersion
from orders.skills import secrets
from orders.skills.definitions import STORED, Action, Procedure


def read(version: SkillVersion) -> Action | Procedure:
    shape = Procedure if version.is_procedure else Action
    return shape.model_validate(version.definition, context=STORED)


def read_action(version: SkillVersion) -> Action:
    return Action.model_validate(version.definition, context=STORED)


def in_use(*, with_drafts: bool = False) -> QuerySet[SkillVersion]:
    """Returns what customers get or, with drafts, what they would get if all were published."""
    version = Coalesce("draft", "live") if with_drafts else F("live")
    return SkillVersion.objects.filter(pk__in=Skill.objects.values(version=version)).order_by("pk")


@transaction.atomic
def save_draft(
    definition: Action | Procedure, author: User | None, *, is_from_operator: bool = False
) -> SkillVersion:
    """Returns the skill's new draft, or the version that already says the same."""
    skills = Skill.objects.select_for_update()
    skill, _ = skills.get_or_create(kind=definition.kind, name=definition.name)
    if isinstance(definition, Action):
        definition = secrets.extract_keys(skill, definition)
    stored = definition.as_stored()
    for current in filter(None, [skill.live, skill.draft]):
        if (current.definition, current.is_from_operator) == (stored, is_from_operator):
            version = current
            break
    else:
        version = skill.versions.create(
            number=skill.versions.aggregate(last=Max("number", default=0))["last"] + 1,
            definition=stored,
            is_from_operator=is_from_operator,
            author=author,
        )
    skill.draft = None if version == skill.live else version
    skill.save(update_fields=["draft"])
    return version


@transaction.atomic
def publish(version: SkillVersion) -> None:
    """Gives customers this version. Going back is publishing an older one."""
    skill = Skill.objects.filter(pk=version.skill_id)
    skill.update(live=version)
    skill.filter(draft=version).update(draft=None)
    SkillVersion.objects.filter(pk=version.pk, published_at=None).update(
        published_at=timezone.now()
    )


def switch_off(skill: Skill) -> None:
    """Takes a skill from customers, and keeps it as a draft."""
    Skill.objects.filter(pk=skill.pk).update(draft=Coalesce("draft", "live"), live=None)
