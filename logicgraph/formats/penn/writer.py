"""From facts to brackets. Only the trees that changed are made anew."""

import numpy as np
import polars as pl

from logicgraph.formats.faults import refuse
from logicgraph.formats.penn import faults, spacing, styles
from logicgraph.formats.penn.forest import Forest
from logicgraph.formats.penn.indices import Indices, Links
from logicgraph.formats.penn.layout import PennLayout
from logicgraph.formats.penn.numbering import Habits, number
from logicgraph.formats.penn.spelling import EMPTY_TAG, escape, respell, suffix
from logicgraph.graph.arrays import Ids, Mask, mask_of, scatter
from logicgraph.graph.shard import Shard


def write(shard: Shard) -> bytes:
    layout = shard.layout if isinstance(shard.layout, PennLayout) else None
    text: str = trees(shard, layout).str.join("").item()
    return text.encode()


def trees(shard: Shard, layout: PennLayout | None) -> pl.Series:
    """The text of each graph's tree, with the space around it. Other layers are left out.

    `layout` is the one that `parse` gave to the trees of this shard. Without it, each is one line.
    """
    if layout:
        texts, documents, changed = layout.texts, layout.document, _changed(shard, layout.original)
    else:
        texts = pl.repeat(spacing.PLAIN, shard.graph_count, eager=True)
        documents, changed = np.zeros(len(texts), int), np.ones(len(texts), bool)
    if not changed.any():
        return texts
    refuse(shard, faults.of_trees(shard), "brackets")
    forest, graphs = Forest(shard, changed), np.flatnonzero(changed)
    example = spacing.examples(texts, documents)
    needs_top = pl.Series(_needs_top(forest))
    example = example.with_columns(
        pl.col(name).fill_null(pl.when(needs_top).then(pl.lit(bracket)).otherwise(pl.lit("")))
        for name, bracket in (("open", "( "), ("close", ")"))
    )
    around = example[graphs]
    made = around["lead"] + around["open"] + _brackets(forest, _habits(forest, layout), example)
    return texts.clone().scatter(graphs, made + around["close"] + around["tail"])


def _changed(shard: Shard, original: Shard) -> Mask:
    """The graphs whose trees are not as they were read."""
    same = ("kind", "source", "target", "nodes", "attributes")
    if all(getattr(shard, name) is getattr(original, name) for name in same):
        return np.zeros(shard.graph_count, bool)
    new, old = Forest(shard), Forest(original)
    sizes = [np.bincount(forest.trees[1:], minlength=shard.graph_count) for forest in (new, old)]
    changed: Mask = sizes[0] != sizes[1]
    now, then = (np.flatnonzero(~changed[forest.trees[1:]]) + 1 for forest in (new, old))
    differs = np.zeros(len(now), bool)
    for name in "type", *faults.HOLDERS:
        differs |= shard.column(name)[new.nodes[now]] != original.column(name)[old.nodes[then]]
    for ours, theirs in zip((new.parents, *new.links), (old.parents, *old.links), strict=True):
        differs |= scatter(now, then, len(ours))[ours[now]] != theirs[then]
    return changed | mask_of(new.trees[now[differs]], shard.graph_count)


def _needs_top(forest: Forest) -> Mask:
    """The graphs with several nodes at the top, or with one that would pass for a top bracket."""
    tops = np.flatnonzero(forest.parents == 0)[1:]
    unlabelled = forest.is_phrase[tops] & (forest.shard.column("label")[forest.nodes[tops]] == 0)
    return np.bincount(forest.trees[tops], 1 + unlabelled, forest.shard.graph_count) > 1


def _habits(forest: Forest, layout: PennLayout | None) -> Habits:
    if not layout:
        nothing = np.zeros(len(forest.nodes), np.int32)
        return Habits(Indices(*[nothing] * 3), Links(nothing, nothing), nothing > 0, nothing > 0)
    read = forest.nodes * (forest.nodes <= len(layout.original.nodes))
    return Habits(
        Indices(*(column[read] for column in layout.indices)),
        Links(*(forest.rows[column[read]] for column in Forest(layout.original).links)),
        *(ways[forest.trees] for ways in styles.other_ways(layout)),
    )


def _brackets(forest: Forest, habits: Habits, example: pl.DataFrame) -> pl.Series:
    """The text of each tree, without its top bracket."""
    indices, symbols = number(forest, habits), forest.shard.symbols

    def first_of(*names: str, otherwise: str) -> Ids:
        values = np.full(len(forest.nodes), symbols.add(otherwise))
        for name in reversed(names):
            given = forest.shard.column(name)[forest.nodes]
            values = np.where(given, given, values)
        return values

    tags = np.where(
        forest.is_empty, symbols.add(EMPTY_TAG), first_of("xpos", "upos", otherwise="X")
    )
    labels = np.where(forest.is_phrase, forest.shard.column("label")[forest.nodes], tags)
    labels, forms = (
        symbols.decode(respell(symbols, values, escape)).fill_null("")
        for values in (labels, first_of("form", otherwise="*"))
    )
    is_indexed = forest.is_phrase | mask_of(forest.links.antecedent, len(forest.nodes))
    index, gap = suffix("-", indices.label * is_indexed), suffix("=", indices.gap)
    labels += (index + gap).zip_with(pl.Series(habits.with_equals), gap + index)
    leaves = " " + forms + suffix("-", indices.leaf) + spacing.after(forest, example)
    pieces = spacing.before(forest, labels.str.len_chars().to_numpy(), example) + "(" + labels
    pieces += leaves.scatter(np.flatnonzero(forest.is_phrase), "")
    rows = pl.DataFrame({"tree": forest.trees, "piece": pieces})[1:]
    return rows.group_by("tree", maintain_order=True).agg(pl.col("piece").str.join(""))["piece"]
