"""The Penn historical corpora (`.psd`), in which some leaves are no words.

`(NP *T*-1)` is read as the Penn Treebank's `(NP (-NONE- *T*-1))`, so the same rules serve both.
"""

import re
from dataclasses import replace
from enum import IntEnum

import numpy as np

from logicgraph.files import format_suffix
from logicgraph.formats.penn.brackets import Brackets, scan
from logicgraph.formats.penn.notation import EMPTY_TAG, NUMBER
from logicgraph.formats.pieces import Text
from logicgraph.graph.arrays import Ids, Mask, factorize
from logicgraph.graph.symbols import ABSENT, Symbols

ID_TAG, CODE_TAG = "ID", "CODE"
EMPTY_FORM = rf"^(\*|0(-{NUMBER})?$)"
LITERAL_TAG = r"^(CD|NUM|SYM)([-=^]|$)"
"""The tags under which `0` and `*` are words."""


class Dialect(IntEnum):
    """Which leaves of a file are no words, beside those under `-NONE-`. Indexes store these."""

    PLAIN = 0
    WITH_METADATA = 1
    HISTORICAL = 2
    """Metadata, and empty elements that are told by their forms."""


def dialect_of(opening: Text) -> Dialect:
    """The dialect of a file, by its name and its first trees. No word has a say in it."""
    if format_suffix(opening.path) != ".psd" and not _has_ids(opening):
        return Dialect.PLAIN
    return Dialect.WITH_METADATA if _may_have(opening, EMPTY_TAG) else Dialect.HISTORICAL


def _has_ids(text: Text) -> bool:
    """Whether an `ID` stands beside a tree."""
    if not _may_have(text, ID_TAG):
        return False
    brackets = scan([text])
    return bool((_tagged(brackets, ID_TAG) & (brackets.depths == 0)).any())


def _may_have(text: Text, tag: str) -> bool:
    """Whether a bracket opens with the tag. The first search is much the quicker."""
    return all(re.search(rf"{lead}{tag}\s".encode(), text.data) for lead in ("", r"\(\s*"))


def is_metadata(brackets: Brackets, trees: Mask) -> Mask:
    """The rows that are an `ID` or a `CODE` in one of these trees."""
    return (_tagged(brackets, ID_TAG) | _tagged(brackets, CODE_TAG)) & trees.take(brackets.trees)


def looks_empty(symbols: Symbols, tags: Ids, forms: Ids) -> Mask:
    """Which leaves a historical file takes for empty elements."""
    return _matches(symbols, forms, EMPTY_FORM) & ~_matches(symbols, tags, LITERAL_TAG)


def _matches(symbols: Symbols, values: Ids, pattern: str) -> Mask:
    distinct, places = factorize(values)
    return symbols.decode(distinct).str.contains(pattern).fill_null(False).to_numpy().take(places)


def with_empty_tags(brackets: Brackets, trees: Mask) -> Brackets:
    """The brackets with a `-NONE-` around each empty element of these trees."""
    symbols = brackets.symbols
    is_empty = looks_empty(symbols, brackets.labels, brackets.forms) & trees.take(brackets.trees)
    is_empty &= ~is_metadata(brackets, trees) & ~_tagged(brackets, EMPTY_TAG)
    is_split = is_empty & (brackets.labels != ABSENT)
    rows = np.repeat(np.arange(len(is_split)), 1 + is_split)
    is_inner = np.diff(rows, prepend=-1) == 0
    is_outer = is_split[rows] & ~is_inner
    return replace(
        brackets,
        labels=np.where(is_empty[rows] & ~is_outer, symbols.add(EMPTY_TAG), brackets.labels[rows]),
        forms=brackets.forms[rows] * ~is_outer,
        depths=brackets.depths[rows] + is_inner,
        trees=brackets.trees[rows],
    )


def _tagged(brackets: Brackets, tag: str) -> Mask:
    symbol = brackets.symbols.find(tag)
    return np.asarray((brackets.labels == symbol) & (brackets.forms != ABSENT) & (symbol > 0))
