import pytest
from pydantic import ValidationError

from orders.skills import versions
from orders.skills.definitions import Action, Procedure

pytestmark = [pytest.mark.django_db, pytest.mark.both_databases]


def draft(step):
    procedure = Procedure(name="fault", title="Report a fault", when="It broke", steps=[step])
    return versions.save_draft(procedure, None)


def steps_in_use(**options):
    return [versions.read(each).steps[0] for each in versions.in_use(**options)]


def test_customers_get_a_version_only_once_it_is_published():
    first = draft("Ask for a photo.")
    assert (steps_in_use(), steps_in_use(with_drafts=True)) == ([], ["Ask for a photo."])

    versions.publish(first)
    draft("Ask for a video.")

    assert steps_in_use() == ["Ask for a photo."]
    assert steps_in_use(with_drafts=True) == ["Ask for a video."]


def test_going_back_publishes_the_older_version():
    first, second = draft("Ask for a photo."), draft("Ask for a video.")
    versions.publish(second)

    versions.publish(first)

    assert (first.number, second.number) == (1, 2)
    assert steps_in_use() == steps_in_use(with_drafts=True) == ["Ask for a photo."]


def test_saving_what_is_live_adds_no_version_and_drops_the_draft():
    first = draft("Ask for a photo.")
    versions.publish(first)
    draft("Ask for a video.")

    assert draft("Ask for a photo.") == first
    assert steps_in_use(with_drafts=True) == ["Ask for a photo."]


def test_a_skill_that_is_switched_off_stays_as_a_draft():
    version = draft("Ask for a photo.")
    versions.publish(version)

    versions.switch_off(version.skill)

    assert (steps_in_use(), steps_in_use(with_drafts=True)) == ([], ["Ask for a photo."])


def test_a_request_that_may_change_something_needs_a_question():
    request = {"method": "POST", "url": "https://shop.example/pause"}
    with pytest.raises(ValidationError, match="needs `confirm`"):
        Action(name="pause", description="Pause it.", request=request)
