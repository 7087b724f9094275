"""`ud/punctuation.lg` attaches punctuation projectively."""

import random

import pytest

import logicgraph as lg
from tests.support.editing import valid_treebank, validator_errors

RULES = lg.load_rules("ud/punctuation.lg")
CROSSINGS = ("punct-is-nonproj", "punct-causes-nonproj", "leaf-punct")


def heads_of_marks(sentence):
    """From words like `form/head` or `form/head/label`, the heads that the marks get."""
    lines = []
    for number, word in enumerate(sentence.split(), 1):
        form, head, label = [*word.split("/"), "dep"][:3]
        label = "root" if head == "0" else label if form.isalpha() else "punct"
        lines.append(f"{number}\t{form}\t_\t_\t_\t_\t{head}\t{label}\t_\t_\n")
    result = lg.parse("".join(lines)).rewrite(RULES)
    found = result.query("H -[punct]-> P").to_polars("H.form", "position(P)")
    return " ".join(found.sort("position(P)")["H.form"])


@pytest.mark.parametrize(
    ("sentence", "heads"),
    [
        ("Birds/2 sing/0 ./1", "sing"),
        ("If/2 cold/5 ,/4/punct we/5 go/0 ./2", "we go"),
        ("If/2 cold/5 ,/1 we/5 go/0 ./5", "cold go"),
        ("eat/0 figs/1 ,/1 buns/2/conj ./4", "buns buns"),
        ("see/0 Bo/1 (/1 my/5 friend/2 )/4 now/1", "friend friend"),
        ('say/0 it/1 "/1 very/5 well/2 "/4 now/1', "well well"),
        ("go/0 -/1 on/2 ./3", "go on"),
    ],
)
def test_a_mark_goes_to_its_unit_unless_it_hangs_well(sentence, heads):
    assert heads_of_marks(sentence) == heads


@pytest.mark.parametrize("seed", range(3))
def test_no_mark_crosses_anything_in_random_trees(seed):
    as_marks = "rule r: E: _ -[label!=root]-> _[upos=PUNCT] => E.label = punct."
    corpus = lg.parse(valid_treebank(random.Random(seed), 150)).rewrite(lg.parse_rules(as_marks))
    result = corpus.rewrite(RULES)
    before, after = (validator_errors(version.to_text(), level=3) for version in (corpus, result))
    assert [(before[name] > 0, after[name]) for name in CROSSINGS] == [(True, 0)] * 3
    assert result.rewrite(RULES).to_text() == result.to_text()
