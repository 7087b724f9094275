"""Derivation trees: from phrase trees, back to them, and in the LTAG-spinal format."""

import random

import pytest

import logicgraph as lg
from logicgraph.errors import CorpusError, RewriteError
from logicgraph.formats import spinal
from logicgraph.formats.penn import documents
from tests.support.corpora import facts

TREE = """(S (NP-SBJ-1 (NNS Barges))
  (VP (MD will) (RB not) (VP (VB be)
    (VP (VP (VBN towed) (NP (-NONE- *-1))) (CC or) (VP (VBN sunk))))))
"""
DERIVATION = """0
root 8
#0 Barges
spine: a_( NP-SBJ-1 NNS^ )
#1 will
spine: b_( VP MD^ VP* )
att #2, on 0, slot 1, order 0
#2 not
spine: a_RB^
#3 be
spine: b_( VP VB^ VP* )
#4 towed
spine: a_( VP VBN^ )
att #5, on 0, slot 1, order 0
#5 *-1
spine: a_( NP NONE^ )
#6 or
spine: a_CC^
#7 sunk
spine: a_( VP VBN^ )
&8
spine: c_( S ( VP VP VP ) )
att #0, on 0, slot 0, order 0
adj #1, on 0.0, slot 0, order 0
adj #3, on 0.0, slot 0, order 1
crd #4, on 0.0.0
att #6, on 0.0, slot 1, order 0
crd #7, on 0.0.1

"""
DERIVE, BUILD = lg.load_rules("ltag/derive.lg"), lg.load_rules("ltag/build.lg")


def all_facts(corpus):
    return [graph for shard in corpus.shards for graph in facts(shard)]


def through_a_file(trees, rules=DERIVE):
    return lg.parse(trees.rewrite(rules).to_text(), "spinal").rewrite(BUILD)


def built(text):
    return " ".join(lg.parse(text, "spinal").rewrite(BUILD).to_text().split())


def test_attachment_adjunction_and_coordination():
    assert lg.parse(TREE, "penn").rewrite(DERIVE).to_text() == DERIVATION


@pytest.mark.parametrize("read", [True, False], ids=["read", "derived"])
def test_a_derivation_can_be_queried(read):
    corpus = lg.parse(DERIVATION, "spinal") if read else lg.parse(TREE, "penn").rewrite(DERIVE)
    assert corpus.query("_ -[adj]-> A[spine=/^b_/]").to_polars()["A"].to_list() == ["will", "be"]
    shared = corpus.query('C[type=coordination] -[crd]-> V, C -[att, on="0"]-> S').to_polars()
    assert shared.select("V", "S").rows() == [("towed", "Barges"), ("sunk", "Barges")]
    assert len(corpus.query('X[type=empty, xpos="-NONE-"]')) == 1


def random_tree(rng, depth):
    if not depth or rng.random() < 0.3:
        tag = rng.choice(["VB", "VBD", "MD", "CC", ",", "NN"])
        return "(-NONE- *T*-1)" if rng.random() < 0.1 else f"({tag} {rng.choice('ab*^#&7')})"
    label = rng.choice(["VP", "VP", "VP", "S", "S-ADV", "NP", "NP-1", "VP=1", "X-2"])
    return f"({label} {' '.join(random_tree(rng, depth - 1) for _ in range(rng.randint(1, 4)))})"


@pytest.mark.parametrize("heads", ["Collins", "last"])
def test_any_tree_under_any_heads_comes_back(heads):
    rng = random.Random(1)
    trees = lg.parse("\n".join(f"(S {random_tree(rng, 4)})" for _ in range(60)), "penn")
    rules = lg.parse_rules("""
        import "penn/heads.lg". import "ltag/operations.lg". import "ltag/derivation.lg".
        format spinal.
        rule head: E: P -> C, not { P -> B, C << B } => E.head = yes.
        run mark_heads. run mark_operations. run derive.""")
    rules = DERIVE if heads == "Collins" else rules
    derivations = trees.rewrite(rules)
    assert len(derivations.query("_ -[crd]-> C"))
    assert len(derivations.query("_ -[adj]-> A"))
    assert all_facts(derivations.rewrite(BUILD)) == all_facts(trees)
    assert all_facts(through_a_file(trees, rules)) == all_facts(trees)


@pytest.mark.parametrize(
    "text",
    [
        "( (INTJ (UH Hey)) (S (NP (PRP we)) (VP (VBD won))) )",
        "(S ( (NP (NN rain))) (VP (VBD fell) (NP (-NONE- *-7))))",
        "(S (NP (-LRB- -LRB-) (SYM ^) (-RRB- -RRB-)))",
        "(VP (VBD-1 ate) (NP (-NONE- *?*-1)))",
        "(NN word)",
    ],
)
def test_odd_trees_come_back(text):
    trees = lg.parse(text, "penn")
    assert all_facts(through_a_file(trees)) == all_facts(trees)


def test_every_tree_of_masc_comes_back(shared_data):
    # ch5 has an unbalanced bracket.
    trees = lg.read(p for p in sorted(shared_data.glob("masc/*/*.mrg")) if "ch5" not in p.stem)
    assert len(trees) > 6000
    assert all_facts(through_a_file(trees)) == all_facts(trees)


def test_the_treebanks_own_sample(shared_data):
    path = shared_data / "ltag-spinal" / "figure-5.7.spinal"
    corpus = lg.read(path)
    assert corpus.to_text() == path.read_text()
    reworded = corpus.rewrite(lg.parse_rules('rule r: X[form=but] => X.form = "yet".'))
    assert reworded.to_text() == path.read_text().replace("#0 but", "#0 yet") + "\n"
    assert "(S (VP (VB appear) (VP (XP (JJ mixed)))))" in built(path.read_text())


def test_what_stands_beyond_an_auxiliary_tree_hangs_from_its_root():
    text = """1\nroot 3
        #0 Rain\nspine: a_NN^
        #1 she\nspine: a_PRP^
        #2 said\nspine: b_( S ( VP VBD^ S* ) )\natt #1, on 0, slot 0, order 0
        #3 fell\nspine: a_( S ( VP VBD^ ) )
        att #0, on 0, slot 0, order 0\nadj #2, on 0, slot 0, order 1"""
    assert "(S (NN Rain) (PRP she) (VP (VBD said) (S (VP (VBD fell)))))" in built(text)


SAVED = {
    "as it is": DERIVATION,
    "windows": "\ufeff" + DERIVATION.replace("\n", "\r\n"),
    "old mac": DERIVATION.replace("\n", "\r"),
    "indented": "\n\n" + DERIVATION.replace("\nsp", "\n sp").replace("\natt", "\n\tatt") + " \n",
    "no blank line": DERIVATION[:-1],
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_what_is_unchanged_is_written_back_byte_for_byte(text):
    other = "2 3 4\n  skip\n\n5\nroot 0\n#0 Oh\n spine:  a_UH^\n"
    corpus = lg.parse(text + other, "spinal")
    assert all_facts(corpus)[:1] == all_facts(lg.parse(DERIVATION, "spinal"))
    assert corpus.to_text() == text + other
    edited = corpus.rewrite(lg.parse_rules('rule r: X[form=Oh] => X.form = "Ah".'))
    assert edited.to_text() == text + "2 3 4\n  skip\n\n5\nroot 0\n#0 Ah\nspine: a_UH^\n\n"


def test_a_skipped_sentence_keeps_its_place():
    assert built(f"1\nskip\n\n{DERIVATION}").startswith("( (-NONE- *skip*) ) ( (S")


def test_deriving_again_changes_nothing():
    assert lg.parse(DERIVATION, "spinal").rewrite(DERIVE).to_text() == DERIVATION


def test_shards_keep_sentences_and_line_numbers(monkeypatch):
    monkeypatch.setattr(spinal, "SHARD_BYTES", len(DERIVATION) * 3 // 2)
    corpus = lg.parse(DERIVATION * 5, "spinal")
    assert [shard.graph_count for shard in corpus.shards] == [2, 2, 1]
    assert corpus.to_text() == DERIVATION * 5
    assert corpus.query("X[form=or]").to_polars()["line"].to_list() == [1, 30, 59, 88, 117]
    assert len(lg.parse("\n", "spinal")) == 0


@pytest.mark.filterwarnings("ignore::logicgraph.ConversionWarning")
@pytest.mark.parametrize("size", [4, 10**6])
def test_derived_sentences_are_numbered_through_each_output(save, tmp_path, monkeypatch, size):
    def numbers(path):
        return [line for line in path.read_text().split("\n") if line.isdigit()]

    monkeypatch.setattr(documents, "SHARD_BYTES", size)
    derived = lg.read([save("a.mrg", TREE * 3), save("b.mrg", TREE * 2)]).rewrite(DERIVE)
    derived.write(tmp_path / "all.spinal")
    assert numbers(tmp_path / "all.spinal") == list("01234")
    derived.write(f"{tmp_path}/out/", "spinal")
    assert list(map(numbers, sorted((tmp_path / "out").iterdir()))) == [list("012"), list("01")]


def test_a_parsers_output_without_spines():
    text = "1\nroot 2 3\n#0 a\npos: DT\n#1 b\npos: NN\natt #0\n#2 c\npos: UH\n&3\ncoord\ncon #1\n\n"
    corpus = lg.parse(text, "spinal").rewrite(
        lg.parse_rules('rule r: X[xpos=DT] => X.xpos = "JJ".')
    )
    assert corpus.to_text() == text.replace("DT", "JJ")


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("0\nroot", "root", 1, "begins with its number"),
        ("root 8\n", "", 1, '"root N" or "skip" must follow'),
        ("root 8", "skip", 2, "no more lines"),
        ("root 8", "root 7", 2, "attached to no other"),
        ("att #2, on 0, slot 1, order 0\n", "", 2, "attached to no other"),
        ("#2 not", "#3 not", 8, "out of sequence"),
        ("spine: a_RB^\n", "", 8, '"spine: ..." must follow'),
        ("spine: a_RB^\n", "spine: a_RB^\n" * 2, 9, "out of place"),
        ("a_RB^", "a_RB", 9, "a spine is not like"),
        ("a_RB^", "a_( X RB^", 9, "a spine is not like"),
        ("a_RB^", "a_( X RB^ ) )", 9, "a spine is not like"),
        ("a_RB^", "b_( X RB^ )", 9, "a spine is not like"),
        ("a_RB^", "a_( X ( Y ) RB^ )", 9, "a spine is not like"),
        ("#2 not\nspine: a_RB^", "#2 not\nspine: c_( X Y )", 8, "no form or xpos"),
        ("att #2, on 0,", "att #2 at 0,", 7, "no line of the LTAG-spinal format"),
        ("att #2,", "att #9,", 7, "no tree of this number"),
        ("att #2, on 0,", "att #2, on 0.2,", 7, "no node at the address"),
        ("att #2,", "adj #2,", 7, "initial tree is adjoined"),
        ("att #5,", "att #2,", 14, "attached twice"),
        ("att #5,", "att #8,", 12, "below itself"),
    ],
)
def test_a_fault_is_reported_with_its_line(old, new, line, cause):
    with pytest.raises(CorpusError, match=cause) as error:
        lg.parse(DERIVATION.replace(old, new, 1), "spinal")
    assert error.value.place.line == line


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ('X[form=not] => X.xpos = "JJ"', "not the xpos"),
        ("E: _ -[adj]-> _ => E.label = nsubj", "not att, adj"),
        ("E: _ -[adj]-> _ => unset E.order", "need each other"),
        (r'X[form=not] => X.form = "a\nb"', "that a line can hold"),
    ],
)
def test_a_result_that_the_format_cannot_hold(rule, cause):
    with pytest.raises(RewriteError, match=cause):
        lg.parse(DERIVATION, "spinal").rewrite(lg.parse_rules(f"rule r: {rule}."))


def test_the_command_line(run, save, tmp_path):
    trees = save("a.mrg", TREE)
    refused = run("convert", trees, "--to", "spinal")
    assert refused.status and "a.mrg:1" in refused.err and "ltag/derive.lg" in refused.err
    assert run("rewrite", "ltag/derive.lg", trees, "-o", tmp_path / "a.spinal").status == 0
    back = run("rewrite", "ltag/build.lg", tmp_path / "a.spinal").out
    assert all_facts(lg.parse(back, "penn")) == all_facts(lg.read(trees))
