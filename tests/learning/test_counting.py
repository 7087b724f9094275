"""The count, precision and example of a rule are those of the edit that it shows."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest

import logicgraph as lg
from logicgraph.learning import judging
from logicgraph.learning.settings import PRESETS
from logicgraph.view.text.edits import EditLog
from tests.support.corpora import conllu
from tests.support.learning import NOUNS, corpus

ADDED = re.compile(r"add \S+/(\d+) -\[(\S+)\]-> \S+/(\d+)")
RELABELLED = re.compile(r"\(\S+/(\d+) -\[\S+\]-> \S+/(\d+)\)\.label = (\S+)")
SHOWN_LABEL = re.compile(r'=> (?:add H -\[([\w:]+)\]-> D|E1.label = "([\w:]+)")\.')


def edges_of(text):
    """Each edge of a treebank as its sentence, head, label and dependent."""
    edges = set()
    for sentence in text.strip().split("\n\n"):
        name = re.search(r"# sent_id = (.*)", sentence)[1]
        rows = (line.split("\t") for line in sentence.splitlines())
        edges |= {(name, row[6], row[7], row[0]) for row in rows if row[0].isdigit()}
    return edges


def recounted(edits, gold):
    """For each rule that edits edges, the share of those in the gold, from the texts alone."""
    made, edges = defaultdict(set), edges_of(gold)
    for sentence, rule, edit in edits.select("sentence", "rule", "edit").iter_rows():
        if found := ADDED.fullmatch(edit):
            made[rule].add((sentence, *found.groups()))
        elif found := RELABELLED.fullmatch(edit):
            made[rule].add((sentence, found[1], found[3], found[2]))
    return {rule: 100 * len(own & edges) / len(own) for rule, own in made.items()}


def precisions(model):
    of_edges = (rule for rule in model.inspect(0) if " -[" in rule.text)
    return {rule.name: rule.precision for rule in of_edges if rule.precision is not None}


def two_formalisms(seed):
    """Clauses whose function words head a phrase, and the same with content heads, and noise."""
    rng, source, gold = np.random.default_rng(seed), "", ""
    for number in range(60):
        old = [f"# sent_id = s{number}", "1 ran _ VERB _ _ 0 root"]
        new = old.copy()
        for first in range(2, 2 + 2 * rng.integers(1, 4), 2):
            word, label = [("in", "case"), ("at", "case"), ("if", "mark")][rng.integers(3)]
            noun, head = rng.choice(NOUNS), first - 1 if rng.random() < 0.15 else 1
            old += [f"{first} {word} _ ADP _ _ 1 mod", f"{first + 1} {noun} _ X _ _ {first} comp"]
            new += [
                f"{first} {word} _ ADP _ _ {first + 1} {label}",
                f"{first + 1} {noun} _ X _ _ {head} {'obl' if label == 'case' else 'advcl'}",
            ]
        source, gold = source + conllu("\n".join(old)), gold + conllu("\n".join(new))
    return source, gold


def check_cross_validated(source, gold, monkeypatch):
    """Learn, and hold each figure against the gold. Returns the model."""
    log, record = EditLog(), judging.record

    def logged(merge, found, positive, applied, placed):
        if len(applied):
            log.add(applied, np.zeros(len(applied)))
        return record(merge, found, positive, applied, placed)

    monkeypatch.setattr(judging, "record", logged)
    model = lg.learn(lg.parse(gold), "convert", input=lg.parse(source), preset="quick")
    claimed, recount = precisions(model), recounted(log.take(), gold)
    assert claimed == pytest.approx(recount)
    assert min(claimed.values()) < 100
    labels = Counter(label for _, _, label, _ in edges_of(gold))
    shown = [(rule, SHOWN_LABEL.search(rule.text)) for rule in model.inspect(0)]
    excess = [rule.count - labels[label[1] or label[2]] for rule, label in shown if label]
    assert max(excess) <= 0
    return model


@pytest.mark.parametrize("seed", range(3))
def test_counts_and_precisions_are_the_golds(seed, monkeypatch):
    check_cross_validated(*two_formalisms(seed), monkeypatch)


@pytest.mark.parametrize("preset", ["quick", "thesis"])
def test_without_folds_the_precision_is_what_the_model_does_in_training(preset, monkeypatch):
    monkeypatch.setitem(PRESETS, preset, replace(PRESETS[preset], folds=0))
    source, gold = two_formalisms(3)
    old, new = lg.parse(source), lg.parse(gold)
    model = lg.learn(new, "convert", input=old, dev=new, dev_input=old, preset=preset)
    claimed, recount = precisions(model), recounted(model.edits(old), gold)
    assert recount
    assert {name: claimed[name] for name in recount} == pytest.approx(recount)
    assert "training precision" in str(model.inspect()[0])


def test_a_provisional_label_is_called_so_and_kept_in_the_folder(tmp_path):
    source, gold = two_formalisms(0)
    model = lg.learn(lg.parse(gold), "convert", input=lg.parse(source), preset="quick")
    cases, marks = gold.count("\tcase\t"), gold.count("\tmark\t")
    (rule,) = (rule for rule in model.inspect() if "=> add H -[case]-> D" in rule.text)
    assert (rule.count, rule.provisional.count) == (cases, cases + marks)
    assert rule.precision < rule.provisional.precision == 100
    assert re.search(r"\[D (in|at)\]", rule.example)
    note = f"provisional label: the gold has case {cases}, mark {marks}\n"
    assert note in str(rule)
    assert f"% {note}    % count {cases}, for example" in model.text
    model.save(tmp_path / "m")
    assert lg.load_model(tmp_path / "m").inspect() == model.inspect()


def test_french_from_fifty_sentences(shared_data, monkeypatch):
    files = (shared_data / f"sud-fr-gsd/train.{scheme}.conllu" for scheme in ("sud", "ud"))
    source, gold = ("\n\n".join(f.read_text("utf-8").split("\n\n")[:50]) + "\n\n" for f in files)
    model = check_cross_validated(source, gold, monkeypatch)
    assert max(rule.count for rule in model.inspect(0) if "add H -[case]" in rule.text) == 174


def phrase(rng):
    """A noun with two adjectives, which has a case by its form, or none."""
    form, case = rng.choice(
        [("he", "Case=Nom"), ("he", "Case=Nom"), ("him", "Case=Acc"), ("it", "_")]
    )
    return conllu(f"1 a _ ADJ _ _ 3 amod\n2 b _ ADJ _ _ 3 amod\n3 {form} _ PRON _ {case} 0 root")


PHRASES = corpus(phrase, 60)
NOMINATIVES, ACCUSATIVES = PHRASES.count("Nom"), PHRASES.count("Acc")


def trained(rule, undo="X[Case=*] => unset X.Case"):
    task = f"input {{ rule undo: {undo}. }} rule r trained: {rule}. metric m(X, X.Case) :- X[]."
    return lg.learn(lg.parse(PHRASES), lg.parse_rules(task))


def test_an_open_value_lists_its_values():
    model = trained("X[upos=PRON] => X.Case = ?")
    (rule,) = model.inspect()
    assert list(rule.values.items()) == [("Nom", NOMINATIVES), ("Acc", ACCUSATIVES)]
    assert (rule.count, rule.occurrences) == (NOMINATIVES + ACCUSATIVES, 60)
    assert "[X he]" in rule.example
    assert f"? is Nom {NOMINATIVES}, Acc {ACCUSATIVES}\n" in model.text
    assert f"values   Nom {NOMINATIVES}, Acc {ACCUSATIVES}; of 60 occurrences" in str(rule)


@pytest.mark.parametrize(
    ("value", "count"), [('"Acc"', ACCUSATIVES), ("?", NOMINATIVES + ACCUSATIVES)]
)
def test_occurrences_that_make_one_edit_count_once(value, count):
    (rule,) = trained(f"X -> A => X.Case = {value}").inspect()
    assert (rule.occurrences, rule.count, rule.applied) == (120, count, count)


def test_to_write_what_is_there_is_no_edit():
    (rule,) = trained("X[] => X.form = lower(X.form)", 'X[form=it] => X.form = "It"').inspect()
    assert rule.count == PHRASES.count("\tit\t")
    assert "[X It]" in rule.example


def test_a_phrase_in_an_example_is_named():
    gold = lg.parse("(S (NP (PRP we)) (VP (VBD saw) (XP (NNS owls))))\n" * 8, "penn")
    task = lg.parse_rules("""input { rule undo: X[XP] => X.label = "NP". }
        rule r trained: X[NP] => X.label = "XP". metric m(X) :- X[XP].""")
    assert lg.learn(gold, task).inspect()[0].example == "we saw [X (NP)] owls"


def test_a_rule_that_names_only_an_edge_has_its_dependent_marked():
    gold = lg.parse(conllu("1 owls _ X _ _ 2 x\n2 hoot _ X _ _ 0 root") * 8)
    task = lg.parse_rules("""input { rule undo: E: _ -[x]-> _ => E.label = "y". }
        rule r trained: E: _ -[y]-> _ => E.label = "x". metric m(X) :- _ -[x]-> X.""")
    assert lg.learn(gold, task).inspect()[0].example == "[E owls] hoot"


def test_the_root_in_an_example_is_named():
    gold = lg.parse(conllu("1 hoot _ X _ _ 0 root") * 8)
    task = lg.parse_rules("""input { rule undo: E: _ -[root]-> _ => E.label = "y". }
        rule r trained: E: H -[y]-> D => E.label = "root". metric m(X) :- _ -[root]-> X.""")
    assert lg.learn(gold, task).inspect()[0].example == "[H (root)] [D hoot]"


def test_a_keep_rule_has_no_provisional_label():
    source, gold = two_formalisms(0)
    model = lg.learn(lg.parse(gold), "convert", input=lg.parse(source), preset="quick")
    keeping = [rule for rule in model.inspect() if 'add H -["{E1.label}"]-> D' in rule.text]
    assert [rule.provisional for rule in keeping if rule.name.startswith("keep")] == [None]
