"""Applying written rules."""

import random

import numpy as np
import pytest

from logicgraph.errors import RewriteError
from logicgraph.report import Tally
from logicgraph.rewriting import endless
from logicgraph.rewriting.conflicts import Claims, winners
from logicgraph.rewriting.rewriter import Rewriter
from tests.support.corpora import (
    cases,
    conllu,
    facts,
    program,
    random_corpus,
    read_shard,
    read_shards,
    rewritten,
    written,
)

CASES = cases("rewrites.txt") | cases("actions.txt")


@pytest.mark.parametrize("title", CASES)
def test_rewrite(title):
    rules, before, after = CASES[title]
    if after.startswith("error: "):
        with pytest.raises(RewriteError) as caught:
            rewritten(rules, conllu(before))
        for part in after.removeprefix("error: ").splitlines():
            assert part in str(caught.value)
    else:
        assert rewritten(rules, conllu(before)) == conllu(before if after == "=" else after)


SENTENCE = conllu("""
    # sent_id = s
    1-2 ab
    1 a _ _ _ _ 0 root 0:root
    2 b _ _ _ _ 1 x
    3 c _ _ _ _ 2 y
    3.1 e
""")


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("A[form=a], C[form=c] => add A -[z]-> C", "a word has two heads"),
        ("E: _ -[x]-> B -> C => delete E, add C -[x]-> B", "the dependencies form a cycle"),
        ("E: _ -[y]-> _ => delete E", "a word has no head"),
        ("C[form=c] => add N[form=n] after C", "a word has no head"),
        ("X[form=a|b] => delete X", "a word has no head"),
        ("X[] => delete X", "the sentence has no words"),
        ("A[form=a] => add A -> N[form=n] after A", "the words of a multiword token are not"),
        ("X[] => add N[type=root] after X", "the root node is added or removed"),
        ("R -[root]-> A => add A -[x, type=enhanced]-> R", "an edge enters the root"),
        ("C < X[type=empty] => add C -[x]-> X", "an empty node has an edge of type dep"),
        ("A -> B => add A -[x, type=odd]-> B", "the type of a CoNLL-U edge is one of"),
        ("X[type=empty] => X.type = phrase", "the type of a CoNLL-U node is one of"),
        ("X[] => X.label = a", "CoNLL-U has no column for this label"),
        ("E: _ -> _ => E.weight = 1", "CoNLL-U has no column for this weight"),
        ("E: _ -> _ => E.deprel = obj", "deprel is not an attribute: set the label of the edge"),
        ("X[] => X.deprel = obj", "deprel is not an attribute: set the label of the edge"),
        (r'X[] => X.lemma = "a\tb"', "a value of lemma is empty, or holds a tab"),
        ('X[] => X.form = ""', "a value of form is empty"),
        ('X[] => X.misc.A = "a|b"', "a value of misc.A holds a tab, a line break or |"),
        ('X[] => X."a=b" = c', '"a=b" cannot be the name of an item'),
        ('E: _ -[type=enhanced]-> _ => E.label = "a\\\\pb"', "a label in DEPS holds \\p"),
        ('E: _ -[y]-> _ => E.label = "a\\nb"', "a value of label is empty, or holds"),
    ],
)
def test_what_the_format_cannot_hold(rule, cause):
    with pytest.raises(RewriteError) as caught:
        rewritten(f"rule bad: {rule}.", SENTENCE)
    assert caught.value.cause.startswith(f"after rule bad, {cause}")
    assert caught.value.hint.startswith("in sentence s at test.conllu:1")


def test_dropped_and_skipped_matches_are_counted():
    rewriter = Rewriter(program("rule r: A << B[form=z] => B.lemma = A.lemma."))
    rewriter.rewrite(read_shard(conllu("1 a\n2 b x\n3 c y\n4 d w\n5 z")))
    assert list(rewriter.tallies.values()) == [Tally(applied=1, dropped=2, skipped=1)]


def test_a_growing_value_is_stopped_early():
    rewriter = Rewriter(program('repeat { rule r: X[form=b] => X.lemma = "{X.lemma}a". }'))
    with pytest.raises(RewriteError, match=r"a value keeps growing\n.*\n.*\n.*conllu:3"):
        rewriter.rewrite(read_shard(conllu("1 a a\n\n1 b b\n\n1 b c")))
    assert sum(tally.applied for tally in rewriter.tallies.values()) == 4  # two passes


def test_a_counter_without_end_is_stopped(monkeypatch):
    monkeypatch.setattr(endless, "SPARE_PASSES", 20)
    with pytest.raises(RewriteError, match="still changing after 41 passes"):
        rewritten("repeat { rule r: X[] => X.N = X.N + 1. }", conllu("1 a _ _ _ N=0"))


def test_a_value_may_grow_once_per_word(monkeypatch):
    monkeypatch.setattr(endless, "SPARE_LENGTHENINGS", 2)
    rules = 'repeat { rule r: A[lemma=x] < B => A.form = "{A.form}{B.form}", delete B. }'
    text = conllu("\n".join(["1 a x", *(f"{n} b" for n in range(2, 41))]))
    assert rewritten(rules, text) == conllu(f"1 a{'b' * 39} x")


@pytest.mark.parametrize("seed", range(5))
def test_winners_are_those_of_taking_bundles_one_by_one(seed):
    rng = np.random.default_rng(seed)
    for _ in range(100):
        count = int(rng.integers(1, 15))
        claims = [Claims(*rng.integers(0, [[count], [6], [3]], (3, 12))) for _ in range(2)]
        ranking, taken, expected = rng.permutation(count), {}, [False] * count
        for bundle in ranking:
            wanted = {
                (kind, key): value
                for kind, claim in enumerate(claims)
                for owner, key, value in zip(*claim, strict=True)
                if owner == bundle
            }
            if all(taken.get(key, value) == value for key, value in wanted.items()):
                taken |= wanted
                expected[bundle] = True
        assert winners(claims, ranking).tolist() == expected


@pytest.mark.parametrize("seed", range(5))
def test_conflicts_are_those_of_applying_matches_one_by_one(seed):
    shard = read_shard(random_corpus(random.Random(seed), 10))
    rules = program("rule r: B[upos=V], A[], C[upos=N] => A.lemma = B.form, delete C.")
    result = Rewriter(rules).run(rules.steps, shard)
    for (nodes, _), (found, _) in zip(facts(shard), facts(result), strict=True):
        words = [place for place, node in enumerate(nodes) if node["type"] == "word"]
        lemmas, deleted = {}, set()
        for b, a, c in ((b, a, c) for b in words for a in words for c in words):
            if len({a, b, c}) == 3 and (nodes[b]["upos"], nodes[c]["upos"]) == ("V", "N"):
                form = nodes[b]["form"]
                if a not in deleted and c not in lemmas and lemmas.setdefault(a, form) == form:
                    deleted.add(c)
        for place, lemma in lemmas.items():
            nodes[place]["lemma"] = lemma
        assert found == [node for place, node in enumerate(nodes) if place not in deleted]


LEGAL_EDITS = [
    'X[form=a] => X.lemma = "{X.upos} {X.form}", X.Mood = X.form',
    "X[N=1] => unset X.N, unset X.lemma, X.misc.A = 3",
    'X[misc.B=1, upos=V] => unset X.misc.B, X.misc.Seen = ""',
    "X[form=b] => X.form = bb",
    "E: _ -[obj, type=*]-> _[upos=V] => E.label = iobj",
    "E: _ -[conj]-> _[N=2] => unset E.label",
    "X[lemma=A] => add X -[new]-> N[form=n, N=1] before X",
    "X[lemma=2] => add N[type=empty, upos=V] after X, add N -[conj, type=enhanced]-> X",
    "X[type=empty, upos=N] => delete X",
    "_ -> X[upos=N, N=2], not X -> _ => delete X",
    "H[type=word] -[obj:x]-> D[upos=V] => move outgoing of D to H, delete D",
    "G[type=word] -[conj]-> H, E: H -[obj]-> D => delete E, add G -[obj]-> D",
    "E: _ -[obj:*, type=enhanced]-> D[upos=N], _[type=root] -[conj, type=enhanced]-> D => delete E",
    'E: H -[conj]-> D[upos=V] => add H -["{E.label}:y", type=enhanced]-> D',
]


@pytest.mark.parametrize("seed", range(15))
def test_a_written_result_has_the_same_facts_and_its_untouched_lines(seed):
    rng = random.Random(seed)
    text = random_corpus(rng, 8)
    edits = rng.choices(LEGAL_EDITS, k=rng.randint(1, 5))
    rules = program("".join(f"rule r{n}: {edit}.\n" for n, edit in enumerate(edits)))
    shard = read_shard(text)
    result = Rewriter(rules).rewrite(shard)
    output = written(result)
    assert facts(read_shard(output)) == facts(result)
    assert written(shard) == text

    sentences = text.split("\n\n")[:-1], output.split("\n\n")[:-1]
    for old, new, *texts in zip(facts(shard), facts(result), *sentences, strict=True):
        old_lines, new_lines = (sentence.split("\n") for sentence in texts)
        if [line.split("\t")[0] for line in old_lines] == [x.split("\t")[0] for x in new_lines]:
            touched = {edge[1] for edge in old[1] ^ new[1]}
            for place, line in enumerate(old_lines):
                if old[0][place] == new[0][place] and place not in touched:
                    assert new_lines[place] == line


def test_the_agent_rule_on_ewt_changes_171_lines(shared_data):
    text = (shared_data / "ud-ewt" / "train.conllu").read_text("utf-8")
    text = text.replace("\tobl:agent\t", "\tobl\t")
    rewriter = Rewriter(
        program("""rule agent: E: V -[obl]-> N, N -[case]-> _[lemma=by], V -[aux:pass]-> _
                    => E.label = "obl:agent".""")
    )
    result = written(*map(rewriter.rewrite, read_shards(text)))
    pairs = zip(text.split("\n"), result.split("\n"), strict=True)
    assert sum(old != new for old, new in pairs) == 171
