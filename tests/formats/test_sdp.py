"""Semantic dependencies in columns and in MRP's JSON."""

import json
from contextlib import nullcontext

import pytest

import logicgraph as lg
from tests.support.graphs import all_facts, edges, rewritten, rows
from tests.support.paths import EXAMPLES

DEV = EXAMPLES / "graphs" / "dev.sdp"
OF_2014 = "#1\n1\tDogs\tdog\tNNS\t-\t-\tARG1\n2\tbark\tbark\tVBP\t+\t+\t_\n\n"
BARK = {
    "id": "1",
    "framework": "dm",
    "version": 1.1,
    "input": "Dogs bark",
    "tops": [4],
    "nodes": [
        {"id": 0, "label": "dog", "properties": ["type", "n"], "values": ["x", 2], "mine": 1},
        {"id": 4, "label": "bark", "anchors": [{"from": 5, "to": 9}]},
    ],
    "edges": [{"source": 0, "target": 4, "label": "ARG1-of", "normal": "ARG1"}],
}


@pytest.mark.parametrize(("name", "words"), [("wsj.sdp", 1968), ("wsj.mrp", 1549)])
def test_the_counts_of_the_sample(name, words, shared_data):
    path = shared_data / "formats" / "sdp" / name
    corpus = lg.read(path)
    counts = {
        "X[]": words,
        "X[], { X[top=yes] } or { X -> _ } or { _ -> X }": 1549,
        "A -> B": 1478,
        "X[top=yes]": 88,
        "X[], count { _ -> X } >= 2": 429,
    }
    assert {pattern: corpus.query(pattern).count() for pattern in counts} == counts
    assert len(corpus) == 89
    assert corpus.to_text().encode() == path.read_bytes()
    corpus = corpus[:20]
    there = corpus.rewrite(lg.parse_rules('rule r: E: _ -> _ => E.label = "x{E.label}".'))
    back = rewritten(there.to_text(), 'rule r: E: _ -> _ => E.label = replace(E.label, /^x/, "").')
    assert back == corpus.to_text()


def test_the_facts_of_columns():
    corpus = lg.parse(DEV.read_text())
    assert rows(corpus, "A -[ARG1]-> _[form=goat]", "A.form") == [("sleep",), ("wants",)]
    names = "X.meta.sent_id", "X.lemma", "X.xpos", "X.frame"
    assert rows(corpus, "X[top=yes]", *names)[0] == ("dev.1", "want", "VBZ", "v:e-i-h")
    assert edges(lg.parse(OF_2014)) == [("bark", "ARG1", "Dogs")]


@pytest.mark.parametrize(
    ("rule", "after"),
    [
        ("A -> B => add B -[x]-> A", "1 Dogs dog NNS - + _ ARG1|2 bark bark VBP + + x _"),
        ("E: A -> _ => delete E, unset A.top", "1 Dogs dog NNS - -|2 bark bark VBP - -"),
        (
            "A -> B => add N[form=The] before B, add N -[BV]-> B",
            "1 The _ _ - + _ _|2 Dogs dog NNS - - BV ARG1|3 bark bark VBP + + _ _",
        ),
    ],
)
def test_the_columns_follow_an_edit(rule, after):
    expected = "#1\n" + after.replace(" ", "\t").replace("|", "\n") + "\n\n"
    for end in "\n", "\r\n":
        assert rewritten(OF_2014.replace("\n", end), f"rule r: {rule}.") == expected.replace(
            "\n", end
        )


def test_a_predicate_without_arguments_stays_one():
    text = "#1\n1\tRain\train\tNN\t+\t+\t_\n\n"
    result = rewritten(text, "rule r: X[] => X.xpos = v, X.meta.sent_id = b.")
    assert result == text.replace("NN", "v").replace("#1", "#b")


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ("add A -[x]-> B", "only one edge"),
        ("A.frame = v", "no place for this frame"),
        ('A.lemma = "a\\tb"', "without a tab"),
        ("add B -> A", "a label is there"),
        ("A.meta.note = b", "no place for the comment note"),
    ],
)
def test_what_columns_cannot_hold_is_refused(action, message):
    with pytest.raises(lg.RewriteError, match=message):
        rewritten(OF_2014, f"rule r: A -> B => {action}.")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2\tgoat", "3\tgoat", '4:1: the ID "3" is out of sequence'),
        ("VBZ\t+", "VBZ\tY", '5:18: TOP is \\+ or -, and not "Y"'),
        ("\tBV", "", "4: expected 7 columns and one for each of 3 predicates, but found 9"),
        ("\tBV", "\t", "4: a cell is empty"),
        ("\t", " ", "3: a word needs the columns"),
        ("\n\n#", "\n#", "9: an empty line must end"),
    ],
)
def test_mistake_in_columns(old, new, message, save):
    with pytest.raises(lg.CorpusError, match=f"a.sdp:{message}"):
        lg.read(save("a.sdp", DEV.read_text().replace(old, new)))


def test_a_file_has_one_header_whatever_is_left(save):
    text, other = DEV.read_text(), save("a.sdp", OF_2014)
    assert lg.read(DEV, DEV).to_text() == text + text.removeprefix("#SDP 2015\n")
    assert rewritten(text, "rule r: X[form=goat] => discard X.").startswith("#SDP 2015\n#dev.2\n")
    assert rewritten(text, "rule r: X[top=yes] => discard X.") == "#SDP 2015\n"
    with pytest.raises(lg.FileError, match="2014 and of 2015"):
        lg.read(DEV, other).to_text()


def test_columns_come_back_from_json():
    for format in "jsonl", "mrp":
        with pytest.warns(lg.ConversionWarning) if format == "mrp" else nullcontext():
            assert lg.parse(lg.read(DEV).to_text(format)).to_text("sdp") == DEV.read_text()


def test_the_root_of_a_tree_becomes_its_top():
    with pytest.warns(lg.ConversionWarning):
        corpus = lg.parse(lg.read(EXAMPLES / "dev.conllu").to_text("sdp"))
    assert corpus.query("X[top=yes]").count() == len(corpus)


def test_the_facts_of_json():
    corpus = lg.parse(json.dumps(BARK))
    assert all_facts(corpus) == (
        [("bark", "ARG1", "dog")],
        [
            ("bark", "anchors", "5:9"),
            ("bark", "form", "bark"),
            ("bark", "top", "yes"),
            ("dog", "constant.type", "x"),
            ("dog", "form", "dog"),
            ("dog", "n", "2"),
        ],
    )
    assert rows(corpus, "X[top=yes]", "X.meta.sent_id", "X.meta.text") == [("1", "Dogs bark")]


def test_an_edit_of_json_keeps_all_else():
    rule = """rule r: A -> B
        => B.n = B.n + 1, unset A.anchors, add B -[mod, remote=yes]-> N[form=big],
           A.meta.text = a."""
    dog, edge = BARK["nodes"][0] | {"values": ["x", 3]}, {"source": 0, "target": 5, "label": "mod"}
    assert json.loads(rewritten(json.dumps(BARK), rule)) == BARK | {
        "input": "a",
        "nodes": [dog, {"id": 4, "label": "bark"}, {"id": 5, "label": "big"}],
        "edges": [*BARK["edges"], edge | {"attributes": ["remote"], "values": ["yes"]}],
    }


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tops": [7]}, "a top is 7, which is the id of no node"),
        ({"edges": [{"source": 0}]}, "target is null"),
        ({"nodes": [{"id": 0}, {"id": 0}]}, "two nodes have the id 0"),
        ({"nodes": [{"label": "a"}]}, "no whole number"),
        ({"nodes": [{"id": 0, "properties": ["a"]}]}, "one value each"),
        ({"nodes": [{"id": 0, "anchors": [{"from": 1}]}]}, "an anchor"),
    ],
)
def test_mistake_in_json(change, message, save):
    with pytest.raises(lg.CorpusError, match=f"a.mrp:3: .*{message}"):
        lg.read(save("a.mrp", f"{json.dumps(BARK)}\n\n{json.dumps(BARK | change)}\n"))


def test_a_property_without_a_value_outlives_an_edit():
    line = '{"nodes": [{"id": 0, "label": "a", "properties": ["p"], "values": [null]}]}'
    assert rewritten(line, "rule r: X[] => X.form = b.", "mrp") == line.replace('"a"', '"b"')


def test_flavor_and_version_stay_numbers_through_another_format():
    line = {"id": "1", "flavor": 0, "version": 1.1, "nodes": [{"id": 0, "label": "a"}]}
    facts = lg.parse(lg.parse(json.dumps(line), "mrp").to_text("jsonl"), "jsonl")
    assert json.loads(facts.to_text("mrp")).items() >= line.items()
