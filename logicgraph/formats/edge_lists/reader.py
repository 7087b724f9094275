"""From the rows of an edge list to facts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from logicgraph.errors import CorpusError, LimitError, Place
from logicgraph.files import File
from logicgraph.formats.base import FileLayout, Remains
from logicgraph.formats.edge_lists.columns import Columns, columns_of, separator_of, title_rows
from logicgraph.formats.edge_lists.rows import SEPARATORS, Rows
from logicgraph.formats.faults import at, having, lacking, of_types, unheld
from logicgraph.formats.pieces import BYTE_ORDER_MARK, Piece, Text
from logicgraph.graph.arrays import Ids, Mask, repeat_numbers, scatter
from logicgraph.graph.build import Builder, blank
from logicgraph.graph.regrouping import Regrouping, SentenceEdit
from logicgraph.graph.shard import Fault, Shard
from logicgraph.report import Report

MOST_COLUMNS = 1000
UNREAD_CELLS = (
    "rows with only one end, whose other cells are not read: {count}, the first at {first}"
)


@dataclass(frozen=True)
class EdgeListLayout(FileLayout):
    """The file of a graph."""

    title: str
    """What stands before the first row of the table, such as a byte order mark."""
    rows: Rows
    """The first is the header, if there is one."""
    columns: Columns
    edges: Ids
    """For each row its edge, or 0."""
    nodes: Ids
    """For each row that has only one end, that node, or 0."""
    decimal_commas: Sequence[str]
    """The attributes whose numbers are written like 0,5."""
    original: Shard = field(repr=False)

    @property
    def format(self) -> str:
        return "tsv" if self.rows.separator == "\t" else "csv"

    @property
    def is_quoting(self) -> bool:
        """Whether the file has each cell in quotes."""
        return all(cell.startswith('"') for cell in self.rows.cells[0].head(2))

    def place(self, graph: int) -> Place:
        return Place(self.rows.path, 1)

    def node_ids(self) -> pl.Series:
        return self.original.strings("form", np.arange(self.original.size))

    def faults(self, shard: Shard) -> Iterator[Fault]:
        nodes = shard.nodes
        yield from of_types(shard, self.format, ["word"], ["dep"])
        yield from unheld(shard, nodes, ["type", "form"], "a node of an edge list")
        yield at(shard, lacking(shard, "form", nodes), "a node of an edge list needs a form")
        named = having(shard, "form", nodes)
        namesakes = named[repeat_numbers([shard.column("form")[named]]) > 0]
        yield at(shard, namesakes, "two nodes have one form, and an edge list would make them one")
        for name, column in shard.attributes.items():
            empty = shard.objects[column[shard.objects] == shard.symbols.find("")]
            yield at(shard, empty, f"an edge list cannot tell an empty {name} from none")

    def refusal(self, edit: SentenceEdit) -> str:
        return "" if edit is SentenceEdit.DISCARD else super().refusal(edit)

    def regrouped(self, regrouping: Regrouping) -> "EdgeListLayout":
        return replace(self, original=regrouping.original(self.original))

    def remains(self) -> Sequence[Remains]:
        header = self.rows.texts[0] if self.columns.has_header else ""
        is_gone = not self.original.graph_count
        return [Remains(0, self.rows.path, self.title + header)] if is_gone else ()


def cut(files: Iterable[File]) -> Iterator[Piece]:
    return (Piece("csv", [Text.of(file)]) for file in files)


def parse(piece: Piece, report: Report) -> Shard | None:
    title, rows = table_of(piece.texts[0])
    values = rows.values
    if not any(column.count() for column in values):
        return None
    columns = columns_of(rows, report)
    is_data = _check(rows, columns, report)

    builder = Builder(blank(1))
    ends = [values[column].set(pl.Series(~is_data), None) for column in columns.ends]
    sources, targets = _add_nodes(builder, *ends)
    is_edge = (sources > 0) & (targets > 0)
    edges = builder.add_edges(sources[is_edge], targets[is_edge], type="dep")
    decimal_commas = []
    for name, column in columns.attributes.items():
        cells = values[column].filter(is_edge)
        if _has_decimal_commas(cells, rows.separator):
            decimal_commas.append(name)
            cells = cells.str.replace(",", ".", literal=True)
        builder.write(name, edges, cells)
    shard = builder.shard()
    edge_of_row = scatter(np.flatnonzero(is_edge), edges, len(rows))
    lone_nodes = np.where(is_edge, 0, sources + targets)
    layout = EdgeListLayout(title, rows, columns, edge_of_row, lone_nodes, decimal_commas, shard)
    return replace(shard, layout=layout)


def table_of(file: Text) -> tuple[str, Rows]:
    """What stands above a file's table, and the rows of that."""
    whole = file.decoded()
    if "\0" in whole:
        place = Place(file.path, whole.count("\n", 0, whole.index("\0")) + 1)
        raise CorpusError("the byte 0x00 is no text, unless in UTF-16", place, "save it as UTF-8")
    text = whole.removeprefix(BYTE_ORDER_MARK)
    rows = Rows.of(file.path, text, separator_of(file.path, text))
    count = title_rows(rows)
    title, rows = whole[: len(whole) - len(text)] + "".join(rows.texts[:count]), rows.after(count)
    rows.check_quotes()
    if (widest := rows.lengths.max(initial=0)) > MOST_COLUMNS:
        cause = f"an edge list may have {MOST_COLUMNS:,} columns, and this row has {widest:,}"
        raise LimitError(cause, rows.place(int(rows.lengths.argmax())))
    return title, rows


def _check(rows: Rows, columns: Columns, report: Report) -> Mask:
    """Refuse rows that do not fit the columns. Return those that are not empty or a header."""
    values = rows.values
    is_filled = np.array([column.is_not_null().to_numpy() for column in values])
    is_data: Mask = is_filled.sum(axis=0) > 0
    if columns.has_header:  # files that were joined have it again
        same = [values[n].eq_missing(values[n][0]).to_numpy() for n in columns.ends]
        is_data &= ~(same[0] & same[1])
    between, width = SEPARATORS[rows.separator], rows.width
    cause = f"this row has more cells than the first, which has {width}"
    hint = f"put a cell that holds {between} in quotes"
    rows.refuse(is_filled[width:].sum(axis=0) > 0, cause, hint)
    cause = f"this row has too few cells for a source and a target, with {between} between them"
    rows.refuse(is_data & (rows.lengths <= max(columns.ends)), cause)
    end_counts = is_filled[columns.ends].sum(axis=0)
    rows.refuse(is_data & (end_counts == 0), "this row has neither a source nor a target")
    unread = np.flatnonzero(is_data & (end_counts == 1) & (is_filled.sum(axis=0) > 1))
    if len(unread):
        report.warn(UNREAD_CELLS, rows.place(unread[0]), len(unread))
    return is_data


def _add_nodes(builder: Builder, sources: pl.Series, targets: pl.Series) -> tuple[Ids, Ids]:
    """Add a node for each name, in the order of the file. Return those of each row's ends, or 0."""
    count = len(sources)
    names = pl.concat([sources, targets]).gather(np.arange(2 * count).reshape(2, -1).T.ravel())
    # For each cell, row by row, the first cell with the same name, however its accents are spelled.
    spelled = names if names.str.join("").item().isascii() else names.str.normalize("NFC")
    table = pl.DataFrame({"name": spelled}).with_row_index("cell")
    firsts = table.select(pl.col("cell").min().over("name")).to_series().to_numpy()
    new = np.flatnonzero((firsts == np.arange(2 * count)) & names.is_not_null().to_numpy())
    forms = names.gather(new).to_list()
    nodes = builder.add_nodes(np.zeros(len(new), np.int32), type="word", form=forms)
    ends = scatter(new, nodes, 2 * count)[firsts]
    return ends[::2], ends[1::2]


def _has_decimal_commas(cells: pl.Series, separator: str) -> bool:
    """Between semicolons, 1,000 is one. Between tabs it may be a thousand, unless 0,5 is there."""
    sign = {";": ",", "\t": r",(?:[0-9]{1,2}|[0-9]{4,})\b|\b0,"}.get(separator)
    if not (sign and cells.str.contains(sign).any()):
        return False
    return cells.str.contains(r"^[-+]?[0-9]+(?:,[0-9]+)?(?:[eE][-+]?[0-9]+)?$").all()
