"""The four formats of semantic roles."""

import random
import re
from pathlib import Path

import pytest

import logicgraph as lg
from logicgraph.errors import JoinWarning, LogicGraphError
from logicgraph.formats.roles import layer, schemes
from logicgraph.graph.arrays import repeat_numbers
from logicgraph.graph.slicing import combine
from logicgraph.graph.symbols import Symbols
from tests.support.corpora import conllu
from tests.support.paths import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::logicgraph.SpellingWarning")

EXAMPLES = ROOT / "examples" / "roles"
COLUMNS = """\
d 0 0 Owls  NNS (TOP(S(NP*) -    -       (ARG0*)
d 0 1 gave  VBD (VP*        give give.08 (V*)
d 0 2 (     -LRB- (NP*      -    -       (ARG1*
d 0 3 hope  NN  *)          -    -       *)
d 0 4 up    RP  (PRT*)      -    -       (C-V*)
d 0 5 very  RB  (ADVP*)     -    -       (ARGM-TMP*
d 0 6 late  RB  (ADVP*))))  -    -       *)

d 1 0 Hush UH (TOP(INTJ*)) - -

"""
CONLL_2012 = """\
#begin document (nw/a); part 000
nw/a  0  0  New    NNP  (TOP(S(NP*  -     -   -  Ann  (GPE*  (ARG1*  (3
nw/a  0  1  Delhi  NNP  *)          city  -   1  Ann  *)     *)      3)
nw/a  0  2  grows  VBZ  (VP*)))     grow  01  2  Ann  *      (V*)    -

#end document
"""
CONLL_2005 = """\
Ravi    (PER*)  NNP  (NP*)  (S*  (S1(S(NP*)  -   -     (A0*)
paid    *       VBD  (VP*)  *    (VP*        01  pay   (V*)
#       *       #    (NP*   *    (NP*        -   -     (A1*
5       *       CD   *)     *)   *))))       -   -     *)

"""
UNIVERSAL = conllu("""
    # sent_id = u1
    1 Ice ice NOUN _ _ 2 nsubj _ _ _ ARG1 ARG0
    2 melts melt VERB _ _ 0 root _ _ melt.01 V _
    3 leaving leave VERB _ _ 2 advcl _ _ leave.02 ARGM-ADV V
""")
TREES = """\
( (S (NP-SBJ (NP (DT The) (NN loaf))
     (SBAR (WHNP-1 (WDT that)) (S (NP-SBJ (PRP we)) (VP (VBD baked) (NP (-NONE- *T*-1))))))
   (VP (VBD went) (PRT (RP off)))))
( (S (NP-SBJ (NN Snow)) (PRN (, ,) (S (NP (PRP he)) (VP (VBD said))) (, ,)) (VP (VBZ falls))))
"""
POINTERS = """\
a.mrg 0 4 gold bake-v bake.01 ----- 0:1*2:1*5:1-ARG1 3:1-ARG0 4:0-rel 0:1*2:1-LINK-SLC
a.mrg 0 6 gold go-v go_off.16 ----- 0:2-ARG1 6:0,7:1-rel
a.mrg 1 3 gold say-v say.01 ----- 0:2-ARG1 2:1-ARG0 3:0-rel
"""
FRAMES = """\
<?xml version="1.0" encoding="UTF-8"?>
<fullTextAnnotation xmlns="http://framenet.icsi.berkeley.edu">
  <sentence ID="7">
    <text>Zoë &amp; I  set sail .</text>
    <annotationSet status="UNANN"><layer rank="1" name="PENN"/></annotationSet>
    <annotationSet luName="set sail.v" frameName="Setting_out" status="MANUAL" ID="9">
      <layer rank="1" name="Target"><label start="9" end="16" name="Target"/></layer>
      <layer rank="1" name="FE">
        <label start="0" end="6" name="Theme"/><label itype="DNI" name="Source"/>
      </layer>
      <layer rank="1" name="PT"><label start="0" end="6" name="NP"/></layer>
    </annotationSet>
  </sentence>
</fullTextAnnotation>
"""
SAMPLES = {
    "a.gold_conll": COLUMNS,
    "b.gold_conll": CONLL_2012,
    "a.conll": CONLL_2005,
    "a.conllu": UNIVERSAL,
    "a.prop": POINTERS,
    "a.xml": FRAMES,
}


@pytest.fixture
def sample(save):
    def sample(name, old="", new=""):
        save("a.mrg", TREES)
        assert old in SAMPLES[name]
        return lg.read(save(name, SAMPLES[name].replace(old, new, 1)))

    return sample


def roles(corpus):
    """The word of the predicate, the label and the words of each role."""
    found = []
    for shard in corpus.shards:
        targets = dict(layer.predicate_table(shard)[["predicate", "start"]].rows())
        for row in layer.edge_table(shard, ("role",)).iter_rows(named=True):
            words = shard.text(row["graph"]).split()
            stretch = " ".join(words[row["start"] : row["end"]])
            found.append((words[targets[row["predicate"]]], row["label"], stretch))
    return sorted(found)


def saved(corpus, folder, name):
    """What is written for the sample of that name."""
    folder = folder / "out"
    folder.mkdir(exist_ok=True)
    corpus.write(folder if name.endswith((".prop", ".xml")) else folder / name)
    return folder / name


def changed(corpus, rules):
    return corpus.rewrite(lg.parse_rules(rules))


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "a.gold_conll": "gave ARG0 Owls|gave ARG1 ( hope|gave ARGM-TMP very late",
        "b.gold_conll": "grows ARG1 New Delhi",
        "a.conll": "paid A0 Ravi|paid A1 # 5",
        "a.conllu": "leaving ARG0 Ice|melts ARG1 Ice|melts ARGM-ADV leaving",
        "a.prop": "baked ARG0 we|baked ARG1 The loaf|baked R-ARG1 that|said ARG0 he"
        "|said ARG1 Snow ,|said C-ARG1 , falls|went ARG1 The loaf that we baked",
        "a.xml": "set Theme Zoë & I",
    }.items(),
)
def test_roles_are_read(sample, name, expected):
    assert list(map(" ".join, roles(sample(name)))) == expected.split("|")


@pytest.mark.parametrize(
    ("name", "pattern", "count"),
    [
        ("a.gold_conll", "P[type=predicate, roleset=give.08] -[type=cotarget]-> _[form=up]", 1),
        ("a.gold_conll", "P -[ARG0, type=role, !start]-> A[NP]", 1),
        ("a.gold_conll", "P -[ARGM-TMP, type=role|part]-> A[ADVP]", 2),
        ("a.gold_conll", "P -[ARGM-TMP, type=role, start=5, end=7]-> A", 1),
        ("b.gold_conll", "P[type=predicate, lemma=grow, roleset=grow.01]", 1),
        ("b.gold_conll", "N[GPE, type=entity] -[type=mention]-> W", 2),
        ("a.conll", "N[PER, type=entity] -[type=mention]-> W[xpos=NNP], _[S1] ->> W", 1),
        ("a.conll", "P[type=predicate, roleset=pay.01]", 1),
        ("a.prop", "P[lemma=bake] -[ARG1, type=trace]-> _ -> E[type=empty]", 1),
        ("a.prop", "P -[LINK-SLC, type=link]-> X", 2),
        ("a.prop", "P -[type=cotarget]-> W[form=off]", 1),
        ("a.xml", "P[frame=Setting_out] -[Source, type=unfilled, kind=DNI]-> P", 1),
        ("a.xml", "P -[type=cotarget]-> W[form=sail], meta(W, sent_id, 7)", 1),
    ],
)
def test_facts(sample, name, pattern, count):
    assert len(sample(name).query(pattern)) == count


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_unchanged_input_is_written_back(save, tmp_path, name, mark, end):
    save("a.mrg", TREES)
    text = mark + SAMPLES[name].replace("\n", end)
    expected = SAMPLES[name] if name == "a.conllu" else text
    assert saved(lg.read(save(name, text)), tmp_path, name).read_bytes() == expected.encode()


@pytest.mark.parametrize("name", SAMPLES)
def test_edits_are_read_again(sample, tmp_path, name):
    rules = """
        rule rename: E: _ -[/[0m]e?$/, type=role]-> _ => E.label = "{E.label}x".
        rule drop: E: _ -[/^A(RG)?1$/, type=role]-> _, _[form=Owls|Ravi|Ice] => delete E.
        rule more: P -[type=target]-> _, W[form=falls|"."|grows] => add P -[Z, type=role]-> W.
    """
    corpus = changed(sample(name), rules)
    assert roles(corpus) != roles(sample(name))
    assert roles(lg.read(saved(corpus, tmp_path, name))) == roles(corpus)


@pytest.mark.parametrize("name", SAMPLES)
def test_predicates_come_and_go(sample, tmp_path, name):
    sense = "frame=Being" if name == "a.xml" else "roleset=be.01"
    rules = f"""
        rule drop: P[type=predicate] => delete P.
        rule more: W[type=word], position(W) = 1, V[type=word], position(V) = 2
         => add P[type=predicate, lemma=be, {sense}] -[type=target]-> V, add P -[Z, type=role]-> W.
    """
    corpus = changed(sample(name), rules)
    again = lg.read(saved(corpus, tmp_path, name))
    assert roles(again) == roles(corpus)
    assert {label for _, label, _ in roles(again)} == {"Z"}
    assert len(again.query(f"P[type=predicate, {sense}]")) == len(roles(again))


def test_only_changed_lines_are_made_anew(sample):
    text = changed(sample("b.gold_conll"), 'rule r: P[type=predicate] => P.roleset = "grow.02".')
    line = "nw/a  0  2  grows  VBZ  (VP*)))  grow  02  2  Ann  *  (V*)  -"
    assert text.to_text() == re.sub(".*grows.*", line, CONLL_2012)


def test_words_and_phrases_of_a_column_file_change(sample):
    rules = "rule r: X[form=New] => delete X.  rule s: X[VP] => X.label = pred."
    lines = changed(sample("b.gold_conll"), rules).to_text().splitlines()
    assert (
        " ".join(lines[1].split())
        == "nw/a 0 0 Delhi NNP (TOP(S(NP*) city - 1 Ann (GPE) (ARG1*) (3)"
    )
    assert "(pred*)))" in lines[2]


def test_pointers_follow_their_trees(sample, tmp_path):
    corpus = changed(sample("a.prop"), "rule r: X[form=The] => delete X.")
    lines = saved(corpus, tmp_path, "a.prop").read_text().splitlines()
    assert lines[0].startswith("a.mrg 0 3 gold bake-v bake.01 ----- ")
    assert set(lines[0].split()[7:]) == {
        "0:1*1:1*4:1-ARG1",
        "2:1-ARG0",
        "3:0-rel",
        "0:1*1:1-LINK-SLC",
    }
    assert lines[2] == POINTERS.splitlines()[2]


@pytest.mark.parametrize("start", ["0 4 gold bake-v", "a.mrg 0 4 gold bake", "w/a.mrg 0 4 gold"])
def test_dialects_of_pointers(save, start):
    save("a.mrg", TREES)
    corpus = lg.read(save("a.prop", f"{start} bake.01 vp--a 3:1-ARG0 4:0-rel\n"))
    assert len(corpus.query("P[lemma=bake, roleset=bake.01] -[ARG0, type=role]-> _")) == 1


@pytest.mark.parametrize(
    ("name", "format"),
    [("a.prop", "columns"), ("a.conllu", "columns"), ("a.gold_conll", "propbank")],
)
def test_conversions_keep_the_roles(sample, tmp_path, name, format):
    path = tmp_path / ("out.gold_conll" if format == "columns" else "out")
    sample(name).write(path, format)
    assert roles(lg.read(path)) == roles(sample(name))


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("a.gold_conll", "(ARG1*", "(ARG1", r"conll:3: \"\(ARG1\" is not like"),
        ("a.gold_conll", "(ARG0*)", "(ARG0*", "conll:1: this opens a bracket"),
        ("a.gold_conll", "(V*)", "(V*))", "conll:2: this closes a bracket"),
        ("a.gold_conll", "(ADVP*))))", "(ADVP*)))", "conll:1: this opens a bracket"),
        ("a.gold_conll", "give give.08", "- -", "conll:1: .* 0 predicates, but 1 columns"),
        ("a.gold_conll", " (C-V*)", "", "conll:5: this line has not as many columns"),
        ("a.gold_conll", "\n\nd 1", "\nd 1", "conll:8: the word number is out of sequence"),
        ("a.gold_conll", COLUMNS, "some words\n", "conll:1: these columns are in no known order"),
        ("a.conllu", "leave.02", "_", "conllu:1: .* 1 predicates, but 2 columns"),
        ("a.prop", "3:1-ARG0", "30:1-ARG0", "prop:1:54: 30:1 leads outside tree 0"),
        ("a.prop", "2:1-ARG0", "2:9-ARG0", "prop:3:44: 2:9 leads above the top of tree 1"),
        ("a.prop", "a.mrg 1 3", "a.mrg 2 3", "prop:3:7: there is no tree 2"),
        ("a.prop", "a.mrg 0 4", "a.mrg 0 5", "prop:1:9: leaf 5 is no word"),
        ("a.prop", "a.mrg 1 3", "b.mrg 1 3", "prop:3:1: this points into another file"),
        ("a.prop", "2:1-ARG0", "2-ARG0", 'prop:3:44: "2-ARG0" is not like'),
        ("a.prop", "a.mrg 0 6 gold", "gold", "prop:2: expected a line like"),
        ("a.xml", "</text>", "</txt>", "xml:4:.*not well-formed"),
        ("a.xml", 'end="16"', 'end="99"', "xml:7: the characters 9 to 99 are no words"),
        ("a.xml", 'start="0" ', "", "xml:9: a label needs whole numbers"),
        ("a.xml", "<fullTextAnnotation ", "<frame ", "xml:2: expected a fullTextAnnotation"),
    ],
)
def test_bad_input_is_reported_with_its_place(sample, name, old, new, message):
    with pytest.raises(lg.CorpusError, match=message):
        sample(name, old, new)


def test_pointers_need_their_trees(save):
    with pytest.raises(LogicGraphError, match="trees that it points into are missing"):
        lg.read(save("alone.prop", POINTERS))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('start="9"', 'start="10"', "labels that cut a word .*: 1, the first at .*xml:7"),
        ('name="Target">', 'name="Other">', "no target .*: 1, the first at .*xml:6"),
    ],
)
def test_what_framenet_adjusts_is_counted(sample, old, new, message):
    with pytest.warns(JoinWarning, match=message):
        sample("a.xml", old, new)


@pytest.mark.parametrize(
    ("name", "rule", "message"),
    [
        ("a.gold_conll", "E: _ -[ARG1, type=role]-> _ => E.end = 6", "two roles .* cross"),
        ("a.gold_conll", "E: _ -[ARG1, type=role]-> _ => E.end = 60", "covers no stretch"),
        ("a.gold_conll", 'E: _ -[ARG1, type=role]-> _ => E.label = "a b"', "holds a space"),
        ("a.gold_conll", "W[form=hope] => W.lemma2 = x", "no place for this lemma2"),
        ("a.gold_conll", "W[form=hope] => W.lemma = x", "no place for this lemma"),
        ("a.conllu", "P[type=predicate] => unset P.roleset", "no roleset"),
        ("a.prop", "P -[type=cotarget]-> W => add P -[type=target]-> W", "two targets"),
        ("a.gold_conll", 'E: _ -[ARG1, type=role]-> _ => E.label = "V"', "another meaning"),
        ("a.conllu", 'E: _ -[ARG1, type=role]-> _ => E.label = "C-V"', "another meaning"),
        ("a.prop", 'E: _ -[ARG1, type=role]-> _ => E.label = "rel"', "another meaning"),
        ("a.xml", "W[form=I] => W.form = me", "words .* cannot change"),
    ],
)
def test_what_a_format_cannot_hold(sample, name, rule, message):
    with pytest.raises(lg.RewriteError, match=message):
        changed(sample(name), f"rule r: {rule}.")


def test_further_columns_that_are_no_roles_stay_unread(save):
    text = conllu("1 Go go VERB _ _ 0 root _ _ 0.93 x")
    corpus = lg.read(save("a.conllu", text))
    assert (len(corpus.query("node(N)")), corpus.to_text()) == (2, text)


@pytest.mark.parametrize("seed", range(3))
def test_any_stretches_survive_a_column_file(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(schemes, "SHARD_BYTES", 4000)
    rng, rules = random.Random(seed), ["rule clear: E: _ -[type=role|part]-> _ => delete E."]
    cuts = sorted(rng.sample(range(7), 4))
    for n, (start, end) in enumerate([cuts[:2], cuts[2:], (cuts[0], cuts[3])]):
        edge = f"-[X{n}, type=role, start={start}, end={end}]->"
        rules.append(f"rule r{n}: P -[type=target]-> W => add P {edge} W.")
    corpus = changed(lg.read(EXAMPLES / "train.gold_conll"), "\n".join(rules))
    assert len(corpus.shards) > 1
    assert roles(lg.read(saved(corpus, tmp_path, "a.gold_conll"))) == roles(corpus)


@pytest.mark.filterwarnings("ignore::logicgraph.errors.JoinWarning")
def test_masc_pointers_give_the_spans_of_its_column_files(shared_data):
    splits = "dev", "test", "train"
    pointers = lg.read(shared_data / "masc" / split for split in splits)
    columns = lg.read(shared_data / "masc" / f"{split}.gold_conll" for split in splits)

    def spans(corpus):
        shard = combine(list(corpus.shards), Symbols())
        table = layer.edge_table(shard, ("role",)).join(layer.predicate_table(shard), "predicate")
        documents, graphs = shard.meta["document"], table["graph"].to_numpy()
        trees = repeat_numbers([shard.symbols.encode(documents)])
        table = table.with_columns(document=documents.gather(graphs), tree=trees[graphs])
        return {*table[["document", "tree", "start_right", "label", "start", "end"]].rows()}

    ours, theirs = spans(pointers), spans(columns)
    assert len(ours & theirs) >= 0.998 * max(len(ours), len(theirs)) > 30_000


@pytest.mark.parametrize(
    "name", ["propbank-ewt/dev.gold_conll", "up-ewt/dev.conllu", "masc/dev", "framenet-1.5/dev"]
)
def test_real_corpora_are_written_back(shared_data, tmp_path, name):
    source, copy = shared_data / name, tmp_path / Path(name).name
    lg.read(source).write(copy)
    pairs = [(file, copy / file.name) for file in source.glob("*")] or [(source, copy)]
    assert all(old.read_bytes() == new.read_bytes() for old, new in pairs)


@pytest.mark.parametrize(("name", "text"), [("a.prop", ""), ("a.xml", "<fullTextAnnotation/>")])
def test_an_empty_document_has_no_sentences(save, name, text):
    save("a.mrg", "")
    assert lg.read(save(name, text)).to_text("columns") == ""
