"""Where a match stands in its file: where its sentence begins or, in an edge list, at its row."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.engine.answers import GRAPH, Answers
from logicgraph.engine.selections import passing
from logicgraph.errors import Place
from logicgraph.formats import EDGE_LISTS
from logicgraph.formats.base import layout_as_read
from logicgraph.graph.arrays import Ids, ending_in
from logicgraph.graph.shard import EDGE, Shard
from logicgraph.language import core
from logicgraph.view.names import Names, sentence_names

if TYPE_CHECKING:
    from logicgraph.formats.edge_lists.reader import EdgeListLayout


def places(answers: Answers) -> pl.DataFrame:
    """The `file` and `line` of each match."""
    table, lines = Names(answers.shard).places(answers[GRAPH]), _row_lines(answers)
    return table.with_columns(line=np.where(lines > 0, lines, table["line"].to_numpy()))


def place(answers: Answers, row: int) -> Place:
    of_graph = answers.shard.layout.place(int(answers[GRAPH][row]))
    line = _row_lines(answers.rows(slice(row, row + 1))).item()
    return Place(of_graph.path, line) if line else of_graph


def headings(answers: Answers) -> pl.Series:
    """The `sent_id` of each match, else its place."""
    return sentence_names(places(answers), Names(answers.shard).sent_ids.gather(answers[GRAPH]))


def _row_lines(answers: Answers) -> Ids:
    """The line of each match's first edge, or else of its first node. 0 if it has none."""
    lines = np.zeros(len(answers), np.int64)
    if layout := _edge_list(answers.shard):
        of_objects = layout.lines
        for objects in _objects(answers):
            lines = np.where(lines > 0, lines, of_objects.take(objects, mode="clip"))
    return lines


def _edge_list(shard: Shard) -> EdgeListLayout | None:
    if (layout := layout_as_read(shard)).format not in EDGE_LISTS:
        return None
    from logicgraph.formats.edge_lists.reader import EdgeListLayout  # other queries start sooner

    return layout if isinstance(layout, EdgeListLayout) else None


def _objects(answers: Answers) -> Iterator[Ids]:
    """The edges of the arrows, then the named edges, and then the nodes."""
    query = answers.query
    for arrow in (atom for atom in query.body if isinstance(atom, core.Edge)):
        yield answers[arrow.edge] if arrow.edge in query.outputs else _unnamed(answers, arrow)
    columns = [answers[name] for name in query.objects]
    yield from (objects * (answers.shard.kind[objects] == EDGE) for objects in columns)
    yield from columns


def _unnamed(answers: Answers, arrow: core.Edge) -> Ids:
    """Answers do not hold such an edge. It is the first with those ends that passes its tests."""
    shard, query = answers.shard, answers.query
    ends = {arrow.source: shard.source, arrow.target: shard.target}
    ends = {name: column for name, column in ends.items() if name in query.outputs}
    if not ends:
        return np.zeros(len(answers), int)

    def keys(columns: list[Ids]) -> Ids:
        return columns[0].astype(np.int64) * shard.size + columns[-1]

    if (key := (_unnamed, query.body, arrow, *ends)) not in shard.indexes:
        edges = _candidates(shard, query, arrow)
        distinct, firsts = np.unique(keys([c[edges] for c in ends.values()]), return_index=True)
        shard.indexes[key] = distinct, ending_in(edges[firsts], 0)
    distinct, edges = shard.indexes[key]
    found: Ids = edges[np.searchsorted(distinct, keys([answers[name] for name in ends]))]
    return found


def _candidates(shard: Shard, query: core.Query, arrow: core.Edge) -> Ids:
    """The edges that pass the tests in the brackets of an arrow and of its ends, in order."""
    edges = np.sort(shard.adjacency(arrow.types).edges)
    if arrow.source == arrow.target:
        edges = edges[shard.source[edges] == shard.target[edges]]
    for test in (atom for atom in query.body if isinstance(atom, core.Has)):
        parts = {
            arrow.edge: edges,
            arrow.source: shard.source[edges],
            arrow.target: shard.target[edges],
        }
        if (objects := parts.get(test.object)) is not None:
            edges = edges[np.isin(objects, passing(shard, objects, [(test.name, test.test)]))]
    return edges
