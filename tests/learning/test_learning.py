"""What the learner learns, seen from outside."""

import random
import re
from itertools import pairwise

import numpy as np
import pytest

import logicgraph as lg
from logicgraph.graph.symbols import Symbols
from logicgraph.learning.encoding.blocks import FeatureBlock, hashed
from logicgraph.learning.mining.patterns import Sketch
from logicgraph.learning.settings import PRESETS
from tests.support.corpora import conllu, random_sentence
from tests.support.learning import applied, corpus, enhanced, f1, formalism, row, stripped
from tests.support.paths import EXAMPLES

TRAIN, TEST = corpus(enhanced, 100), corpus(enhanced, 30, seed=1)
CONTENT, FUNCTION = (corpus(formalism, 60, heads=heads) for heads in ("content", "function"))


@pytest.fixture(scope="module")
def model():
    return lg.learn(lg.parse(TRAIN), "ud-enhance")


@pytest.fixture(scope="module")
def converter():
    return lg.learn(lg.parse(FUNCTION), "convert", input=lg.parse(CONTENT))


def rounds_of(gold, task="ud-enhance", **options):
    rounds = []
    return rounds, lg.learn(gold, task, on_round=rounds.append, **options)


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


def test_misc_is_no_feature():
    def sentence(rng):
        label = rng.choice(["obj", "obj", "iobj"])
        return conllu(f"1 a a V _ _ 0 root 0:root\n2 b b N _ _ 1 obj 1:{label} Is={label}")

    with pytest.raises(lg.ModelError, match="nothing was learned"):
        lg.learn(lg.parse(corpus(sentence, 90)), "ud-enhance")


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


def test_the_quick_preset_takes_one_round():
    rounds = []
    lg.learn(lg.parse(TRAIN), "ud-enhance", preset="quick", on_round=rounds.append)
    assert [some.number for some in rounds] == [0, 1]


@pytest.mark.parametrize("preset", ["default", "thesis"])
def test_the_loop_stops_at_the_first_round_that_gains_too_little(preset):
    rounds, model = rounds_of(lg.parse(TRAIN), preset=preset)
    *earlier, last = (b.scores["elas"].f1 - a.scores["elas"].f1 for a, b in pairwise(rounds))
    assert last < PRESETS[preset].least_gain <= min(earlier)
    assert model.text.count("% Round") == sum(round.kept for round in rounds[1:])


def test_the_thesis_preset_has_no_templates_and_no_shared_scorers():
    model = lg.learn(lg.parse(corpus(enhanced, 200)), "ud-enhance", preset="thesis")
    assert '"obl:in"' in model.text
    assert not re.search(r'"[^"\n]*\{|trained by', model.text)
    assert f1(model, lg.parse(TEST)) > 90


def test_rounds_are_judged_on_the_dev_data():
    dev = lg.parse(TEST)
    rounds, model = rounds_of(lg.parse(TRAIN), dev=dev)
    last = [round for round in rounds if round.kept][-1]
    assert last.scores == lg.evaluate(dev, model.apply(dev), "ud-enhance")


def test_dev_data_has_an_input_of_its_own():
    source, gold = (corpus(formalism, 9, 1, heads=heads) for heads in ("content", "function"))
    data = {"input": CONTENT, "dev": gold, "dev_input": source}
    rounds, _ = rounds_of(lg.parse(FUNCTION), "convert", **{k: lg.parse(data[k]) for k in data})
    assert rounds[0].scores == lg.evaluate(lg.parse(gold), lg.parse(source), "convert")
    assert next(iter(rounds[1].scores.values())).f1 == 100


def test_applying_a_converter_repeats_what_learning_measured():
    rng = random.Random(0)
    noisy = re.sub(r"\tobl\t", lambda _: rng.choice(["\tobl\t"] * 3 + ["\tnsubj\t"]), CONTENT)
    source, gold = lg.parse(noisy), lg.parse(FUNCTION)
    rounds, model = rounds_of(gold, "convert", input=source, dev=gold, dev_input=source)
    last = [round for round in rounds if round.kept][-1]
    assert last.scores == lg.evaluate(gold, model.apply(source), "convert")


def test_a_slice_of_a_real_treebank(shared_data):
    def some(name, count):
        with (shared_data / "ud-ewt" / name).open(encoding="utf-8") as file:
            return lg.parse("\n\n".join(file.read(2_000_000).split("\n\n")[:count]) + "\n\n")

    assert f1(lg.learn(some("train.conllu", 200), "ud-enhance"), some("dev.conllu", 200)) > 95


# Tasks of the user's own

RELABEL = 'rule mark trained: E: H -[obl]-> D => E.label = "obl:x".\n'
UNDO = 'input { rule undo: E: _ -[obl:x]-> _ => E.label = "obl". }\n'
METRIC = "metric marked(D) :- _ -[obl:x]-> D.\n"


def marked(rng, depends_on):
    """The label depends on what only a declared feature shows: the letters of the forms."""
    head, word = ("".join(rng.choices("ab") + rng.choices("cdefghij", k=6)) for _ in range(2))
    is_marked = word[0] == (head[0] if depends_on == "both" else "a")
    return conllu(f"1 {head} _ V _ _ 0 root\n2 {word} _ N _ _ 1 {'obl:x' if is_marked else 'obl'}")


@pytest.mark.parametrize(
    ("depends_on", "feature", "shown"),
    [
        ("one", "initial(X, V) :- X[], V = capture(X.form, /^./)", "initial(D, a)"),
        ("one", "with_a(X) :- X[form=/^a/]", "with_a(D)"),
        (
            "both",
            "alike(X, Y) :- X -> Y, capture(X.form, /^./) = capture(Y.form, /^./)",
            "alike(H, D)",
        ),
    ],
)
def test_a_declared_feature_decides(save, depends_on, feature, shown):
    train, test = (lg.parse(corpus(marked, 90, seed, depends_on=depends_on)) for seed in (0, 1))
    blind = save("blind.lg", UNDO + RELABEL + METRIC)
    assert f1(lg.learn(train, blind), test, blind) < 80
    model = lg.learn(train, save("task.lg", f"{UNDO}{RELABEL}{METRIC}feature {feature}."))
    assert f1(model, test, blind) == 100
    assert shown in dict(model.inspect()[0].features_for)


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
        ("convert", FUNCTION, {"input": FUNCTION}, "already scores 100"),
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


@pytest.mark.parametrize("heads", ["2 1 2", "0 0 0", "_ 0 _", "_ _ _", "1 3 2", "0 3 2"])
def test_convert_makes_a_tree_of_input_that_is_none(converter, heads):
    lines = [f"{n}\tw\tw\tNOUN\t_\t_\t{h}\tobl\t_\t_\n" for n, h in enumerate(heads.split(), 1)]
    result = converter.apply(lg.parse("".join(lines)))
    assert len(result.query("_[type=root] -[type=dep]-> D")) == 1
    assert len(result.query("_[type=root] -[type=dep]->> D")) == 3


def test_sentences_without_the_annotation_are_left_out(model):
    mixed = lg.parse(stripped(TEST) + TRAIN)
    with pytest.warns(lg.AnnotationWarning, match="30 sentences lack the annotation"):
        assert lg.learn(mixed, "ud-enhance").text == model.text


def test_scoring_against_gold_without_the_annotation_warns():
    with pytest.warns(lg.AnnotationWarning, match="nothing that the task's metrics count"):
        lg.evaluate(lg.parse(stripped(TEST)), lg.parse(TEST), "ud-enhance")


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


@pytest.mark.parametrize("seed", range(5))
def test_a_name_has_the_hash_of_its_parts(seed):
    rng, symbols = random.Random(seed), Symbols()
    texts = ["".join(rng.choices("ab =é\0ж", k=rng.randrange(4))) for _ in range(60)]
    first, second = np.split(symbols.add_all(texts), 2)
    sheet = FeatureBlock(symbols, 30)
    sheet.add(np.arange(30), "x=", first, second)
    names = [f"x={one}{other}" for one, other in zip(texts[:30], texts[30:], strict=True)]
    assert sheet.keys[sheet.matrix.indices].tolist() == hashed(names)[0].tolist()
    assert sheet.spelled(hashed(names)[0]) == names
    assert len(sheet.keys) == len(set(names)) + 1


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
    loose = Sketch(("A ->> H", "A -[nsubj]-> D"), (), "")
    values = ["nsubj", '"{D.lemma}"', '"{E4.label}"', '"{lower(A.form)}"']
    assert list(filter(loose.can_read, values)) == values[:2]
