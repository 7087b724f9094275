"""The layers that a task is about, and that the gold's roles reach no other task's classifier."""

import json
import re
from hashlib import sha256

import pytest

import logicgraph as lg
from logicgraph.errors import AnnotationWarning
from logicgraph.learning.layers import check_syntax, in_view, layers_of, takes_roles
from logicgraph.learning.task import load_task, shipped_tasks
from logicgraph.report import Report
from tests.support.learning import NOUNS, VERBS, corpus

ALL, PREDICATES = {"predicate", "target", "role"}, {"predicate", "target"}
SUBJECTS = """
    input { rule blur: E: _ -[nsubj|obj]-> _ => E.label = "arg". }
    rule subject trained: E: H -[arg]-> D => E.label = "nsubj".
"""
METRIC = "metric subjects(D) :- _ -[nsubj]-> D."
NAMESAKES = [
    METRIC,
    "metric subjects(Target, Role) :- Role -[nsubj]-> Target.",
    "target(D) :- _ -[nsubj]-> D. metric subjects(D) :- target(D).",
    "role(D) :- _ -[nsubj]-> D. predicate(D) :- role(D). metric subjects(D) :- predicate(D).",
    "metric subjects(D) :- _ -[nsubj]-> D[!target, !role].",
    "metric subjects(D) :- _ -[nsubj|role|target]-> D, D.form != predicate.",
    "metric target(D) :- _ -[nsubj]-> D[type!=predicate].",
]


def clause(rng):
    """In the format of Universal Propositions. Only the role tells a subject from an object."""
    noun, verb = rng.choice(NOUNS), rng.choice(VERBS)
    label, role = rng.choice([("nsubj", "ARG0"), ("obj", "ARG1")])
    rows = [
        f"1 {noun} {noun} NOUN _ _ 2 {label} _ _ _ {role}",
        f"2 {verb} {verb} VERB _ _ 0 root _ _ {verb}.01 V",
    ]
    return "\n".join(rows).replace(" ", "\t") + "\n\n"


ROLES = lg.parse(corpus(clause, 60), "up")


def program(text):
    return lg.parse_rules(text).program


@pytest.fixture(scope="module")
def shard():
    (shard,) = ROLES.shards
    return shard


def seen(shard, text):
    """The role layers that are left in the task's view."""
    view = in_view(shard, program(text))
    return ALL & {*view.strings("type", view.nodes), *view.strings("type", view.adjacency().edges)}


def feature_names(model):
    vocabulary = model.stored.scorers["subject"].vocabulary
    return {name for names in vocabulary.names.values() for name in names}


@pytest.mark.parametrize("metric", NAMESAKES)
def test_what_is_only_named_like_a_layer_shows_no_roles(metric, shard):
    assert seen(shard, SUBJECTS + metric) == set()
    assert not takes_roles(shard, program(SUBJECTS + metric))


@pytest.mark.parametrize("metric", NAMESAKES[2:5])
def test_the_gold_roles_change_no_weight_and_no_score(metric):
    gold, bare = ROLES, ROLES.rewrite(lg.parse_rules("rule r: P[type=predicate] => delete P."))
    models = [lg.learn(data, lg.parse_rules(SUBJECTS + metric)) for data in (gold, bare)]
    assert feature_names(models[0]) == feature_names(models[1])
    scores = [model.edits(data)["score"].to_list() for model in models for data in (gold, bare)]
    assert scores[0]
    assert scores == [scores[0]] * 4


def test_a_task_about_roles_sees_them():
    model = lg.learn(ROLES, lg.parse_rules(f"about dep, role. {SUBJECTS} {METRIC}"))
    assert "<-role ARG0" in feature_names(model)


@pytest.mark.parametrize(
    ("text", "visible", "finds_roles"),
    [
        ("metric m(P, A) :- P -[type=role]-> A.", ALL, True),
        ("arg(E) :- edge(E, _, _), E.type = role. metric m(E) :- arg(E).", ALL, True),
        ("metric m(W) :- _ -[type=target]-> W.", PREDICATES, False),
        ("metric m(P) :- P[type=predicate].", PREDICATES, False),
        (f"learn roleset of [type=predicate]. {METRIC}", PREDICATES, False),
        (f"rule r trained: _ -[type=role]-> A => A.tag = ?. {METRIC}", ALL, False),
        (
            f"rule r trained: W[] => add P[type=predicate] -[type=target]-> W. {METRIC}",
            PREDICATES,
            True,
        ),
        (f"rule r trained: _ -[type=target]-> V => V.tag = ?. {METRIC}", PREDICATES, False),
        (f"feature f(A) :- _ -[type=role]-> A. {METRIC}", set(), False),
        (f"about role. {METRIC}", ALL, True),
        ("about predicate. learn roleset of [type=predicate].", PREDICATES, True),
        ("about dep. metric m(D) :- _ -[nsubj]-> D, _ -[type=role]-> D.", set(), False),
        ('import "tasks/propbank.lg".', ALL, True),
        ('import "tasks/convert.lg". metric m(P, A) :- P -[type=role]-> A.', ALL, True),
        ('import "roles/metrics.lg". about dep.', set(), False),
    ],
)
def test_layers_are_declared_or_follow_from_what_is_asked_for(text, visible, finds_roles, shard):
    assert seen(shard, text) == visible
    assert takes_roles(shard, program(text)) == finds_roles
    assert takes_roles(shard, program(text), input=shard) == (finds_roles and visible == ALL)


def test_there_may_be_no_roles_to_hide():
    (bare,) = ROLES.rewrite(lg.parse_rules("rule r: E: _ -[type=role]-> _ => delete E.")).shards
    assert seen(bare, "about predicate.") == PREDICATES


def test_a_saved_model_sees_what_it_saw_in_training(tmp_path):
    model = lg.learn(ROLES, lg.parse_rules(f"about dep. {SUBJECTS} {METRIC}"))
    model.save(tmp_path / "m")
    with (tmp_path / "m" / "rules.lg").open("a") as file:
        file.write('rule b trained by subject: _ -[type=role]-> D, E: H -[x]-> D => E.label = "y".')
    assert layers_of(lg.load_model(tmp_path / "m").stored.constraints.task).visible == set()


@pytest.mark.parametrize("name", shipped_tasks())
def test_a_shipped_task_declares_its_layers(name):
    task = load_task(name)
    assert task.source in [about.syntax.source for about in task.abouts]
    is_labeller = name.startswith(("srl", "propbank", "framenet"))
    assert layers_of(task).visible == (ALL if is_labeller else set())


def test_a_slip_in_a_layer_is_told():
    with pytest.warns(lg.SpellingWarning, match="layer roles occurs nowhere.*did you mean role"):
        lg.learn(ROLES, lg.parse_rules(f"about dep, roles. {SUBJECTS} {METRIC}"))


@pytest.mark.parametrize("clause", ["about.", "about :- X[].", "about (X) :- X[]."])
def test_a_predicate_may_be_called_about(clause):
    assert [name for name, _ in program(clause).predicates] == ["about"]


def test_a_model_of_format_2_keeps_the_roles_that_it_was_trained_with(tmp_path):
    """Its task had the word `target` in a metric, which then showed them."""
    task = SUBJECTS + NAMESAKES[2]
    model = lg.learn(ROLES, lg.parse_rules(f"about dep, role. {task}"))
    model.save(folder := tmp_path / "old")
    manifest = json.loads((folder / "manifest.json").read_bytes())
    (folder / "task.lg").write_text(task)
    manifest["format"], manifest["sha256"]["task.lg"] = 2, sha256(task.encode()).hexdigest()
    (folder / "manifest.json").write_text(json.dumps(manifest))
    lg.load_model(folder).save(tmp_path / "again")
    for name in "old", "again":
        with pytest.warns(AnnotationWarning, match="learn it anew"):
            assert lg.load_model(tmp_path / name).edits(ROLES).equals(model.edits(ROLES))


def test_about_is_still_a_word():
    task = program("about dep. about(about). metric m(X) :- X[form=about], about(X.lemma).")
    assert layers_of(task).about == {"dep"}


def test_roles_cannot_be_found_without_syntax(shard):
    (bare,) = lg.parse(re.sub(r"\t\d\t\w+", "\t_\t_", ROLES.to_text()), "up").shards
    report = Report()
    for sentences, task in (shard, "propbank"), (bare, "convert"), (bare, "propbank"):
        assert not report.warnings()
        check_syntax(sentences, load_task(task), report)
    (warning,) = report.warnings()
    assert isinstance(warning, AnnotationWarning)
    assert "<text>:1 have no syntax to find roles in" in str(warning)
