"""The scores that `learn` tells come from sentences that did not choose their rules."""

import logicgraph as lg
from logicgraph.learning.held_out import FoldModels
from tests.support.corpora import conllu
from tests.support.learning import NOUNS, corpus
from tests.support.paths import TESTS

TASK = """
input { rule hide: X[type=word] => X.xpos = "T0". }
learn xpos of [type=word].
metric tags(X, X.xpos) :- X[type=word].
"""


def noise(rng):
    """Words whose tags nothing foretells."""
    rows = (
        f"{n} {rng.choice(NOUNS)} _ U{rng.randrange(9)} T{rng.randrange(2)} _ {n - 1} dep"
        for n in range(1, 7)
    )
    return conllu("\n".join(rows))


def test_rules_that_help_by_luck_do_not_raise_the_score(save):
    task, told, tuned = save("t.lg", TASK), 0, 0
    for seed in range(4):
        rounds = []
        try:
            lg.learn(
                lg.parse(corpus(noise, 60, seed)), task, preset="quick", on_round=rounds.append
            )
        except lg.ModelError:
            assert not rounds[1].kept
        start, held_out = (round.scores["tags"] for round in rounds)
        assert (held_out.system, held_out.gold) == (360, 360)
        told += held_out.correct - start.correct
        tuned += rounds[1].tuned_scores["tags"].correct - start.correct
    assert told < tuned


def test_the_folds_are_rewritten_together_and_only_after_a_round_with_rules(monkeypatch):
    calls, rounds, result = [], [], FoldModels._run
    monkeypatch.setattr(FoldModels, "_run", lambda *given: calls.append(1) or result(*given))
    lg.learn(lg.read(TESTS.parent / "examples/train.mrg"), "ptb-restore", on_round=rounds.append)
    assert [bool(round.steps) for round in rounds] == [False, True, False]
    assert len(calls) == 1
    assert rounds[1].scores == rounds[2].scores != rounds[1].tuned_scores
