"""The brackets of mentions, as in `(e1-person(e2-place)` and `e1)`, and the stretches they mark."""

import re

import numpy as np
import polars as pl

from logicgraph.graph.arrays import Ids, Mask, mask_of, pack, run_starts, scatter

ENTITY = "misc.Entity"
"""The attribute that holds a word's brackets."""
BRACKET = r"\([^()]+\)?|[^()]+\)"
CELL = rf"^(?:{BRACKET})+$"


def openers(groups: Ids, opens: Mask, closes: Mask) -> Ids:
    """For each row, the innermost one of its group that is open there. A row may open and close.

    All rows of a group whose brackets do not match get -1. Here are `(`, `()`, `)`, and a stray:

    >>> opens, closes = np.array([[True, True, False, False], [False, True, True, True]])
    >>> openers(np.array([7, 7, 7, 8]), opens, closes).tolist()
    [0, 1, 0, -1]
    """
    rows = np.argsort(groups, kind="stable")
    opens, closes, is_first = opens[rows], closes[rows], run_starts(groups[rows])
    runs, steps = np.cumsum(is_first) - 1, opens.astype(int) - closes
    # How many are open after each row, counted from the start of its group.
    still_open = np.cumsum(steps) - (np.cumsum(steps) - steps)[is_first][runs]
    depths = still_open + closes
    is_wrong = (depths <= 0) | (np.roll(is_first, -1) & (still_open > 0))
    # Among the rows of one depth, each belongs to the last that opened.
    by_depth = np.argsort(pack([runs, depths.clip(0)]), kind="stable")
    last_opened = np.maximum.accumulate(np.where(opens[by_depth], np.arange(len(rows)), 0))
    found = scatter(rows[by_depth], rows[by_depth[last_opened]], len(rows))
    found[rows[mask_of(runs[is_wrong], len(rows))[runs]]] = -1
    return found


def written(stretches: pl.DataFrame) -> pl.DataFrame:
    """The `cell` of each `place`, from the `first`, `last`, `name` and `text` of each stretch.

    Of equal stretches, the earlier encloses the later. A stretch of one word follows the opening
    brackets of its word, and where there are none it precedes the closing ones.

    >>> rows = [(0, 1, "e1", "e1-x"), (0, 0, "e2", "e2"), (1, 1, "e3", "e3")]
    >>> written(pl.DataFrame(rows, ["first", "last", "name", "text"], orient="row")).rows()
    [(0, '(e1-x(e2)'), (1, '(e3)e1)')]
    """
    stretches = stretches.sort("first", "last", descending=[False, True], maintain_order=True)
    is_long = pl.col("first") < pl.col("last")
    long, short = stretches.filter(is_long), stretches.filter(~is_long)
    follows_openers = pl.col("first").is_in(long["first"].implode())
    kinds = (
        short.filter(~follows_openers).select(place="first", cell=pl.format("({})", "text")),
        long.reverse().select(place="last", cell=pl.format("{})", "name")),
        long.select(place="first", cell=pl.format("({}", "text")),
        short.filter(follows_openers).select(place="first", cell=pl.format("({})", "text")),
    )
    return pl.concat(kinds).group_by("place").agg(pl.col("cell").str.join("")).sort("place")


def from_column(cell: str) -> str | None:
    """The brackets of a cell of CoNLL-2012. Without its bars, they are legible in one order only.

    >>> [from_column(cell) for cell in ("(1|(2)", "(1|2)", "(1|1)", "-")]
    ['(1(2)', '2)(1', '(1)', None]
    """
    if "(" not in cell and ")" not in cell:
        return None
    opening, closing, whole = list[str](), list[str](), list[str]()
    for bracket in re.findall(r"\([^()|]+\)?|[^()|]+\)", cell):
        if bracket.startswith("("):
            (whole if bracket.endswith(")") else opening).append(bracket)
        elif (opened := f"({bracket[:-1]}") in opening:
            opening.remove(opened)
            whole.append(f"({bracket}")
        else:
            closing.append(bracket)
    return "".join(closing + opening + whole if opening else whole + closing) or None


def to_column(cells: pl.Series) -> pl.Series:
    """The cells of CoNLL-2012 for these brackets.

    >>> to_column(pl.Series(["3)(1(2)", None])).to_list()
    ['3)|(1|(2)', '-']
    """
    return cells.str.extract_all(BRACKET).list.join("|").fill_null("-")
