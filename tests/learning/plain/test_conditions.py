"""What the tests of plain rules can look at, and how they are written."""

import re

import pytest

import logicgraph as lg
from tests.learning.plain.support import comments, plain
from tests.support.corpora import conllu

STEMS = ["walk", "jump", "read", "cook", "talk", "hunt", "fish", "row", "paint", "climb"]


def tagged(forms, tag_of):
    return "".join(conllu(f"1 {form} _ {tag_of(form)} _ _ 0 root") for form in forms)


@pytest.mark.parametrize(
    ("spell", "test"),
    [
        ("{}ing".format, "form=/.ing$/"),
        ("{}e\u0301e".format, "form=/.ée$/"),
        ("un{}".format, "form=/^un./"),
        (str.capitalize, r"form=/^\p{Lu}/"),
    ],
)
def test_the_letters_of_a_word_decide(spell, test):
    forms = [form for stem in STEMS for form in (stem, spell(stem))]
    gold = tagged(forms, lambda form: "X" if form in STEMS else "ADJ")
    rules = plain(gold, "revise", tagged(forms, lambda _: "X"))
    assert test in rules.text
    result = rules.apply(lg.parse(tagged(["zorp", spell("zorp")], lambda _: "X")))
    assert re.findall("X|ADJ", result.to_text()) == ["X", "ADJ"]


def far(word, distance, label):
    """A word that stands so far from its head, among others that look the same on either side."""
    rows = [f"{n} w _ X _ _ {n + 1} dep" for n in range(1, 8)] + ["8 w _ X _ _ 0 root"]
    rows[1] = f"2 {word} _ X _ _ {2 + distance} {label}"
    return conllu("\n".join(rows))


@pytest.mark.parametrize(
    ("feature", "call"),
    [
        ("remote(H, D) :- H -> D, gap(H, D, N), N > 3", "remote(H, D)"),
        ('gap(H, D, "by {N}") :- gap(H, D, N)', 'gap_feature(H, D, "by 4")'),
        ("length(E, -N / 7) :- E: H -> D, gap(H, D, N)", "length_feature(E, N), N <= "),
    ],
)
def test_a_feature_of_the_task_decides(feature, call):
    task = lg.parse_rules(f"""
        gap(H, D, N) :- H -> D, N = position(H) - position(D).
        feature {feature}.
        feature unused(X, X.upos) :- X[].
        learn label of [type=dep].
        metric las(D, E.label) :- E: _ -[type=dep]-> D.""")
    cases = [(stem, distance) for stem in STEMS for distance in (2, 3, 4)]
    gold = "".join(far(stem, distance, "b" if distance == 4 else "a") for stem, distance in cases)
    rules = plain(gold, task, "".join(far(*case, "a") for case in cases))
    assert call in rules.text
    assert "unused" not in rules.text
    for engine in "columnar", "clingo", "pydatalog":
        result = lg.parse(far("x", 3, "a") + far("x", 4, "a")).rewrite(rules, engine=engine)
        assert result.to_text() == far("x", 3, "a") + far("x", 4, "b")


def test_an_edge_that_always_has_one_label_shows_it():
    def corpus(head):
        rows = "1 {} _ X _ _ 0 root\n2 and _ X _ _ {} cc\n3 b _ X _ _ 1 conj"
        return "".join(conllu(rows.format(stem, head)) for stem in STEMS)

    rules = plain(corpus(3), "convert", corpus(1))
    assert "A -[cc]-> D, A -[conj]-> H, D << H\n" in rules.text
    assert list(comments(rules)) == ["attach_cc_to_conj"]


def test_a_reversal_lists_the_few_dependents_that_stay():
    def corpus(top):
        rows = "1 a _ X _ _ {0} {1}\n2 is _ X _ _ {2}\n3 the _ X _ _ 4 det\n4 {3} _ X _ _ {4}"
        ends = ("0 root", "2 pred") if top == 2 else ("4 cop", "0 root")
        goers = ["nsubj", "csubj", "advmod", "obl", "mark"] * 2
        pairs = zip(goers, STEMS, strict=True)
        return "".join(conllu(rows.format(top, x, ends[0], stem, ends[1])) for x, stem in pairs)

    assert "reverse E taking [label!=det]" in plain(corpus(2), "convert", corpus(4)).text


def test_names_spell_out_signs():
    def corpus(is_gold):
        cases = [("PUNCT", "--", "HYPH"), ("SYM", "/", "SYM"), ("X", "a", "NN"), ("X", "b", "VB")]
        rows = "1 {0} _ X _ _ 0 root\n2 {2} _ {1} {3} _ 1 dep"
        return "".join(
            conllu(rows.format(stem, upos, form, "," if is_gold and upos != "X" else xpos))
            for stem in STEMS
            for upos, form, xpos in cases
        )

    assert list(comments(plain(corpus(True), "revise", corpus(False)))) == [
        "change_xpos_HYPH_or_SYM_to_comma"
    ]


@pytest.mark.parametrize("value", ["0.0", "-1.0", "+1"])
def test_a_text_that_looks_like_a_number_is_quoted(value):
    task = lg.parse_rules("""
        feature code(X, C) :- X[], C = capture(X.form, /^...(.+)....$/).
        learn upos of [type=word].
        metric tags(X, X.upos) :- X[].""")
    codes = value, "1-1", "2.2", "+3"
    cases = [(f"{start}xx{code}zzzz", code) for start in "abcdefgh" for code in codes]
    source = "".join(conllu(f"1 {form} _ X _ _ 0 root") for form, _ in cases)
    gold = "".join(
        conllu(f"1 {form} _ {'NUM' if code == value else 'X'} _ _ 0 root") for form, code in cases
    )
    rules = plain(gold, task, source)
    assert re.search(rf'code\(\w, "{re.escape(value)}"\)', rules.text)
    assert rules.apply(lg.parse(source)).to_text() == gold
