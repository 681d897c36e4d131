import re

import pytest
from django.template.loader import render_to_string
from hypothesis import given, settings
from hypothesis import strategies as st

from config.lib.charts import Chart

KINDS = ["line", "bar", "stacked"]


def chart(kind, *rows, unit=""):
    labels = [f"Day {n}" for n in range(len(rows[0]))]
    return Chart(kind, "Sales", labels, {f"S{n}": list(row) for n, row in enumerate(rows)}, unit)


def drawn(chart):
    return render_to_string("charts/chart.html", {"chart": chart})


@pytest.mark.parametrize(
    ("kind", "rows", "ticks"),
    [
        ("bar", [[3, 17]], "0 5 10 15 20"),
        ("bar", [[1]], "0 1"),
        ("bar", [[0, 0]], "0 1"),
        ("line", [[0.0012, 0.003]], "0 0.001 0.002 0.003"),
        ("line", [[-1200, 2600]], "-2k -1k 0 1k 2k 3k"),
        ("bar", [[30], [30], [-10]], "-10 0 10 20 30"),
        ("stacked", [[30], [30], [-10]], "-20 0 20 40 60"),
    ],
)
def test_ticks_are_round_and_take_in_zero_and_every_value(kind, rows, ticks):
    assert [tick.text for tick in chart(kind, *rows).ticks] == ticks.split()


def test_a_missing_value_breaks_the_line_and_is_not_zero():
    gapped = chart("line", [1, 2, None, 4, float("nan")], unit="%")
    assert gapped.shapes[0].path == "M10.00 75.00L30.00 50.00M70.00 0.00"
    assert [column.values[0][1] for column in gapped.columns] == ["1%", "2%", "–", "4%", "–"]


def test_a_lone_point_is_a_dot_however_many_labels_there_are():
    lone = chart("line", [None] * 199 + [5])
    assert lone.shapes[0].dots.count("M") == 1
    assert len(lone.shown_labels) == 6


@pytest.mark.parametrize("rows", [[[]], [[None, None]]])
def test_with_no_data_it_says_so(rows):
    assert "Nothing to show" in drawn(chart("bar", *rows))


def test_every_value_is_in_a_table_and_text_stays_text():
    page = drawn(Chart("bar", '"><i>', ["<i>"], {"<i>": [1234.5]}, "<i>"))
    assert "<td>1,234.5 &lt;i&gt;</td>" in page
    assert "<i>" not in page


def test_a_series_of_the_wrong_length_is_refused_by_name():
    with pytest.raises(ValueError, match="Sold has 1 values for 2 labels"):
        Chart("bar", "Sales", ["a", "b"], {"Sold": [1]})


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.sampled_from(KINDS),
    st.lists(st.lists(st.none() | st.floats(), min_size=3, max_size=3), min_size=1, max_size=3),
)
def test_any_numbers_stay_inside_the_plot(kind, rows):
    paths = "".join(shape.path for shape in chart(kind, *rows).shapes)
    assert all(0 <= float(number) <= 100 for number in re.findall(r"[^MLVhz ]+", paths))
