"""Roles, predicates and names stay on their words through a rewrite."""

import random

import pytest

import logicgraph as lg
from logicgraph.formats.roles import layer
from tests.formats.test_role_formats import COLUMNS, POINTERS, TREES, changed, roles, saved
from tests.support.corpora import conllu
from tests.support.paths import EXAMPLES

pytestmark = pytest.mark.filterwarnings(
    "ignore::logicgraph.SpellingWarning", "ignore::logicgraph.AnnotationWarning"
)

NAMES = """\
a 0 0 New   NNP (TOP(NP* - - - - (GPE* -
a 0 1 York  NNP *        - - - - *)    -
a 0 2 Acme  NNP *        - - - - (ORG* -
a 0 3 Corp  NNP *))      - - - - *)    -

"""
ON_HEADS = conllu("""
    1 lots lot NOUN _ _ 5 nsubj _ _ _ ARG0
    2 , , PUNCT _ _ 1 punct _ _ _ _
    3 of of ADP _ _ 4 case _ _ _ _
    4 owls owl NOUN _ _ 1 nmod _ _ _ _
    5 hoot hoot VERB _ _ 0 root _ _ hoot.01 V
""")


def arguments(corpus):
    return ", ".join(f"{label} {words}" for _, label, words in roles(corpus))


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("W[form=hope] => add N[form=x, xpos=X] before W", "Owls, ARG1 ( x hope, TMP very late"),
        ("W[form=hope] => delete W", "Owls, ARG1 (, TMP very late"),
        ("W[form=very] => add N[form=x, xpos=X] before W", "Owls, ARG1 ( hope, TMP x very late"),
        ("W[form=very] => prune W", "Owls, ARG1 ( hope, TMP late"),
        ("W[form=very|late] => prune W", "Owls, ARG1 ( hope"),
        ("X[NP|ADVP] => excise X", "Owls, ARG1 ( hope, TMP very late"),
        ("X[NP] -> _[form=Owls], P[PRT] => move X after P", "Owls, ARG1 ( hope, TMP very late"),
        ("X[PRT], A -> _[form=very] => move X after A", "Owls, ARG1 ( hope, TMP very, C-TMP late"),
        ("E: _ -[ARG1, type=role]-> X => delete E, excise X", "Owls, TMP very late"),
    ],
)
def test_a_role_keeps_its_words(rule, expected):
    result = changed(lg.parse(COLUMNS, "columns"), f"rule r: {rule}.")
    expected = "ARG0 " + expected.replace("TMP", "ARGM-TMP")
    assert arguments(result) == arguments(lg.parse(result.to_text(), "columns")) == expected


def test_the_edges_of_a_role_are_those_that_its_file_gives():
    def edges(corpus):
        found = corpus.query("E: _ -[type=role|part]-> X")
        return {(m["E"].type, m["E"].start, m["X"].form or m["X"].label) for m in found}

    result = changed(lg.parse(COLUMNS, "columns"), "rule r: X[NP|ADVP] => excise X.")
    assert edges(result) == edges(lg.parse(result.to_text(), "columns"))


@pytest.mark.parametrize(
    ("action", "expected"),
    [("prune A", "ARG1 falls"), ("move A after B", "ARG1 falls, C-ARG1 Snow")],
)
def test_the_first_piece_of_a_role_has_no_prefix(action, expected):
    text = (
        "d 0 0 Snow NN (S* - - (ARG1*)\nd 0 1 said VBD * say say.01 (V*)\n"
        "d 0 2 falls VBZ *) - - (C-ARG1*)\n"
    )
    rule = f"rule r: A[form=Snow], B[form=falls] => {action}."
    assert arguments(changed(lg.parse(text, "columns"), rule)) == expected


def test_roles_that_were_cleared_do_not_come_back():
    rules = """import "roles/basics.lg". rules flatten { rule r: X[NP] => excise X. }
        run clear_roles. run flatten."""
    assert roles(changed(lg.parse(COLUMNS, "columns"), rules)) == []


def test_an_end_that_a_rule_sets_stays():
    rule = "rule r: E: _ -[ARGM-TMP, type=role]-> _, W[form=Owls] => prune W, E.end = 5."
    assert arguments(changed(lg.parse(COLUMNS, "columns"), rule)) == "ARG1 ( hope, ARGM-TMP very"


def test_a_predicate_goes_with_its_word():
    result = changed(lg.parse(COLUMNS, "columns"), "rule r: W[form=gave] => delete W.")
    assert len(result.query("P[type=predicate]")) == 0


def test_pointers_follow_an_excised_phrase(save, tmp_path):
    save("a.mrg", TREES)
    corpus = lg.read(save("a.prop", POINTERS))
    result = changed(corpus, "rule r: X[NP-SBJ|NP] => excise X.")
    assert roles(lg.read(saved(result, tmp_path, "a.prop"))) == roles(result) == roles(corpus)


@pytest.mark.parametrize(("action", "expected"), [("excise", "ARG0 owls"), ("prune", "")])
def test_a_role_on_a_head_word_moves_to_a_dependent(action, expected):
    result = changed(lg.parse(ON_HEADS, "up"), f"rule r: W[form=lots] => {action} W.")
    assert arguments(result) == arguments(lg.parse(result.to_text(), "up")) == expected


@pytest.mark.filterwarnings("ignore::logicgraph.ConversionWarning")
def test_a_conversion_to_dependencies_puts_roles_on_head_words():
    corpus = lg.read(EXAMPLES / "roles/dev.gold_conll")
    result = corpus.rewrite("penn/dependencies.lg")
    assert roles(result) == roles(corpus)
    heads = roles(lg.parse(result.to_text("up"), "up"))
    assert len(heads) == len(roles(corpus))
    small = lg.parse(COLUMNS, "columns").rewrite("penn/dependencies.lg")
    assert arguments(lg.parse(small.to_text("up"), "up")).startswith("ARG0 Owls, ARG1 hope")


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("W[form=York] => add N[form=x, xpos=X] before W", ["GPE 3", "ORG 2"]),
        ("W[form=New|York] => delete W", ["ORG 2"]),
    ],
)
def test_a_name_keeps_its_words(rule, expected):
    result = changed(lg.parse(NAMES, "columns"), f"rule r: {rule}.")
    for corpus in result, lg.parse(result.to_text(), "columns"):
        found = corpus.query("N[type=entity], C = count { N -[type=mention]-> _ }")
        assert [f"{match['N'].label} {match['C']}" for match in found] == expected


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("W[form=York], A[form=Acme] => move W after A", "two named entities cross"),
        (
            "N[type=entity, label=GPE], W[form=Corp] => add N -[type=mention]-> W",
            "a named entity has a gap",
        ),
    ],
)
def test_names_that_a_column_cannot_hold(rule, message):
    with pytest.raises(lg.RewriteError, match=message):
        changed(lg.parse(NAMES, "columns"), f"rule r: {rule}.")


def test_a_word_that_moves_among_its_sisters_is_written_there():
    rule = "rule r: A[form=New], B[form=York] => move A after B."
    result = changed(lg.parse(NAMES, "columns"), rule)
    assert lg.parse(result.to_text(), "columns").shards[0].text(0) == "York New Acme Corp"


def labelled_words(shard):
    """The predicate, the label without `C-`, and the word, for each word of each role."""
    table = layer.edge_table(shard, ("role",)).select("predicate", "label", "graph", "start", "end")
    return {
        (predicate, label.removeprefix("C-"), int(layer.words_at(shard, graph, offset)))
        for predicate, label, graph, *ends in table.rows()
        for offset in range(*ends)
    }


@pytest.mark.parametrize("seed", range(6))
def test_random_deletions_lose_no_word_of_a_role(seed):
    rng, corpus = random.Random(seed), lg.read(EXAMPLES / "roles/train.gold_conll")
    phrases = "|".join(rng.sample(["NP", "VP", "PP", "ADVP", "SBAR"], 2))
    tag = rng.choice(["DT", "NN", "IN", "NNS"])
    result = changed(corpus, f"rule a: X[{phrases}] => excise X. rule b: W[xpos={tag}] => prune W.")
    (before,), (after,) = corpus.shards, result.shards
    left = {row for row in labelled_words(before) if after.kind[row[0]] and after.kind[row[2]]}
    assert labelled_words(after) == left
    assert roles(lg.parse(result.to_text(), "columns")) == roles(result)


def test_chunks_whose_words_move_apart_do_not_cross():
    rows = ["a X (NP* (S1(S(X* - -", "b X *) * - -", "c X (VP* * - -", "d X *) *))) - -"]
    corpus = lg.parse("\n".join(rows) + "\n\n", "columns")
    result = changed(corpus, "rule r: B[form=b], C[form=c] => move B after C.")
    chunks = [line.split()[2] for line in result.to_text().strip().splitlines()]
    assert chunks == ["(NP*)", "(VP*)", "(NP*)", "(VP*)"]
