"""From facts to the lines of pointer files. Only the propositions that changed are made anew."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from logicgraph.formats.faults import (
    at,
    fits,
    having,
    lacking_or_matching,
    matching,
)
from logicgraph.formats.roles import faults, layer
from logicgraph.graph.arrays import Ids, repeat_numbers
from logicgraph.graph.changes import Changes
from logicgraph.graph.shard import Fault, Shard

KEPT_FIELDS = ("path", "annotator", "lemma", "aspects", "text")
WITH_PREPOSITION = r"^(?<label>(?:[CR]-)*ARG.*?)-(?<preposition>\p{Ll}.*)$"
"""PropBank 1 adds the preposition to a label: `ARG2-to`."""


def faults_of(shard: Shard, original: Shard | None) -> Iterator[Fault]:
    """What the lines of a pointer file cannot hold."""
    yield from faults.of_layer(shard)
    edges = shard.adjacency(("role", "trace", "link")).edges
    wrong = lacking_or_matching(shard, "label", edges, r"^$|\s")
    yield at(shard, wrong, "a label is empty or has a space")
    yield faults.reserved(shard, r"^([CR]-)*(rel$|LINK)")
    if original:  # other formats have the preposition in the label
        yield faults.reserved(shard, WITH_PREPOSITION)
    marked = having(shard, "preposition", edges)
    cause = "only a role like ARG2 has a preposition: add `unset E.preposition` for its edge E"
    yield at(shard, marked[~fits(shard, "label", marked, "([CR]-)*ARG[^-]*")], cause)
    wrong = marked[~fits(shard, "preposition", marked, r"\p{Ll}\S*")]
    yield at(shard, wrong, "a preposition is a word in lower case")
    predicates = layer.layer_nodes(shard, ("predicate",))
    wrong = lacking_or_matching(shard, "roleset", predicates, r"\s|^[^.]*$|^\.[^.]*$|\.$")
    yield at(shard, wrong, "a predicate has no roleset like join.01")
    yield at(
        shard, matching(shard, "lemma", predicates, r"^$|\s"), "a lemma is empty or has a space"
    )


def lines(
    shard: Shard, documents: Ids, read: pl.DataFrame | None = None, original: Shard | None = None
) -> pl.DataFrame:
    """The `document` and `text` of each line. New propositions follow those that were read."""
    table = layer.predicate_table(shard, "lemma", "roleset").rename({"lemma": "name"})
    nodes, graphs = table["predicate"].to_numpy(), table["graph"].to_numpy()
    table = table.with_columns(
        document=documents[graphs].astype(np.uint32),
        tree=repeat_numbers([documents])[graphs],
        leaf=_Pointers(shard).leaves(table["node"].to_numpy()),
    ).join(_arguments(shard, read), "predicate", maintain_order="left")
    if read is None or original is None:
        return table.with_columns(
            pl.lit(None, pl.String).alias(name) for name in KEPT_FIELDS
        ).select("document", _line().alias("text"))

    names = ("lemma", "roleset", "chain", "preposition")
    stale = layer.changed_predicates(Changes(original, shard), names)[nodes]
    stale |= layer.changed_syntax(Changes(original, shard))[graphs]
    kept = read.select("row", pl.col("predicate").cast(pl.Int32), *KEPT_FIELDS)
    table = table.join(kept, "predicate", "left", maintain_order="left")
    table = table.with_columns(pl.col("path").fill_null(pl.col("path").max().over("document")))
    ending = pl.when(pl.col("row").is_null().any().over("document")).then(pl.lit("\n"))
    old = pl.concat_str(pl.col("text").str.strip_suffix("\n"), ending).fill_null(pl.col("text"))
    made = table.select(
        "document", "row", text=pl.when(pl.Series(stale)).then(_line()).otherwise(old)
    )
    blank = read.filter(pl.col("predicate").is_null()).select(made.columns)
    return pl.concat([made, blank]).sort("document", "row", nulls_last=True, maintain_order=True)


def _line() -> pl.Expr:
    """The line of a proposition, in the dialect of its old line if it has one."""
    is_new, kind = pl.col("text").is_null(), pl.col("lemma").str.extract(r"(-[anvj])$")
    lemma = pl.when(is_new | pl.col("lemma").is_not_null()).then(
        pl.col("name") + kind.fill_null("")
    )
    fields = (
        *("path", "tree", "leaf", pl.col("annotator").fill_null("auto"), lemma, "roleset"),
        *(pl.col("aspects").fill_null("-----"), "arguments"),
    )
    ending = pl.col("text").str.extract(r"(\r\n)$").fill_null("\n")
    return pl.concat_str(fields, separator=" ", ignore_nulls=True) + ending


class _Pointers:
    """The two numbers of a pointer such as `3:1`: a leaf, and a height above it."""

    def __init__(self, shard: Shard) -> None:
        self._shard = shard
        self._ranks = np.flatnonzero(shard.has_type(shard.nodes, "word", "empty"))

    def leaves(self, nodes: Ids) -> Ids:
        """The number of each node's first leaf in its tree."""
        order, graphs = self._shard.order, self._shard.graph[nodes]
        firsts = np.searchsorted(self._ranks, order.bounds[graphs])
        return np.searchsorted(self._ranks, order.rank(nodes)) - firsts

    def heights(self, nodes: Ids) -> Ids:
        """How far each node is above its first leaf: in preorder, its distance from it."""
        ranks = self._shard.order.rank(nodes)
        return np.asarray(self._ranks[np.searchsorted(self._ranks, ranks)] - ranks)


def _with_semicolons(read: pl.DataFrame) -> pl.Series:
    """Like `12 3`: the predicate and the chain of each argument that joins its pieces by `;`."""
    arguments = read.select("predicate", pl.col("arguments").str.extract_all(r"\S+"))
    name = pl.format("{} {}", "predicate", pl.int_range(1, pl.len() + 1).over("predicate"))
    named = arguments.explode("arguments").with_columns(name=name)
    return named.filter(pl.col("arguments").str.contains(";"))["name"]


def _arguments(shard: Shard, read: pl.DataFrame | None) -> pl.DataFrame:
    """For each `predicate`, its `arguments` as they are written."""
    types = ("role", "trace", "link", "target", "cotarget")
    edges = layer.edge_table(shard, types, "chain", "preposition").sort(
        "predicate", "start", "edge"
    )
    is_rel, prefix = pl.col("type").is_in(types[3:]), pl.col("label").str.extract(r"^((?:[CR]-)+)")
    label = (
        pl.when(is_rel).then(pl.lit("rel")).otherwise(pl.col("label").str.replace(r"^([CR]-)+", ""))
    )
    edges = edges.with_columns(
        label=label, prefix=prefix, is_piece=is_rel | prefix.str.starts_with("C-")
    )
    # An edge that has no chain joins the nearest argument with its label, if it depends on one.
    stands_alone = (pl.col("type") == "role") & pl.col("prefix").is_null()
    chain = pl.coalesce(
        pl.when(is_rel).then(pl.lit("rel")),
        "chain",
        pl.when(stands_alone).then(pl.format("#{}", "edge")),
    )
    edges = edges.with_columns(chain=chain).with_columns(
        pl.col("chain").forward_fill().backward_fill().over("predicate", "label")
    )
    roles, others = edges.filter(type="role"), edges.filter(pl.col("type") != "role")
    rows, nodes = layer.constituents(shard, *roles[["graph", "start", "end"]].to_numpy().T)
    roles = roles[rows].with_columns(node=nodes.astype(np.int32)).sort("node")
    members = pl.concat([roles, others])
    nodes, pointers = members["node"].to_numpy(), _Pointers(shard)
    members = members.with_columns(leaf=pointers.leaves(nodes), height=pointers.heights(nodes))
    is_piece = pl.col("is_piece").fill_null(False) | ~pl.col("edge").is_first_distinct()
    semicolons = [] if read is None else _with_semicolons(read).to_list()
    had_semicolon = pl.format("{} {}", "predicate", "chain").is_in(semicolons)
    joint = pl.when(had_semicolon).then(pl.lit(";")).otherwise(pl.lit(","))
    separator = pl.when(is_piece).then(joint).otherwise(pl.lit("*"))
    argument = pl.concat_str("text", "label", "preposition", separator="-", ignore_nulls=True)
    return (
        members.sort("leaf", "height")
        .with_columns(text=pl.format("{}{}:{}", separator, "leaf", "height"))
        .group_by("predicate", "chain", "label", maintain_order=True)
        .agg(pl.col("text").str.join("").str.slice(1), pl.col("preposition").drop_nulls().first())
        .group_by("predicate")
        .agg(arguments=argument.str.join(" "))
    )
