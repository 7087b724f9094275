"""What people type at first: it works, or the message says what would."""

import warnings

import polars as pl
import pytest

import logicgraph as lg
from logicgraph.view.pictures.chart_data import Grid
from tests.support.corpora import conllu

NEWS = conllu("""
    1 Acme Acme PROPN _ Number=Sing 2 nsubj _ NE=B-ORG
    2 grew grow VERB _ Tense=Past 0 root _ _
""") + conllu("1 Good good ADJ _ _ 0 root _ _")
NEXT_SENTENCE = "A[] << B[], B.sentence = A.sentence + 1"


def test_keys_may_come_in_a_list():
    table = lg.parse(NEWS).query("H -> D").group_by(["H.lemma", "D.lemma"])
    assert table.rows() == [("grow", "Acme", 1)]


def test_a_pattern_across_sentences_asks_for_the_scope():
    with pytest.warns(lg.SpellingWarning, match="--scope document"):
        assert len(lg.parse(NEWS).query(NEXT_SENTENCE)) == 0
    with warnings.catch_warnings(action="error"):
        assert len(lg.parse(NEWS, scope="document").query(NEXT_SENTENCE)) == 2
        assert len(lg.parse(NEWS).query("A[] << B[], A.sentence = B.sentence")) == 1


def test_the_label_of_an_entity_asks_for_its_type():
    with pytest.warns(lg.SpellingWarning, match="label=ORG occurs only with type=entity"):
        lg.parse(NEWS).query("X[ORG]")


def test_an_edge_between_sentences_is_told_by_the_type_that_it_was_given():
    rule = "rule r: A[form=grew] < B[] => add A -[Result, type=link]-> B."
    linked = lg.parse(NEWS, scope="document").rewrite(lg.parse_rules(rule), to="jsonl")
    with pytest.warns(lg.SpellingWarning, match="label=Result occurs only with type=link;"):
        linked.query("A -[Result]-> B")


def test_no_text_is_written_under_the_name_of_a_workbook(tmp_path):
    with pytest.raises(lg.FileError, match="no workbook"):
        lg.parse(NEWS).query("X[]").write(tmp_path / "words.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_picture_shows_all_features_and_warns_of_a_name_that_nothing_has():
    assert "grew VERB Tense=Past" in str(lg.draw(lg.parse(NEWS), show="feats"))
    with pytest.warns(lg.SpellingWarning, match="has Tens; did you mean Tense"):
        lg.draw(lg.parse(NEWS), show="Tens")


def test_pairs_that_share_no_value_get_a_bar_each():
    pairs = pl.DataFrame({"V": f"v{n}", "O": f"o{n}", "count": 50 - n} for n in range(30))
    grid = Grid.of(pairs, may_be_sparse=False)
    assert (grid.values.shape, grid.rows.labels[0]) == ((30, 1), "v0 / o0")
