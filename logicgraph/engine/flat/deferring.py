"""Lets engines that work row by row call the caller's functions on whole columns.

A result that is not known yet counts as absent, and its call is noted. When the run has ended, each
function gets all that was noted for it, and the run is repeated, until it has lacked nothing.
"""

from collections import defaultdict
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import ParamSpec, TypeVar

from logicgraph.errors import LimitError, RuleError
from logicgraph.graph.symbols import Symbols
from logicgraph.language.core import Apply, Constant, Expression
from logicgraph.language.given import Callee

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

MOST_RUNS = 200
"""A recursion takes a run for each step in which it hands a function's result to a function."""
ABSENT = Apply("/", (Constant("0"), Constant("0")))


class _Calls:
    def __init__(self) -> None:
        self.known: dict[tuple[Callee, tuple[str, ...]], str | None] = {}
        self.noted: dict[Callee, set[tuple[str, ...]]] = defaultdict(set)

    def make(self) -> None:
        from logicgraph.engine.calling import results

        while self.noted:
            (callee, rows), symbols = self.noted.popitem(), Symbols()
            columns = [symbols.add_all(cells) for cells in zip(*rows, strict=True)]
            found = results(callee, columns, symbols).tolist()
            self.known |= {(callee, row): symbols[s] for row, s in zip(rows, found, strict=True)}


_current: ContextVar[_Calls | None] = ContextVar("calls", default=None)


def in_batches(run: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Make a run of an engine repeat itself until it has had the value of every call."""

    @wraps(run)
    def repeated(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        token = _current.set(calls := _Calls())
        try:
            for _ in range(MOST_RUNS):
                try:
                    result = run(*arguments, **keywords)
                except (LimitError, RuleError):  # a `not` may have held that will not
                    if not calls.noted:
                        raise
                if not calls.noted:
                    return result
                callee = next(iter(calls.noted))
                calls.make()
        finally:
            _current.reset(token)
        cause = f"the function {callee} is given its own results more than {MOST_RUNS} times over"
        raise LimitError(cause, callee.syntax.place, "the columnar engine allows more")

    return repeated


def is_provisional() -> bool:
    """Whether the current run has lacked a value, and so will be repeated."""
    return bool((calls := _current.get()) and calls.noted)


def filled(expression: Expression, evaluate: Callable[[Expression], str | None]) -> Expression:
    """An expression without variables, with the value of each call in place of the call."""
    if not isinstance(expression, Apply) or not (calls := _current.get()):
        return expression
    callee, arguments = expression.function, [filled(a, evaluate) for a in expression.arguments]
    if not isinstance(callee, Callee):
        return Apply(callee, tuple(arguments))
    row = tuple(text for text in map(evaluate, arguments) if text is not None)
    if len(row) == len(arguments) and (callee, row) not in calls.known:
        calls.noted[callee].add(row)
    text = calls.known.get((callee, row))
    return ABSENT if text is None else Constant(text)
