"""The labellers of semantic roles, their measures, and parses that are given with --input."""

import random
import re
from collections import Counter
from functools import cache

import pytest

import logicgraph as lg
from logicgraph.compare.grafting import grafts
from logicgraph.errors import JoinWarning, ModelError
from tests.support.paths import ROOT

EXAMPLES = ROOT / "examples" / "roles"
TRAIN, DEV = (EXAMPLES / f"{name}.gold_conll" for name in ("train", "dev"))
TRAIN_PARSES, DEV_PARSES = (EXAMPLES / f"{name}.conllu" for name in ("train", "dev"))
TRAIN_FRAMES, DEV_FRAMES = (EXAMPLES / "frames" / f"{name}.xml" for name in ("train", "dev"))
SETTINGS = {
    "standard": ("srl-standard", TRAIN, DEV, False),
    "trees": ("propbank", TRAIN, DEV, False),
    "parses": ("propbank", TRAIN, DEV, True),
    "frames": ("framenet", TRAIN_FRAMES, DEV_FRAMES, True),
}


@cache
def shipped(task):
    return lg.parse_rules(f'import "tasks/{task}.lg".')


def f1(gold, system, task="propbank"):
    return lg.evaluate(gold, system, shipped(task))["arguments"].f1


@pytest.fixture(scope="module")
def models():
    return {
        name: lg.learn(train, shipped(task), input=TRAIN_PARSES if parsed else None)
        for name, (task, train, _, parsed) in SETTINGS.items()
    }


def without_roles(text):
    text = re.sub(r'(?s)(name="FE">).*?(</layer>)', r"\1\2", text)
    return re.sub(r"\t(\([AR]\S*|\*\))(?=\t[(*]|\n)", "\t*", text)


@pytest.mark.parametrize("name", SETTINGS)
def test_a_saved_model_labels_the_same_without_the_gold_roles(models, save, tmp_path, name):
    task, _, dev, parsed = SETTINGS[name]
    parses = DEV_PARSES if parsed else None
    bare = lg.read(save(dev.name, without_roles(dev.read_text())))
    assert f1(dev, bare, task) == 0
    models[name].save(tmp_path / "model")
    result = models[name].apply(dev, input=parses)
    blind = lg.load_model(tmp_path / "model").apply(bare, input=parses)
    assert blind.to_text() == result.to_text()
    assert f1(dev, save("out" + dev.suffix, blind.to_text()), task) > 85


@pytest.mark.parametrize(
    "name", [n for n, (*_, dev, _) in SETTINGS.items() if dev.suffix != ".xml"]
)
def test_a_predicates_further_words_are_answers_too(models, name):
    _, _, dev, parsed = SETTINGS[name]
    further = "P -[type=target]-> V, W[type=word], { V < W } or { not W << _[type=word] }"
    rule = f"rule r: {further} => add P -[type=cotarget]-> W."
    bare = lg.read(dev).rewrite(lg.parse_rules('import "roles/basics.lg". run clear_roles.'))
    marked, parses = bare.rewrite(lg.parse_rules(rule)), DEV_PARSES if parsed else None
    assert marked.to_text() != bare.to_text()
    roles = "E: P -[type=role]-> A"
    with_them, without = (models[name].apply(c, input=parses).query(roles) for c in (marked, bare))
    assert with_them.group_by("E.label", "E.start", "E.end").equals(
        without.group_by("E.label", "E.start", "E.end")
    )
    labelled = models[name].apply(marked, input=parses)
    # They come back, but for those that a role has taken.
    spans = lg.parse_rules('import "roles/basics.lg".')
    in_role = "E: P -[type=role]-> _, span(E, Start, End), Start <= start(W), start(W) < End"
    free = labelled.query(f"{further}, not {{ {in_role} }}", spans)
    kept = labelled.query(further) if parsed else free  # the corpus itself never lost them
    assert 0 < len(labelled.query("P -[type=cotarget]-> W")) == len(kept)


def test_the_commands_fit_together(models, run, tmp_path):
    model, out = tmp_path / "model", tmp_path / "out"
    models["frames"].save(model)
    assert run("apply", model, DEV_FRAMES, "--input", DEV_PARSES, "-o", out).status == 0
    assert "Building Agent" in run("eval", DEV_FRAMES, out, "--task", "framenet", "--by-label").out
    assert "rule classify" in run("inspect", model).out


def test_roles_on_dependencies_are_learned_from_their_own_file(tmp_path):
    (graft,) = grafts(lg.read(TRAIN).shards, lg.read(TRAIN_PARSES).shards)
    lg.Corpus([graft.parsed()]).write(tmp_path / "up.conllu", "up")
    gold = lg.read(tmp_path / "up.conllu")
    result = lg.learn(gold, shipped("propbank")).apply(gold)
    assert f1(gold, lg.parse(result.to_text(), "up")) > 95


def test_pointers_are_labelled_and_written(models, tmp_path):
    lg.read(DEV).write(tmp_path / "gold", "propbank")
    models["trees"].apply(tmp_path / "gold").write(tmp_path / "out")
    assert f1(tmp_path / "gold", tmp_path / "out") > 85


def test_trees_are_an_input_too(models, tmp_path):
    lg.read(DEV).write(tmp_path / "trees.mrg")
    given = models["trees"].apply(DEV, input=tmp_path / "trees.mrg")
    assert given.to_text() == models["trees"].apply(DEV).to_text()


def test_a_lexicon_gives_word_classes(save):
    save("classes.tsv", "baker\tperson\nmiller\tperson\nflour\tfood\nclerk\tperson\n")
    task = """
        import "tasks/framenet.lg".
        lexicon class(Word, Class) from "classes.tsv".
        input { rule classes: X[], class(X.word, Class) => X.word_class = Class. }
    """
    model = lg.learn(TRAIN_FRAMES, save("task.lg", task), input=TRAIN_PARSES)
    assert "word_class=person" in str(model.stored.scorers["classify"].vocabulary.names)
    assert "class" not in model.apply(DEV_FRAMES, input=DEV_PARSES).to_text()


def test_a_frame_gets_only_elements_that_it_may_have(models):
    swapped = edited(DEV_FRAMES, 'rule r: P[type=predicate] => P.frame = "Commerce_buy".')
    result = models["frames"].apply(swapped, input=DEV_PARSES)
    labels = set(re.findall(r'[0-9]" name="(\w+)"/>', result.to_text()))
    assert {"Buyer", "Goods"} <= labels <= {"Target", "Buyer", "Goods", "Seller", "Time", "Place"}


@pytest.mark.parametrize(("name", "is_joint"), [("standard", False), ("trees", True)])
def test_joint_constraints_give_no_core_role_twice(models, name, is_joint):
    words = "(TOP(S(NP*) NNP Ines|(NP*) NNP Omar|(VP* VBD sent|(NP*) NN rope|(NP*)))) NN tea"
    lines = [
        f"d 0 {n} {form} {tag} {bit} " + ("send send.01" if form == "sent" else "- -")
        for n, (bit, tag, form) in enumerate(map(str.split, words.split("|")))
    ]
    result = models[name].apply(lg.parse("\n".join(lines), "columns"))
    labels = Counter(re.findall(r"\((ARG\d)", result.to_text()))
    assert labels
    assert (max(labels.values()) == 1) == is_joint


# Joining parses


def parses(save, change):
    return save(
        "parses.conllu", "\n\n".join(change(TRAIN_PARSES.read_text().strip().split("\n\n")))
    )


def test_parses_are_found_by_their_text(models, save):
    given = parses(save, lambda all: [*all[:0:-1], DEV_PARSES.read_text().split("\n\n")[0]])
    with pytest.warns(JoinWarning) as warned:
        result = models["parses"].apply(TRAIN, input=given)
    assert re.search(r"no parse .*: 1, .*train.gold_conll:1:", str(warned[0].message))
    assert re.search(r"belong to no sentence: 1, .*dev-0", str(warned[1].message))
    whole = models["parses"].apply(TRAIN, input=TRAIN_PARSES)
    (first, rest), (_, others) = (corpus.to_text().split("\n\n", 1) for corpus in (result, whole))
    assert "ARG" not in first
    assert rest == others


def test_a_corpus_without_syntax_is_refused(models, tmp_path):
    with pytest.raises(ModelError, match=r"dev.xml:3 have no syntax .* --input"):
        models["frames"].apply(DEV_FRAMES).write(tmp_path / "out.xml")
    assert not list(tmp_path.iterdir())


def test_a_parse_may_split_words_otherwise(models, save):
    text = DEV.read_text().replace("\tThe\t", "\tThemill\t", 1).replace("\tmiller\t", "\ter\t", 1)
    with pytest.warns(JoinWarning, match="words differ .*: 1, .*dev.conllu:1"):
        result = models["parses"].apply(save("dev.gold_conll", text), input=DEV_PARSES)
    assert result.to_text().split("\n\n")[0] == text.split("\n\n")[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda all: [all[0], "1\tNo\t_\t_\t_\t_\t0\troot\t_\t_", *all[2:]],
            r"(?s)parses.conllu:11: this parse does not match its sentence.*gold_conll:10",
        ),
        (lambda all: all[:12], "12 of 24 sentences have no parse"),
        (lambda all: [], "no parses"),
    ],
)
def test_wrong_parses_are_reported(models, save, change, message):
    with pytest.raises(lg.CorpusError, match=message):
        models["parses"].apply(TRAIN, input=parses(save, change))


# Measures


def random_column(rng, length, verb):
    bits, start = ["*"] * length, 0
    bits[verb] = "(V*)"
    while start < length:
        end = min(start + rng.choice([1, 1, 2]), length if start > verb else verb)
        if start < end and rng.random() < 0.8:
            label = rng.choice(["A0", "A1", "A1", "C-A1", "C-A1", "R-A1", "C-V"])
            bits[start] = f"({label}*"
            bits[end - 1] += ")"
        start = max(end, start + 1)
    return bits


def arguments_of(column):
    """The arguments as srl-eval reads them: a label and its pieces."""
    found, latest = [], {}
    for number, bit in enumerate(column):
        if bit.startswith("("):
            label, start = bit[1:].split("*")[0], number
        if bit.endswith(")"):
            plain = label.removeprefix("C-")
            if plain == label or plain not in latest:
                latest[plain] = []
                found.append((plain, latest[plain]))
            latest[plain].append((start, number))
    return {(label, tuple(pieces)) for label, pieces in found if label != "V"}


@pytest.mark.parametrize("seed", range(2))
def test_arguments_are_counted_as_by_srl_eval(seed):
    rng, texts, counts = random.Random(seed), ["", ""], Counter()
    for _ in range(300):
        length = rng.randint(2, 6)
        verbs = sorted(rng.sample(range(length), 2))
        sides = [[random_column(rng, length, verb) for verb in verbs] for _ in texts]
        for gold, system in zip(*(map(arguments_of, side) for side in sides), strict=True):
            for name, arguments in ("correct", gold & system), ("system", system), ("gold", gold):
                counts.update((name, label) for label, _ in arguments)
        for number, side in enumerate(sides):
            for word, bits in enumerate(zip(*side, strict=True)):
                sense = "go go.01" if word in verbs else "- -"
                texts[number] += f"d 0 {word} w X * {sense} {' '.join(bits)}\n"
            texts[number] += "\n"
    table = lg.score_table(
        *(lg.parse(t, "columns") for t in texts), shipped("propbank"), by_label=True
    )
    rows = table.filter(metric="arguments").drop_nulls("label").rows(named=True)
    assert counts == {(n, r["label"]): r[n] for r in rows for n in ("correct", "system", "gold")}


def edited(path, rules):
    return lg.read(path).rewrite(lg.parse_rules(rules))


def errors(path, rules, task):
    scores = lg.evaluate(path, edited(path, rules), shipped(task))
    return {name: score.gold - score.correct for name, score in scores.items()}


def test_identification_ignores_labels_and_heads_ignore_spans():
    relabel = "rule r: E: _ -[ARGM-LOC, type=role]-> _ => E.label = x."
    assert errors(DEV, relabel, "propbank") == {"arguments": 1, "identification": 0, "heads": 1}
    shorten = "rule r: E: _ -[ARGM-LOC, type=role]-> A => E.end = end(A) - 1."
    assert errors(DEV, shorten, "propbank") == {"arguments": 1, "identification": 1, "heads": 0}


@pytest.mark.parametrize(
    ("start", "end", "expected"), [(7, 9, (1, 0, 1)), (6, 8, (1, 0, 2)), (0, 1, (1, 1, 3))]
)
def test_framenet_measures(start, end, expected):
    rule = f"rule r: E: _ -[Place, type=role]-> _ => E.start = {start}, E.end = {end}."
    assert tuple(errors(DEV_FRAMES, rule, "framenet").values()) == expected


def test_unannotated_frames_are_not_scored():
    rule = 'rule r: P[type=predicate, frame!=Sending] => P.status = "UNANN".'
    gold = edited(DEV_FRAMES, rule)
    assert lg.evaluate(gold, gold, shipped("framenet"))["arguments"].gold == 3


def test_spans_are_recovered_as_in_the_thesis():
    words = "1 Time 2 x ARG0|2 put 0 put.01 V|3 an 4 x _|4 end 2 x ARG1|5 to 4 x ARG2|6 it 5 x _"
    lines = [
        "\t".join([n, form, *"____", head, "dep", *"__", sense.replace("x", "_"), role])
        for n, form, head, sense, role in map(str.split, words.split("|"))
    ]
    rules = 'import "roles/spans.lg". run mark_roles. run recover_spans. run unmark_roles.'
    corpus = lg.parse("\n".join(lines), "up").rewrite(lg.parse_rules(rules))
    for label, start, end in ("ARG0", 0, 1), ("ARG1", 2, 4), ("ARG2", 4, 6):
        assert len(corpus.query(f"P -[{label}, type=role, start={start}, end={end}]-> _")) == 1
