"""Why a model made an edit."""

import pytest

import logicgraph as lg
from tests.support.corpora import conllu
from tests.support.learning import corpus, enhanced, formalism
from tests.support.models import DEV, edit
from tests.support.paths import EXAMPLES, TESTS

pytestmark = pytest.mark.usefixtures("beside_the_model")
ALL = 10_000


def check_against_the_record(model, sentences):
    """The edits are those that `apply` records, and their features add up to their lead."""
    found = lg.why_edited(sentences, model, limit=None, features=ALL)
    record = model.edits(sentences)
    assert [(e.sentence, e.rule) for e in found] == record.select("sentence", "rule").rows()
    assert [e.score for e in found] == pytest.approx(record["score"].to_list(), abs=0.001)
    assert found
    for explanation in found:
        scores = [rival.score for rival in explanation.rivals]
        assert scores == sorted(scores, reverse=True)
        weights = [weight for _, weight in explanation.features_for + explanation.features_against]
        if weights:  # a rule that was always right has none
            assert sum(weights) == pytest.approx(explanation.score - max([0, *scores]), abs=0.01)
    return found


@pytest.mark.parametrize("name", ["format-1", "format-2", "format-3"])
def test_a_stored_model(name):
    model = lg.load_model(TESTS / "models" / name)
    check_against_the_record(model, lg.parse(corpus(enhanced, 8, seed=1)))


def test_the_rivals_of_a_new_head():
    old, new = (lg.parse(corpus(formalism, 40, heads=heads)) for heads in ("function", "content"))
    model = lg.learn(new, "convert", input=old)
    sentence = "1 owl _ NOUN _ _ 2 nsubj\n2 sees _ VERB _ _ 0 root\n3 in _ ADP _ _ 2 mod"
    found = check_against_the_record(
        model, lg.parse(conllu(sentence + "\n4 ant _ NOUN _ _ 3 comp"))
    )
    (case,) = (explanation for explanation in found if "add ant/4" in str(explanation.edits))
    assert case.edits == ("delete (sees/2 -[mod]-> in/3)", "add ant/4 -[case]-> in/3")
    assert [(rival.rule[:4], rival.score, rival.edits) for rival in case.rivals] == [
        ("keep", 0, ())
    ]


@pytest.mark.parametrize("kind", ["linear", "keyed[node=X, key=upos]"])
def test_the_rivals_of_an_open_value_are_its_other_values(kind):
    words = [("he", "Case=Nom"), ("him", "Case=Acc"), ("it", "_")] * 10
    gold = lg.parse("".join(conllu(f"1 {form} _ PRON _ {case} 0 root") for form, case in words))
    task = lg.parse_rules(f"""input {{ rule clear: X[Case=*] => unset X.Case. }}
        rule case trained: X[upos=PRON] => X.Case = ?.
        classifier case: {kind}.
        metric case(X, X.Case) :- X[].""")
    first = check_against_the_record(lg.learn(gold, task), gold)[0]
    assert first.edits == ('he/1.Case = "Nom"',)
    assert [rival.edits for rival in first.rivals] == [('he/1.Case = "Acc"',)]
    assert first.features_for[0][0] == "he/1 has form=he"


def test_the_command_takes_a_sentence_a_rule_and_a_limit(run):
    every = lg.why_edited(DEV, "m", limit=None)
    last = every[-1]
    shown = run("why", "m", DEV, "--limit", 2)
    assert shown.out == f"{every[0]}\n\n{every[1]}\n"
    assert "there are more" in shown.err
    for option, field in ("--sentence", "sentence"), ("--rule", "rule"):
        wanted = [f"{e}\n" for e in every if getattr(e, field) == getattr(last, field)]
        shown = run("why", "m", DEV, option, getattr(last, field), "--limit", 99)
        assert shown.out == "\n".join(wanted)


def test_a_written_rule_of_a_model_has_no_score():
    edit("rules.lg", lambda text: text + 'rule mine: X[form=map] => X.lemma = "chart".')
    (found,) = lg.why_edited(DEV, "m", rule="mine")
    assert str(found).endswith("=> map/2.lemma = chart")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["mm", DEV], "mm: not a model: there is no such folder"),
        (["m", DEV, "--rule", "ad_1"], "did you mean add_1"),
        (["m", DEV, "--sentence", "nowhere"], "the corpus has no sentence nowhere"),
    ],
)
def test_mistakes(arguments, message, run):
    assert message in run("why", *arguments).err


def test_roles_are_explained_on_the_parses():
    roles = EXAMPLES / "roles"
    model = lg.learn(roles / "frames/train.xml", "framenet", input=roles / "train.conllu")
    corpus, parses, record = roles / "frames/dev.xml", roles / "dev.conllu", []
    len(model.apply(corpus, input=parses, on_edits=record.append))
    scored = record[0].drop_nulls("score")
    found = lg.why_edited(corpus, model, input=parses, limit=None)
    scores = [explanation.score for explanation in found if hasattr(explanation, "score")]
    assert scores
    assert scores == pytest.approx(scored["score"].to_list(), abs=0.001)
