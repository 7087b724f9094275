"""What stands between trees, such as markup, when trees are split or left out."""

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np
import polars as pl

from logicgraph.formats.base import Remains
from logicgraph.formats.penn.spacing import LEAD, TAIL
from logicgraph.graph.arrays import Ids

LINE_ENDS = re.compile(r"(?:[ \t]*(?:\r\n?|\n))*")
"""The end of a tree's last line, and the empty lines after it."""


def regrouped(
    texts: pl.Series, paths: Sequence[str], trees: Ids
) -> tuple[pl.Series, list[Remains]]:
    r"""The texts of these trees, which may repeat, and what is left of the files without any.

    >>> texts = pl.Series(["<a>\n(X 1)\n", "(X 2)\n</a>\n<b>\n", "(X 3)\n</b>\n"])
    >>> regrouped(texts, ["f"] * 3, np.array([2, 2]))[0].to_list()
    ['<a>\n</a>\n<b>\n(X 3)\n', '(X 3)\n</b>\n']
    """
    leads, tails = (texts.str.extract(pattern).fill_null("") for pattern in (LEAD, TAIL))
    bodies = texts.str.strip_prefix(leads).str.strip_suffix(tails)
    counts = np.bincount(trees, minlength=len(texts)).tolist()
    rows = zip(paths, counts, leads, bodies, tails, strict=True)
    made, remains = list[str](), list[Remains]()
    for path, of_file in groupby(rows, lambda row: row[0]):
        first, gap = len(made), ""
        for _, count, lead, body, tail in of_file:
            gap += lead
            if not count:
                gap = _closed(gap, tail, follows_tree=len(made) > first)
                continue
            if len(made) > first:
                made[-1], gap = made[-1] + gap, ""
            for _ in range(count - 1):
                made.append(gap + body + (_line_ends(tail) or "\n"))
                gap = ""
            made.append(gap + body)
            gap = tail
        if len(made) > first:
            made[-1] += gap
        else:
            remains.append(Remains(first, path, gap if gap.strip() else ""))
    return pl.Series(made, dtype=pl.String), remains


def _closed(before: str, after: str, follows_tree: bool) -> str:
    """The gaps on both sides of a tree as one, without its lines if it had them to itself."""
    margin = before.rstrip(" \t")
    starts_line = margin.endswith(("\n", "\r")) or not (margin or follows_tree)
    if not starts_line:
        return margin + after
    ends = _line_ends(after)
    return margin + after.removeprefix(ends) if ends else before + after.lstrip(" \t")


def _line_ends(tail: str) -> str:
    found = LINE_ENDS.match(tail)
    return found[0] if found else ""
