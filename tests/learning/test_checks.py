"""Tasks and data from which nothing can be learned, and what is said of them."""

import re

import pytest

import logicgraph as lg
from logicgraph.learning.data import dataset
from logicgraph.learning.settings import PRESETS
from tests.support.corpora import conllu
from tests.support.learning import (
    CONTENT,
    FUNCTION,
    METRIC,
    RELABEL,
    TEST,
    TRAIN,
    UNDO,
    corpus,
    marked,
    stripped,
)

NEVER = 'rule mark trained: E: H -[iobj]-> D => E.label = "obl:x".\n'


@pytest.mark.parametrize(
    ("task", "told"),
    [
        (UNDO + NEVER, "t.lg:2:6: rule mark cannot be trained: its pattern never occurs"),
        (UNDO + RELABEL.replace(":x", ":y"), "t.lg:2:6: .* right at none of .*\n.*\n.*\n.* 20,"),
        (RELABEL, "right at none"),
        (
            f"{UNDO}choose {{ {RELABEL} {NEVER.replace('mark trained', 'b trained by mark')} }}",
            "rule b cannot be trained: its pattern never occurs",
        ),
        (UNDO, "t.lg: the task has nothing to learn"),
        (f"{UNDO}repeat {{ {RELABEL} }}", "t.lg:2:.*cannot stand in repeat"),
        (f"learn [type=dep].\noutput {{ {RELABEL} }}", "t.lg:2:.*cannot stand in output"),
        (RELABEL + NEVER.replace("mark trained", "b trained by mark"), "t.lg:2:.*earlier step"),
        (RELABEL + "feature f(V) :- X[], V = X.form.", "t.lg:2:.*a feature takes"),
        (RELABEL + "feature f(V, X) :- X[], V = X.form.", "t.lg:2:.*a feature takes"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_task_that_cannot_be_learned_says_why(save, task, told):
    gold = lg.parse(corpus(marked, 20, depends_on="one"))
    with pytest.raises(lg.LogicGraphError, match=told):
        lg.learn(gold, save("t.lg", f"{task}\n{METRIC}"))


def test_a_trained_rule_that_occurs_only_in_the_dev_data(save):
    gold = corpus(marked, 20, depends_on="one")
    dev = lg.parse(gold.replace("obl\t", "iobj\t"))
    with pytest.raises(lg.ModelError, match="never occurs"):
        lg.learn(lg.parse(gold), save("t.lg", UNDO + NEVER + METRIC), dev=dev)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(
    ("task", "gold", "data", "told"),
    [
        ("convert", FUNCTION, {}, "already scores 100.*\n.*--input"),
        ("convert", FUNCTION, {"input": FUNCTION}, "already scores 100.*\n.*do not differ"),
        ("convert", FUNCTION, {"input": TRAIN}, "do not pair up"),
        ("convert", FUNCTION, {"input": CONTENT, "dev": FUNCTION}, "--dev-input"),
        ("convert", FUNCTION, {"input": CONTENT, "dev_input": CONTENT}, "no dev gold"),
        ("ud-enhance", "", {}, "training data has no sentences"),
        ("ud-enhance", TRAIN, {"dev": ""}, "dev data has no sentences"),
        ("ud-enhance", conllu("1 Rain\n2 fell") * 3, {}, "nothing that the metric elas counts"),
        ("ud-enhance", stripped(TRAIN), {}, "has nothing that the metric elas counts"),
        ("ud-enhanse", TRAIN, {}, "did you mean ud-enhance"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) and "\t" not in value else "",
)
def test_data_that_teaches_nothing_says_why(task, gold, data, told, preset):
    with pytest.raises(lg.LogicGraphError, match=told):
        lg.learn(lg.parse(gold), task, preset=preset, **{k: lg.parse(data[k]) for k in data})


def test_one_sentence_is_too_little():
    one = conllu("1 go go V _ _ 0 root 0:root\n2 home home N _ _ 1 obl 1:obl:to")
    with pytest.raises(lg.ModelError, match=r"from 1 sentence: .*\n.*too little data"):
        lg.learn(lg.parse(one), "ud-enhance")


def test_sentences_without_the_annotation_are_left_out(model):
    mixed = lg.parse(stripped(TEST) + TRAIN)
    with pytest.warns(lg.AnnotationWarning, match="30 sentences lack the annotation"):
        assert lg.learn(mixed, "ud-enhance").text == model.text


def test_scoring_against_gold_without_the_annotation_warns():
    with pytest.warns(lg.AnnotationWarning, match="nothing that the task's metrics count"):
        lg.evaluate(lg.parse(stripped(TEST)), lg.parse(TEST), "ud-enhance")


@pytest.mark.parametrize("action", ["split before X", "discard X"])
def test_a_task_leaves_the_sentences_as_they_are(action):
    task = f"{UNDO}{RELABEL}{METRIC}output {{ rule r: X[form=fox] => {action}. }}"
    with pytest.raises(lg.RuleError, match=r"4:15: a task cannot split or discard"):
        lg.learn(lg.parse(TRAIN), lg.parse_rules(task))


def numbered(text, first=0):
    sentences = enumerate(text.strip().split("\n\n"), first)
    return [
        f"# sent_id = n{number}\n" + re.sub(r"(?m)^# sent_id.*\n", "", sentence) + "\n\n"
        for number, sentence in sentences
    ]


def test_dev_sentences_that_are_training_sentences_are_counted():
    sentences = numbered(TRAIN)
    namesake = "# sent_id = n2\n1\tHush\thush\tINTJ\t_\t_\t0\troot\t0:root\t_\n\n"
    dev = lg.parse("".join([*sentences[:2], namesake, numbered(TRAIN, 9000)[3]]))
    with pytest.warns(lg.AnnotationWarning, match="has 2 of the 4 dev sentences"):
        lg.learn(lg.parse("".join(sentences)), "ud-enhance", dev=dev, preset="quick")


@pytest.mark.filterwarnings("ignore::logicgraph.JoinWarning")
def test_a_sample_given_as_the_input_may_be_swapped_with_the_gold():
    sentences = numbered(TRAIN)
    whole, sample = (lg.parse("".join(part)).shards for part in (sentences, sentences[:2]))
    with pytest.warns(lg.AnnotationWarning, match="swapped"):
        dataset(whole, sample, lg.load_task("revise").program, "training")
