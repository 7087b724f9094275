"""Fitting a scorer a piece of its examples at a time."""

import numpy as np
import pytest
from scipy.sparse import csr_array

import logicgraph as lg
from logicgraph.learning import held_out, training
from logicgraph.learning.encoding import features
from logicgraph.learning.encoding.vocabulary import Encoder
from logicgraph.learning.scorers import running
from logicgraph.learning.scorers.linear import solve
from tests.support.corpora import conllu
from tests.support.learning import METRIC, RELABEL, TRAIN, UNDO, corpus, f1, files_of

TASK = UNDO + RELABEL + METRIC


def sentence(rng, noise):
    """The tag of the dependent tells its label, but for some noise. Forms are nearly unique."""
    tag = rng.choice("AB")
    label = "obl:x" if (tag == "A") != (rng.random() < noise) else "obl"
    head, word = (f"w{rng.randrange(400)}" for _ in range(2))
    return conllu(f"1 {head} {head} V _ _ 0 root\n2 {word} {word} {tag} _ _ 1 {label}")


@pytest.fixture
def rows_encoded(monkeypatch):
    """Makes 600 rows too many, and gathers the size of each matrix."""
    for name, value in ("FIRST_SAMPLE", 50), ("MOST_HARD_ENTRIES", 100), ("PIECE_ENTRIES", 4000):
        monkeypatch.setattr(training, name, value)
    monkeypatch.setattr(running, "COST", 0.1)
    sizes, encode_all = [], Encoder.encode_all
    monkeypatch.setattr(
        Encoder, "encode_all", lambda self, rows: sizes.append(len(rows)) or encode_all(self, rows)
    )
    return sizes


def learned(noise, task=TASK):
    return lg.learn(lg.parse(corpus(sentence, 600, noise=noise)), lg.parse_rules(task))


def test_noisy_examples_are_all_learned_from_but_never_held_at_once(rows_encoded):
    model = learned(noise=0.05)
    assert max(rows_encoded) < 200
    assert sum(rows_encoded) == 50 + 2 * 600
    assert f1(model, lg.parse(corpus(sentence, 50, 1, noise=0)), lg.parse_rules(TASK)) == 100


def test_the_scores_of_pure_noise_are_held_out(rows_encoded):
    assert learned(noise=0.5).inspect()[0].precision < 58


def test_a_classifier_with_options_gets_one_matrix(rows_encoded):
    learned(noise=0.5, task=TASK + "classifier mark: linear[cost=0.1].")
    assert max(rows_encoded) > 300


def test_the_rarest_columns_go(rows_encoded, monkeypatch):
    monkeypatch.setattr(training, "MOST_COLUMNS", 150)
    model = learned(noise=0.05)
    assert len(model.stored.scorers["mark"].vocabulary.features) < 150
    assert "upos=A" in model.stored.scorers["mark"].vocabulary.names["D"]


@pytest.mark.parametrize("seed", range(3))
def test_a_first_piece_gives_what_the_solver_gives(seed, monkeypatch):
    monkeypatch.setattr(running, "PASSES", 100)
    rng = np.random.default_rng(seed)
    rows, labels = csr_array(rng.random((40, 6)).round()), rng.random(40) < 0.3
    fit = running.RunningFit(np.zeros(6, np.float32))
    fit.learn(rows, labels, np.ones(40, bool))
    assert fit.result().weights == pytest.approx(
        solve(rows, labels, running.COST, 100)[0], abs=0.01
    )


def test_a_model_does_not_depend_on_how_pairs_and_folds_are_cut(monkeypatch, tmp_path):
    lg.learn(lg.parse(TRAIN), "ud-enhance", preset="quick").save(tmp_path / "whole")
    monkeypatch.setattr(features, "PAIRS_AT_ONCE", 100)
    monkeypatch.setattr(held_out, "NODES_AT_ONCE", 50)
    lg.learn(lg.parse(TRAIN), "ud-enhance", preset="quick").save(tmp_path / "cut")
    assert files_of(tmp_path / "cut") == files_of(tmp_path / "whole")
