"""Imports the article files that staff upload, and words the messages for their page."""

import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files.uploadedfile import UploadedFile

from config.lib.text_files import MEGABYTE
from tickets.articles.importer import MAX_TABLE_BYTES, Report, import_files

MAX_FILES = 100  # Django refuses a form with more
MAX_BYTES = MAX_TABLE_BYTES
PAGE_WORDS = {
    r"use --encoding( to name its encoding)?": "choose its encoding under “More options”",
    r"Use --overwrite to replace it": "To replace it, tick the box under “More options”",
}


def import_uploads(
    uploads: Sequence["UploadedFile[bytes]"], encoding: str = "", *, overwrite: bool = False
) -> Report:
    if sum(upload.size or 0 for upload in uploads) > MAX_BYTES:
        limit = MAX_BYTES // MEGABYTE
        return Report(problems=[f"One upload may hold {limit} MB. Choose fewer or smaller files."])
    with TemporaryDirectory() as folder:
        files = [(upload.name or "", Path(folder, str(n))) for n, upload in enumerate(uploads)]
        for upload, (_, path) in zip(uploads, files, strict=True):
            path.write_bytes(upload.read())
        report = import_files(files, encoding, overwrite=overwrite)
    for pattern, words in PAGE_WORDS.items():
        report.notes = [re.sub(pattern, words, note) for note in report.notes]
        report.problems = [re.sub(pattern, words, problem) for problem in report.problems]
    return report
