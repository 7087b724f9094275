"""Order, spans and the relations of graph.lg in phrase trees, against their definitions."""

import random
from itertools import product

import pytest

import logicgraph as lg
from logicgraph.api.asp import to_asp
from logicgraph.engine import limits
from logicgraph.engine.registry import NAMES
from tests.support.corpora import program, random_corpus, read_shard
from tests.support.queries import model, rows
from tests.support.reference import PREDICATES, Patterns
from tests.support.trees import deep_tree, random_trees, tree_shard

LIBRARY = program('import "graph.lg".')
ANY = "A[type=*], B[type=*], A ?= B"


class Forest:
    """The relations, node by node, from the edges and the order of `nodes` alone."""

    def __init__(self, shard):
        self.nodes = shard.nodes.tolist()
        self.graph, self.words = shard.graph.tolist(), shard.words.tolist()
        self.children = {node: [] for node in self.nodes}
        for edge in shard.adjacency(("child", "dep")).edges:
            if not shard.has_type(shard.source[[edge]], "root")[0]:
                self.children[shard.source[edge]].append(int(shard.target[edge]))
        for children in self.children.values():
            children.sort(key=self.nodes.index)

    def subtree(self, a):
        return [a, *(d for child in self.children[a] for d in self.subtree(child))]

    def words_of(self, a):
        return [word for word in self.words if word in self.subtree(a)]

    def sisters(self, a):
        return next((children for children in self.children.values() if a in children), [a])

    def between(self, a, b):
        """The nodes after the subtree of A and before B, or None if B does not follow A."""
        end, start = max(map(self.nodes.index, self.subtree(a))), self.nodes.index(b)
        return self.nodes[end + 1 : start] if end < start else None

    def start(self, a):
        earlier = self.nodes[: self.nodes.index(a)]
        return sum(n in self.words and self.graph[n] == self.graph[a] for n in earlier)

    def down(self, a, b, step):
        return any(c == b or self.down(c, b, step) for c in step(self.children[a]))

    def pairs(self, holds):
        pairs = product(self.nodes, repeat=2)
        same = ((a, b) for a, b in pairs if self.graph[a] == self.graph[b])
        return sorted((self.graph[a], a, b) for a, b in same if holds(self, a, b))


OF_PHRASES = {
    f"{ANY}, A << B": lambda f, a, b: f.between(a, b) is not None,
    "A[type=*] << B[type=empty]": lambda f, a, b: (
        f.between(a, b) is not None and not f.children[b] and b not in f.words
    ),
    "A[type=*] < B[type=word]": lambda f, a, b: (
        b in f.words and f.between(a, b) is not None and not set(f.between(a, b)) & set(f.words)
    ),
    "A[type=word] < B[type=*]": lambda f, a, b: (
        a in f.words and f.between(a, b) is not None and not set(f.between(a, b)) & set(f.words)
    ),
    f"{ANY}, end(A) = start(B)": lambda f, a, b: f.start(a) + len(f.words_of(a)) == f.start(b),
    "covers(A, B), wordless(B)": lambda f, a, b: b in f.subtree(a) and not f.words_of(b),
    "leaf(A), B = A": lambda f, a, b: a == b and not f.children[a],
}
OF_ANY_TREE = {
    "first_child(A, B)": lambda f, a, b: f.children[a][:1] == [b],
    "last_child(A, B)": lambda f, a, b: f.children[a][-1:] == [b],
    "only_child(A, B)": lambda f, a, b: f.children[a] == [b],
    "nth_child(A, 2, B)": lambda f, a, b: f.children[a][1:2] == [b],
    "next_sibling(A, B)": lambda f, a, b: f.sisters(a)[f.sisters(a).index(a) + 1 :][:1] == [b],
    "first_word(A, B)": lambda f, a, b: f.words_of(a)[:1] == [b],
    "last_word(A, B)": lambda f, a, b: f.words_of(a)[-1:] == [b],
    "leftmost(A, B)": lambda f, a, b: f.down(a, b, lambda all: all[:1]),
    "rightmost(A, B)": lambda f, a, b: f.down(a, b, lambda all: all[-1:]),
    "unary_chain(A, B)": lambda f, a, b: f.down(a, b, lambda all: all * (len(all) == 1)),
    "c_commands(A, B)": lambda f, a, b: any(b in f.subtree(s) for s in f.sisters(a) if s != a),
}


@pytest.mark.parametrize("engine", NAMES)
@pytest.mark.parametrize("pattern", OF_PHRASES | OF_ANY_TREE)
def test_a_relation_in_phrase_trees(pattern, engine):
    shard = tree_shard(random_trees(random.Random(pattern), 10 if engine == NAMES[0] else 2))
    expected = Forest(shard).pairs((OF_PHRASES | OF_ANY_TREE)[pattern])
    assert rows(engine, shard, LIBRARY.query(pattern)) == expected


@pytest.mark.parametrize("pattern", OF_ANY_TREE)
def test_a_relation_in_dependencies(pattern):
    shard = read_shard(random_corpus(random.Random(pattern), 20))
    assert rows(NAMES[0], shard, LIBRARY.query(pattern)) == Forest(shard).pairs(
        OF_ANY_TREE[pattern]
    )


@pytest.mark.parametrize("pattern", ["A < B", "A << B[type=empty]", "A[] < B[type=word]"])
def test_clingo_alone_sees_the_same_order(pattern):
    corpus = lg.parse(random_trees(random.Random(0), 3), "penn")
    program = to_asp(lg.parse_rules(""), pattern)
    assert len(model(corpus.to_text("asp") + program)) == len(corpus.query(pattern)) > 0


@pytest.mark.parametrize("seed", range(3))
def test_engines_agree_on_random_patterns(seed):
    rng = random.Random(seed)
    shard, patterns = tree_shard(random_trees(rng, 2, most_words=3)), Patterns(rng)
    for _ in range(8):
        text = patterns.body([], 1, [patterns.fresh() for _ in range(2)]).text(rng)
        first, *others = (rows(engine, shard, PREDICATES.query(text)) for engine in NAMES)
        assert others == [first, first], text


@pytest.mark.parametrize(
    ("pattern", "count"),
    [
        ("A[S], end(A) = 1", 5000),
        ("A[S] ->> W[form=a]", 5000),
        ("first_word(A, W)", 5001),
        ("last_child(A, B)", 5000),
        ("first_child(A, B)", 5000),
    ],
)
def test_depth_does_not_matter(pattern, count):
    assert (
        len(lg.parse(deep_tree(5000), "penn").query(pattern, lg.parse_rules('import "graph.lg".')))
        == count
    )


def test_a_recursion_that_is_too_deep_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORK", 1_000_000)
    with pytest.raises(lg.LimitError, match="unary_chain/2 is too deep"):
        rows(NAMES[0], tree_shard(deep_tree(300)), LIBRARY.query("unary_chain(A, B)"))
