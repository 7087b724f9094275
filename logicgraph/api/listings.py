"""The first matches of a pattern, counted or shown by whoever finds them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
import polars as pl

from logicgraph.api.jobs import Shown, viewed
from logicgraph.api.matches import Matches
from logicgraph.engine.answers import Answers
from logicgraph.view.text.terminal import Palette

CHUNKS_AHEAD = 4


def count(matches: Matches, limit: int | None) -> int:
    return sum(wanted for wanted, _ in _first(matches, limit, len))


def tables(matches: Matches, limit: int | None) -> Iterator[pl.DataFrame]:
    """The last table is empty."""
    from logicgraph.view.text.tables import of_matches, schema

    found = _first(matches, limit, partial(_in_order, of_matches, limit))
    yield from (table.head(wanted) for wanted, table in found)
    yield pl.DataFrame(schema=schema(matches.pattern.query))


def lines(matches: Matches, limit: int | None, palette: Palette) -> Iterator[bytes]:
    """A line for each match."""
    view = partial(_in_order, partial(_Lines, palette), limit)
    for wanted, chunks in _first(matches, limit, view):
        if limit is None:
            yield from chunks
        else:
            every = (line + b"\n" for chunk in chunks for line in chunk.split(b"\n")[:-1])
            yield b"".join(islice(every, wanted))


def _first(
    matches: Matches, limit: int | None, view: Callable[[Answers], Shown]
) -> Iterator[tuple[int, Shown]]:
    """The view of each shard with matches, beside the number of them that are within the limit."""
    left = np.inf if limit is None else limit
    found = filter(None, viewed(matches.answers, partial(_counted, view))) if left else ()
    for count, shown in found:
        yield int(min(count, left)), shown
        if (left := left - count) <= 0:
            return


def _counted(view: Callable[[Answers], Shown], answers: Answers) -> tuple[int, Shown] | None:
    return (len(answers), view(answers)) if len(answers) else None


def _in_order(view: Callable[[Answers], Shown], limit: int | None, answers: Answers) -> Shown:
    answers = answers.in_order()
    return view(answers if limit is None else answers.rows(np.arange(min(limit, len(answers)))))


class _Lines:
    """Of a great many, only the first are made at once, unless they go to another process."""

    def __init__(self, palette: Palette, answers: Answers) -> None:
        from logicgraph.view.text.sentences import highlight

        rest = highlight(answers, palette)
        self._chunks: Iterable[bytes] = chain(list(islice(rest, CHUNKS_AHEAD)), rest)

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._chunks)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)
