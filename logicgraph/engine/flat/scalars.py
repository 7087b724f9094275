"""Values one at a time, for engines that work row by row."""

from collections import Counter
from functools import lru_cache

from logicgraph.engine.flat.deferring import filled
from logicgraph.engine.limits import endless
from logicgraph.engine.values import ORDERINGS, Calculator
from logicgraph.graph.symbols import Symbols, compose
from logicgraph.language.core import Apply, Constant, Expression, Predicate

MOST_NEW_VALUES = 2000
"""A recursive predicate that makes more values than this per graph counts as endless."""


class Scalars:
    """The integers that stand for values in a flat program. 0 is an absent value.

    Canonically equivalent values have one number.

    >>> scalars = Scalars()
    >>> scalars.number("dog"), scalars.number(None), scalars.text(1)
    (1, 0, 'dog')
    """

    def __init__(self, graph_count: int = 1) -> None:
        self._most_made = MOST_NEW_VALUES * graph_count
        self._texts: list[str | None] = [None]
        self._numbers: dict[str | None, int] = {None: 0}
        self._made: Counter[Predicate] = Counter()

    def copy(self, graph_count: int) -> "Scalars":
        """The same numbers, to be extended for a batch of so many graphs."""
        other = Scalars(graph_count)
        other._texts, other._numbers = self._texts.copy(), self._numbers.copy()
        return other

    def text(self, number: int) -> str | None:
        return self._texts[number]

    def number(self, text: str | None, recursion: Predicate | None = None) -> int:
        """The number of a value. A new one counts against the `recursion` that has made it."""
        text = text and compose(text)
        if text not in self._numbers:
            self._numbers[text] = len(self._texts)
            self._texts.append(text)
            if recursion:
                self._made[recursion] += 1
                if self._made[recursion] > self._most_made:
                    raise endless(recursion)
        return self._numbers[text]


def evaluate(expression: Expression) -> str | None:
    """The value of an expression without variables. A comparison is "true" or absent.

    `exact(N)` is a number with all its digits, so that it can be computed with further, and
    `before` compares texts in the order of the alphabet.

    >>> from logicgraph.language.core import Constant
    >>> six, four = Constant("6"), Constant("4")
    >>> [evaluate(Apply(sign, (six, four))) for sign in ("/", ">", "<")]
    ['1.5', 'true', None]
    """
    return _evaluate(filled(expression, _evaluate))


@lru_cache(maxsize=20_000)
def _evaluate(expression: Expression) -> str | None:
    symbols = Symbols()
    calculator = Calculator(symbols, 1)
    match expression:
        case Apply(sign, [left, right]) if sign in ("=", *ORDERINGS):
            return "true" if calculator.compare(sign, left, right)[0] else None
        case Apply("before", [Constant(first), Constant(second)]):
            return "true" if first < second else None
        case Apply("exact", [argument]):
            text = repr(float(calculator.numbers(argument)[0]) + 0.0)
            return None if text == "nan" else text
    return symbols[int(calculator.of(expression)[0])]
