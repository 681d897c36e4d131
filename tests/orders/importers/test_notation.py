from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orders.importers.notation import BadCell, Notation, Unsettled


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2027-03-14 09:30:00 +0100", "2027-03-14T09:30:00+01:00"),
        ("2027/3/14 9:30", "2027-03-14T09:30:00"),
        ("2027年3月14日", "2027-03-14T00:00:00"),
        ("3/14/27 9:30 PM", "2027-03-14T21:30:00"),
        ("04.03.2027", "2027-03-04T00:00:00"),
        ("14-Mar-27", "2027-03-14T00:00:00"),
        ("March 14, 2027 9:30 am PST", "2027-03-14T09:30:00-08:00"),
        ("14 Mar 2027 09:30 GMT+7", "2027-03-14T09:30:00+07:00"),
        ("46460.5", "2027-03-14T12:00:00"),
        ("20270314", "2027-03-14T00:00:00"),
    ],
)
def test_dates(text, moment):
    (notation := Notation()).notice_date(text)
    assert notation.moment(text).isoformat() == moment


@pytest.mark.parametrize(
    "text", ["March 2027", "14 March", "2027-14-03", "12", "1 May 2027 9:00 IST"]
)
def test_a_date_is_never_completed_by_a_guess(text):
    with pytest.raises(BadCell):
        Notation().moment(text)


@pytest.mark.parametrize(
    "text", ["1234.5", "1.234,50 €", "$1,234.50", "1 234,5", "CHF 1'234.50", "1.2345E+03"]
)
def test_amounts(text):
    assert Notation().amount(text) == Decimal("1234.5")


@pytest.mark.parametrize(("other", "amount"), [("9,90", "1250"), ("9.90", "1.25")])
def test_another_amount_settles_what_a_mark_means(other, amount):
    notation = Notation()
    with pytest.raises(Unsettled, match="--decimal-mark"):
        notation.amount("1.250")
    notation.notice_amount(other)
    assert notation.amount("1.250") == Decimal(amount)


@settings(max_examples=150)
@given(st.text("0123456789.,-/: +EMarZ()€٣", min_size=1, max_size=24))
def test_any_text_is_read_or_refused_as_a_bad_cell(text):
    notation = Notation(date_order="dmy")
    for read in (notation.moment, notation.amount):
        try:
            assert read(text) is not None
        except BadCell as refusal:
            cause = str(refusal)
            assert any(words in cause for words in ("is not a", "could be", "time zone"))
