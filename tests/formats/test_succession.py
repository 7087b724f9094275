"""What a word belonged to passes to the words that replace it."""

import pytest

import logicgraph as lg
from tests.support.corpora import conllu

TEXT = "# global.Entity = eid-etype-head\n" + conllu("""
    1 e _ _ _ _ 2 dep _ Entity=(e1-thing-1)
    2 mail _ _ _ _ 0 root
    3 del _ _ _ _ 2 dep _ Entity=(e2-place-1)
""")
NEW = "add W -[dep]-> N[form={}] after W"
WRAP = "wrap W to N in T[type=token, form=del]"


@pytest.mark.filterwarnings("error::logicgraph.AnnotationWarning")
@pytest.mark.parametrize("named", ["", "rule m: M[type=entity] => M.etype = M.etype."])
@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("W[form=e] => add N[form=x] before W, move edges of W to N, delete W", ["x", "del"]),
        ('A[form=e], A < B => B.form = "email", delete A', ["email", "del"]),
        (f"W[form=del] => W.form = d, {NEW.format('el')}", ["e", "d el"]),
        (f"W[form=del] => W.form = de, {NEW.format('el')}, {WRAP}", ["e", "de el"]),
        (f"W[form=del] => W.form = de, {NEW.format('so')}", ["e", "de"]),
    ],
)
def test_a_mention_has_the_successors_of_its_words(named, rule, expected):
    result = lg.parse(TEXT).rewrite(lg.parse_rules(f"{named} rule r: {rule}."))
    found = lg.parse(result.to_text()).query("M[type=entity] -[type=mention]-> W")
    words = [[m["W"].form for m in found if m["M"].entity == name] for name in ("e1", "e2")]
    assert list(map(" ".join, words)) == expected
