"""Seeded random tables: sound ones are read exactly, and damaged ones never crash the reader."""

import csv
from io import StringIO
from pathlib import Path
from random import Random

import openpyxl
import pytest

from config.lib.tables import open_table
from orders.importers.base import Options
from orders.importers.order_files import OrderFile

SAMPLES = sorted((Path(__file__).parent / "samples").iterdir())
TITLES = ["order", "item", "city", "note"]
PIECES = ["Mug", "é", "茶", '"', '""', ",", ";", "|", " ", "'", "7"]
DAMAGE = [b'"', b",", b"\t", b"\n", b"\0", b"\xff", b"-", b"9" * 30, b"E+99", b"NaN", b"0", b""]


def random_rows(random, pieces):
    def cell():
        return "".join(random.choices(pieces, k=random.randrange(5))).strip()

    return [[str(n), cell(), cell(), cell()] for n in range(1, random.randrange(2, 7))]


def read(path):
    table = open_table(path, TITLES, 10**6)
    rows = [cells for _, cells in table.rows()]
    assert (table.titles, table.problems) == (TITLES, [])
    return rows


@pytest.mark.parametrize("separator", ",;\t|")
def test_what_a_spreadsheet_writes_is_read_back(tmp_path, separator):
    for seed in range(60):
        random = Random(seed)
        rows = random_rows(random, [*PIECES, "\n"])
        quoting = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        writer = csv.writer(text := StringIO(), delimiter=separator, quoting=quoting)
        writer.writerows([TITLES, *rows])
        encoding = random.choice(["utf-8", "utf-8-sig", "utf-16"])
        (tmp_path / "table").write_bytes(text.getvalue().encode(encoding))
        found = [[cell.split() for cell in row] for row in read(tmp_path / "table")]
        assert found == [[cell.split() for cell in row] for row in rows], seed


def test_quotes_never_join_the_rows_or_cells_of_a_report_that_quotes_nothing(tmp_path):
    for seed in range(200):
        rows = random_rows(Random(seed), PIECES)
        (tmp_path / "table").write_text(
            "".join("\t".join(r) + "\n" for r in [TITLES, *rows]), "utf-8"
        )
        found = [
            [cell.replace('"', "").strip() for cell in row] for row in read(tmp_path / "table")
        ]
        assert found == [[cell.replace('"', "").strip() for cell in row] for row in rows], seed


def test_a_workbook_is_read_back(tmp_path):
    for seed in range(4):
        book, rows = openpyxl.Workbook(), random_rows(Random(seed), [*PIECES, "\n", "\t"])
        for row in [TITLES, *rows]:
            book.active.append(row)
        book.save(tmp_path / "table.xlsx")
        assert read(tmp_path / "table.xlsx") == rows, seed


@pytest.mark.django_db
def test_a_damaged_export_gives_orders_or_a_cause(tmp_path):
    for seed in range(150):
        random = Random(seed)
        content = bytearray(random.choice(SAMPLES).read_bytes())
        for _ in range(random.randrange(1, 4)):
            at = random.randrange(len(content))
            content[at : at + random.randrange(4)] = random.choice(DAMAGE)
        (tmp_path / "file").write_bytes(content)
        with OrderFile.checked(tmp_path / "file", Options()) as file:
            assert file.can_be_saved or file.problems, seed
