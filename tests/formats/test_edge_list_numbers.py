"""Decimal commas and thousands separators in edge lists."""

import warnings

import pytest

import logicgraph as lg
from tests.support.graphs import rewritten, rows


def table(separator, cells):
    lines = (f'n{row}|n{row + 1}|"{cell}"\n' for row, cell in enumerate(cells.split("|")))
    return ("from|to|km\n" + "".join(lines)).replace("|", separator)


def values(corpus, name="km"):
    return "|".join(value for _, value in rows(corpus, "E: A -> _", "A.form", f"E.{name}"))


@pytest.mark.parametrize(
    ("separator", "cells", "read", "warning"),
    [
        (
            ";",
            "28,5|n/a|3",
            "28.5|n/a|3",
            'among the numbers of km: 1, the first at <text>:3: "n/a"',
        ),
        (";", "28,5|170|1.200,5|-1.200|1.200.000", "28.5|170|1200.5|-1200|1200000", ""),
        (";", "1,200|3", "1.200|3", ""),
        (";", "1.200|3", "1.200|3", "two ways.*<text>:2"),
        (";", "1.125|0.5", "1.125|0.5", ""),
        (";", "0,5|0.5|1,200", "0.5|0.5|1,200", "two ways.*<text>:4"),
        (";", "1,2|1,2,3|a", "1,2|1,2,3|a", "two ways.*<text>:2"),
        (";", "1 200,5|1\u00a0200|1'200.5", "1200.5|1200|1200.5", ""),
        (";", "192.168.100.200|1.2.2020", "192.168.100.200|1.2.2020", ""),
        (",", "28.5|1,200|1,200,000.5|007", "28.5|1200|1200000.5|007", ""),
        (",", "1,200|3", "1200|3", ""),
        (",", "28,5|3", "28,5|3", "two ways.*<text>:2"),
        (",", "28,5|1.200,5", "28.5|1200.5", ""),
        ("\t", "1,200|3", "1,200|3", "two ways.*<text>:2"),
        ("\t", "1,200|0,5|1.200", "1.200|0.5|1200", ""),
        ("\t", "1.125|3", "1.125|3", ""),
    ],
)
def test_a_column_of_numbers(separator, cells, read, warning):
    text = table(separator, cells)
    with pytest.warns(match=warning) if warning else warnings.catch_warnings(action="error"):
        corpus = lg.parse(text, "csv")
    assert values(corpus) == read
    assert corpus.to_text() == text


def test_a_missing_weight_makes_no_header_and_no_label():
    with pytest.warns(match="no numbers"):
        corpus = lg.parse("a;b;n/a\nb;c;1.200,5\nc;d;2\n", "csv")
    assert values(corpus, "weight") == "n/a|1200.5|2"


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    ("action", "after"),
    [("E.km = 7", "7|1200"), ("E.km = 0.25", "0.25|1200"), ("delete E", "1200")],
)
def test_an_edit_changes_no_other_number(separator, action, after):
    rule = f"rule r: E: _[form=n0] -> _ => {action}."
    result = rewritten(table(separator, "1.000,5|1.200"), rule, "csv")
    assert values(lg.parse(result, "csv")) == after


def test_joined_files_keep_their_numbers(save):
    paths = [save("a.csv", "from,to,km\na,b,2\n"), save("b.csv", "from;to;km\nb;c;1,200\n")]
    assert values(lg.parse(lg.read(paths).to_text(), "csv")) == "2|1.200"
