"""Multiword tokens as nodes, and how they follow their words."""

import pytest

import logicgraph as lg
from logicgraph.errors import RewriteError
from tests.support.corpora import cases, conllu, rewritten
from tests.support.rewrites import check_rewrite

CASES = cases("tokens.txt")


@pytest.mark.parametrize("title", CASES)
def test_rewrite(title):
    check_rewrite(*CASES[title])


TEXT = conllu("""
    # text = Vamos al mar
    1 Vamos _ _ _ _ 0 root
    2-3 al _ _ _ Typo=Yes _ _ _ Gloss=to.the
    2 a _ _ _ _ 4 case
    3 el _ _ _ _ 4 det
    3.1 x
    4 mar _ _ _ _ 1 obl
""")


def in_format(format):
    return lg.parse(lg.parse(TEXT, "conllu").to_text(format), format)


@pytest.mark.parametrize("format", ["conllu", "jsonl"])
def test_a_token_is_found_with_its_words_and_its_place(format):
    pattern = """T[type=token, form=al, Typo=Yes, misc.Gloss="to.the"] -[type=member]-> W,
                 A < T, T < B, P = position(T), S = start(T), E = end(T)"""
    table = in_format(format).query(pattern).to_polars()
    assert table.select("T", "T.id", "W", "A", "B", "P", "S", "E").rows() == [
        ("al", "2-3", word, "Vamos", "mar", 2, 1, 3) for word in ("a", "el")
    ]


@pytest.mark.parametrize("pattern", ["X[]", "A[] < B[]", "A << B", "A -> B, D = distance(A, B)"])
def test_words_are_found_as_if_there_were_no_tokens(pattern):
    corpus = in_format("conllu")
    with_tokens = corpus.query(f"{pattern}, _[type=token]").to_polars()
    assert with_tokens.rows() == corpus.query(pattern).to_polars().rows()


def test_a_token_is_shown_around_its_words_and_drawn_with_its_range(run, save):
    path, pattern = save("a.conllu", TEXT), "T[type=token]"
    assert run("query", pattern, path).out.endswith("Vamos [T:al a el] mar\n")
    assert "\n2-3 al [T]\n" in run("draw", path, "--pattern", pattern).out


@pytest.mark.parametrize("format", ["conllu", "jsonl", "up"])
def test_a_second_rewrite_sees_what_the_first_has_made(format):
    first = """rule r: T[type=token] => delete T.
               rule s: A[form=Vamos] < B => wrap A to B in T[type=token, form=Vamosa]."""
    second = 'rule r: T[type=token] => T.form = "{T.form}!".'
    corpus = in_format(format).rewrite(lg.parse_rules(first)).rewrite(lg.parse_rules(second))
    lines = lg.parse(corpus.to_text(), format).to_text("conllu").split("\n")
    assert lines[0] == "# text = Vamosa! el mar"
    assert [line for line in lines if "-" in line] == ["1-2\tVamosa!" + "\t_" * 8]


def test_a_token_is_made_in_a_tree_that_becomes_conllu():
    rules = "format conllu. rule r: A[form=do] < B => wrap A to B in T[type=token, form=dont]."
    with pytest.warns(UserWarning, match="left out 1 phrase$"):
        text = lg.parse("(S (X do) (Y nt))", "penn").rewrite(lg.parse_rules(rules)).to_text()
    assert "# text = dont\n1-2\tdont\t" in text


def test_in_any_other_graph_token_is_a_type_like_all():
    graph = lg.parse('{"nodes": [{"id": 0, "type": "token"}]}', "jsonl")
    rules = lg.parse_rules("rule r: T[type=token] => add U[type=token, lemma=a] after T.")
    assert graph.rewrite(rules).to_text().count('"token"') == 2


def test_the_only_sentence_is_discarded_with_its_token():
    assert rewritten("rule r: T[type=token] => discard T.", TEXT) == ""


WRAP = "rule r: A[form=a] < B => wrap A to B in T[type=token, form=ab]."


def test_a_new_token_has_a_cell_in_each_column_of_roles():
    text = "1 a _ _ _ _ 0 root Y a.01 _\n2 b _ _ _ _ 1 obj _ _ A0\n\n".replace(" ", "\t")
    result = lg.parse(text, "up").rewrite(lg.parse_rules(WRAP)).to_text()
    assert result == "1-2\tab" + "\t_" * 9 + "\n" + text


def test_a_token_needs_the_column_id():
    with pytest.raises(RewriteError, match="the file has no column ID"):
        rewritten(WRAP, "# global.columns = FORM UPOS\na\tX\nb\tX\n\n")
