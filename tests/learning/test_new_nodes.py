"""Trained rules that add nodes of other layers, and rules that respell words."""

import pytest

import logicgraph as lg
from tests.support.corpora import conllu
from tests.support.learning import NOUNS, VERBS, corpus

CLEAR = "input { rule clear: P[type=mark] => delete P. }\n"
MARKS = "metric marks(W, P.kind) :- P[type=mark] -[type=marks]-> W.\n"
ADD = "add P[type=mark, kind={kind}] {place}, add P -[type=marks]-> W"


def words(rng):
    """Verbs, nouns and names in any order, and a full stop."""
    choices = [(VERBS, "VERB"), (NOUNS, "NOUN"), (["Ann", "Bo", "Émile"], "PROPN")]
    tokens = [(rng.choice(forms), tag) for forms, tag in rng.choices(choices, k=7)]
    tokens.insert(rng.randrange(8), (",", "PUNCT"))
    rows = (
        f"{n} {form} _ {tag} _ _ {min(n - 1, 1)} dep" for n, (form, tag) in enumerate(tokens, 1)
    )
    return conllu("\n".join(rows))


def marked(save, kinds):
    plain = save("plain.jsonl", "")
    lg.parse(corpus(words, 40)).write(plain, force=True)
    rules = (f"rule {k}: W[upos=VERB] => {ADD.format(kind=k, place='')}." for k in kinds)
    return lg.read(plain).rewrite(save("mark.lg", "\n".join(rules)))


def f1_of(gold, task):
    """As `learn` tells it, and as `eval` does."""
    rounds = []
    model = lg.learn(gold, task, on_round=rounds.append)
    [told] = [round for round in rounds if round.kept][-1].scores.values()
    [found] = lg.evaluate(gold, model.apply(gold), task).values()
    return told.f1, found.f1


@pytest.mark.parametrize("place", ["", "after W", "before W"])
@pytest.mark.parametrize(
    "patterns", [["W[type=word]"], ["W[upos=VERB], X[upos=PUNCT|NOUN]"], ["W[upos=VERB]"] * 2]
)
def test_each_missing_node_is_added_once(save, place, patterns):
    add = ADD.format(kind="a", place=place)
    rules = "".join(f"rule r{n} trained: {p} => {add}.\n" for n, p in enumerate(patterns))
    gold, task = marked(save, "a"), save("t.lg", f"{CLEAR}choose {{ {rules} }}\n{MARKS}")
    assert f1_of(gold, task) == (100, 100)
    result = lg.learn(gold, task).apply(gold)
    assert len(result.query("P[type=mark]")) == len(gold.query("W[upos=VERB]"))


def test_one_rule_adds_several_nodes_at_a_word(save):
    add = ADD.format(kind='"{K}"', place="")
    rule = f'kind("a"). kind("b").\nrule r trained: W[type=word], kind(K) => {add}.\n'
    assert f1_of(marked(save, "ab"), save("t.lg", CLEAR + rule + MARKS)) == (100, 100)


def test_mined_rules_add_nodes_of_a_layer(save):
    task = save("t.lg", f"{CLEAR}learn [type=mark], [type=marks].\n{MARKS}")
    assert f1_of(marked(save, "a"), task) == (100, 100)


@pytest.mark.parametrize("also", ["", "rule p: X[upos=PUNCT], not X -> _ => delete X."])
@pytest.mark.parametrize("form", ["lower(X.form)", 'replace(X.form, /^./, "x")'])
def test_a_respelled_word_keeps_its_partner(save, form, also):
    gold = lg.parse(corpus(words, 40))
    task = save(
        "t.lg",
        f"input {{ rule r: X[] => X.form = {form}. "
        f'rule c: X[upos=PROPN] => X.upos = "NOUN". {also} }}'
        'rule proper trained: X[upos=NOUN] => X.upos = "PROPN". metric proper(X) :- X[upos=PROPN].',
    )
    [rule] = lg.learn(gold, task).inspect()
    assert rule.count == len(gold.query("X[upos=PROPN]"))
    assert f1_of(gold, task) == (100, 100)


def test_a_guess_that_no_metric_counts_does_not_make_a_node_wrong(save):
    add = ADD.format(kind='"{W.form}.01"', place="")
    metric = "metric marks(W) :- _ -[type=marks]-> W."
    task = save("t.lg", f"{CLEAR}rule r trained: W[type=word] => {add}.\n{metric}")
    assert f1_of(marked(save, "a"), task) == (100, 100)


def test_all_proper_nouns_of_a_treebank_are_examples_in_lower_case(shared_data, save):
    task = """
        input {
            rule low: X[] => X.form = lower(X.form).
            rule common: X[upos=PROPN] => X.upos = "NOUN".
            rule bare: X[] => unset X.xpos, unset X.lemma.
        }
        rule proper trained: X[upos=NOUN] => X.upos = "PROPN".
        metric proper(X) :- X[upos=PROPN].
    """
    rounds, gold = [], shared_data / "ud-ewt/dev.conllu"
    [rule] = lg.learn(gold, save("t.lg", task), on_round=rounds.append).inspect()
    assert rule.count == 1867
    assert rounds[0].scores["proper"].f1 > 75


def test_the_predicates_of_a_treebank_are_found_as_well_as_without_training(shared_data, save):
    task = """
        input { rule clear: P[type=predicate] => delete P. }
        rule find trained:
            W[upos=VERB] => add P[type=predicate, roleset="{W.lemma}.01"] -[type=target]-> W.
        metric predicates(W) :- _ -[type=target]-> W.
    """
    task, test = save("t.lg", task), lg.read(shared_data / "up-ewt/test.conllu")
    result = lg.learn(shared_data / "up-ewt/dev.conllu", task).apply(test)
    assert lg.evaluate(test, result, task)["predicates"].f1 >= 68.55


def filled(save, actions, gold_actions):
    """The gold in which some actions are done at each verb, and a model's result with others."""
    plain = lg.parse(corpus(words, 20))
    rules = (f"rule g{n}: W[upos=VERB] => {action}." for n, action in enumerate(gold_actions))
    gold = lg.parse(plain.rewrite(lg.parse_rules("".join(rules))).to_text())
    rules = (f"rule r{n} trained: W[upos=VERB|NOUN] => {a}." for n, a in enumerate(actions))
    task = save("t.lg", f"choose {{ {''.join(rules)} }} metric n(X) :- X[type=empty|word].")
    lg.learn(gold, task, input=plain).save(task.parent / "m")
    return gold.to_text(), lg.load_model(task.parent / "m").apply(plain).to_text()


@pytest.mark.parametrize("place", ["after W", "before W"])
@pytest.mark.parametrize(
    "action",
    [
        "add N[type=empty, form={name}] {place}",
        "add N[type=empty] {place}, add W -[{name}, type=enhanced]-> N",
        "add N[form={name}] {place}, add W -[dep]-> N",
    ],
)
def test_two_rules_fill_one_gap_with_different_nodes(save, action, place):
    actions = [action.format(name=name, place=place) for name in "ab"]
    gold, result = filled(save, actions, actions)
    assert result == gold


@pytest.mark.parametrize("more", ["", ", lemma=b"])
def test_two_rules_that_may_mean_one_node_add_it_once(save, more):
    full, other = (f"add N[type=empty, form=a{tests}] after W" for tests in (", lemma=b", more))
    gold, result = filled(save, [full, other], [full])
    assert result.count("\ta\t") == gold.count("\ta\t") > 0
