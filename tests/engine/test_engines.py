"""The three engines against each other."""

import random
import subprocess
import sys

import pytest

import logicgraph as lg
from logicgraph.engine import limits, pydatalog
from logicgraph.engine.asp import running
from logicgraph.engine.columnar import bindings, fixpoint
from logicgraph.engine.flat import scalars
from logicgraph.engine.registry import NAMES
from logicgraph.language.builtins import FUNCTIONS
from logicgraph.language.printing import constant
from tests.support.corpora import conllu, program, random_corpus, read_shard
from tests.support.queries import EWT_COUNTS, chain, queries, random_program, rows, shown, shuffled
from tests.support.reference import PREDICATES, Patterns

pytestmark = pytest.mark.filterwarnings("ignore::logicgraph.SpellingWarning")
OTHERS = NAMES[1:]


@pytest.mark.parametrize("engine", OTHERS)
@pytest.mark.parametrize(("corpus", "rules", "pattern", "expected"), list(queries()))
def test_query(engine, corpus, rules, pattern, expected):
    found = lg.parse(corpus).query(pattern, lg.parse_rules(rules), engine)
    assert [" ".join(map(shown, match.values())) for match in found] == expected.splitlines()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_engines_agree_on_each_built_in_function(name):
    examples = {"text": "A.form", "number": "position(B)", "regex": "/(.)/", "group": "1"}
    examples["value"] = "B.lemma"
    nodes = iter("AB")
    arguments = (examples.get(kind) or next(nodes) for kind in FUNCTIONS[name].parameters)
    query = PREDICATES.query(f"A -> B, V = {name}({', '.join(arguments)})")
    shard = read_shard(random_corpus(random.Random(0), 3))
    first, *others = (rows(engine, shard, query) for engine in NAMES)
    assert first and others == [first, first]


@pytest.mark.parametrize("seed", range(4))
def test_engines_agree_on_random_patterns(seed):
    rng = random.Random(seed)
    shard, patterns = read_shard(random_corpus(rng, 5)), Patterns(rng)
    for _ in range(10):
        text = patterns.body([], 2, [patterns.fresh() for _ in range(rng.randint(1, 2))]).text(rng)
        query = PREDICATES.query(text)
        first, *others = (rows(engine, shard, query) for engine in NAMES)
        assert others == [first, first], text


@pytest.mark.parametrize("seed", range(10))
def test_engines_agree_on_random_programs_in_any_order(seed):
    rng = random.Random(seed)
    shard, clauses = read_shard(random_corpus(rng, 3)), random_program(rng)
    pattern = " or ".join(f"{{ p{number}(A, B, V), N = {number} }}" for number in range(4))
    texts = [shuffled(rng, clauses) for _ in range(4)]
    first, *others = (
        rows(engine, shard, program(text).query(pattern))
        for engine, text in zip(["columnar", *NAMES], texts, strict=True)
    )
    assert others == [first] * 3, texts[0]


@pytest.mark.parametrize("engine", NAMES)
@pytest.mark.parametrize("form", ["#", '"', "_", "\\", "%*", "').", "@f(1)", "{", "\0", "X"])
def test_words_that_look_like_markup(engine, form):
    corpus = lg.parse(conllu(f"1 Type type VERB _ _ 0 root\n2 {form} x SYM _ _ 1 obj"))
    for pattern in f"W[], W.form = {constant(form)}", 'W[lemma=x], F = "<{W.form}>"':
        assert [match["W"].form for match in corpus.query(pattern, engine=engine)] == [form]


@pytest.mark.parametrize("engine", OTHERS)
def test_clause_order_does_not_matter(engine):
    pattern = "_ -> A, _ -> B, _ -> C, _ -> D, A < B, B < C, C < D"
    assert len(lg.parse(chain(120)).query(pattern, engine=engine)) == 116


@pytest.mark.parametrize("engine", OTHERS)
def test_rewriting_on_another_engine(engine):
    corpus = lg.parse(random_corpus(random.Random(0), 20))
    rules = lg.parse_rules("""
        rule top: _ -[type=dep]-> X, not _ -> X => X.misc.Depth = 0.
        repeat { rule below: H -> D, D[!misc.Depth] => D.misc.Depth = H.misc.Depth + 1. }
        rule drop: X[type=empty] => delete X.
        rule mark: A < B, A.misc.Depth > B.misc.Depth => A.lemma = "{A.form}{B.form}".
    """)
    assert corpus.rewrite(rules, engine).to_text() == corpus.rewrite(rules).to_text()


@pytest.mark.parametrize("engine", NAMES)
@pytest.mark.parametrize("step", ["N + 1", '"{N}a"', '"{N}{X.form}"'])
def test_a_recursion_without_end_is_stopped(engine, step, monkeypatch):
    monkeypatch.setattr(scalars, "MOST_NEW_VALUES", 50)
    monkeypatch.setattr(fixpoint, "SPARE_ROUNDS", 10)
    monkeypatch.setattr(fixpoint, "SPARE_VALUES", 100)
    rules = lg.parse_rules(f"up(0). up({step}) :- up(N), X[].")
    with pytest.raises(lg.LimitError, match="up/1 keeps making new values"):
        lg.parse(chain(3) * 2).query("up(N)", rules, engine)


def test_a_recursion_without_end_is_found_on_one_sentence(monkeypatch):
    sizes, check_size = [], fixpoint.check_size
    monkeypatch.setattr(fixpoint, "SPARE_ROUNDS", 50)
    monkeypatch.setattr(
        fixpoint, "check_size", lambda *size: sizes.append(size) or check_size(*size)
    )
    rules = lg.parse_rules("up(X, 0) :- X[]. up(X, N + 1) :- up(X, N).")
    with pytest.raises(lg.LimitError, match="keeps making new values"):
        lg.parse(chain(1) * 100).query("up(X, N)", rules)
    assert max(sizes)[0] <= 300


@pytest.mark.parametrize("engine", NAMES)
@pytest.mark.parametrize("guard", ["N < 4", "not N >= 4", "not N = 4", "not { X[], N > 3 }"])
def test_a_guard_ends_a_recursion(engine, guard):
    rules = lg.parse_rules(f"up(0). up(N + 1) :- up(N), {guard}.")
    assert len(lg.parse(chain(2)).query("up(N)", rules, engine)) == 5


@pytest.mark.parametrize("engine", OTHERS)
def test_too_much_work_at_a_time_is_stopped(engine, monkeypatch):
    monkeypatch.setattr(running, "MOST_RULES", 500)
    monkeypatch.setattr(pydatalog, "MOST_ROWS", 500)
    with pytest.raises(lg.LimitError, match=f"too large for {engine}"):
        lg.parse(chain(50)).query("A[], B[], C[], D[], E[], F[]", engine=engine)


@pytest.mark.parametrize("engine", NAMES)
def test_an_answer_that_promises_to_be_too_large_is_stopped(engine, monkeypatch):
    monkeypatch.setattr(bindings, "BATCH_ROWS", 10)
    monkeypatch.setattr(limits, "SAMPLE_ROWS", 10)
    monkeypatch.setattr(limits, "MAX_CELLS", 1000)
    with pytest.raises(
        lg.LimitError, match="the answer is too large: at this rate, more than 333 rows"
    ):
        lg.parse(chain(3) * 100).query("A[], B[]", engine=engine)


def test_an_unknown_engine():
    with pytest.raises(lg.LogicGraphError, match=r"did you mean clingo\?"):
        lg.parse(chain(1)).query("X[]", engine="klingo")


def test_the_other_engines_are_loaded_only_when_used():
    code = (
        "import sys, logicgraph as lg, logicgraph.cli;"
        f"lg.parse({chain(2)!r}).rewrite(lg.parse_rules('')).query('X[]');"
        "print([name for name in ('clingo', 'pyDatalog') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_pydatalog_in_its_own_syntax():
    from pyDatalog import pyDatalog

    pyDatalog.clear()
    lg.parse(chain(9)).to_pydatalog()
    corpus = lg.parse("# sent_id = two\n" + chain(3))
    corpus.to_pydatalog("form")
    pyDatalog.load("leaf(F) <= attr(X, 'form', F) & ~edge(E, X, Y)")
    assert len(corpus.query("A -> B", engine="pydatalog")) == 2
    assert pyDatalog.ask("leaf(F)").answers == [("w3",)]
    question = "comment(S, 'sent_id', I) & sentence(X, S) & position(X, 2)"
    ((number, name, word),) = pyDatalog.ask(question).answers
    assert (number, name, word.form) == (1, "two", "w2")


@pytest.fixture(scope="module")
def ewt_start(shared_data):
    sentences = (shared_data / "ud-ewt" / "dev.conllu").read_text("utf-8").split("\n\n")
    return read_shard("\n\n".join(sentences[:120]) + "\n\n")


@pytest.mark.parametrize("pattern", EWT_COUNTS)
def test_engines_agree_on_ewt(ewt_start, pattern):
    first, *others = (rows(engine, ewt_start, program("").query(pattern)) for engine in NAMES)
    assert others == [first, first]
