"""Universal Propositions: CoNLL-U with a column of rolesets, and then one for each predicate."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np
import polars as pl

from logicgraph.errors import CorpusError, Place
from logicgraph.files import File
from logicgraph.formats import conllu
from logicgraph.formats.base import (
    FileCodec,
    FileLayout,
)
from logicgraph.formats.conllu.fields import FIELDS, NOTHING, split
from logicgraph.formats.conllu.layout import ConlluLayout
from logicgraph.formats.faults import (
    at,
    lacking_or_matching,
    matching,
    refuse,
    unheld,
)
from logicgraph.formats.pieces import (
    Piece,
)
from logicgraph.formats.roles import faults, layer
from logicgraph.graph.arrays import Ids, mask_of, ranges
from logicgraph.graph.build import Builder
from logicgraph.graph.changes import Changes
from logicgraph.graph.shard import Fault, Layout, Shard
from logicgraph.report import Report

ROLESET = r"^\S*\p{L}\S*\.([0-9]+|[A-Za-z]{2})$"
TARGET_LABELS = {"V": "cotarget", "C-V": "cotarget"}
HELD = ("type", "label", "lemma", "roleset", "start", "end")
NODE_LINE = r"^[0-9.]+\t"


@dataclass(frozen=True)
class UniversalLayout(FileLayout):
    """The layout of the CoNLL-U columns, and the shard as it was read with its roles."""

    format: ClassVar[str] = "up"

    base: Layout
    original: Shard = field(repr=False)

    def place(self, graph: int) -> Place:
        return self.base.place(graph)

    def sources(self, shard: Shard) -> Sequence[str]:
        return [self.place(0).path] * shard.graph_count

    def meta(self, shard: Shard) -> Mapping[str, pl.Series]:
        return self.base.meta(shard)

    def faults(self, shard: Shard) -> Iterator[Fault]:
        yield from self.base.faults(layer.syntax_of(shard))
        yield from _of_roles(shard)
        objects = np.append(layer.layer_nodes(shard), layer.layer_edges(shard))
        yield from unheld(shard, objects, HELD, "a column of roles")


def cut(files: Iterable[File]) -> Iterator[Piece]:
    """A file whose further columns hold something else is plain CoNLL-U."""
    for file in files:
        format = None
        for piece in conllu.cut([file]):
            if format is None and (first := piece.shard(Report())):
                format = "up" if _has_roles(first) else "conllu"
            if format:
                yield replace(piece, format=format)


def _has_roles(shard: Shard) -> bool:
    rolesets = _further_cells(shard).list.first().replace([NOTHING, ""], None).drop_nulls()
    look_right = 2 * rolesets.str.contains(ROLESET).sum() > len(rolesets)
    return look_right and "global.columns" not in shard.meta


def parse(piece: Piece, report: Report) -> Shard | None:
    syntax = conllu.parse(piece, report)
    return syntax and _with_roles(syntax)


def _further_cells(shard: Shard) -> pl.Series:
    """For each node, a list of the cells that follow MISC."""
    assert isinstance(shard.layout, ConlluLayout)
    rest = split(shard.layout.node_lines).select("rest").collect().to_series()
    return rest.scatter(0, None).str.strip_chars_end().fill_null("").str.split("\t")


def _with_roles(syntax: Shard) -> Shard:
    cells, nodes = _further_cells(syntax), syntax.nodes
    nodes = nodes[~syntax.has_type(nodes, "root")]
    rolesets = cells.gather(nodes).list.first().replace([NOTHING, ""], None)
    words, rolesets = nodes[rolesets.is_not_null().to_numpy()], rolesets.drop_nulls()
    graphs, widths = syntax.graph[words], cells.gather(nodes).list.len().to_numpy().astype(int) - 1
    counts = np.bincount(graphs, minlength=syntax.graph_count)[syntax.graph[nodes]]
    if (wrong := (widths > 0) & (counts > 0) & (widths != counts)).any():
        row = wrong.argmax()
        raise _misfit(syntax, nodes[row], f"{counts[row]} predicates, but {widths[row]} columns")

    lemmas = rolesets.str.replace(r"\.[^.]*$", "")
    builder = Builder(syntax)
    predicates = builder.add_nodes(graphs, type="predicate", lemma=lemmas, roleset=rolesets)
    builder.add_edges(predicates, words, type="target")
    rows, owners = ranges(np.searchsorted(graphs, syntax.graph[nodes]), widths)
    labels = cells.gather(nodes[widths > 0]).list.slice(1).explode()
    table = pl.DataFrame({"row": rows, "owner": owners, "label": labels})
    table = table.filter(~pl.col("label").is_in([NOTHING, ""]))
    table = table.with_columns(pl.col("label").str.split("|")).explode("label")
    rows, owners = table["row"].to_numpy(), table["owner"].to_numpy()
    if (orphans := rows[counts[rows] == 0]).size:
        raise _misfit(syntax, nodes[orphans[0]], "no predicate, but a column")
    is_target = table["label"].is_in(list(TARGET_LABELS))
    edges = table.select(
        pl.when(~is_target).then("label"),
        type=pl.col("label").replace_strict(TARGET_LABELS, default="role"),
    )
    kept = ~(is_target.to_numpy() & (nodes[rows] == words[owners]))
    builder.add_edges(predicates[owners[kept]], nodes[rows[kept]], **edges.filter(kept).to_dict())
    shard = builder.shard()
    return replace(shard, layout=UniversalLayout(syntax.layout, shard))


def _misfit(shard: Shard, node: int, what: str) -> CorpusError:
    word = f'the word "{shard.strings("form", np.array([node])).item()}"'
    cause = f"this sentence has {what} of roles in the line of {word}"
    return CorpusError(cause, shard.layout.place(int(shard.graph[node])))


def check(shard: Shard) -> Iterator[Fault]:
    yield from conllu.check(shard)
    yield from _of_roles(shard)


def _of_roles(shard: Shard) -> Iterator[Fault]:
    yield from faults.of_layer(shard)
    roles, predicates = shard.adjacency(("role",)).edges, layer.predicate_table(shard)
    cause = "a role leads to a phrase, and this format has roles only for words"
    yield at(shard, roles[~shard.has_type(shard.target[roles], "word", "empty")], cause)
    yield at(shard, matching(shard, "label", roles, r"[\s|]"), "a role holds a space or |")
    yield faults.reserved(shard, r"^((C-)?V|_)$")
    shared = predicates.filter(pl.col("node").is_duplicated())["predicate"].to_numpy()
    yield at(shard, shared, "two predicates have one word")
    unnamed = lacking_or_matching(
        shard, "roleset", predicates["predicate"].to_numpy(), faults.NO_CELL
    )
    yield at(shard, unnamed, "a predicate has no roleset, or one with a space")


def write(shard: Shard) -> bytes:
    layout, syntax = shard.layout, layer.syntax_of(shard)
    changed = np.ones(shard.graph_count, bool)
    if isinstance(layout, UniversalLayout):
        syntax = replace(syntax, layout=layout.base)
        stale = np.flatnonzero(layer.changed_predicates(Changes(layout.original, shard), HELD[2:]))
        stale = stale[shard.has_type(stale, "predicate") | (stale >= layout.original.size)]
        changed = mask_of(shard.graph[stale], shard.graph_count)
    else:
        refuse(shard, check(shard), "Universal Propositions")
    lines = pl.Series([conllu.write(syntax).decode()]).str.split("\n").explode()
    nodes = layer.layer_nodes(shard, ("word", "empty"))
    stale = np.flatnonzero(changed[shard.graph[nodes]])
    rows = lines.str.contains(NODE_LINE).arg_true().gather(stale)
    ten_columns = split(lines.gather(rows)).select(pl.concat_str(FIELDS, separator="\t"))
    new = ten_columns.collect().to_series() + "\t" + _columns(shard, nodes[stale])
    return str(lines.scatter(rows, new).str.join("\n").item()).encode()


def _columns(shard: Shard, nodes: Ids) -> pl.Series:
    """For each node its roleset, and its role for each predicate of its sentence."""
    words = pl.DataFrame({"node": nodes, "graph": shard.graph[nodes]}).cast(pl.Int32)
    predicates = layer.predicate_table(shard, "roleset")
    label = pl.col("type").replace_strict(
        {"target": "V", "cotarget": "C-V"}, default=pl.col("label")
    )
    edges = layer.edge_table(shard, ("target", "cotarget", "role"))
    labels = edges.group_by("predicate", "node").agg(label=label.sort().str.join("|"))
    roles = (
        words.join(predicates[["graph", "predicate"]], on="graph", maintain_order="left_right")
        .join(labels, on=["predicate", "node"], how="left", maintain_order="left")
        .group_by("node")
        .agg(pl.col("label").fill_null(NOTHING).str.join("\t"))
    )
    for table in predicates[["node", "roleset"]], roles:
        words = words.join(table, on="node", how="left", maintain_order="left")
    return words["roleset"].fill_null(NOTHING) + "\t" + words["label"].fill_null("")


CODEC = FileCodec(cut=cut, parse=parse, check=check, write=write)
