import sys
from collections import Counter
from math import log2

import numpy as np
import polars as pl
import pytest
from scipy.stats import chi2_contingency

import logicgraph as lg
from logicgraph.api import frequencies
from tests.support.commands import DEV, TRAIN
from tests.support.corpora import conllu

CLAUSES = conllu("""
    # newdoc id = farm
    # sent_id = a
    1 Goats goat NOUN _ _ 3 nsubj
    2 will will AUX _ _ 3 aux
    3 eat eat VERB _ _ 0 root
    4 hay hay NOUN _ _ 3 obj

    # sent_id = b
    1 Hay hay NOUN _ _ 3 obj
    2 they they PRON _ _ 3 nsubj
    3 eat eat VERB _ _ 0 root

    # newdoc id = town
    # sent_id = c
    1-2 Dámelo
    1 Da dar VERB _ _ 0 root
    2 lo lo PRON _ _ 1 obj
""")
OBJECTS = "V -[obj]-> O"


def pairs(*rows):
    """The matches in a corpus that has a word for each pair of a form and a lemma."""
    words = "".join(f"1\t{form}\t{lemma}\t_\t_\t_\t0\troot\t_\t_\n\n" for form, lemma in rows)
    return lg.parse(words).query("X[]")


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("V << O", [True, False, True]),
        ("V -[aux]-> _", [True, False, False]),
        ("not V -[nsubj]-> _", [False, False, True]),
        ("V -> X[upos=NOUN]", [True, False, False]),  # X is not O
        ("V -[nsubj]-> S, S < V", [False, True, False]),
        ("O[upos=PRON]", [False, False, True]),
        ('O.lemma = "hay"', [True, True, False]),
        ("count { V -> _ } > 2", [True, False, False]),
        ("_[upos=AUX]", [True, False, False]),
        ("modal(V)", [True, False, False]),
        ("_[type=token] -[type=member]-> V", [False, False, True]),
        ("count { V -> _ }", [3, 2, 1]),
        ('count all { _[lemma="{V.lemma}"] }', [2, 2, 1]),
        ('count all { _[lemma="{V.lemma}"] } > 1', [True, True, False]),
        ("document", ["farm", "farm", "town"]),
    ],
)
def test_a_condition_or_a_document_is_a_column(key, values):
    rules = lg.parse_rules("modal(V) :- V -[aux]-> _.")
    matches = lg.parse(CLAUSES).query(OBJECTS + ". % a comment", rules)
    assert matches.to_polars(key).get_column(key).to_list() == values
    assert dict(matches.group_by(key).rows()) == Counter(values)


@pytest.mark.parametrize("engine", ["clingo", "pydatalog"])
def test_a_condition_on_an_unbound_node_is_false_on_any_engine(engine):
    matches = lg.parse(CLAUSES).query(OBJECTS + ", optional { V -[aux]-> A }", engine=engine)
    assert matches.to_polars("A << V")["A << V"].to_list() == [True, False, False]


def test_a_condition_finds_the_tokens_behind_an_index(save, tmp_path):
    lg.index(save("a.conllu", CLAUSES), tmp_path / "a.lgi")
    matches = lg.read(tmp_path / "a.lgi").query(OBJECTS)
    assert matches.group_by("_[type=token] -[type=member]-> V").rows() == [(False, 2), (True, 1)]


def test_a_mistake_in_a_condition_has_its_place():
    matches = lg.parse(CLAUSES).query("V -[obj]-> O,\nV[]")
    with pytest.raises(lg.RuleError, match=r"^<expression>:1:9: unknown predicate modal/1"):
        matches.group_by("V << O, modal(V)")
    with pytest.raises(lg.RuleError, match="A << B names no variable of the pattern"):
        matches.group_by("A << B")
    with pytest.warns(lg.SpellingWarning, match="did you mean aux"):
        matches.group_by("V -[auxx]-> _")


def test_shares_are_of_all_matches_or_within_a_key():
    matches = lg.parse(CLAUSES).query(OBJECTS)
    assert matches.group_by("V << O", shares=True).rows() == [(True, 2, 2 / 3), (False, 1, 1 / 3)]
    assert matches.group_by("document", "V << O", shares="document").rows() == [
        ("farm", False, 1, 0.5),
        ("farm", True, 1, 0.5),
        ("town", True, 1, 1.0),
    ]
    table = matches.group_by("document", "V << O", shares="V << O", two_way=True)
    assert table.to_dict(as_series=False) == {
        "document": ["farm", "town"],
        "true": [0.5, 0.5],
        "false": [1.0, 0.0],
    }


def test_association_agrees_with_scipy():
    random = np.random.default_rng(0)
    rows = [(f"f{n}", f"l{(n + random.geometric(0.6)) % 5}") for n in random.integers(4, size=120)]
    matches = pairs(*rows)
    table = matches.group_by("X", "X.lemma", association=True)
    crossed = matches.group_by("X", "X.lemma", association=True, two_way=True)
    assert table["log_likelihood"].is_sorted(descending=True)
    forms, lemmas = Counter(form for form, _ in rows), Counter(lemma for _, lemma in rows)
    listed = {(form, lemma): rest for form, lemma, *rest in table.rows()}
    assert len(listed) < len(forms) * len(lemmas)
    for form, *cells in crossed.rows():
        for lemma, cell in zip(crossed.columns[1:], cells, strict=True):
            both, first, second = rows.count((form, lemma)), forms[form], lemmas[lemma]
            counts = [[both, first - both], [second - both, len(rows) - first - second + both]]
            test = chi2_contingency(counts, correction=False, lambda_="log-likelihood")
            expected = test.expected_freq[0, 0]
            signed = np.sign(both - expected) * test.statistic
            assert cell == pytest.approx(signed)
            if both:
                pmi, dice = log2(both / expected), 14 + log2(2 * both / (first + second))
                assert listed[form, lemma] == pytest.approx([both, expected, signed, pmi, dice])


def test_a_key_with_one_value_has_no_association():
    table = pairs(("a", "x"), ("b", "x")).group_by("X", "X.lemma", association="pmi")
    assert table["log_likelihood", "pmi"].rows() == [(0, 0), (0, 0)]


def test_any_value_can_head_a_column(tmp_path):
    matches = pairs(*(("w", lemma) for lemma in ("*", "^.*$", "X", "=a", "_", "count")))
    table = matches.group_by("X", "X.lemma", two_way=True)
    assert table.columns == ["X", "*", "=a", '"X"', "^.*$", "count", "_"]
    for name in "t.txt", "t.json", "t.csv":
        matches.write(tmp_path / name, group_by=["X", "X.lemma"], two_way=True)
    assert (tmp_path / "t.csv").read_text() == 'X,*,\'=a,"""X""",^.*$,count,_\nw,1,1,1,1,1,1\n'


@pytest.mark.parametrize("options", [{"shares": "X"}, {"association": True}, {"two_way": True}])
def test_no_matches_make_an_empty_table(options, tmp_path):
    matches = pairs(("a", "x")).head(0)
    assert matches.write(tmp_path / "t.txt", group_by=["X", "X.lemma"], **options) == 0
    assert len((tmp_path / "t.txt").read_text().splitlines()) == 1


def test_a_two_way_table_has_a_limit(monkeypatch):
    monkeypatch.setattr(frequencies, "MAX_COLUMNS", 1)
    with pytest.raises(lg.LimitError, match="1 rows and 2 columns"):
        pairs(("a", "x"), ("a", "y")).group_by("X", "X.lemma", two_way=True)


def test_wide_characters_are_aligned(tmp_path):
    pairs(("猫猫", "x"), ("e\u0301", "y")).write(tmp_path / "t", group_by=["X", "X.lemma"])
    assert (tmp_path / "t").read_text().splitlines()[1:] == ["    1  é     y", "    1  猫猫  x"]


def test_the_limit_cuts_a_finished_table(run, among_examples_in_small_shards):
    keys = ["file", "V[Tense=Past, upos=/V[,E]/]"]
    table = lg.read(TRAIN, DEV).query(OBJECTS).group_by(*keys, shares=True, association="pmi")
    options = "--group-by", ",".join(keys), "--shares", "--association", "pmi", "--limit", 2
    assert run("query", OBJECTS, TRAIN, DEV, *options, "-o", "t.json").status == 0
    assert len(table) > 2
    assert pl.read_json("t.json").equals(table[:2])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--shares", "it needs --group-by"),
        ("--seed 1", "it needs --sample"),
        ("--group-by V --two-way", "needs two keys to group by, not 1"),
        ("--group-by V,O --association pni", "did you mean pmi?"),
        ("--group-by V,O --shares-within file", "file is none"),
        ("--group-by V --format conllu", "and not as conllu"),
        ("--group-by V --chart a.gif", "a chart is written as SVG, PNG or PDF"),
        ("-o a.svg", "nothing to group by"),
        ("--count --format conllu", "--count prints a number"),
        ("--format conlu", "did you mean conllu?"),
        ("--context 1 --count", "a concordance takes no --count"),
        ("--concordance --format conllu", "a concordance is written as text"),
        ("--explain --sample 1", "no --sample"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, message, run, among_examples_in_small_shards):
    status, out, err = run("query", OBJECTS, DEV, *options.split())
    assert (bool(status), out) == (True, "")
    assert message in " ".join(err.split())


def test_facts_alone_are_counted_with_their_long_numbers_exact(run, save):
    rules = save("ids.lg", "id(a, 9007199254740993). id(b, 9007199254740993).")
    status, out, _ = run("query", "id(X, N)", "--rules", rules, "--group-by", "N")
    assert (status, out.split()) == (0, ["count", "N", "2", "9007199254740993"])
    ids = lg.parse_rules("", facts={"id": pl.DataFrame({"n": [2**53 + 1]})})
    assert lg.query("id(N)", ids).group_by("N").rows() == [(2**53 + 1, 1)]


def test_tables_go_to_pandas(monkeypatch):
    matches = lg.parse(CLAUSES).query(OBJECTS)
    assert matches.to_pandas("V << O")["V << O"].tolist() == [True, False, True]
    assert matches.group_by("sent_id").to_pandas().to_numpy().tolist() == [[n, 1] for n in "abc"]
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(lg.LogicGraphError, match=r"logicgraph\[pandas\]"):
        matches.to_pandas()


def test_word_order_in_a_real_treebank(shared_data):
    path, before = shared_data / "ud-other/Lithuanian-ALKSNIS/test.conllu", Counter()
    for cells in (line.split("\t") for line in path.read_text().splitlines()):
        if cells[7:8] == ["obj"]:
            before[int(cells[6]) < int(cells[0])] += 1
    assert dict(lg.read(path).query(OBJECTS).group_by("V << O").rows()) == before


def test_a_negative_limit_leaves_no_row():
    assert lg.parse(CLAUSES).query("X[]").write("-", group_by="X", limit=-2) == 0
