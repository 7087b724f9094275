"""Columns of strings as lines for people to read."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.graph.symbols import format_number

STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "cyan": "36", "marked": "1;33"}
CONTROL_CHARACTERS = r"[\p{Cc}&&[^\t]]"


@dataclass(frozen=True)
class Palette:
    """Colours text for a terminal, or leaves it plain.

    It paints whole columns: Rich, which styles one string at a time, would take minutes.
    """

    coloured: bool

    def paint(self, text: pl.Expr, style: str) -> pl.Expr:
        return f"\x1b[{STYLES[style]}m" + text + "\x1b[0m" if self.coloured else text

    def paint_one(self, text: str, style: str | None) -> str:
        return f"\x1b[{STYLES[style]}m{text}\x1b[0m" if self.coloured and style else text


def printable(text: pl.Series) -> pl.Series:
    """The text without control characters, so that a corpus cannot command the terminal."""
    return text.str.replace_all(CONTROL_CHARACTERS, "\ufffd")


def as_text(column: pl.Series) -> pl.Series:
    """The column as strings. A number is written as rules write it: `2`, and not `2.0`."""
    if not column.dtype.is_float():
        return column.cast(pl.String)
    numbers, places = np.unique(column.to_numpy(), return_inverse=True)
    return pl.Series(column.name, list(map(format_number, numbers)), pl.String).gather(places)


def to_bytes(lines: pl.Series) -> bytes:
    """The lines in UTF-8, each with a newline after it."""
    return lines.to_frame().write_csv(include_header=False, quote_style="never").encode()
