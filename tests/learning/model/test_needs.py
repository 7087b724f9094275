"""A model says when its input is not like that which it was trained on."""

import re
import warnings
from dataclasses import replace

import pytest

import logicgraph as lg
from tests.support.learning import TEST, corpus, enhanced
from tests.support.models import GOLD
from tests.support.paths import EXAMPLES, TESTS

UNPARSED = re.sub(r"(?m)^(\d+\t(?:[^\t]*\t){5}).*$", r"\1_\t_\t_\t_", GOLD)
OTHER_LABELS = {"nsubj": "SBJ", "obj": "OBJ", "case": "PMOD", "root": "ROOT", "obl": "ADV"}


def told(model, sentences):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        len(model.apply(sentences))
    return [str(warning.message) for warning in caught]


@pytest.fixture(params=["new", "format-1", "format-2", "format-3"])
def any_model(request, model):
    return model if request.param == "new" else lg.load_model(TESTS / "models" / request.param)


def test_ordinary_input_is_no_cause_for_alarm(any_model):
    for text in TEST, GOLD, *(sentence + "\n\n" for sentence in TEST.split("\n\n")[:8]):
        assert told(any_model, lg.parse(text)) == []


def test_input_without_a_parse_is_told_once(any_model, save):
    files = [save(f"{n}.conllu", UNPARSED) for n in range(3)]
    [message] = [text for text in told(any_model, lg.read(files)) if "label set" not in text]
    assert "with dependency trees, and the corpus has none" in message


def test_another_label_set(any_model):
    text = re.sub(r"\t(nsubj|obj|case|root|obl)\t", lambda m: f"\t{OTHER_LABELS[m[1]]}\t", TEST)
    [message] = told(any_model, lg.parse(text))
    assert re.search("another label set.*dep label.*SBJ", message)


@pytest.mark.parametrize("is_old", [False, True])
def test_roles_need_predicates_and_rolesets(shared_data, save, is_old):
    sentences = (shared_data / "up-ewt/dev.conllu").read_text(encoding="utf-8").split("\n\n")
    parts = {"train.conllu": sentences[:80], "test.conllu": sentences[80:140]}
    train, test = (lg.read(save(name, "\n\n".join(s) + "\n\n")) for name, s in parts.items())
    model = lg.learn(train, "propbank")
    model = lg.Model(replace(model.stored, needs=None)) if is_old else model
    assert told(model, test) == []
    for action, lacking in ("delete P", "predicates"), ('P.roleset = "{P.lemma}.XX"', "roleset"):
        [message] = told(
            model, test.rewrite(save("r.lg", f"rule r: P[type=predicate] => {action}."))
        )
        assert lacking in message


@pytest.mark.parametrize(
    ("old", "new", "lacking"),
    [("obl", "nmod", "dep label is obl"), ("NOUN", "VERB", "word upos is NOUN")],
)
def test_one_frequent_value_is_missing(old, new, lacking):
    model = lg.learn(lg.parse(corpus(enhanced, 200)), "ud-enhance", preset="quick")
    text = corpus(enhanced, 200, seed=5)
    assert told(model, lg.parse(text)) == []
    other = text.replace(f"\t{old}\t", f"\t{new}\t")
    [message] = told(model, lg.parse(other))
    assert lacking in message
    assert told(model, lg.parse("\n\n".join(other.split("\n\n")[:5]) + "\n\n")) == []


def as_old(model):
    return lg.Model(replace(model.stored, needs=None))


def test_an_old_model_misses_lemmas(model):
    bare = lg.parse(TEST).rewrite(lg.parse_rules("rule r: X[] => unset X.lemma."))
    [message] = told(as_old(model), bare)
    assert "has a lemma" in message


def test_an_old_converter_misses_frequent_labels_of_its_input_only(shared_data):
    def first(count, name):
        text = (shared_data / "sud-fr-gsd" / name).read_text(encoding="utf-8")
        return lg.parse("\n\n".join(text.split("\n\n")[:count]))

    gold, source = first(40, "train.sud.conllu"), first(40, "train.ud.conllu")
    model = as_old(lg.learn(gold, "convert", input=source, preset="quick"))
    test = first(400, "test.ud.conllu")
    assert told(model, test) == []
    rule = lg.parse_rules("rule r: E: _ -[det|nmod|obj|nsubj]-> _ => E.label = amod.")
    [message] = told(model, test.rewrite(rule))
    assert re.search("no dep label is (det|nmod|obj|nsubj)", message)


def test_an_old_model_notices_other_phrase_labels():
    examples = TESTS.parent / "examples"
    model = as_old(lg.learn(examples / "train.mrg", "ptb-restore", preset="quick"))
    trees = lg.read(examples / "train.mrg")
    assert told(model, trees) == []
    other = trees.rewrite(lg.parse_rules("rule r: X[type=phrase] => X.label = lower(X.label)."))
    [message] = told(model, other)
    assert "phrase label values were not seen" in message


def test_an_old_labeller_does_not_take_the_lemmas_of_predicates_for_those_of_words():
    train = lg.read(EXAMPLES / "roles" / "train.gold_conll")
    model = lg.Model(replace(lg.learn(train, "srl-standard").stored, needs=None))
    assert told(model, train) == []
