"""The built-in predicates, aggregates and functions, and the regular expressions they take."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, Literal, NamedTuple

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.graph.arrays import Floats, Ids
from logicgraph.graph.order import Order
from logicgraph.graph.parts import SEPARATOR
from logicgraph.graph.shard import Shard
from logicgraph.graph.symbols import compose
from logicgraph.language.core import Sort
from logicgraph.language.syntax import Syntax

PREDICATES = {
    "node": (Sort.OBJECT,),
    "edge": (Sort.OBJECT, Sort.OBJECT, Sort.OBJECT),
    "attr": (Sort.OBJECT, Sort.VALUE, Sort.VALUE),
    "meta": (Sort.OBJECT, Sort.VALUE, Sort.VALUE),
}
"""The sorts of each predicate's arguments. `Lowering._call` says which atoms it stands for."""

AGGREGATES = {"count": 0, "sum": 1, "min": 1, "max": 1, "concat": 2}
"""The number of arguments that each aggregate takes."""

REFERENCE = re.compile(r"\$(?:\$|\{(\w+)\}|(\w+))", re.ASCII)
"""In a replacement: `$$`, or a group as `${1}` or as `$1` with the letters that follow."""


class Function(NamedTuple):
    """A built-in function. It computes on whole columns, of the kind of its first parameter.

    - `text`: it takes and gives Polars series, none of which holds a null.
    - `number`: it takes and gives arrays of floats, in which NaN is an absent value.
    - `value`: it takes and gives symbols, of which 0 is an absent value.
    - `node`: it takes the shard's `Order` and arrays of nodes, and gives numbers. If it
      `reads_text`, it takes the shard and any objects, and gives numbers or text.

    A `regex` is a constant, and so is a `group`, which may be left out.
    """

    parameters: tuple[Literal["text", "number", "value", "node", "regex", "group"], ...]
    compute: Callable[..., pl.Series | Floats | Ids]
    reads_text: bool = False


def _capture(text: pl.Series, regex: pl.Series, group: pl.Series | None = None) -> pl.Series:
    number = min(group_count(regex[0]), 1) if group is None else int(group[0])
    return text.str.extract(regex[0], number)


def _replace(text: pl.Series, regex: pl.Series, new: pl.Series) -> pl.Series:
    if len(referring := new.filter(new.str.contains("$", literal=True)).unique()):
        new = new.replace({old: _delimited(old, group_names(regex[0])) for old in referring})
    return pl.select(pl.lit(text).str.replace_all(regex[0], pl.lit(new))).to_series()


def _delimited(new: str, groups: frozenset[str]) -> str:
    """A replacement for Polars, which takes `$1ies` for a group, and drops any that is missing.

    >>> _delimited("$1ies for $5", frozenset("01"))
    '${1}ies for $$5'
    """

    def rewritten(reference: re.Match[str]) -> str:
        if group := group_named(reference, groups):
            return f"${{{group}}}{(reference[2] or '').removeprefix(group)}"
        return "$$" if reference[0] == "$$" else f"${reference[0]}"

    return REFERENCE.sub(rewritten, new)


def group_named(reference: re.Match[str], groups: frozenset[str]) -> str:
    """The group that a `REFERENCE` means, if any: the longest with which it begins."""
    named = (g for g in groups if g == reference[1] or (reference[2] or "").startswith(g))
    return max(named, key=len, default="")


def _concat(*texts: pl.Series) -> pl.Series:
    return pl.select(pl.concat_str(map(pl.lit, texts))).to_series()


def _has(members: pl.Series, member: pl.Series) -> pl.Series:
    whole, part = (pl.lit(SEPARATOR + texts + SEPARATOR) for texts in (members, member))
    return pl.select(whole.str.contains(part, literal=True)).to_series()


def _default(values: Ids, others: Ids) -> Ids:
    return np.where(values > 0, values, others)


def _text(shard: Shard, objects: Ids) -> pl.Series:
    from logicgraph.formats.node_texts import texts  # other queries start sooner

    return texts(shard, objects)


def _offset(side: int, shard: Shard, objects: Ids) -> Floats:
    from logicgraph.formats.node_texts import offsets

    return offsets(shard, objects)[side]


FUNCTIONS = {
    "lower": Function(("text",), lambda text: text.str.to_lowercase()),
    "upper": Function(("text",), lambda text: text.str.to_uppercase()),
    "length": Function(("text",), lambda text: text.str.len_chars()),
    "capture": Function(("text", "regex", "group"), _capture),
    "replace": Function(("text", "regex", "text"), _replace),
    "default": Function(("value", "value"), _default),
    "abs": Function(("number",), np.abs),
    "floor": Function(("number",), np.floor),
    "mod": Function(("number", "number"), np.mod),
    "log": Function(("number",), np.log),
    "exp": Function(("number",), np.exp),
    "sqrt": Function(("number",), np.sqrt),
    "position": Function(("node",), Order.position),
    "start": Function(("node",), Order.start),
    "end": Function(("node",), Order.end),
    "distance": Function(("node", "node"), Order.distance),
    "text": Function(("node",), _text, reads_text=True),
    "char_start": Function(("node",), partial(_offset, 0), reads_text=True),
    "char_end": Function(("node",), partial(_offset, 1), reads_text=True),
}
"""The functions that a rule can call by name."""

READING_TEXT = {
    name: function.compute for name, function in FUNCTIONS.items() if function.reads_text
}
"""The functions that read the text of a graph, on which any edit of it may bear."""

OPERATORS = {
    "+": Function(("number", "number"), np.add),
    "-": Function(("number", "number"), np.subtract),
    "*": Function(("number", "number"), np.multiply),
    "/": Function(("number", "number"), np.divide),
    "concat": Function(("text", "text"), _concat),
    "matches": Function(("text", "regex"), lambda text, regex: text.str.contains(regex[0])),
    "has": Function(("text", "text"), _has),
}
"""The functions that lowering writes for arithmetic, a template, `= /regex/` and `has`."""


def functions_of(kind: str) -> dict[str, Callable[..., Any]]:
    """How to compute each function and operator whose first parameter is of this kind.

    Those in `READING_TEXT` are left out.
    """
    every = {name: f for name, f in (FUNCTIONS | OPERATORS).items() if not f.reads_text}
    return {name: f.compute for name, f in every.items() if f.parameters[0] == kind}


def regex(syntax: Syntax) -> str:
    """The pattern of a `/regex/flags` as Polars understands it. A bad one is a `RuleError`."""
    pattern, _, flags = compose(syntax.text[1:]).rpartition("/")
    pattern = f"(?{flags}){pattern}" if flags else pattern
    try:
        _compile(pattern)
    except pl.exceptions.ComputeError as error:
        reason = re.search(r"^error: (.*)", str(error), re.MULTILINE)
        cause = reason[1] if reason else str(error).splitlines()[0]
        raise syntax.error(f"bad regular expression: {cause}") from None
    return pattern


@lru_cache(maxsize=1024)
def _compile(pattern: str) -> None:
    """Raise Polars's error for a bad pattern. A grammar has the same few in many rules."""
    pl.Series([""]).str.contains(pattern)


def group_count(pattern: str) -> int:
    """The number of capturing groups in a regular expression.

    >>> group_count("(a)(?:b)(c)")
    2
    """
    return len(_groups(pattern))


def group_names(pattern: str) -> frozenset[str]:
    """The numbers and the names by which a replacement can refer to groups."""
    return frozenset([*_groups(pattern), *map(str, range(group_count(pattern) + 1))])


@lru_cache(maxsize=1024)
def _groups(pattern: str) -> list[str]:
    # The empty alternative adds one group, without which Polars would return none. The line break
    # ends a comment of `(?x)`.
    return pl.Series([""]).str.extract_groups(f"(?:{pattern}\n)|()").struct.fields[:-1]


WORD_VECTOR = "word_vector"
"""The function that a pretrained encoder computes, unless the caller gives one of this name."""
