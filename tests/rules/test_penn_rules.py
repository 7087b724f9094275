"""The rule files for Penn trees: heads, stripping, metrics, dependencies and their tasks."""

import random
import re
import shutil
from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

import pytest

import logicgraph as lg
from logicgraph.rewriting.rewriter import Rewriter
from tests.support.corpora import cases, facts
from tests.support.paths import EXAMPLES, SHARED_DATA

HEADS, DEPENDENCIES = cases("heads.txt"), cases("dependencies.txt")
MARK = 'import "penn/heads.lg". run mark_heads.'
STRIP = 'import "penn/strip.lg". run strip.'


@pytest.fixture
def trees(tmp_path):
    def read(text):
        (tmp_path / "trees.mrg").write_text(text, encoding="utf-8")
        return lg.read(tmp_path / "trees.mrg")

    return read


def run(rules, corpus):
    """The steps alone, so that marks may stay which no format holds."""
    rewriter = Rewriter(program := lg.parse_rules(rules).program)
    return lg.Corpus(rewriter.run(program.steps, shard) for shard in corpus.shards)


def values(corpus, pattern, rules=None):
    """The values V of a pattern's matches."""
    return corpus.query(pattern, rules=rules).to_polars()["V"].to_list()


@dataclass(eq=False)
class Node:
    label: str
    children: list = field(default_factory=list)
    form: str = ""
    antecedent: "Node | None" = None

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def category(self):
        return self.label.split("-")[0] if self.children else self.label

    def text(self):
        targets = [node.antecedent for node in self.walk() if node.antecedent]

        def write(node):
            if node.children:
                index = f"-{targets.index(node) + 1}" if node in targets else ""
                return f"({node.label}{index} {' '.join(map(write, node.children))})"
            index = f"-{targets.index(node.antecedent) + 1}" if node.antecedent else ""
            return f"({node.label} {node.form}{index})"

        return write(self) + "\n"


def random_tree(shape, rng, tags):
    """`shape` draws the brackets and `rng` the rest, so that two trees can share their brackets."""

    def phrase(first, last):
        if last - first == 1 and shape.random() < 0.6:
            return Node(tags[first], form=f"w{first}")
        cuts = sorted({first, last, *(shape.randint(first, last) for _ in range(3))})
        children = [phrase(*span) for span in pairwise(cuts)]
        while rng.random() < 0.4:
            empty = Node("-NONE-", form=rng.choice(["*", "0"]))
            wrapped = rng.choice([empty, Node("NP", [empty]), Node("NP-SBJ", [empty])])
            children.insert(rng.randint(0, len(children)), wrapped)
        category = shape.choice(["NP", "VP", "ADVP", "PRT", "ODD"])
        return Node("-".join([category, *rng.sample(["SBJ", "TMP"], rng.randint(0, 2))]), children)

    tree = Node("TOP", [phrase(0, len(tags))])
    phrases = [node for node in tree.walk() if node.children][1:]
    for node in tree.walk():
        if node.form == "*" and rng.random() < 0.6:
            node.antecedent = rng.choice(phrases)
    return tree


def random_pairs(seed, count=150):
    rng = random.Random(seed)
    for _ in range(count):
        tags = rng.choices(["NN", "VBD", "CC", "RB", ",", "."], k=rng.randint(1, 7))
        shapes = rng.choice([(0, 0), (0, 1)])
        seed = rng.random()
        yield [random_tree(random.Random(seed + shape), rng, tags) for shape in shapes]


def text_of(nodes):
    return "".join(node.text() for node in nodes)


@pytest.mark.parametrize(("tree", "expected"), HEADS.values(), ids=HEADS)
def test_heads(trees, tree, expected):
    marked = run(MARK, trees(tree))
    assert values(marked, 'P[type=phrase], V = "{P.category}:{P.head_form}"') == expected.split()


def test_each_phrase_has_one_head_which_stripping_does_not_change(trees):
    full = trees(text_of(tree for tree, _ in random_pairs(1)))
    assert not full.query("P[type=phrase], count { head_child(P, C) } != 1", "penn/heads.lg")
    pattern = "lexical_head(P, W), start(P) < end(P), V = W.form"
    bare = run(STRIP, full)
    assert values(full, pattern, "penn/heads.lg") == values(bare, pattern, "penn/heads.lg")
    assert not bare.query("{ X[type=empty] } or { X[label=/-/] }")


def test_marks_agree_with_the_predicates_and_can_be_taken_away(tmp_path):
    corpus = lg.read(EXAMPLES / "train.mrg")
    linked = run(MARK + " run link_heads.", corpus)
    found = values(corpus, "P[type=phrase], lexical_head(P, W), V = W.form", "penn/heads.lg")
    assert values(linked, "P -[type=lexhead]-> W, V = W.form") == found
    clean = run('import "penn/heads.lg". run unmark_heads.', linked)
    assert facts(*clean.shards) == facts(*corpus.shards)


def test_a_mark_overrules_the_table(trees):
    overruling = "rule object: E: _[PP] -> _[NP] => E.head = yes. "
    marked = run(overruling + MARK, trees("(PP (IN at) (NP (NN sea)))"))
    assert values(marked, "P[PP], V = P.head_form") == ["sea"]


@pytest.mark.filterwarnings("ignore:.*occurs nowhere")
def test_a_copy_of_the_folder_has_its_own_table(trees, tmp_path):
    shutil.copytree(EXAMPLES.parent / "rules" / "penn", tmp_path / "penn")
    (tmp_path / "penn/head-table.lg").write_text(
        'prefer("PP", 1, right, "NP"). last_resort(101, ",").'
    )
    graph = trees("(PP (IN at) (NP (NN sea)))").rewrite(tmp_path / "penn/dependencies.lg")
    assert values(graph, "_ -[root]-> W, V = W.form") == ["sea"]


@pytest.mark.parametrize(
    "tree",
    ["(NP " * 5000 + "(NN x)" + ")" * 5000, "(NP " + "(NN x) (CC and) " * 1000 + "(NN y))"],
    ids=["deep", "wide"],
)
def test_heads_of_huge_trees(trees, tree):
    assert set(values(run(MARK, trees(tree)), "P[NP], V = P.head_form")) == {"x"}


def test_a_tree_without_words_is_not_stripped_away(trees):
    bare = run(STRIP, trees("(NP-SBJ (-NONE- *))"))
    assert values(bare, "P -> E, V = P.label") == ["NP"]


def spans_of(tree):
    spans, words = {}, []

    def visit(node):
        start = len(words)
        if node.form and node.label != "-NONE-":
            words.append(node)
        for child in node.children:
            visit(child)
        spans[node] = start, len(words)

    visit(tree)
    return spans, words


def chains(tree):
    """The phrases that share their words with another."""
    spans = spans_of(tree)[0]
    phrases = [node for node in tree.walk() if node.children and range(*spans[node])][1:]
    counts = Counter(spans[node] for node in phrases)
    return [(node.category, spans[node]) for node in phrases if counts[spans[node]] > 1]


def reference_tuples(tree, other):
    spans, words = spans_of(tree)
    shared = {(node.category, span) for node, span in spans_of(other)[0].items()}
    counted = [0, *accumulate(word.label not in ",." for word in words)]
    found = {name: Counter() for name in ("function_tags", "empty", "antecedents", "parseval")}
    for node in tree.walk():
        start, end = spans[node]
        if node.children and node.label != "TOP" and counted[start] < counted[end]:
            category = node.category.replace("PRT", "ADVP")
            found["parseval"][category, counted[start], counted[end]] += 1
        if node.children and start < end and (node.category, spans[node]) in shared:
            for tag in node.label.split("-")[1:]:
                found["function_tags"][tag, node.category, start, end] = 1
        for leaf in node.children:
            if leaf.label == "-NONE-":
                key = leaf.form, start == end and node.category, spans[leaf]
                found["empty"][key] += 1
                antecedent = leaf.antecedent and (leaf.antecedent.category, spans[leaf.antecedent])
                found["antecedents"][key, antecedent] += 1
    return found


@pytest.mark.parametrize("metric", ["function_tags", "empty", "antecedents", "parseval"])
def test_metrics_agree_with_plain_python(trees, metric):
    pairs, expected = list(random_pairs(0, 400)), [0, 0, 0]
    if metric == "function_tags":  # unlike chains of brackets may pair up in several ways
        pairs = [(a, b) for a, b in pairs if chains(a) == chains(b)]
    for gold, system in pairs:
        in_gold, in_system = (
            reference_tuples(gold, system)[metric],
            reference_tuples(system, gold)[metric],
        )
        for place, tuples in enumerate([in_system & in_gold, in_system, in_gold]):
            expected[place] += tuples.total()
    gold, system = (trees(text_of(side)) for side in zip(*pairs, strict=True))
    score = lg.evaluate(gold, system, "penn/metrics.lg")[metric]
    assert 0 < score.correct < score.gold
    assert [score.correct, score.system, score.gold] == expected


def test_equal_brackets_of_a_deep_chain_each_count(trees):
    gold, system = (trees("(NP " * depth + "(NN x)" + ")" * depth) for depth in (1500, 1400))
    score = lg.evaluate(gold, system, "penn/metrics.lg")["parseval"]
    assert (score.correct, score.system, score.gold) == (1400, 1400, 1500)


def test_empty_nodes_that_stripping_leaves_earn_nothing(trees):
    gold = trees("(S (NP (-NONE- *)) (VP (-NONE- *?*))) (S (NP (-NONE- *)) (VB go) (-NONE- 0))")
    scores = lg.evaluate(gold, gold.rewrite("penn/bare.lg"), "ptb-score-heads")
    for name in "empty", "antecedents", "head_antecedents":
        assert (scores[name].correct, scores[name].system, scores[name].gold) == (0, 0, 2)


def test_roles_beside_the_trees_change_no_score(trees, tmp_path):
    alone = trees("(S (NP-SBJ (PRP we)) (VP (VBD left) (NP-TMP (NN today))))")
    (tmp_path / "trees.prop").write_text(
        "trees.mrg 0 1 gold leave leave.01 ----- 0:1-ARG0 1:0-rel\n"
    )
    both = lg.read(tmp_path)
    expected = lg.evaluate(alone, alone, "ptb-score-heads")
    assert expected["function_tags"].correct == 2
    for gold, system in (both, alone), (alone, both), (both, both):
        assert lg.evaluate(gold, system, "ptb-score-heads") == expected


def test_scoring_by_heads_forgives_the_span_of_an_antecedent(trees):
    rest = "(VP (VBD was) (VP (VBN sold) (NP (-NONE- *-1)))))"
    gold = trees("(S (NP-1 (NP (NN land)) (ADVP (RB here))) " + rest)
    system = trees("(S (NP-1 (NN land)) (ADVP (RB here)) " + rest)
    scores = lg.evaluate(gold, system, "ptb-score-heads")
    assert (scores["antecedents"].f1, scores["head_antecedents"].f1) == (0, 100)


def test_scores_by_type():
    dev = EXAMPLES / "dev.mrg"
    table = lg.score_table(dev, dev, "ptb-score-heads", by_label=True).drop_nulls("label")
    counts = {(row["metric"], row["label"]): row["gold"] for row in table.to_dicts()}
    assert {label: n for (metric, label), n in counts.items() if metric == "head_antecedents"} == {
        "NP-NP": 5,
        "WH-NP": 2,
        "COMP-SBAR": 1,
        "COMP-WHNP": 1,
    }
    assert counts["tag_groups", "semantic"] == 4
    assert counts["empty", "*T* NP"] == 2


def edges(graphs, type):
    head = "{ N = H.form } or { N = H.type, N = root }"
    return set(
        values(graphs, f"E: H -[type={type}]-> D, {head}, " + 'V = "{N} {E.label} {D.form}"')
    )


@pytest.mark.parametrize(("tree", "basic", "changes"), DEPENDENCIES.values(), ids=DEPENDENCIES)
def test_dependencies(trees, tmp_path, tree, basic, changes):
    trees(tree).rewrite("penn/dependencies.lg").write(tmp_path / "graphs.conllu")
    graphs = lg.read(tmp_path / "graphs.conllu")
    assert edges(graphs, "dep") == set(re.split(r", (?=\w)", basic))
    assert edges(graphs, "enhanced") ^ edges(graphs, "dep") == {
        change[1:] for change in changes.split(", ") if change
    }


@pytest.mark.parametrize("source", ["random", "masc/dev/*.mrg"])
def test_trees_and_their_graphs_score_alike(trees, tmp_path, source):
    if source == "random":
        corpus = trees(text_of(tree for tree, _ in random_pairs(2)))
    elif SHARED_DATA.exists():
        corpus = lg.read(SHARED_DATA / source)
    else:
        pytest.skip("no treebank")
    corpus.rewrite("penn/dependencies.lg").write(tmp_path / "graphs.conllu")
    graphs = lg.read(tmp_path / "graphs.conllu")
    assert facts(*graphs.rewrite("penn/dependencies.lg").shards) == facts(*graphs.shards)
    assert {s.f1 for s in lg.evaluate(corpus, graphs, "ptb-score-dependencies").values()} == {100}


def test_three_settings_of_scoring_a_parser(trees):
    gold = trees("(S (NP-SBJ-1 (NN tin)) (VP (VBZ is) (VP (VBN mined) (NP (-NONE- *-1)))) (. .))")
    parse = trees("(S (NP (NN tin)) (VP (AUX is) (VP (VBN mined))) (. .))")
    scores = lg.evaluate(gold, parse, "ptb-score-dependencies")
    assert {name: (s.correct, s.system, s.gold) for name, s in scores.items()} == {
        "tagged": (1, 3, 4),
        "labelled": (2, 3, 4),
        "unlabelled": (3, 3, 3),
        "nonlocal": (0, 0, 1),
    }


@pytest.mark.parametrize("task", ["ptb-restore-dependencies", "ptb-three-steps"])
def test_restoring_dependency_graphs(task, tmp_path):
    lg.learn(EXAMPLES / "train.mrg", task).save(tmp_path / "model")
    model, dev = lg.load_model(tmp_path / "model"), lg.read(EXAMPLES / "dev.mrg")
    inputs = dev, run(STRIP, dev), dev.rewrite("penn/dependencies.lg")
    for number, given in enumerate(inputs):
        model.apply(given).write(tmp_path / f"{number}.conllu")
    first, *others = (facts(*lg.read(tmp_path / f"{n}.conllu").shards) for n in range(3))
    assert others == [first, first], "the answers in the input must make no difference"
    scores = lg.evaluate(dev, tmp_path / "0.conllu", task)
    assert scores["tagged"].f1 > 85
    assert scores["nonlocal"].f1 > 50


def test_a_phrase_that_holds_only_a_code_is_stripped():
    tree = lg.parse("( (IP (P (CODE x)) (VB go)) (ID a,1))\n", "penn")
    assert tree.rewrite("penn/bare.lg").to_text() == "( (IP (VB go)) (ID a,1))\n"
