"""`check`, `why`, plans, and the printing of core atoms."""

import json
import random
import re
from pathlib import Path

import numpy as np
import pytest

import logicgraph as lg
from logicgraph import check, explain, why, why_edited
from logicgraph.engine.columnar import bindings
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.explaining.proofs import Prover
from logicgraph.graph.slicing import select
from logicgraph.language import core
from logicgraph.language.printing import Printer
from tests.support.commands import TRAIN
from tests.support.corpora import conllu, program, random_corpus, read_shard
from tests.support.reference import PREDICATES, Patterns

pytestmark = pytest.mark.usefixtures("among_examples_in_small_shards")

SONG = conllu("""
    # sent_id = song
    1 Owls owl NOUN _ _ 2 nsubj 2:nsubj
    2 hoot hoot VERB _ _ 0 root 0:root|3:dep
    3 hunt hunt VERB _ _ 2 conj 2:conj
    4 mice mouse NOUN _ _ 3 obj 3:obj
""")
NAMELESS = conllu("1 Hush hush VERB _ _ 0 root")
FORBIDS = """
    forbid objects: E: V -[obj]-> O, L = O.lemma.
    forbid main_verb: _ -[root]-> V.
    forbid loop: X -> X.
"""


def proved(pattern, rules="", text=SONG):
    """The first proof, without its sentence and its title."""
    first = why(lg.parse(text), pattern, lg.parse_rules(rules))[0]
    return [re.sub("[│├└─]", " ", line)[3:] for line in first.proof.lines()][1:]


def chain(length):
    return conllu("\n".join(f"{n + 1} w _ _ _ _ {n} dep" for n in range(length)))


def test_check_lists_violations_in_corpus_order(run, save):
    save("f.lg", FORBIDS), save("a.conllu", SONG + NAMELESS)
    status, out, err = run("check", "f.lg", "a.conllu")
    assert status == 1
    assert out.splitlines() == [
        "a.conllu:1: objects: song  Owls hoot [V hunt] [O mice]  E=obj  L=mouse",
        "a.conllu:1: main_verb: song  Owls [V hoot] hunt mice",
        "a.conllu:7: main_verb: [V Hush]",
    ]
    assert err == "objects: 1\nmain_verb: 2\nviolations: 3; forbids broken: 2 of 3\n"


def test_check_writes_tables(run, save):
    save("f.lg", FORBIDS + "forbid any: _[]."), save("a.conllu", SONG)
    rows = json.loads(run("check", "f.lg", "a.conllu", "--format", "json").out)
    assert [row["match"] for row in rows] == [
        "E=obj/3->4 V=hunt/3 O=mice/4 L=mouse",
        "V=hoot/2",
        "",
    ]
    assert rows == check(lg.read("a.conllu"), "f.lg").to_polars().rows(named=True)
    tsv = run("check", "f.lg", "a.conllu", "--format", "tsv").out.splitlines()
    assert tsv[2] == "main_verb\ta.conllu\t1\tsong\tV=hoot/2\tOwls hoot hunt mice"


def test_a_clean_corpus_passes(run):
    assert run("check", "ud/checks.lg", TRAIN)[:2] == (0, "")
    assert run("check", "ud/checks.lg", TRAIN, "--format", "json")[:2] == (0, "[]\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["agent.lg", TRAIN], "no forbid"),
        (["f.lg", TRAIN, "--skip", "verb"], "no forbid"),
        (["f.lg", TRAIN, "--skip", "verbs"], "did you mean verb?"),
        (["f.lg", "absent.conllu"], "absent.conllu"),
        (["f.lg", TRAIN, "broken.conllu"], "broken.conllu:1"),
        (["broken.conllu", TRAIN], "broken.conllu:1"),
        (["f.lg", TRAIN, "-o", TRAIN], "would replace"),
    ],
)
def test_a_check_that_cannot_be_done_has_a_status_of_its_own(run, save, arguments, message):
    save("f.lg", "forbid verb: V[upos=VERB]."), save("broken.conllu", "1\tbroken\n")
    result = run("check", *arguments)
    assert (result.status, message in result.err) == (2, True)


def test_check_counts_over_shards_and_warns_of_a_forbid_that_cannot_match():
    corpus = lg.read(TRAIN)
    rules = lg.parse_rules("forbid a: V[upos=VERB]. forbid a: V[upos=AUX]. forbid b: V[upos=VREB].")
    with pytest.warns(lg.SpellingWarning, match="VERB"):
        found = check(corpus, rules)
    assert found.counts() == {"a": len(corpus.query("V[upos=VERB|AUX]")), "b": 0}
    lines = [match.place.line for _, match in found]
    assert lines == sorted(lines) == found.to_polars()["line"].to_list()
    assert not check(corpus, "ud/checks.lg")


def test_a_proof_has_clauses_edges_and_absences():
    assert proved("subject(V, S), V[form=hunt]", 'import "ud/basics.lg".') == [
        "subject(hunt/3, Owls/1)  (ud/basics.lg:7)",
        "   hoot/2 -[conj]-> hunt/3",
        "   subject(hoot/2, Owls/1)  (ud/basics.lg:6)",
        "      hoot/2 -[nsubj]-> Owls/1",
        "   not { hunt/3 -[nsubj:*|csubj:*]-> _ }",
        "hunt/3[form=hunt]",
    ]


@pytest.mark.parametrize(
    ("pattern", "lines"),
    [
        (
            "A[form=hoot] ->> B[form=mice]",
            [
                "hoot/2[form=hoot]",
                "mice/4[form=mice]",
                "hoot/2 ->> mice/4",
                "   hoot/2 -[conj]-> hunt/3",
                "   hunt/3 -[obj]-> mice/4",
            ],
        ),
        ("{ V -[obj]-> O } or { V[form=hoot] }", ["hoot/2[form=hoot]"]),
        (
            "_ -[root]-> V, optional { V -[obj]-> O }",
            ["root/0 -[root]-> hoot/2", "not { hoot/2 -[obj]-> O }"],
        ),
        ("V[], N = count { V -> _ }, N > 1", ["2 > 1", "2 = count { hoot/2 -> _ }"]),
        ("X[], X.lemma = /^m/", ["mice/4.lemma = /^m/", "   mice/4[lemma=mouse]"]),
        ("_ -[dep, type=enhanced]-> X", ["hunt/3 -[dep, type=enhanced]-> hoot/2"]),
    ],
)
def test_each_kind_of_condition_is_shown(pattern, lines):
    assert proved(pattern) == lines


def test_a_stated_fact_is_traced_to_its_line(save):
    save("prey.tsv", "mouse\n")
    rules = 'beast(fox).\nbeast(owl).\nlexicon beast(L) from "prey.tsv".\nok :- beast(fox).'
    assert proved("X[], beast(X.lemma), ok", rules)[-3:] == [
        "beast(owl)  (<rules>:2)",
        "ok  (<rules>:4)",
        "   beast(fox)  (<rules>:1)",
    ]
    assert "beast(mouse)  (<rules>:3)" in proved("_ -[obj]-> X, beast(X.lemma)", rules)


def test_a_fact_never_supports_itself():
    rules = "r(A, B) :- r(A, B).\nr(A, B) :- r(B, A).\nr(A, B) :- A -[obj]-> B."
    assert proved("r(A, B), B << A", rules)[:3] == [
        "r(mice/4, hunt/3)  (<rules>:2)",
        "   r(hunt/3, mice/4)  (<rules>:3)",
        "      hunt/3 -[obj]-> mice/4",
    ]


def test_a_deep_proof_with_shared_parts_stays_small():
    rules = "p(X) :- _[type=root] -[dep]-> X. q(X) :- p(X). p(D) :- H -> D, p(H), q(H)."
    lines = proved("p(X), not X -> _", rules, chain(400))
    assert len(lines) == 4 * 399 + 4
    assert sum("(as above)" in line for line in lines) == 399


def assert_well_founded(prover, premises, above):
    for premise in premises:
        table = {name: np.array([value]) for name, value in premise.binding.items()}
        table = bindings.Bindings(1, {"#": np.zeros(1, int), **table})
        if not isinstance(premise.atom, core.Optional):
            assert Columnar(prover.shard).solve((premise.atom,), table, table.names).count
        if isinstance(premise.atom, core.Call):
            fact = premise.atom.predicate, tuple(premise.binding[a] for a in premise.atom.arguments)
            assert fact not in above
            assert_well_founded(prover, prover.of_fact(fact)[1], above | {fact})


@pytest.mark.parametrize("seed", range(4))
def test_every_match_has_a_well_founded_proof_of_true_premises(seed):
    rng = random.Random(seed)
    text, patterns = random_corpus(rng, 2), Patterns(rng)
    prover = Prover(select(read_shard(text), np.array([1])))
    for _ in range(20):
        pattern = patterns.body([], 2, [patterns.fresh()]).text(rng)
        query = PREDICATES.query(pattern)
        for row in list(zip(*prover.answers(query).table()[1:], strict=True))[:4]:
            assert_well_founded(prover, prover.of_match(query, row), set())


@pytest.mark.filterwarnings("ignore::logicgraph.SpellingWarning")
@pytest.mark.parametrize("seed", range(4))
def test_proofs_and_plans_count_as_queries_do(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(bindings, "BATCH_ROWS", [3, 1000][seed % 2])
    corpus, patterns, rules = lg.parse(random_corpus(rng)), Patterns(rng), lg.Rules(PREDICATES)
    for _ in range(15):
        pattern = patterns.body([], 2, [patterns.fresh()]).text(rng)
        count = len(corpus.query(pattern, rules))
        assert explain(corpus, pattern, rules).rows_out == count
        assert len(list(map(str, why(corpus, pattern, rules, limit=8)))) == min(count, 8)


def test_edits_are_traced_to_rule_and_match():
    rules = lg.parse_rules("""
        rule same: X[] => X.upos = X.upos.
        rule tag: E: V -[obj]-> O => E.label = "obl", unset O.lemma.
        rule grow: V -[obl]-> O => add O -[det]-> N[form=the] before O.
        rule cut: H -[conj]-> V => move outgoing [type=dep] of V to H, delete V.
    """)
    found = why_edited(lg.parse(NAMELESS + SONG), rules)
    assert [(e.sentence, e.proof.place.line) for e in found] == [("song", n) for n in (3, 4, 5)]
    assert [sorted(e.edits) for e in found] == [
        ["(hunt/3 -[obj]-> mice/4).label = obl", "unset mice/4.lemma"],
        ["add mice/4 -[det]-> the/new", "add the/new[form=the, type=word] after hunt/3"],
        ["delete hunt/3", "move (hunt/3 -[obl]-> mice/5) to (hoot/2 -[obl]-> mice/5)"],
    ]
    assert len(why_edited(lg.parse(SONG), rules, rule="grow")) == 1


def test_why_is_limited_and_selects_sentences(run):
    result = run("why", "V -[nsubj]-> S", TRAIN)
    assert (result.out.count("match:"), "--limit" in result.err) == (5, True)
    by_name = run("why", "agent.lg", TRAIN, "--sentence", "train-50")
    line = Path(TRAIN).read_text().splitlines().index("# sent_id = train-50") + 1
    assert by_name == run("why", "agent.lg", TRAIN, "--sentence", f"{TRAIN}:{line}")
    assert by_name.out.count("=> ") == 1
    assert run("why", "agent.lg", TRAIN, "--sentence", "train-1") == (0, "", "no edits\n")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["X[]", "--sentence", "nowhere"], 1, "no sentence nowhere"),
        (["agent.lg", "--rule", "agnet"], 1, "did you mean agent?"),
        (["subjects.lg"], 1, "no rule to run"),
        (["X[]", "--rule", "subjects.lg"], 2, "--rules"),
    ],
)
def test_why_refuses_what_names_nothing(run, arguments, status, message):
    result = run("why", arguments[0], TRAIN, *arguments[1:])
    assert (result.status, message in result.err) == (status, True)


def test_a_proof_sends_no_commands_to_the_terminal():
    (only,) = why(lg.parse(NAMELESS.replace("Hush", "\x1b[2J")), "X[]")
    assert "\x1b" not in str(only)


def test_a_plan_sums_over_shards_and_includes_predicates(save, run):
    save("a.conllu", SONG), save("b.conllu", SONG)
    save("v.lg", "verb(V) :- V[upos=VERB].")
    command = "query", "verb(V), not V[form=hunt]", "?.conllu", "--rules", "v.lg", "--explain"
    assert run(*command, "--engine", "clingo").status == 2
    assert run(*command, "-o", "a.conllu").status == 1
    assert run(*command, "-o", "plan") == (0, "", "")
    assert [line.split(maxsplit=2) for line in Path("plan").read_text().splitlines()[2:]] == [
        ["2", "2", "pattern"],
        ["2", "4", "verb(V)"],
        ["4", "2", "not {…}"],
        ["4", "2", "V[form=hunt]"],
        ["2", "4", "verb/1"],
        ["2", "4", "clause at v.lg:1"],
        ["2", "4", "V[upos=VERB]"],
        ["4", "4", "V[type=word|phrase]"],
    ]


@pytest.mark.parametrize(
    "text",
    [
        "E: A -[obj|nsubj:*, type=enhanced]-> B, A < B",
        "A -[label!=conj, !Seen]->> B, not { B -> _ }",
        'A["Number[psor]"="a b"|/x\\/y/], A.misc.Gloss != "{{{A.lemma}"',
        "A << B, (position(A) + 1) * 2 >= length(replace(B.form, /a/, b))",
        'meta(A, sent_id, "S"), { A[N=*] } or { A.form = /(?i)a/ }, optional { A -[x]-> B }',
    ],
)
def test_a_printed_body_reads_as_it_was_written(text):
    assert Printer().body(program("").query(text).body) == text


def test_a_choice_is_marked_and_its_candidate_is_proved():
    rules = lg.parse_rules("verb(V) :- V[upos=VERB].\nmaybe main(V), exactly one :- verb(V).")
    (chosen,) = why(lg.parse(SONG), "main(V)", rules)[0].proof.premises
    assert chosen.text.startswith("chosen: main(")
    assert [(step.text[:5], step.place.line) for step in chosen.premises] == [("verb(", 1)]
    assert "main/1, chosen by clingo" in str(explain(lg.parse(SONG), "main(V)", rules))
