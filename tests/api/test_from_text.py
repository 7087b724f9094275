"""Models that are given only a parser's output, and find predicates and their roles."""

import warnings
from functools import cache

import pytest

import logicgraph as lg
from logicgraph.errors import JoinWarning
from tests.support.paths import ROOT

EXAMPLES = ROOT / "examples" / "roles"
TRAIN, DEV = (EXAMPLES / f"{name}.gold_conll" for name in ("train", "dev"))
TRAIN_PARSES, DEV_PARSES = (EXAMPLES / f"{name}.conllu" for name in ("train", "dev"))
TRAIN_FRAMES, DEV_FRAMES = (EXAMPLES / "frames" / f"{name}.xml" for name in ("train", "dev"))
FINDER = """
    about predicate, role.
    import "roles/basics.lg".
    input {
        rule clear: P[type=predicate] => delete P.
        rule offer: W[xpos=/^VB/] => add P[type=predicate, lemma="{W.form}"] -[type=target]-> W.
    }
    rule sense trained: P[type=predicate] => P.SENSE = ?.
    rule subject: P -[type=target]-> V, A < V, A[type=word] => add P -[ARG0, type=role]-> A.
    rule drop: P[type=predicate, !SENSE] => delete P.
    metric senses(W, P.SENSE) :- P -[type=target]-> W.
"""
FOUND = "P -[type=target]-> W"


@cache
def finder(sense, is_on_dependencies=True):
    task = lg.parse_rules(FINDER.replace("SENSE", sense))
    gold = TRAIN if sense == "roleset" else TRAIN_FRAMES
    return lg.learn(gold, task, input=TRAIN_PARSES if is_on_dependencies else None)


def predicates(corpus, sense="roleset"):
    return corpus.query(FOUND).group_by("W.form", f"P.{sense}", "P.lemma").rows()


def rewritten(corpus, rules):
    return corpus.rewrite(lg.parse_rules(rules))


@pytest.mark.parametrize("format", ["columns", "propbank", "framenet"])
def test_found_predicates_take_the_place_of_the_corpus_s_own(format, tmp_path):
    sense, dev = ("frame", DEV_FRAMES) if format == "framenet" else ("roleset", DEV)
    lg.read(dev).write(f"{tmp_path}/gold/", format)
    gold = lg.read(tmp_path / "gold")
    bare = rewritten(gold, "rule r: P[type=predicate] => delete P.")
    for name, corpus in ("seen", gold), ("blind", bare):
        finder(sense).apply(corpus, input=DEV_PARSES).write(f"{tmp_path}/{name}/")
    seen, blind = lg.read(tmp_path / "seen"), lg.read(tmp_path / "blind")
    assert predicates(seen, sense) == predicates(blind, sense) != []
    assert len(seen.query("E: _ -[type=role]-> _")) == len(seen.query(FOUND))


def test_a_sentence_without_a_parse_keeps_no_gold_predicate():
    gold, parses = lg.read(TRAIN), lg.read(TRAIN_PARSES)
    with pytest.warns(JoinWarning, match="no parse"):
        result = finder("roleset").apply(gold, input=parses[1:])
    assert predicates(gold[:1]) != predicates(result[:1]) == []


def test_a_predicate_lands_on_the_word_that_has_its_letters(save):
    words = ["They", "quickly", "-", "bought", "-", "sold", "it"]
    tags = ["VBD" if form in ("bought", "sold") else "X" for form in words]
    lines = [f"{n + 1}\t{words[n]}\t_\t_\t{tags[n]}\t_\t{n}\tdep\t_\t_\n" for n in range(7)]
    corpus = "d 0 0 They X (S* - -\nd 0 1 quickly-bought-sold X * - -\nd 0 2 it X *) - -\n"
    with warnings.catch_warnings(action="ignore"):
        result = finder("roleset").apply(
            save("a.gold_conll", corpus), input=save("a.conllu", "".join(lines) + "\n")
        )
    assert [row[:3:2] for row in predicates(result)] == [("quickly-bought-sold", "bought")]


def test_given_targets_keep_their_annotation_sets_and_get_new_frames():
    task = """
        about predicate.
        input { rule clear: P[type=predicate] => unset P.frame. }
        rule frame trained: P[type=predicate] => P.frame = ?.
        metric frames(W, P.frame) :- P -[type=target]-> W.
    """
    model = lg.learn(TRAIN_FRAMES, lg.parse_rules(task), input=TRAIN_PARSES)
    wrong = rewritten(lg.read(DEV_FRAMES), "rule r: P[type=predicate] => P.frame = wrong.")
    result = model.apply(wrong, input=DEV_PARSES)
    assert "wrong" not in result.to_text()
    assert lg.evaluate(DEV_FRAMES, result, "framenet")["arguments"].f1 > 80
