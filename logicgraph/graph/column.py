"""The values of one attribute."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any

import numpy as np

from logicgraph.graph.arrays import Ids, scatter


class Column:
    """A symbol per object. Given as a function, it is built on first use.

    The array may stop after the last object that has a value. It ends in an absent one that stands
    for all later objects, so a column of words costs nothing per edge, and outlives added objects.

    >>> column = Column(column_values(objects=np.array([1, 3]), values=np.array([8, 9])))
    >>> column.values.tolist()
    [0, 8, 0, 9, 0]
    >>> column[np.array([3, 2, 1000])].tolist()
    [9, 0, 0]
    """

    def __init__(
        self, values: Ids | Callable[[], Ids], of_objects: Callable[[Ids], Ids] | None = None
    ) -> None:
        self._values, self._of_objects = values, of_objects
        self.indexes: dict[Hashable, Any] = {}
        """Where an engine keeps what it has worked out from the values."""

    @property
    def values(self) -> Ids:
        if callable(self._values):
            self._values = self._values()
        return self._values

    @cached_property
    def counts(self) -> Ids:
        """How many objects have each symbol, deleted objects included."""
        counts = np.bincount(self.values)
        counts[0] = 0
        return counts

    @cached_property
    def distinct(self) -> Ids:
        """The symbols that occur, in ascending order."""
        return np.flatnonzero(self.counts)

    def __getitem__(self, objects: Ids) -> Ids:
        return self.values.take(objects, mode="clip")

    def peek(self, objects: Ids) -> Ids:
        """The values of some objects. The first call may find them without building the column."""
        of_objects, self._of_objects = self._of_objects, None
        return of_objects(objects) if of_objects and callable(self._values) else self[objects]

    def written(self, objects: Ids, values: Ids) -> "Column":
        """A copy of the column in which `objects` have these values."""
        size = max(len(self.values), int(objects.max(initial=0)) + 2)
        new = np.zeros(size, np.int32)
        new[: len(self.values)] = self.values
        new[objects] = values
        return Column(new)


def column_values(objects: Ids, values: Ids) -> Ids:
    """The array of a column in which only `objects` have values."""
    return scatter(objects, values, int(objects.max(initial=0)) + 2)


EMPTY = Column(np.zeros(1, np.int32))
