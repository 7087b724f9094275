"""A table of variable bindings."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from logicgraph.engine.limits import check_size
from logicgraph.engine.values import among
from logicgraph.graph.adjacency import Incidence
from logicgraph.graph.arrays import Ids, Mask, distinct_rows, equal_ranges, ranges
from logicgraph.language.core import Variable

BATCH_ROWS = 2_000_000
FEW_PROBES = 8
"""With so many rows of a relation for each of a table, most are quicker ruled out than sorted."""
NO_NAMES: frozenset[Variable] = frozenset()


class TooWide(Exception):
    """A step would make more rows than a batch holds; the caller retries the table in parts."""


class Bindings(Mapping[Variable, Ids]):
    """A column per variable, in which no row occurs twice.

    A step does not copy the table. It notes which rows it keeps, and a column is gathered through
    those notes when something reads it. So a variable that is not used again costs nothing.

    >>> table = Bindings(3, {"A": np.array([1, 2, 3])})
    >>> table = table.join(["A", "B"], [np.array([3, 1, 3]), np.array([7, 8, 9])])
    >>> table["A"].tolist(), table["B"].tolist()
    ([1, 3, 3], [8, 7, 9])
    """

    __slots__ = ("_columns", "_parent", "_rows", "count", "names")

    def __init__(
        self,
        count: int,
        columns: dict[Variable, Ids | Callable[[], Ids]],
        parent: "Bindings | None" = None,
        rows: Ids | None = None,
    ) -> None:
        self.count, self._columns, self._parent, self._rows = count, columns, parent, rows
        inherited = NO_NAMES if parent is None else parent.names
        self.names: frozenset[Variable] = inherited.union(columns) if columns else inherited

    def __getitem__(self, name: Variable) -> Ids:
        column = self._columns.get(name)
        if column is None:
            column = self._columns[name] = self._inherited(name)
        elif callable(column):
            column = self._columns[name] = column()
        return column

    def _inherited(self, name: Variable) -> Ids:
        table, rows = self, None
        while name not in table._columns:
            if table._parent is None:
                raise KeyError(name)
            if table._rows is not None:
                rows = table._rows if rows is None else table._rows.take(rows)
            table = table._parent
        return table[name] if rows is None else table[name].take(rows)

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __iter__(self) -> Iterator[Variable]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def take(self, rows: Ids) -> "Bindings":
        return Bindings(len(rows), {}, self, rows)

    def where(self, keep: Mask) -> "Bindings":
        return self if np.count_nonzero(keep) == self.count else self.take(keep.nonzero()[0])

    def bind(self, name: Variable, values: Ids) -> "Bindings":
        """Give the variable these values or, if it has some, keep the rows where they agree."""
        if name in self.names:
            return self.where(self[name] == values)
        return Bindings(self.count, {name: values}, self)

    def bind_later(self, name: Variable, values: Callable[[], Ids]) -> "Bindings":
        """Like `bind`, but the values are computed only if something reads them."""
        if name in self.names:
            return self.bind(name, values())
        return Bindings(self.count, {name: values}, self)

    def expand(self, starts: Ids, lengths: Ids) -> tuple["Bindings", Ids]:
        """Each row once for every member of its range, and those members."""
        self.allow(int(np.add.reduce(lengths, dtype=np.int64)))
        rows, members = ranges(starts, lengths)
        return self.take(rows), members

    def follow(self, node: Variable, incidence: Incidence) -> tuple["Bindings", Ids]:
        """Each row once for every edge at its node, and those edges."""
        nodes = self[node]
        if incidence.at_most_one:
            rows, edges = incidence.follow(nodes)
            return self if len(rows) == self.count else self.take(rows), edges
        table, places = self.expand(incidence.start(nodes), incidence.degree(nodes))
        return table, incidence.grouped.take(places)

    def allow(self, count: int) -> None:
        """Raise `TooWide` or a `LimitError` if a step may not make so many rows of this table."""
        if count > max(BATCH_ROWS, self.count) and self.count > 1:
            raise TooWide
        check_size(count, 2)

    def join(self, names: Sequence[Variable], columns: Sequence[Ids]) -> "Bindings":
        """The natural join with a relation that has at least one column."""
        shared = [place for place, name in enumerate(names) if name in self.names]
        if shared:
            probes = [self[names[place]] for place in shared]
            if self.count * FEW_PROBES < len(columns[0]):  # the relation is sorted below
                near = among(columns[shared[0]], probes[0]).nonzero()[0]
                columns = [column.take(near) for column in columns]
            keys = [columns[place] for place in shared]
        else:
            probes, keys = [np.zeros(self.count, int)], [np.zeros(len(columns[0]), int)]
        order, starts, lengths = equal_ranges(probes, keys)
        joined, places = self.expand(starts, lengths)
        rows = order.take(places)
        for place, name in enumerate(names):
            if place not in shared:
                joined = joined.bind(name, columns[place].take(rows))
        return joined

    def only(self, names: Iterable[Variable]) -> "Bindings":
        """These columns alone, in which rows may now repeat. A missing one is unbound."""
        unbound = np.zeros(self.count, np.int32)
        return Bindings(self.count, {name: self.get(name, unbound) for name in names})

    def project(self, names: Iterable[Variable], row: Variable) -> "Bindings":
        """These columns alone, and the row numbers under the name `row`."""
        columns = {name: partial(self.__getitem__, name) for name in names}
        return Bindings(self.count, {**columns, row: np.arange(self.count)})

    def distinct(self, names: Iterable[Variable]) -> "Bindings":
        """These columns alone, with no row twice."""
        kept = self.only(names)
        if not kept.names:
            return Bindings(min(self.count, 1), {})
        return kept.take(distinct_rows([kept[name] for name in sorted(kept.names)]))


def stack(tables: Iterable[Bindings], names: Iterable[Variable]) -> Bindings:
    """The tables, one below the other."""
    columns: dict[Variable, list[Ids]] = {name: [] for name in names}
    count = 0
    for table in tables:
        count += table.count
        check_size(count, len(columns))
        for name, column in table.only(columns).items():
            columns[name].append(column.astype(np.int32, copy=False))
    # The parts of each column are let go as soon as it is whole.
    return Bindings(count, {name: np.concatenate(columns.pop(name)) for name in list(columns)})
