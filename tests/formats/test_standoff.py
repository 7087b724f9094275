import random
from itertools import pairwise

import pytest

import logicgraph as lg
from tests.support.corpora import conllu

TEXT = "Vibrio lives in warm salt water.\nIt avoids fresh and icy lakes (mostly).\n"
TREES = """\
(S (NP (NN Vibrio)) (VP (VBZ lives) (PP (IN in) (NP (JJ warm) (NN salt) (NN water)))) (. .))
(S (NP (PRP It)) (VP (VBZ avoids) (NP (JJ fresh) (CC and) (JJ icy) (NNS lakes))
   (PRN (-LRB- -LRB-) (RB mostly) (-RRB- -RRB-))) (. .))
"""
ANN = """\
T1\tGerm 0 6\tVibrio
T2\tPlace 21 31\tsalt water
T3\tGerm 33 35\tIt
T4\tPlace 43 48;57 62\tfresh lakes
T5\tAvoiding 36 42\tavoids
R1\tLives Who:T1 Where:T2\t
E1\tAvoiding:T5 Agent:T3 Theme:T4
A1\tHedged E1
A2\tCertainty R1 High
*\tEquiv T3 T1
N1\tReference T1 Taxon:662\tVibrio
#1\tAnnotatorNotes R1\tcheck this
"""
DEPENDENCIES = conllu("""
    1 Vibrio _ PROPN _ _ 2 nsubj
    2 lives _ VERB _ _ 0 root
    3 in _ ADP _ _ 6 case
    4 warm _ ADJ _ _ 6 amod
    5 salt _ NOUN _ _ 6 compound
    6 water _ NOUN _ _ 2 obl
    7 . _ PUNCT _ _ 2 punct

    1 It _ PRON _ _ 2 nsubj
    2 avoids _ VERB _ _ 0 root
    3 fresh _ ADJ _ _ 6 amod
    4 and _ CCONJ _ _ 5 cc
    5 icy _ ADJ _ _ 3 conj
    6 lakes _ NOUN _ _ 2 obj
    7 -LRB- _ PUNCT _ _ 8 punct
    8 mostly _ ADV _ _ 2 advmod
    9 -RRB- _ PUNCT _ _ 8 punct
    10 . _ PUNCT _ _ 2 punct
""")


@pytest.fixture
def folder(save):
    """Saves a document with some of its files changed or, for None, left out."""

    def folder(name="in/a", **files):
        files = {"txt": TEXT, "ann": ANN, "ptb": TREES} | files
        paths = [save(f"{name}.{end}", text) for end, text in files.items() if text is not None]
        return paths[0].parent

    return folder


def contents(folder):
    return {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def values(corpus, pattern, *names):
    """The sorted values of some attributes, such as `A.form`, in the matches."""
    named = [f"V{number} = {name}" for number, name in enumerate(names)]
    table = corpus.query(", ".join([pattern, *named])).to_polars()
    return sorted(table.select(f"V{number}" for number in range(len(names))).rows())


def rewritten(folder, rules):
    out = folder.with_name("out")
    lg.read(folder).rewrite(lg.parse_rules(rules)).write(out)
    return out


def test_annotations_are_facts(folder):
    corpus = lg.read(folder())
    assert len(corpus) == 1
    assert values(corpus, "R: A -[Lives, type=relation]-> B", "A.form", "B.form", "R.roles") == [
        ("Vibrio", "salt water", "Who Where")
    ]
    event = "V[type=event] -[type=trigger]-> T, E: V -[type=argument]-> X"
    assert values(corpus, event, "T.form", "E.label", "X.id", "X.sentence", "V.ann.Hedged") == [
        ("avoids", "Agent", "T3", 2, ""),
        ("avoids", "Theme", "T4", 2, ""),
    ]
    assert values(corpus, "X[type=entity]", "X.id", "X.equiv") == [("T1", "T1"), ("T3", "T1")]
    assert values(corpus, "X[id=T4] -[type=mention]-> W", "W.form") == [("fresh",), ("lakes",)]


@pytest.mark.parametrize(("arguments", "right"), [("Arg2:T2 Arg1:T1", 1), ("Arg2:T1 Arg1:T2", 0)])
def test_a_relation_goes_from_arg1_wherever_that_is_written(folder, arguments, right):
    system = folder("system/a", ann=ANN.replace("Who:T1 Where:T2", arguments))
    assert lg.evaluate(folder(), system, "relations")["relations"].correct == right


@pytest.mark.parametrize(
    "trees",
    [TREES.replace("(NN salt) (NN water)", "(NN saltwater)"), TREES.replace("Vibrio", "V"), None],
)
@pytest.mark.filterwarnings("ignore::logicgraph.JoinWarning")
def test_entities_are_the_same_whatever_their_parses(folder, trees):
    score = lg.evaluate(folder(), folder("system/a", ptb=trees), "relations")["relations"]
    assert (score.correct, score.system, score.gold) == (1, 1, 1)


def test_an_entity_without_a_constituent_gets_a_phrase(folder):
    found = values(
        lg.read(folder()), "X[Place] -[type=constituent]-> C", "C.label", "start(C)", "end(C)"
    )
    assert found == [("NP", 4, 6), ("NP", 9, 13)]


@pytest.mark.parametrize("suffix", ["conllu", "conllx"])
def test_in_dependencies_the_constituent_is_the_head(folder, suffix):
    corpus = lg.read(folder(ptb=None, **{suffix: DEPENDENCIES}))
    assert values(corpus, "X[Place] -[type=constituent]-> W", "W.form") == [("lakes",), ("water",)]


def random_tree(rng, words):
    if len(words) == 1:
        return f"(X (W {words[0]}){' (-NONE- *)' * (rng.random() < 0.2)})"
    cuts = [0, *sorted(rng.sample(range(1, len(words)), min(2, len(words) - 1))), len(words)]
    return f"(X {' '.join(random_tree(rng, words[a:b]) for a, b in pairwise(cuts))})"


def test_entities_that_do_not_cross_each_other_get_their_exact_phrases(folder):
    rng, words = random.Random(0), list("abcdefghij")
    for number in range(60):
        spans = []
        for a, b in (sorted(rng.sample(range(len(words) + 1), 2)) for _ in range(6)):
            if not any(c < a < d < b or a < c < b < d for c, d in spans):
                spans.append((a, b))
        lines = (f"T{n}\tThing {2 * a} {2 * b - 1}\n" for n, (a, b) in enumerate(spans))
        path = folder(
            f"in/{number}", txt=" ".join(words), ann="".join(lines), ptb=random_tree(rng, words)
        )
    corpus = lg.read(path)
    found = values(corpus, "X -[type=constituent]-> C", "X.offsets", "start(C)", "end(C)")
    assert len(found) > 200
    assert all(offsets == f"{2 * int(a)} {2 * int(b) - 1}" for offsets, a, b in found)
    assert not len(corpus.query("P[type=phrase], not P -> _"))
    assert len(corpus.query("X[type=phrase|word|empty], not _ -> X")) == 60
    assert {shard.text(n) for shard in corpus.shards for n in range(60)} == {" ".join(words)}


VARIANTS = {
    "plain": {},
    "windows": {"txt": TEXT.replace("\n", "\r\n"), "ann": ANN.replace("\n", "\r\n")},
    "byte order marks": {"txt": "\ufeff" + TEXT, "ann": "\ufeff" + ANN},
    "blank lines and no last end": {"ann": ANN.replace("\n", "\n \n").strip()},
    "a1 and a2": {"ann": None, "a1": ANN[: ANN.index("T5")], "a2": ANN[ANN.index("T5") :]},
    "two parses": {"conllx": DEPENDENCIES},
}


@pytest.mark.parametrize("files", VARIANTS.values(), ids=VARIANTS)
def test_unchanged_files_are_written_back_byte_for_byte(folder, files):
    path = folder(**files)
    assert values(lg.read(path), "X[id=T3] -[type=mention]-> W", "W.form") == [("It",)]
    assert contents(
        rewritten(path, "rule same: X[Germ, type=entity] => X.label = X.label.")
    ) == contents(path)


def test_subfolders_empty_files_and_brats_settings_are_kept(folder, save, tmp_path):
    save("in/annotation.conf", "[entities]\nGerm\n")
    save("in/y/visual.conf", "[labels]\n")
    folder("in/x/a", ann="")
    folder("in/y/a", ann="", txt="", ptb="")
    folder("in/y/b")
    corpus = lg.read(tmp_path / "in")
    corpus.write(tmp_path / "out")
    assert len(corpus) == 3
    assert contents(tmp_path / "out") == contents(tmp_path / "in")


EDITS = {
    "a relation is added": (
        "A[id=T3, type=entity], B[id=T4, type=entity] => add A -[Shuns, type=relation]-> B",
        ANN + "R2\tShuns Arg1:T3 Arg2:T4\n",
    ),
    "what is said of a deleted relation goes with it": (
        "R: _ -[type=relation]-> _ => delete R",
        "".join(line for line in ANN.splitlines(True) if "R1" not in line),
    ),
    "a line changes in its place": (
        'X[id=T2, type=entity] => X.label = "Sea"',
        ANN.replace("Place 21", "Sea 21"),
    ),
    "attributes change and are added": (
        'R: A -[type=relation]-> _ => R.ann.Certainty = "Low", A.ann.Gram = "negative"',
        ANN.replace("High", "Low") + "A3\tGram T1 negative\n",
    ),
    "an entity is added at its words": (
        "W[form=icy] => add N[Cold, type=entity] -[type=mention]-> W",
        ANN + "T6\tCold 53 56\ticy\n",
    ),
    "an equivalence ends": (
        "X[id=T3, type=entity] => unset X.equiv",
        ANN.replace("*\tEquiv T3 T1\n", ""),
    ),
    "an event loses an argument": (
        "E: _ -[Agent, type=argument]-> _ => delete E",
        ANN.replace(" Agent:T3", ""),
    ),
}


@pytest.mark.parametrize(("rule", "wanted"), EDITS.values(), ids=EDITS)
def test_edits_change_only_their_lines(folder, rule, wanted):
    out = rewritten(folder(), f"rule edit: {rule}.")
    assert (out / "a.ann").read_text() == wanted
    assert (out / "a.ptb").read_text() == TREES


def test_new_lines_go_to_the_a2(folder):
    path = folder(ann=None, a1=ANN[: ANN.index("R1")].strip())
    rule = "rule r: A[id=T1, type=entity], B[id=T2, type=entity] => add A -[In, type=relation]-> B."
    assert contents(rewritten(path, rule)) == contents(path) | {"a.a2": b"R1\tIn Arg1:T1 Arg2:T2\n"}


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ('X[NP] => X.label = "N"', "no place for a change of the attribute label"),
        ("W[form=warm] => delete W", "parses cannot change"),
        ('R: _ -[type=relation]-> _ => R.label = "a b"', "label of one word"),
        ('R: _ -[type=relation]-> _ => R.note = "x"', "attribute note"),
        ("X[id=T5, type=entity] => delete X", "one trigger"),
        ('X[id=T5, type=entity] => X.id = "T1"', "must be its own"),
        ('X[id=T5, type=entity] => X.offsets = "5 999"', "offsets in the text"),
        ("X[id=T1, type=entity], W[form=warm] => add X -[In, type=relation]-> W", "to an entity"),
    ],
)
def test_what_the_files_cannot_hold_is_an_error(folder, rule, cause):
    with pytest.raises(lg.RewriteError, match=cause):
        rewritten(folder(), f"rule edit: {rule}.")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("T9\tGerm 0 5\tVibrio", 'give "Vibri", not "Vibrio"'),
        ("T9\tGerm 70 999\tx", "no stretch of the text"),
        ("T9\tGerm 6 0\tVibrio", "no stretch of the text"),
        ("T9\tGerm zero 6\tVibrio", "not well formed"),
        ("T9 Germ 0 6 Vibrio", "a tab must follow"),
        ("T1\tGerm 0 6\tVibrio", "a.ann:1 too"),
        ("R9\tLives Who:T1 Where:T8", "T8 is not defined"),
        ("R9\tLives Who:T1", "not well formed"),
        ("R9\tLives Who:T1 Where:R1", "R1 is a relation"),
        ("E9\tAvoiding:T8", "T8 is not defined"),
        ("*\tEquiv T1 T8", "T8 is not defined"),
        ("M9\tNegation E8", "E8 is not defined"),
        ("Vibrio", "begins with"),
    ],
)
def test_a_bad_line_gets_file_and_line(folder, run, line, cause):
    status, _, message = run("query", "X[]", folder(ann=ANN + line))
    assert status == 1
    assert "a.ann:13: " in message
    assert cause in message
    assert line in message


@pytest.mark.parametrize("parse", [{}, {"ptb": None, "conllu": DEPENDENCIES}])
def test_a_text_without_annotations_hides_no_other(folder, parse):
    folder("in/new", ann=None, **parse)
    with pytest.warns(lg.JoinWarning, match=r"no annotation file.*: 1, .*new\."):
        assert len(lg.read(folder(**parse)).query("X[type=entity]")) == 5


def test_documents_are_not_left_out_for_a_treebank_in_silence(folder, save):
    save("in/all.conllu", DEPENDENCIES)
    with pytest.warns(lg.JoinWarning, match=r"standoff files are left out: 1, .*a\.ann"):
        lg.read(folder())


def test_a_missing_text_is_an_error(folder):
    with pytest.raises(lg.FileError, match=r"there is no .*a\.txt"):
        lg.read(folder(txt=None))


def test_a_parse_that_differs_a_little_is_joined(folder):
    trees = TREES.replace("(NN salt)", "(`` ``) (NN sallt)").replace("(JJ icy) ", "")
    found = values(lg.read(folder(ptb=trees)), "X[Place] -[type=mention]-> W", "W.form")
    assert {"sallt", "water", "fresh", "lakes"} <= {form for (form,) in found}


def test_what_cannot_be_joined_is_counted_and_kept(folder, tmp_path):
    path = folder(ptb=TREES.splitlines()[0])
    with pytest.warns(lg.JoinWarning, match=r"not in the parse.*: 3, the first being .*a\.ann:3"):
        corpus = lg.read(path)
    corpus.write(tmp_path / "out")
    assert len(corpus.query("X[type=entity, !sentence]")) == 3
    assert contents(tmp_path / "out") == contents(path)


def test_the_parse_of_another_text_is_not_joined(folder):
    words = "Yersinia grows in dead rats . It kills men and mice ."
    other = " ".join(f"(W {word})" for word in words.split())
    with pytest.warns(lg.JoinWarning, match="not in the parse.*: 5,"):
        lg.read(folder(ptb=f"(S {other})"))


def test_without_a_parse_there_are_words(folder):
    with pytest.warns(lg.JoinWarning, match="no parse"):
        corpus = lg.read(folder(ptb=None))
    assert values(corpus, "X[id=T3] -[type=mention]-> W", "W.form", "X.sentence") == [("It", 2)]


def test_offsets_count_characters(folder):
    path = folder(txt="𝛂é β-cells", ann="T1\tCell 3 10\tβ-cells\n", ptb="(NP (NN 𝛂é) (NN β-cells))")
    assert values(lg.read(path), "X -[type=mention]-> W", "W.form") == [("β-cells",)]


def test_other_formats_cannot_become_stand_off(save, tmp_path):
    with pytest.raises(lg.CorpusError, match="need a text"):
        lg.read(save("a.conllu", DEPENDENCIES)).write(tmp_path / "out", "standoff")


def test_real_files_are_joined_and_written_back(shared_data, tmp_path):
    path = shared_data / "bionlp-bb-2013" / "dev"
    corpus = lg.read(path)
    corpus.write(tmp_path / "out")
    assert len(corpus.query("X[type=entity] -[type=constituent]-> _")) == 1203
    assert contents(tmp_path / "out") == {
        n: c for n, c in contents(path).items() if "sdep" not in n
    }
