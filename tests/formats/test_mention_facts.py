"""A mention has a `form` and a `constituent`, as an entity of brat has."""

import pytest

import logicgraph as lg

TEXT = (
    "# global.Entity = eid-etype-head\n# text = the goat's bell\n"
    "1\tthe\t_\tDET\t_\t_\t2\tdet\t_\tEntity=(e2-object(e1-animal-1\n"
    "2\tgoat\t_\tNOUN\t_\t_\t4\tnmod\t_\tSpaceAfter=No\n"
    "3\t's\t_\tPART\t_\t_\t2\tcase\t_\tEntity=e1)\n"
    "4\tbell\t_\tNOUN\t_\t_\t0\troot\t_\tEntity=e2)\n\n"
)
HEADS = "M -[type=constituent]-> H"


def test_the_head_is_the_named_word_or_else_the_highest():
    found = {match["M"].form: match["H"].form for match in lg.parse(TEXT).query(HEADS)}
    assert found == {"the goat's bell": "bell", "the goat's": "the"}


def test_in_a_tree_it_is_the_lowest_phrase():
    rows = "the DT (TOP(S(NP* - - - - * (1", "goat NN *) - - - - * 1)", "ate VB (VP*))) - - - - * -"
    corpus = lg.parse("".join(f"a 0 {n} {row}\n" for n, row in enumerate(rows)), "columns")
    assert [(m["M"].form, m["H"].label) for m in corpus.query(HEADS)] == [("the goat", "NP")]


def test_rules_read_both_and_neither_is_written():
    corpus = lg.parse(TEXT)
    marked = corpus.rewrite(lg.parse_rules(f"rule r: {HEADS}, M[form=/bell/] => H.lemma = x."))
    assert marked.to_text() == TEXT.replace("bell\t_", "bell\tx")
    deleting = (f"rule r: {HEADS}, H[form=the] => delete H.", "rule r: H[form=the] => delete H.")
    assert len({corpus.rewrite(lg.parse_rules(rule)).to_text() for rule in deleting}) == 1
    with pytest.raises(lg.RewriteError, match="no field for the form"):
        corpus.rewrite(lg.parse_rules("rule r: M[type=entity] => M.form = x."))
