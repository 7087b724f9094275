"""Mentions as they are written: in the items `Entity`, `Bridge` and `SplitAnte` of words."""

import numpy as np
import polars as pl

from logicgraph.formats.coreference import brackets, declarations
from logicgraph.formats.coreference.brackets import BRACKET, CELL, ENTITY, openers
from logicgraph.formats.coreference.declarations import CHAIN
from logicgraph.formats.coreference.mentions import LINK_CELLS, Mentions, numbers_table
from logicgraph.formats.faults import having
from logicgraph.formats.renumbering import Line
from logicgraph.graph.arrays import Ids, Mask, mask_of, pack, ranges, repeat_numbers
from logicgraph.graph.column import Column, column_values
from logicgraph.graph.shard import Shard

PART = r"\[([0-9]{1,9})/([0-9]{1,9})\]$"
"""The end of the name in the brackets of a mention that has gaps: `e1[1/2]`."""
LINK = r"^(?<antecedent>[^<]+)<(?<entity>[^:]+)(?::(?<relation>.*))?$"


def has_brackets(shard: Shard) -> bool:
    """Whether there is coreference. Some corpora have other things in `Entity`, such as `B-PER`."""
    cells = shard.symbols.decode(shard.column(ENTITY).distinct)
    return not cells.is_empty() and bool(cells.str.contains(r"[()]").any())


def read(shard: Shard, graphs: Mask, declared: pl.Series, start: int) -> tuple[Mentions, Ids]:
    """The mentions of some graphs, numbered from `start`, and the words whose brackets are wrong.

    A graph with such a word gives no mentions.
    """
    line = Line(shard)
    nodes = having(shard, ENTITY, line.within(graphs))
    cells = shard.strings(ENTITY, nodes)
    table = _paired(shard, _brackets(shard, nodes, cells, declared))
    wrong = np.append(nodes[~cells.str.contains(CELL).to_numpy()], table.filter("is_wrong")["node"])
    is_broken = mask_of(shard.graph[wrong], shard.graph_count)
    parts = table.filter(pl.col("opens") & ~pl.Series(is_broken[table["graph"].to_numpy()]))
    parts = parts.with_columns(pl.col("mention").rank("dense").cast(pl.Int64) + (start - 1))

    firsts, lasts = (line.places(parts[end].to_numpy()) for end in ("node", "last node"))
    rows, places = ranges(firsts, lasts + 1 - firsts)
    owners, nodes = line.in_order(parts["mention"].to_numpy()[rows], line.nodes[places])
    members = numbers_table(mention=owners, node=nodes)
    leading = parts.filter(pl.col("mention").is_first_distinct())
    fields = declarations.split(leading.select("mention", "graph", "declaration", "text"))
    fields = fields.with_columns(leading[CHAIN])
    return Mentions(fields, members, _links(shard, leading)), np.unique(wrong)


def _brackets(shard: Shard, nodes: Ids, cells: pl.Series, declared: pl.Series) -> pl.DataFrame:
    """A row for each bracket, with the `name` in it: the chain, and which `part` of how many."""
    graphs = shard.graph[nodes]
    table = numbers_table(node=nodes, graph=graphs).with_columns(
        declared.gather(graphs), bracket=cells.str.extract_all(BRACKET)
    )
    table = table.filter(pl.col("bracket").list.len() > 0).explode("bracket")
    table = table.with_columns(
        opens=pl.col("bracket").str.starts_with("("),
        closes=pl.col("bracket").str.ends_with(")"),
        text=pl.col("bracket").str.strip_chars("()"),
    )
    places = {each: declarations.attributes(each).index(CHAIN) for each in declared.unique()}
    place = pl.col("declaration").replace_strict(places, return_dtype=pl.Int64)
    name = pl.col("text").str.split("-").list.get(place, null_on_oob=True).fill_null(pl.col("text"))
    return table.with_columns(name=name).with_columns(
        pl.col("name").str.replace(PART, "").alias(CHAIN),
        part=pl.col("name").str.extract(PART, 1).cast(pl.Int64).fill_null(1),
        parts=pl.col("name").str.extract(PART, 2).cast(pl.Int64).fill_null(1),
    )


def _paired(shard: Shard, table: pl.DataFrame) -> pl.DataFrame:
    """The brackets, of which those that open have their `last node` and their `mention`."""
    nodes, graphs, opens, closes, part, parts = (
        table[name].to_numpy() for name in ("node", "graph", "opens", "closes", "part", "parts")
    )
    names, chains = (shard.symbols.encode(table[name]) for name in ("name", CHAIN))
    opened = openers(pack([graphs, names]), opens, closes)
    is_wrong, lasts = opened < 0, nodes.copy()
    lasts[opened[closes & ~is_wrong]] = nodes[closes & ~is_wrong]
    # The first and the last part of a mention are again a pair of brackets.
    rows, mentions = np.flatnonzero(opens), np.zeros(len(table), int)
    groups = pack([graphs, chains, parts])[rows]
    mentions[rows] = openers(groups, part[rows] == 1, (part == parts)[rows])
    is_wrong[rows] |= (mentions[rows] < 0) | (
        repeat_numbers([mentions[rows] + 1]) + 1 != part[rows]
    )
    return table.with_columns(pl.Series("last node", lasts), mention=mentions, is_wrong=is_wrong)


def _links(shard: Shard, leading: pl.DataFrame) -> pl.DataFrame:
    """The links. Each belongs to the outermost mention of its chain that begins with its word."""
    owners = leading.select("mention", "node", CHAIN).unique(["node", CHAIN], keep="first")
    nodes, tables = np.unique(owners["node"].to_numpy()), []
    for kind, name in LINK_CELLS.items():
        holders = having(shard, name, nodes)
        items = shard.strings(name, holders).str.split(",")
        table = numbers_table(node=holders).with_columns(item=items, type=pl.lit(kind))
        table = table.explode("item").with_columns(pl.col("item").str.extract_groups(LINK))
        tables.append(table.unnest("item").join(owners, ["node", CHAIN], maintain_order="left"))
    return pl.concat(tables).select("mention", "type", "antecedent", "relation")


def written(mentions: Mentions, shard: Shard) -> dict[str, Column]:
    """The attributes that say what the mentions are, and nothing else."""
    line = Line(shard)
    cells = brackets.written(_stretches(mentions, line))
    found = {ENTITY: (line.nodes[cells["place"].to_numpy()], cells["cell"])}
    chains = mentions.fields.select("mention", CHAIN)
    links = mentions.links.join(chains, "mention", maintain_order="left")
    pair = pl.format("{}<{}", "antecedent", CHAIN)
    links = links.select(
        "type",
        node=mentions.first_nodes(links["mention"]),
        item=pl.concat_str(pair, "relation", separator=":", ignore_nulls=True),
    ).unique(maintain_order=True)
    for kind, name in LINK_CELLS.items():
        cells = links.filter(type=kind).group_by("node").agg(pl.col("item").str.join(","))
        found[name] = cells["node"].to_numpy(), cells["item"]
    return {
        name: Column(column_values(nodes, shard.symbols.encode(values)))
        for name, (nodes, values) in found.items()
    }


def _stretches(mentions: Mentions, line: Line) -> pl.DataFrame:
    """What `brackets.written` needs. The larger of two mentions encloses the other."""
    table = mentions.stretches(line).join(mentions.sizes(), "mention")
    table = table.sort("size", "mention", descending=[True, False])
    numbered = pl.format("{}[{}/{}]", CHAIN, table["part"], table["parts"])
    name = pl.when(table["parts"] > 1).then(numbered).otherwise(CHAIN).alias(CHAIN)
    fields = table.select("mention").join(mentions.fields, "mention", maintain_order="left")
    fields = fields.with_columns(name)
    return table.with_columns(name=fields[CHAIN], text=declarations.joined(fields))
