"""The pyDatalog engine.

pyDatalog's own recursion is not reliable. So it is asked one clause at a time, whose body comes
down to stored facts, and the rounds of a recursion are counted out here.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import Any

from pyDatalog import Logic, pyEngine

from logicgraph.engine.flat.clauses import (
    Clause,
    Compute,
    Condition,
    Holds,
    Literal,
    Relation,
    Term,
    Test,
    Total,
    Unless,
    schedule,
    variables,
)
from logicgraph.engine.flat.deferring import ABSENT
from logicgraph.engine.flat.numbering import NumberedGraphs, Row
from logicgraph.engine.flat.scalars import Scalars, evaluate
from logicgraph.engine.flat.solver import FlatSolver, Known
from logicgraph.engine.flat.translation import FlatProgram
from logicgraph.engine.limits import refuse_choices, too_large_for
from logicgraph.graph.symbols import format_number
from logicgraph.language.core import Apply, Constant, Expression, Query, Variable, variables_in

MOST_ROWS = 100_000


class PyDatalog(FlatSolver):
    """The engine that has pyDatalog answer each clause of a flat program."""

    batch_size = 4

    def known(self, query: Query) -> Known:
        refuse_choices(query, "pydatalog")
        return {}

    def prepare(
        self, flat: FlatProgram, answer: Relation, constants: Scalars
    ) -> Callable[[NumberedGraphs], list[Row]]:
        def run(batch: NumberedGraphs) -> list[Row]:
            with _private_database():
                database = _Database(batch.scalars)
                for relation in flat.tables.values():
                    database.store(relation, batch.facts[relation.name])
                for stratum in flat.strata:
                    database.complete(stratum)
                return list(database.rows[answer])

        return run


@contextmanager
def _private_database() -> Iterator[None]:
    """Work in an empty database. pyDatalog keeps one per thread, which the user may be using."""
    previous = Logic(True)
    Logic()
    try:
        yield
    finally:
        Logic.tl.logic = previous


def _assert_rows(name: str, arity: int, rows: Iterable[Sequence[object]]) -> None:
    """Add facts to a predicate, which the database knows afterwards even if there are none."""
    predicate = pyEngine.insert(pyEngine.Pred(name, arity))
    predicate.prearity = arity
    for row in rows:
        head = pyEngine.Literal(predicate, list(map(pyEngine.Const, row)))
        pyEngine.assert_(pyEngine.Clause(head, []))


def replace_rows(name: str, arity: int, rows: Iterable[Sequence[object]]) -> None:
    """Make these the facts of a predicate in the thread's own database."""
    Logic(True)  # a new thread has none yet
    for fact in [clause for clause in pyEngine.Pred(name, arity).db.values() if not clause.body]:
        pyEngine.retract(fact)
    _assert_rows(name, arity, rows)


class _Database:
    """The rows of every relation for one batch, kept both here and in pyDatalog."""

    def __init__(self, scalars: Scalars) -> None:
        self.rows: dict[Relation, set[Row]] = defaultdict(set)
        self._scalars, self._numbers, self._found = scalars, count(), 0

    def store(self, relation: Relation, rows: Iterable[Row]) -> None:
        self.rows[relation].update(rows := list(rows))
        _assert_rows(relation.name, relation.arity + 1, ((0, *row) for row in rows))

    def complete(self, stratum: Sequence[Relation]) -> None:
        """Compute the relations of a stratum to their fixpoint.

        After the first round, one recursive call at a time reads only the newest rows.
        """
        deltas: dict[Relation, Relation] = {}
        for relation in stratum:
            self.store(relation, (tuple(map(self._number, f.terms)) for f in relation.facts))
        for round_number in count():
            for relation in stratum:
                clauses = relation.clauses
                if round_number:
                    clauses = [variant for c in clauses for variant in _variants(c, deltas)]
                found = {row for clause in clauses for row in self._ask(clause)}
                found |= set(self._total(relation.total) if relation.total else ())
                found -= self.rows[relation]
                self.store(relation, found)
                if round_number or len(stratum) > 1 or _calls_itself(relation):
                    deltas[relation] = Relation(f"new{next(self._numbers)}", relation.arity)
                    self.store(deltas[relation], found)
            if not any(self.rows[new] for new in deltas.values()):
                return

    def _ask(self, clause: Clause) -> list[Row]:
        """The rows that one clause derives from what is stored."""
        terms = clause.head.terms
        counted = self._primitive(sorted(variables(clause.head)), self._count)
        name = self._define(terms, clause.body, (), counted)
        goal = self._literal(name, [f"X{place}" for place in range(len(terms))])
        return [row[1:] for row in goal.ask()]

    def _define(
        self, head: Sequence[Term], body: Iterable[Condition], given: Iterable[Variable], *last: Any
    ) -> str:
        """Define a new predicate by one clause, and return its name.

        pyDatalog takes conditions as they come, so they are ordered first. `last` go at the end.
        """
        ordered, _ = schedule(body, frozenset(given), lambda relation: len(self.rows[relation]))
        literals, name = [*map(self._condition, ordered), *last], f"goal{next(self._numbers)}"
        pyEngine.assert_(pyEngine.Clause(self._literal(name, head), literals))
        return name

    def _count(self, _: dict[Variable, int]) -> list[int]:
        """A condition that always holds, and stops a query that finds too many rows."""
        self._found += 1
        if self._found > MOST_ROWS:
            raise too_large_for("pydatalog", MOST_ROWS, "rows")
        return [0]

    def _total(self, total: Total) -> Iterator[Row]:
        groups: dict[Row, list[Row]] = {key: [] for key in self.rows[total.keys.relation]}
        for row in self.rows[total.rows.relation]:
            groups[row[: len(total.keys.terms)]].append(row)
        for key, rows in groups.items():
            if (text := self._result(total, rows)) is not None:
                yield *key, self._scalars.number(text)

    def _result(self, total: Total, rows: list[Row]) -> str | None:
        """What an aggregate makes of the rows of one key."""
        if total.function == "count":
            return format_number(len(rows))
        sorted_by = len(total.keys.terms) + total.ordered
        ordered = sorted((row[:sorted_by], self._scalars.text(row[-1]) or "") for row in rows)
        if total.function == "sum":
            return format_number(math.fsum(float(text) for _, text in ordered))
        joined = total.separator.join(text for _, text in ordered)
        return evaluate(Apply("concat", (Constant(joined),)))  # which refuses one that is too long

    def _number(self, term: Term) -> int:
        return self._scalars.number(term.text if isinstance(term, Constant) else None)

    def _term(self, term: Term) -> Any:
        if isinstance(term, Variable):
            return pyEngine.Var(term)
        return pyEngine.Const(self._number(term))

    def _literal(self, name: str, terms: Iterable[Term]) -> Any:
        # With a first argument that is always 0, none is without arguments.
        return pyEngine.Literal(name, [pyEngine.Const(0), *map(self._term, terms)])

    def _condition(self, condition: Condition) -> Any:
        """The pyDatalog literal for a condition."""
        match condition:
            case Literal(relation, terms, negated):
                return self._literal(f"~{relation.name}" if negated else relation.name, terms)
            case Test(operator, left, right):
                sign = "==" if operator == "=" else operator
                return pyEngine.Literal(sign, [self._term(left), self._term(right)])
            case Holds(expression):
                return self._primitive(
                    sorted(variables_in(expression)),
                    lambda row: [0] if self._value(expression, row) else [],
                )
            case Unless(needs, body):
                return self._literal(f"~{self._define(needs, body, needs)}", needs)
            case Compute(result, expression, recursion):

                def values(row: dict[Variable, int]) -> list[int]:
                    text = self._value(expression, row)
                    return [] if text is None else [self._scalars.number(text, recursion)]

                return self._primitive(sorted(variables_in(expression)), values, result)

    def _primitive(
        self,
        names: Sequence[Variable],
        function: Callable[[dict[Variable, int]], list[int]],
        result: Term = None,
    ) -> Any:
        """A literal whose last argument is each of what a function gives for the others."""

        def derive(literal: Any, subgoal: Any) -> None:
            given = [term.id for term in literal.terms[1:-1]]
            for value in function(dict(zip(names, given, strict=True))):
                subgoal.fact_candidate(None, (0, *given, value))

        literal = self._literal(f"function{next(self._numbers)}", [*names, result])
        pyEngine.insert(literal.pred).prim = derive
        return literal

    def _value(self, expression: Expression, row: dict[Variable, int]) -> str | None:
        """The value of an expression, given the numbers that its variables are bound to."""

        def filled(part: Expression) -> Expression:
            match part:
                case Variable():
                    text = self._scalars.text(row[part])
                    return ABSENT if text is None else Constant(text)
                case Apply("integer", [Variable() as name]):
                    return Constant(str(row[name]))
                case Apply(function, arguments):
                    return Apply(function, tuple(map(filled, arguments)))
            return part

        return evaluate(filled(expression))


def _calls_itself(relation: Relation) -> bool:
    conditions = (condition for clause in relation.clauses for condition in clause.body)
    return any(
        isinstance(call, Literal) and not call.negated and call.relation is relation
        for call in conditions
    )


def _variants(clause: Clause, deltas: dict[Relation, Relation]) -> Iterator[Clause]:
    """The clause once for each recursive call, which comes first and reads only the new rows."""
    for place, call in enumerate(clause.body):
        if isinstance(call, Literal) and not call.negated and call.relation in deltas:
            reading_delta = replace(call, relation=deltas[call.relation])
            yield replace(
                clause, body=(reading_delta, *clause.body[:place], *clause.body[place + 1 :])
            )
