"""The lines of a file as columns, for readers that check all lines at once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import logicgraph.lazy_polars as pl
from logicgraph.errors import CorpusError, Place
from logicgraph.formats.cells import Cells
from logicgraph.graph.arrays import Ids, Mask


@dataclass(frozen=True)
class NumberedLines:
    """Lines of a file, each with its line number and the sentence that it is in."""

    path: str
    source: pl.Series | Cells
    numbers: Ids
    sentences: Ids
    fields: Sequence[str] = ()
    """The names of the fields, if tabs divide the lines into some."""

    def __getitem__(self, rows: Ids) -> NumberedLines:
        numbers, sentences = self.numbers.take(rows), self.sentences.take(rows)
        return replace(self, source=self.source.gather(rows), numbers=numbers, sentences=sentences)

    @cached_property
    def text(self) -> pl.Series:
        return as_series(self.source)

    def place(self, row: int) -> Place:
        return Place(self.path, int(self.numbers[row]), self.source[int(row)])

    def refuse(self, wrong: Mask, cause: str, field: str = "", hint: str = "") -> None:
        """Raise an error at the first wrong line. `{}` in the cause is the text of its field."""
        if not wrong.any():
            return
        place = self.place(int(wrong.argmax()))
        if field:
            *before, cell = place.text.split("\t")[: self.fields.index(field) + 1]
            column = sum(len(other) + 1 for other in before) + 1
            place = replace(place, column=column, width=len(cell))
            cause = cause.format(cell[:40])
        raise CorpusError(cause, place, hint)


def as_series(text: pl.Series | Cells) -> pl.Series:
    return text.series() if isinstance(text, Cells) else text
