"""Splits and discards in the formats that have no comments, and the diffs of them."""

import shutil
import subprocess

import pytest

import logicgraph as lg
from logicgraph.errors import RewriteError
from logicgraph.formats.conllu import lines
from logicgraph.formats.penn import documents
from tests.formats.test_role_formats import CONLL_2012, FRAMES, POINTERS, TREES
from tests.support.corpora import conllu

pytestmark = pytest.mark.filterwarnings("ignore::logicgraph.SpellingWarning")

DROP = "rule r: X[form=x] => discard X."
CUT = "rule r: X[form=x] => split before X."
GAPS = [
    ("(ROOT (X (SYM x)))\n(ROOT (S (VB go)))\n", "(ROOT (S (VB go)))\n"),
    ("(A  a)\r\n\r\n(S\r\n  (X x))\r\n\r\n(B b)\r\n", "(A  a)\r\n\r\n(B b)\r\n"),
    ("<d>\n(X x)\n(A a)\n<p>\n(X x)\n</p>\n(X x)\n</d>\n", "<d>\n(A a)\n<p>\n</p>\n</d>\n"),
    ("<d>\n(X x)\n(X x)\n</d>\n", "<d>\n</d>\n"),
    ("(X x)\n", ""),
]


def changed(rules, corpus):
    return corpus.rewrite(lg.parse_rules(rules))


@pytest.mark.parametrize("size", [4, 1000])
@pytest.mark.parametrize(("given", "expected"), GAPS)
def test_a_tree_goes_and_what_stands_around_it_stays(save, monkeypatch, given, expected, size):
    monkeypatch.setattr(documents, "SHARD_BYTES", size)
    assert changed(DROP, lg.read(save("a.mrg", given))).to_text() == expected


def test_a_tree_goes_from_a_line_that_it_shares():
    assert (
        changed(DROP, lg.parse("(A a) (X x)\n(X x) (B b)\n", "penn")).to_text() == "(A a)\n(B b)\n"
    )


def test_a_file_that_loses_all_its_trees_keeps_its_markup(save, tmp_path):
    paths = [save(f"{number}.mrg", given) for number, (given, _) in enumerate(GAPS[::-1])]
    result, expected = changed(DROP, lg.read(paths)), [text for _, text in GAPS[::-1]]
    result.write(f"{tmp_path}/out/")
    assert [(tmp_path / "out" / path.name).read_bytes().decode() for path in paths] == expected
    assert result.to_text() == "".join(expected)


def test_trees_keep_their_indices_and_places_after_a_discard(save):
    tree = "(S (WHNP-7 (WP who)) (VP (VB ran) (NP (-NONE- *T*-7))))\n"
    result = changed(DROP, lg.read(save("a.mrg", "(X (Y x))\n" + tree)))
    assert changed('rule r: X[VP] => X.label = "V".', result).to_text() == tree.replace("VP", "V")
    (match,) = result.query("X[form=who]")
    assert (match.place.line, match.meta) == (2, {"document": "a", "tree": "2"})


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("(ROOT (S (A a)) (S (X x)))\n<p>\n", "(ROOT (S (A a)))\n(ROOT (S (X x)))\n<p>\n"),
        ("( (A a) (S (-NONE- *) (X x)) )\n", "( (A a) )\n( (S (-NONE- *) (X x)) )\n"),
        ("( (S (A a)) (X x) (X x) )\n", "( (S (A a)) )\n( (X x) )\n( (X x) )\n"),
    ],
)
def test_a_tree_is_split_between_the_children_of_its_wrapper(given, expected):
    result = changed(CUT, lg.parse(given, "penn"))
    assert result.to_text() == expected
    with pytest.warns(lg.ConversionWarning):
        ids = [line for line in result.to_text("conllu").split("\n") if "sent_id" in line]
    assert len(set(ids)) == len(result)


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (CUT, '(?s)a split would divide a phrase.*word 2 "x"'),
        ('repeat { rule r: X[] => X.meta.a = "1". }', "the format penn has no comments"),
    ],
)
def test_what_brackets_cannot_hold_is_refused(rules, cause):
    with pytest.raises(RewriteError, match=cause):
        changed(rules, lg.parse("(ROOT (S (A a) (X x)))", "penn"))


def test_pointers_follow_the_numbers_of_their_trees(save, tmp_path):
    save("a.mrg", TREES)
    corpus = lg.read(save("a.prop", POINTERS.replace("gold say", "gold  say")))
    changed("rule r: X[form=loaf] => discard X.", corpus).write(tmp_path / "out")
    last = POINTERS.splitlines(keepends=True)[-1]
    assert (tmp_path / "out/a.prop").read_text() == last.replace("1 3 gold", "0 3 gold ")
    assert (tmp_path / "out/a.mrg").read_text() == TREES.splitlines(keepends=True)[-1]
    changed("rule r: X[] => discard X.", corpus).write(tmp_path / "none")
    assert [path.read_text() for path in (tmp_path / "none").iterdir()] == ["", ""]


def test_a_column_file_keeps_the_bounds_of_its_documents(save, tmp_path):
    bounds = "#begin document (nw/a); part 000\n#end document\n"
    other = CONLL_2012.replace("Delhi", "York")
    paths = [save("a.gold_conll", CONLL_2012), save("b.gold_conll", CONLL_2012 + other)]
    result = changed("rule r: X[form=Delhi] => discard X.", lg.read(paths))
    result.write(f"{tmp_path}/out/")
    written = [(tmp_path / "out" / path.name).read_text() for path in paths]
    assert written == [bounds, bounds + other]
    assert [match.place.line for match in result.query("X[form=York]")] == [8]
    assert "Jersey" in changed('rule r: X[form=York] => X.form = "Jersey".', result).to_text()
    assert changed("rule r: X[] => discard X.", result).to_text() == bounds * 3


def test_a_framenet_sentence_is_taken_out_of_its_document(save, tmp_path):
    start, end = FRAMES.index("  <sentence"), FRAMES.index("</full")
    twice = FRAMES[:start] + FRAMES[start:end].replace("Zoë", "Ann") + FRAMES[start:]
    corpus = lg.read(save("a.xml", twice))
    changed('rule r: X[form="Ann"] => discard X.', corpus).write(tmp_path / "one")
    changed("rule r: X[] => discard X.", corpus).write(tmp_path / "none")
    assert (tmp_path / "one/a.xml").read_text() == FRAMES
    assert (tmp_path / "none/a.xml").read_text() == FRAMES[:start] + FRAMES[end:]


def test_propositions_are_split_only_between_predicates(save):
    text = conllu("""
        1 Ice ice NOUN _ _ 2 nsubj _ _ _ ARG1 _
        2 melts melt VERB _ _ 0 root _ _ melt.01 V _
        3 x run VERB _ _ 2 conj _ _ run.02 _ V
    """)
    corpus = lg.read(save("a.conllu", text))
    assert changed(CUT, corpus).to_text() == conllu("""
        1 Ice ice NOUN _ _ 2 nsubj _ _ _ ARG1
        2 melts melt VERB _ _ 0 root _ _ melt.01 V

        1 x run VERB _ _ 0 root _ _ run.02 V
    """)
    with pytest.raises(RewriteError, match="divide a predicate and its roles"):
        changed("rule r: X[form=melts] => split before X.", corpus)


def test_a_derivation_is_discarded_but_not_split():
    first, second = (f"{n}\nroot 0\n#0  {form}\nspine: a_NN^\n" for n, form in enumerate("xa"))
    assert changed(DROP, lg.parse(first + second, "spinal")).to_text() == second


def test_a_stand_off_document_is_neither_split_nor_discarded(save):
    save("a.txt", "a x")
    corpus = lg.read(save("a.ann", ""))
    for rules in CUT, DROP:
        with pytest.raises(RewriteError, match="a stand-off document is one graph"):
            changed(rules, corpus)


SENTENCES = conllu("""
    # newdoc id = d
    1 x _ X _ _ 0 root

    # sent_id = s
    1 a _ X _ _ 0 root
    2 b _ X _ _ 1 dep

    1 x _ X _ _ 0 root

    1 c _ X _ _ 0 root
""")
EDITS = DROP + ' rule s: X[form=b] => split before X. rule t: X[form=c] => X.meta.seen = "1".'


@pytest.mark.skipif(not shutil.which("patch"), reason="needs the program patch")
@pytest.mark.parametrize(
    ("name", "text", "rules"),
    [
        ("a.conllu", SENTENCES, EDITS),
        ("a.conllu", SENTENCES, "rule r: X[] => discard X."),
        ("a.mrg", "<d>\n(ROOT (A a) (X x))\n</d>\n(B b)\n", CUT),
        *(("a.mrg", given, DROP) for given, _ in GAPS),
    ],
)
def test_the_diff_is_a_patch_that_gives_the_result(save, name, text, rules):
    path, diff = save(name, text), []
    expected = lg.read(path).rewrite(lg.parse_rules(rules), on_diff=diff.append).to_text()
    subprocess.run(["patch", "-s", "--binary", path], input="".join(diff).encode(), check=True)
    assert path.read_bytes().decode() == expected


@pytest.mark.parametrize("opening", ["newdoc id = d", "newpar"])
def test_the_diff_hands_a_comment_on_where_a_piece_would_have_ended(save, monkeypatch, opening):
    start = conllu(f"1 a\n\n# {opening}\n1 x")
    monkeypatch.setattr(lines, "SHARD_BYTES", len(start) - 5)
    path, diff = save("a.conllu", start + conllu("1 b")), []
    result = lg.read(path).rewrite(lg.parse_rules(DROP), on_diff=diff.append)
    assert result.to_text() == conllu(f"1 a\n\n# {opening}\n1 b")
    assert f"+# {opening}" in "".join(diff).split("\n")


def test_the_diff_of_json_graphs_shows_comments_splits_and_discards():
    corpus, diff = lg.parse(lg.parse(SENTENCES).to_text("jsonl"), "jsonl"), []
    corpus.rewrite(lg.parse_rules(EDITS), on_diff=diff.append)
    lines = "".join(diff).split("\n")
    assert {"+# seen = 1", "-# sent_id = s", "+# sent_id = sb", "+"} <= set(lines)
    assert sum(line.startswith("-") and "form=x" in line for line in lines) == 2
