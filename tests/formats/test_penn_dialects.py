"""Brackets as other treebanks, parsers and NLTK write them."""

import random

import pytest

import logicgraph as lg
from logicgraph.formats.penn import documents
from tests.support.corpora import facts

pytestmark = pytest.mark.filterwarnings("ignore::logicgraph.SpellingWarning")

QUESTION = (
    "( (CP-QUE (WNP-1 (WPRO what)) (IP-SUB (NP-OB1 *T*-1) (NP-SBJ (PRO we)) (VBD saw)))"
    " (ID tale,1.1))\n"
)
RELATIVE = (
    "( (CP-REL (WNP-1 0) (CODE *TTT*) (IP (NP-2 *exp*) (NP *T*-1) (CP-2 (VB go)))) (ID a,2))\n"
)
MARKED_UP = "<DOC>\n<H>Rain (at last</H>\n<S ID=1>\n( (IP (NP-SBJ (NN 雨)) (VP (VV 停))) )\n</S>\n"
FAILED = "( (S (VB go)) )\n(())\n( (S (VB stop)) )\n"
RESPELL = lg.parse_rules('rule r: W[type=word] => W.form = "x{W.form}".')


def parse(text):
    return lg.parse(text, "penn")


def all_facts(corpus):
    return [graph for shard in corpus.shards for graph in facts(shard)]


def sentences(corpus):
    return [
        [node["form"] for node in nodes if node["type"] == "word"] for nodes, _ in all_facts(corpus)
    ]


@pytest.mark.parametrize(
    ("text", "pattern", "count", "words"),
    [
        (QUESTION, "_[NP-OB1] -> T -[type=antecedent]-> A[WNP]", 1, ["what we saw"]),
        (QUESTION, 'X[IP-SUB], meta(X, sent_id, "tale,1.1")', 1, ["what we saw"]),
        (RELATIVE, "T -[type=antecedent]-> A", 1, ["go"]),
        (RELATIVE, "X[type=metadata]", 2, ["go"]),
        ("(S (CD 0) (SYM *) (NP (ID me)))\n", "X[type=word]", 3, ["0 * me"]),
        (MARKED_UP, "X[NP-SBJ]", 1, ["雨 停"]),
        ("<s>(S (X <b>) (X a) (X </b>))</s>\n", "X[xpos=X]", 3, ["<b> a </b>"]),
        ("/~*\na (b\n*~/\n(S (N a))\n/*\n1 (N\n*/\n", "X[S]", 1, ["a"]),
        (FAILED, "X[xpos=VB]", 2, ["go", "", "stop"]),
        ("()\n(ROOT ())\n(S (N a))\n", "X[S]", 1, ["", "", "a"]),
        ("(S (NP old boats) (VP leak))\n", "_[NP] -> X[form=boats, !xpos]", 1, ["old boats leak"]),
        ("(S (NP (NN (hujan))) (VP (VB (turun))))\n", "X[xpos=NN]", 1, ["hujan turun"]),
        ("(S (NN (air laut)) (VB (naik)) (Z (.)))\n", "X[xpos=VB]", 1, ["air laut naik ."]),
        ("(S (UH hi) (SYM :\\)))\n", "X[xpos=SYM]", 1, ["hi :\\)"]),
        ("(S (X \\() (X \\)))\n(S (X \\) (X a))\n", "X[xpos=X]", 4, ["\\( \\)", "\\ a"]),
    ],
)
def test_a_dialect_is_read_and_written_back(text, pattern, count, words):
    corpus = parse(text)
    assert len(corpus.query(pattern)) == count
    assert list(map(" ".join, sentences(corpus))) == words
    assert corpus.to_text() == text
    changed = corpus.rewrite(RESPELL)
    assert all_facts(parse(changed.to_text())) == all_facts(changed)


@pytest.mark.parametrize(
    "text", [QUESTION, RELATIVE, MARKED_UP, FAILED, "(S (NP old boats) (SYM :\\)))\n"]
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_changed_tree_stays_in_its_dialect(text, end):
    text = text.replace("\n", end)
    assert parse(text).rewrite(RESPELL).to_text().replace(" x", " ") == text.replace(" x", " ")


def test_a_parser_may_fail_on_every_sentence():
    corpus = parse("(())\n(())\n")
    assert (len(corpus), len(corpus.query("X[]")), corpus.to_text()) == (2, 0, "(())\n(())\n")


def test_the_suffix_tells_a_historical_file(save):
    for name, count in ("a.psd", 1), ("a.mrg", 0):
        assert len(lg.read(save(name, "(CP (C 0) (VB go))")).query("X[type=empty]")) == count


def test_a_historical_word_cannot_look_like_a_trace():
    with pytest.raises(lg.RewriteError, match="a leaf with this form is no word"):
        parse(QUESTION).rewrite(lg.parse_rules('rule r: W[form=we] => W.form = "0".'))


def test_historical_trees_become_dependencies():
    graphs = parse(QUESTION + RELATIVE).rewrite(lg.load_rules("penn/dependencies.lg"))
    with pytest.warns(UserWarning, match="3 metadata nodes"):
        text = graphs.to_text("conllu")
    assert sentences(lg.parse(text)) == [["what", "we", "saw"], ["go"]]


@pytest.mark.parametrize("size", range(40, 130, 7))
def test_a_file_may_be_cut_anywhere(save, monkeypatch, size):
    text = MARKED_UP + FAILED + "/*\n(a) (b) (c)\n*/\n(S (X :\\)) (X b) (X c))\n"
    path = save("a.mrg", text * 6)
    whole = all_facts(lg.read(path))
    monkeypatch.setattr(documents, "SHARD_BYTES", size)
    assert (all_facts(lg.read(path)), lg.read(path).to_text()) == (whole, text * 6)


@pytest.mark.parametrize("seed", range(3))
def test_words_are_those_that_nltk_reads(seed):
    nltk, rng = pytest.importorskip("nltk"), random.Random(seed)
    words = ["a", "b\\/c", "<unk>"]
    if "\\)" in nltk.Tree.fromstring("(S \\( \\))").leaves():  # older versions know no escapes
        words += [":\\)", "\\(", "f\\(x\\)"]

    def tree(depth):
        children = (
            tree(depth - 1) if depth and rng.random() < 0.6 else rng.choice(words)
            for _ in range(rng.randint(1, 3))
        )
        return f"(P {' '.join(children)})"

    trees = [tree(3) for _ in range(100)]
    corpus = parse("\n".join(trees))
    assert sentences(corpus) == [nltk.Tree.fromstring(text).leaves() for text in trees]
    written = corpus.rewrite(RESPELL).to_text()
    assert written.replace(" x", " ").splitlines() == trees


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("1150.firstgrammar.sci-lin.psd", [183, 183, 13, 4485, 654, 290]),
        ("1883.voggur.nar-fic.psd", [130, 130, 2, 2047, 182, 65]),
    ],
)
def test_the_counts_of_icepahc(shared_data, name, counts):
    path = shared_data / "formats/historical" / name
    corpus = lg.read(path)
    patterns = (
        *(f"X[type=metadata, xpos={tag}]" for tag in ("ID", "CODE")),
        *("X[type=word]", "X[type=empty]", "T -[type=antecedent]-> A"),
    )
    assert [len(corpus), *(len(corpus.query(pattern)) for pattern in patterns)] == counts
    assert corpus.to_text().encode() == path.read_bytes()
    changed = corpus.rewrite(RESPELL)
    assert all_facts(parse(changed.to_text())) == all_facts(changed)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("(S (NN a) (SYM *T*) (CD 0))", "a *T* 0"),
        ("(S (NN *wink*) (NN *T*) (C 0))", "*wink* *T* 0"),
        ("( (S (NP (-NONE- *)) (CD 0) (SYM *) (NN *x)) (ID a,1))", "0 * *x"),
        ("( (S (NP *) (C 0) (CD 0) (NUM-N 0-1) (SYM *)) (ID a,1))", "0 0-1 *"),
    ],
)
def test_words_that_look_empty_stay_words(text, words):
    corpus = parse(text)
    assert sentences(corpus) == [words.split()]
    changed = corpus.rewrite(lg.parse_rules('rule r: X[S] => X.label = "IP".'))
    assert changed.to_text() == text.replace("(S ", "(IP ") + "\n"


@pytest.mark.parametrize(
    ("first", "count"),
    [(QUESTION, 41), ("(S (NP *T*-1))\n", 0), ("( (S (-NONE- *) (N a)) (ID a))\n", 1)],
)
def test_a_file_has_one_dialect(save, monkeypatch, first, count):
    monkeypatch.setattr(documents, "SHARD_BYTES", 200)
    path = save("a.mrg", first + "(IP (NP *) (C 0) (VB go))\n" * 20)
    plain = save("b.mrg", "(IP (NP *) (C 0) (VB go))\n")
    assert len(lg.read([path, plain]).query("X[type=empty]")) == count


def test_a_missing_word_is_not_taken_for_a_word_in_brackets():
    with pytest.raises(lg.CorpusError, match=r":2:8: tree 2: this bracket holds neither"):
        len(parse("(S (NP (NN a) (NN b) (NN c)))\n(S (NP (NN)))\n"))


def test_a_historical_zero_may_have_an_antecedent():
    rule = "rule r: T[type=empty], A[WNP] => add T -[type=antecedent]-> A."
    changed = parse("( (CP (WNP (N a)) (NP 0)) (ID a,1))\n").rewrite(lg.parse_rules(rule))
    assert changed.to_text() == "( (CP (WNP-1 (N a)) (NP 0-1)) (ID a,1))\n"
    assert all_facts(parse(changed.to_text())) == all_facts(changed)


def test_a_historical_trace_cannot_look_like_a_word():
    with pytest.raises(lg.RewriteError, match="an empty leaf is 0 or begins with"):
        parse(QUESTION).rewrite(lg.parse_rules('rule r: T[type=empty] => T.form = "e".'))


@pytest.mark.parametrize(
    "text",
    [
        "( (S (NP *) (N a)) (ID a,1))\n( (S (NP *) (N b)))",
        "( (S (NP (-NONE- *)) (NN *x) (C 0)) (ID a,1))",
        "( (S (NP (-NONE- *)) (NP (-NONE- e)) (N a)) (ID a,1))",
    ],
)
def test_trees_that_have_left_their_file_are_written_in_one_dialect(text):
    corpus = parse(text)
    written = lg.parse(corpus.to_text("jsonl"), "jsonl").to_text("penn")
    assert sentences(parse(written)) == sentences(corpus)


@pytest.mark.parametrize(
    ("text", "source", "target"),
    [
        ("(IP (NP *con*) (VB go))\n", "a.psd", "b.mrg"),
        ("(S (UH *wink*) (VB go))\n", "a.mrg", "b.psd"),
    ],
)
def test_a_name_under_which_words_would_be_misread_is_refused(save, tmp_path, text, source, target):
    corpus = lg.read(save(source, text))
    with pytest.raises(lg.FileError, match="traces and words would be told apart otherwise"):
        corpus.write(tmp_path / target)
    corpus.write(copy := tmp_path / f"copy-{source}")
    assert copy.read_text() == text


def test_historical_trees_keep_their_ids_or_their_suffix(save, tmp_path):
    bare = lg.read(save("a.mrg", QUESTION)).rewrite(
        lg.parse_rules("rule r: X[type=metadata] => delete X.")
    )
    with pytest.raises(lg.FileError, match="historical trees need the suffix"):
        bare.write(tmp_path / "b.mrg")
    bare.write(tmp_path / "b.psd")
    assert len(lg.read(tmp_path / "b.psd").query("X[type=empty]")) == 1
