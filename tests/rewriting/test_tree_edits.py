"""Edits to phrase trees, and what they mean for dependencies."""

import random

import pytest

import logicgraph as lg
from logicgraph.rewriting.rewriter import Rewriter
from tests.support.corpora import conllu, program, read_shard, rewritten
from tests.support.trees import brackets, deep_tree, nested, random_tree, tree_shard

TREE = "(S (NP (D a) (N b)) (VP (V c) (PP (P d) (NP (N e)))))"
X = "X[form=x, xpos=X]"
TRACE = 'T[type=empty, form="*"]'


def edited(rule, text):
    return lg.parse(text, "penn").rewrite(lg.parse_rules(f"rule r: {rule}.")).to_text().strip()


def outline(text):
    """The brackets of a tree, without the tags of words."""

    def show(tree):
        is_leaf = isinstance(tree[1], str)
        return tree[1] if is_leaf else f"({tree[0]} {' '.join(map(show, tree[1:]))})"

    return " ".join(map(show, nested(text)))


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (f"A[PP] => add {X} before A", "(S (NP a b) (VP c x (PP d (NP e))))"),
        (f"A[PP] => add {X} after A", "(S (NP a b) (VP c (PP d (NP e)) x))"),
        (f"A[NP] => add {X} first in A", "(S (NP x a b) (VP c (PP d (NP x e))))"),
        (f"A[VP|PP|NP] => add {X} last in A", "(S (NP a b x) (VP c (PP d (NP e x) x) x))"),
        (f"_ -> A[] => add {X} after A", "(S (NP a x b x) x (VP c x (PP d x (NP e x) x) x) x)"),
        (f"A[VP] => add N[Z] -> {TRACE} first in A", "(S (NP a b) (VP (Z *) c (PP d (NP e))))"),
        (f"A[VP] => add A -> N[Z] -> {TRACE}", "(S (NP a b) (VP c (PP d (NP e)) (Z *)))"),
        (
            f"A[form=c] => add N[Z] -> {TRACE} after A, add {X} after N",
            "(S (NP a b) (VP c (Z *) x (PP d (NP e))))",
        ),
        (
            f"P[S], A[form=b] => add N[Z] after A, add {TRACE} after N, add P -> N, add N -> T",
            "(S (NP a b) (Z *) (VP c (PP d (NP e))))",
        ),
        (
            "E: _ -> A[PP] => add N[Z] after A, delete E, add N -> A",
            "(S (NP a b) (VP c (Z (PP d (NP e)))))",
        ),
        ("A[PP], B[VP] => move A before B", "(S (NP a b) (PP d (NP e)) (VP c))"),
        ("A[PP], B[VP] => move A after B", "(S (NP a b) (VP c) (PP d (NP e)))"),
        ("A[PP], B[S] => move A first in B", "(S (PP d (NP e)) (NP a b) (VP c))"),
        ("P -> A[xpos=D|P] => move A last in P", "(S (NP b a) (VP c (PP (NP e) d)))"),
        (
            f"A[PP], B[S] => add N[PP] -> {TRACE} before A, move A first in B, "
            "add T -[type=antecedent]-> A",
            "(S (PP-1 d (NP e)) (NP a b) (VP c (PP *-1)))",
        ),
        (
            "A[PP] -> B[NP] => move B before A, move A last in B",
            "(S (NP a b) (VP c (NP e (PP d))))",
        ),
        ("A[NP|S] => wrap A in N[Z]", "(Z (S (Z (NP a b)) (VP c (PP d (Z (NP e))))))"),
        ("A[form=c], B[PP] => wrap B to A in N[Z]", "(S (NP a b) (VP (Z c (PP d (NP e)))))"),
        (
            f"A[PP] => add {X} before A, wrap X to A in N[Z]",
            "(S (NP a b) (VP c (Z x (PP d (NP e)))))",
        ),
        (f"A[PP] => wrap A in N[Z], add {X} after N", "(S (NP a b) (VP c (Z (PP d (NP e))) x))"),
        ("A[PP] => prune A", "(S (NP a b) (VP c))"),
        ("A[form=d|e] => prune A", "(S (NP a b) (VP c))"),
        ("A[PP] -> B[NP] => move B before A, prune A", "(S (NP a b) (VP c (NP e)))"),
        ("A[VP|PP|NP] => excise A", "(S a b c d e)"),
        (
            'A[PP], B[S] => copy A as N first in B, N.label = "Z"',
            "(S (Z d (NP e)) (NP a b) (VP c (PP d (NP e))))",
        ),
        ("A[xpos=N] => copy A after A", "(S (NP a b b) (VP c (PP d (NP e e))))"),
        (
            "A[S], optional { B[Z] } => move B last in A, wrap B in N[Z], copy B after A, prune B",
            outline(TREE),
        ),
    ],
)
def test_an_edit(rule, expected):
    assert outline(edited(rule, f"{TREE}\n{TREE}")) == f"{expected} {expected}"


def test_a_copied_trace_keeps_its_antecedent():
    text = "(S (NP-1 (N a)) (VP (V b) (NP (-NONE- *-1))))"
    assert outline(edited("A[VP] => copy A after A", text)) == (
        "(S (NP-1 a) (VP b (NP *-1)) (VP b (NP *-1)))"
    )


@pytest.mark.parametrize(
    ("rule", "expected", "dropped"),
    [
        ("P -> A, P -> B, A < B => wrap A to B in N[Z]", "(S (Z a b) (Z c (NP d)))", 1),
        ("A[form=a], B[xpos=W] => move A after B", "(S b a c (NP d))", 2),
        ("{ A[NP] } or { B[form=d] } => prune A, B.form = x", "(S a b c (NP x))", 1),
        ("A[form=a|b], A < B[xpos=W] => move A after B", "(S c b a (NP d))", 0),
    ],
)
def test_conflicts(rule, expected, dropped):
    rewriter = Rewriter(program(f"rule r: {rule}."))
    result = rewriter.rewrite(tree_shard("(S (W a) (W b) (W c) (NP (W d)))"))
    assert outline(lg.Corpus([result]).to_text()) == expected
    assert [tally.dropped for tally in rewriter.tallies.values()] == [dropped]


def test_a_move_to_where_it_is_changes_nothing():
    rules = lg.parse_rules("repeat { rule r: P -> A[xpos=D] => move A last in P. }")
    assert outline(lg.parse(TREE, "penn").rewrite(rules).to_text()).startswith("(S (NP b a)")


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("A[VP], B[form=e] => move A after B", "cannot move A to a place inside itself"),
        ("A[VP] => move A first in A", "inside itself"),
        ("A[form=a], B[form=c] => wrap A to B in N[Z]", "they are not sisters"),
        ("A[form=a] => wrap A in N[Z], move N after A", "earlier actions.*inside itself"),
        ("A[form=a], B[form=b] => wrap A in N[Z], wrap A to B in M[Y]", "earlier.*not sisters"),
        (f"A[form=a] => add {X} first in A", "A, which is no phrase"),
        ("A[S] => wrap A in N[type=word]", "a token or an entity can be wrapped"),
        ("A[S] => wrap A in A[Z]", "needs a new name"),
        (f"A[PP] => add {X} after A, copy X after A", "X is added by this rule"),
        ("E: _ -> A => prune E", "E is an edge"),
        ("A[S], L = A.label => move A after L", "L"),
    ],
)
def test_a_mistake(rule, message):
    with pytest.raises(lg.LogicGraphError, match=message):
        edited(rule, TREE)


@pytest.mark.parametrize("word", ["wrap", "prune", "excise", "copy", "first", "last", "in", "as"])
def test_the_keywords_remain_names(word):
    rules = f"{word}(X) :- X[form=a|{word}]. rule {word}: {word}(X) => X.form = {word}."
    assert word in lg.parse(TREE, "penn").rewrite(lg.parse_rules(rules)).to_text()


SENTENCE = "1 a _ _ _ _ 2 det\n2 b _ _ _ _ 3 nsubj\n3 c _ _ _ _ 0 root\n4 d _ _ _ _ 3 obj"


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("A[form=b], B[form=d] => move A after B", "a4 c0 d2 b2"),
        ("H -[obj]-> D => move D first in H", "d4 a3 b4 c0"),
        ("H[form=b] => add H -[x]-> N[form=x] first in H", "x3 a3 b4 c0 d4"),
        ("A[form=b] => prune A", "c0 d1"),
        ("A[form=b] => excise A", "a2 c0 d2"),
        ("H -[obj]-> D => copy D as N before H, add H -[x]-> N", "a2 b4 d4 c0 d4"),
    ],
)
def test_in_dependencies(rule, expected):
    lines = rewritten(f"rule r: {rule}.", conllu(SENTENCE)).strip().split("\n")
    assert " ".join(line.split()[1] + line.split()[6] for line in lines) == expected


def test_the_text_follows_a_moved_word():
    text = conllu(f"# text = a b c d\n{SENTENCE}")
    result = rewritten("rule r: A[form=b], B[form=c] => move A after B.", text)
    assert read_shard(result).meta["text"].to_list() == ["a c b d"]


def places(tree):
    """Each node below the top, with the list that holds it."""
    for child in tree[1:]:
        if not isinstance(child, str):
            yield child, tree
            yield from places(child)


def by_hand(rng, tree):
    """Makes one random edit to nested lists, and returns it as an action."""
    nodes = list(places(tree))
    (node, parent), (other, host) = rng.choice(nodes), rng.choice(nodes)
    name, anchor = f"N{node[0].partition('_')[2]}", f"N{other[0].partition('_')[2]}"
    at, kind = parent.index(node), rng.choice(["move", "move", "wrap", "add"])
    number = 100 + len(nodes)
    if kind == "wrap":
        stop = rng.randint(at + 1, len(parent))
        last = f"N{parent[stop - 1][0].partition('_')[2]}"
        parent[at:stop] = [[f"Z_{number}", *parent[at:stop]]]
        return f"wrap {name} to {last} in N{number}[Z_{number}]"
    if kind == "add" or len(parent) == 2 or any(other is n for n, _ in places(["", node])):
        node, action = [f"X_{number}", "x"], f"add N{number}[form=x, xpos=X_{number}]"
    else:
        action = f"move {name}"
        del parent[at]
    side = rng.choice(["before", "after", *["first in", "last in"] * isinstance(other[1], list)])
    if side.endswith("in"):
        other.insert(1 if side == "first in" else len(other), node)
    else:
        host.insert(host.index(other) + (side == "after"), node)
    return f"{action} {side} {anchor}"


@pytest.mark.parametrize("seed", range(30))
def test_the_actions_of_a_rule_are_carried_out_in_their_order(seed):
    rng, pattern = random.Random(seed), []
    tree = random_tree(rng, list("abcd"), empty=0)
    for number, (node, _) in enumerate(places(tree)):
        node[0] += f"_{number}"
        pattern.append(f'N{number}[{"xpos" if isinstance(node[1], str) else "label"}="{node[0]}"]')
    text = f"{brackets(tree)}\n" * 2
    actions = ", ".join(by_hand(rng, tree) for _ in range(rng.randint(1, 5)))
    assert nested(edited(f"{', '.join(pattern)} => {actions}", text)) == [tree, tree], actions


@pytest.mark.parametrize(
    ("rule", "phrases"),
    [
        ("_ -> A[S] => excise A", 1),
        ("A[S] => wrap A in N[Z]", 10_000),
        ("A[S] -> _[xpos=W], B[S], not _ -> B => move A first in B, copy A last in B", 5001),
    ],
)
def test_depth_does_not_matter(rule, phrases):
    rules = program(f"rule r: {rule}.")
    result = Rewriter(rules).run(rules.steps, tree_shard(deep_tree(5000)))
    assert result.has_type(result.nodes, "phrase").sum() == phrases
