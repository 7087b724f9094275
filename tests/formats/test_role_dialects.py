"""Roles and entities as OntoNotes, PropBank 1, FrameNet's lexical units and brat write them."""

import re
import warnings
from itertools import combinations
from xml.etree import ElementTree

import pytest

import logicgraph as lg
from logicgraph.formats.roles import prefixes
from tests.formats.test_role_formats import changed, roles, saved

pytestmark = pytest.mark.filterwarnings("ignore::logicgraph.SpellingWarning")

TROY = """\
#begin document (d); part 000
d 0 0 Troy NNP (TOP(S(NP*) - - - - (GPE) (ARG1*) -
d 0 1 fell VBD (VP*))) fall 01 1 - * (V*) -

#end document
"""
TREE = "( (S (NP (PRP We)) (VP (VBD sent) (NP (PRP it)) (PP (TO to) (NP (NNP Bo))))))\n"
SENT = "a.mrg 0 1 gold send.01 vp--a 0:1-ARG0 1:0-rel 2:1-ARG1 3:1-ARG2-to\n"
UNIT = """\
<?xml version="1.0" encoding="UTF-8"?>
<lexUnit xmlns="http://framenet.icsi.berkeley.edu" name="row.v" frame="Operate_vehicle" ID="1">
  <header><frame><FE name="Driver"/></frame></header>
  <subCorpus name="x"><sentence ID="1">
    <text>Bo rowed home, alone .</text>
    <annotationSet status="UNANN" ID="3">
      <layer rank="1" name="BNC"><label start="0" end="1" name="NP0"/></layer>
    </annotationSet>
    <annotationSet status="MANUAL" ID="2">
      <layer rank="1" name="FE">
        <label feID="7" start="0" end="1" name="Driver"/>
        <label feID="8" start="9" end="12" name="Goal"/>
      </layer>
      <layer rank="1" name="GF">
        <label start="0" end="1" name="Ext"/><label start="9" end="12" name="Dep"/>
      </layer>
      <layer rank="1" name="PT">
        <label start="0" end="1" name="NP"/><label start="9" end="12" name="AVP"/>
      </layer>
      <layer rank="1" name="Target"><label start="3" end="7" name="Target"/></layer>
    </annotationSet>
  </sentence></subCorpus>
</lexUnit>
"""
widened = pytest.mark.filterwarnings("ignore:labels that cut a word")


def test_a_name_of_one_word_needs_no_star(save):
    corpus = lg.read(save("a.gold_conll", TROY))
    assert len(corpus.query("X[GPE, type=entity] -[type=mention]-> W[form=Troy]")) == 1
    assert corpus.to_text() == TROY
    renamed = changed(corpus, 'rule r: X[GPE, type=entity] => X.label = "LOC".')
    assert renamed.to_text().split() == TROY.replace("GPE", "LOC").split()


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("ectb_1019", [45, 973, 26, 167, 366, 3, 19, 85, 15]),
        ("ch_0009", [341, 2489, 97, 360, 893, 4, 61, 340, 73]),
    ],
)
def test_the_counts_of_ontonotes(shared_data, name, counts):
    path = shared_data / f"formats/ontonotes/{name}.gold_skel"
    corpus = lg.read(path)
    names = "X[type=entity, label=*]"
    patterns = "X[type=word]", names, "X[type=predicate]", "E: _ -[type=role]-> _"
    parts = {part for shard in corpus.shards for part in shard.meta["part"]}
    longer = "X[type=entity] -[type=mention]-> A, X -[type=mention]-> B"
    short = corpus.query(f"{names}, not {{ {longer}, A != B }}")
    found = [len(corpus), *(len(corpus.query(p)) for p in patterns), len(parts), len(short)]
    assert corpus.to_text().encode() == path.read_bytes()
    # All else stays, with the mentions and the chains of the last column.
    text = changed(corpus, 'rule r: W[type=word] => W.form = "w".').to_text()
    assert text.split() == path.read_text().replace("[WORD]", "w").split()
    rows = [line.split() for line in text.splitlines() if line[:1] not in "#"]
    mentions = [(row[1], chain) for row in rows for chain in re.findall(r"\(([0-9]+)", row[-1])]
    assert [*found, len(mentions), len(set(mentions))] == counts
    with pytest.warns(UserWarning, match=f" {len(mentions)} coreference mentions"):
        corpus.to_text("penn")


@pytest.mark.parametrize(("start", "end"), list(combinations(range(6), 2)))
def test_a_role_may_cross_the_words_of_its_predicate(save, start, end):
    text = (
        "d 0 0 we X (S* - - *\nd 0 1 put X * put put.01 (V*\nd 0 2 up X * - - *\n"
        "d 0 3 with X * - - *)\nd 0 4 it X *) - - *\n"
    )
    edge = f"-[ARG1, type=role, start={start}, end={end}]->"
    rule = f"rule r: P -[type=target]-> W => add P {edge} W."
    corpus = changed(lg.read(save("a.gold_conll", text)), rule)
    again = lg.parse(corpus.to_text(), "columns")
    assert roles(again) == roles(corpus)
    assert [m["W"].form for m in again.query("_ -[type=cotarget]-> W")] == ["up", "with"]


@pytest.fixture
def sent(save):
    save("a.mrg", TREE)
    return lg.read(save("a.prop", SENT))


def test_a_preposition_is_no_part_of_the_label(sent, tmp_path):
    assert len(sent.query("_ -[ARG2, type=role, preposition=to]-> _[PP]")) == 1
    assert saved(sent, tmp_path, "a.prop").read_text() == SENT
    corpus = changed(sent, 'rule r: E: _ -[ARG1, type=role]-> _ => E.label = "ARG3".')
    assert saved(corpus, tmp_path, "a.prop").read_text() == SENT.replace("ARG1", "ARG3")


def test_a_semicolon_stays_in_a_proposition_that_changes(save, tmp_path):
    save("a.mrg", TREE)
    line = "a.mrg 0 1 gold send.01 ----- 0:1;3:1-ARG0 1:0-rel 2:1-ARG1\n"
    corpus = changed(
        lg.read(save("a.prop", line)), 'rule r: P[type=predicate] => P.roleset = "send.02".'
    )
    assert saved(corpus, tmp_path, "a.prop").read_text() == line.replace(".01", ".02")


@pytest.mark.parametrize(("label", "lost"), [("R-ARG0", 1), ("C-ARG1", 1), ("C-ARG0", 0)])
def test_lost_prefixes_are_counted(sent, tmp_path, label, lost):
    rule = f'rule r: E: _ -[ARG2, type=role]-> _ => E.label = "{label}", unset E.chain.'
    corpus = changed(sent, rule)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        path = saved(corpus, tmp_path, "a.prop")
    assert [str(w.message) for w in caught] == [
        f"writing propbank left out 1 {prefixes.CHANGED}"
    ] * lost
    assert (roles(lg.read(path)) != roles(corpus)) == lost


@widened
def test_the_file_of_a_lexical_unit(save, tmp_path):
    corpus = lg.read(save("lu1.xml", UNIT))
    assert roles(corpus) == [("rowed", "Driver", "Bo"), ("rowed", "Goal", "home,")]
    assert len(corpus.query("P[type=predicate, frame=Operate_vehicle, lemma=row.v]")) == 1
    assert saved(corpus, tmp_path, "lu1.xml").read_text() == UNIT


@widened
@pytest.mark.parametrize(
    ("action", "expected", "loss"),
    [
        ('E.label = "Path"', "Path 9 12|Dep 9 12|AVP 9 12", None),
        ("E.start = 2, E.end = 4", "Goal 9 19 8|Dep 9 19|AVP 9 19", None),
        ("delete E", "", "writing framenet left out 2 GF or PT labels of removed roles"),
    ],
)
def test_functions_and_phrase_types_follow_their_roles(save, tmp_path, action, expected, loss):
    corpus = changed(
        lg.read(save("lu1.xml", UNIT)), f"rule r: E: _ -[Goal, type=role]-> _ => {action}."
    )
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        path = saved(corpus, tmp_path, "lu1.xml")
    assert [str(warning.message) for warning in caught] == ([loss] if loss else [])
    labels = {
        " ".join(filter(None, map(label.get, ("name", "start", "end", "feID"))))
        for label in ElementTree.parse(path).iterfind(".//{*}label")
    }
    kept = {"NP0 0 1", "Target 3 7", "Driver 0 1 7", "Ext 0 1", "NP 0 1"}
    assert labels == kept | set(filter(None, expected.split("|")))
    assert not re.search("frameName|luName", path.read_text())
    assert roles(lg.read(path)) == roles(corpus)


@pytest.mark.filterwarnings("ignore:documents that have no parse")
def test_an_entity_across_a_line_break_has_a_stretch_for_each_line(save, tmp_path):
    save("a.txt", "To New \n York.\n")
    rule = 'rule r: X[type=entity] => X.offsets = "3 13".'
    changed(lg.read(save("a.ann", "T1\tCity 3 6\tNew\n")), rule).write(tmp_path / "out")
    assert (tmp_path / "out/a.ann").read_text() == "T1\tCity 3 6;9 13\tNew York\n"


def test_a_preposition_in_columns_reaches_propbank(save, tmp_path):
    text = TROY.replace("ARG1", "ARG2-to").replace("(GPE)", "*")
    with warnings.catch_warnings(record=True, action="always") as caught:
        lg.read(save("a.gold_conll", text)).write(f"{tmp_path}/out/", "propbank")
    (path,) = (tmp_path / "out").glob("*.prop")
    assert "0:1-ARG2-to" in path.read_text()
    assert not [one for one in caught if "label" in str(one.message)]


@pytest.mark.parametrize("label", ["ARGM-LOC", "A2"])
def test_only_a_plain_argument_keeps_a_preposition(sent, tmp_path, label):
    rule = f'rule r: E: _ -[ARG2, type=role]-> _ => E.label = "{label}"'
    with pytest.raises(lg.RewriteError, match=r"unset E\.preposition"):
        changed(sent, f"{rule}.")
    corpus = changed(sent, f"{rule}, unset E.preposition.")
    assert saved(corpus, tmp_path, "a.prop").read_text() == SENT.replace("ARG2-to", label)


@widened
def test_a_changed_set_of_a_lexical_unit_keeps_its_indentation_and_its_layers(save, tmp_path):
    rule = 'rule r: E: _ -[Goal, type=role]-> _ => E.label = "Path".'
    text = saved(changed(lg.read(save("lu1.xml", UNIT)), rule), tmp_path, "lu1.xml").read_text()
    assert re.findall(r'<layer rank="1" name="(\w+)"', text) == ["BNC", "FE", "GF", "PT", "Target"]
    assert re.findall(r"( *)</?annotationSet", text) == ["    "] * 4


def test_a_target_without_offsets_is_no_target(save, tmp_path):
    text = UNIT.replace('start="3" end="7" ', "")
    with pytest.warns(UserWarning, match="frames that have no target and are left out: 1"):
        corpus = lg.read(save("lu1.xml", text))
    assert saved(corpus, tmp_path, "lu1.xml").read_text() == text


def test_columns_with_the_line_ends_of_old_macs_are_refused_as_such():
    with pytest.raises(lg.CorpusError, match="bare carriage return"):
        lg.parse("d 0 0 We PRP * - -\rd 0 1 go VBP * - -\r", "columns")


def test_a_conversion_to_pointers_counts_prefixes_that_come_and_go(tmp_path):
    columns = """\
        d 0 0 Tea  NN  (TOP(S(NP*) -    -       (C-ARG2*)
        d 0 1 came VBD (VP*        come come.01 (V*)
        d 0 2 hot  JJ  (ADJP*)     -    -       (R-ARG1*)
        d 0 3 now  RB  (ADVP*))))  -    -       (ARG2*)
    """
    corpus = lg.parse(re.sub(r"(?m)^ +", "", columns), "columns")
    with pytest.warns(lg.ConversionWarning, match=r"out 3 labels of roles \(an R- or C- [^)]*\)$"):
        corpus.write(tmp_path / "out", "propbank")
    labels = lg.read(tmp_path / "out").query("E: _ -[type=role]-> _").to_polars()["E"]
    assert labels.to_list() == ["ARG2", "ARG1", "C-ARG2"]
