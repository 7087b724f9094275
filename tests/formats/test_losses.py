"""What a conversion says that it left out."""

import random
import warnings
from dataclasses import replace

import pytest

import logicgraph as lg
from logicgraph.errors import ConversionWarning
from logicgraph.formats import jsonl, losses, penn
from tests.support.paths import EXAMPLES

CONLLU = """\
# sent_id = a
# text = We don't
1\tWe\twe\tPRON\tPRP\tCase=Nom|Number=Plur\t2\tnsubj\t2:nsubj\t_
2-3\tdon't\t_\t_\t_\t_\t_\t_\t_\t_
2\tdo\tdo\tAUX\tVBP\t_\t0\troot\t0:root\tGloss=do
3\tn't\tnot\tPART\tRB\t_\t2\tadvmod\t2:advmod\t_
3.1\tgo\tgo\tVERB\tVB\t_\t_\t_\t2:xcomp\t_

"""
CONLLX = "1\tA\ta\tD\tDT\t_\t2\tdet\t2\tdet\n2\tB\tb\tN\tNN\t_\t0\tROOT\t0\tROOT\n\n"
PLUS = "# global.columns = ID FORM UP:ARGS\n1\tGo\tA0:1|A1:2\n\n"
NOTED = '{"id": 7, "source": "web", "directed": true, "nodes": [{"form": "Go"}]}\n'
TREE = "(S (NP-1 (PRP We)) (VP (VBD left) (NP (-NONE- *-1))))\n"
ROLES = """\
d 0 0 We   PRP (S(NP*) -     -        (ARG0*)
d 0 1 left VBD (VP*))  leave leave.01 (V*)

"""


def told(write):
    """The warnings of a conversion."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        write()
    return [str(one.message) for one in caught if one.category is ConversionWarning]


@pytest.mark.parametrize(
    ("name", "text", "format", "lost"),
    [
        (
            "a.conllu",
            CONLLU,
            "conllx",
            "4 enhanced dependencies, 2 comments, 1 MISC item, 1 empty node and 1 multiword token",
        ),
        (
            "a.conllu",
            CONLLU,
            "columns",
            "4 enhanced dependencies, 3 dependencies, 3 lemmas, 3 upos tags, 2 comments, "
            "2 features, 1 MISC item, 1 empty node and 1 multiword token",
        ),
        ("a.conllup", PLUS, "conllx", "1 UP:ARGS value of words"),
        ("a.jsonl", NOTED * 2, "conllu", "4 further keys of a line"),
        ("a.jsonl", NOTED, "asp", "2 further keys of a line"),
        ("a.conllu", CONLLU, "asp", "1 multiword token"),
        ("a.mrg", TREE, "conllu", "4 phrases and 1 antecedent edge"),
        ("a.gold_conll", ROLES, "penn", "1 predicate and 1 role"),
        ("a.gold_conll", ROLES, "conllu", "3 phrases, 1 predicate and 1 role"),
    ],
)
def test_what_is_left_out_is_counted(save, name, text, format, lost):
    corpus = lg.read(save(name, text))
    assert told(lambda: corpus.to_text(format)) == [f"writing {format} left out {lost}"]


@pytest.mark.parametrize(
    ("name", "text", "format"),
    [
        ("a.conllu", CONLLU, "conllu"),
        ("a.conllu", CONLLU, "up"),
        ("a.conllu", "# note\n# note\n" + CONLLU, "jsonl"),
        pytest.param("a.conllu", CONLLU * 500, "jsonl", id="sampled"),
        ("a.conllx", CONLLX, "conllu"),  # PHEAD and PDEPREL move to MISC
        ("a.conllu", CONLLX.replace("2\tdet\n", "_\t_\n").replace("0\tROOT\n", "_\t_\n"), "conllx"),
        ("a.conllu", "1\tGo\t_\tVERB" + "\t_" * 6 + "\n\n", "penn"),  # upos becomes the tag
        ("a.conllup", PLUS, "conllu"),  # the further column moves to MISC
        ("a.mrg", TREE, "jsonl"),
        ("a.mrg", TREE, "propbank"),
        ("a.gold_conll", ROLES, "jsonl"),
    ],
)
def test_nothing_is_said_if_all_is_kept_or_only_renamed(save, tmp_path, name, text, format):
    assert told(lambda: lg.read(save(name, text)).write(f"{tmp_path}/out/", format)) == []


def test_a_value_that_comes_back_changed_is_lost():
    corpus = lg.parse("1\t-LRB-\t_\t_\tX" + "\t_" * 5 + "\n\n")
    assert told(lambda: corpus.to_text("penn")) == ["writing penn left out 1 form"]


def test_every_way_to_ask_for_a_format_tells_the_same(save, run, tmp_path):
    path, out = save("a.mrg", TREE), tmp_path / "out"
    rule = "rule r: X[form=We] => X.form = they."
    plain, formatted = save("plain.lg", rule), save("formatted.lg", f"format conllu. {rule}")
    lost = "writing conllu left out 4 phrases and 1 antecedent edge"
    assert told(lambda: lg.read(path).write(f"{out}.conllu")) == [lost]
    assert told(lambda: lg.read(path).rewrite(plain, to="conllu").to_text()) == [lost]
    assert told(lambda: lg.read(path, stream=True).rewrite(formatted).write(f"{out}/")) == [lost]
    assert run("convert", path, "--to", "conllu").err == f"warning: {lost}\n"
    assert f"warning: {lost}\n" in run("rewrite", formatted, path).err


def test_the_counts_of_all_files_make_one_warning(save, tmp_path):
    sizes = random.Random(1).choices(range(1, 40), k=5)
    paths = [save(f"{n}.conllu", CONLLU * size) for n, size in enumerate(sizes)]
    (message,) = told(lambda: lg.read(*paths, stream=True).write(f"{tmp_path}/out/", "conllx"))
    assert f"out {4 * sum(sizes)} enhanced dependencies, {2 * sum(sizes)} comments" in message


def test_nothing_is_read_back_without_a_conversion(save, monkeypatch):
    monkeypatch.delattr(losses, "_read_back")
    assert lg.read(save("a.conllu", CONLLU)).to_text("conllu") == CONLLU
    assert lg.read(save("a.mrg", TREE)).to_text() == TREE


@pytest.mark.parametrize("copies", [1, 3000])
def test_the_counts_follow_what_a_writer_does(save, monkeypatch, copies):
    def write(shard):
        attributes = {name: column for name, column in shard.attributes.items() if name != "Rare"}
        return jsonl.write(replace(shard, attributes=attributes))

    monkeypatch.setattr(jsonl, "CODEC", replace(jsonl.CODEC, write=write))
    line = "1\tGo\t_\t_\t_\t{}\t0\troot\t_\t_\n\n"
    corpus = lg.parse(line.format("_") * copies + line.format("Rare=Yes") * 2)
    assert told(lambda: corpus.to_text("jsonl")) == ["writing jsonl left out 2 features"]


def test_a_writer_adds_a_count_of_its_own(save, monkeypatch):
    codec = replace(penn.CODEC, losses=lambda shard: {"prefix of roles": shard.graph_count})
    monkeypatch.setattr(penn, "CODEC", codec)
    corpus = lg.read(save("a.mrg", TREE * 2))
    assert told(corpus.to_text) == ["writing penn left out 2 prefixes of roles"]


def test_entities_and_relations_are_counted():
    (message,) = told(lambda: lg.read(EXAMPLES / "bio/dev").to_text("conllu"))
    assert "13 entities, 7 relation edges" in message


def test_the_roles_of_a_real_corpus(shared_data):
    corpus = lg.read(shared_data / "propbank-ewt/dev.gold_conll")
    roles = corpus.query("E: _ -[type=role]-> _").count()
    (message,) = told(lambda: corpus.to_text("conllu"))
    assert f" {roles:,} roles" in message


def test_what_stands_between_trees_is_counted():
    corpus = lg.parse("<S ID=1>\n(S (X <b>))\n</S>\n/* (a */\n(S (X a))\n", "penn")
    assert told(lambda: corpus.to_text("jsonl")) == [
        "writing jsonl left out 2 pieces of markup and 1 comment"
    ]
    assert told(corpus.to_text) == []


def test_the_unread_lines_of_brat_are_counted(save):
    save("a.txt", "Rome\n")
    save("a.ptb", "(S (NNP Rome))\n")
    lines = "T1\tLoc 0 4\tRome\n#1\tAnnotatorNotes T1\told\nN1\tReference T1 W:1\tRoma\n"
    corpus = lg.read(save("a.ann", f"{lines}A1\tSize T1 big\nA2\tSize T1 small\n"))
    assert told(lambda: corpus.to_text("jsonl")) == [
        "writing jsonl left out 1 normalisation, 1 note and 1 repeated attribute"
    ]


@pytest.mark.filterwarnings("ignore::logicgraph.errors.ConversionWarning")
@pytest.mark.parametrize("format", ["conllu", "conllx", "columns", "conll2009"])
@pytest.mark.parametrize("wordless", ["(())\n", "( (CODE x))\n", "(S (NP *))\n"])
def test_a_sentence_without_words_is_left_out_and_counted(save, format, wordless):
    corpus = lg.read(save("a.psd", f"{wordless}(S (N a))\n{wordless}(S (N b))\n"))
    (warning,) = told(lambda: corpus.to_text(format))
    assert "2 sentences" in warning
    again = lg.parse(corpus.to_text(format), format)
    assert (len(again), [m["W"].form for m in again.query("W[type=word]")]) == (2, ["a", "b"])
    alone = lg.read(save("b.psd", wordless))
    assert alone.to_text(format) == ""
    assert "1 sentence" in told(lambda: alone.to_text(format))[0]


def test_a_role_that_keeps_only_its_head_is_counted():
    parse = lg.parse("1\tOld\t_\t_\t_\t_\t2\tamod\t_\t_\n2\tmen\t_\t_\t_\t_\t0\troot\t_\t_\n")
    rule = """rule r: W[form=men] => add P[type=predicate, roleset="man.01"] -[type=target]-> W,
        add P -[ARG0, type=role, start=0, end=2]-> W."""
    with pytest.warns(lg.ConversionWarning, match="1 span of a role"):
        parse.rewrite(lg.parse_rules(rule), to="jsonl").to_text("up")
