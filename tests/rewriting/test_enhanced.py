"""DEPS follow the basic tree."""

import random

import pytest

import logicgraph as lg
from tests.support.corpora import cases, random_corpus, sentence_of

ATE = sentence_of("1 Ida 2 nsubj 2:nsubj\n2 ate 0 root 0:root\n3 figs 2 obj 2:obj")


def rewritten(text, rules):
    return lg.parse(text).rewrite(lg.parse_rules(rules)).to_text()


def between_the_runs(rules):
    return f'import "ud/deps.lg". run remember_tree. {rules} run update_deps.'


@pytest.mark.parametrize("title", cases("deps.txt"))
def test_deps_follow_the_tree(title):
    rules, before, after = cases("deps.txt")[title]
    assert rewritten(sentence_of(before), rules) == sentence_of(after)


@pytest.mark.parametrize("title", list(cases("deps.txt"))[:10])
def test_asking_for_it_gives_the_same(title):
    rules, before, after = cases("deps.txt")[title]
    assert rewritten(sentence_of(before), between_the_runs(rules)) == sentence_of(after)


def test_a_later_rule_reads_deps_that_were_brought_up_to_date():
    rules = between_the_runs("rule r: E: _ -[obj]-> _ => E.label = iobj.")
    rules += "rule mark: _ -[iobj, type=enhanced]-> X => X.lemma = seen."
    assert "\tfigs\tseen\t" in rewritten(ATE, rules)


def test_deps_stay_while_the_tree_does():
    text = random_corpus(random.Random(0), 60)
    there_and_back = """
        rule there: E: _ -> _ => E.label = "{E.label}:x".
        rule back: E: _ -> _ => E.label = replace(E.label, /:x$/, "").
    """
    assert rewritten(text, there_and_back) == text


@pytest.mark.parametrize(
    ("rule", "cause", "culprit"),
    [
        ("E: _ -[obj, type=enhanced]-> _ => delete E", "no longer reaches", 'word 3 "figs"'),
        ("X[form=Ida] => add X -[dep, type=enhanced]-> X", "its own head", 'word 1 "Ida"'),
        (
            "X[form=figs] => add N[type=empty] after X, add N -[dep, type=enhanced]-> N",
            "its own head",
            "the new empty node",
        ),
    ],
)
def test_a_rule_that_breaks_the_enhanced_graph_is_refused(rule, cause, culprit):
    with pytest.raises(lg.RewriteError, match=f"after rule r, .*{cause}") as error:
        rewritten(ATE, f"rule r: {rule}.")
    assert error.value.hint.endswith(f"at {culprit}")


PLAIN = "".join(
    f"# sent_id = {form}\n# text = {form} ate\n"
    + sentence_of(f"1 {form} 2 nsubj _\n2 ate 0 root _")
    for form in ("Ida", "Bo")
)
COPY = 'rule r: E: H -[type=dep]-> D{} => add H -["{{E.label}}", type=enhanced]-> D.'


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (COPY.format("[form=Ida]"), "only some words"),
        ("rule r: X[form=Ida] => add N[type=empty] after X.", "only some words"),
        (COPY.format(', D.meta.sent_id = "Bo"'), "only some sentences"),
    ],
)
def test_a_ud_treebank_does_not_get_half_of_an_enhanced_graph(rule, cause):
    with pytest.raises(lg.RewriteError, match=cause):
        rewritten(PLAIN, rule)
    assert lg.parse(PLAIN).rewrite(lg.parse_rules(rule), keep_going=True).to_text() == PLAIN


def test_it_may_get_a_whole_one_and_another_file_any_edges():
    assert rewritten(PLAIN, COPY.format("")).count("\t2:nsubj\t") == 2
    nameless = PLAIN.replace("# sent_id", "# name")
    assert rewritten(nameless, COPY.format("[form=Ida]")).count("\t2:nsubj\t") == 1
