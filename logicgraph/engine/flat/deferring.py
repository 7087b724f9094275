"""Lets engines that work row by row call the caller's functions, and `text`, on whole columns.

A result that is not known yet counts as absent, and its call is noted. When the run has ended, each
function gets all that was noted for it, and the run is repeated, until it has lacked nothing.
"""

from collections import defaultdict
from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeAlias, TypeVar

import numpy as np

from logicgraph.engine.values import Values
from logicgraph.errors import LimitError, RuleError
from logicgraph.graph.shard import Shard
from logicgraph.language.builtins import READING_TEXT
from logicgraph.language.core import Apply, Constant, Expression
from logicgraph.language.externals import Callee

Result = TypeVar("Result")
Arguments: TypeAlias = tuple[str, ...]

MOST_RUNS = 200
"""A recursion takes a run for each step that depends on the result of a call."""
ABSENT = Apply("/", (Constant("0"), Constant("0")))
"""An expression without a value."""


def is_deferred(function: str) -> bool:
    return isinstance(function, Callee) or function in READING_TEXT


class _Calls:
    """The calls of the runs on one shard. An object is passed as its number in the shard."""

    def __init__(self, shard: Shard) -> None:
        self.shard = shard
        self.known: dict[tuple[str, Arguments], str | None] = {}
        self.noted: dict[str, set[Arguments]] = defaultdict(set)

    def make(self) -> None:
        """Find the results of the calls that are noted."""
        while self.noted:
            function, rows = self.noted.popitem()
            # The offsets cost little, and a pattern that asks for them next is spared two runs.
            offsets = ("char_start", "char_end") if function in READING_TEXT else ()
            for name in {function, *offsets}:
                results = self._results(name, list(rows))
                self.known.update(zip(((name, row) for row in rows), results, strict=True))

    def _results(self, function: str, rows: list[Arguments]) -> list[str | None]:
        symbols = self.shard.symbols
        columns = {
            f"_{place}": np.array(cells, int)
            if function in READING_TEXT
            else symbols.add_all(cells)
            for place, cells in enumerate(zip(*rows, strict=True))
        }
        found = Values(self.shard, columns, len(rows)).of(Apply(function, tuple(columns)))
        return [symbols[symbol] for symbol in found.tolist()]


_current: ContextVar[_Calls | None] = ContextVar("calls", default=None)


def in_batches(shard: Shard, run: Callable[[], Result]) -> Result:
    """Repeat a run of an engine on a shard until it has had the value of every call."""
    token = _current.set(calls := _Calls(shard))
    try:
        for _ in range(MOST_RUNS):
            try:
                result = run()
            except (LimitError, RuleError):  # a `not` may have held that will not
                if not calls.noted:
                    raise
            if not calls.noted:
                return result
            function = next(iter(calls.noted))
            calls.make()
    finally:
        _current.reset(token)
    cause = f"a recursion calls the function {function} in more than {MOST_RUNS} steps"
    place = function.syntax.place if isinstance(function, Callee) else None
    raise LimitError(cause, place, "the columnar engine allows more")


def is_provisional() -> bool:
    """Whether the current run has lacked a value, and so will be repeated."""
    return bool((calls := _current.get()) and calls.noted)


def filled(expression: Expression, evaluate: Callable[[Expression], str | None]) -> Expression:
    """An expression without variables, with the value of each deferred call in its place."""
    if not isinstance(expression, Apply) or not (calls := _current.get()):
        return expression
    function, arguments = expression.function, [filled(a, evaluate) for a in expression.arguments]
    if not is_deferred(function):
        return Apply(function, tuple(arguments))
    row = tuple(text for text in map(evaluate, arguments) if text is not None)
    if len(row) == len(arguments) and (function, row) not in calls.known:
        calls.noted[function].add(row)
    text = calls.known.get((function, row))
    return ABSENT if text is None else Constant(text)
