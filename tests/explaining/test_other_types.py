"""A value that only objects of another type have gets a warning."""

import pytest

import logicgraph as lg

TEXT = "1\tgo\tgo\tVERB\t_\t_\t0\troot\t0:root\t_\n1.1\tpro\tpro\tPRON\t_\t_\t_\t_\t1:nsubj\t_\n\n"


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("V -[nsubj]-> S", "label=nsubj occurs only with type=enhanced"),
        ("S[lemma=pro]", "lemma=pro occurs only with type=empty"),
    ],
)
def test_the_type_is_named(pattern, message):
    with pytest.warns(lg.SpellingWarning, match=message):
        assert len(lg.parse(TEXT).query(pattern)) == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "pattern", ["_ -[root]-> V", "V -[nsubj, type=enhanced]-> S[lemma=pro]", "S[type=empty]"]
)
def test_a_pattern_that_matches_gets_no_warning(pattern):
    assert len(lg.parse(TEXT).query(pattern)) == 1
