import pytest

from tickets.articles.sections import LONGEST, sections


def test_a_section_carries_the_headings_above_it():
    found = sections("## Express\n### Cost\n**$9**, ~~$12~~\n## Standard\nFree,\nalways.")
    assert [each.text for each in found] == ["Express: Cost\n$9,", "Standard\nFree, always."]


def test_a_table_is_one_line_a_row():
    assert sections("|Zone|Days|\n|-|-|\n|EU|5|")[0].text == "Zone | Days\nEU | 5"


@pytest.mark.parametrize("unit", ["It costs $5.95 today. ", "运费是五元。", "word ", "字"])
def test_long_text_is_cut_to_size_and_none_is_lost(unit):
    pieces = [each.text for each in sections(unit * 900)]
    assert all(len(piece) <= LONGEST and piece.endswith(unit.strip()) for piece in pieces)
    assert "".join(pieces).count(unit.strip()) == 900
