"""Data frames as facts, and functions on columns."""

import pickle
import random
from collections import Counter
from threading import Lock

import numpy as np
import pandas as pd
import polars as pl
import pytest

import logicgraph as lg
from logicgraph.engine.registry import NAMES

TEXT = "".join(
    f"1\t{subject}\t{subject}\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\t{verb}\t{verb}\tVERB\t_\t_\t0\troot\t_\t_\n\n"
    for subject, verb in [("dogs", "bark"), ("cats", "purr"), ("dogs", "run"), ("café", "shut")]
)


@pytest.fixture
def corpus():
    return lg.parse(TEXT)


def rows(corpus, pattern, rules="", engine=None, **given):
    pattern = lg.parse_pattern(pattern, lg.parse_rules(rules, **given))
    values = [name for name in pattern.variables if name not in pattern.query.objects]
    return corpus.query(pattern, engine=engine).to_polars().select(values).rows()


@pytest.mark.parametrize(
    "facts",
    [
        pl.DataFrame({"word": ["dogs", "cafe\u0301", "dogs"], "legs": [4, 0, 4]}),
        pl.LazyFrame({"word": ["dogs", "café"], "legs": [4, 0]}).cast({"word": pl.Categorical}),
        pd.DataFrame({"word": ["dogs", "café", None], "legs": [4, 0, 2]}, index=[5, 7, 9]),
        pd.DataFrame({"word": ["dogs", "café"], "legs": [4, 0]}, dtype=object),
        pd.Series({"dogs": 4, "café": 0}),
        pd.Series(["dogs"] * 4 + ["café"], name="word").value_counts().replace(1, 0),
        [("dogs", 4), ("café", np.int8(0))],
        {"dogs": 4, "café": 0, "cats": None},
    ],
)
def test_each_kind_of_table_is_a_predicate(corpus, facts):
    found = rows(corpus, "X[], legs(X.lemma, N)", facts={"legs": facts})
    assert repr(found) == "[(4,), (4,), (0,)]"


@pytest.mark.parametrize(
    ("facts", "count"),
    [(["dogs", 3], 2), ({"cats"}, 1), (np.array(["run"]), 1), (pl.Series(["run"]), 1), ([], 0)],
)
def test_values_alone_are_a_predicate_of_one_argument(corpus, facts, count):
    assert len(corpus.query(lg.parse_pattern("X[], of(X.form)", facts={"of": facts}))) == count


@pytest.mark.parametrize("engine", NAMES)
def test_a_null_matches_only_the_anonymous_variable(corpus, engine):
    table = [
        ("dogs", 0.1, None, [1, 2]),
        ("cats", float("nan"), True, None),
        (None, 2.0, True, None),
    ]
    given = {"facts": {"pet": table}, "engine": engine}
    assert rows(corpus, "X[], pet(X.form, N, _, _)", **given) == [(0.1,), (0.1,)]
    assert rows(corpus, "X[], pet(X.form, _, B, _)", **given) == [("true",)]
    assert rows(corpus, "X[form=run], N = count { pet(_, _, _, _) }", **given) == [(3,)]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (np.ma.masked_equal([1, 2], 2), [1]),
        (pl.Series([2**64 - 1], dtype=pl.UInt64), ["18446744073709551615"]),
        (["007", 1.0, True], ["007", "1", "true"]),
        ([2, True], ["2", "true"]),
        (["a", pd.NA, pd.NaT], ["a"]),
        (pd.cut(pd.Series([1, 9]), [0.5, 5.5]), ["(0.5, 5.5]"]),
        (pd.Series([np.array([1.0, 2.0]), None]), [[1.0, 2.0]]),
    ],
)
def test_unusual_cells(corpus, cells, expected):
    assert [v for (v,) in rows(corpus, "X[form=run], p(V)", facts={"p": cells})] == expected


def test_numbers_join_whatever_their_type(corpus):
    facts = {"a": pl.Series([3.0, 0.1], dtype=pl.Float32), "b": [3, 0.1], "c": pl.Series([3])}
    assert rows(corpus, "X[form=run], a(N), b(N)", facts=facts) == [(0.1,), (3,)]
    assert rows(corpus, "X[], N = length(X.form), a(N), c(N)", facts=facts) == [(3,)]


@pytest.mark.parametrize("engine", NAMES)
def test_a_file_adds_to_the_rows_of_a_frame(corpus, engine, tmp_path):
    (tmp_path / "near.lg").write_text("near(A, B) :- near(B, A). near(dogs, bark).")
    rules = lg.load_rules(tmp_path / "near.lg", facts={"near": [("cats", "dogs")]})
    found = corpus.query("X[form=dogs], near(X.form, Y)", rules, engine)
    assert found.group_by("Y").rows() == [("bark", 2), ("cats", 2)]


@pytest.mark.parametrize(
    ("cells", "key", "expected"),
    [
        ([*map(str, range(500)), "run"], "X.form", "run"),
        (np.arange(500) * 0.1, "length(X.form) / 10", 0.3),
    ],
)
def test_only_the_rows_asked_for_become_symbols(corpus, cells, key, expected):
    assert rows(corpus, f"X[form=run], K = {key}, p(K)", facts={"p": cells}) == [(expected,)]
    assert all(len(shard.symbols) < 100 for shard in corpus.shards)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"facts": pl.DataFrame()}, "facts are given by name, and not as a DataFrame"),
        ({"facts": {"Freq": []}}, "rules cannot call anything named 'Freq'"),
        ({"facts": {"p": "p.csv"}}, "p: expected a data frame, a list or a dict, not str"),
        ({"facts": {"p": [("a",), ("a", "b")]}}, "some rows have 1 values, and others 2"),
        ({"facts": {"p": {"word": ["a"], "share": [0.5]}}}, "lists of this dict may be columns"),
        ({"facts": {"p": {"from": [1, 2], "to": [2, 3]}}}, r"pass pl.DataFrame\(the_dict\)"),
        ({"facts": {"p": [("a", ["b"])]}}, "column 2 has lists of other things than numbers"),
        ({"facts": {"p": pl.DataFrame({"v": [[1], [1, 2]]})}}, "column v has vectors of 1 numbers"),
        ({"facts": {"p": [object()]}}, "column 1 has values of type object"),
        ({"functions": {"f": {"a": 1}}}, "f is a dict, and cannot be called"),
    ],
)
def test_what_cannot_be_given_is_refused(given, message):
    with pytest.raises(lg.RuleError, match=message):
        lg.parse_rules("", **given)


def test_a_call_with_too_many_arguments_is_told_how_the_facts_were_read():
    with pytest.raises(
        lg.RuleError, match="the facts are p/2: a dict gives each key with its value"
    ):
        lg.parse_pattern("p(X, Y, Z)", facts={"p": {"x": [0.1], "y": [0.2], "z": [0.3]}})


@pytest.mark.parametrize("engine", NAMES)
def test_a_function_gets_distinct_values_in_one_batch(engine):
    calls = []

    def size(words):
        calls.append(words.to_list())
        return [len(word) if word != "run" else None for word in words]

    found = rows(
        lg.parse(TEXT * 6), "X[upos=VERB], N = size(X.form)", "", engine, functions={"size": size}
    )
    assert repr(found) == repr([(4,)] * 18)
    assert calls == [["bark", "purr", "run", "shut"]]


@pytest.mark.parametrize("engine", NAMES)
def test_functions_get_numbers_and_vectors_as_such(corpus, engine):
    functions = {
        "embed": lambda words: np.array([[len(word), 0.5] for word in words]),
        "dot": lambda a, b: (a.to_numpy() * b.to_numpy()).sum(axis=1),
        "twice": lambda numbers: numbers * 2,
    }
    rules = "vector(X, embed(X.form)) :- X[]."
    pattern = "V[form=run] -> S, D = dot(embed(V.form), embed(S.form)), N = twice(count { V -> _ })"
    assert rows(corpus, pattern, rules, engine, functions=functions) == [(12.25, 2)]
    pattern = "X[form=run], D = sum(dot(E, E)) { vector(X, E) }"
    assert rows(corpus, pattern, rules, engine, functions=functions) == [(9.25,)]


@pytest.mark.parametrize("engine", NAMES)
def test_functions_in_negation_recursion_and_as_conditions(corpus, engine):
    functions = {"half": lambda n: n // 2, "is_odd": lambda n: n % 2 == 1}
    rules = """step(X, 3 * length(X.form)) :- X[form=purr].
        step(X, half(N)) :- step(X, N), not is_odd(N)."""
    assert rows(corpus, "step(X, N)", rules, engine, functions=functions) == [(12,), (3,), (6,)]


@pytest.mark.parametrize("engine", NAMES)
@pytest.mark.parametrize("condition", ["legs(X.form) > 2", "not legs(X.form) < 3"])
def test_the_tests_on_its_arguments_come_before_a_function(corpus, engine, condition):
    functions = {"legs": lambda words: [{"dogs": 4}[word] for word in words]}
    pattern = f"{condition}, X[upos=NOUN], not X.form = /^c/, W = X.form"
    assert rows(corpus, pattern, "", engine, functions=functions) == [("dogs",)] * 2


def test_a_matrix_of_one_column_holds_numbers(corpus):
    functions = {"score": lambda words: np.full((len(words), 1), 0.5)}
    assert rows(corpus, "X[form=run], N = score(X.form), N > 0", functions=functions) == [(0.5,)]


def test_a_function_cannot_give_vectors_in_one_shard_and_numbers_in_another():
    corpus = lg.parse(TEXT) + lg.parse(TEXT.replace("run", "sit"))
    functions = {"f": lambda words: [[0.5, 1.0] if word == "run" else 1 for word in words]}
    with pytest.raises(lg.RuleError, match="returned both lists and single values"):
        rows(corpus, "X[form=run|sit], N = f(X.form)", functions=functions)


def test_a_function_inside_all_gets_numbers(corpus):
    pattern = "X[form=run], S = sum(twice(N)) all { Y[upos=NOUN], N = length(Y.form) }"
    assert rows(corpus, pattern, functions={"twice": lambda n: n * 2}) == [(32,)]


def test_a_choice_may_depend_on_a_function(corpus):
    rules = "maybe pick(X) :- X[]. maximize N: pick(X), N = worth(X.form)."
    functions = {"worth": lambda words: [1 if word == "purr" else -1 for word in words]}
    assert rows(corpus, "pick(X), W = X.form", rules, functions=functions) == [("purr",)]


def test_a_function_hides_a_built_in_one_and_stays_with_its_rules(corpus):
    pattern = "V[form=run] -> S, D = distance(V.form, S.form)"
    assert rows(corpus, pattern, functions={"distance": lambda a, b: a + b}) == [("rundogs",)]
    assert rows(corpus, pattern, functions={"distance": lambda a, b: b + a}) == [("dogsrun",)]


@pytest.mark.parametrize("engine", NAMES)
def test_a_function_may_have_a_name_that_an_engine_treats_apart(corpus, engine):
    functions = {"default": lambda a, b: a + b, "integer": lambda words: words.str.len_chars()}
    pattern = "V[form=run] -> S, D = default(V.form, S.form), N = integer(D)"
    assert rows(corpus, pattern, "", engine, functions=functions) == [("rundogs", 7)]


def test_functions_in_rewrites_and_groups(corpus):
    functions = {"back": lambda words: words.str.reverse(), "size": lambda w: w.str.len_chars()}
    rules = lg.parse_rules("rule r: X[upos=VERB] => X.lemma = back(X.form).", functions=functions)
    groups = corpus.rewrite(rules).query("X[lemma=/^(krab|nur|rrup)$/]", rules)
    assert groups.group_by("size(X.lemma)").rows() == [(4, 2), (3, 1)]


def test_a_pattern_takes_its_functions_and_frames_to_other_processes(corpus):
    given = {"facts": {"legs": {"dogs": 4}}, "functions": {"half": lambda n: n / 8}}
    sent = pickle.dumps(lg.parse_pattern("X[], legs(X.form, N), H = half(N)", **given))
    assert corpus.query(pickle.loads(sent)).group_by("H").rows() == [(0.5, 2)]


def test_a_function_that_cannot_be_sent_is_named():
    lock = Lock()
    rules = lg.parse_rules("", functions={"f": lambda words: lock})
    with pytest.raises(lg.RuleError, match="the function f cannot be sent to another process"):
        pickle.dumps(rules)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda words: words[:1], "returned 1 results for 7 values"),
        (lambda words: (1 / 0 for _ in words), "raised ZeroDivisionError"),
        (len, "returned int\n"),
        (lambda words: "abcdefg", "returned str\n"),
        (lambda words: [{}] * 7, "returned values of type dict"),
        (lambda words: words.str.split(""), "returned lists of other things than numbers"),
        (lambda words: np.zeros((7, 2, 2)), "returned 3 dimensions"),
        (lambda words: words.to_frame(), "returned DataFrame\n"),
    ],
)
def test_a_wrong_result_is_an_error_at_the_call(corpus, function, message):
    with pytest.raises(lg.RuleError, match=f"<rules>:2:9: the function f {message}"):
        rows(corpus, "p(N)", "p(N) :- X[],\n    N = f(X.form).", functions={"f": function})


@pytest.mark.parametrize("engine", NAMES)
def test_an_exception_is_the_cause(corpus, engine):
    with pytest.raises(lg.RuleError, match="1:10: the function f raised AttributeError") as caught:
        rows(corpus, "X[], N = f(X.form)", engine=engine, functions={"f": lambda w: w.lower()})
    assert isinstance(caught.value.__cause__, AttributeError)


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("X[], N = f(X)", "X is a node or an edge, but a value is needed"),
        ("X[], f(X)", "a function takes values"),
        ("X[], f(X.form)", "stands as a condition, but returned no booleans"),
        ("X[], N = embed(X.form)", 'unknown function embed(.|\n)*functions={"embed"'),
    ],
)
def test_a_wrong_call_is_refused(corpus, pattern, message):
    with pytest.raises(lg.RuleError, match=message):
        rows(corpus, pattern, functions={"f": lambda words: words})


TASK = """
metric tags(X, X.xpos) :- X[].
input { rule strip: X[] => unset X.xpos. }
rule tag trained: X[] => X.xpos = ?.
feature size(X, size(X.form)) :- X[].
feature pet(X) :- X[], pets(X.form).
"""


def test_a_model_holds_neither_facts_nor_functions(tmp_path):
    gold = lg.parse(TEXT.replace("NOUN\t_", "NOUN\tN").replace("VERB\t_", "VERB\tV") * 5)
    facts, functions = {"pets": ["dogs"]}, {"size": lambda words: words.str.head(1)}
    (tmp_path / "task.lg").write_text(TASK)
    task = lg.load_task(tmp_path / "task.lg", facts=facts, functions=functions | {"spare": len})
    learned = lg.learn(gold, task, preset="quick")
    for _ in range(2):
        learned.save(tmp_path / "model")
    with pytest.raises(lg.ModelError, match="needs the facts pets/1 and the function size,"):
        lg.load_model(tmp_path / "model")
    with pytest.raises(lg.ModelError, match="needs the function size,"):
        lg.load_model(tmp_path / "model", facts=facts)
    model = lg.load_model(tmp_path / "model", facts=facts, functions=functions)
    assert model.apply(gold).to_text() == gold.to_text()


@pytest.mark.parametrize("seed", range(3))
def test_a_random_frame_joins_as_a_loop_does(corpus, seed):
    chance, pairs = (
        random.Random(seed),
        [(m["S"].form, m["V"].form) for m in corpus.query("V -> S")],
    )
    cells = [*zip(*pairs, strict=True), (1, 2)]
    table = [tuple(chance.choice([*column, None]) for column in cells) for _ in range(40)]
    expected = Counter(n for pair in pairs for *key, n in set(table) if tuple(key) == pair and n)
    found = rows(corpus, "V -> S, p(S.form, V.form, N)", facts={"p": table})
    assert Counter(n for (n,) in found) == expected != {}
