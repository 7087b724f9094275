"""`maybe` and `choose`, against trying every set."""

import random
from itertools import product

import numpy as np
import pytest

import logicgraph as lg
from logicgraph.engine.asp import running
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.rewriting import choose as choosing
from logicgraph.rewriting import repair
from logicgraph.rewriting.choose import choose
from logicgraph.rewriting.steps import find_occurrences
from tests.support.corpora import conllu, facts, program, read_shard
from tests.support.queries import chain


def chosen(rules, pattern, length=3, engine=None):
    matches = lg.parse(chain(length)).query(pattern, lg.parse_rules(rules), engine)
    return " ".join("".join(getattr(v, "id", v) for v in m.values()) for m in matches)


@pytest.mark.parametrize("engine", [None, "clingo"])
@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("maybe p(X) :- X[]. maximize 1: p(X).", "1 2 3"),
        ("maybe p(X) :- X[]. minimize 0.01: p(X).", ""),
        ("maybe p(X), exactly one :- X[]. minimize position(X): p(X).", "1"),
        ("maybe p(X), at most 2 :- X[]. maximize position(X) / 100: p(X).", "2 3"),
        ("maybe p(X), at least 2 :- X[]. maximize -position(X): p(X).", "1 2"),
        ("maybe p(X) :- X[]. forbid side: p(A), p(B), A < B. maximize 1: p(X).", "1 3"),
        ("maybe p(X) :- X[]. q(X) :- X[], not p(X). forbid all: q(X).", "1 2 3"),
        ("maybe p(X) :- X[]. forbid five: sum(position(X)) { p(X) } != 5.", "2 3"),
        ("maybe p(X) :- X[]. forbid two: count { p(X) } != 1. maximize 1: p(X), _ -> X -> _.", "2"),
        ("maybe p(a), exactly one. maybe p(b). forbid no: p(a).", "b"),
        (
            "maybe p(X) :- X[form=w2]. maybe p(X) :- q(X). q(X) :- p(H), H -> X. maximize 1: p(X).",
            "2 3",
        ),
        ("maybe on. p(X) :- on, X[form=w1]. forbid off: not on.", "1"),
        ("maybe p(X), exactly one :- X[form=w1], not X[].", ""),
    ],
)
def test_choice(engine, rules, expected):
    assert chosen(rules, "p(X)", engine=engine) == expected


@pytest.mark.parametrize("seed", range(5))
def test_the_model_is_the_best_of_all(seed):
    rng = random.Random(seed)
    weights = {pair: rng.randint(-3, 9) / 4 for pair in product("123", "abc")}
    rules = "".join(f'weight({a}, {b}, "{weight}").' for (a, b), weight in weights.items())
    rules += """
        maybe p(A, B), exactly one per A and at most 2 per B :- weight(A, B, _).
        forbid both: p(1, B), p(3, B).
        maximize W: p(A, B), weight(A, B, W).
    """
    legal = [
        set(zip("123", row, strict=True)) for row in product("abc", repeat=3) if row[0] != row[2]
    ]
    found = set(map(tuple, chosen(rules, "p(A, B)").split()))
    assert found in legal
    assert sum(map(weights.get, found)) == max(sum(map(weights.get, model)) for model in legal)


def test_a_tie_is_settled_alike_whatever_is_asked_and_whatever_stands_beside():
    rules = lg.parse_rules("maybe p(X, X.form), exactly 2 :- X[].")
    found = {
        tuple(match["X"].id for match in lg.parse(text).query(pattern, rules, engine))[-2:]
        for text in (chain(6), conllu("1 w6\n2 w4") + chain(6))
        for pattern in ("p(X, _)", "X[], not { not p(X, _) }")
        for engine in (None, "clingo")
    }
    assert len(found) == 1


def test_a_file_constrains_the_choices_that_it_imports(save):
    save("base.lg", "maybe p(X) :- X[]. maximize 1: p(X).")
    rules = 'import "base.lg". forbid head: p(X), X -> _. rule mark: p(X) => X.lemma = leaf.'
    result = lg.parse(chain(3)).rewrite(save("a.lg", rules))
    assert [match["X"].id for match in result.query("X[lemma=leaf]")] == ["3"]


@pytest.mark.parametrize("engine", ["columnar", "pydatalog"])
def test_an_engine_without_choice_says_which_has_it(engine):
    rules = "maybe p(X) :- X[]. q(X) :- p(X). other(X) :- X[]."
    assert chosen(rules, "other(X)", engine=engine) == "1 2 3"
    with pytest.raises(lg.RuleError, match=f"(?s){engine} engine cannot run maybe.*clingo engine"):
        chosen(rules, "q(X)", engine=engine)


def test_a_sentence_without_a_model():
    with pytest.raises(lg.RuleError, match=r'(?s)no choice meets.*"w1 w2 w3"'):
        chosen("maybe p(X), exactly 4 :- X[].", "p(X)")


def test_the_search_is_bounded(monkeypatch):
    monkeypatch.setattr(running, "MOST_CONFLICTS", 20)
    pigeons = "maybe p(A, B), exactly one per A and at most one per B :- node(A), B[]."
    with pytest.raises(lg.LimitError, match="given up after 20 conflicts"):
        chosen(pigeons, "p(A, B)", 12)


def test_a_weight_that_is_too_large():
    with pytest.raises(lg.LimitError, match="the weight 5000000 is not between"):
        chosen("maybe p(X) :- X[]. maximize 5000000: p(X).", "p(X)")


TREES = """
    exactly one E per D: E: _ -[type=dep]-> D.
    at most one E per H: E: H -[obj]-> _.
    forbid cycle: X ->> X.
    forbid two_roots: R[type=root] -[type=dep]-> A, R -[type=dep]-> B.
"""
RULES = """
    rule attach: H[type=word|root], D[], not H -[type=dep]-> D => add H -[dep]-> D.
    rule relabel: E: _ -[dep]-> D => E.label = obj.
    rule detach: E: _ -[dep]-> D => delete E.
"""


def run_choose(text, rules, score, task=TREES):
    """The choice, and the scores that it was given."""
    shard, task = read_shard(text), program(f"{task} {rules}")
    found = [find_occurrences(rule, Columnar(shard))[0] for rule in task.steps]
    scores = [np.array([score() for _ in range(len(of_rule))], float) for of_rule in found]
    return choose(shard, found, scores, task, Columnar), found, scores


def is_legal(edges):
    """Whether a head and a label for each word make one tree, with one object per head at most."""
    heads = {word: head for word, (head, _) in edges.items()}
    objects = [head for head, label in edges.values() if label == "obj"]
    tops = list(heads)
    for _ in edges:
        tops = [heads.get(word, 0) for word in tops]
    one_root = list(heads.values()).count(0) == 1
    return one_root and not any(tops) and len(objects) == len(set(objects))


@pytest.mark.parametrize("seed", range(12))
def test_choose_finds_the_best_tree(seed, monkeypatch):
    monkeypatch.setattr(choosing, "RESERVES", 9)
    rng = random.Random(seed)
    choice, found, scores = run_choose(chain(4), RULES, lambda: rng.randint(-8, 8) / 4)
    rank = found[0].matches.shard.order.rank
    options = {word: {(word - 1, "dep"): 0} for word in range(1, 5)}
    attach, relabel = (of_rule.matches for of_rule in found[:2])
    for head, word, score in zip(rank(attach["H"]), rank(attach["D"]), scores[0], strict=True):
        options[word][head, "dep"] = score
    for word, score in zip(rank(relabel["D"]), scores[1], strict=True):
        options[word][word - 1, "obj"] = score

    for word, score in zip(rank(found[2].matches["D"]), scores[2], strict=True):
        for head, label in options[word]:  # the old edge may be detached if a new one comes
            options[word][head, label] += max(score, 0) * (head != word - 1)

    def total(edges):
        return sum(options[word][edge] for word, edge in edges.items())

    trees = (dict(zip(options, row, strict=True)) for row in product(*options.values()))
    ((_, edges),) = facts(choice.applied.shard)
    result = {word: (head, label) for head, word, _, label in edges}
    assert len(edges) == len(result) == 4
    assert is_legal(result)
    assert total(result) == max(map(total, filter(is_legal, trees)))
    assert choice.fallbacks == 0


def heads(choice):
    return [sorted((word, head) for head, word, *_ in e) for _, e in facts(choice.applied.shard)]


SWAP = "rule up: A -> B => add B -[dep]-> A. rule top: R[type=root], _ -> B => add R -[dep]-> B."


def test_an_occurrence_that_scores_below_0_may_be_needed():
    choice, *_ = run_choose(chain(2) * 2, SWAP, iter([3, 1, -2, -2]).__next__)
    assert heads(choice) == [[(1, 2), (2, 0)], [(1, 0), (2, 1)]]
    assert choice.fallbacks == 0


def test_a_fault_of_the_input_is_tolerated():
    text = conllu("1 a _ _ _ _ 0 dep\n2 b _ _ _ _ 0 dep\n3 c _ _ _ _ 2 dep\n4 d")
    rules = "rule up: A -> B => add B -[dep]-> A. rule join: A[form=c], B[form=d] => add A -> B."
    choice, *_ = run_choose(text, rules, lambda: 1)
    assert (heads(choice), choice.fallbacks) == ([[(1, 0), (2, 0), (3, 2), (4, 3)]], 0)


@pytest.mark.parametrize(
    ("action", "forbid"),
    [
        ("X.lemma = x", "A < B, A.lemma = B.lemma"),
        ("X.lemma = x", "A[lemma=/x/] < B[lemma=x]"),
        ("unset X.form", "A[!form] < B[!form]"),
        ("delete X", "count { A[] } < 2"),
        ("add X -[x]-> N[type=empty] after X", "A -[x]-> _, A -[dep]-> B -[x]-> _"),
        ("move incoming of X to Y", "_ -[type=dep]-> Y[form=y], count { _ -[type=dep]-> Y } > 2"),
    ],
)
def test_each_kind_of_edit_is_weighed(action, forbid):
    text = chain(2).rstrip() + "\n" + conllu("3 y y _ _ _ 0 root")
    rules = f"rule r: X[form=w1|w2], Y[form=y] => {action}."
    choice, *_ = run_choose(text, rules, iter([1, 2]).__next__, f"forbid f: {forbid}.")
    assert (choice.chosen[0].tolist(), choice.fallbacks) == ([False, True], 0)


def test_a_search_that_is_given_up_leaves_the_sentence_alone(monkeypatch):
    monkeypatch.setattr(repair, "MOST_CONFLICTS", 0)
    choice, *_ = run_choose(chain(6), RULES, lambda: 1)
    assert (len(choice.applied.changed), choice.fallbacks) == (0, 1)


def test_choose_does_not_depend_on_the_numbers_of_symbols():
    rules = 'rule attach: H[], D[] => add H -["{H.form}"]-> D, D.lemma = H.form.'
    results = [
        heads(run_choose(before + chain(5), rules, lambda: 1)[0])[-1]
        for before in ("", conllu("1 w5\n2 w3\n3 w4"))
    ]
    assert results[0] == results[1]
