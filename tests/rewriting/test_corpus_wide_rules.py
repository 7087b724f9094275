"""What an `all` sees in a rewrite."""

import pytest

import logicgraph as lg
from tests.support.corpora import conllu

pytestmark = pytest.mark.filterwarnings("ignore::logicgraph.SpellingWarning")

FREQUENCY = 'N = count all { W[lemma="{X.lemma}"] }'
NOTE = f"rule note: X[], {FREQUENCY} => X.misc.N = N. "
MERGE = "rule merge: X[lemma=b] => X.lemma = a. "


@pytest.fixture
def passes():
    return []


@pytest.fixture
def corpus(save, passes):
    """Each sentence is a shard."""
    paths = [
        save(f"{n}.conllu", conllu(f"1 {x} {x} X _ _ 0 root\n2 {y} {y} X _ _ 1 dep"))
        for n, (x, y) in enumerate(["ab", "ac", "bc"])
    ]
    return lg.read(paths, stream=True, on_progress=lambda count, _: passes.append(count / 3))


def notes(corpus, rules, **options):
    result = corpus.rewrite(lg.parse_rules(rules), **options)
    return "".join(result.query("X[]").to_polars("X.misc.N")["X.misc.N"].fill_null("-"))


@pytest.mark.parametrize(
    ("rules", "expected", "pass_count"),
    [
        (NOTE + MERGE, "222222", 2),
        (MERGE + NOTE, "444242", 2),
        (NOTE + MERGE + NOTE.replace("note", "again"), "444242", 3),
        (NOTE + NOTE.replace("note", "again").replace("N = N", "N = N + 1"), "333333", 2),
        ("rule drop: X[lemma=a] -> _[lemma=b] => discard X." + NOTE, "1212", 2),
        (f"repeat {{ {NOTE} rule label: E: _ -[dep]-> _ => E.label = obj. }}", "222222", 2),
        (f"once {{ rule first: X[], {FREQUENCY} => X.lemma = z, X.misc.N = N. }}", "2-2-2-", 2),
    ],
)
def test_a_rule_sees_the_corpus_as_it_stands_before_it(corpus, passes, rules, expected, pass_count):
    assert (notes(corpus, rules), round(sum(passes))) == (expected, pass_count)


@pytest.mark.parametrize("engine", ["clingo", "pydatalog"])
def test_on_the_other_engines(corpus, engine):
    corpus = lg.Corpus(list(corpus.shards))
    assert notes(corpus, MERGE + NOTE, engine=engine) == "444242"


@pytest.mark.parametrize(
    "rules",
    [
        f"repeat {{ {NOTE} {MERGE} }}",
        f"try {{ {MERGE} {NOTE} }}",
        f"rules r {{ {NOTE} }} run r. {MERGE} run r.",
        f"one by one {{ rule r: X[], {FREQUENCY}, N > 1 => delete X. }}",
        "repeat { rule r: A -> B, not all { _ -> _ -> _ } => reverse B. }",
    ],
)
def test_a_table_that_may_change_within_a_block_is_refused(corpus, rules):
    with pytest.raises(lg.RuleError, match="may change what the all reads"):
        corpus.rewrite(lg.parse_rules(rules))


def test_a_forbid_sees_the_whole_result(corpus):
    corpus = lg.Corpus(list(corpus.shards))
    assert notes(corpus, f"{MERGE} forbid rare: X[], {FREQUENCY}, N < 2.") == "------"
    assert notes(corpus, f"{MERGE} forbid old: X[], {FREQUENCY}, N > 1.") == "------"
    with pytest.raises(lg.RewriteError, match="breaks forbid common"):
        notes(corpus, f"{MERGE} forbid common: X[form=a], {FREQUENCY}, N > 3.")


def test_keeping_going_with_a_forbid_whose_table_no_rule_changes(corpus):
    rules = f"{NOTE} forbid f: X[form=c, misc.N=*], {FREQUENCY}, N > 1."
    with pytest.warns(lg.RefusalWarning):
        assert notes(corpus, rules, keep_going=True) == "22----"


def test_a_sentence_that_is_left_as_it_was_counts_as_it_was(corpus):
    rules = f"{MERGE} {NOTE} forbid f: _[form=b, lemma=a] -> _[form=c]."
    with pytest.warns(lg.RefusalWarning):
        assert notes(corpus, rules, keep_going=True) == "3332--"
    with pytest.warns(lg.RefusalWarning):
        rules += f"forbid common: X[], {FREQUENCY}, N > 3."
        assert notes(corpus, rules, keep_going=True) == "3332--"


def test_a_sentence_that_is_illegal_only_while_it_counts_as_edited(corpus):
    rules = f"{MERGE} {NOTE} forbid f: _[form=b, misc.N=4] -> _."
    with pytest.raises(lg.RuleError, match="keeps changing with what this all finds"):
        notes(corpus, rules, keep_going=True)


@pytest.mark.parametrize(
    ("rule", "counted", "expected"),
    [
        ("rule r: A[form=a], B[form=b] => join before B, attach B to A.", "_[sentence=1]", "33333"),
        ("once { rule r: W[] => W.lemma = z. }", "_[lemma=z]", "22222"),
        ("rule r: W[form=d] => discard W.", "not _[form=z]", "111"),
    ],
)
def test_in_the_scope_of_documents(rule, counted, expected):
    first, second = (
        lg.parse(conllu("\n\n".join(f"1 {x} {x} X _ _ 0 root" for x in forms)))
        for forms in ("abc", "dd")
    )
    rules = f"scope document. {rule} rule n: X[], N = count all {{ {counted} }} => X.misc.N = N."
    rules += " forbid f: X[], count all { _[misc.N=*] } > 5."
    assert notes(first + second, rules) == expected


def test_why(corpus):
    (first,) = lg.why_edited(corpus, lg.parse_rules(MERGE + NOTE), rule="note", limit=1)
    assert first.edits == ("a/1.misc.N = 4",)
