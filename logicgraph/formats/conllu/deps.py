"""The items of the column DEPS. Each distinct cell is taken apart once."""

from dataclasses import dataclass

import numpy as np

from logicgraph.formats.cells import Cells
from logicgraph.formats.conllu.fields import ESCAPED_BAR, NOTHING
from logicgraph.formats.conllu.lines import NO_ID, parse_ids
from logicgraph.graph.arrays import Ids, Mask, ranges
from logicgraph.graph.symbols import Symbols


@dataclass(frozen=True)
class DepsItems:
    """The items of the distinct cells, such as `4.1:nsubj`."""

    number: Ids
    """That of the head before any dot. It is negative if the item is malformed."""
    decimal: Ids
    relations: Cells
    """Each with its colon."""

    @property
    def is_bare(self) -> Mask:
        """A head without a relation is the PHEAD of CoNLL-X."""
        return np.asarray(self.relations.starts == self.relations.ends)

    def labels(self, symbols: Symbols) -> Ids:
        distinct, kinds = self.relations.kinds()
        return symbols.add_all(map(_label, distinct.strings())).take(kinds)


def read_deps(cells: Cells, needs_label: bool) -> tuple[DepsItems, Ids, Ids]:
    r"""The items, and for each time that one is listed, the row of the cell and which item it is.

    >>> cells, _ = Cells.of_items(b"2:obj|4.1:nsubj\n_\n0:root\n", "\n")
    >>> items, rows, listed = read_deps(cells, needs_label=True)
    >>> rows.tolist(), items.number[listed].tolist(), items.decimal[listed].tolist()
    ([0, 0, 2], [2, 4, 0], [0, 1, 0])
    """
    distinct, kinds = cells.kinds()
    texts, owners = Cells.of_items(_stripped(distinct.lines()), "|")
    heads, relations = texts.partition(":")
    number, decimal, last = parse_ids(heads)
    widths = relations.ends - relations.starts
    filled = np.flatnonzero((number != NO_ID) | (widths > 0))  # a `_` is no item
    number[(last > 0) | (widths == 1) | ((widths == 0) & needs_label)] = -1
    items = DepsItems(number.take(filled), decimal.take(filled), relations.gather(filled))
    counts = np.bincount(owners.take(filled), minlength=len(distinct.starts))
    return items, *ranges((np.cumsum(counts) - counts).take(kinds), counts.take(kinds))


def _stripped(lines: bytes) -> bytes:
    return b"\n".join(line.strip(b" ") for line in lines.split(b"\n")) if b" " in lines else lines


def _label(relation: str) -> str | None:
    label = relation.removeprefix(":")
    return None if label in ("", NOTHING) else label.replace(ESCAPED_BAR, "|")
