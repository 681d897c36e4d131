from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from config.lib import jobs
from config.roles import MANAGER
from orders.importers import uploads
from orders.importers.base import Options
from orders.models import Order, OrderImport
from tests.support.staff import hire, logged_in

pytestmark = pytest.mark.django_db

PAGE = reverse("admin:orders_orderimport_changelist")
ORDERS = "order,email\n" + "".join(f"{n},a@example.com\n" for n in range(5))


class Killed(BaseException):
    pass


@pytest.fixture
def manager():
    return logged_in(hire("mo", MANAGER))


def upload(client, text):
    url = client.post(PAGE, {"file": SimpleUploadedFile("orders.csv", text.encode())}).url
    return url, Path(OrderImport.objects.get().file.path)


def test_a_file_is_previewed_mapped_imported_and_deleted(manager):
    url, stored = upload(manager, "Beleg,Email,Item\nA-1,a@example.com,<b>Mug</b>\n")
    assert "is known as the order number" in manager.get(url).text
    assert "? × &lt;b&gt;Mug" in manager.post(url, {"column:Beleg": "number"}).text
    uploads.work()
    assert not Order.objects.exists()
    manager.post(url, {"column:Beleg": "number", "start": ""})
    assert "Waiting for a worker" in manager.get(url).text
    uploads.work()  # as the schedule does, whether or not the wake-up arrives
    assert "1 new, 0 updated" in manager.get(url).text
    assert Order.objects.get().number == "A-1"
    assert not stored.exists()


@pytest.mark.parametrize(
    "text",
    ["Beleg\n1", "order,date\n1,3/4/2027", "order,total\n1,1.250", "order,status\n1,v. weg"],
)
def test_the_page_names_its_own_choices_and_no_command_option(manager, text):
    page = manager.get(upload(manager, text)[0]).text
    assert " in the preview</li>" in page
    assert "use --" not in page


def test_a_bad_row_beyond_the_preview_brings_the_preview_back(manager, monkeypatch):
    monkeypatch.setattr(uploads, "PREVIEW_ROWS", 2)
    url, _ = upload(manager, ORDERS + "9,nope\n")
    assert "Line 7" not in manager.get(url).text
    manager.post(url, {"start": ""})
    uploads.work()
    assert "Line 7: customer email" in manager.get(url).text
    assert not Order.objects.exists()
    manager.post(url, {"start": "", "skip_bad_rows": "on"})
    uploads.work()
    assert Order.objects.count() == 5


@pytest.mark.both_databases
def test_another_worker_finishes_what_a_killed_one_began(manager, monkeypatch):
    def die(_):
        raise Killed

    monkeypatch.setattr("orders.importers.order_files.BATCH", 2)
    upload(manager, ORDERS)
    uploads.start(OrderImport.objects.get(), Options())
    with monkeypatch.context() as patch:
        patch.setattr("orders.importers.checked_files.time.sleep", die)
        with pytest.raises(Killed):
            uploads.work()
    dead = OrderImport.objects.get()
    uploads.work()
    assert Order.objects.count() == dead.saved == 2  # its claim has not run out yet
    OrderImport.objects.update(due_at=timezone.now())
    uploads.work()
    assert OrderImport.objects.get().counts == {"created": 5}
    with pytest.raises(jobs.ClaimLost):
        dead.renew(saved_to_line=0)


def test_a_file_that_nobody_starts_is_deleted_after_a_day(manager):
    url, stored = upload(manager, ORDERS)
    OrderImport.objects.update(created_at=timezone.now() - timedelta(hours=25))
    uploads.work()
    assert not stored.exists()
    assert "Nothing was imported" in manager.post(url, {"start": ""}).text


def test_support_staff_cannot_import(manager):
    url, _ = upload(manager, ORDERS)
    support = logged_in(hire("sam"))
    answers = [support.get(PAGE), support.post(PAGE), support.post(url, {"start": ""})]
    assert {answer.status_code for answer in answers} == {403}
