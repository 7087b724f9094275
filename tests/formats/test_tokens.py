"""Multiword tokens as nodes, and how they follow their words."""

import pytest

from logicgraph.formats.tokens import multiword
from logicgraph.rewriting.legality import culprits
from logicgraph.rewriting.rewriter import Rewriter
from tests.support.corpora import cases, conllu, program, read_shard, written

CASES = cases("tokens.txt")


@pytest.mark.parametrize("title", CASES)
def test_rewrite(title):
    rules, text, expected = CASES[title]
    before, steps = read_shard(conllu(text)), program(rules)
    before = multiword.unfolded(before) if "type=" in rules else before
    after = Rewriter(steps).run(steps.steps, before)
    faults = [fault for fault in multiword.faults(before, after) if len(fault.graphs)]
    if expected.startswith("error: "):
        message = " ".join(
            [faults[0].cause, *culprits(faults[0], faults[0].graphs[0], [], before, after)]
        )
        assert all(part in message for part in expected.removeprefix("error: ").splitlines())
    else:
        assert not faults
        assert written(multiword.followed(before, after)) == conllu(expected)
