"""`all` and `concat`, against plain loops over the words."""

import math
import random
import re
import sys
from collections import Counter
from typing import NamedTuple

import pytest

import logicgraph as lg
from logicgraph.api.asp import to_asp
from logicgraph.engine import gathering, limits
from logicgraph.engine.flat import excerpts
from logicgraph.formats.conllu import lines
from tests.support.corpora import conllu
from tests.support.queries import model

pytestmark = pytest.mark.filterwarnings("ignore::logicgraph.SpellingWarning")

RULES = lg.parse_rules("""
    gender(L, G) :- W[], L = W.lemma, G = W.Gender.
    occurs(L) :- W[], L = W.lemma.
    frequency(L, N) :- occurs(L), N = count all { W[lemma="{L}"] }.
    size(N) :- N = count { _[] }.
    weight(N) :- W[], N = W.N.
    valency(L, N) :- W[], L = W.lemma, N = count { W -> _ }.
    colour(red). colour(blue).
""")


class Word(NamedTuple):
    sentence: int
    id: int
    form: str
    lemma: str
    gender: str | None
    weight: str
    head: int


def random_words(seed, sentences=6):
    rng = random.Random(seed)
    return [
        Word(
            sentence,
            id,
            rng.choice(["a", "b", "cc", "Dd", "eee"]),
            rng.choice("abcde"),
            rng.choice(["Fem", "Masc", None]),
            rng.choice(["1", "-2", "0.1", "0.25", "3000000000", "x"]),
            rng.randint(1, id - 1) if id > 1 else 0,
        )
        for sentence in range(sentences)
        for id in range(1, rng.randint(2, 5))
    ]


def text_of(words):
    rows = (
        f"{'' if w.head else chr(10)}{w.id} {w.form} {w.lemma} X _ "
        f"{f'Gender={w.gender}|' if w.gender else ''}N={w.weight} {w.head} dep"
        for w in words
    )
    return conllu("\n".join(rows))


def like(word, words):
    return [other for other in words if other.lemma == word.lemma]


def weights(words):
    return [float(word.weight) for word in words if word.weight != "x"]


def children(word, words):
    return [other for other in words if (other.sentence, other.head) == word[:2]]


def genders(word, words):
    return sorted({other.gender for other in like(word, words)} - {None})


# For each word X, the value of R, or None if X does not match.
VALUES = {
    "R = count all { _[] }": lambda x, ws: len(ws),
    'R = count all { W[lemma="{X.lemma}"] -> _ }': lambda x, ws: sum(
        len(children(w, ws)) for w in like(x, ws)
    ),
    "R = count all { W[], W.Gender = X.Gender }": lambda x, ws: sum(
        w.gender == x.gender is not None for w in ws
    ),
    "R = count all { W[], W.lemma = X.lemma, W.Gender != X.Gender }": lambda x, ws: sum(
        {w.gender, x.gender} == {"Fem", "Masc"} for w in like(x, ws)
    ),
    "K = length(X.form), R = count all { W[], length(W.form) > K }": lambda x, ws: sum(
        len(w.form) > len(x.form) for w in ws
    ),
    "L = X.lemma, R = count all { W[], { W.form = L } or { W.lemma = L } }": lambda x, ws: sum(
        x.lemma in (w.form, w.lemma) for w in ws
    ),
    'L = X.lemma, R = count all { W[lemma="{L}"], not W -> _[lemma="{L}"] }': lambda x, ws: sum(
        not like(x, children(w, ws)) for w in like(x, ws)
    ),
    "R = sum(W.N) all { W[], W.lemma = X.lemma }": lambda x, ws: math.fsum(weights(like(x, ws))),
    "R = min all(W.N) { W[], W.lemma = X.lemma }": lambda x, ws: min(
        weights(like(x, ws)), default=None
    ),
    "R = max(W.N) all { W[], W.N < X.N }": lambda x, ws: max(
        (n for n in weights(ws) for limit in weights([x]) if n < limit), default=None
    ),
    "R = 1, not all { W[Gender=Fem] -> _, W.lemma = X.lemma }": lambda x, ws: (
        None if any(w.gender == "Fem" and children(w, ws) for w in like(x, ws)) else 1
    ),
    "R = count all { gender(X.lemma, _) }": lambda x, ws: len(genders(x, ws)),
    "R = count all { occurs(X.lemma) }": lambda x, ws: len({w.sentence for w in like(x, ws)}),
    "R = count all { L = lower(X.lemma), occurs(L) }": lambda x, ws: len(
        {w.sentence for w in like(x, ws)}
    ),
    "R = count all { colour(red) } + count all { colour(_) }": lambda x, ws: 3,
    "frequency(X.lemma, F), R = count all { frequency(_, M), M > F }": lambda x, ws: sum(
        n > len(like(x, ws)) for n in Counter(w.lemma for w in ws).values()
    ),
    'R = concat(W.form, "+") all { W[], W.lemma = X.lemma }': lambda x, ws: "+".join(
        w.form for w in like(x, ws)
    ),
    'R = concat all(G, ", ") { gender(X.lemma, G) }': lambda x, ws: ", ".join(genders(x, ws)),
    'R = concat(W.Gender, "") { X -> W }': lambda x, ws: "".join(
        w.gender or "" for w in children(x, ws)
    ),
    'R = concat(V, " ") { attr(X, Name, V), Name = /^(form|lemma)$/ }': lambda x, ws: " ".join(
        sorted([x.form, x.lemma])
    ),
}


def found(corpus, condition, engine=None):
    return corpus.query(f"X[], {condition}", RULES, engine).to_polars()["R"].to_list()


def expected(condition, words):
    values = (VALUES[condition](word, words) for word in words)
    return [float(f"{v:.15g}") if isinstance(v, float) else v for v in values if v is not None]


@pytest.mark.parametrize("condition", VALUES)
def test_the_flat_engines_agree_with_a_loop(condition, monkeypatch):
    monkeypatch.setattr(excerpts, "FEW_ROWS", 3)
    words = random_words(condition, sentences=3)
    corpus = lg.parse(text_of(words))
    engines = ["clingo", "pydatalog"]
    # The counts differ only in what the engines share, so they take turns at those.
    for engine in [engines[list(VALUES).index(condition) % 2]] if "count" in condition else engines:
        assert found(corpus, condition, engine) == expected(condition, words), engine


@pytest.mark.parametrize("condition", VALUES)
def test_the_columnar_engine_agrees_with_a_loop_across_shards(condition, monkeypatch):
    monkeypatch.setattr(gathering, "ROWS_KEPT_APART", 3)
    monkeypatch.setattr(gathering, "SLICES", 2)
    words = random_words(condition)
    parts = [lg.parse(text_of(w for w in words if w.sentence // 3 == n)) for n in range(2)]
    assert found(parts[0] + parts[1], condition) == expected(condition, words)


def test_a_sum_is_exact():
    parts = [lg.parse(conllu(f"1 a a X _ N={n}")) for n in ("1e17", "0.5", "-1e17")]
    assert found(parts[0] + parts[1] + parts[2], "R = sum(W.N) all { W[] }") == [0.5] * 3


@pytest.mark.parametrize("body", ["size(N)", "weight(N)", "valency(_, N)"])
def test_a_sum_that_would_drop_the_equal_numbers_of_two_sentences_is_refused(body):
    with pytest.raises(lg.RuleError, match="this sum has no node"):
        found(lg.parse(conllu("1 a a")), f"R = sum(N) all {{ {body} }}")


def test_sums_over_sentences_and_over_distinct_values():
    corpus = lg.parse(conllu("1 a a X _ _ 0 root\n\n1 a a X _ _ 0 root"))
    assert found(corpus, "R = sum(N) all { _ -[root]-> _, size(N) }") == [2, 2]
    assert found(corpus, "R = sum(N) all { frequency(_, N) }") == [2, 2]
    assert found(corpus, "R = sum(length(L)) all { occurs(L) }") == [1, 1]


def test_too_many_comparisons_without_a_key_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_COMPARISONS", 3)
    corpus = lg.parse(conllu("1 a x\n2 b x"))
    assert found(corpus, "R = count all { W[], W.form != X.form, W.lemma = X.lemma }") == [1, 1]
    with pytest.raises(lg.LimitError, match="compares 2 values with 2 others"):
        found(corpus, "R = count all { W[], W.form != X.form }")


def test_tables_that_need_no_other_share_a_pass(save):
    sentences = []
    path = save("a.conllu", text_of(random_words(1)))
    corpus = lg.read(path, stream=True, on_progress=lambda count, _: sentences.append(count))
    matches = corpus.query("N = count all { _[] }, M = count all { _ -> _ }, not all { _[NP] }")
    assert not sentences
    assert (len(matches), sentences) == (6, [6, 6])


def test_standard_input_is_read_once_and_a_limit_cuts_no_table(run, save, monkeypatch):
    words = random_words(2, sentences=20)
    monkeypatch.setattr(lines, "SHARD_BYTES", 500)
    with save("a.conllu", text_of(words)).open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        result = run("query", "X[], N = count all { _[] }", "-", "--limit", 1, "--format", "json")
    assert f'"N":{len(words)},' in result.out.replace(" ", "")


@pytest.mark.parametrize(
    ("derived", "count"),
    [
        (lambda piped: piped + lg.parse(conllu("1 c c")), 3),
        (lambda piped: piped.map(lambda shard: shard), 2),
        (lambda piped: piped.filter("_[form=a]"), 1),
    ],
)
def test_standard_input_behind_another_corpus(derived, count, save, monkeypatch):
    with save("a.conllu", conllu("1 a a\n\n1 b b")).open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        corpus = derived(lg.read("-", stream=True))
        assert found(corpus, "R = count all { _[] }") == [count] * count


def test_a_rule_writes_a_concat_as_its_sentence_is_spelled():
    forms = ["\xe9", "e\u0301"]
    text = "\n\n".join(f"1 a a X _ _ 0 root\n2 {x} b X _ _ 1 dep\n3 c c X _ _ 1 dep" for x in forms)
    rules = lg.parse_rules('rule r: X[form=a] => X.lemma = concat(W.form, "+") { X -> W }.')
    written = lg.parse(conllu(text)).rewrite(rules).to_text()
    assert re.findall(r"1\ta\t(.*?)\t", written) == [f"{form}+c" for form in forms]


def test_an_earlier_pass_says_nothing(save):
    diffs = []
    corpus = lg.read(save("a.conllu", conllu("1 a a X _ _ 0 root")), stream=True)
    edited = corpus.rewrite(lg.parse_rules("rule r: X[] => X.lemma = b."), on_diff=diffs.append)
    assert (len(edited.query("count all { _[lemma=b] } = 1")), len(diffs)) == (1, 1)


def test_grouping_filtering_and_checking(save):
    words = random_words(3)
    corpus = lg.read(save("a.conllu", text_of(words)), stream=True)
    frequency = 'count all { W[lemma="{X.lemma}"] }'
    counts = Counter(len(like(word, words)) for word in words)
    table = corpus.query("X[]").group_by(frequency, f"{frequency} > 2")
    assert sorted(table.rows()) == sorted((n, n > 2, count) for n, count in counts.items())
    rare = [word for word in words if len(like(word, words)) == min(counts)]
    pattern = f"X[], {frequency} = {min(counts)}"
    assert len(corpus.filter(pattern)) == len({word.sentence for word in rare})
    assert lg.check(corpus, lg.parse_rules(f"forbid f: {pattern}.")).counts() == {"f": len(rare)}


def test_why_and_the_plan_show_the_all():
    corpus = lg.parse(conllu("1 goes go\n\n1 went go"))
    pattern = 'X[form=went], L = X.lemma, N = count all { W[lemma="{L}"] }'
    assert "2 = count all { W.lemma = go }" in str(lg.why(corpus, pattern)[0])
    assert re.search(
        r" 1 +the table of the all at <pattern>:1:32", str(lg.explain(corpus, pattern))
    )


@pytest.mark.parametrize("condition", [c for c in VALUES if re.search("sum|concat.*all|gender", c)])
def test_a_compiled_program_is_solved_on_the_whole_corpus(condition, save):
    words = random_words(4, sentences=3)
    corpus = lg.parse(text_of(words))
    with pytest.warns(UserWarning, match="@functions"):
        program = save("a.lp", to_asp(RULES, f"X[], {condition}"))
    values = [re.findall('"(.*)"', atom)[0] for atom in corpus.run_asp(program)["atom"]]
    assert ([float(v) for v in values] if "sum" in condition else values) == [
        value if "sum" in condition else str(value) for value in found(corpus, condition)
    ]


def test_clingo_alone_runs_a_compiled_not_all():
    corpus = lg.parse(text_of(random_words(5)))
    pattern = "X[], not all { W[Gender=Fem] -> _, W.lemma = X.lemma }"
    atoms = model(corpus.to_text("asp") + to_asp(RULES, pattern))
    assert 0 < len(atoms) == len(corpus.query(pattern)) < len(corpus.query("X[]"))


def test_a_choice_may_read_a_table():
    rules = lg.parse_rules("""
        maybe key(X), exactly one :- X[].
        minimize N: key(X), N = count all { W[lemma="{X.lemma}"] }.
    """)
    corpus = lg.parse(conllu("1 a a\n2 b b\n\n1 c c\n2 a a"))
    assert corpus.query("key(X)", rules).to_polars()["X"].to_list() == ["b", "c"]


def test_all_is_still_a_name():
    rules = lg.parse_rules("""
        all(X) :- X[lemma=all]. all :- all(_). kind(all). rules all { } run all.
        some(X) :- X[], not all(X), not all (X), all, not not all, kind(K), K = all.
    """)
    assert len(lg.parse(conllu("1 all all\n2 b b")).query("some(X)", rules)) == 1


def test_only_a_text_that_is_looked_up_can_be_too_long():
    corpus = lg.parse(conllu("\n\n".join([f"1 {'a' * 60_000} a"] * 2 + ["1 b b"])))
    pattern = 'X[lemma={}], T = concat(W.form, " ") all {{ W[], W.lemma = X.lemma }}'
    assert corpus.query(pattern.format("b")).to_polars()["T"].to_list() == ["b"]
    with pytest.raises(lg.LimitError, match="longer than 100,000 bytes"):
        corpus.query(pattern.format("a"))


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("p(X) :- X[], not all { X -> _ }.", "1:24: X is matched outside all {…} too"),
        ("p(X) :- X[], not all { W[], W != X }.", "1:34: X is matched outside all {…} too"),
        ("p(X) :- X[], not all { W[], not W.a = X.a }.", "1:39: all {…} cannot use X"),
        ("p(N) :- X[], K = X.a, N = sum(K) all { _[] }.", "1:31: all {…} cannot use K"),
        ("p(X) :- X[], not all { W[], W.a > K }.", "unsafe variable K"),
        ("p(X) :- X[], not all { p(_) }.", "p/1 depends on itself"),
        ("p(0). p(N) :- N = min(M) all { p(M) }.", "p/1 depends on itself"),
        ("p(T) :- X[], T = concat(X.a, X.b) { _[] }.", "the separator is a fixed string"),
        ("metric m(X) :- X[], not all { _[NP] }.", "a task cannot use all"),
        ("maybe p(X) :- X[]. forbid f: count all { p(_) } > 1.", "this all reads a maybe"),
    ],
)
def test_mistakes(rules, message):
    with pytest.raises(lg.RuleError, match=re.escape(message)):
        lg.parse_rules(rules)


def test_verbs_that_are_never_passive(shared_data):
    corpus = lg.read(shared_data / "ud-ewt/dev.conllu")
    verbs = corpus.query("V[upos=VERB]").to_polars("V.lemma", "V.Voice")
    passive = set(verbs.filter(verbs["V.Voice"] == "Pass")["V.lemma"])
    never = corpus.query('V[upos=VERB], not all { _[upos=VERB, Voice=Pass, lemma="{V.lemma}"] }')
    assert len(never) == sum(lemma not in passive for lemma in verbs["V.lemma"]) > 0
