"""The task `convert` from phrase trees, and to graphs with non-local edges."""

import re

import pytest

import logicgraph as lg
from tests.support.learning import corpus, enhanced
from tests.support.paths import EXAMPLES

GRAPHS = "penn/dependencies.lg"
TRAIN, DEV = (lg.read(EXAMPLES / name) for name in ("train.mrg", "dev.mrg"))
WITHOUT_DEPS = lg.parse_rules("rule clear: E: _ -[type=enhanced]-> _ => delete E.")


def bare(treebank):
    return lg.parse(treebank.rewrite("penn/bare.lg").to_text(), "penn")


def graphs(treebank):
    return lg.parse(treebank.rewrite(GRAPHS).to_text())


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("converter")
    lg.learn(graphs(TRAIN), "convert", input=bare(TRAIN), preset="quick").save(folder)
    return lg.load_model(folder)


def test_phrase_trees_become_graphs_with_non_local_edges(model):
    result = lg.parse(model.apply(bare(DEV)).to_text())
    scores = lg.evaluate(DEV, result, "ptb-score-dependencies")
    assert scores["tagged"].f1 > 90
    assert scores["nonlocal"].f1 > 70


def test_the_root_reaches_every_node_and_no_mark_is_left(model):
    result = model.apply(bare(DEV))
    assert not result.query("R[type=root], X[type=word|empty], not R -[type=enhanced]->> X").count()
    assert not result.query("_ -[type!=dep|enhanced]-> _").count()
    assert not result.query("_ -[tree_only=*]-> _").count()


@pytest.mark.parametrize(
    "tree", ["( (NN x))", "( (S (NP (NN a))) (S (VP (VB b))))", "( (NN a) (S (VP (VB b))))"]
)
def test_a_sentence_without_one_top_phrase_becomes_a_tree(model, tree):
    result = lg.parse(model.apply(lg.parse(DEV[:1].to_text() + tree, "penn")).to_text())
    assert result.query("_[type=root] -[type=dep]-> W").count() == 2
    assert not result.query("W[type=word], not _ -[type=dep]-> W").count()


def test_the_traces_of_the_input_are_not_used(model):
    untagged = DEV.rewrite(
        lg.parse_rules("rule cut: P[type=phrase] => P.label = capture(P.label, /^.[^-]*/).")
    )
    with_traces = lg.parse(untagged.to_text(), "penn")
    assert model.apply(with_traces).to_text() == model.apply(bare(DEV)).to_text()


def test_dependencies_are_refused(model):
    with pytest.raises(lg.ModelError, match="phrase trees, and the corpus has dependency trees"):
        model.apply(graphs(DEV[:2]))


def test_plain_rules_convert_phrase_trees_too():
    rules = lg.learn(graphs(TRAIN), "convert", input=bare(TRAIN), preset="plain")
    result = lg.parse(bare(DEV).rewrite(lg.parse_rules(rules.text)).to_text())
    assert lg.evaluate(DEV, result, "ptb-score-dependencies")["nonlocal"].f1 > 50


def test_enhanced_ud_is_not_learned_and_plain_rules_hold_nothing_for_other_data():
    gold = lg.parse(corpus(enhanced, 30))
    renamed = lg.parse_rules("rule rename: E: _ -[nsubj]-> _ => E.label = subject.")
    given = gold.rewrite(WITHOUT_DEPS).rewrite(renamed)
    rules = lg.learn(gold, "convert", input=given, preset="plain")
    assert rules.apply(given).to_text() == gold.rewrite(WITHOUT_DEPS).to_text()
    assert not {"phrase", "nonlocal", "has_graph"} & set(re.findall(r"\w+", rules.text))


def test_a_model_of_phrase_trees_refuses_dependencies(model):
    with pytest.raises(lg.ModelError, match="phrase trees"):
        model.apply(graphs(DEV))


def test_a_model_of_dependencies_says_that_it_takes_no_phrase_trees():
    gold = lg.parse(corpus(enhanced, 10)).rewrite(WITHOUT_DEPS)
    given = gold.rewrite(lg.parse_rules("rule rename: E: _ -[nsubj]-> _ => E.label = subject."))
    with pytest.raises(lg.RewriteError, match="with dependency trees, and the corpus has phrase"):
        lg.learn(gold, "convert", input=given, preset="quick").apply(bare(DEV))


def test_the_task_hides_no_predicate_of_a_file_that_imports_it(save):
    save("mine.lg", "auxiliary(W) :- W[upos=NOUN]. universal(mine).")
    task = save("task.lg", 'import "mine.lg". import "tasks/convert.lg".')
    predicates = lg.load_rules(task).program.predicates
    assert {name for name, _ in predicates} == {"auxiliary", "universal", "headless"}
    assert predicates["universal", 1].facts == [("mine",)]
    assert predicates["auxiliary", 1].syntax.source.path.endswith("mine.lg")
