"""Tests, expressions and comparisons, on whole columns. Every engine gets its values here."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
import polars as pl

from logicgraph.errors import LimitError
from logicgraph.graph.arrays import Floats, Ids, Mask, factorize, mask_of, pack
from logicgraph.graph.order import Order
from logicgraph.graph.shard import NODE, Shard
from logicgraph.graph.symbols import ABSENT, UNKNOWN, Symbols
from logicgraph.language.core import Apply, Constant, Expression, Get, ValueTest, Variable
from logicgraph.language.regexes import group_count

MAX_VALUE_BYTES = 100_000

NUMBER_FUNCTIONS: dict[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "abs": np.abs,
    "floor": np.floor,
    "mod": np.mod,
}
NODE_FUNCTIONS: dict[str, Callable[[Order, Ids], Ids]] = {
    "position": Order.position,
    "start": Order.start,
    "end": Order.end,
}
TEXT_FUNCTIONS: dict[str, Callable[..., pl.Series]] = {
    "lower": lambda text: text.str.to_lowercase(),
    "upper": lambda text: text.str.to_uppercase(),
    "length": lambda text: text.str.len_chars(),
    "matches": lambda text, regex: text.str.contains(regex[0]),
    "capture": lambda *arguments: _capture(*arguments),
    "replace": lambda text, regex, new: _replace(text, regex[0], new),
    "concat": lambda *texts: pl.select(pl.concat_str(map(pl.lit, texts))).to_series(),
}
ORDERINGS: dict[str, Callable[[Floats, Floats], Mask]] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}


def _capture(text: pl.Series, regex: pl.Series, group: pl.Series | None = None) -> pl.Series:
    number = min(group_count(regex[0]), 1) if group is None else int(group[0])
    return text.str.extract(regex[0], number)


def _replace(text: pl.Series, regex: str, new: pl.Series) -> pl.Series:
    return pl.select(pl.lit(text).str.replace_all(regex, pl.lit(new))).to_series()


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
    if len(symbols) > 4:
        return mask_of(symbols, int(symbols.max()) + 2).take(values, mode="clip")
    first, *others = symbols.tolist() or [UNKNOWN]
    found: Mask = values == first
    for symbol in others:
        found |= values == symbol
    return found


class Calculator:
    """Evaluates expressions over constants, into columns of a given length."""

    def __init__(self, symbols: Symbols, count: int) -> None:
        self._symbols, self._count = symbols, count

    def of(self, expression: Expression) -> Ids:
        match expression:
            case Constant(text):
                return np.full(self._count, self._symbols.add(text), np.int32)
            case Apply(function, arguments) if function in TEXT_FUNCTIONS:
                return self._text(function, [self.of(argument) for argument in arguments])
        return self._symbols.from_numbers(self.numbers(expression))

    def numbers(self, expression: Expression) -> Floats:
        match expression:
            case Apply(function, arguments) if function in NUMBER_FUNCTIONS:
                with np.errstate(all="ignore"):
                    numbers = NUMBER_FUNCTIONS[function](*map(self.numbers, arguments))
                return np.where(np.isfinite(numbers), numbers, np.nan)
        return self._symbols.to_numbers(self.of(expression))

    def compare(self, sign: str, left: Expression, right: Expression) -> Mask:
        if sign in ORDERINGS:
            return ORDERINGS[sign](self.numbers(left), self.numbers(right))
        first, second = self.of(left), self.of(right)
        present = np.logical_and(first, second)
        return np.where(present, (first == second) == (sign == "="), False)

    def _text(self, function: str, arguments: list[Ids]) -> Ids:
        """Calls the function once for each distinct row of arguments."""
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
        """Symbols, or the objects of an object variable."""
        match expression:
            case Get(owner, name):
                return self._shard.column(name)[self._bindings[owner]]
            case Variable():
                return self._bindings[expression]
        return super().of(expression)

    def numbers(self, expression: Expression) -> Floats:
        match expression:
            case Apply("distance", nodes):
                return self.numbers(distance(nodes))
            case Apply(function, [node]) if function in NODE_FUNCTIONS:
                shard, objects = self._shard, self.of(node)
                numbers = NODE_FUNCTIONS[function](shard.order, objects)
                return np.where(shard.kind.take(objects) == NODE, numbers, np.nan)
        return super().numbers(expression)


def distance(nodes: Iterable[Expression]) -> Expression:
    return Apply("abs", (Apply("-", tuple(Apply("position", (node,)) for node in nodes)),))
