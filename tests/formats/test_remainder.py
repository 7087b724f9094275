"""What a CoNLL-U file holds beside the facts survives edits and JSON Lines."""

import json
import random

import pytest

import logicgraph as lg
from logicgraph.errors import CorpusError
from tests.support.corpora import conllu, random_corpus, rewritten

ODD = conllu("""
    # newpar
    # sent_id = one
    #text=Wont  thaw!
    1-2 Wont _ _ _ _ _ _ _ Gloss=no
    1 Wo will AUX _ z|_|a 3 aux _ Z=1|A=2
    2 nt not PART _ _ 3 advmod _ A=2|Z=1
    3 thaw thaw VERB _ Number=Sing|NumType=Card 0 root _ SpaceAfter=No
    4 ! ! PUNCT _ _ 3 punct

    1 Tea _ _ _ _ _ dep
""")


def through_json(text, rules=""):
    graphs = lg.parse(lg.parse(text).to_text("jsonl"), "jsonl")
    if rules:
        graphs = lg.parse(graphs.rewrite(lg.parse_rules(rules)).to_text(), "jsonl")
    return graphs.to_text("conllu")


@pytest.mark.parametrize(
    "text", [ODD, *(random_corpus(random.Random(n), 8) for n in range(3))], ids=range(4)
)
def test_conllu_comes_back_from_json_lines(text):
    assert through_json(text) == text


@pytest.mark.parametrize(
    "actions",
    [
        "X[form=thaw] => X.form = melt",
        "X[form=Wo] => unset X.z, unset X.misc.Z, X.Mood = ind",
        "X[form=thaw] => add X -[dep]-> N[form=quite] before X",
        "X[form=Wo], Y[form=nt] => delete X, delete Y",
    ],
)
def test_an_edit_in_json_lines_has_the_result_that_it_has_in_conllu(actions):
    rules = f"rule r: {actions}."
    assert through_json(ODD, rules) == rewritten(rules, ODD) != ODD


def test_the_facts_overrule_what_a_line_carries():
    graph = json.loads(lg.parse(ODD).to_text("jsonl").splitlines()[0])
    graph["graph"] = {"sent_id": "two"}
    del graph["nodes"][1]["misc.Z"]
    lines = lg.parse(json.dumps(graph), "jsonl").to_text("conllu").splitlines()
    assert (lines[0], lines[2].split("\t")[-1]) == ("# sent_id = two", "A=2")


def test_packed_files_of_json_lines_each_come_back(save, tmp_path):
    for name in "ab":
        save(f"in/{name}.jsonl", lg.parse(ODD).to_text("jsonl"))
    lg.read(tmp_path / "in").write(f"{tmp_path}/out/", "conllu")
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == [ODD, ODD]


@pytest.mark.parametrize("value", [3, {"multiword": [{"first": 0}]}, {"comments": ["no hash"]}])
def test_a_damaged_remainder_is_an_error(value):
    with pytest.raises(CorpusError, match='in "conll" is not as a conversion writes it'):
        lg.parse(json.dumps({"nodes": [], "conll": value}), "jsonl")


@pytest.mark.parametrize(
    ("actions", "cell"),
    [
        ("X.Animacy = hum", "m|_|sg|nom|Animacy=hum"),
        ("unset X.m", "_|_|sg|nom"),
        ('unset X.sg, X.pl = ""', "m|_|pl|nom"),
        ('X.def = ""', "m|_|sg|nom|def"),
    ],
)
def test_positional_features_keep_their_places(actions, cell):
    text = conllu("1 Ice _ N N m|_|sg|nom 0 ROOT")
    assert rewritten(f"rule r: X[] => {actions}.", text) == text.replace("m|_|sg|nom", cell)


def test_a_real_treebank_comes_back_from_json_lines(shared_data):
    text = (shared_data / "formats/corefud/en_gum-ud-dev.conllu").read_text("utf-8")
    is_same = through_json(text) == text
    assert is_same
