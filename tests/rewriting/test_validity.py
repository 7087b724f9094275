"""A valid treebank is valid after any rewrite, or the rewrite is refused."""

import random

import pytest

import logicgraph as lg
from tests.support.corpora import facts
from tests.support.editing import RULES, random_rules, valid_treebank, validator_errors

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

WRONG_COPY = "X[type=empty], W[], X.misc.CopyOf = position(W), X.lemma != W.lemma"


def graphs_of(corpus):
    return [graph for shard in corpus.shards for graph in facts(shard)]


def test_the_random_treebanks_are_valid_and_have_every_layer():
    text = valid_treebank(random.Random(0), 40)
    assert not validator_errors(text)
    for kind in "token", "empty", "entity", "enhanced":
        assert lg.parse(text).query(f"attr(X, type, {kind})").count() > 5


@pytest.mark.parametrize("number", range(len(RULES)), ids=[actions for _, actions in RULES])
def test_random_rules_add_no_error_of_the_validator(number):
    # Most of the cost of a rewrite is fixed, so one of many sentences tests more than several.
    rng = random.Random(number)
    text, rules = valid_treebank(rng, 90), random_rules(rng, RULES[number])
    result = lg.parse(text).rewrite(lg.parse_rules(rules), keep_going=True)
    written = result.to_text()
    assert not validator_errors(written), rules
    assert graphs_of(lg.parse(written)) == graphs_of(result), rules
    assert written != text or result.refusals
    # The validator sees neither a wrong CopyOf nor a refusal where DEPS should have followed.
    assert not result.query(WRONG_COPY).count(), rules
    if "enhanced" not in rules:
        assert not [refusal for refusal in result.refusals if "DEPS" in refusal.cause], rules
