"""`once`, `one by one`, `try` and `if`; graphs that are left alone; loops that do not end."""

import random
from collections import Counter

import numpy as np
import pytest

from logicgraph.engine.columnar.solver import Columnar
from logicgraph.errors import RewriteError
from logicgraph.graph.applying import apply
from logicgraph.graph.changes import Changes
from logicgraph.graph.restating import is_stated
from logicgraph.graph.slicing import select
from logicgraph.language.rules import rules_in
from logicgraph.report import Tally
from logicgraph.rewriting import endless, loops
from logicgraph.rewriting.firsts import batch_of
from logicgraph.rewriting.rewriter import Rewriter
from logicgraph.rewriting.steps import StepRunner, find_occurrences
from tests.support.corpora import conllu, program, random_corpus, read_shard, rewritten


def sentences(text):
    """A shard from forms, with `|` between sentences."""
    tables = (enumerate(sentence.split(), 1) for sentence in text.split("|"))
    return read_shard("".join(conllu("\n".join(f"{n} {f}" for n, f in words)) for words in tables))


def run(rules, text, frozen=None):
    """The forms after the steps, and the tally of each rule."""
    compiled = program(rules)
    runner = StepRunner(compiled, frozen=frozen and np.array(frozen))
    result = runner.run(compiled.steps, sentences(text))
    tallies = {rule.name: tally for rule, tally in runner.tallies.items()}
    return " | ".join(map(result.text, range(result.graph_count))), tallies


def turning(*pairs):
    """For `ab`, a rule of that name that turns the form a into b."""
    return " ".join(f'rule {pair}: X[form={pair[0]}] => X.form = "{pair[1]}".' for pair in pairs)


AB, BC, CD, XY = map(turning, ["ab", "bc", "cd", "xy"])


@pytest.mark.parametrize(
    ("rules", "before", "after"),
    [
        (f"once {{ {AB} {BC} }}", "b a a | b b | x", "b b a | c b | x"),
        ('once { rule r: X[] => X.form = "a". }', "a a b b | b b | a", "a a a b | a b | a"),
        (f"once {{ rule r: X[] => X.form = X.lemma. {AB} }}", "a a", "b a"),
        ('once { rule r: X[] => X.form = "b", X.form = "a". }', "a b b", "a a b"),
        (f"once {{ repeat {{ {AB} }} {BC} }}", "a a | b b", "b b | c b"),
        (f"once {{ once {{ {AB} }} {BC} }}", "b a a | b b", "b b a | c b"),
        (f"rules both {{ {AB} {BC} }} once {{ run both. }}", "b a a", "b b a"),
        (
            "once { rule r: X[form=a] => split before X. rule s: X[] => delete X. }",
            "b a a",
            "b | a a",
        ),
        ("once { } one by one { } try { }", "a", "a"),
        (f"one by one {{ {BC} {AB} }}", "a a | b", "c c | c"),
        ('one by one { rule r: X[form=a] < Y[form=a] => Y.form = "b". }', "a a a a", "a b a b"),
        (
            'one by one { rule r: X[form=b] < Y[form=a] => Y.form = "c". ' + AB + " }",
            "a a a a a",
            "b c b c b",
        ),
        (
            'one by one { rule r: X[form=a], not _[form=b] < X => X.form = "b". }',
            "a a a a",
            "b a b a",
        ),
        (
            """one by one { rule restore: X[] => X.lemma = "l".
               rule r: X[form=a], not _[form=b, lemma=l] < X => X.form = "b", X.lemma = "m". }""",
            "a a a a",
            "b a b a",
        ),
        (
            """one by one { rule stop: X[form=p] < _[form=p] => X.form = "z".
               rule r: X[form!=z] << Y[!N], position(X) = 1 => X.form = Y.form, Y.N = 1. }""",
            "x p q",
            "z p q",
        ),
        ("one by one { rule r: _ < X[form=a] => split before X. }", "b a a c", "b | a | a c"),
        ("repeat { rule r: X[], position(X) = 2 => split before X. }", "a b c", "a | b | c"),
        (f"one by one {{ {CD} repeat {{ {BC} }} {AB} }}", "a b", "d d"),
        (f"try {{ once {{ {AB} }} once {{ {XY} }} }}", "a x | a | x", "b y | a | x"),
        (f"once {{ {AB} }} once {{ {XY} }}", "a x | a | x", "b y | b | y"),
        (f"repeat {{ try {{ once {{ {AB} }} once {{ {XY} }} }} }}", "a a a x x", "b b a y y"),
        (f"if {{ once {{ {AB} }} }} then {{ {XY} }} else {{ {CD} }}", "a x c | x c", "a y c | x d"),
        (
            f"try {{ {CD} if {{ once {{ {AB} }} }} then {{ once {{ {XY} }} }} }}",
            "c a x | c a | c",
            "d a y | c a | d",
        ),
        (f"try {{ {CD} try {{ once {{ {AB} }} }} }}", "c a | c", "d b | d"),
        (
            f"try {{ rule r: X[form=c] => split before X. once {{ {AB} }} }}",
            "x c a | x c",
            "x | x c | c b",
        ),
        (
            f"try {{ once {{ {XY} }} repeat {{ {turning('ab', 'ba')} }} once {{ {CD} }} }}",
            "a | x c",
            "a | y d",
        ),
    ],
)
def test_steps(rules, before, after):
    assert run(rules, before)[0] == after


def test_once_counts_the_match_that_changes_and_those_that_are_left_skipped():
    rules = (
        'one by one { rule skip: X[form=b] => X.form = X.lemma. rule set: X[] => X.form = "b". }'
    )
    assert run(rules, "a b a | b")[1] == {"skip": Tally(skipped=4), "set": Tally(applied=2)}


def test_what_is_undone_is_not_counted():
    _, tallies = run(f"try {{ once {{ {AB} }} once {{ {XY} }} }}", "a x | a | x")
    assert tallies == {"ab": Tally(applied=1), "xy": Tally(applied=1)}


def test_the_tallies_of_a_repeat_do_not_depend_on_other_sentences():
    rules = 'repeat { rule r: X[form=b] < Y => Y.form = "b". }'
    apart = run(rules, "b b")[1]["r"] + run(rules, "b a a a")[1]["r"]
    assert run(rules, "b b | b a a a")[1]["r"] == apart


def test_a_later_match_is_not_refused_before_its_turn():
    rules = "once { rule r: E: _ -[x|root]-> D, D.form != a => reverse E. }"
    text = conllu("1 a _ _ _ _ 0 root\n2 b _ _ _ _ 1 x\n\n1 c _ _ _ _ 0 root\n\n1 d _ _ _ _ 0 root")
    with pytest.raises(RewriteError, match="starts at the root") as caught:
        rewritten(rules, text)
    assert caught.value.graphs == [1, 2]
    rules = "once { rule r: D[], E: _ -> D => reverse E. }"
    result = rewritten(rules, conllu("1 a _ _ _ _ 2 x\n2 b _ _ _ _ 0 root"))
    assert result == conllu("1 a _ _ _ _ 0 root\n2 b _ _ _ _ 1 x")


@pytest.mark.parametrize("block", ["{}", "once {{ {} }}", "repeat {{ {} }}", "one by one {{ {} }}"])
def test_frozen_graphs_are_left_alone(block):
    assert run(block.format(AB), "a | a | a", [False, True, False]) == (
        "b | a | b",
        {"ab": Tally(applied=2)},
    )


def test_the_parts_of_a_split_graph_are_not_frozen():
    rules = f"rule r: X[form=a] => split before X. {AB}"
    assert run(rules, "x a | x a", [True, False])[0] == "x a | x | b"


@pytest.mark.parametrize("loop", ["repeat", "one by one"])
@pytest.mark.parametrize(
    ("rules", "sign"),
    [
        (turning("ab", "bc", "ca"), "rules ab, bc, ca does not end: it comes back"),
        ("rule r: X[form=a] => X.N = default(X.N, 0) + 1.", "still changing after"),
        ("rule r: X[form=a] => X.meta.n = default(X.meta.n, 0) + 1.", "still changing after"),
        ('rule r: X[form=/^a/] => X.form = "{X.form}a".', "a value keeps growing"),
        ('rule r: X[form=/^a/] => X.form = "{X.form}{X.form}".', "a computed value is longer"),
        ("rule r: X[form=a] => add N[form=a] after X.", "the graph keeps growing"),
        ("rule r: X[form=a] => add N[form=n] before X, split before X.", "the graph keeps growing"),
    ],
)
def test_an_endless_loop_names_all_its_graphs(loop, rules, sign, monkeypatch):
    for name, value in ("SPARE_NODES", 2), ("SPARE_LENGTHENINGS", 1), ("GROWTH", 1):
        monkeypatch.setattr(endless, name, value)
    monkeypatch.setattr(endless, "SPARE_PASSES", 20 if "default" in rules else 200)
    with pytest.raises(RewriteError, match=sign) as caught:
        run(f"{loop} {{ {rules} }}", "x | a | x | x x a | a", [False] * 4 + [True])
    assert caught.value.graphs == [1, 3]
    with pytest.raises(RewriteError, match=sign) as caught:
        run(f"{loop} {{ {rules} }}", "x | a")
    assert caught.value.graphs == [1]


def test_one_by_one_may_take_a_pass_for_each_pair_of_words(monkeypatch):
    monkeypatch.setattr(endless, "SPARE_PASSES", 0)
    monkeypatch.setattr(endless, "GROWTH", 1)
    rules = "one by one { rule r: A << B, A[], not A -[type=*]-> B => add A -[type=enhanced]-> B. }"
    assert run(rules, "a " * 10)[1]["r"].applied == 45


def test_the_rule_that_broke_a_sentence_is_blamed_in_a_narrowed_shard(monkeypatch):
    monkeypatch.setattr(loops, "FEW_OBJECTS", 0)
    rules = f"one by one {{ {turning('de', 'cd', 'bc', 'ab')} }} forbid late: X[form=d|e]."
    with pytest.raises(RewriteError, match=r"after rule cd, .*\n(.*\n)*.*conllu:5"):
        Rewriter(program(rules)).rewrite(sentences("x x x | a"))


def test_matches_that_do_not_bear_on_each_other_are_applied_together():
    rules = program(f'one by one {{ {XY} rule r: X[] => X.lemma = "l". {AB} }}')
    changes = StepRunner(rules).changes(rules.steps, sentences("a " * 500))
    assert [len(change.occurrences[0]) for change in changes] == [500, 500]


def test_a_narrowed_loop_tells_which_edges_it_struck_and_which_values_it_restated(monkeypatch):
    monkeypatch.setattr(loops, "FEW_OBJECTS", 0)
    rules = program("""repeat { rule r: E: _ -[x]-> D[form=c] => delete E, D.form = "c".
                                rule s: X[form=b] => X.form = "c". }""")
    shard = read_shard(conllu("1 a\n2 a\n3 a\n4 a\n\n1 b _ _ _ _ 0 x"))
    result = StepRunner(rules).run(rules.steps, shard)
    assert np.concatenate(result.struck).tolist() == shard.adjacency().edges.tolist()

    rules = program("""repeat { rule r: X[form=c] => X.form = "d", X.lemma = "l".
                                rule s: X[form=b] => X.form = "c". }""")
    shard = read_shard(conllu("1 a l\n2 a\n3 a\n4 a\n\n1 b l"))
    changes = Changes(shard, StepRunner(rules).run(rules.steps, shard))
    assert is_stated(changes, "lemma", shard.words).tolist() == [False] * 4 + [True]


# Random rules


def random_rule(rng, name):
    """A rule over few labels and values, so that its matches often feed and bleed others."""

    def filled(*templates):
        labels = rng.choices(["obj", "obj:x", "conj"], k=2)
        x, y = rng.sample("HD", 2)
        values = {"tag": rng.choice("VN"), "n": rng.choice("12"), "base": labels[0].split(":")[0]}
        return rng.choice(templates).format(*labels, x=x, y=y, **values)

    edge = filled("{0}", "label.base={base}", "{0}|{1}", "!M", "{0}, type=enhanced", "M={n}")
    conditions = [
        filled(
            *(
                "{x}[upos={tag}]",
                "{x}[!N]",
                "{x}[N={n}]",
                "H << D",
                "H.upos != D.upos",
                "{x}.N < 3",
            ),
            *("not {x} -[{0}]-> _", "{x} -[{0}]-> _[upos={tag}]", "not _ -[{0}, type=*]-> {x}"),
            *("not {{ {x} -> _[N={n}] }}", "not {{ E.label.subtype = x, {x}[upos={tag}] }}"),
            *("not {{ F: _ -> H, F.label = E.label }}", "not {x} -[{0}]->> _", "_[N={n}] < {x}"),
            *("not {{ {x} -> C, not C[upos={tag}] }}", "count {{ {x} -[{0}]-> _ }} < 2"),
            *("marked({x})", "not marked({x})", "{x}[feats=/N/]", 'not attr({x}, _, "{n}")'),
            "{{ {x}[upos={tag}] }} or {{ _ -[{0}]-> {x} }}",
        )
        for _ in range(rng.randint(0, 2))
    ]
    actions = [
        filled(
            *('E.label = "{1}"', 'E.label.base = "{base}"', "unset E.label.subtype", "E.M = {n}"),
            *('{x}.upos = "{tag}"', "{x}.N = {n}", "unset {x}.N", "{x}.N = {y}.N", "delete E"),
            *("delete E, add H -[{1}]-> D", "add {x} -[{1}, type=enhanced]-> {y}", "unset E.M"),
            *("{x}.N = {x}.N + 1", "try {x}.N = E.M", "attach D to H", "D.feats = H.feats"),
            *("move outgoing [{1}] of {x} to {y}", "delete D", "{x}.meta.n = {n}", "attach E to G"),
        )
        for _ in range(rng.randint(1, 2))
    ]
    conditions += ["G -> H"] * ("attach E to G" in actions)
    return (
        f"rule {name}: {', '.join([f'E: H -[{edge}]-> D', *conditions])} => {', '.join(actions)}."
    )


def next_change(rules, shard):
    """The definition of `once`, for a shard of one graph."""
    for rule in rules:
        found, _ = find_occurrences(rule, Columnar(shard))
        for row in range(len(found)):
            applied = apply(batch_of(found.rows([row])))
            if len(applied.changed):
                return rule, applied.shard
    return None


def by_definition(rules, shard, most_steps=25):
    """The result of `one by one` for one graph, and its tallies. None if it seems not to end."""
    tallies = Counter()
    for _ in range(most_steps):
        if not (change := next_change(rules, shard)):
            for rule in rules:
                tallies[rule, "skipped"] += len(find_occurrences(rule, Columnar(shard))[1])
            return shard, tallies
        rule, shard = change
        tallies[rule, "applied"] += 1
    return None


def contents(shard, graph):
    """All that is known of a graph, apart from the numbers of its objects."""
    shard = select(shard, np.array([graph]))
    rank, objects = shard.order.rank, shard.objects
    ends = zip(rank(objects), rank(shard.source[objects]), rank(shard.target[objects]), strict=True)
    rows = [
        {"ends": place if not shard.source[n] else place[1:]}
        for n, place in zip(objects, ends, strict=True)
    ]
    for name in sorted(shard.attributes):
        for row, value in zip(rows, shard.strings(name, objects), strict=True):
            row.update({name: value} if value else {})
    return sorted(map(str, rows)), shard.comment("n")[0]


@pytest.mark.parametrize("seed", range(20))
def test_one_by_one_is_once_again_and_again(seed, monkeypatch):
    monkeypatch.setattr(loops, "FEW_OBJECTS", 0)
    rng = random.Random(seed)
    shard = read_shard(random_corpus(rng, 5))
    block = "\n".join(random_rule(rng, f"r{number}") for number in range(rng.randint(1, 4)))
    rules = program(f"marked(X) :- X[N=1], X -[obj]-> _.\none by one {{ {block} }}")
    graphs = np.arange(shard.graph_count)
    expected = [by_definition(rules_in(rules.steps), select(shard, graphs[[g]])) for g in graphs]
    runner = StepRunner(rules, frozen=np.array([result is None for result in expected]))
    result, tallies = runner.run(rules.steps, shard), Counter()
    for graph, outcome in enumerate(expected):
        alone, counts = outcome or (select(shard, graphs[[graph]]), {})
        assert contents(result, graph) == contents(alone, 0), block
        tallies.update(counts)
    for rule, tally in runner.tallies.items():
        assert tally == Tally(tallies[rule, "applied"], 0, tallies[rule, "skipped"]), block


@pytest.mark.parametrize("seed", range(5))
def test_a_narrowed_repeat_writes_the_same_bytes(seed, monkeypatch):
    text = random_corpus(random.Random(seed), 30)
    rules = """repeat {
        rule lift: G[type=word] -> H, H -[conj]-> D => attach D to G, D.meta.lifted = D.form.
        rule fill: H[lemma=a] -> D[upos=V] => D.upos = "N", add D -[obj]-> N[form=n] before D.
        rule drop: X[form=n, N=2], not X -> _ => delete X.
        one by one { rule mark: X[form=n, !N] < _[upos=N] => X.N = 2. }
    }"""
    whole = rewritten(rules, text)
    monkeypatch.setattr(loops, "FEW_OBJECTS", 0)
    assert rewritten(rules, text) == whole != text
