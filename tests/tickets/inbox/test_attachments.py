from email import message_from_bytes, policy
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from PIL import Image

from agent.privacy import services as privacy
from agent.privacy.person import Person
from tests.agent.channels.widget.test_photos import image
from tests.agent.channels.widget.visiting import Visit
from tests.support.shop import ALEX, Chat
from tests.support.staff import hire, inbox_url, logged_in, open_ticket_form
from tests.support.storefront import SECRET
from tickets import ticketing
from tickets.conversations import attachments
from tickets.conversations.services import BadMessage
from tickets.mail import outbox
from tickets.models import Attachment, Conversation, Mail, Message, Ticket

pytestmark = [pytest.mark.both_databases, pytest.mark.usefixtures("shop")]
PDF = b"%PDF-1.4\n\xff\x00 a label\n%%EOF\n"


@pytest.fixture(autouse=True)
def _customers_can_sign_in(settings):
    settings.DESKHAND_LOGIN_SECRET = SECRET


def file(name="Étiquette.pdf", content=PDF):
    return SimpleUploadedFile(name, content)


def reply(desk, conversation, *files, **form):
    form = {"action": "reply", "text": "Here it is", "seen": 999, "client_id": "one"} | form
    return desk.post(inbox_url("act", conversation.pk), form | {"files": list(files)})


def visited():
    visit = Visit(ALEX)
    visit.send("Hello")
    return visit, Conversation.objects.latest("created_at")


def test_only_the_conversations_visitor_and_staff_can_download_a_file(desk):
    visit, conversation = visited()
    for _ in range(2):
        assert reply(desk, conversation, file()).status_code == 200
    url = f"/chat/attachments/{Attachment.objects.get().pk}"
    assert url in desk.get(inbox_url("change", conversation.pk)).text
    assert url in visit.get("/chat/poll").text
    for served in (visit.get(url), desk.get(url)):
        assert served.getvalue() == PDF
        assert served["Content-Disposition"] == "attachment; filename*=utf-8''%C3%89tiquette.pdf"
    assert visited()[0].get(url).status_code == Visit().get(url).status_code == 404
    assert logged_in(hire("new", role=None)).get(url).status_code == 403


def test_the_mail_for_a_chat_that_was_left_holds_the_files(desk, mailoutbox):
    reply(desk, visited()[1], file(), file("box.png", image("PNG")))
    Mail.objects.update(due_at=timezone.now())
    outbox.deliver_due()
    sent = message_from_bytes(mailoutbox[0].message().as_bytes(), policy=policy.default)
    label, photo = sent.iter_attachments()
    assert (label.get_filename(), label.get_content()) == ("Étiquette.pdf", PDF)
    assert photo.get_filename() == "box.jpg"
    assert Image.open(BytesIO(photo.get_content())).format == "JPEG"


def test_the_api_lists_a_file_and_serves_it_with_the_key(desk, client, settings):
    settings.DESKHAND_API_KEY, key = "key", {"Authorization": "Bearer key"}
    chat = Chat()
    reply(desk, chat.conversation, file())
    [said] = client.get(f"/api/v1/conversations/{chat.id}", headers=key).json()["messages"]
    [listed] = said["attachments"]
    assert (listed["name"], listed["size"]) == ("Étiquette.pdf", len(PDF))
    assert client.get(listed["url"], headers=key).getvalue() == PDF
    assert client.get(listed["url"]).status_code == 401
    anothers = listed["url"].replace(str(chat.id), str(Chat().id))
    assert client.get(anothers, headers=key).status_code == 404


def test_a_bad_file_is_refused_with_its_cause():
    for files, cause in [
        ([file("a.pdf", b"<html>%PDF-1.4 %%EOF")], "“a.pdf” cannot be read"),
        ([file("a.png", b"<svg onload='alert(1)'/>")], "cannot be read"),
        ([file("a.pdf", b"")], "cannot be read"),
        ([file("a.pdf", PDF[:12])], "cut short"),
        ([file() for _ in range(6)], "6 files"),
        ([file(content=PDF + bytes(2**20 * 5))] * 2, "too big"),
    ]:
        with pytest.raises(BadMessage, match=cause):
            attachments.check(files)


def test_a_name_is_plain_text_and_ends_as_its_content_says():
    names = {'a"\r\nB: c.PDF': "a_ B_ c.pdf", "x\u202e.html": "x .html.pdf", "...": "file.pdf"}
    assert {name: attachments.check([file(name)])[0].name for name in names} == names


def test_a_held_reply_or_a_note_stores_no_file(desk):
    _, conversation = visited()
    assert "has just written" in reply(desk, conversation, file(), seen=0).text
    assert "A note cannot hold files" in reply(desk, conversation, file(), action="note").text
    assert not Attachment.objects.exists()
    assert not conversation.notes.exists()


def test_a_ticket_mails_a_file_or_says_that_it_was_not_kept(desk, staff, mailoutbox):
    ticket = ticketing.create(Ticket(issue="Label", customer=Chat().conversation.customer), staff)
    submit = open_ticket_form(desk, ticket)
    refused = submit(send="open", text="Typed", files=[file(), file("b.txt", b"text")]).text
    assert "Attach your files again: Étiquette.pdf, b.txt." in refused
    assert "Typed</textarea>" in refused
    assert "Files are not kept" in desk.get(submit(files=[file()], _continue="").url).text
    assert not Message.objects.exists()
    assert "Étiquette.pdf</a>" in desk.get(submit(send="open", text="Hi", files=[file()]).url).text
    outbox.deliver_due()
    assert [each[1] for each in mailoutbox[0].attachments] == [PDF]


def test_a_file_is_exported_and_erased(desk):
    reply(desk, Chat().conversation, file())
    privacy.export(Person.with_email(ALEX), exported := BytesIO())
    assert ZipFile(exported).read(f"attachments/{Attachment.objects.get().pk}/Étiquette.pdf") == PDF
    privacy.erase(Person.with_email(ALEX))
    assert not Attachment.objects.exists()
