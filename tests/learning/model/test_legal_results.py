"""A model's result is a valid treebank."""

import pytest

import logicgraph as lg
from tests.support.corpora import conllu

TASK = """
exactly one E per D: E: _ -[type=dep]-> D.
rule lift trained: {rule}.
metric las(H, D) :- H -[type=dep]-> D.
"""


@pytest.mark.parametrize(
    "rule",
    ["R[type=root], D[upos=X] => add R -[root]-> D", "H[upos=Y], D[upos=X] => add H -[dep]-> D"],
    ids=["second root", "cycle"],
)
def test_a_task_need_not_forbid_what_is_no_tree(save, rule):
    right = "1 a a X _ _ 0 root" if "root" in rule else "1 a a X _ _ 2 dep\n2 b b Y _ _ 0 root"
    gold = lg.parse(conllu(right) * 10)
    model = lg.learn(gold, save("t.lg", TASK.format(rule=rule)))
    text = conllu("1 v v V _ _ 0 root\n2 a a X _ _ 1 dep\n3 b b Y _ _ 2 dep")
    assert model.apply(lg.parse(text)).to_text() == text


def test_a_converter_carries_its_changes_into_deps():
    def sentence(head_first):
        heads = ["0 root", "1 comp"] if head_first else ["2 case", "0 root"]
        words = "1 in in ADP _ _", "2 it it PRON _ _"
        rows = (f"{w} {h} {h.replace(' ', ':')}" for w, h in zip(words, heads, strict=True))
        return conllu("\n".join(rows))

    source, target = (lg.parse(sentence(head_first) * 20) for head_first in (False, True))
    assert lg.learn(target, "convert", input=source).apply(source).to_text() == target.to_text()
