"""Tests, expressions and comparisons, on whole columns. Every engine gets its values here."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.engine.derived import column_of
from logicgraph.engine.respelling import spelled_like
from logicgraph.errors import LimitError
from logicgraph.graph.arrays import Floats, Ids, Mask, factorize, mask_of, pack
from logicgraph.graph.parts import SEPARATOR
from logicgraph.graph.shard import NODE, Shard
from logicgraph.graph.symbols import UNKNOWN, Symbols, compose, has_one_spelling
from logicgraph.language.builtins import READING_TEXT, functions_of
from logicgraph.language.core import Apply, Constant, Expression, Get, ValueTest, Variable
from logicgraph.language.externals import Callee

MAX_VALUE_BYTES = 100_000
ON_COMPOSED = ("matches", "capture", "replace", "length", "has")
"""The functions that would else tell a text from its canonical equivalents."""

VALUE_FUNCTIONS: dict[str, Callable[..., Ids]] = functions_of("value")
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
    present = column_of(shard, name).distinct  # first, since building a column may add symbols
    table = shard.symbols
    if test.in_list:
        lists = SEPARATOR + table.decode(table.composed(present)) + SEPARATOR
        members = [SEPARATOR + compose(value) + SEPARATOR for value in test.values]
        return present.compress(lists.str.contains_any(members).to_numpy())
    symbols: Ids = np.array([s for value in test.values for s in table.equivalents(value)], np.intp)
    if not (test.stems or test.regexes or test.negated):
        return symbols
    hits = among(present, symbols)
    strings = table.decode(table.composed(present)) if test.stems or test.regexes else pl.Series()
    for stem, separator in test.stems:
        stem = compose(stem)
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
            case Apply(Callee() as callee, arguments):
                from logicgraph.engine.calling import results  # other queries start sooner

                return results(callee, list(map(self.of, arguments)), self._symbols)
            case Apply(function, arguments) if function in VALUE_FUNCTIONS:
                return VALUE_FUNCTIONS[function](*map(self.of, arguments))
            case Apply(function, arguments) if function in TEXT_FUNCTIONS:
                return self._text(function, [self.of(argument) for argument in arguments])
        return self._symbols.from_numbers(self.numbers(expression))

    def composed(self, expression: Expression) -> Ids:
        """What an expression binds a variable to. Values are composed, so that equivalents join."""
        found = self.of(expression)
        return found if isinstance(expression, Variable) else self._symbols.composed(found)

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
        if _spelling_matters(left, right):
            first, second = self._symbols.composed(first), self._symbols.composed(second)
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
            texts = self._computed(function, *(argument[examples] for argument in arguments))
            if (texts.str.len_bytes() > MAX_VALUE_BYTES).any():
                raise LimitError(f"a computed value is longer than {MAX_VALUE_BYTES:,} bytes")
            result[rows] = symbols.add_all(texts.to_list())[kinds]
        return result

    def _computed(self, function: str, subjects: Ids, *others: Ids) -> pl.Series:
        """A function's results. If it reads composed text, they are spelled as its subjects are."""
        symbols = self._symbols
        composed = symbols.composed(subjects) if function in ON_COMPOSED else subjects
        others = tuple(map(symbols.composed, others)) if function == "has" else others
        texts = TEXT_FUNCTIONS[function](*map(symbols.decode, (composed, *others))).cast(pl.String)
        if len(variants := np.flatnonzero(composed != subjects)):
            read = symbols.strings(subjects[variants])
            respelled = pl.Series(map(spelled_like, texts.gather(variants), read), dtype=pl.String)
            texts = texts.scatter(variants, respelled)
        return texts


def _spelling_matters(*sides: Expression) -> bool:
    """Whether the sides of a comparison may be equal in different spellings."""
    if all(isinstance(side, Variable) for side in sides):  # objects, or values that are composed
        return False
    return not any(isinstance(side, Constant) and has_one_spelling(side.text) for side in sides)


class Values(Calculator):
    """Evaluates expressions for each of some bindings."""

    def __init__(self, shard: Shard, bindings: Mapping[Variable, Ids], count: int) -> None:
        super().__init__(shard.symbols, count)
        self._shard, self._bindings = shard, bindings

    def of(self, expression: Expression) -> Ids:
        """The values of an expression as symbols, or the objects of an object variable."""
        match expression:
            case Get(owner, name):
                return column_of(self._shard, name)[self._bindings[owner]]
            case Variable():
                return self._bindings[expression]
            case Apply(function, [objects]) if function in READING_TEXT:
                distinct, places = factorize(self.of(objects))
                found = READING_TEXT[function](self._shard, distinct)
                if isinstance(found, pl.Series):
                    return self._symbols.add_all(found.to_list()).take(places)
                return self._symbols.from_numbers(found).take(places)
        return super().of(expression)

    def numbers(self, expression: Expression) -> Floats:
        match expression:
            case Apply(function, arguments) if function in NODE_FUNCTIONS:
                shard, columns = self._shard, [self.of(argument) for argument in arguments]
                if function != "distance":  # the others count within a sentence in any scope
                    shard = shard.sentences or shard
                numbers = NODE_FUNCTIONS[function](shard.order, *columns)
                for objects in columns:
                    numbers = np.where(shard.kind.take(objects) == NODE, numbers, np.nan)
                return numbers
        return super().numbers(expression)
