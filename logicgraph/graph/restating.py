"""Values that an edit has written where they were already.

That is no change, but it tells what follows from the facts to leave such a value alone.
"""

from collections.abc import Iterable
from dataclasses import replace

from logicgraph.graph.arrays import Ids, Mask, concatenate, mask_of
from logicgraph.graph.changes import Changes
from logicgraph.graph.column import Column
from logicgraph.graph.shard import Shard


class _Restated(Column):
    """A column that knows, for each batch so far, the objects whose values that has restated."""

    def __init__(self, values: Ids, batches: tuple[Ids, ...]) -> None:
        super().__init__(values)
        self.batches = batches

    def written(self, objects: Ids, values: Ids) -> Column:
        return _Restated(super().written(objects, values).values, self.batches)


def _batches(column: Column) -> tuple[Ids, ...]:
    return column.batches if isinstance(column, _Restated) else ()


def noting_restated(changes: Changes, written: Iterable[tuple[str, Ids]], changed: Ids) -> Shard:
    """The result of a batch, with a note of the objects that were `written` to and are the same.

    Only the graphs of the `changed` objects count, so that no graph depends on the others.
    """
    shard, columns = changes.after, dict[str, Column]()
    is_changed = changes.graphs_of(changed)
    for name, objects in written:
        objects = objects[is_changed[shard.graph[objects]] & ~changes.values_differ(name, objects)]
        if len(objects):
            column = columns.get(name, shard.column(name))
            columns[name] = _Restated(column.values, (*_batches(column), objects))
    return replace(shard, attributes={**shard.attributes, **columns}) if columns else shard


def is_stated(changes: Changes, name: str, objects: Ids) -> Mask:
    """For each of the objects, whether edits have changed its value or restated it."""
    earlier, batches = (_batches(shard.column(name)) for shard in (changes.before, changes.after))
    restated = mask_of(concatenate(batches[len(earlier) :]), changes.after.size)
    return changes.values_differ(name, objects) | restated.take(objects)
