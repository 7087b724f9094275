"""The parts of values: those of a label `base:subtype@deep`, and the members of a list `Int,Rel`.

Everything here is worked out once for each distinct value.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.graph.arrays import Ids, factorize, pack
from logicgraph.graph.symbols import Symbols, compose

LABEL_PARTS = ("label.base", "label.subtype", "label.deep")
LABEL = re.compile(r"(?s)([^:@]*):?([^@]*)@?(.*)")
"""A group for each of `LABEL_PARTS`. One that is empty is absent."""
SEPARATOR = ","


def part_of(symbols: Symbols, labels: Ids, name: str) -> Ids:
    """One of the `LABEL_PARTS` of each label.

    >>> symbols = Symbols()
    >>> labels = symbols.add_all(["comp:obl@agent", "subj@pass", None])
    >>> symbols.decode(part_of(symbols, labels, "label.subtype")).to_list()
    ['obl', None, None]
    """
    return _mapped(symbols, lambda label: _parts(label)[name], labels)


def with_part(symbols: Symbols, labels: Ids, name: str, values: Ids) -> Ids:
    """The labels with other values for one part. An absent or empty value removes the part."""

    def label_with(label: str, value: str) -> str:
        base, subtype, deep = (_parts(label) | {name: value}).values()
        return base + (subtype and f":{subtype}") + (deep and f"@{deep}")

    return _mapped(symbols, label_with, labels, values)


def with_members(symbols: Symbols, lists: Ids, values: Ids) -> Ids:
    """The lists with these values too, sorted without regard to case, as UD wants them.

    >>> symbols = Symbols()
    >>> lists, values = symbols.add_all(["Rel", None]), symbols.add_all(["Int", "Int"])
    >>> symbols.strings(with_members(symbols, lists, values))
    ['Int,Rel', 'Int']
    """

    def extended(old: str, new: str) -> str:
        members = _members(new) | _members(old)
        if len(members) == len(_members(old)):
            return old
        return SEPARATOR.join(sorted(members.values(), key=lambda text: (text.lower(), text)))

    return _mapped(symbols, extended, lists, values)


def without_members(symbols: Symbols, lists: Ids, values: Ids) -> Ids:
    """The lists without these values. One that has no other is absent."""

    def shortened(old: str, unwanted: str) -> str:
        members, lost = old.split(SEPARATOR), _members(unwanted)
        return SEPARATOR.join(text for text in members if compose(text) not in lost)

    is_bare = lists == symbols.find("")  # an item without a value, which has no member to lose
    return np.where(is_bare, lists, _mapped(symbols, shortened, lists, values))


def each_member(symbols: Symbols, lists: Ids) -> tuple[Ids, Ids]:
    """Each member of each list, in its composed form, beside the row of the list.

    >>> symbols = Symbols()
    >>> rows, members = each_member(symbols, symbols.add_all(["Int,Rel", "Dem"]))
    >>> rows.tolist(), symbols.strings(members)
    ([0, 0, 1], ['Int', 'Rel', 'Dem'])
    """
    members = symbols.decode(symbols.composed(lists)).fill_null("").str.split(SEPARATOR)
    rows = np.repeat(np.arange(len(lists)), members.list.len().to_numpy())
    return rows, symbols.encode(members.explode())


def concatenated(symbols: Symbols, firsts: Ids, seconds: Ids, separator: str) -> Ids:
    """Each two values with a separator between them, or the only one that is present."""
    joined = _mapped(symbols, lambda *both: separator.join(filter(None, both)), firsts, seconds)
    return np.where(joined > 0, joined, np.maximum(firsts, seconds))  # "" is a value too


def gathered(symbols: Symbols, objects: Ids, values: Ids, separator: str) -> tuple[Ids, Ids]:
    """The first row of each object, and all its values in their order as one text.

    >>> symbols = Symbols()
    >>> rows, values = gathered(symbols, np.array([7, 2, 7]), symbols.add_all("abc"), "+")
    >>> rows.tolist(), symbols.strings(values)
    ([0, 1], ['a+c', 'b'])
    """
    if len(np.unique(objects)) == len(objects):
        return np.arange(len(objects)), values
    table = pl.DataFrame({"object": objects, "text": symbols.decode(values)}).with_row_index()
    groups = table.group_by("object", maintain_order=True)
    table = groups.agg(pl.first("index"), pl.col("text").str.join(separator))
    return table["index"].to_numpy(), symbols.encode(table["text"])


@lru_cache(maxsize=4096)
def _parts(label: str) -> dict[str, str]:
    found = LABEL.match(label)
    assert found
    return dict(zip(LABEL_PARTS, found.groups(), strict=True))


def _members(text: str) -> dict[str, str]:
    """The members of a list, by their composed forms."""
    return {compose(member): member for member in text.split(SEPARATOR) if member}


def _mapped(symbols: Symbols, function: Callable[..., str], *columns: Ids) -> Ids:
    """A function of texts on each row of symbols. It takes and gives "" for an absent value."""
    distinct, kinds = factorize(pack(columns))
    examples = np.empty(len(distinct), np.intp)
    examples[kinds] = np.arange(len(kinds))
    rows = zip(*(symbols.strings(column[examples]) for column in columns), strict=True)
    results = (function(*(text or "" for text in row)) or None for row in rows)
    return symbols.add_all(results).take(kinds)
