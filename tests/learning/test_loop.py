"""The rounds of the cycle, and how they are judged."""

import random
import re
from itertools import pairwise

import pytest

import logicgraph as lg
from logicgraph.compare.metrics import Score
from logicgraph.learning.loop import Round, _helps
from logicgraph.learning.settings import PRESETS
from tests.support.learning import CONTENT, FUNCTION, TEST, TRAIN, corpus, enhanced, f1, formalism


def rounds_of(gold, task="ud-enhance", **options):
    rounds = []
    return rounds, lg.learn(gold, task, on_round=rounds.append, **options)


def test_the_quick_preset_takes_one_round():
    rounds = []
    lg.learn(lg.parse(TRAIN), "ud-enhance", preset="quick", on_round=rounds.append)
    assert [round.number for round in rounds] == [0, 1]


@pytest.mark.parametrize("preset", ["default", "thesis"])
def test_the_loop_stops_at_the_first_round_that_gains_too_little(preset):
    rounds, model = rounds_of(lg.parse(TRAIN), preset=preset)
    *earlier, last = (b.scores["elas"].f1 - a.scores["elas"].f1 for a, b in pairwise(rounds))
    assert last < PRESETS[preset].least_gain <= min(earlier)
    assert model.text.count("% Round") == sum(round.kept for round in rounds[1:])


def test_the_thesis_preset_has_no_templates_and_no_shared_scorers():
    model = lg.learn(lg.parse(corpus(enhanced, 200)), "ud-enhance", preset="thesis")
    assert '"obl:in"' in model.text
    assert not re.search(r'"[^"\n]*\{|trained by', model.text)
    assert f1(model, lg.parse(TEST)) > 90


def test_rounds_are_judged_on_the_dev_data():
    dev = lg.parse(TEST)
    rounds, model = rounds_of(lg.parse(TRAIN), dev=dev)
    last = [round for round in rounds if round.kept][-1]
    assert last.scores == lg.evaluate(dev, model.apply(dev), "ud-enhance")


def test_dev_data_has_an_input_of_its_own():
    source, gold = (corpus(formalism, 9, 1, heads=heads) for heads in ("content", "function"))
    data = {"input": CONTENT, "dev": gold, "dev_input": source}
    rounds, _ = rounds_of(lg.parse(FUNCTION), "convert", **{k: lg.parse(data[k]) for k in data})
    assert rounds[0].scores == lg.evaluate(lg.parse(gold), lg.parse(source), "convert")
    assert next(iter(rounds[1].scores.values())).f1 == 100


def test_applying_a_converter_repeats_what_learning_measured():
    rng = random.Random(0)
    noisy = re.sub(r"\tobl\t", lambda _: rng.choice(["\tobl\t"] * 3 + ["\tnsubj\t"]), CONTENT)
    source, gold = lg.parse(noisy), lg.parse(FUNCTION)
    rounds, model = rounds_of(gold, "convert", input=source, dev=gold, dev_input=source)
    last = [round for round in rounds if round.kept][-1]
    assert last.scores == lg.evaluate(gold, model.apply(source), "convert")


@pytest.mark.parametrize(("held_out", "is_kept"), [(91, True), (90, False), (89, False)])
def test_a_later_round_must_gain_on_held_out_sentences_too(held_out, is_kept):
    def scored(number, held_out, tuned):
        scores = ({"words": Score(right, 100, 100)} for right in (held_out, tuned))
        return Round(number, ("a step",), *scores)

    assert _helps(scored(2, held_out, 94), scored(1, 90, 92), PRESETS["default"]) == is_kept
