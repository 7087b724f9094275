"""Cells that a spreadsheet would run, and the apostrophe that makes them text."""

from __future__ import annotations

import logicgraph.lazy_polars as pl

FORMULA = r"^\s*[-=+@]"
HARMLESS = r"^(?:[-+]?[0-9][0-9.,]*(?:[eE][-+]?[0-9]+)?%?|[-=+@*<>_.:;()!?/~^ ]+|-\w+-)$"
"""What starts like a formula and is none: a number, mere punctuation, `-LRB-`."""


def defused(cell: pl.Expr) -> pl.Expr:
    """The cell with an apostrophe before a formula, also if it has some there already.

    >>> pl.select(defused(pl.lit(pl.Series(["=1+1", "-2", "'tis"])))).to_series().to_list()
    ["'=1+1", '-2', "'tis"]
    """
    return pl.when(_is_formula(cell)).then("'" + cell).otherwise(cell)


def as_meant(cell: pl.Expr) -> pl.Expr:
    """The cell as it was before `defused`."""
    return pl.when(_is_formula(cell)).then(cell.str.strip_prefix("'")).otherwise(cell)


def _is_formula(cell: pl.Expr) -> pl.Expr:
    bare = cell.str.strip_chars_start("'")
    return bare.str.contains(FORMULA) & ~bare.str.contains(HARMLESS)
