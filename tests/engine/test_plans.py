"""Plans and indexes are kept from query to query. No answer may depend on that."""

import pytest

import logicgraph as lg
from logicgraph.engine import selections
from logicgraph.engine.columnar import planner
from logicgraph.engine.columnar.solver import Columnar
from tests.support.paths import EXAMPLES

TRAIN, DEV = EXAMPLES / "train.conllu", EXAMPLES / "dev.conllu"
PATTERN = "V[upos=VERB] -[obl]-> N -[case]-> _, not V -[obj]-> _"


def rows(corpus, pattern=PATTERN, engine=None):
    return corpus.query(pattern, engine=engine).to_polars().drop("file", "line").rows()


@pytest.mark.parametrize(
    "rule",
    [
        'E: _ -[obl]-> _[lemma=noon] => E.label = "nmod"',
        'E: _ -[nsubj]-> _[upos=PRON] => E.label = "obj"',
        'V[upos=VERB, Tense=Past] => V.upos = "X"',
        "C[lemma=by] => delete C",
    ],
)
def test_an_edit_leaves_no_stale_index(rule):
    before = lg.read(TRAIN)
    found = rows(before)
    after = before.rewrite(lg.parse_rules(f"rule r: {rule}."))
    assert rows(after) == rows(lg.parse(after.to_text())) != found
    assert rows(before) == found


def test_a_plan_does_not_depend_on_earlier_corpora():
    planner.planner_of.cache_clear()
    fresh = str(lg.explain(TRAIN, PATTERN))
    planner.planner_of.cache_clear()
    lg.explain(DEV, PATTERN)
    assert str(lg.explain(TRAIN, PATTERN)) == fresh


def test_a_body_is_planned_once_for_like_shards():
    query = lg.parse_pattern(PATTERN).query
    shards = [*lg.read(TRAIN).shards, *lg.read(TRAIN).shards]
    first, second = (planner.planner_of(query.body, frozenset()).plan(s, len) for s in shards)
    assert first is second


def test_a_shard_keeps_only_so_many_indexes(monkeypatch):
    monkeypatch.setattr(selections, "MAX_ADJACENCIES", 2)
    corpus = lg.read(TRAIN)
    pattern = "V -[nsubj]-> S, V -[obj]-> O -[det]-> D, V -[punct]-> P"
    assert rows(corpus, pattern) == rows(corpus, pattern, "clingo") != []
    assert len(corpus.shards[0].indexes) <= 2


@pytest.mark.parametrize("test", ["lemma=ring", "Tense=Past", "misc.SpaceAfter=No"])
def test_a_value_is_found_in_a_field_that_has_not_been_read(test):
    counts = {len(lg.read(TRAIN).query(f"X[{test}]", engine=e)) for e in ("clingo", "columnar")}
    assert len(counts) == 1 and 0 not in counts


def test_many_sisters_with_a_rare_label_are_not_tried_in_all_combinations():
    chain = "".join(f"{n}\tw\t_\t_\t_\t_\t{n - 1}\tdep\t_\t_\n" for n in range(1, 101)) + "\n"
    heads = [(0, "root"), *[(1, "conj")] * 99]
    flat = "".join(f"{n}\tw\t_\t_\t_\t_\t{h}\t{r}\t_\t_\n" for n, (h, r) in enumerate(heads, 1))
    sisters = ", ".join(f"V -[conj]-> {name}" for name in "ABC")
    plan = lg.explain(lg.parse(chain * 50 + flat), f"{sisters}, A < B, B < C")
    assert plan.rows_out == 97
    assert max(step.rows_out for step in plan.parts[0].parts) < 100


@pytest.mark.parametrize(
    ("guard", "is_needed"),
    [
        ("W[upos=VERB]", True),
        ("W[upos=NONE]", False),
        ("W -[none]-> _", False),
        ("nothing(W)", False),
    ],
)
@pytest.mark.parametrize("pattern", ["{guard}, below(W, V)", "guarded(W, V)"])
def test_no_predicate_is_computed_for_a_body_that_cannot_hold(pattern, guard, is_needed):
    rules = lg.parse_rules(
        "nothing(W) :- W[upos=NONE]. below(W, V) :- W ->> V."
        f" guarded(W, V) :- {guard}, below(W, V)."
    )
    solver = Columnar(*lg.read(DEV).shards)
    found = solver.answers(lg.parse_pattern(pattern.format(guard=guard), rules).query)
    assert bool(len(found)) == is_needed
    assert ("below" in {predicate.name for predicate in solver.relations}) == is_needed
