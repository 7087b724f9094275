"""Nodes in Python."""

import pytest

import logicgraph as lg

OWLS = (
    "1\tTom\tTom\tPROPN\t_\t_\t3\tnmod\t_\tEntity=(e1-animal-3(e2-person-1)|SpaceAfter=No\n"
    "2\t's\t's\tPART\t_\t_\t1\tcase\t_\t_\n"
    "3\towls\towl\tNOUN\t_\tNumber=Plur\t4\tnsubj\t_\tEntity=e1)\n"
    "4\thunt\thunt\tVERB\t_\t_\t0\troot\t_\t_\n"
    "4.1\tmice\tmouse\tNOUN\t_\t_\t_\t_\t4:obj\tEntity=(e3-animal-1)\n\n"
)


@pytest.mark.parametrize("scope", ["sentence", "document"])
def test_a_mention_has_a_text_and_words(scope: str) -> None:
    mentions = lg.parse(OWLS, scope=scope).query("M[type=entity]")
    words = ([word.form for word in match["M"].words] for match in mentions)
    assert dict(zip(mentions.to_polars()["M"], words, strict=True)) == {
        "Tom's owls": ["Tom", "'s", "owls"],
        "Tom": ["Tom"],
        "mice": [],
    }
