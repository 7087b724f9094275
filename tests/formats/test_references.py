"""Cells that name other words follow them."""

import random

import pytest

import logicgraph as lg
from tests.support.corpora import conllu

pytestmark = pytest.mark.filterwarnings(
    "ignore::logicgraph.SpellingWarning", "ignore::logicgraph.AnnotationWarning"
)


def rewritten(corpus, rule):
    return corpus.rewrite(lg.parse_rules(f"rule r: {rule}."))


def values(corpus, name):
    """The attribute of each word, as it is in memory."""
    columns = (shard.strings(name, shard.words).fill_null("_") for shard in corpus.shards)
    return " ".join(value for column in columns for value in column)


def with_column(name, cells):
    """A sentence of the words a, b, c and so on, with a further column."""
    rows = (f"{n + 1}\t{chr(ord('a') + n)}\t{cell}\n" for n, cell in enumerate(cells.split()))
    return f"# global.columns = ID FORM {name}\n{''.join(rows)}\n"


def test_an_empty_node_stays_a_copy_of_its_word():
    text = conllu("""
        1 Bo _ _ _ _ 2 nsubj 2:nsubj
        2 ran _ _ _ _ 0 root 0:root
        3 Al _ _ _ _ 2 conj 3.1:nsubj
        3.1 ran _ _ _ _ _ _ 2:conj CopyOf=2
        3.2 far _ _ _ _ _ _ 3.1:advmod CopyOf=-1
        3.3 ran _ _ _ _ _ _ 2:conj CopyOf=3.1
    """)
    result = rewritten(lg.parse(text), "V[form=ran, type=word] => add V -[x]-> N[form=so] before V")
    found = result.query("E[type=empty]")
    assert [match["E"]["misc.CopyOf"] for match in found] == ["3", "-1", "4.1"]


DELETE_A, DELETE_B = (f"W[form={form}] => delete W" for form in "ab")
A_TO_END = "W[form=a], Z[form=d] => move W after Z"
SPLIT = "W[form=c] => split before W"


@pytest.mark.filterwarnings("ignore::logicgraph.ConversionWarning")
@pytest.mark.parametrize("is_converted", [False, True])
@pytest.mark.parametrize(
    ("name", "cells", "rule", "expected"),
    [
        ("CopyOf", "_ _ 2 1", DELETE_A, "_ 1 _"),
        ("CopyOf", "_ _ 2 3", SPLIT, "_ _ _ 1"),
        ("CopyOf", "_ _ 99 x", DELETE_A, "_ 99 x"),
        ("CopyOf", "_ _ 2 _", "W[form=c], A[form=a] => copy W before A", "3 _ _ 3 _"),
        ("CheckAttachment", "4 _ _ _", A_TO_END, "_ _ _ 3"),
        ("CxnElt", "_ 1:A.x,4:B.y@f _ 4:B.z", DELETE_A, "3:B.y@f _ 3:B.z"),
        ("PHEAD", "2 3 0 2", DELETE_B, "2 0 2"),
        ("PHEAD", "2 0 2 3", SPLIT, "2 0 0 1"),
        ("UP:ARGHEADS", "_ A0:1|A1:4 _ _", A_TO_END, "A0:4|A1:3 _ _ _"),
        ("UP:ARGSPANS", "_ _ _ X:1-1|A0:1-3", DELETE_A, "_ _ A0:1-2"),
        ("UP:ARGSPANS", "_ _ A0:1-2", "W[form=b] => add N[form=n] before W", "_ _ _ A0:1-3"),
        ("PARSEME:MWE", "1:VID * 1;2:IRV 1;2", DELETE_A, "* 1:VID;2:IRV 1;2"),
        ("PARSEME:MWE", "1:VID * 2:IRV 2", DELETE_A, "* 1:IRV 1"),
        ("PARSEME:MWE", "1:VID 1 * *", A_TO_END, "1:VID * * 1"),
        ("PARSEME:MWE", "1:VID 1 1;2:IRV 2", SPLIT, "1:VID 1 1:IRV 1"),
        ("PARSEME:MWE", "1:VID 1", "W[form=b] => add N[form=n] before W", "1:VID * 1"),
    ],
)
def test_a_reference_follows(save, name, cells, rule, expected, is_converted):
    corpus = lg.read(save("a.conllup", with_column(name, cells)))
    if is_converted:
        corpus = lg.parse(corpus.to_text("conllu"))
        name, expected = f"misc.{name}", expected.replace("|", r"\p")
    result = rewritten(corpus, rule)
    assert values(result, name) == values(lg.parse(result.to_text()), name) == expected


def test_the_phead_of_conll_x_passes_over_a_deleted_word(save):
    text = conllu("1 a _ _ _ _ 3 x 2 y\n2 b _ _ _ _ 3 x 3 y\n3 c _ _ _ _ 0 ROOT 0 ROOT")
    result = rewritten(lg.read(save("a.conllx", text)), DELETE_B)
    assert result.to_text() == conllu("1 a _ _ _ _ 2 x 2 y\n2 c _ _ _ _ 0 ROOT 0 ROOT")


def test_a_cell_that_a_rule_sets_stays():
    corpus = lg.parse(with_column("CopyOf", "_ _ 2 2"))
    result = rewritten(corpus, "A[form=a], C[form=c] => delete A, C.CopyOf = 3")
    assert values(result, "CopyOf") == "_ 3 1"


def test_an_argument_keeps_a_head_while_it_has_a_span():
    text = with_column("UP:ARGHEADS UP:ARGSPANS", "x y z").replace("x", "_\t_").replace("y", "_\t_")
    result = rewritten(lg.parse(text.replace("z", "A0:2\tA0:1-2")), DELETE_B)
    assert [values(result, f"UP:ARG{name}") for name in ("HEADS", "SPANS")] == [
        "_ A0:1",
        "_ A0:1-1",
    ]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("W[misc.Cxn=*] => unset W.misc.Cxn", "_ _ _"),
        ("A[form=a], C[form=c] => C.misc.Cxn = A.misc.Cxn, unset A.misc.Cxn", "_ 3:If.Then _"),
        ("A[form=a], C[form=c] => C.misc.Cxn = A.misc.Cxn, delete A", "2:If.Then _"),
    ],
)
def test_the_elements_of_a_construction_follow_it(rule, expected):
    corpus = lg.parse(with_column("MISC", "Cxn=If CxnElt=1:If.Then _"))
    assert values(rewritten(corpus, rule), "misc.CxnElt") == expected


@pytest.mark.parametrize("seed", range(5))
def test_references_name_the_same_words_after_random_edits(seed):
    rng = random.Random(seed)
    sentences = [[rng.randint(1, 8) for _ in range(8)] for _ in range(20)]
    text = "".join(with_column("CopyOf", " ".join(map(str, cells))) for cells in sentences)
    gone, moved, anchor = rng.sample("abcdefgh", 3)
    pattern = f"G[form={gone}], M[form={moved}], A[form={anchor}]"
    rule = f"{pattern} => delete G, move M after A, add N[form=new] before A"
    (shard,) = rewritten(lg.parse(text), rule).shards
    for graph, cells in enumerate(sentences):
        forms, words = shard.text(graph).split(), shard.words[shard.graph[shard.words] == graph]
        pairs = zip(forms, shard.strings("CopyOf", words), strict=True)
        named = {form: forms[int(cell) - 1] for form, cell in pairs if cell}
        was = {form: "abcdefgh"[cell - 1] for form, cell in zip("abcdefgh", cells, strict=True)}
        assert named == {form: other for form, other in was.items() if gone not in (form, other)}


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (DELETE_A, "x:1 y:2 _"),
        ("W[form=a|b] => delete W", "y:2 _"),
        ("W[form=c], Z[form=d] => move W after Z", "x:1 _ y:2 _"),
        ("W[form=a] => copy W as N before W", "x:1 _ _ y:2 _"),
        ("W[form=a] => copy W as N after W", "x:1 _ _ y:2 _"),
        ('W[form=a], X[form=b] => delete W, X.misc.Discourse = "z:3"', "z:3 y:2 _"),
    ],
)
def test_a_discourse_unit_has_its_item_on_its_first_word(rule, expected):
    corpus = lg.parse(with_column("MISC", "Discourse=x:1 _ Discourse=y:2 _"))
    assert values(rewritten(corpus, rule), "misc.Discourse") == expected
