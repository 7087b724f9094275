"""The command `translate`: its files, and what it refuses."""

import io

import pytest

import logicgraph as lg
from logicgraph.errors import LogicGraphError
from tests.support.corpora import conllu
from tests.support.grew import translated

TAG = """rule tag (lex from "words.lex") {
  pattern { X [form=lex.w, !upos] } commands { X.upos = lex.t }
}"""


@pytest.fixture
def grammar(save):
    save("sub/words.lex", "w\tt\r\n% none\r\na\tA\r\n")
    save("sub/tags.grs", f'\ufeff{TAG}\r\ninclude "more.grs"\r\n')
    save("sub/more.grs", "rule b { pattern { X [upos=A] } commands { X.upos = B } }")
    save("none.grs", "% nothing yet\n")
    return save("main.grs", 'import "sub/tags.grs"\ninclude "none.grs"\nstrat main { Onf (tags) }')


def test_a_grammar_becomes_one_file(grammar, run, tmp_path):
    assert run("translate", grammar, "-o", tmp_path / "out.lg") == (0, "", "")
    rules = lg.parse_rules((tmp_path / "out.lg").read_text())
    assert lg.parse(conllu("1 a")).rewrite(rules).to_text() == conllu("1 a _ B")


def test_a_strategy_may_be_an_expression(grammar):
    rules = lg.parse_rules(lg.translate(grammar, strategy="Onf(tags.tag)").text)
    assert lg.parse(conllu("1 a")).rewrite(rules).to_text() == conllu("1 a _ A")


@pytest.mark.parametrize("name", ["main.grs", "sub/more.grs", "sub/words.lex"])
def test_no_input_is_overwritten(grammar, run, tmp_path, name):
    before = (tmp_path / name).read_bytes()
    status, _, message = run("translate", grammar, "-o", tmp_path / name)
    assert (status, (tmp_path / name).read_bytes()) == (1, before)
    assert "--force" in message


def test_a_request_is_text_or_a_file_or_standard_input(run, save, monkeypatch):
    request = "pattern { X -[obj]-> Y }"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(request.encode())))
    for argument in request, save("a.req", request), "-":
        assert run("translate", argument) == (0, "X -[obj]-> Y\n", "")


def test_an_error_names_the_included_file(grammar, run, save):
    save("sub/more.grs", "rule b {\n  pattern { X [] }\n  commands { unorder X }\n}")
    status, _, message = run("translate", grammar)
    assert status == 1
    assert "more.grs:3:14: a word outside the order of words has no equivalent" in message


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("sub/more.grs", 'include "tags.grs"', "more.grs:1:9: tags.grs includes itself"),
        ("sub/more.grs", 'include "tag.grs"', "did you mean tags.grs?"),
        ("sub/more.grs", "pattern { X [] }", "holds a request"),
        ("sub/more.grs", b"\n% \xe9", "more.grs:2: the byte 0xe9 is not UTF-8"),
        ("sub/words.lex", "w\tt\na", "words.lex:2: expected 2 fields"),
        ("sub/words.lex", "word\tt\na\tb", "the lexicon has no field w"),
        ("main.grs", "strat other { Empty }", "no strategy named main\ngive --strategy: other"),
    ],
)
def test_bad_files(grammar, save, name, content, message):
    save(name, content)
    with pytest.raises(LogicGraphError) as error:
        lg.translate(grammar)
    assert message in str(error.value)


def rule(commands):
    return f"rule r {{ pattern {{ e: X -[a]-> Y; X << Z }}\ncommands {{ {commands} }} }}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pattern { X [upos=] }", "1:19: unexpected `]`; expected `*`, a name, a number, a reg"),
        ("pattern { X [] \n", "1:15: the text ends too early"),
        ('pattern { X [form="a] }', "the string is not closed"),
        ("patern { X [] }", "did you mean pattern?"),
        ("pattern { X [];\n Y.lemma = a }", "2:2: there is no node or edge named Y"),
        ("pattern { X []; X.Person > a }", "1:28: > compares numbers, and a is none"),
        ("pattern { X }", "any node is written X []"),
        ("pattern { e: X -> Y; e: Y -> Z }", "the name e is used twice"),
        ("pattern { e: X -> Y; e << X }", "<< cannot stand between e and X"),
        ('pattern { X [form=re"\\(a\\)\\1"] }', "1:19: the back-reference \\1 has no equivalent"),
        ("pattern { X [form=/(?=a)/] }", "1:19: bad regular expression"),
        ("pattern { X [__RAW_MISC__] }", "__RAW_MISC__ has no equivalent"),
        ("pattern { X [lemma=lex.a] }", "there is no lexicon named lex"),
        ("global { is_projectiv }", "did you mean is_projective?"),
        ("% config du\npattern { X [] }", "unknown config du"),
        (rule("del_edge e; e.1 = b"), "2:24: an earlier command has deleted e"),
        (rule("del_node X; X.upos = A"), "an earlier command has deleted X"),
        (rule("del_feat X.a; Y.a = X.a"), "X.a has no value at this point"),
        (rule("add_node N"), "2:12: a node outside the order of words has no equivalent"),
        (rule("insert X :> Y"), "X has a place already"),
        (rule("add_edge e: Y -> Z"), "the name e is used twice"),
        (rule("add_edge X -[a|b]-> Y"), "a new edge takes one label"),
        (rule("X.a = X.form[-3:2]"), "has no equivalent"),
        (rule("append_feats Y ==> X; append_feats Z ==> X"), "all features of three nodes"),
        (rule("") + "\n" + rule(""), "3:6: there is a rule named r already"),
        (rule("") + "\nstrat main { Alt (r, r) }", "3:14: Alt gives several graphs"),
        (rule("") + "\nstrat main { Try (Seq (r, main)) }", "3:27: main runs itself"),
        (rule("") + "\nstrat main { Onf (mian) }", "did you mean main?"),
        ("strat main { " + "Try (" * 99 + "Empty" + ")" * 99 + " }", "nested more than 50 deep"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(LogicGraphError) as error:
        translated(text)
    assert message in str(error.value)
