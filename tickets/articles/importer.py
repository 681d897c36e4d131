"""Imports help articles from files. Everything is checked first, and then all or none is saved."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from config.lib.tables import open_table
from config.lib.text_files import MEGABYTE, Unreadable, open_text
from tickets.articles.documents import Fields, read_html, read_markdown
from tickets.articles.sections import plain_line, sections
from tickets.models import Article, title_key
from tickets.models.articles import FROM_WEB

MAX_DOCUMENT_BYTES = 1 * MEGABYTE
MAX_TABLE_BYTES = 10 * MEGABYTE
MAX_UPLOAD_BYTES = MAX_TABLE_BYTES
MAX_ARTICLES = 2_000

READERS = {".md": read_markdown, ".markdown": read_markdown, ".html": read_html, ".htm": read_html}
TABLES = (".csv", ".tsv", ".txt", ".xlsx")
FENCE = re.compile("`{3,}|~{3,}")  # ends a table that was copied with its code block
COLUMNS = {
    "question": ["questions", "title"],
    "answer": ["answers", "body"],
    "url": ["link"],
    "other_ways_to_ask": [],
}


@dataclass
class Report:
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    changed: list[Article] = field(default_factory=list)

    @property
    def summary(self) -> str:
        return (
            f"Articles imported: {self.created} new, {self.updated} updated, "
            f"{self.unchanged} unchanged."
        )


@dataclass(frozen=True)
class Draft:
    place: str  # the file and line, for messages
    fields: Fields

    @property
    def key(self) -> str:
        return title_key(self.fields["title"])


def import_articles(path: Path, encoding: str = "", *, overwrite: bool = False) -> Report:
    report = Report()
    drafts = [
        draft
        for file in _files(path, report)
        for draft in _read(str(file), file, encoding, report, source=file.resolve().as_uri())
    ]
    return _check_and_save(str(path), drafts, report, overwrite)


def import_uploads(
    uploads: Sequence["UploadedFile[bytes]"], encoding: str = "", *, overwrite: bool = False
) -> Report:
    """Imports the files that staff upload. A name is no source, since two may be alike."""
    if sum(upload.size or 0 for upload in uploads) > MAX_UPLOAD_BYTES:
        limit = MAX_UPLOAD_BYTES // MEGABYTE
        return Report(problems=[f"One upload may hold {limit} MB. Choose fewer or smaller files."])
    report, drafts = Report(), list[Draft]()
    with TemporaryDirectory() as folder:
        file = Path(folder, "upload")
        for upload in uploads:
            file.write_bytes(upload.read())
            drafts += _read(upload.name or "", file, encoding, report)
    return _check_and_save(", ".join(map(str, uploads)), drafts, report, overwrite)


def _check_and_save(name: str, drafts: list[Draft], report: Report, overwrite: bool) -> Report:
    if len(drafts) > MAX_ARTICLES:
        report.problems.append(f"{name}: more than {MAX_ARTICLES:,} articles")
    else:
        report.problems += _faults(drafts)
    if not drafts and not report.problems:
        report.problems.append(f"{name}: holds no articles")
    if not report.problems:
        _save(drafts, report, overwrite)
    return report


def _files(path: Path, report: Report) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file() and not any(part[0] == "." for part in file.relative_to(path).parts)
    ]
    documents = [file for file in files if file.suffix.lower() in READERS]
    if skipped := len(files) - len(documents):
        report.notes.append(f"Files skipped as neither Markdown nor HTML: {skipped}.")
    if len(documents) > MAX_ARTICLES:
        report.problems.append(f"{path}: more than {MAX_ARTICLES:,} articles")
        return []
    return documents


def _read(
    name: str, file: Path, encoding: str, report: Report, source: str = ""
) -> Iterator[Draft]:
    reader = READERS.get(Path(name).suffix.lower())
    try:
        if reader:
            text = open_text(file, MAX_DOCUMENT_BYTES, encoding)
            report.notes += [f"{name}: {note}" for note in text.notes]
            fields = reader(text.read(), Path(name).stem)
            yield Draft(name, fields | {"source": source} if source else fields)
        elif Path(name).suffix.lower() in TABLES:
            yield from _read_table(name, file, encoding, report)
        else:
            raise Unreadable("not a Markdown, HTML, CSV or XLSX file")
    except Unreadable as problem:
        report.problems.append(f"{name}: {problem}")
    except RecursionError:
        report.problems.append(f"{name}: nested too deeply")


def _read_table(name: str, file: Path, encoding: str, report: Report) -> Iterator[Draft]:
    names = [each for column, others in COLUMNS.items() for each in (column, *others)]
    table = open_table(file, names, MAX_TABLE_BYTES, encoding)
    rows = table.named_rows(COLUMNS, required=["question", "answer"])
    for line, cells in islice(rows, MAX_ARTICLES + 1):
        if not FENCE.fullmatch("".join(cells.values())):
            yield Draft(f"{name}: line {line}", _fields(cells))
    report.notes += [f"{name}: {note}" for note in table.notes]
    report.problems += [f"{name}: {problem}" for problem in table.problems]


def _fields(cells: dict[str, str]) -> Fields:
    title, body = plain_line(cells.pop("question")), cells.pop("answer")
    if "</" not in body:  # a line break in a cell is meant, and Markdown would join the lines
        body = re.sub(r"(?<=\S) *\n(?=\S)", "  \n", body)
    return {"title": title, "body": body, **cells}


def _faults(drafts: list[Draft]) -> Iterator[str]:
    first_seen: dict[str, Draft] = {}
    for draft in drafts:
        first = first_seen.setdefault(draft.key, draft)
        if not draft.key:
            yield f"{draft.place}: the question or title is empty"
        elif first is not draft:
            yield f"{draft.place}: {draft.fields['title']!r:.80} is also in {first.place}"
        else:
            yield from (f"{draft.place}: {fault}" for fault in faults_of(Article(**draft.fields)))


def faults_of(article: Article) -> Iterator[str]:
    try:
        if article.body:
            article.clean_fields()
        if not sections(article.body):
            yield "the answer has no text"
    except ValidationError as error:
        yield from (f"{name}: {' '.join(causes)}" for name, causes in error.message_dict.items())
    except RecursionError:
        yield "nested too deeply"


@transaction.atomic
def _save(drafts: list[Draft], report: Report, overwrite: bool) -> None:
    by_title = {title_key(article.title): article for article in Article.objects.all()}
    titles = {draft.key for draft in drafts}
    # The file or staff may have changed a title.
    others = [old for key, old in by_title.items() if key not in titles]
    by_old_title = {title_key(old.imported.get("title", "")): old for old in others}
    by_source = {
        old.source: old
        for old in others
        if old.source and title_key(old.imported.get("title", "")) not in titles
    }
    for draft in drafts:
        fields = draft.fields | {"title": " ".join(draft.fields["title"].split())}
        article = by_title.get(draft.key) or by_old_title.get(draft.key)
        article = article or by_source.pop(fields.get("source", ""), None)
        if article is None or article.is_demo:
            create(fields, report, replacing=article)
            continue
        if article.source.startswith(FROM_WEB):  # or the next refresh would undo this import
            fields = {"source": "", "published": True} | fields
        if kept := update(article, fields, report, overwrite):
            names = ", ".join(name.replace("_", " ") for name in kept)
            report.notes.append(
                f"{article.title!r}: kept what staff wrote ({names}), which differs from the file. "
                "Use --overwrite to replace it."
            )


def create(fields: Fields, report: Report, *, replacing: Article | None) -> Article:
    """Saves a new article, in place of the demo article with its title if there is one."""
    if replacing and replacing.source:  # its translations would contradict the shop's own
        Article.objects.filter(is_demo=True, source__startswith=f"{replacing.source}:").delete()
    article = Article(pk=replacing.pk if replacing else None, imported=fields, **fields)
    article.save()
    report.created += 1
    report.changed.append(article)
    return article


def update(article: Article, fields: Fields, report: Report, overwrite: bool) -> list[str]:
    """Saves the fields that staff have not edited, and returns the names of those held back."""
    differing = [name for name in fields if not _is_same(getattr(article, name), fields[name])]
    kept = [name for name in differing if not overwrite and _was_edited(article, name)]
    changes = {name: fields[name] for name in differing if name not in kept}
    article.imported |= {n: v for n, v in fields.items() if n not in kept or n == "title"}
    for name, value in changes.items():
        setattr(article, name, value)
    article.save(update_fields=None if changes else ["imported"])
    report.updated += bool(changes)
    report.unchanged += not changes
    report.changed += [article] if changes else []
    return kept


def edited_fields(article: Article) -> list[str]:
    names = ("title", "body", "url", "other_ways_to_ask", "published")
    return [name for name in names if _was_edited(article, name)]


def _was_edited(article: Article, name: str) -> bool:
    imported = article.imported.get(name, getattr(Article(), name))
    return name != "source" and not _is_same(getattr(article, name), imported)


def _is_same(one: object, other: object) -> bool:
    """Compares two values, ignoring line ends, which a browser's form turns into CR LF."""
    return str(one).strip().splitlines() == str(other).strip().splitlines()
