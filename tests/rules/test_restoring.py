"""The general learner on phrase trees: function tags, empty nodes and antecedents."""

import random
import re

import pytest

import logicgraph as lg
from logicgraph.api.rules import as_task
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.rewriting.rewriter import Rewriter
from tests.support.corpora import facts
from tests.support.learning import NOUNS, corpus
from tests.support.paths import EXAMPLES
from tests.support.trees import tree_shard

TASK = "ptb-restore"
MISPARSE = lg.parse_rules("""
    import "penn/strip.lg".
    run strip.
    rule attach_low: V[VP] -> N[NP], V -> P[PP], N < P => move P last in N.
    rule no_participle: _[VP] -> V[VP] -> _[xpos=VBN] => excise V.
""")


def tree(rng, style="leaf", depths=(0, 1, 2)):
    """A passive, or a relative clause whose trace lies under some further verbs."""

    def noun():
        return f"(DT the) (NN {rng.choice(NOUNS)})"

    def trace(form):
        return f"(NP (-NONE- {form}-1))" if style == "leaf" else f"(NP-1 (-NONE- {form}))"

    tag, word = rng.choice([("TMP", "before"), ("LOC", "near"), ("MNR", "with")])
    adjunct = f"(PP-{tag} (IN {word}) (NP {noun()}))"
    if rng.random() < 0.5:
        return (
            f"( (S (NP-SBJ-1 {noun()}) (VP (VBD was) (VP (VBN seen) {trace('*')} {adjunct}))) )\n"
        )
    inner = f"(VP (VB feed) {trace('*T*')})"
    for _ in range(rng.choice(depths)):
        inner = f"(VP (VB help) {inner})"
    clause = f"(SBAR (WHNP-1 (WDT which)) (S (NP-SBJ (PRP we)) (VP (MD can) {inner})))"
    return f"( (S (NP-SBJ (PRP I)) (VP (VBD saw) (NP (NP {noun()}) {clause}) {adjunct})) )\n"


def trees(count, seed=0, **options):
    return lg.parse(corpus(tree, count, seed, **options), "penn")


def bare(treebank):
    text = treebank.rewrite(lg.parse_rules('import "penn/strip.lg". run strip.')).to_text()
    return lg.parse(text, "penn")


def scores(gold, system):
    return {name: score.f1 for name, score in lg.evaluate(gold, system, TASK).items()}


@pytest.fixture(scope="module")
def model():
    return lg.learn(trees(80), TASK)


def test_everything_comes_back_from_bare_trees(model):
    dev = trees(20, seed=1)
    assert model.apply(bare(dev)).to_text() == dev.to_text()


def test_each_attribute_of_a_new_node_gets_its_own_value(model):
    assert set(re.findall(r'xpos=("[^"]*")\] last in', model.text)) == {'"-NONE-"'}
    assert "X.xpos" not in model.text


def test_a_trace_finds_an_antecedent_further_away_than_any_in_training(model):
    dev = trees(20, seed=1, depths=(7,))
    assert "->> H" in model.text
    assert set(scores(dev, model.apply(bare(dev))).values()) == {100}


def test_the_answers_in_the_input_make_no_difference():
    model, dev = lg.learn(EXAMPLES / "train.mrg", TASK), lg.read(EXAMPLES / "dev.mrg")
    from_gold, from_bare = model.apply(dev), model.apply(bare(dev))
    assert set(scores(from_gold, from_bare).values()) == {100}
    assert bare(from_bare).to_text() == bare(dev).to_text()


def test_new_traces_are_written_as_the_corpus_or_else_the_training_data_has_them(tmp_path):
    lg.learn(trees(60, style="phrase"), TASK).save(tmp_path / "m")
    model, dev = lg.load_model(tmp_path / "m"), trees(10, seed=1)
    assert model.apply(bare(dev)).to_text() == trees(10, seed=1, style="phrase").to_text()
    assert model.apply(dev).to_text() == dev.to_text()


def test_learning_from_other_brackets_leaves_the_brackets_alone():
    gold, dev = trees(120), trees(30, seed=1)
    given, given_dev = (treebank.rewrite(MISPARSE) for treebank in (gold, dev))
    before = scores(dev, given_dev)["parseval"]
    result = lg.learn(gold, TASK, input=given).apply(given_dev)
    assert bare(result).to_text() == bare(given_dev).to_text()
    assert scores(dev, result)["parseval"] == before < 100
    assert scores(dev, result)["empty"] == 100


@pytest.mark.parametrize("seed", range(3))
def test_any_tree_keeps_its_words_and_brackets(model, seed):
    rng = random.Random(seed)

    def phrase(depth):
        if not depth or rng.random() < 0.3:
            return rng.choice(["(VBN seen)", "(VB feed)", "(NN owl)", "(WDT which)", "(IN near)"])
        label = rng.choice(["S", "VP", "VP", "NP", "PP", "SBAR", "WHNP"])
        return f"({label} {' '.join(phrase(depth - 1) for _ in range(rng.randint(1, 3)))})"

    given = lg.parse("".join(f"(S {phrase(5)})\n" for _ in range(40)), "penn")
    result = model.apply(given)
    assert "-NONE-" in result.to_text()
    assert bare(result).to_text() == given.to_text()


def test_a_learned_rule_stays_within_the_tests_of_its_learn_statement():
    task = lg.parse_rules(
        """input { rule blur: W[type=word] => W.xpos = "X". }
        learn xpos of [type=word, form=/^w/].
        metric tags(W, W.xpos) :- W[type=word]."""
    )
    result = lg.learn(trees(40), task).apply(trees(10, seed=1))
    tagged = re.findall(r"\((?!X )[A-Z]+ (\w+)\)", result.to_text())
    assert tagged
    assert all(word.startswith("w") for word in tagged)


def test_the_thesis_preset_learns_trees_too():
    dev = trees(20, seed=1)
    result = scores(dev, lg.learn(trees(200), TASK, preset="thesis").apply(bare(dev)))
    assert result["function_tags"] > 95
    assert result["empty"] > 50


def test_a_slice_of_a_real_treebank(shared_data):
    files = sorted((shared_data / "craft" / "train").glob("*.tree"))
    result = scores(lg.read(files[3]), lg.learn(files[:3], TASK).apply(files[3]))
    assert result["function_tags"] > 80
    assert result["antecedents"] > 70
    assert result["parseval"] == 100


def test_a_tree_without_words_passes(model):
    assert model.apply(lg.parse("( (-NONE- *T*) )\n", "penn")).to_text() == "( (-NONE- *T*) )\n"


def test_the_roles_beside_the_trees_are_not_seen(save):
    """ARGM-TMP would tell the tag TMP."""
    rng, texts, pointers = random.Random(0), [], []
    for number in range(40):
        tag = rng.choice(["TMP", "LOC"])
        texts.append(f"( (S (NP-SBJ (PRP I)) (VP (VBD ran) (PP-{tag} (IN in) (NP (NN it))))) )\n")
        pointers.append(f"a {number} 1 gold run-v run.01 ----- 1:0-rel 2:1-ARGM-{tag}\n")
    paths = save("a.mrg", "".join(texts)), save("a.prop", "".join(pointers))
    assert len(lg.read(paths[1]).query("P -[type=role]-> A")) == 40
    model = lg.learn(paths[1], TASK)
    plain, with_roles = (model.apply(path).to_text("penn") for path in paths)
    assert plain == with_roles != "".join(texts)
    assert "ARGM" not in str([c.vocabulary.names for c in model.stored.scorers.values()])


@pytest.mark.parametrize(
    ("clause", "expected"),
    [
        pytest.param(
            "(NP-SBJ-1 (PRP me)) (NP-SBJ (-NONE- *PRO*-1)) (VP (VB go))",
            "(NP-SBJ (PRP me)) (VP (VB go))",
            id="the one with words stays",
        ),
        pytest.param(
            "(NP-SBJ-1 (-NONE- *PRO*)) (NP-SBJ (PRP it)) (VP (VBN seen) (NP (-NONE- *-1)))",
            "(NP-SBJ-2 (PRP it)) (VP (VBN seen) (NP (-NONE- *-2)))",
            id="it takes over the traces of the other",
        ),
        pytest.param(
            "(NP-SBJ (-NONE- *PRO*)) (NP-SBJ (-NONE- *)) (RB so) (NP-SBJ (-NONE- *)) (VB go)",
            "(NP-SBJ (-NONE- *PRO*)) (RB so) (VB go)",
            id="of empty ones, the first",
        ),
    ],
)
def test_a_clause_gets_no_second_empty_subject(clause, expected):
    task = as_task(TASK, None, None)
    shard = tree_shard(f"(S {clause})")
    result = Rewriter(task, Columnar).run([*task.golds, *task.outputs], shard)
    assert facts(result) == facts(tree_shard(f"(S {expected})"))
