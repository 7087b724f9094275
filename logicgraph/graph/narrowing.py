"""A small stand-in for a shard, for work that concerns only some of its graphs."""

from dataclasses import replace
from functools import partial

import numpy as np

from logicgraph.graph.arrays import Ids, Mask, ending_in, kept, scatter
from logicgraph.graph.changes import Changes
from logicgraph.graph.column import Column
from logicgraph.graph.documents import as_documents, documents_in
from logicgraph.graph.restating import is_stated, noting_restated
from logicgraph.graph.shard import GONE, Shard


class Narrowing:
    """A shard in which all but some graphs are empty, and the way back from it.

    In `part`, the graphs keep their numbers and the objects get small ones, in the same order. It
    may be matched and edited, but neither split nor written, since its layout is that of the whole.

    >>> from logicgraph.graph.build import Builder, blank
    >>> builder = Builder(blank(2))
    >>> _ = builder.add_nodes(np.array([0, 0, 1]), type="word", form=["Birds", "sing", "Hush"])
    >>> narrowing = Narrowing(builder.shard(), np.array([False, True]))
    >>> builder = Builder(narrowing.part)
    >>> builder.add_nodes(np.array([1]), type="word", form="now")
    array([2])
    >>> whole = narrowing.widened(builder.shard())
    >>> whole.text(0), whole.text(1), whole.nodes.tolist()
    ('Birds sing', 'Hush now', [1, 2, 3, 4])
    """

    def __init__(self, whole: Shard, graphs: Mask) -> None:
        self._documents = documents_in(whole) if whole.sentences else None
        is_inside = graphs.take(whole.graph) & (whole.kind != GONE)
        whole = whole.sentences or whole
        self._whole, self._is_inside = whole, is_inside
        self._objects = objects = np.concatenate([[0], np.flatnonzero(is_inside)])
        numbers = scatter(objects, np.arange(len(objects)), whole.size)
        columns = whole.attributes.items()
        self._part = replace(
            whole,
            kind=whole.kind.take(objects),
            graph=whole.graph.take(objects),
            source=numbers.take(whole.source.take(objects)),
            target=numbers.take(whole.target.take(objects)),
            nodes=numbers.take(kept(whole.nodes, is_inside.take(whole.nodes))),
            attributes={name: Column(partial(_values, old, objects)) for name, old in columns},
            adjacencies={},
            struck=(),
        )
        self.part = self._in_scope(self._part)

    def _in_scope(self, shard: Shard) -> Shard:
        return shard if self._documents is None else as_documents(shard, self._documents)

    def widened(self, edited: Shard) -> Shard:
        """The whole shard with the edits of the part. What they left alone is not copied."""
        return self._in_scope(self._widened(edited.sentences or edited))

    def _widened(self, edited: Shard) -> Shard:
        whole, part = self._whole, self._part
        added = edited.size - part.size
        numbers = np.concatenate([self._objects, whole.size + np.arange(added)], dtype=np.int32)

        def merged(name: str, are_objects: bool = False) -> Ids:
            old: Ids = getattr(whole, name)
            if (new := getattr(edited, name)) is getattr(part, name):
                return old
            column = np.concatenate([old, np.zeros(added, old.dtype)])
            column[numbers] = numbers.take(new) if are_objects else new
            return column

        graph, nodes = merged("graph"), whole.nodes
        if not np.array_equal(edited.nodes, part.nodes):
            outside = kept(nodes, ~self._is_inside.take(nodes))
            nodes = np.concatenate([outside, numbers.take(edited.nodes)])
            nodes = nodes.take(np.argsort(graph.take(nodes), kind="stable"))
        changes, every_object = Changes(part, edited), np.arange(edited.size)
        stated, written = dict[str, Ids](), dict[str, Column]()
        for name in changes.attributes:
            objects = np.flatnonzero(is_stated(changes, name, every_object))
            stated[name] = numbers.take(objects)
            written[name] = whole.column(name).written(stated[name], edited.column(name)[objects])
        result = replace(
            edited,
            kind=merged("kind"),
            graph=graph,
            source=merged("source", are_objects=True),
            target=merged("target", are_objects=True),
            nodes=nodes,
            attributes={**whole.attributes, **written} if written else whole.attributes,
            adjacencies={},
            struck=(*whole.struck, *map(numbers.take, edited.struck)),
        )
        return noting_restated(Changes(whole, result), stated.items(), numbers[1:])


def _values(column: Column, objects: Ids) -> Ids:
    return ending_in(column[objects], 0)
