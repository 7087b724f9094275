import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import polars as pl
import pytest

import logicgraph as lg
from logicgraph.view.pictures.chart_data import Grid
from tests.support.commands import DEV, TRAIN, snapshot

ORDER = pl.DataFrame(
    {
        "file": ["ud/en/a.conllu", "ud/lt/a.conllu", "ud/lt/a.conllu"],
        "V << O": [True, False, True],
        "count": [5, 3, 1],
        "share": [1.0, 0.75, 0.25],
    }
)


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def shown(grid):
    return grid.rows.labels, grid.columns.labels, np.nan_to_num(grid.values, nan=-1).tolist()


def test_the_keys_of_a_table_become_its_rows_and_columns():
    files = ["en/a.conllu", "lt/a.conllu"]
    assert shown(Grid.of(ORDER)) == (files, ["true", "false"], [[1, -1], [0.25, 0.75]])
    assert shown(Grid.of(ORDER, "count"))[2] == [[5, -1], [1, 3]]
    distances = pl.DataFrame({"distance": [2, -1, 10], "count": [9, 4, 1]})
    assert shown(Grid.of(distances)) == (["-1", "2", "10"], ["count"], [[4], [9], [1]])
    two_way = pl.DataFrame({"V": ["a"], "*": [1], "count": [2], "z": [3]})
    assert shown(Grid.of(two_way)) == (["a"], ["*", "count", "z"], [[1, 2, 3]])


def test_a_pandas_table_has_its_index_as_a_key():
    table = pd.crosstab(pd.Series(["a", "b"], name="V"), pd.Series([7, 8], name="N"))
    assert shown(lg.chart(table)._grid) == (["a", "b"], ["7", "8"], [[1, 0], [0, 1]])


@pytest.mark.parametrize("kind", ["bars", "heatmap"])
def test_labels_stay_text(kind):
    table = pl.DataFrame({"$a$": ["$\\frac$", "<猫>\x1b"], "b": ["_x", None], "count": [1, 2]})
    found = texts(lg.chart(table, kind=kind, title="$5 & $6").to_svg())
    assert {"$a$", "$\\frac$", "<猫>\ufffd", "_x", "_", "$5 & $6"} <= set(found)


def test_a_large_table_is_cut_and_says_so():
    table = pl.DataFrame({"a": range(1500), "b": np.arange(1500) % 30, "count": 1})
    grid = Grid.of(table)
    assert (grid.values.shape, grid.note) == (
        (40, 24),
        "the first 40 of 1,500 rows and 24 of 30 columns",
    )


def test_a_chart_has_no_date_and_no_random_names(tmp_path):
    chart = lg.chart(ORDER)
    assert (svg := chart.to_svg()) == chart._repr_svg_()
    assert "dc:date" not in svg
    for suffix, start in ("png", b"\x89PNG"), ("pdf", b"%PDF"):
        chart.write(path := tmp_path / f"chart.{suffix}")
        assert path.read_bytes().startswith(start)
        assert b"Date" not in path.read_bytes()


def test_the_command_draws_beside_the_table_or_instead(run, among_examples_in_small_shards):
    command = "query", "V -[obj]-> O", TRAIN, DEV, "--group-by", "file,V << O"
    assert run(*command, "--chart", "a.svg").out == run(*command).out
    assert {TRAIN, DEV, "V << O"} <= set(texts(Path("a.svg").read_text()))
    assert run(*command, "--limit", 0, "-o", "b.svg") == (0, "", "")
    assert "the table is empty" in texts(Path("b.svg").read_text())


def test_without_matplotlib_nothing_is_written(run, among_examples_in_small_shards, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    before = snapshot()
    status, _, err = run("query", "X[]", DEV, "--group-by", "X", "--chart", "a.png", "-o", "a.tsv")
    assert (status, "pip install 'logicgraph[charts]'" in err, snapshot()) == (1, True, before)


@pytest.mark.parametrize(
    ("table", "value", "message"),
    [
        (ORDER["file", "V << O"], None, "no column of numbers to draw"),
        (ORDER, "shares", "did you mean share?"),
        (pl.concat([ORDER, ORDER]), None, "several rows with the same file and V << O"),
    ],
)
def test_what_cannot_be_drawn_is_refused(table, value, message):
    with pytest.raises(lg.LogicGraphError, match=message):
        lg.chart(table, value)
