"""Checks that a clause is monotonic in the costs of a recursion through `min` or `max`.

A better cost must give all that a worse one does, at no worse a cost. Only then may the engine
forget every cost but the best.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from logicgraph.errors import RuleError
from logicgraph.language import core
from logicgraph.language.core import (
    Apply,
    Atom,
    Body,
    Call,
    Compare,
    Constant,
    Expression,
    Or,
    Predicate,
    Query,
    Variable,
    Variables,
    variables_in,
)

LIMITS = {"min": ("<", "<="), "max": (">", ">=")}
"""The comparisons that still hold when their left side gets better."""


class Flow:
    """Follows the costs through one clause. A use that is not monotonic is a `RuleError`.

    Costs come from the `places` of calls, and from the `results` of recursive aggregates.
    """

    def __init__(
        self,
        function: str,
        places: Mapping[Predicate, int],
        clause: Query,
        results: Collection[Variable],
    ) -> None:
        self._function, self._places, self._results = function, places, results
        self.clause = clause
        costs: set[Variable] = set()
        self.guarded = tuple(self._body(clause.body, frozenset(), costs))
        """The body, with a check of each factor of a cost."""
        self.in_head = [place for place, name in enumerate(clause.outputs) if name in costs]

    def _body(self, body: Body, bound: Variables, costs: set[Variable]) -> Iterator[Atom]:
        """The atoms in an order in which they can run. The costs that they bind are added."""
        waiting = list(body)
        while waiting:
            atom = next(atom for atom in waiting if core.is_ready(atom, bound))
            waiting.remove(atom)
            names = core.variables(atom)
            if isinstance(atom, Or):
                inner = [costs & names for _ in atom.bodies]
                branches = zip(atom.bodies, inner, strict=True)
                bodies = tuple(
                    tuple(self._body(branch, bound & names, found)) for branch, found in branches
                )
                costs |= names & set().union(*inner)
                atom = replace(atom, bodies=bodies)
            elif isinstance(atom, Compare):
                for factor in list(self._compare(atom, bound, costs)):
                    yield core.NotNegative(">=", factor, Constant("0"), syntax=self.clause.syntax)
            elif names & costs:
                raise self._error(names & costs)
            elif isinstance(atom, Call) and atom.predicate in self._places:
                cost = atom.arguments[self._places[atom.predicate]]
                if isinstance(cost, Constant) or cost in bound or atom.arguments.count(cost) > 1:
                    raise self._error(variables_in(cost))
                costs.add(cost)
            bound |= names
            yield atom

    def _compare(
        self, atom: Compare, bound: Variables, costs: set[Variable]
    ) -> Iterator[Expression]:
        """Take in a comparison, and give the factors by which it multiplies a cost."""
        read = core.variables(atom) & costs
        for side, other in (atom.left, atom.right), (atom.right, atom.left):
            if isinstance(side, Variable) and side not in bound:
                yield from self._factors(other, costs)
                costs.update([side] if read or side in self._results else [])
                return
        if read:
            is_limit = atom.operator in LIMITS[self._function]
            cost, limit = (atom.left, atom.right) if is_limit else (atom.right, atom.left)
            if atom.operator in ("=", "!=") or variables_in(limit) & costs:
                raise self._error(read)
            yield from self._factors(cost, costs)

    def _factors(self, expression: Expression, costs: set[Variable]) -> Iterator[Expression]:
        """What must not be negative, if the expression is to grow with the costs in it."""

        def is_cost(part: Expression) -> bool:
            return bool(variables_in(part) & costs)

        match expression:
            case Apply("+" | "-" | "*" | "/" as sign, [left, right]) if is_cost(expression):
                if sign in "-/" and is_cost(right):
                    raise self._error(variables_in(right) & costs)
                for part, other in (left, right), (right, left):
                    yield from self._factors(part, costs)
                    yield from [other] if sign in "*/" and is_cost(part) else []
            case Apply() if is_cost(expression):
                raise self._error(variables_in(expression) & costs)

    def _error(self, names: Collection[Variable]) -> RuleError:
        statement = self.clause.syntax
        mentions = [p for p in statement.walk() if p.kind == "VARIABLE" and p.text in names]
        what = mentions[-1].text if mentions else f"the result of {self._function}"
        return (mentions[-1] if mentions else statement.parts[0]).error(
            f"this use of {what} makes the recursion through {self._function} not monotonic",
            f"it may be added to, multiplied, and limited as in D {LIMITS[self._function][0]} 10; "
            "test it in any other way outside the recursion",
        )
