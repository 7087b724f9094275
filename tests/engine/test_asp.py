"""Facts for clingo, compiled rule files, and users' own programs."""

import random
import re

import pytest

import logicgraph as lg
from logicgraph.api.asp import to_asp
from logicgraph.cli import main
from logicgraph.engine.asp import running
from tests.support.corpora import FORMS, conllu, random_corpus
from tests.support.queries import chain, model, random_program, shuffled

pytestmark = pytest.mark.filterwarnings("ignore::logicgraph.SpellingWarning")


def test_any_string_is_a_fact():
    forms = [*FORMS, '\\").evil(1', "%*", "\\n", "a\0b"]
    text = conllu("\n".join(f"{number} {form}" for number, form in enumerate(forms, 1)))
    atoms = model(lg.parse(text).to_text("asp") + '#show. #show (X,F) : attr(X,"form",F).')
    assert [atom.arguments[1].string for atom in sorted(atoms)] == [*forms[:-1], "a␀b"]


def test_sentences_of_several_files_are_kept_apart(save, tmp_path):
    files = [str(save(name, chain(2) * 2)) for name in ("a.conllu", "b.conllu")]
    with pytest.raises(SystemExit, match="0"):
        main(["convert", *files, "--to", "asp", "-o", str(tmp_path / "all.lp")])
    names = [atom.name for atom in model((tmp_path / "all.lp").read_text())]
    assert [names.count(name) for name in ("sentence", "node", "edge", "in")] == [4, 12, 8, 20]
    with pytest.raises(lg.FileError, match="can be written, but not read"):
        lg.read(tmp_path / "all.lp")


@pytest.mark.parametrize(
    "pattern",
    [
        "A -[obj:*]-> B[upos!=V], not B -[type=enhanced]-> _",
        "A ->> B, A << B, optional { B < C[N=*] }",
        'A[form="\\""|"é\\\\"], meta(A, sent_id, S), attr(A, Name, _)',
        "Aé[], G[], Aé.form = G.lemma",
    ],
)
def test_clingo_alone_runs_what_is_compiled(pattern):
    corpus = lg.parse(random_corpus(random.Random(1), 12))
    atoms = model(corpus.to_text("asp") + to_asp(lg.parse_rules(""), pattern))
    assert len(atoms) == len(corpus.query(pattern)) > 0


@pytest.mark.parametrize(
    ("rules", "pattern", "lacking"),
    [
        ("", "T[type=token]", "the facts of tokens and mentions"),
        ("in(W) :- _ -[type=mention]-> W.", None, "the facts of tokens and mentions"),
        ("forbid f: X[], meta(X, file, F).", None, "meta.file"),
        ("", "X[meta.document=/a/]", "its @functions and meta.document"),
        ("unused(T) :- T[type=token].", "X[lemma=token|file, meta.text=document]", None),
    ],
)
def test_compile_says_what_only_solve_provides(rules, pattern, lacking, recwarn):
    to_asp(lg.parse_rules(rules), pattern)
    said = [str(warning.message).partition("clingo alone lacks ")[2] for warning in recwarn]
    assert said == ([lacking] if lacking else [])


def test_names_that_clingo_has_a_use_for():
    rules = lg.parse_rules("""
        edge(A, B) :- A -> B. in(X) :- X[]. größe(X) :- in(X). not:x(X) :- größe(X).
        rule a-b: edge(A, B) => delete B. forbid f: A[form=w1].
    """)
    names = {atom.name for atom in model(lg.parse(chain(2)).to_text("asp") + to_asp(rules))}
    assert names == {"edge_", "in_", "gr__e", "not_x", "rule_a_b", "forbid_f"}


@pytest.mark.parametrize("seed", range(5))
def test_a_compiled_program_gives_the_same_answers(seed, save):
    rng = random.Random(seed)
    corpus = lg.parse(random_corpus(rng))
    rules = lg.parse_rules(shuffled(rng, random_program(rng)))
    table = corpus.run_asp(save("a.lp", to_asp(rules, "p3(A, B, V)")))
    assert table["sent_id"].to_list() == [m.sent_id for m in corpus.query("p3(A, B, V)", rules)]


def test_a_program_of_ones_own(save):
    save("tall.lp", ":- not edge(_,2,_).")
    path = save("a.lp", '#include "tall.lp". 1 { p(N) : node(N) } 1. #maximize { N : p(N) }.')
    assert lg.parse(chain(3) + chain(2)).run_asp(path)["atom"].to_list() == ["p(3)", None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#script (python)\nopen('ran', 'w')\n#end.", "a.lp:1:1: a program cannot run code"),
        ('#include "script.lp".', "script.lp:2:1: a program cannot run code"),
        ("p(@__class__()).", "unknown function @__class__"),
        ("p(@value((1,2))).", "@value"),
        ('p(@value(("+","1"))).', "@value"),
        ("p(1).\np(X) :- .", "a.lp:2:1: unsafe variables"),
        ("p(1", "a.lp:2:1: syntax error"),
        ("p(é).", "a.lp:1:3: lexer error"),
        ('#include "none.lp".', "file could not be opened"),
        ("p(0). p(X+1) :- p(X).", "a.lp: the answer is too large"),
        (b'p("\xe9").', "not UTF-8"),
    ],
)
def test_a_bad_program(text, message, save, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(running, "MOST_RULES", 1000)
    save("script.lp", "p.\n#script (lua)\nio.open('ran', 'w')\n#end.")
    with pytest.raises(lg.LogicGraphError, match=re.escape(message)):
        lg.parse(chain(1)).run_asp(save("a.lp", text))
    assert not (tmp_path / "ran").exists()
