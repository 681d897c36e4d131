import zipfile

import openpyxl
import pytest

from config.lib.tables import open_table
from config.lib.text_files import Unreadable, open_text

COLUMNS = {"name": [], "note": ["Gift message"]}


def read(path):
    table = open_table(path, ["name", "note", "Gift message"], max_bytes=1_000_000)
    return dict(table.named_rows(COLUMNS, required=["name", "note"])), table.problems


@pytest.fixture
def table(tmp_path):
    def table(text):
        (tmp_path / "file").write_bytes(text.encode())
        return read(tmp_path / "file")

    return table


@pytest.fixture
def saved(tmp_path):
    def saved(data, **options):
        (tmp_path / "file").write_bytes(data)
        return open_text(tmp_path / "file", max_bytes=1_000_000, **options)

    return saved


@pytest.mark.parametrize(
    "text",
    [
        'name,note\nAda,"Hi, you"\n',
        "name;note\nAda;Hi, you\n",
        "name\tnote\nAda\tHi, you",
        "sep=|\nname|note\nAda|Hi, you\n",
        'Our 12" list,\n\n NAME , Gift_Message \n,\n\nAda, "Hi, you"\n',
        ',note,other,name,\n,"Hi, you",x,Ada,\n,note,other,name,\n',
    ],
)
def test_layouts_give_the_same_cells(table, text):
    assert list(table(text)[0].values()) == [{"name": "Ada", "note": "Hi, you"}]


def test_rows_keep_their_lines_past_a_cell_of_several(table):
    rows, _ = table('Title\nname,note\nAda,"one\ntwo"\nBo\n')
    assert [(line, row["note"]) for line, row in rows.items()] == [(3, "one\ntwo"), (5, "")]


def test_an_unquoted_separator_and_an_open_quote_are_named_by_line(table):
    extra, unclosed = table('name,note\nAda,Hi, you\nBo,"Hi\nCy,Hello\n')[1]
    assert extra.startswith("line 2: more cells")
    assert unclosed.startswith("line 3: a quote")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("name,age\n", "header with 'name' and 'note'"), ("name,note,gift message\n", "two columns")],
)
def test_an_unclear_header_is_refused(table, text, cause):
    with pytest.raises(Unreadable, match=cause):
        table(text)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]
)
def test_encodings_give_the_same_text(saved, encoding):
    assert saved("Café –\xa05 €\r\nnext\r".encode(encoding)).read() == "Café – 5 €\nnext\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("shift", range(4))
def test_a_character_across_the_end_of_the_sample_does_not_change_the_encoding(
    saved, encoding, shift
):
    text = "x" * shift + "😊😊😊ß\r\n" * 10_000
    assert saved(text.encode(encoding)).read() == text.replace("\r", "")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("退货政策,收到商品后三十天内可以申请退货，运费由我们承担。", "gb18030"),
        ("退貨政策,收到商品後三十天內可以申請退貨，運費由我們承擔。", "cp950"),
        ("返品について,商品の到着から三十日以内であれば返品できます。", "cp932"),
    ],
)
def test_an_older_encoding_is_found_and_reported_as_a_guess(saved, text, encoding):
    text = "plain,text\n" * 500 + text + "\n"
    file = saved(text.encode(encoding))
    assert (file.read(), len(file.notes)) == (text, 1)


def test_an_accent_far_down_a_windows_file_is_read_and_reported(saved):
    text = "plain\n" * 50_000 + "Köln\n"
    file = saved(text.encode("cp1252"))
    assert file.read() == text
    assert "read as cp1252" in file.notes[0]


def test_a_named_encoding_settles_it(saved):
    assert saved("đơn".encode("cp1258"), encoding="cp1258").read() == "đơn\n"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("crème\n".encode() * 20_000 + b"caf\xe9", "line 20001: not UTF-8"),
        (b"PK\x03\x04rest", "workbook"),
        (b"x" * 1_000_001, "larger than"),
    ],
    ids=range(3),
)
def test_what_is_not_text_or_too_large_is_refused(saved, data, cause):
    with pytest.raises(Unreadable, match=cause):
        saved(data).read()


def test_a_workbook_is_read_from_the_sheet_that_has_the_header(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    for row in (["Our list"], [], ["Name", "Note"], ["Ada", 0.1 + 0.2], [42, 9.2001901e21]):
        sheet.append(row)
    sheet["A5"].number_format = "00000"
    book.save(tmp_path / "any name")
    rows = {4: {"name": "Ada", "note": "0.3"}, 5: {"name": "00042", "note": "9.20019E+21"}}
    assert read(tmp_path / "any name") == (rows, [])


@pytest.mark.parametrize(("size", "cause"), [(1001, "once unpacked"), (10, "not XLSX")])
def test_an_archive_is_measured_before_it_is_unpacked(tmp_path, monkeypatch, size, cause):
    monkeypatch.setattr("config.lib.tables.MAX_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * size)
    with pytest.raises(Unreadable, match=cause):
        read(tmp_path / "big.xlsx")
