"""From facts to the rows of an edge list. Only the cells that have changed are written anew."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from logicgraph.errors import CorpusError, FileError
from logicgraph.formats import EDGE_LISTS
from logicgraph.formats.base import layout_as_read
from logicgraph.formats.edge_lists.columns import BUILT_IN, ESCAPE, Columns, columns_of
from logicgraph.formats.edge_lists.numbers import numbers_in, with_decimal_commas
from logicgraph.formats.edge_lists.reader import EdgeListLayout, table_of
from logicgraph.formats.edge_lists.rows import Rows, as_cells
from logicgraph.formats.faults import having, refuse
from logicgraph.formats.pieces import Text
from logicgraph.graph.arrays import Ids, mask_of, repeat_numbers
from logicgraph.graph.changes import Changes
from logicgraph.graph.shard import GONE, TREE_TYPES, Shard
from logicgraph.report import Report

SEPARATOR_OF = {"csv": ",", "tsv": "\t"}


def write(shard: Shard, format: str = "") -> bytes:
    """The shard as an edge list, in the style of its file if that is in this format."""
    layout = layout_as_read(shard)
    if isinstance(layout, EdgeListLayout) and format in ("", layout.format):
        if Changes(layout.original, shard).is_untouched:
            return "".join([layout.title, *layout.rows.texts.str.join("")]).encode()
        refuse(shard, layout.faults(shard), layout.format)
        return _edited(shard, layout).encode()
    return _anew(shard, SEPARATOR_OF[format or shard.layout.format]).encode()


def texts(shard: Shard) -> list[str]:
    """The text of each graph, of which a file has one."""
    return [write(shard).decode()]


def _anew(shard: Shard, separator: str) -> str:
    """A row for each edge that a plain arrow follows, and for each word that has none."""
    edges, names = shard.adjacency(TREE_TYPES).edges, _names(shard)
    objects = np.append(edges, _lone(shard, shard.words, edges))
    objects = objects[np.argsort(shard.graph[objects], kind="stable")]
    attributes = ["label", *(name for name in _attributes(shard, edges) if name != "label")]
    cells = [
        names.gather(np.where(shard.source[objects], shard.source[objects], objects)),
        names.gather(shard.target[objects]),
        *(shard.strings(name, objects * (shard.source[objects] > 0)) for name in attributes),
    ]
    header = as_cells(pl.Series(["source", "target", *map(_heading, attributes)]))
    lines = _lines([as_cells(column) for column in cells], separator) + "\n"
    return f"{separator.join(header)}\n{lines.str.join('').item()}"


def _names(shard: Shard) -> pl.Series:
    """Indexed by node: its form where that is its name, and else like `s1:3 sleeps`."""
    nodes, graphs = shard.nodes, shard.graph[shard.nodes]
    forms, names = shard.column("form")[nodes], shard.strings("form", np.arange(shard.size))
    is_named = np.full(shard.graph_count, layout_as_read(shard).format in ("jsonl", *EDGE_LISTS))
    is_named[graphs[(forms == 0) | (repeat_numbers([graphs, forms]) > 0)]] = False
    if is_named.all():
        return names
    places = pl.Series([str(shard.layout.place(graph)) for graph in range(shard.graph_count)])
    sentences = shard.comment("sent_id").fill_null(places).gather(graphs)
    has_root = mask_of(graphs[shard.has_type(nodes, "root")], shard.graph_count)
    numbers = pl.Series(repeat_numbers([graphs]) + ~has_root[graphs]).cast(pl.String)
    captions = shard.strings("form", nodes).fill_null(shard.strings("label", nodes))
    qualified = sentences + ":" + numbers + (" " + captions).fill_null("")
    unnamed = np.flatnonzero(~is_named[graphs])
    return names.scatter(nodes[unnamed], qualified.gather(unnamed))


def _lone(shard: Shard, nodes: Ids, edges: Ids) -> Ids:
    """Those of the nodes that are at none of the edges."""
    return nodes[~mask_of(np.append(shard.source[edges], shard.target[edges]), shard.size)[nodes]]


def _attributes(shard: Shard, edges: Ids) -> list[str]:
    return [name for name in shard.attributes if name != "type" and len(having(shard, name, edges))]


def _heading(attribute: str) -> str:
    name = attribute.removeprefix(ESCAPE)
    return name if name in BUILT_IN else attribute


def _lines(cells: Sequence[pl.Series], separator: str) -> pl.Series:
    return pl.select(pl.concat_str(map(pl.lit, cells), separator=separator)).to_series()


def _edited(shard: Shard, layout: EdgeListLayout) -> str:
    """The file with a column for each new attribute, and a header if it can no longer lack one."""
    rows, columns = layout.rows, layout.columns
    names = _attributes(shard, shard.adjacency().edges)
    added = [name for name in names if name not in columns.attributes]
    width = rows.width
    places = columns.attributes | {name: width + number for number, name in enumerate(added)}
    widened = columns._replace(attributes=places)
    lines = _rows(shard, layout, widened, width + len(added))
    headings = {columns.source: "source", columns.target: "target"}
    headings |= {column: _heading(name) for name, column in places.items()}
    header = pl.Series([headings.get(column) for column in range(width + len(added))])
    cells = as_cells(header, layout.is_quoting).to_list()
    if columns.has_header and added:
        lines[0] = rows.separator.join([*rows.cells[0], *cells[width:]]) + rows.line_end
    text = lines.str.join("").item()
    if columns.has_header or _is_read_as(layout.title + text, widened):
        return f"{layout.title}{text}"
    return f"{layout.title}{rows.separator.join(cells)}{rows.line_end}{text}"


def _rows(shard: Shard, layout: EdgeListLayout, columns: Columns, width: int) -> pl.Series:
    """The rows that are left, and after them those of new edges and of newly lone nodes."""
    rows, edges, read = layout.rows, shard.adjacency().edges, layout.edges + layout.nodes
    kept = np.flatnonzero((read == 0) | (shard.kind[read] != GONE))
    lone = np.setdiff1d(_lone(shard, shard.nodes, edges), layout.nodes)
    objects = np.concatenate([read[kept], edges[edges >= layout.original.size], lone])
    old_rows = pl.Series(kept).extend_constant(None, len(objects) - len(kept))
    is_new = old_rows.is_null().to_numpy()
    old = _values(layout.original, np.where(is_new, 0, objects), columns)
    new = _values(shard, objects, columns)
    differs = {column: new[column].ne_missing(old[column]) for column in new}
    # A lone node may have stood in either column.
    differs[columns.target] |= differs[columns.source] & new[columns.target].is_null()
    meant = new
    new = {column: as_cells(values, layout.is_quoting) for column, values in meant.items()}
    for column in (columns.attributes[name] for name in layout.decimal_commas):
        new[column] = with_decimal_commas(new[column])
    for column in layout.columns.attributes.values():
        # What 1.200 means depends on the other cells. If they would mislead, it is written anew.
        was = rows.values[column].gather(old_rows)
        if (is_converted := (was != old[column]).fill_null(False)).any():
            written = new[column].str.strip_chars('"').zip_with(differs[column], was)
            if (numbers_in(written, rows.separator).values != meant[column]).any():
                differs[column] |= is_converted

    cells = [rows.written(column).gather(old_rows).fill_null("") for column in range(width)]
    is_anew = pl.Series((objects > 0) & (width > rows.width))
    for column, values in new.items():
        cells[column] = values.zip_with(differs[column], cells[column])
        is_anew |= differs[column]
    lines = rows.texts.gather(old_rows)
    if is_new.any():  # the last row may have no line end
        lines = lines.str.replace(r"([^\r\n])\z", "${1}" + rows.line_end)
    return (_lines(cells, rows.separator) + rows.line_end).zip_with(is_anew, lines)


def _values(shard: Shard, objects: Ids, columns: Columns) -> dict[int, pl.Series]:
    """By column, what the rows of these edges and lone nodes say."""
    edges = np.where(shard.source[objects], objects, 0)
    values = {column: shard.strings(name, edges) for name, column in columns.attributes.items()}
    values[columns.source] = shard.strings("form", np.where(edges, shard.source[edges], objects))
    values[columns.target] = shard.strings("form", shard.target[edges])
    return values


def _is_read_as(text: str, columns: Columns) -> bool:
    """Whether a file without a header shows these columns unambiguously."""
    try:
        found = columns_of(table_of(Text("", text.encode()))[1], report := Report())
    except CorpusError:
        return False
    return found == columns and not report.cases


class Continuation:
    """The `Fitter` of an edge list: later rows get the columns and the separator of the first."""

    def __init__(self) -> None:
        self._first, self._is_ended = b"", True

    def __call__(self, data: bytes, source: str) -> bytes:
        if self._first and data:
            data = self._fitted(table_of(Text(source, data))[1]).encode()
        self._first = self._first or data
        self._is_ended = data.endswith((b"\n", b"\r")) if data else self._is_ended
        return data

    @cached_property
    def _model(self) -> tuple[Rows, Columns]:
        rows = table_of(Text("", self._first))[1]
        return rows, columns_of(rows, Report())

    def _fitted(self, rows: Rows) -> str:
        (model, wanted), columns = self._model, columns_of(rows, Report())
        places = {wanted.source: columns.source, wanted.target: columns.target}
        for name, column in columns.attributes.items():
            if name in wanted.attributes:
                places[wanted.attributes[name]] = column
            elif rows.values[column][columns.has_header :].count():
                cause = f"{rows.path}: the edge list before it has no column {_heading(name)}"
                raise FileError(cause, hint="write the files to a folder")
        rows = rows.after(columns.has_header)
        lines = rows.texts
        if rows.separator != model.separator or columns[:3] != wanted[:3]:
            nothing = pl.repeat(None, len(rows), dtype=pl.String, eager=True)
            values = (
                dict(enumerate(rows.values)).get(places.get(n, -1)) for n in range(model.width)
            )
            cells = [as_cells(nothing if column is None else column) for column in values]
            for column in places.keys() - wanted.ends:
                if places[column] >= len(rows.values):
                    continue
                numbers = numbers_in(rows.values[places[column]], rows.separator)
                cells[column] = as_cells(numbers.values)
                if numbers_in(model.values[column], model.separator).has_decimal_commas:
                    cells[column] = with_decimal_commas(cells[column])
            lines = _lines(cells, model.separator) + model.line_end
        return f"{'' if self._is_ended else model.line_end}{lines.str.join('').item()}"
