"""The preset `plain`: what it learns, and that its comments are true."""

import random
import re

import pytest

import logicgraph as lg
from logicgraph.errors import ModelError
from tests.learning.plain.support import comments, plain, relabelled
from tests.support import learning, models
from tests.support.corpora import conllu
from tests.support.learning import CONTENT, FUNCTION, TEST, TRAIN
from tests.support.paths import EXAMPLES


@pytest.fixture(scope="module")
def enhancer():
    return plain(TRAIN, "ud-enhance")


def test_rules_are_named_for_what_they_do(enhancer):
    assert {"extend_obl_with_case_lemma", "share_nsubj_with_conj"} <= comments(enhancer).keys()


@pytest.mark.parametrize("engine", ["columnar", "clingo", "pydatalog"])
def test_the_file_alone_enhances_from_any_folder(enhancer, engine, tmp_path):
    enhancer.save(tmp_path / "e.lg")
    few = learning.corpus(learning.enhanced, 8, seed=1)
    assert "import" not in enhancer.text
    result = lg.parse(learning.stripped(few)).rewrite(tmp_path / "e.lg", engine=engine)
    assert lg.evaluate(lg.parse(few), result, "ud-enhance")["elas"].recall == 100


@pytest.mark.parametrize(("gold", "source"), [(FUNCTION, CONTENT), (CONTENT, FUNCTION)])
def test_a_turned_edge_and_its_label_are_one_rule(gold, source):
    rules = plain(gold, "convert", source)
    assert re.search(r'=> reverse E, E.label = "(comp|case)"\.', rules.text)
    assert rules.count == 2
    assert rules.apply(lg.parse(source)).to_text() == gold


def test_like_rules_are_merged():
    rules = plain(relabelled(["mod"] * 20), "convert", relabelled(["amod", "advmod"] * 10))
    assert 'E: H -[advmod|amod]-> D\n => E.label = "mod".' in rules.text
    assert rules.count == 1


def test_a_comment_counts_what_the_rule_does():
    rules = plain(
        relabelled(["b"] * 9 + ["c"]),
        "convert",
        relabelled(["a"] * 10),
        dev=lg.parse(relabelled(["b", "b", "b", "a"])),
        dev_input=lg.parse(relabelled(["a"] * 4)),
    )
    shown = "[H see] [D it]"
    assert comments(rules) == {"relabel_a_as_b": ["10", "9", "75.0% (3 of 4)", shown, shown]}


def test_held_out_sentences_have_no_say():
    def rules_with(dev):
        text = plain(TRAIN, "ud-enhance", dev=lg.parse(dev)).text
        return re.sub(r"(?m)^%.*\n", "", text)

    assert rules_with(TEST) == rules_with(TEST.replace("obl:", "obl:x"))


def random_tree(rng, labels):
    order = rng.sample(range(1, (size := rng.randrange(3, 10)) + 1), size)
    heads = {word: rng.choice(order[:place] or [0]) for place, word in enumerate(order)}
    rows = (f"{n} w _ X _ _ {heads[n]} {rng.choice(labels)}" for n in sorted(heads))
    return conllu("\n".join(rows))


@pytest.mark.parametrize("seed", range(3))
def test_no_tree_is_refused(seed):
    """The rules move words every way, and the root's edge has any label too."""
    source = learning.corpus(random_tree, 40, labels="ab")
    rng = random.Random(seed)
    shuffle = """rule turn: E: H[type=word] -[a]-> D, H << D => reverse E.
                 rule hop: A -> D, A -> H, D < H => attach D to H.
                 rule lift: H -> A -[b]-> D, H[type=word], D << A => attach D to H."""
    steps = rng.sample(shuffle.split("\n"), 3)
    gold = lg.parse(source).rewrite(lg.parse_rules("\n".join(steps))).to_text()
    rules = plain(gold, "convert", source)
    assert re.search("=> (attach|reverse)", rules.text)
    others = lg.parse(learning.corpus(random_tree, 400, seed, labels="ab"))
    assert rules.apply(others).to_text() != others.to_text()


@pytest.mark.parametrize(
    ("lemma", "label"), [("in to", "obl:in_to"), ("@", "obl"), ("'Til", "obl:til"), ("à", "obl:à")]
)
def test_no_lemma_makes_an_illegal_label(enhancer, lemma, label):
    text = conllu("1 go go VERB _ _ 0 root\n2 in L ADP _ _ 3 case\n3 it it NOUN _ _ 1 obl")
    assert f"\t1:{label}\t" in learning.applied(enhancer, text.replace("L", lemma))


def test_a_trace_comes_with_its_antecedent():
    passive = "(S (NP-SBJ-1 (NN {})) (VP (VBN seen) (NP (-NONE- *-1))))\n"
    active = "(S (NP-SBJ (NN {})) (VP (VBD slept)))\n"
    gold = lg.parse("".join(t.format(n) for n in learning.NOUNS for t in (passive, active)), "penn")
    rules = lg.learn(gold, "ptb-restore", preset="plain")
    assert [name for name in comments(rules) if re.match("insert_.*_with_antecedent", name)]
    assert rules.count == 2
    assert rules.apply(gold).to_text() == gold.to_text()


def test_a_trained_rule_of_the_task_gets_conditions():
    task = lg.parse_rules("""
        about word.
        pronoun(X) :- X[upos=PRON].
        input { rule clear: X[Case=*] => unset X.Case. }
        rule case trained: pronoun(X) => X.Case = ?.
        metric case(X, X.Case) :- X[].""")
    rules = lg.learn(models.TRAIN, task, preset="plain")
    assert '=> X.Case = "Nom".' in rules.text
    assert learning.f1(rules, lg.read(models.TRAIN), task) > 90


def test_predicates_and_lexicons_of_several_files_are_copied(tmp_path):
    (tmp_path / "verbs.tsv").write_text("see\n")
    (tmp_path / "other.lg").write_text("""
        lexicon known(Form) from "verbs.tsv".
        rules mark { rule note: V[], known(V.form) => V.misc.Known = yes. }""")
    (tmp_path / "task.lg").write_text("""
        import "other.lg".
        known(it).
        input { run mark. try { once { rule note: X[], known(X.form) => X.misc.Own = yes. } } }
        learn label of [type=dep].
        metric las(D, E.label) :- E: _ -[type=dep]-> D.""")
    rules = plain(relabelled("b" * 9), tmp_path / "task.lg", relabelled("a" * 9))
    result = learning.applied(rules, relabelled("a"))
    assert re.findall(r"\w+=yes", result) == ["Known=yes", "Own=yes"]


def test_an_edited_file_is_not_written_over(enhancer, tmp_path):
    path = tmp_path / "e.lg"
    enhancer.save(path)
    enhancer.save(path)
    path.write_text(path.read_text().replace("nsubj", "subj"))
    with pytest.raises(ModelError, match="edited by hand"):
        enhancer.save(path)
    enhancer.save(path, force=True)
    assert path.read_text() == enhancer.text


def test_what_cannot_be_done_is_said(enhancer, tmp_path):
    with pytest.raises(ModelError, match="this is a folder"):
        enhancer.save(tmp_path)
    with pytest.raises(ModelError, match="no classifier"):
        plain(TRAIN, "ud-enhance", classifier="memory")
    with pytest.raises(ModelError, match="nothing was learned"):
        plain(CONTENT, "convert", CONTENT)


def test_a_later_rule_joins_a_like_one():
    """A test lists twelve values at first, so the others are found by a second rule."""
    labels = [f"mod{letter}" for letter in "abcdefghijklmno"] * 9
    gold, source = relabelled(["mod"] * len(labels)), relabelled(labels)
    dev = {"dev": lg.parse(relabelled(["mod"] * 2)), "dev_input": lg.parse(relabelled(labels[-2:]))}
    rules = plain(gold, "convert", source, **dev)
    assert "|".join(labels[:15]) in rules.text
    assert [comment[:3] for comment in comments(rules).values()] == [
        ["135", "135", "100.0% (2 of 2)"]
    ]


def test_a_wrong_label_gains_nothing_where_no_rule_can_mend_it():
    train, dev = (EXAMPLES / "roles" / f"{name}.gold_conll" for name in ("train", "dev"))
    output = lg.learn(train, "srl-standard", preset="plain").apply(dev)
    assert lg.evaluate(dev, output, "srl-standard")["arguments"].precision > 70


def with_case(label, deps, lemma="in"):
    rows = f"1 go go VERB _ _ 0 root 0:root\n2 in {lemma} ADP _ _ 3 case 3:case\n"
    return conllu(f"{rows}3 it it NOUN _ _ 1 {label} 1:{deps}")


def test_a_rule_tests_the_labels_that_it_extends(enhancer):
    assert "\t1:nummod\t" in learning.applied(enhancer, with_case("nummod", "nummod"))


def test_matches_that_change_nothing_are_not_counted():
    task = lg.parse_rules("""
        about dep.
        rule same trained: E: _ -[type=dep]-> D[upos=PRON], D.form = it => E.label = "b".
        metric las(D, E.label) :- E: _ -[type=dep]-> D.""")
    source, gold = relabelled("a" * 6 + "b" * 4), relabelled("b" * 10)
    rules = plain(gold, task, source, dev=lg.parse(gold), dev_input=lg.parse(source))
    assert comments(rules)["same"][:3] == ["6", "6", "100.0% (6 of 6)"]


@pytest.mark.parametrize(("count", "is_learned"), [(4, False), (12, True)])
def test_a_rule_that_makes_up_a_word_needs_more_evidence(count, is_learned):
    gapped = """1 {0} _ NOUN _ _ 0 root 0:root\n1.1 see _ _ _ _ _ _ 1:conj
                2 {0}s _ NOUN _ _ 1 orphan 1:orphan"""
    gold = "".join(conllu(gapped.format(f"w{n}")) for n in range(count))
    gold += with_case("obl", "obl:in") * 30
    assert ("form=see" in plain(gold, "ud-enhance").text) == is_learned


def test_of_two_tests_as_good_that_on_the_edited_word_is_taken():
    def corpus(label):
        rows = "1 a{0} _ {1} _ _ 2 {2}\n2 b{0} _ NOUN _ Gender={3} 0 root"
        kinds = [("DET", label, "Neut"), ("ADJ", "amod", "Com")]
        return "".join(conllu(rows.format(n, *kind)) for n in range(12) for kind in kinds)

    assert "D[upos=DET]" in plain(corpus("det"), "convert", corpus("amod")).text


def test_two_subtypes_are_merged_without_the_rest_of_their_family():
    source = relabelled(["obl:tmod", "obl:npmod", "obl"] * 10)
    gold = relabelled(["obl:unmarked", "obl:unmarked", "obl"] * 10)
    assert learning.applied(plain(gold, "convert", source), source) == gold


def test_why_takes_a_rule_file_of_any_name(run, save, tmp_path):
    source = save("old.conllu", relabelled(["dobj"] * 5))
    plain(relabelled(["obj"] * 5), "convert", source.read_text()).save(tmp_path / "mended")
    status, out, _ = run("why", tmp_path / "mended", source)
    assert (status, "relabel_dobj_as_obj" in out) == (0, True)


def test_an_output_that_names_a_corpus_is_called_one(run, save):
    gold = save("gold.conllu", text := relabelled(["obj"] * 5))
    status, _, message = run("learn", gold, "--task", "ud-enhance", "--preset", "plain", "-o", gold)
    assert (status, gold.read_text()) == (1, text)
    assert "this file holds a corpus, and the output is a rule file" in message
