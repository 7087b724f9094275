"""Relations between entities: the task, its metrics, and stand-off folders in and out."""

import json
import re
import shutil

import pytest

import logicgraph as lg
from logicgraph.learning.model.migration import REWORDED
from logicgraph.learning.model.stored import digest
from tests.support.paths import ROOT

BIO = ROOT / "examples" / "bio"


def annotations(folder):
    return {file.name: file.read_text() for file in sorted(folder.glob("*.a[n12]*"))}


def edited(folder, copy, pattern, new=""):
    shutil.copytree(folder, copy)
    for name, text in annotations(copy).items():
        (copy / name).write_text(re.sub(pattern, new, text, flags=re.MULTILINE))
    return copy


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for task in "relations", "pol":
        lg.learn(BIO / "train", task).save(folder / task)
    return folder


@pytest.mark.parametrize(("task", "least"), [("relations", 70), ("pol", 70)])
def test_from_folder_to_folder(run, models, tmp_path, task, least):
    out = tmp_path / "out"
    assert run("apply", models / task, BIO / "dev", "-o", out) == (0, "", "")
    assert {file.name for file in out.iterdir()} == {file.name for file in (BIO / "dev").iterdir()}
    assert (out / "membranes.ptb").read_bytes() == (BIO / "dev" / "membranes.ptb").read_bytes()
    assert (
        json.loads(run("eval", BIO / "dev", out, "--task", task, "--json").out)[task]["f1"] > least
    )


@pytest.mark.parametrize(("task", "answers"), [("relations", "R*"), ("pol", "RE*")])
def test_no_answer_and_no_equivalence_reaches_a_prediction(models, tmp_path, task, answers):
    bare = edited(BIO / "train", tmp_path / "bare", rf"^[{answers}].*\n")
    misleading = edited(bare, tmp_path / "wrong", r"\Z", "*\tEquiv T1 T2 T3 T4\nR7\tPO A:T2 B:T1\n")
    outputs = []
    for number, folder in enumerate([BIO / "train", bare, misleading]):
        lg.load_model(models / task).apply(folder).write(tmp_path / str(number))
        outputs.append(
            {n: set(t.splitlines()) for n, t in annotations(tmp_path / str(number)).items()}
        )
    assert outputs[0] == outputs[1] == outputs[2]
    assert "Equiv" not in str(outputs[0])


def test_the_names_of_types_and_roles_are_learned(tmp_path):
    renamed = edited(BIO / "train", tmp_path / "in", r"PO Arg1(\S+) Arg2", r"From Part\1 Host")
    lg.learn(renamed, "relations").apply(BIO / "dev").write(tmp_path / "out")
    assert "\tFrom Part:T1 Host:T3\n" in annotations(tmp_path / "out")["membranes.ann"]


def test_a_pair_is_right_up_to_equivalence(tmp_path):
    system = edited(BIO / "train", tmp_path / "system", r"^\*.*\n")
    file = system / "enzymes.ann"
    file.write_text(file.read_text().replace("PL Arg1:T1 Arg2:T3", "PL Arg1:T2 Arg2:T3"))
    scores = lg.evaluate(BIO / "train", system, "relations")
    assert scores["relations"].f1 == scores["within_sentences"].precision == 100
    assert scores["within_sentences"].gold == scores["within_sentences"].correct + 1


def test_relations_across_sentences_are_counted(run, models, tmp_path):
    run("apply", models / "relations", BIO / "train", "-o", tmp_path / "out")
    result = run("eval", BIO / "train", tmp_path / "out", "--task", "relations", "--json")
    assert result.err == "out_of_reach: the gold has 1, and the system none\n"
    assert json.loads(result.out)["relations"]["recall"] < 100


def test_a_triple_is_in_reach_through_an_equivalent(save):
    save("in/a.txt", "LamB. It coli wall")
    save("in/a.ptb", "(S (W LamB) (W .)) (S (W It) (W coli) (W wall))")
    lines = "T1\tProtein 0 4\nT2\tProtein 6 8\nT3\tOrganism 9 13\nT4\tLocation 14 18\n"
    for equivalence, beyond in ("", 1), ("*\tEquiv T1 T2", 0):
        gold = save("in/a.ann", f"{lines}E1\tPOL:T1 Organism:T3 Location:T4\n{equivalence}")
        assert lg.evaluate(gold, gold, "pol")["out_of_reach"].gold == beyond


@pytest.mark.parametrize("as_input", [False, True])
@pytest.mark.parametrize("command", ["apply", "cross-validate"])
def test_predictions_never_replace_the_annotations(run, models, tmp_path, command, as_input):
    copied = shutil.copytree(BIO / "train", tmp_path / "own")
    given = [BIO / "train", "--input", copied] if as_input else [copied]
    given = [models / "pol", *given] if command == "apply" else [*given, "--task", "pol"]
    status, _, message = run(command, *given, "-o", copied)
    assert (status, annotations(copied)) == (1, annotations(BIO / "train"))
    assert "would replace the corpus" in message


def test_predictions_within_the_corpus_get_a_warning(run, models, tmp_path):
    copied = shutil.copytree(BIO / "dev", tmp_path / "own")
    status, _, message = run("apply", models / "relations", copied, "-o", copied / "found")
    assert status == 0
    assert "will be read as part of that corpus" in message


def test_documents_without_entities_or_words_pass_through(models, save, tmp_path):
    for name, text in {
        "a.txt": "",
        "a.ann": "",
        "b.txt": "Hi",
        "b.a1": "",
        "b.ptb": "(X (Y Hi))",
    }.items():
        save(f"in/{name}", text)
    for task in "relations", "pol":
        lg.load_model(models / task).apply(tmp_path / "in").write(tmp_path / task)
        assert set(annotations(tmp_path / task).values()) == {""}


def test_fusion_goes_by_the_sum_of_confidences(models, tmp_path):
    model = lg.load_model(models / "pol")
    model.apply(BIO / "train").write(tmp_path / "out")
    events = sum(text.count("\tPOL:") for text in annotations(tmp_path / "out").values())
    shutil.copytree(models / "pol", tmp_path / "marking")
    with (tmp_path / "marking" / "rules.lg").open("a") as rules:
        rules.write("""rule mark:
            V[type=event] -[type=trigger]-> P,
            V -[Organism, type=argument]-> O, R: P -[type=relation]-> O,
            V -[Location, type=argument]-> L, S: P -[type=relation]-> L
         => V.ann.Sum = R.confidence + S.confidence, V.ann.Weakest = S.confidence.""")
    marked = lg.load_model(tmp_path / "marking").apply(BIO / "train")
    assert len(marked.query("V[type=event], V.ann.Sum > 1")) == events
    assert len(marked.query("V[type=event], V.ann.Weakest <= 0.5"))


@pytest.mark.parametrize("classifier", ["part=whole", "part=path", "linear=1"])
def test_the_tree_kernels_take_entities(classifier):
    task = lg.parse_rules(
        f'import "tasks/relations.lg". classifier relate: tree[{classifier}, cost=10].'
    )
    output = lg.learn(BIO / "train", task).apply(BIO / "dev")
    assert lg.evaluate(BIO / "dev", output, task)["relations"].f1 > 70


def test_the_baseline_of_all_pairs_misses_nothing_within_sentences():
    output = lg.learn(BIO / "train", "relations-pairs").apply(BIO / "dev")
    score = lg.evaluate(BIO / "dev", output, "relations")["within_sentences"]
    assert (score.recall, score.system) == (100, 11)


def test_genia_pairs_each_site_with_its_theme(save):
    text = "Ras binds the tail of Raf"
    lines = "T1\tProtein 0 3\nT2\tProtein 22 25\nT3\tBinding 4 9\nT4\tEntity 14 18\n"
    for name, event in ("gold", "Theme:T1 Theme2:T2 Site2:T4"), ("system", "Theme:T2 Site:T4"):
        save(f"{name}/a.txt", text)
        save(f"{name}/a.ptb", f"(S {' '.join(f'(W {word})' for word in text.split())})")
        folder = save(f"{name}/a.ann", f"{lines}E1\tBinding:T3 {event}\n").parent
    score = lg.evaluate(folder.with_name("gold"), folder, "genia")["events"]
    assert (score.correct, score.system, score.gold) == (1, 1, 1)


def test_bacteria_from_train_to_dev(shared_data):
    train, dev = (lg.read(shared_data / "bionlp-bb-2013" / split) for split in ("train", "dev"))
    table = lg.score_table(dev, lg.learn(train, "relations").apply(dev), "relations", by_label=True)
    assert table.filter(metric="relations", label="Localization")["f1"].item() >= 45


def test_an_older_model_keeps_its_meaning_of_the_first_entity(models, tmp_path, save):
    ((old, _),) = REWORDED.items()
    model = shutil.copytree(models / "relations", tmp_path / "old")
    (copy,) = (file for file in model.glob("task*.lg") if "\ntopic(A) :-" in file.read_text())
    copy.write_text(re.sub(r"(?s)\ntopic\(A\) :-.*?\}\.", f"\n{old}", copy.read_text()))
    manifest = json.loads((model / "manifest.json").read_text())
    manifest["sha256"][copy.name] = digest(copy.read_bytes())
    (model / "manifest.json").write_text(json.dumps(manifest | {"format": 3}))
    again = tmp_path / "again"
    lg.load_model(model).save(again)
    save("a.txt", "red mud")
    save("a.ptb", "( (X red) (X mud) )")
    nested = lg.read(save("a.ann", "T1\tSoil 4 7\tmud\nT2\tSoil 0 7\tred mud\n"))
    for rules in again / copy.name, ROOT / "rules/relations/context.lg":
        assert [match["A"].form for match in nested.query("topic(A)", rules)] == ["red mud"]
