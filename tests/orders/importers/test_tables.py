import pytest

from orders.importers.tables import Unreadable, read_table, read_text

COLUMNS = {"name": [], "note": ["Gift message"]}


def table(text):
    return read_table(text, COLUMNS, required=["name", "note"])


@pytest.fixture
def saved(tmp_path):
    def read(data, **options):
        (tmp_path / "file").write_bytes(data)
        return read_text(tmp_path / "file", max_bytes=1000, **options)

    return read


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
def test_layouts_give_the_same_cells(text):
    assert [row.cells for row in table(text).rows] == [{"name": "Ada", "note": "Hi, you"}]


def test_rows_keep_their_lines_past_a_cell_of_several():
    rows = table('Title\nname,note\nAda,"one\ntwo"\nBo\n').rows
    assert [(row.line, row.cells["note"]) for row in rows] == [(3, "one\ntwo"), (5, "")]


def test_an_unquoted_separator_and_an_open_quote_are_named_by_line():
    extra, unclosed = table('name,note\nAda,Hi, you\nBo,"Hi\nCy,Hello\n').problems
    assert extra.startswith("line 2: more cells")
    assert unclosed.startswith("line 3: a quote")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("name,age\n", "header with 'name' and 'note'"), ("name,note,gift message\n", "two columns")],
)
def test_an_unclear_header_is_refused(text, cause):
    with pytest.raises(Unreadable, match=cause):
        table(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings_give_the_same_text(saved, encoding):
    assert saved("Café –\xa05 €\r\nnext\r".encode(encoding)).content == "Café – 5 €\nnext\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("退货政策,收到商品后三十天内可以申请退货，运费由我们承担。", "gb18030"),
        ("退貨政策,收到商品後三十天內可以申請退貨，運費由我們承擔。", "cp950"),
    ],
)
def test_chinese_encodings_are_detected_and_reported_as_a_guess(saved, text, encoding):
    read = saved(text.encode(encoding))
    assert (read.content, read.guessed_encoding) == (text, encoding)


def test_a_named_encoding_settles_it(saved):
    assert saved("đơn".encode("cp1258"), encoding="cp1258").content == "đơn"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("crème brûlée\n".encode() + b"caf\xe9", "line 2: not utf-8"),
        (b"PK\x03\x04rest", "workbook"),
        (b"x" * 1001, "larger than"),
    ],
)
def test_what_is_not_text_or_too_large_is_refused(saved, data, cause):
    with pytest.raises(Unreadable, match=cause):
        saved(data)
