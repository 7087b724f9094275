"""Stretches of words as a column of bracket bits: `(ARG0*`, `*`, `*)`."""

from collections.abc import Callable

import numpy as np
import polars as pl

from logicgraph.errors import CorpusError
from logicgraph.graph.arrays import Ids, ranges, run_starts

BIT = r"^(\([^()*]+)*\*\)*$"
STARLESS = r"^((?:\([^()*]+)+)(\)+)$"
"""How OntoNotes writes a name of one word: `(GPE)`."""


def read_bits(bits: pl.DataFrame, error: Callable[[int, str], CorpusError]) -> pl.DataFrame:
    """From each `owner`, `row` and `bit` to each `owner`, `label`, `first` row and `last` row.

    >>> bits = pl.DataFrame({"owner": 0, "row": [0, 1, 2], "bit": ["(ARG0*", "*)", "(V*)"]})
    >>> read_bits(bits, lambda _, cause: CorpusError(cause)).rows()
    [(0, 'ARG0', 0, 1), (0, 'V', 2, 2)]
    """
    bits = bits.filter(pl.col("bit") != "*").sort("owner", "row")
    for row, bit in bits.filter(~pl.col("bit").str.contains(BIT)).select("row", "bit").rows()[:1]:
        raise error(row, f'"{bit[:40]}" is not like (ARG0*, * or *)')
    opened, closed = (bits["bit"].str.count_matches(b, literal=True).to_numpy() for b in "()")
    cells, turns = ranges(np.zeros(len(bits), int), (opened + closed).astype(int))
    opens = turns < opened[cells]
    depths = np.cumsum(2 * opens.astype(int) - 1)
    owners, rows = (bits[name].to_numpy()[cells] for name in ("owner", "row"))
    wrong = (depths < 0) | (np.roll(run_starts(owners), -1) & (depths > 0))
    if wrong.any():
        end = int(wrong.argmax())
        if depths[end] < 0:
            raise error(rows[end], "this closes a bracket that is not open")
        unclosed = np.flatnonzero(opens[: end + 1] & (depths[: end + 1] == 1))[-1]
        raise error(rows[unclosed], "this opens a bracket that the sentence does not close")
    # At one depth, brackets open and close in turn.
    firsts, lasts = np.argsort(depths + ~opens, kind="stable").reshape(-1, 2).T
    labels = bits["bit"].filter(opened > 0).str.extract_all(r"\([^(*]+").explode().str.slice(1)
    stretches = {
        "owner": owners[firsts],
        "label": labels.gather(np.cumsum(opens)[firsts] - 1),
        "first": rows[firsts],
        "last": rows[lasts],
    }
    return pl.DataFrame(stretches)[np.argsort(firsts)]


def write_bits(labels: pl.Series, firsts: Ids, lasts: Ids, count: int) -> pl.Series:
    """A column of `count` bits. Of equal stretches, the earlier encloses the later.

    >>> write_bits(pl.Series(["S", "NP"]), np.array([0, 0]), np.array([2, 0]), 3).to_list()
    ['(S(NP*)', '*', '*)']
    """
    opening = (
        pl.DataFrame({"first": firsts, "last": lasts, "bit": "(" + labels})
        .sort("last", descending=True, maintain_order=True)
        .group_by("first")
        .agg(pl.col("bit").str.join(""))
    )
    bits = pl.repeat("", count, eager=True).scatter(opening["first"], opening["bit"])
    closed = np.bincount(lasts, minlength=count)
    endings = pl.Series(["*" + ")" * n for n in range(closed.max(initial=0) + 1)])
    return bits + endings.gather(closed)
