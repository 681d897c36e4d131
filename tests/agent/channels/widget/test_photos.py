import uuid
from io import BytesIO

import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.template.loader import render_to_string
from PIL import ExifTags, Image

from agent.channels.widget.limits import PHOTOS_PER_VISITOR
from agent.models import Run
from tests.agent.channels.widget.visiting import Visit
from tickets.conversations import photos, services
from tickets.models import Conversation, Message, Photo


def image(kind="JPEG", size=(40, 20), mode="RGB", **options):
    Image.new(mode, size).save(content := BytesIO(), kind, **options)
    return content.getvalue()


def upload(visit, content, **fields):
    file = SimpleUploadedFile("dent.jpg", content, "image/jpeg")
    return visit.post("/chat/upload", {"photo": file, **fields})


@pytest.mark.parametrize("kind", photos.FORMATS)
def test_a_photo_is_kept_upright_and_without_metadata(kind):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Artist: "Private"})
    visit = Visit()
    assert upload(visit, image(kind, exif=exif, comment="Private")).status_code == 204
    served = visit.get(f"/chat/photos/{Photo.objects.get().pk}")
    content = served.getvalue()
    assert (served["Content-Type"], Image.open(BytesIO(content)).size) == ("image/jpeg", (20, 40))
    assert b"Private" not in content


def test_a_photo_goes_to_a_person_once_and_the_customer_is_told():
    visit = Visit()
    for _ in range(2):
        assert upload(visit, image(), client_id="one").status_code == 204
    assert [message.author for message in Message.objects.all()] == ["customer", "agent"]
    assert "A person from our team will look at it" in visit.read()
    assert Conversation.objects.get().needs_person
    assert not Run.objects.exists()


def test_after_a_takeover_a_photo_gets_no_notice_and_the_summary_stays(admin_user):
    visit = Visit()
    visit.send("Hello")
    services.lock(Conversation.objects.get().pk).advance(owner=admin_user, handoff_summary="Dent")
    upload(visit, image())
    assert not Message.objects.filter(author="agent").exists()
    assert Conversation.objects.get().handoff_summary == "Dent"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        pytest.param(lambda: b"", "JPEG, PNG or WebP", id="empty"),
        pytest.param(lambda: b"<svg onload='alert(1)'/>", "JPEG, PNG or WebP", id="svg"),
        pytest.param(lambda: image("GIF"), "JPEG, PNG or WebP", id="gif"),
        pytest.param(lambda: image(size=(900, 900))[:2000], "JPEG, PNG or WebP", id="cut short"),
        pytest.param(lambda: image("PNG", (6000, 5000), "1"), "25 megapixels", id="many pixels"),
        pytest.param(lambda: image("PNG", (15000, 15000), "1"), "25 megapixels", id="far more"),
        pytest.param(lambda: image() + bytes(photos.MAX_BYTES), "10 MB", id="just too big"),
    ],
)
def test_a_bad_file_gets_its_cause_and_nothing_is_stored(content, cause):
    refused = upload(Visit(), content())
    assert (refused.status_code, cause in refused.text) == (422, True)
    assert not Conversation.objects.exists()


def test_uploads_are_limited():
    visit = Visit()
    statuses = [upload(visit, image()).status_code for _ in range(PHOTOS_PER_VISITOR.times + 1)]
    assert statuses == [204] * PHOTOS_PER_VISITOR.times + [429]


def test_a_photo_is_served_only_to_its_conversation_and_to_staff(client, django_user_model):
    upload(Visit(), image())
    photo = Photo.objects.get()
    address = f"/chat/photos/{photo.pk}"
    assert address in render_to_string("chat/staff_photos.html", {"message": photo.message})
    assert Visit().get(address).status_code == 404
    assert client.get(address).status_code == 403
    client.force_login(staff := django_user_model.objects.create_user("new", is_staff=True))
    assert client.get(address).status_code == 403
    staff.user_permissions.add(Permission.objects.get(codename="view_conversation"))
    assert client.get(address).getvalue().startswith(b"\xff\xd8")
    assert client.get(f"/chat/photos/{uuid.uuid4()}").status_code == 404
