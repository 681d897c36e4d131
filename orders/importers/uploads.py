"""Imports the order and product files that staff upload.

A batch of orders commits with its progress, so another worker can resume a dead one's import.
"""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from config.lib import jobs
from orders.catalogue.importers.product_files import ProductFile
from orders.catalogue.records import ProductRecord
from orders.catalogue.saving import save_products
from orders.importers.base import Options, Pulse
from orders.importers.order_files import OrderFile
from orders.models import OrderImport
from orders.models.imports import Holds
from orders.records.saving import save_orders

PREVIEW_ROWS = 2_000
DRAFT_LIFE = timedelta(days=1)
PULSE_SECONDS = 10


def receive(file: "UploadedFile[bytes]", staff: User, holds: Holds) -> OrderImport:
    return OrderImport.objects.create(
        holds=holds, name=file.name or "", file=file, uploaded_by=staff, due_at=None
    )


def preview(upload: OrderImport, options: Options) -> OrderFile | ProductFile:
    with _checked(upload, options, PREVIEW_ROWS) as file:
        return file


def start(upload: OrderImport, options: Options) -> None:
    draft = OrderImport.objects.filter(pk=upload.pk, due_at=None, attempts=0).exclude(file="")
    draft.update(options=asdict(options), due_at=timezone.now(), problems=[], error="")


def discard(upload: OrderImport) -> None:
    """Deletes the uploaded file, unless it is being imported."""
    if OrderImport.objects.filter(pk=upload.pk, due_at=None).exclude(file="").update(file=""):
        upload.file.delete(save=False)


def work() -> None:
    """Runs the imports that are due, and deletes the files of finished and abandoned ones."""
    jobs.run_due(OrderImport.objects.all(), _run)
    has_run = Q(attempts__gt=0) | Q(done_at__isnull=False)
    is_over = has_run | Q(created_at__lt=timezone.now() - DRAFT_LIFE)
    for upload in OrderImport.objects.filter(is_over, due_at=None).exclude(file=""):
        discard(upload)


def _run(upload: OrderImport) -> None:
    last_pulse = time.monotonic()

    def pulse() -> None:
        nonlocal last_pulse
        if time.monotonic() - last_pulse > PULSE_SECONDS:
            upload.renew()
            last_pulse = time.monotonic()

    with _checked(upload, Options(**upload.options), None, pulse) as file:
        found = {"problems": file.problems, "unknown_statuses": file.unknown_statuses}
        if not file.can_be_saved:
            # It becomes a draft again, so that staff can fix what the preview did not reach.
            upload.renew(due_at=None, attempts=int(upload.saved > 0), **found)
            return
        upload.renew(total=file.count, notes=file.notes, **found)
        if isinstance(file, ProductFile):
            _save_products(upload, file)
        else:
            _save_orders(upload, file)
    upload.finish()


def _checked(
    upload: OrderImport, options: Options, limit: int | None, pulse: Pulse = lambda: None
) -> AbstractContextManager[OrderFile | ProductFile]:
    kind = ProductFile if upload.holds == Holds.PRODUCTS else OrderFile
    return kind.checked(Path(upload.file.path), options, limit, pulse)


def _save_orders(upload: OrderImport, file: OrderFile) -> None:
    for last_line, records in file.batches(upload.saved_to_line):
        with transaction.atomic():
            saved = save_orders(
                records, overwrite=file.options.overwrite, usual_currency=file.usual_currency
            )
            upload.renew(counts=dict(Counter(upload.counts) + saved), saved_to_line=last_line)


def _save_products(upload: OrderImport, file: ProductFile) -> None:
    """Saves the file in one call, which keeps its products apart. A second attempt starts over."""

    def records() -> Iterator[ProductRecord]:
        saved = 0
        for _, batch in file.batches():
            upload.renew(counts={"saved": saved})
            yield from batch
            saved += len(batch)

    upload.renew(counts=dict(save_products(records(), usual_currency=file.usual_currency)))
