"""A respelling, written as a rule, makes the one text of the other."""

import random
import unicodedata

import pytest

import logicgraph as lg
from logicgraph.language.core import Get
from logicgraph.language.rules import Set
from logicgraph.learning.mining.notation import format_sides
from logicgraph.learning.mining.respellings import respelling
from logicgraph.learning.mining.sketches import Effect, PatternNode, Sketch
from tests.support.corpora import conllu


def rule_for(form, lemma):
    change, source = respelling(form, lemma), Get("X", "form")
    action = Set("X", "lemma", change.of(source))
    pattern = (PatternNode("X", tests=change.tests(source)),)
    return " => ".join(format_sides(Sketch(pattern, (action,), Effect(action))))


def lemma_by(rule, form):
    rewritten = lg.parse(conllu(f"1 {form}")).rewrite(lg.parse_rules(f"rule r: {rule}."))
    return rewritten.to_text().split("\t")[2]


def decomposed(text):
    return unicodedata.normalize("NFD", text)


def test_the_rule_reads_as_a_person_would_write_it():
    assert rule_for("cities", "city") == (
        'X[form=/.ies$/i] => X.lemma = replace(lower(X.form), /ies$/, "y")'
    )


@pytest.mark.parametrize(
    ("form", "lemma", "other_form", "other_lemma"),
    [
        ("cities", "city", "Ponies", "pony"),
        ("cities", "city", "ies", "_"),
        ("your", "your", "Their", "their"),
        ("Annas", "Anna", "McCoys", "McCoy"),
        ("OSLO", "Oslo", "q", "Q"),
        ("nato", "NATO", "Eu", "EU"),
        ("tala", "talar", "hoppa", "hoppar"),
        ("gesagt", "sagen", "gemacht", "machen"),
        ("nevelký", "velký", "nemalý", "malý"),
        ("Männer", "Mann", "Wälder", "Wald"),
        ("الكتاب", "كتاب", "البيت", "بيت"),
        ("我们", "我", "他们", "他"),
        ("etc", "etc.", "vs", "vs."),
        ("us$/", "us$1", "hk$/", "hk$1"),
        (decomposed("chanté"), "chanter", decomposed("aimé"), "aimer"),
    ],
)
def test_a_rule_covers_another_word(form, lemma, other_form, other_lemma):
    rule = rule_for(form, lemma)
    assert lemma_by(rule, form) == lemma
    assert lemma_by(rule, other_form) == other_lemma


@pytest.mark.parametrize(("form", "lemma"), [("was", "be"), ("better", "good"), ("us", "we")])
def test_words_without_a_common_stem_have_none(form, lemma):
    assert respelling(form, lemma) is None


@pytest.mark.parametrize("seed", range(4))
def test_any_rule_gives_the_lemma_that_it_was_made_from(seed):
    rng = random.Random(seed)

    def letters(least, most):
        return "".join(rng.choices('abäAB12$./\\{}"([^*%-#&~', k=rng.randint(least, most)))

    for _ in range(25):
        stem = letters(4, 6)
        form, lemma = (letters(0, 1) + stem + letters(0, 2) for _ in range(2))
        assert lemma_by(rule_for(form, lemma), form) == lemma, (form, lemma)
