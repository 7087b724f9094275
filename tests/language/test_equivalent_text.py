"""Canonically equivalent text is equal, and is written back as it was read."""

import random
import re

import pytest

import logicgraph as lg
from logicgraph.api.asp import to_asp
from tests.support.corpora import conllu, random_corpus, rewritten

NFC, NFD = "caf\xe9", "cafe\u0301"
TEXT = conllu(f"1 {NFC} {NFD}\n2 {NFD} {NFD}\n3 cafe \u212a")
ENGINES = ["columnar", "clingo", "pydatalog"]
TESTS = [
    ("X[form=WORD]", 2),
    ("X[form!=WORD]", 1),
    ("X[form=WORD:*]", 2),
    ("X[form=/^WORD$/]", 2),
    ("X[form=/^cafe/]", 1),
    ("X[lemma=K]", 1),
    ("X[], X.form = WORD", 2),
    ("X[], X.form != X.lemma", 1),
    ("X[], X.lemma = /WORD/", 2),
    ("X[], length(X.form) = 4", 3),
    ('X[lemma="{Y.form}"], Y[]', 2),
]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("word", [NFC, NFD], ids=["NFC", "NFD"])
def test_tests_and_comparisons(engine, word):
    for pattern, count in TESTS:
        found = lg.parse(TEXT).query(pattern.replace("WORD", word), engine=engine)
        assert len(found) == count, pattern


NAMED = conllu(f"# {NFD} = a\n1 a _ _ _ {NFC}=x,{NFD}\n2 b _ _ _ {NFD}=x\n3 c")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("word", [NFC, NFD], ids=["NFC", "NFD"])
def test_the_names_of_attributes(engine, word):
    for pattern, count in [
        ("X[WORD=*]", 2),
        ("X[!WORD]", 1),
        ("X[WORD has WORD]", 1),
        ("X[], X.WORD has WORD", 1),
        ("X[], X.WORD = x", 1),
        ("X[meta.WORD=a]", 3),
    ]:
        found = lg.parse(NAMED).query(pattern.replace("WORD", word), engine=engine)
        assert len(found) == count, pattern


@pytest.mark.parametrize("word", [NFC, NFD], ids=["NFC", "NFD"])
def test_an_attribute_is_set_under_the_name_that_it_has(word):
    result = rewritten(f"rule r: X[form=a|b] => X.{word} = y, X.meta.{word} = b.", NAMED)
    assert result == conllu(f"# {NFD} = b\n1 a _ _ _ {NFC}=y\n2 b _ _ _ {NFD}=y\n3 c")
    assert "=x" not in rewritten(f"rule r: X[] => unset X.{word}.", NAMED)


@pytest.mark.parametrize(
    "kept",
    [
        f"{NFC}-{NFD}",
        "\u0958\xe9",
        "\u1f71",
        "a\u0301\u0323\xe9",
        "\u1112\u1161\u11ab\xe9",
        "\uf900",
    ],
)
def test_replace_leaves_the_rest_as_it_was(kept):
    rules = (
        'rule r: X[] => X.lemma = replace(X.form, /x/, "yz"), X.xpos = capture(X.form, /x(.*)/).'
    )
    form = f"{kept}x{kept}"
    assert rewritten(rules, conllu(f"1 {form}")) == conllu(f"1 {form} {kept}yz{kept} _ {kept}")


def test_equivalent_values_are_counted_together():
    assert lg.parse(TEXT).query("X[]").group_by("X.form").rows() == [(NFC, 2), ("cafe", 1)]


@pytest.mark.filterwarnings("ignore:run this program")
@pytest.mark.parametrize("word", [NFC, NFD], ids=["NFC", "NFD"])
def test_a_compiled_program(word, save):
    named = [("X[WORD=*]", 2), ("X[meta.WORD=a]", 3), ("X[], attr(X, K, _), K = WORD", 2)]
    for text, tests in (TEXT, TESTS), (NAMED, named):
        for pattern, count in tests:
            program = to_asp(lg.parse_rules(""), pattern.replace("WORD", word))
            assert len(lg.parse(text).run_asp(save("a.lp", program))) == count, pattern
    assert f'"form","{NFD}"' in lg.parse(TEXT).to_text("asp")


def test_an_index(save, run, tmp_path):
    index = tmp_path / "a.lgx"
    assert run("index", save("a.conllu", TEXT), "-o", index).status == 0
    for pattern, count in TESTS:
        assert len(lg.read(index).query(pattern.replace("WORD", NFC))) == count, pattern


@pytest.mark.parametrize("word", [NFC, NFD], ids=["NFC", "NFD"])
@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("X.form", "WORDs"),
        ('"{X.form}!"', "WORDs!"),
        (f'replace(X.form, /({NFC})s/, "$1")', "WORD"),
        ("capture(X.form, /^.{4}/)", "WORD"),
    ],
)
def test_what_was_read_is_written(word, value, expected):
    result = rewritten(f"rule r: X[form={NFC}s] => X.lemma = {value}.", conllu(f"1 {word}s"))
    assert result == conllu(f"1 {word}s {expected.replace('WORD', word)}")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("body", "lemmas"),
    [
        ("X[], F = X.form", [NFC, NFD]),
        ("X[], attr(X, form, F)", [NFC, NFD]),
        ("spelled(X, F)", [NFC, NFD]),
        ("Y[], X[], spelled(X, F)", [NFC, NFD]),
        ("X[], tag(X, F)", [f"{NFD}s"] * 2),
        ("X[], gloss(F)", [f"{NFD}!"] * 2),
    ],
)
def test_a_variable_is_written_as_it_was_read(engine, body, lemmas):
    rules = f'tag(X, X.xpos) :- X[]. gloss("{NFD}!"). rule r: {body} => X.lemma = F.'
    rules += " spelled(X, F) :- X[], F = X.form."
    corpus = lg.parse(conllu(f"1 {NFC} _ _ {NFD}s\n2 {NFD} _ _ {NFD}s"))
    lines = corpus.rewrite(lg.parse_rules(rules), engine=engine).to_text().strip().split("\n")
    assert [line.split("\t")[2] for line in lines] == lemmas


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("word", [NFC, NFD], ids=["NFC", "NFD"])
def test_joins_and_lexicons(save, engine, word):
    save("drinks.tsv", f"{word}\n")
    rules = save("a.lg", 'lexicon drink(W) from "drinks.tsv". form(X.form) :- X[].')
    for pattern, count in [
        ("X[], drink(X.form)", 2),
        ("attr(X, K, V), drink(V)", 4),
        ("X[], attr(X, form, V), attr(X, lemma, V)", 2),
        ("X[], F = X.form, L = X.lemma, F = L", 2),
        ("form(F)", 2),
        (f"form({word})", 1),
    ]:
        assert len(lg.parse(TEXT).query(pattern, rules=rules, engine=engine)) == count, pattern


@pytest.mark.filterwarnings("ignore::logicgraph.SpellingWarning")
@pytest.mark.parametrize("seed", range(3))
def test_decomposing_some_words_changes_no_count(seed, save, run, tmp_path):
    rng = random.Random(seed)
    text = random_corpus(rng, 100)
    mixed = save("a.conllu", re.sub("\xe9", lambda _: rng.choice(["\xe9", "e\u0301"]), text))
    assert run("index", mixed, "-o", tmp_path / "a.lgx").status == 0
    for pattern in [
        "F = X.form, X[], attr(Y, lemma, F)",
        "X[], Y[], upper(X.form) = upper(Y.lemma)",
        "X[form=/^..$/]",
    ]:
        counts = [len(lg.read(path).query(pattern)) for path in (mixed, tmp_path / "a.lgx")]
        assert counts == [len(lg.parse(text).query(pattern))] * 2, pattern
