"""Trained rules that leave a value open, and the task statements that steer their training."""

import random

import pytest
from sklearn.linear_model import LogisticRegression

import logicgraph as lg
from logicgraph.errors import RuleError
from tests.support.corpora import conllu
from tests.support.learning import NOUNS, corpus, f1

ROLES = {"in": "place", "at": "time", "by": "agent", "of": None}
CLEAR = "input { rule clear: E: _ -[type=enhanced]-> _ => delete E. }\n"
METRIC = "metric roles(H, D, E.label) :- E: H -[type=enhanced]-> D.\n"
ADD = "rule role trained: V -[obl]-> N => add V -[?, type=enhanced]-> N.\n"


def clause(rng, cases=tuple(ROLES), count=1):
    rows = ["1 ran run VERB _ _ 0 root _"]
    for place in range(2, 2 + 2 * count, 2):
        case = rng.choice(cases)
        role = f"1:{ROLES[case]}" if ROLES[case] else "_"
        rows.append(f"{place} {case} {case} ADP _ _ {place + 1} case _")
        rows.append(f"{place + 1} {rng.choice(NOUNS)} _ NOUN _ _ 1 obl {role}")
    return conllu("\n".join(rows))


def learned(task, text=None, **options):
    task = lg.parse_rules(task)
    return lg.learn(lg.parse(text or corpus(clause, 80)), task, **options), task


DEV = lg.parse(corpus(clause, 30, seed=1))


@pytest.mark.parametrize("classifier", [None, "memory", LogisticRegression()], ids=str)
def test_the_classifier_chooses_a_value_or_none(classifier, tmp_path):
    model, task = learned(CLEAR + ADD + METRIC, classifier=classifier)
    model.save(tmp_path / "m")
    assert f1(model, DEV, task) == f1(lg.load_model(tmp_path / "m"), DEV, task) == 100
    (summary,) = model.inspect()
    assert summary.precision == 100
    assert summary.features_for


@pytest.mark.parametrize("cases", [("in",), ("in", "at"), ("in", "of"), ("in", "at", "by")])
def test_any_number_of_values(cases):
    model, task = learned(CLEAR + ADD + METRIC, corpus(clause, 60, cases=cases))
    assert f1(model, lg.parse(corpus(clause, 20, seed=1, cases=cases)), task) == 100


def test_an_open_attribute_and_the_gold_block():
    model, task = learned(
        CLEAR
        + """gold { rule mark: E: _ -[type=enhanced]-> N => N.Role = E.label. }
        rule role trained: _ -[obl]-> N => N.Role = ?.
        output {
            rule link: V -> N[Role=*] => add V -["{N.Role}", type=enhanced]-> N, unset N.Role.
        }
        """
        + METRIC
    )
    assert f1(model, DEV, task) == 100


def test_a_forbid_makes_an_occurrence_give_up_its_best_value():
    twice = "forbid twice: E: V -[type=enhanced]-> A, F: V -[type=enhanced]-> B, E.label = F.label."
    model, _ = learned(CLEAR + ADD + METRIC + twice)
    result = model.apply(lg.parse(clause(random.Random(0), ("in",), count=2)))
    assert len(result.query("V -[place, type=enhanced]-> N")) == 1


def test_an_action_can_write_the_confidence():
    rule = ADD.replace("-> N.", "-> N, N.misc.Sure = Confidence.")
    model, task = learned(CLEAR + rule + METRIC)
    assert f1(model, DEV, task) == 100
    roles = DEV.query("V -[type=enhanced]-> N")
    assert len(model.apply(DEV).query("N[], N.misc.Sure > 0.5, N.misc.Sure <= 1")) == len(roles)


def test_a_classifier_may_see_only_the_declared_features():
    blind = CLEAR + ADD + METRIC + "classifier role: linear[sees=declared, cost=1].\n"
    assert f1(learned(blind)[0], DEV, lg.parse_rules(blind)) < 60
    model, task = learned(blind + "feature marker(V, N, C.form) :- V -> N -[case]-> C.")
    assert f1(model, DEV, task) == 100


def test_without_folds_nothing_is_called_held_out():
    rounds = []
    task = CLEAR + ADD + METRIC + "classifier role: linear[folds=0]."
    model, task = learned(task, on_round=rounds.append)
    assert f1(model, DEV, task) == 100
    assert rounds[0].scores == {}
    assert model.inspect()[0].precision is None


def test_a_threshold_trades_recall_for_precision():
    model, _ = learned(CLEAR + ADD + METRIC + "classifier role: linear[threshold=1, cost=0.001].")
    assert not len(model.apply(DEV).query("V -[type=enhanced]-> N"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rule a: X[] => X.lemma = ?.", "only a trained rule can leave a value open"),
        ("rule a trained: X[] => X.lemma = ?, X.upos = ?.", "one value open"),
        ('rule a trained: X[] => X.lemma = "a{?}".', "only as a whole"),
        ("rule a trained: X[form=?] => X.lemma = x.", "stands only in an action"),
        (ADD + "classifier role: lineer.", "did you mean linear?"),
        (ADD + "classifier rolle: linear.", "no rule is trained by rolle"),
        (ADD + "classifier role: linear[kost=1].", "did you mean cost?"),
        (ADD + "classifier role: linear[cost=0].", "cost cannot be 0"),
        (ADD + "classifier role: linear[folds=1].", "folds cannot be 1"),
        (ADD + "rule b trained by role: X[] => X.lemma = x.", "all or none"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(RuleError) as error:
        learned(text + "\n" + METRIC)
    assert message in str(error.value)
