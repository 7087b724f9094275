"""What the learner learns, seen from outside."""

import random
import re

import pytest

import logicgraph as lg
from tests.support.corpora import conllu, random_sentence
from tests.support.learning import (
    CONTENT,
    FUNCTION,
    TEST,
    TRAIN,
    applied,
    corpus,
    enhanced,
    f1,
    formalism,
    row,
    stripped,
)
from tests.support.paths import EXAMPLES


@pytest.fixture(scope="module")
def converter():
    return lg.learn(lg.parse(FUNCTION), "convert", input=lg.parse(CONTENT))


def test_labels_edges_and_nodes_are_changed_added_and_removed(model):
    for action in r"\.label = ", r"add \w -\[", r"add \w\[type=empty", "delete ":
        assert re.search(action, model.text)
    assert applied(model, stripped(TEST)) == TEST


def test_a_template_covers_a_word_never_seen(model):
    gold = corpus(enhanced, 12, prepositions=["под"])
    assert "obl:под" in gold
    assert applied(model, stripped(gold)) == gold


def test_answers_in_the_input_change_no_prediction(model):
    misleading = re.sub(r"(?m)\t[^\t]*\t_$", "\t2:wrong\tAnswer=obl:in", TEST)
    for text in TEST, misleading:
        assert re.sub(r"Answer=\S*", "_", applied(model, text)) == applied(model, stripped(TEST))


@pytest.mark.parametrize("place", ["0.1", "1.1", "2.1", "3.1"])
def test_a_node_is_added_in_its_place_and_removed_from_it(place, save):
    def sentence(rng, empty):
        mood = rng.choice(["Imp", "Ind"])
        rows = [
            f"1 go go V _ Mood={mood} 0 root",
            "2 far far A _ _ 1 advmod",
            "3 ! ! P _ _ 1 punct",
        ]
        if empty and mood == "Imp":
            rows.insert(int(place[0]), f"{place} you _ _ _ _ _ _ 1:nsubj")
        return conllu("\n".join(rows))

    task = save("t.lg", "learn [type=empty], [type=enhanced].\nmetric nodes(X) :- node(X).")
    bare, full = (corpus(sentence, 30, empty=empty) for empty in (False, True))
    for source, gold in (bare, full), (full, bare):
        assert applied(lg.learn(lg.parse(gold), task, input=lg.parse(source)), source) == gold


ODD = ['"', "{x}", "}{", "%", "\\", 'a\\"b', "é", "的", "*", "a.b", "X.lemma", "]->", "a\u2028b"]


def test_odd_strings_survive_into_rules(tmp_path):
    def sentences(side):
        for number, odd in list(enumerate(ODD)) * 6:
            label = f"{side}{number}{odd}" if side == "to" else odd
            yield f"1\t{odd}\t{odd}\tV\t_\t_\t0\troot\t_\t_\n"
            yield f"2\t{odd}\t_\t{label if side == 'to' else 'N'}\t_\t_\t1\t{label}\t_\t_\n\n"

    source, gold = ("".join(sentences(side)) for side in ("from", "to"))
    lg.learn(lg.parse(gold), "convert", input=lg.parse(source)).save(tmp_path / "m")
    loaded = lg.load_model(tmp_path / "m")
    assert applied(loaded, source) == gold
    assert all(map(str, loaded.inspect()))


def test_convert_turns_heads_round(converter):
    source, gold = (corpus(formalism, 20, 1, heads=heads) for heads in ("content", "function"))
    assert applied(converter, source) == gold


def test_convert_learns_tags_alone():
    gold = corpus(formalism, 60, heads="content", tag="PREP")
    assert applied(lg.learn(lg.parse(gold), "convert", input=lg.parse(CONTENT)), CONTENT) == gold


def test_convert_gives_trees_whatever_it_is_given(converter):
    rng = random.Random(0)
    text = stripped("".join(random_sentence(rng, most_words=8) for _ in range(60)))
    text = re.sub(r"\t[VN]\t", lambda _: rng.choice(["\tNOUN\t", "\tADP\t"]), text)
    text = re.sub(r"\t(obj|obj:x|conj)\t", lambda _: rng.choice(["\tobl\t", "\tcase\t"]), text)
    result = converter.apply(lg.parse(text))
    assert result.to_text() != text
    assert len(result.query("R[type=root] -[type=dep]-> X")) == 60
    reached = result.query("R[type=root] -[type=dep]->> X")
    assert len(reached) == len(result.query("X[]")) == len(result.query("E: _ -[type=dep]-> _"))


def test_a_slice_of_a_real_treebank(shared_data):
    def first_sentences(name, count):
        with (shared_data / "ud-ewt" / name).open(encoding="utf-8") as file:
            return lg.parse("\n\n".join(file.read(2_000_000).split("\n\n")[:count]) + "\n\n")

    assert (
        f1(
            lg.learn(first_sentences("train.conllu", 200), "ud-enhance"),
            first_sentences("dev.conllu", 200),
        )
        > 95
    )


def test_the_example_task_trains_its_rules_and_mines_none():
    model = lg.learn(lg.read(EXAMPLES / "train.conllu"), EXAMPLES / "sharing.lg")
    assert [rule.name for rule in model.inspect()] == ["share_subject", "share_object"]
    assert f1(model, lg.read(EXAMPLES / "dev.conllu"), EXAMPLES / "sharing.lg") > 70


def test_trained_and_mined_rules_in_one_task(save):
    task = save(
        "task.lg",
        'import "tasks/ud-enhance.lg".\n'
        "rule mine trained: H -[conj]-> V, H -[nsubj]-> S => add V -[nsubj, type=enhanced]-> S.",
    )
    model = lg.learn(lg.parse(TRAIN), task)
    assert applied(model, TEST) == TEST
    assert "mine" in model.edits(lg.parse(TEST))["rule"]


@pytest.mark.filterwarnings("ignore:the model was trained on input with dependency trees")
@pytest.mark.parametrize("heads", ["2 1 2", "0 0 0", "_ 0 _", "_ _ _", "1 3 2", "0 3 2"])
def test_convert_makes_a_tree_of_input_that_is_none(converter, heads):
    lines = [f"{n}\tw\tw\tNOUN\t_\t_\t{h}\tobl\t_\t_\n" for n, h in enumerate(heads.split(), 1)]
    result = converter.apply(lg.parse("".join(lines)))
    assert len(result.query("_[type=root] -[type=dep]-> D")) == 1
    assert len(result.query("_[type=root] -[type=dep]->> D")) == 3


def test_two_rules_do_not_both_add_the_one_missing_node():
    def sentence(number, gold):
        empty = f"1.1\t{'_ab'[number % 3]}\t_\t_\t_\t_\t_\t_\t_\t_\n"
        return "1\tw\tw\tX\t_\t_\t0\troot\t_\t_\n" + empty * gold + "\n"

    source, gold = (lg.parse("".join(sentence(n, side) for n in range(60))) for side in (0, 1))
    result = lg.learn(gold, "convert", input=source).apply(source)
    assert len(result.query("X[type=empty]")) == 60


def test_the_root_reaches_every_word_of_an_enhanced_graph(model, tmp_path):
    model.save(tmp_path / "model")
    cut = "rule cut: E: _ -[root, type=enhanced]-> _ => delete E."
    (tmp_path / "model" / "rules.lg").write_text(cut)
    result = lg.load_model(tmp_path / "model").apply(lg.parse(TEST))
    assert len(result.query("D[], _[type=root] -[type=enhanced]->> D")) == len(result.query("D[]"))


def test_a_pattern_gets_the_tests_that_spare_its_constraint_hopeless_occurrences():
    def sentence(rng):
        tag = rng.choice(["PRON", "NOUN", "PROPN", "NUM"])
        deps = "2:ref" if tag == "PRON" else None
        return conllu(f"{row(1, 'it', tag, 2, 'nsubj', deps)}\n{row(2, 'ran', 'VERB', 0, 'root')}")

    model = lg.learn(lg.parse(corpus(sentence, 2000)), "ud-enhance")
    assert "D[upos=PRON]" in model.text
    assert f1(model, lg.parse(corpus(sentence, 40, seed=1))) == 100


def test_a_pattern_of_any_length_copies_no_label_from_the_path():
    def sentence(rng):
        depth = rng.randint(3, 8)
        rows = [row(1, "owl", "NOUN", 2, "nsubj", f"2:nsubj|{depth + 2}:nsubj")]
        rows.append(row(2, "tries", "VERB", 0, "root"))
        rows += [row(n, "try", "VERB", n - 1, "xcomp") for n in range(3, depth + 2)]
        return conllu("\n".join([*rows, row(depth + 2, "fly", "VERB", depth + 1, "xcomp")]))

    model = lg.learn(lg.parse(corpus(sentence, 60)), "ud-enhance")
    assert "->> H" in model.text
    assert f1(model, lg.parse(corpus(sentence, 20, seed=1))) == 100
