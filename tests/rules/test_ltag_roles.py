"""The role labellers that read LTAG derivations."""

import re
from itertools import product

import numpy as np
import pytest

import logicgraph as lg
from logicgraph.api.rules import as_task
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.language.rules import rules_in
from logicgraph.learning.encoding.latent_features import options_at
from logicgraph.learning.encoding.table import Sites
from logicgraph.learning.model.constraints import Scoreboard
from logicgraph.rewriting.rewriter import Rewriter
from logicgraph.rewriting.steps import find_occurrences
from tests.support.paths import EXAMPLES


def prepared(task, tree):
    """The task, and the tree after its input rules. The predicate is p, and a is a name."""
    task = as_task(task)
    given = """rule r: W[form=p] => add P[type=predicate, lemma=p] -[type=target]-> W.
        rule e: W[form=a] => add N[type=entity, label=PERSON] -[type=mention]-> W."""
    (shard,) = lg.parse(tree, "penn").shards
    steps = [*lg.parse_rules(given).program.steps, *task.inputs]
    return task, Rewriter(task).run(steps, shard)


def identification(task, tree):
    task, shard = prepared(task, tree)
    found, _ = find_occurrences(rules_in(task.steps)[0], Columnar(shard))
    return Scoreboard([found], task, share=True).table


@pytest.mark.parametrize(
    ("tree", "patterns"),
    [
        (
            "(S (NP (NN a)) (VP (MD b) (RB c) (VP (VB p) (NP (NN d)))))",
            {"a": 1, "b": 1, "c": 1, "d": 1},
        ),
        (
            "(S (NP (NP (NN a)) (SBAR (WP b) (S (VP (VBD p)))) (PP (IN c))) (VP (VBD v) (RB d)))",
            {"a": 2, "b": 1, "c": 3, "d": 5},
        ),
        (
            "(S (NP (NN a)) (VP (VBD v) (S (VP (VP (VB p)) (CC b) (VP (VB w) (NP (NN c)))))))",
            {"a": 6, "b": 4, "c": 4},
        ),
        (
            "(S (NP (NN a)) (VP (VBD v) (S (VP (VB w) (S (VP (VB p)))))))",
            {"a": 7, "w": 2},
        ),
    ],
)
def test_the_seven_patterns(tree, patterns):
    _, shard = prepared("srl-spinal", tree)
    edges = shard.adjacency(("candidate",)).edges
    found = zip(
        shard.strings("head_form", shard.target[edges]),
        shard.strings("pattern", edges),
        strict=True,
    )
    assert sorted(found) == sorted((word, str(number)) for word, number in patterns.items())


def features_at(table, category, head):
    """The names of the features of the candidate with this category and head word."""
    columns = (table.shard.strings(name, table.objects["A"]) for name in ("category", "head_form"))
    row = list(zip(*columns, strict=True)).index((category, head))
    slots = table.slots.values()
    names = (block.names[n] for block, at in slots for n in block.matrix[[at[row]]].indices)
    return {name.removeprefix("inverse ") for name in names}


@pytest.mark.parametrize(
    ("clause", "category", "head", "introduced"),
    [
        ("(SBAR (IN if) (S (NP (NN b)) (VP (MD will) (VP (VB go)))))", "SBAR", "will", "SBAR if"),
        ("(SBAR (WHADVP (WRB when)) (S (NP (NN b)) (VP (VB go))))", "SBAR", "go", "SBAR when"),
        ("(S (VP (TO to) (VP (VB go))))", "S", "to", "S to"),
        ("(S (VP (MD will) (VP (VP (VB go)) (CC or) (VP (VB stay)))))", "S", "will", "S"),
    ],
)
def test_a_spinal_clause_is_known_by_its_verb_and_introducer(clause, category, head, introduced):
    table = identification("srl-spinal", f"(S (NP (NN a)) (VP (VBD p) {clause}))")
    features = features_at(table, category, head)
    assert {name for name in features if re.match("head=|introduced=|lemma_phrase=", name)} == {
        "head=go",
        f"introduced={introduced}",
        f"lemma_phrase=p={introduced}",
    }


def test_the_features_of_a_derivation():
    tree = """(S (NP (NNS a))
        (VP (VBD v) (S (VP (TO to) (VP (VB p) (NP (NN b)) (PP (IN c) (NP (NN d))))))))"""
    table = identification("srl-ltag", tree)
    assert features_at(table, "NP", "a") >= {
        "tree=a_( VP VB^ )",
        "argument_tree=a_( NP NNS^ )=0",
        "argument_tree_entity=a_( NP ^ )=PERSON",
        "argument_site=S 0",
        "relation=neither=before",
        "distance=2",
        "between_head=1=a_( S ( VP TO^ ) )=to",
        "between_site=1=VP 0.0",
        "between_head=2=a_( S ( VP VBD^ ) )=v",
    }
    assert features_at(table, "VBD", "v") >= {"relation=modified=before", "distance=1"}
    assert features_at(table, "PP", "c") >= {
        "relation=modifying=after",
        "distance=0",
        "frame_index=2",
        "content_head=c=d",
    }
    assert features_at(table, "NP", "d") >= {"distance=1", "between_head=1=a_( PP IN^ )=c"}


@pytest.mark.parametrize("task", ["srl-standard", "srl-spinal", "srl-ltag"])
def test_a_labeller_sees_the_roleset_only_if_asked(task):
    def sees_roleset(imports):
        table = identification(lg.parse_rules(imports), "(S (NP (NN a)) (VP (VBD p)))")
        blocks = (block for block, _ in table.slots.values())
        return any("p.01" in name for block in blocks for name in block.names_of(block.keys))

    assert not sees_roleset(f'import "tasks/{task}.lg".')
    assert sees_roleset(f'import "tasks/{task}.lg". import "roles/rolesets.lg".')


class Listing:
    """Derivations by brute force: one for each way to give every phrase a head."""

    def __init__(self, shard):
        self.shard, self.parent = shard, shard.parents
        edges = shard.adjacency(("child",)).edges
        marked = edges[shard.column("head")[edges] > 0]
        self.marked = dict(zip(shard.source[marked], shard.target[marked], strict=True))
        self.word = shard.target[shard.adjacency(("anchor",)).edges[0]]

    def value(self, name, node):
        return self.shard.symbols[self.shard.column(name)[node]]

    def above(self, node):
        return [node, *self.above(self.parent[node])] if node else []

    def tree(self, heads, node):
        while heads.get(self.parent[node]) == node:
            node = self.parent[node]
        spine = [node]
        while spine[-1] in heads:
            spine.append(heads[spine[-1]])
        return tuple(spine)

    def spelled(self, tree):
        *phrases, tag = (self.value("category", node) for node in tree)
        return f"{' '.join(phrases)}={tag}"

    def predicate_trees(self):
        way = self.above(self.word)
        verbal = next(n for n, x in enumerate(way[1:]) if self.value("category", x) != "VP")
        forced = (dict(zip(way[1 : n + 1], way, strict=False)) for n in (0, verbal, len(way)))
        return {self.tree(self.marked | heads, self.word) for heads in forced}

    def derivation(self, heads, argument):
        """Whether Algorithm 1 lists a derivation, the two trees' places, and the features."""
        way, argument_tree = self.above(self.word), self.tree(heads, argument)
        fork = next(node for node in self.above(argument) if node in way)
        down = self.above(argument)[: self.above(argument).index(fork)]
        path = [*way[: way.index(fork) + 1], *reversed(down)]
        first, *between, _ = dict.fromkeys(self.tree(heads, node) for node in path)
        listed = first in self.predicate_trees() and len(between) < 3
        # The tree of a PP that hangs from the predicate's is no parent of that.
        slots = ["upper"] if fork in first else ["parent", "upper"]
        trees = {"argument": argument_tree, **dict(zip(slots, between * listed, strict=False))}
        names = {f"{slot}_tree={self.spelled(tree)}" for slot, tree in trees.items()}
        for slot, tree in trees.items():
            names.add(f"{slot}_anchor={self.value('form', tree[-1])}".removeprefix("argument_"))
        names.add(f"lemma_anchor=p={self.value('form', argument_tree[-1])}")
        places = first, [node for node in path if node in argument_tree]
        return listed, places, frozenset([f"predicate_tree={self.spelled(first)}", *names])

    def of(self, argument):
        children = (np.flatnonzero(self.parent == phrase) for phrase in self.marked)
        every = (dict(zip(self.marked, heads, strict=True)) for heads in product(*children))
        # The head rules' derivation is there even if it has too many intermediate trees.
        is_near, by_heads, _ = self.derivation(self.marked, argument)
        return {
            names
            for listed, places, names in (self.derivation(heads, argument) for heads in every)
            if listed or (not is_near and places == by_heads)
        }


KIN = "child", "parent", "sibling", "grandparent", "uncle"


def expanded(options, row, wanted=r"\w*(tree|anchor)"):
    """Some of the features in each structure of one occurrence, in their order."""
    names = (options.block.names[n] for n in options.block.matrix[[row]].indices)
    parts = [[frozenset(name for name in names if re.match(f"({wanted})=", name))]]
    for groups, starts, below in options.choices:
        if groups[row] >= 0:
            rows = np.split(np.arange(below.block.matrix.shape[0]), starts[1:])[groups[row]]
            parts.append(
                [features for option in rows for features in expanded(below, option, wanted)]
            )
    return [frozenset().union(*features) for features in product(*parts)]


@pytest.mark.parametrize(
    "tree",
    [
        "(S (NP (DT a) (NN b)) (VP (MD c) (VP (VB p) (NP (NN d)) (PP (IN e) (NP (NN f))))))",
        """(S (NP (NP (DT a) (NN b)) (SBAR (WP c) (S (NP (NN d)) (VP (VBZ e) (RB f) (VP (VBN p))))))
            (VP (VBD g) (NN h)))""",
        """(S (PP (IN a) (NP (NN b))) (VP (VBD c) (S (VP (TO d) (VP (VB p))))
            (PP (IN e) (NP (DT f) (NN g)))) (NN h))""",
    ],
)
def test_the_factorised_derivations_are_those_of_the_full_listing(tree):
    table = identification("srl-latent", tree)
    sites, listing = Sites(table, np.arange(table.count)), Listing(table.shard)
    searched, control = options_at(sites, search=True), options_at(sites, search=False)
    assert table.count >= 5
    for row, argument in enumerate(table.objects["A"]):
        found, by_heads = expanded(searched, row), listing.derivation(listing.marked, argument)[2]
        assert set(found) == listing.of(argument)
        assert expanded(control, row) == found[:1] == [by_heads]
        for names in expanded(searched, row, "shape|relation|distance|parent_tree|upper_tree"):
            values = dict(name.split("=")[:2] for name in names)
            between = len(values.keys() & {"parent_tree", "upper_tree"})
            assert int(values["distance"]) == (3 if values["shape"] == "distant" else between)
            assert values.get("relation") == (values["shape"] if values["shape"] in KIN else None)


@pytest.mark.parametrize(
    ("task", "parsed"),
    [("srl-spinal", False), ("srl-ltag", False), ("srl-latent", False), ("srl-latent", True)],
)
def test_a_labeller_needs_no_gold_and_leaves_no_marks(task, parsed, tmp_path):
    def given(name):
        return {"input": EXAMPLES / "roles" / f"{name}.conllu"} if parsed else {}

    lg.learn(EXAMPLES / "roles" / "train.gold_conll", task, **given("train")).save(tmp_path / "m")
    model, dev = lg.load_model(tmp_path / "m"), lg.read(EXAMPLES / "roles" / "dev.gold_conll")
    blind = dev.rewrite(lg.parse_rules("rule r: E: _ -[type=role]-> _ => delete E."))
    output = model.apply(dev, **given("dev"))
    assert output.to_text() == model.apply(blind, **given("dev")).to_text()
    assert lg.evaluate(dev, output, task)["heads"].f1 > 60

    def names(shard):
        return {name for name, column in shard.attributes.items() if column[shard.objects].any()}

    assert names(output.shards[0]) <= names(dev.shards[0])


def test_only_the_derivation_gives_a_phrase_its_head():
    tree = "(S (NP (DT b) (NN a)) (VP (VB p)))"

    def heads(task):
        table = identification(task, tree)
        slots = table.slots.values()
        names = (block.names[n] for block, at in slots for n in block.matrix[[at[0]]].indices)
        return {name for name in names if "head" in name}

    assert len(heads("srl-standard")) == 3
    assert not heads("srl-latent")
