"""Tests, expressions and comparisons, on whole columns. Every engine gets its values here."""

from collections.abc import Callable, Mapping

import numpy as np
import polars as pl

from logicgraph.errors import LimitError
from logicgraph.graph.arrays import Floats, Ids, Mask, factorize, mask_of, pack
from logicgraph.graph.shard import NODE, Shard
from logicgraph.graph.symbols import ABSENT, UNKNOWN, Symbols
from logicgraph.language.builtins import functions_of
from logicgraph.language.core import Apply, Constant, Expression, Get, ValueTest, Variable

MAX_VALUE_BYTES = 100_000

NUMBER_FUNCTIONS: dict[str, Callable[..., Floats]] = functions_of("number")
NODE_FUNCTIONS: dict[str, Callable[..., Ids]] = functions_of("node")
TEXT_FUNCTIONS: dict[str, Callable[..., pl.Series]] = functions_of("text")
ORDERINGS: dict[str, Callable[[Floats, Floats], Mask]] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}


def accepted(shard: Shard, name: str, test: ValueTest) -> Ids:
    """The symbols in a column that pass a test."""
    present = shard.column(name).distinct  # first, since building a column may add symbols
    symbols: Ids = np.array(
        [max(shard.symbols.find(value), ABSENT) for value in test.values], np.intp
    )
    if not (test.stems or test.regexes or test.negated):
        return symbols[np.flatnonzero(symbols)]
    hits = among(present, symbols)
    strings = shard.symbols.decode(present) if test.stems or test.regexes else pl.Series()
    for stem, separator in test.stems:
        hits |= ((strings == stem) | strings.str.starts_with(stem + separator)).to_numpy()
    for regex in test.regexes:
        hits |= strings.str.contains(regex).to_numpy()
    return present[~hits if test.negated else hits]


def among(values: Ids, symbols: Ids) -> Mask:
    """Like `np.isin(values, symbols)`, and faster for symbols."""
    if len(symbols) > 4:
        return mask_of(symbols, int(symbols.max()) + 2).take(values, mode="clip")
    first, *others = symbols.tolist() or [UNKNOWN]
    found: Mask = values == first
    for symbol in others:
        found |= values == symbol
    return found


class Calculator:
    """Evaluates expressions over constants, into columns of a given length.

    >>> symbols = Symbols()
    >>> symbols.strings(Calculator(symbols, 2).of(Apply("length", (Constant("dogs"),))))
    ['4', '4']
    """

    def __init__(self, symbols: Symbols, count: int) -> None:
        self._symbols, self._count = symbols, count

    def of(self, expression: Expression) -> Ids:
        """The values of an expression, as symbols."""
        match expression:
            case Constant(text):
                return np.full(self._count, self._symbols.add(text), np.int32)
            case Apply(function, arguments) if function in TEXT_FUNCTIONS:
                return self._text(function, [self.of(argument) for argument in arguments])
        return self._symbols.from_numbers(self.numbers(expression))

    def numbers(self, expression: Expression) -> Floats:
        """The values of an expression, as numbers. NaN is absent, or no number."""
        match expression:
            case Apply(function, arguments) if function in NUMBER_FUNCTIONS:
                with np.errstate(all="ignore"):
                    numbers = NUMBER_FUNCTIONS[function](*map(self.numbers, arguments))
                return np.where(np.isfinite(numbers), numbers, np.nan)
        return self._symbols.to_numbers(self.of(expression))

    def compare(self, sign: str, left: Expression, right: Expression) -> Mask:
        """Where a comparison holds. None does where a side is absent."""
        if sign in ORDERINGS:
            return ORDERINGS[sign](self.numbers(left), self.numbers(right))
        first, second = self.of(left), self.of(right)
        present = np.logical_and(first, second)
        return np.where(present, (first == second) == (sign == "="), False)

    def _text(self, function: str, arguments: list[Ids]) -> Ids:
        """The values of a text function, which is computed once for each distinct row."""
        symbols, result = self._symbols, np.zeros(self._count, np.int32)
        rows = np.flatnonzero(np.all(arguments, axis=0))
        if len(rows):
            distinct, kinds = factorize(pack([argument[rows] for argument in arguments]))
            examples = np.empty(len(distinct), np.intp)
            examples[kinds] = rows
            texts = TEXT_FUNCTIONS[function](*(symbols.decode(a[examples]) for a in arguments))
            texts = texts.cast(pl.String)
            if (texts.str.len_bytes() > MAX_VALUE_BYTES).any():
                raise LimitError(f"a computed value is longer than {MAX_VALUE_BYTES:,} bytes")
            result[rows] = symbols.add_all(texts.to_list())[kinds]
        return result


class Values(Calculator):
    """Evaluates expressions for each of some bindings."""

    def __init__(self, shard: Shard, bindings: Mapping[Variable, Ids], count: int) -> None:
        super().__init__(shard.symbols, count)
        self._shard, self._bindings = shard, bindings

    def of(self, expression: Expression) -> Ids:
        """The values of an expression as symbols, or the objects of an object variable."""
        match expression:
            case Get(owner, name):
                return self._shard.column(name)[self._bindings[owner]]
            case Variable():
                return self._bindings[expression]
        return super().of(expression)

    def numbers(self, expression: Expression) -> Floats:
        match expression:
            case Apply(function, arguments) if function in NODE_FUNCTIONS:
                shard, columns = self._shard, [self.of(argument) for argument in arguments]
                numbers = NODE_FUNCTIONS[function](shard.order, *columns)
                for objects in columns:
                    numbers = np.where(shard.kind.take(objects) == NODE, numbers, np.nan)
                return numbers
        return super().numbers(expression)
