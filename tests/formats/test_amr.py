"""AMR in PENMAN notation."""

import random
import re
from collections import Counter

import penman
import pytest
from penman import constant
from penman.models.amr import model

import logicgraph as lg
from logicgraph.formats import FORMATS, recognised
from logicgraph.formats.amr import reader
from tests.support.graphs import all_facts, edges, random_amr, rewritten, rows
from tests.support.paths import EXAMPLES

DEV = EXAMPLES / "graphs" / "dev.amr"
WANTS = "(w / want-01\n  :ARG0 (g / goat)\n  :ARG1 (s / sleep-01\n    :ARG0 g))\n"


def test_the_counts_of_the_little_prince(shared_data):
    path = shared_data / "formats" / "amr" / "amr-bank-struct-v3.0.txt"
    corpus = lg.read(path.parent)
    constants = 'node(X), attr(X, Name, _), Name != "type", Name != "form", Name != "top"'
    patterns = "X[top=yes]", "X[]", "E: A -> B", constants
    graphs, nodes, roles, attributes = (corpus.query(pattern).count() for pattern in patterns)
    assert (len(corpus), graphs, nodes, roles, attributes) == (1562, 1562, 10670, 10457, 829)
    assert roles - nodes + graphs == 1349
    assert corpus.to_text().encode() == path.read_bytes()


def test_inverted_roles_follow_the_model():
    text = "(a / a :ARG0-of (b / b) :consist-of (c / c) :consist-of-of (d / d) :mod b :domain-of c)"
    assert edges(lg.parse(text)) == [
        ("a", "consist-of", "c"),
        ("a", "mod", "b"),
        ("b", "ARG0", "a"),
        ("c", "domain", "a"),
        ("d", "consist-of", "a"),
    ]


def test_constants_are_attributes():
    text = r'(n / name~e.1 :op1~e.2 "a \"~1\" (b"~e.3 :mod 1 :mod 2 :type x-y :form - :top +)'
    assert dict(rows(lg.parse(text), "attr(_, Name, Value)", "Name", "Value")) == {
        "type": "word",
        "form": "name",
        "top": "yes",
        "op1": 'a "~1" (b',
        "mod": "1",
        "mod:2": "2",
        "constant.type": "x-y",
        "constant.form": "-",
        "constant.top": "+",
    }
    changed = rewritten(text, 'rule r: X[] => X.form = n, X."mod:2" = 3, X.op1 = "\\\\".')
    assert changed == r'(n / n~e.1 :op1~e.2 "\\"~e.3 :mod 1 :mod 3 :type x-y :form - :top +)'
    with pytest.warns(lg.ConversionWarning, match="3 alignments"):
        lg.parse(text).to_text("jsonl")


def test_comments_are_meta():
    text = "# a bank\n\n# ::id a.1 ::date May 1 ::preferred\n# ::snt See std::set .\n(s / see-01)\n"
    names = (f"X.meta.{name}" for name in ("id", "sent_id", "date", "preferred", "snt", "text"))
    assert rows(lg.parse(text), "X[]", *names) == [
        ("a.1", "a.1", "May 1", "", "See std::set .", "See std::set .")
    ]
    rule = "rule r: X[] => X.meta.sent_id = b, unset X.meta.date, unset X.meta.snt, X.meta.by = me."
    assert rewritten(text, rule) == "# a bank\n\n# ::id b ::preferred\n# ::by me\n(s / see-01)\n"


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("(d / dog)", "amr"),
        ("(b/bark-01 :ARG0 (d/dog))", "amr"),
        ("# ::id 1\n(d/dog)", "amr"),
        ("(SYM /)", "penn"),
        ("(S (SYM /) (: :))", "penn"),
        ("(S/NP (NN and/or))", "penn"),
        ("(NN /usr)", "penn"),
    ],
)
def test_it_is_told_from_trees(text, format):
    assert recognised(text.encode(), FORMATS["conllu"]).name == format


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(a / b\n  :ARG0 (c / d)\n", "3:1: this bracket is never closed"),
        ("(a / b\n\n# ::id 2\n(c / d)", "5:1: .*a closing bracket is missing"),
        ("(a / b))", "3:8: a closing bracket too many"),
        ("(a / b)\nstray\n(c / d)", "4:1: this is no graph"),
        ("(a / :ARG0 (c / d))", "3:4: no concept"),
        ("(a / b\n :ARG0 :ARG1 c)", "4:2: this role has no value"),
        ("(a / b :ARG0 ())", "3:14: a node without a variable"),
        ("(a / b\n :ARG0 (a / d))", "4:9: the variable a is defined twice"),
        ("(a / b\n ARG0 (c / d))", "4:2: expected a role"),
        ('(a / b :op1 "c)', "3:13: expected a variable, a constant"),
    ],
)
def test_mistake(text, message, save, caplog):
    with pytest.raises(lg.CorpusError, match=f"a.amr:{message}"):
        lg.read(save("a.amr", f"(x / y)\n\n{text}"))
    assert not caplog.records


def test_an_undefined_variable_gets_a_warning():
    with pytest.warns(lg.JoinWarning, match="no node defines.*<text>:1:8"):
        lg.parse("(a / b :ARG0 x2)")


def test_depth_is_limited():
    with pytest.raises(lg.LimitError, match="300 levels"):
        lg.parse("".join(f"(v{n} / c :mod " for n in range(400)) + "1" + ")" * 400)


@pytest.mark.parametrize(
    ("rule", "after"),
    [
        (
            'X[form=goat] => X.polarity = "-", add X -[name]-> N[form=name, op1=Bo]',
            '(w / want-01\n  :ARG0 (g / goat :polarity -\n    :name (n / name :op1 "Bo"))\n'
            "  :ARG1 (s / sleep-01\n    :ARG0 g))\n",
        ),
        (
            "E: _[top=yes] -[ARG0]-> _ => delete E",
            "(w / want-01\n  :ARG1 (s / sleep-01\n    :ARG0 (g / goat)))\n",
        ),
        (
            "W[top=yes] -[ARG0]-> G => unset W.top, G.top = yes",
            "(g / goat\n  :ARG0-of (w / want-01\n    :ARG1 (s / sleep-01\n      :ARG0 g)))\n",
        ),
        (
            "W -[ARG1]-> S => add S -[purpose]-> W, add S -[mod]-> N[form=well]",
            "(w / want-01\n  :ARG0 (g / goat)\n  :ARG1 (s / sleep-01\n    :ARG0 g\n"
            "    :purpose w\n    :mod (w2 / well)))\n",
        ),
    ],
)
def test_an_edit_keeps_the_style(rule, after):
    result = rewritten(WANTS.replace("\n", "\r\n"), f"rule r: {rule}.")
    assert result == after.replace("\n", "\r\n")


def test_a_new_comment_begins_a_line():
    result = rewritten("(a / b) (c / d)", "rule r: X[form=d] => X.meta.id = 2.")
    assert rows(lg.parse(result), "X[meta.id=*]", "X.form") == [("d",)]


def test_a_file_of_single_lines_stays_so():
    text = "(a / a :mod (b / b))\n(c / c)\n"
    result = rewritten(text, "rule r: X[form=c] => add X -[mod]-> N[form=d].")
    assert result == "(a / a :mod (b / b))\n(c / c :mod (d / d))\n"


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("E: _ -> _[form=goat] => delete E", "disconnected"),
        ("X[top=yes] => unset X.top", "no top"),
        ("X[form=goat] => X.top = yes", "two tops"),
        ('E: _ -[ARG1]-> _ => E.label = "ARG1-of"', "reverse the edge"),
        ("E: _ -[ARG1]-> _ => E.weight = 1", "no place for this weight"),
        ('X[form=goat] => X."a b" = 1', 'no role can be named "a b"'),
        ('X[form=goat] => X.meta.note = "a ::b"', "the comment note"),
    ],
)
def test_what_it_cannot_hold_is_refused(rule, message):
    with pytest.raises(lg.RewriteError, match=message):
        rewritten(WANTS, f"rule r: {rule}.")


def test_shards_make_no_difference(monkeypatch, save):
    text = "# a bank\n\n" + DEV.read_text().replace("\n      :ARG1", "\n\n  :ARG1") + "# the end"
    path, whole = save("a.amr", text), lg.parse(text)
    monkeypatch.setattr(reader, "SHARD_BYTES", 50)
    cut = lg.read(path)
    assert len(cut.shards) == 3
    assert (cut.to_text(), all_facts(cut)) == (text, all_facts(whole))
    rules = lg.parse_rules("rule r: X[form=goat] => discard X.")
    assert cut.rewrite(rules).to_text() == whole.rewrite(rules).to_text()


ALIGNED = "(w / want~e.2 :ARG0 (g / goat~e.1) :ARG1~e.5 (s / sleep~e.4 :ARG0 g~e.3))\n"


def test_alignments_follow_a_node_that_moves():
    text = f"# ::alignments 1-1.1 2-1 3-1.2.1 4-1.2 5-1.2.r\n{ALIGNED}"
    assert rewritten(text, "rule r: E: _[top=yes] -[ARG0]-> _ => delete E.") == (
        "# ::alignments 1-1.1.1 2-1 3-1.1.1 4-1.1 5-1.1.r\n"
        "(w / want~e.2 :ARG1~e.5 (s / sleep~e.4 :ARG0 (g / goat~e.1,3)))\n"
    )
    with pytest.warns(lg.ConversionWarning, match="left out 3 alignments"):
        rewritten(text, "rule r: X[form=sleep] => delete X.")


def test_addresses_that_cannot_follow_are_not_left_to_mislead():
    text = f"# ::id 1 ::alignments 1-2|0.0\n{WANTS}"
    assert "::alignments 1-2|0.0" in rewritten(text, "rule r: X[form=goat] => X.form = kid.")
    with pytest.warns(lg.ConversionWarning, match="1 ::alignments comment"):
        result = rewritten(text, 'rule r: X[top=yes] => X.polarity = "-".')
    assert result.startswith("# ::id 1\n(")


def test_a_conversion_writes_the_sentence_once():
    text = "# ::id 1\n# ::snt Go .\n(g / go)\n\n"
    line = lg.parse(text).to_text("mrp")
    assert line.startswith('{"id": "1", "input": "Go .", "tops"')
    assert lg.parse(line).to_text("amr") == text


def test_a_new_node_is_shown_with_the_variable_that_it_gets():
    rules = lg.parse_rules("rule r: X[form=goat] => add X -[mod]-> N[form=good].")
    result = lg.parse(WANTS).rewrite(rules)
    assert "(g2 / good)" in result.to_text()
    assert "mod g2 good" in str(lg.draw(result))


EDITS = """
    rule turn: E: A[form={0}] -[{2}]-> B => delete E, add B -[{3}]-> A.
    rule drop: E: A -[{2}]-> B, A -[{3}]-> B => delete E.
    rule relabel: E: _[form={1}] -[{3}]-> _ => E.label = "{2}".
    rule grow: X[form={1}] => add N[form="x y", value=v1], add N -[{2}]-> X, unset X.quant.
    rule quote: X[form={0}] => X.op1 = "a \\"b\\" :c (~1 \\\\", X.form = "#{1}/".
    rule focus: T[top=yes] -> X[form={1}], not {{ T -> Y[form={1}], Y << X }}
     => unset T.top, X.top = yes.
"""


def as_penman_reads(text):
    """The triples of each graph, with its top."""
    for graph in penman.iterdecode(text, model=model):
        triples = [*graph.triples, (graph.top, ":top", "yes")]
        yield Counter((a, role[1:], str(constant.evaluate(b))) for a, role, b in triples)


def as_rules_made(corpus):
    for graph in lg.to_networkx(corpus):
        triples = [(a, label, b) for a, b, label in graph.edges(data="label")]
        for node, facts in graph.nodes(data=True):
            roles = ({"form": "instance"}.get(name, name.partition(":")[0]) for name in facts)
            triples += zip([node] * len(facts), roles, map(str, facts.values()), strict=True)
        yield Counter(triples)


@pytest.mark.filterwarnings("ignore::logicgraph.SpellingWarning")
@pytest.mark.filterwarnings("ignore:writing amr left out [0-9]+ alignment")
def test_penman_reads_random_edits_as_the_rules_made_them():
    rng = random.Random(0)
    for _ in range(2):
        text = "".join(random_amr(rng, 6, "abcd") for _ in range(30))
        text = re.sub(r"(?<=/ )\w|(?<=[^(]v)\d", r"\g<0>~e.1", text)
        names = *rng.sample("abcd", 2), *rng.sample(["ARG0", "ARG1", "mod", "domain"], 2)
        result = lg.parse(text).rewrite(lg.parse_rules(EDITS.format(*names)))
        assert (written := result.to_text()) != text
        assert list(as_penman_reads(written)) == list(as_rules_made(result))


def test_other_formats_hold_any_graph():
    rng = random.Random(0)
    corpus = lg.parse("".join(random_amr(rng) for _ in range(20)))
    through = lg.parse(lg.parse(corpus.to_text("jsonl")).to_text("mrp"))
    assert all_facts(lg.parse(through.to_text("amr"))) == all_facts(corpus)


@pytest.mark.parametrize("written", [r'"a\nb\tc"', r'"caf\u00e9"', r'"a\\n \"b\""'])
def test_escapes_are_those_of_penman(written):
    corpus = lg.parse(f"(n / name :op1 {written})\n", "amr")
    assert corpus[0].root.op1 == constant.evaluate(written)
    copied = corpus.rewrite(lg.parse_rules("rule c: N[op1=*] => N.op2 = N.op1.")).to_text()
    (_, second) = penman.decode(copied).attributes()
    assert constant.evaluate(second.target) == constant.evaluate(written)


def test_the_lines_of_jamr_go_when_their_graph_changes():
    jamr = "# ::node\t0\tgoat\t0-1\n# ::node\t0.0\told\t1-2\n# ::root\t0\tgoat\n"
    jamr += "# ::edge\tgoat\tmod\told\t0\t0.0\t\n"
    corpus = lg.parse(text := f"# ::id a\n{jamr}(g / goat :mod (o / old))\n", "amr")
    assert corpus[0].meta == {"id": "a", "sent_id": "a"}
    renamed = corpus.rewrite(lg.parse_rules("rule r: G[form=goat] => G.meta.id = b."))
    assert renamed.to_text() == text.replace("::id a", "::id b")
    pruned = corpus.rewrite(lg.parse_rules("rule r: O[form=old] => delete O."))
    with pytest.warns(lg.ConversionWarning, match="4 comment lines of JAMR"):
        assert pruned.to_text() == "# ::id a\n(g / goat)\n"
    with pytest.warns(lg.ConversionWarning, match="4 comment lines of JAMR"):
        corpus.to_text("jsonl")
