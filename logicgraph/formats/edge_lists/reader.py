"""From the rows of an edge list to facts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from logicgraph.errors import CorpusError, LimitError, Place
from logicgraph.files import File
from logicgraph.formats.base import FileLayout, Remains
from logicgraph.formats.edge_lists.columns import Columns, columns_of, separator_of, title_rows
from logicgraph.formats.edge_lists.numbers import Numbers, numbers_in, strays
from logicgraph.formats.edge_lists.rows import SEPARATORS, Rows
from logicgraph.formats.faults import at, having, lacking, of_types, unheld
from logicgraph.formats.node_ids import NamedNodes
from logicgraph.formats.pieces import BYTE_ORDER_MARK, Piece, Text
from logicgraph.graph.arrays import Ids, Mask, repeat_numbers, run_starts, scatter
from logicgraph.graph.build import Builder, blank
from logicgraph.graph.column import Column, column_values
from logicgraph.graph.regrouping import Regrouping, SentenceEdit
from logicgraph.graph.shard import Fault, Shard
from logicgraph.report import Report

MOST_BYTES, MOST_COLUMNS = 2**30, 1000
UNREAD_CELLS = (
    "rows with only one end, whose other cells are not read: {count}, the first at {first}"
)
STRAYS = "cells that are no numbers, among the numbers of {name}: {count}, the first at {first}"
DOUBTFUL = (
    "cells of {name} that could be read in two ways, and are left as they are: {count}, the first"
    " at {first}; save numbers with a decimal point, and without thousands separators"
)


@dataclass(frozen=True)
class EdgeListLayout(FileLayout, NamedNodes):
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

    @cached_property
    def lines(self) -> Ids:
        """Indexed by object: the first line that has it. A last 0 stands for all that are added."""
        shard, lines = self.original, self.rows.lines()
        objects = [self.edges, shard.source[self.edges], shard.target[self.edges], self.nodes]
        found = np.full(shard.size + 1, none := lines[-1] + 1)
        np.minimum.at(found, np.concatenate(objects), np.tile(lines, len(objects)))
        found[0] = none
        return np.where(found < none, found, 0)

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
    for file in files:
        with file.open() as stream:
            data = stream.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            cause = f"{file.path}: an edge list is held in memory, and may have 1 GB"
            raise LimitError(cause, hint="keep only the rows and the columns that you need")
        yield Piece("csv", [Text(file.path, data)])


def parse(piece: Piece, report: Report) -> Shard | None:
    title, rows = table_of(piece.texts[0])
    values = rows.values
    if not any(column.count() for column in values):
        return None
    columns = columns_of(rows, report)
    is_data = _check(rows, columns, report)

    builder = Builder(blank(1))
    ends = [values[column].set(pl.Series(~is_data), None) for column in columns.ends]
    names, sources, targets = _nodes(*ends)
    nodes = builder.add_nodes(np.zeros(len(names), np.int32), type="word")
    is_edge = (sources > 0) & (targets > 0)
    edges = builder.add_edges(sources[is_edge], targets[is_edge], type="dep")
    decimal_commas = []
    for name, column in columns.attributes.items():
        numbers = numbers_in(values[column].filter(is_edge), rows.separator)
        _warn_of_numbers(name, numbers, rows, is_edge, report)
        if numbers.has_decimal_commas:
            decimal_commas.append(name)
        builder.write(name, edges, numbers.values)
    shard, symbols = builder.shard(), builder.symbols
    # Symbols for so many names take long to make, and many queries need none.
    forms = Column(lambda: column_values(nodes, symbols.add_all(names.to_list())))
    attributes = {"type": shard.column("type"), "form": forms, **shard.attributes}
    shard = replace(shard, attributes=attributes)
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
        is_data &= ~np.all([column.eq_missing(column[0]).to_numpy() for column in values], axis=0)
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


def _nodes(sources: pl.Series, targets: pl.Series) -> tuple[pl.Series, Ids, Ids]:
    """The names in the order of the file, and the number of each row's ends among them, from 1."""
    count = len(sources)
    names = pl.concat([sources, targets], rechunk=True)
    names = names.gather(np.arange(2 * count).reshape(2, -1).T.ravel())
    is_ascii = (names.str.len_bytes() == names.str.len_chars()).all()
    firsts = _first_places(names if is_ascii else names.str.normalize("NFC"))
    is_new = (firsts == np.arange(2 * count)) & names.is_not_null().to_numpy()
    ends = (np.cumsum(is_new) * is_new)[firsts]
    return names.filter(is_new), ends[::2], ends[1::2]


def _first_places(names: pl.Series) -> Ids:
    """For each name, where it first stands. Sorting hashes is far quicker than grouping strings.

    >>> _first_places(pl.Series(["b", "a", "b", None])).tolist()
    [0, 1, 0, 3]
    """

    def by(keys: pl.Series) -> Ids:
        order = np.argsort(numbers := keys.to_numpy())
        starts = np.flatnonzero(run_starts(numbers[order]))
        firsts = np.minimum.reduceat(order, starts).repeat(np.diff(starts, append=len(order)))
        return scatter(order, firsts, len(order))

    firsts = by(names.hash())
    have_collided = names.gather(firsts).ne_missing(names).any()
    return by(names.rank("dense").fill_null(0)) if have_collided else firsts


def _warn_of_numbers(
    name: str, numbers: Numbers, rows: Rows, is_edge: Mask, report: Report
) -> None:
    """Name the cells that a sum or a comparison would miss, or might misread."""
    found = {DOUBTFUL: numbers.is_doubtful}
    if name != "label":
        found[STRAYS] = strays(numbers.values) & ~numbers.is_doubtful
    for template, is_named in found.items():
        if is_named.any():
            first = is_named.arg_true()[0]
            place = rows.place(np.flatnonzero(is_edge)[first])
            case = f'{place}: "{numbers.values[first][:40]}"'
            report.warn(template.replace("{name}", name), case, int(is_named.sum()))
