"""The scorer `latent`: its rounds, and what `inspect` and `why` tell of its structures."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

import logicgraph as lg
from logicgraph.learning.encoding import latent_features
from logicgraph.learning.scorers.latent_descent import Fit, Round, best_round
from tests.learning.model.test_why import check_against_the_record
from tests.learning.scorers.test_latent_and_polynomial import TASK, clause
from tests.support.learning import corpus, f1
from tests.support.paths import EXAMPLES

FEATURES = """feature word(V, N, Hidden, Hidden.form) :- V -> N -> Hidden.
    classifier role: latent[sees=declared, cost=1]."""


def anywhere(words):
    return "x" if "a" in words else "y" if "b" in words else None


def in_front(words):
    return "x" if words[0] == "a" else None


def learned(label, role):
    task = lg.parse_rules(TASK % label + FEATURES)
    return lg.learn(lg.parse(corpus(clause, 300, role=role)), task), task


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Of an open rule, as it is saved."""
    folder = tmp_path_factory.mktemp("latent") / "model"
    learned("?", anywhere)[0].save(folder)
    return lg.load_model(folder)


def test_rounds_are_taken_where_they_help(model):
    (summary,) = model.inspect()
    assert summary.rounds["x"] > 0
    assert f"  rounds   x {summary.rounds['x']}" in str(summary)


def test_no_round_is_taken_where_the_first_structure_tells_all():
    model, task = learned("x", in_front)
    assert model.inspect()[0].rounds == {"": 0}
    assert f1(model, lg.parse(corpus(clause, 30, 1, role=in_front)), task) == 100


@pytest.mark.parametrize(
    ("margins", "best"),
    [([0.5, 0.2, 0.4, 0.6, 0.6, 0.9], 3), ([0.5, 0.2, 0.4, 0.3, 0.9], 0), ([0.5], 0)],
)
def test_the_rounds_end_when_the_loss_stops_falling(margins, best):
    rounds = (Round(Fit(None, 0, n), None, np.array([m])) for n, m in enumerate(margins))
    assert best_round(rounds, np.array([True]), np.array([True])).fit.rounds == best


def test_inspect_shows_latent_features_and_a_structure(model):
    (summary,) = model.inspect(features=1)
    assert "word(V, N, Hidden, a)" in dict(summary.features_for)
    assert summary.example.endswith("n v  N=n, V=v, ?=x")
    assert "  hidden   word a: Hidden=a" in str(summary).splitlines()


def test_why_shows_the_structure_whose_features_make_the_score(model):
    found = check_against_the_record(model, lg.parse(corpus(clause, 8, 1, role=anywhere)))
    marked = [explanation for explanation in found if "-[x," in explanation.edits[0]]
    assert marked
    for explanation in marked:
        place = explanation.text.split().index("a") + 1
        assert [choice.nodes for choice in explanation.hidden] == [{"Hidden": f"a/{place}"}]
        assert f"  hidden   word a: Hidden=a/{place}" in str(explanation).splitlines()


def test_a_scorer_from_before_rounds_were_stored(model):
    constraint, sentences = model.stored.scorers["role"], lg.parse(corpus(clause, 8, role=anywhere))
    arrays = {name: constraint.scorer.arrays()[name] for name in ("names", "weights", "values")}
    scorer = pickle.loads(pickle.dumps(type(constraint.scorer)(**arrays, search=np.array(True))))
    old = lg.Model(replace(model.stored, scorers={"role": replace(constraint, scorer=scorer)}))
    (summary,) = old.inspect()
    assert summary.features_for
    assert not summary.rounds
    assert check_against_the_record(old, sentences)[0].hidden


def test_parts_give_the_weights_of_the_whole(model, monkeypatch):
    monkeypatch.setattr(latent_features, "ROWS_AT_ONCE", 70)
    in_parts, whole = (m.stored.scorers["role"].scorer for m in (learned("?", anywhere)[0], model))
    assert in_parts.weights == pytest.approx(whole.weights)


def test_no_gold_label_helps_to_pick_a_derivation():
    task = lg.parse_rules("""about role. import "tasks/srl-latent.lg".
        classifier identify: latent[sees=declared, rounds=1].
        classifier classify: latent[sees=declared, rounds=1].""")
    model = lg.learn(EXAMPLES / "roles" / "train.gold_conll", task)
    gold = lg.read(EXAMPLES / "roles" / "dev.gold_conll")
    changes = 'E.label = "ARG4"', "delete E"
    others = [
        gold.rewrite(lg.parse_rules(f"rule r: E: _ -[type=role]-> _ => {c}.")) for c in changes
    ]
    # A score is that of the chosen derivation.
    edits = model.edits(gold).select("words", "score", "edit")
    assert len(edits)
    assert all(model.edits(other).select(edits.columns).equals(edits) for other in others)
