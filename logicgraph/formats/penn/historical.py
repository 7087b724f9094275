"""The Penn historical corpora (`.psd`), in which some leaves are no words.

`(NP *T*-1)` is read as the Penn Treebank's `(NP (-NONE- *T*-1))`, so the same rules serve both.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logicgraph.files import format_suffix
from logicgraph.formats.penn.brackets import Brackets
from logicgraph.formats.penn.notation import EMPTY_TAG
from logicgraph.formats.pieces import Text
from logicgraph.graph.arrays import Ids, Mask, factorize, mask_of
from logicgraph.graph.symbols import ABSENT, Symbols

ID_TAG, CODE_TAG = "ID", "CODE"
EMPTY_FORM = r"^(\*|0$)"
TRACE = re.compile(rb"\*(?:T|ICH|con|exp|pro|arb)\*(?:-[0-9]+)?\s*\)")


def historical_trees(documents: Sequence[Text], brackets: Brackets) -> Mask:
    """The trees of each file that has an `ID` beside a tree, or shows traces without `-NONE-`."""
    ends = np.cumsum([len(document.data) for document in documents])
    owners = np.searchsorted(ends, brackets.starts, side="right")

    def having(rows: Mask) -> Mask:
        return mask_of(owners[brackets.trees[rows]], len(documents))

    has_ids = having(_tagged(brackets, ID_TAG) & (brackets.depths == 0))
    is_modern = having(_tagged(brackets, EMPTY_TAG))
    is_historical = [
        not modern and (format_suffix(document.path) == ".psd" or bool(TRACE.search(document.data)))
        for document, modern in zip(documents, is_modern, strict=True)
    ]
    return np.asarray((has_ids | np.array(is_historical, bool))[owners])


def is_metadata(brackets: Brackets, trees: Mask) -> Mask:
    """The rows that are an `ID` or a `CODE` in one of these trees."""
    return (_tagged(brackets, ID_TAG) | _tagged(brackets, CODE_TAG)) & trees.take(brackets.trees)


def looks_empty(symbols: Symbols, forms: Ids) -> Mask:
    """Which forms are those of an empty element, whatever their tag."""
    distinct, places = factorize(forms)
    found = symbols.decode(distinct).str.contains(EMPTY_FORM).fill_null(False)
    return found.to_numpy().take(places)


def with_empty_tags(brackets: Brackets, trees: Mask) -> Brackets:
    """The brackets with a `-NONE-` around each empty element of these trees."""
    symbols = brackets.symbols
    is_empty = looks_empty(symbols, brackets.forms) & trees.take(brackets.trees)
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
