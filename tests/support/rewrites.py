"""Runs a case that has rules, a corpus, and what is to come of it."""

import pytest

from logicgraph.errors import RewriteError
from tests.support.corpora import conllu, rewritten


def check_rewrite(rules, before, after):
    """`after` is the result, or `error: ` and parts of the message, one on a line."""
    if not after.startswith("error: "):
        assert rewritten(rules, conllu(before)) == conllu(after)
        return
    with pytest.raises(RewriteError) as caught:
        rewritten(rules, conllu(before))
    for part in after.removeprefix("error: ").splitlines():
        assert part in str(caught.value)
