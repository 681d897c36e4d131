import json
import re
from html import unescape

import pytest
from django.template.loader import render_to_string

from config.lib.charts import Chart


def chart(kind, *rows, unit=""):
    labels = [f"Day {n}" for n in range(len(rows[0]))]
    return Chart(kind, "Sales", labels, {f"S{n}": list(row) for n, row in enumerate(rows)}, unit)


def drawn(chart):
    return render_to_string("staff/chart.html", {"chart": chart})


def test_a_missing_value_is_a_gap_and_is_not_zero():
    gapped = chart("line", [0, 2, None, float("inf"), float("nan")], unit="%")
    [data] = re.findall(r'data-chart="([^"]*)"', drawn(gapped))
    assert json.loads(unescape(data))["series"] == [["S0", [0, 2, None, None, None]]]
    assert [values[0] for _, values in gapped.rows] == ["0%", "2%", "–", "–", "–"]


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
