"""The task `revise`, and what is said of a corrected sample."""

import random
import warnings

import pytest

import logicgraph as lg
from tests.support.corpora import conllu
from tests.support.learning import applied

pytestmark = pytest.mark.filterwarnings("ignore::logicgraph.JoinWarning")


def stem(rng):
    return "".join(rng.choice("bdgklmnprt") + rng.choice("aou") for _ in range(2)) + "r"


def versions(rng, name):
    """A sentence of new words, before and after a revision of each of its columns."""
    noun, verb, other = stem(rng), stem(rng), stem(rng)
    form, lemma = rng.choice([(f"{noun}ies", f"{noun}y"), (f"{noun}s", noun)])
    old = f"""
        1 {form.title()} {form} NOUN NN Gender=Neut|Number=Plur 2 nsubj
        2 {verb}s {verb} VERB VBZ VerbForm=Ger 0 root
        3 not not ADV RB _ 2 advmod
        4 , , PUNCT , _ 2 punct
        5 {other}us {other}us NOUN NN Number=Sing 2 obl:tmod"""
    new = f"""
        1 {form.title()} {lemma} NOUN NNS Number=Plur 2 nsubj
        2 {verb}s {verb} VERB VBZ VerbForm=Fin 0 root
        3 not not PART RB Polarity=Neg 2 advmod
        4 , , PUNCT , _ 5 punct
        5 {other}us {other}us NOUN NN Number=Sing 2 obl:unmarked"""
    return [conllu(f"# sent_id = {name}{rows}") for rows in (old, new)]


def corpora(count, seed):
    rng = random.Random(seed)
    return list(zip(*(versions(rng, f"s{n}") for n in range(count)), strict=True))


(OLD, NEW), UNSEEN = corpora(60, 0), ["".join(side) for side in corpora(20, 1)]


def learned(new, old, task="revise", **options):
    """The model, and the warnings about the annotation."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", lg.AnnotationWarning)
        model = lg.learn(lg.parse("".join(new)), task, input=lg.parse("".join(old)), **options)
    return model, [str(w.message) for w in caught if w.category is lg.AnnotationWarning]


def test_every_column_is_revised_in_unseen_words(tmp_path):
    model, told = learned(NEW, OLD)
    model.save(tmp_path / "m")
    assert applied(lg.load_model(tmp_path / "m"), UNSEEN[0]) == UNSEEN[1]
    assert not told


def test_a_sample_in_any_order_gives_the_model_of_its_own_sentences():
    shuffled = random.Random(0).sample(NEW[20:50], 30)
    model, told = learned(shuffled, OLD)
    assert model.text == learned(NEW[20:50], OLD[20:50])[0].text
    assert not told


def test_a_corpus_without_trees_gets_none():
    unparse = lg.parse_rules("rule r: E: _ -[type=dep]-> _ => delete E.")
    old, new, unseen, expected = (
        lg.parse("".join(side)).rewrite(unparse).to_text() for side in (OLD, NEW, *UNSEEN)
    )
    assert applied(learned(new, old)[0], unseen) == expected


def test_no_empty_node_enters_the_tree():
    rows = "1 go _ V _ _ 0 root 0:root\n2 far _ A _ _ 1 mod 1:mod\n3 out _ A _ _ {0} prt 1:prt"
    task = lg.parse_rules("""
        import "tasks/revise.lg".
        rule lower trained:
            A -[mod, type=enhanced]-> H, A -[prt, type=enhanced]-> D => add H -[prt]-> D.""")
    model, _ = learned([conllu(rows.format(2))] * 12, [conllu(rows.format(1))] * 12, task)
    gapped = conllu(
        "1 go _ V _ _ 0 root 0:root\n1.1 far _ A _ _ _ _ 1:mod\n2 out _ A _ _ 1 prt 1:prt"
    )
    assert applied(model, gapped) == gapped


@pytest.mark.parametrize("column", range(2, 8))
def test_a_word_is_right_only_in_all_its_columns(column):
    cells = ["2", "b", "b", "X", "X", "A=B", "1", "dep"]
    cells[column] = "3" if column == 6 else "_"
    gold, system = (
        lg.parse(conllu(f"1 a _ _ _ _ 0 root\n{row}\n3 c _ _ _ _ 1 dep"))
        for row in ("2 b b X X A=B 1 dep", " ".join(cells))
    )
    score = lg.evaluate(gold, system, "revise")["words"]
    assert (score.correct, score.system, score.gold) == (2, 3, 3)


def test_convert_says_what_it_leaves():
    _, told = learned(NEW, OLD, "convert")
    assert told == [
        "the gold also differs in lemma (60 words) and feats (180 words), "
        "which this task does not learn; the task revise does"
    ]


def test_a_task_of_ones_own_can_learn_all_features():
    task = lg.parse_rules("learn feats of [type=word]. metric feats(W, W.feats) :- W[].")
    model, told = learned(NEW, OLD, task)
    result = model.apply(lg.parse(UNSEEN[0]))
    assert lg.evaluate(lg.parse(UNSEEN[1]), result, task)["feats"].f1 == 100
    assert "\tADV\t" in result.to_text()
    assert not told


def test_the_task_can_be_extended_to_misc():
    task = lg.parse_rules('import "tasks/revise.lg". learn "misc.Gloss" of [type=word].')
    gloss = lg.parse_rules('rule r: X[form=not] => X.misc.Gloss = "NEG".')
    new, expected = (lg.parse("".join(side)).rewrite(gloss).to_text() for side in (NEW, UNSEEN[1]))
    assert applied(learned(new, OLD, task)[0], UNSEEN[0]) == expected


def test_sentences_with_other_words_are_counted():
    new = [NEW[0].replace("\tnot\t", "\tnever\t", 1), *NEW[1:]]
    with pytest.warns(lg.JoinWarning, match="words have changed.*: 1, .* sentence s0 "):
        lg.learn(lg.parse("".join(new)), "revise", input=lg.parse("".join(OLD)))


def clauses(prefix, nouns, label):
    """A sentence for each noun. Without one, it has nothing for a rule to change."""
    return [
        conllu(
            f"# sent_id = {prefix}{number}\n1 left leave VERB _ _ 0 root\n"
            + (f"2 {noun} {noun} NOUN _ _ 1 {label}" if noun else "2 ! ! PUNCT _ _ 1 punct")
        )
        for number, noun in enumerate(nouns)
    ]


DAYS = ["today", "Monday"]


@pytest.mark.parametrize("preset", ["default", "plain"])
@pytest.mark.parametrize(
    ("sample", "rest", "doubt"),
    [
        (DAYS * 10, ["home"] * 90 + DAYS * 5, "90% have a D.form that it never has"),
        (DAYS * 10, DAYS * 30 + [""] * 240, "it has 5 times as many per word"),
        (DAYS * 4 + [""] * 72, DAYS * 50, "the rest has 10 times as many per word"),
        (DAYS * 4, DAYS * 250, "too few to tell"),
        ([*DAYS, "now"], DAYS * 15, "too few to tell"),
        (DAYS * 10 + [""] * 20, (DAYS + [""] * 2) * 200, None),
    ],
    ids=["other words", "chosen", "avoided", "thin", "a handful", "a fair sample"],
)
def test_a_rule_that_reaches_beyond_its_evidence_is_marked(sample, rest, doubt, preset):
    old = clauses("r", rest, "obl") + clauses("s", sample, "obl")
    model, told = learned(clauses("s", sample, "obl:tmod"), old, preset=preset)
    assert ("% warning: fires far more widely" in model.text) == bool(doubt) == bool(told)
    if doubt:
        assert f"edits in {len(rest)} uncorrected sentences" in told[0]
        assert doubt in told[0]
        assert doubt in model.text


def test_a_rule_that_is_mostly_wrong_where_held_out_is_marked():
    """Its one held-out edit, in the second sentence, is wrong."""
    old, new = (clauses("s", DAYS * 4, label) for label in ("obl", "obl:tmod"))
    new[1] = old[1]
    _, (told,) = learned(new, clauses("r", DAYS * 15, "obl") + old, preset="plain")
    assert "it was right in 0 of 1 held-out edits" in told


def test_sentences_chosen_for_one_correction_in_a_real_treebank(shared_data):
    old, new = (
        (shared_data / name / "dev.conllu").read_text(encoding="utf-8")
        for name in ("ewt-2.10", "ud-ewt")
    )
    sample = [f"{sentence}\n\n" for sentence in new.split("\n\n") if "\tnsubj:outer\t" in sentence]
    _, (told,) = learned(sample, old, preset="quick")
    assert "as if it was chosen for them" in told or "that it never has" in told
