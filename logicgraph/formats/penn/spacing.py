"""The white space of a tree that is written anew, after the example of its file."""

import numpy as np
import polars as pl

from logicgraph.formats.penn.documents import MARKUP, SPACES
from logicgraph.formats.penn.forest import PhraseForest
from logicgraph.graph.arrays import Ids, Mask, mask_of, over_subtrees, run_starts
from logicgraph.graph.symbols import repeated

LEAD = rf"^(?<lead>(?:\s|\*x\*[^\r\n]*|{MARKUP})*)"
TAIL = rf"\)((?:\s|\*x\*[^\r\n]*\*x\*|{MARKUP})*)$"
BEGINNING = LEAD + r"(?:(?<open>\(\s*)\()?"
NODE = r"\(\s*[^ \t\n\r\f\v()]+(?:[ \t\n\r\f\v]+[^ \t\n\r\f\v()]+)?"
"""An opening bracket with its label, and its word if it has one."""
PLAIN = "( (X x) )\n"
"""The example for a tree that comes from no file of trees."""
FAILED_PARSE = "(())"
TAB, STEP = 8, 2


def examples(texts: pl.Series, documents: Ids) -> pl.DataFrame:
    """What stands around each tree, and how its document breaks lines.

    Where a label may end a line, each level is a step deeper. Elsewhere sisters are aligned.
    The Penn Treebank itself pads: a space follows every label and every leaf.
    """
    text, spaces = pl.col("text"), SPACES.decode()
    tree = text.str.strip_suffix(pl.col("tail"))
    inner = tree.str.strip_suffix(")")

    def anywhere(pattern: str) -> pl.Expr:
        return text.str.contains(pattern).any().over("document")

    def counted(pattern: str) -> pl.Expr:
        return text.str.count_matches(pattern).sum().over("document")

    tails = texts.str.extract(TAIL)
    frame = pl.DataFrame({"text": texts, "tail": tails, "document": documents}).select(
        text,
        "tail",
        text.str.extract_groups(BEGINNING).struct.unnest(),
        close=inner.str.slice(inner.str.strip_chars_end(spaces).str.len_chars()) + ")",
        indented=anywhere(r"(?:^|[\r\n])\s*\([^\r\n]*[\r\n]\s*\("),
        stepped=20 * counted(r"\([^\s()]+[ \t]*[\r\n]") > counted(r"\)[ \t]*[\r\n]+[ \t]"),
        padded=anywhere(r"\) \)\)"),
        tabs=anywhere(r"[\r\n]\t"),
        returns=anywhere(r"\r\n"),
    )
    return frame.with_columns(close=pl.when(pl.col("open").is_not_null()).then("close"))


def lay_out(
    forest: PhraseForest, labels: pl.Series, forms: pl.Series, example: pl.DataFrame, reshaped: Mask
) -> pl.Series:
    """The text of each tree of the forest. `example` and `reshaped` have a row for each graph.

    A leaf without a label is written bare.
    """
    needs_top = pl.Series(_needs_top(forest))
    example = example.with_columns(
        pl.col(name).fill_null(pl.when(needs_top).then(pl.lit(bracket)).otherwise(pl.lit("")))
        for name, bracket in (("open", "( "), ("close", ")"))
    )
    is_bare = (labels == "") & forms.is_not_null()
    nodes = forms.zip_with(is_bare, "(" + labels + (" " + forms).fill_null(""))
    closers = _after(forest, example, is_bare.to_numpy()).scatter(
        np.flatnonzero(forest.is_phrase), ""
    )
    pieces = _before(forest, labels.str.len_chars().to_numpy(), example) + nodes + closers
    rows = pl.DataFrame({"tree": forest.trees, "node": nodes, "piece": pieces})[1:]
    trees = rows.group_by("tree", maintain_order=True).agg("node", pl.col("piece").str.join(""))
    trees = trees.hstack(example.with_columns(reshaped=reshaped)[trees["tree"]])
    texts = trees.select(pl.concat_str("lead", "open", "piece", "close", "tail")).to_series()

    # Steps do not depend on the width of labels, so a tree that keeps its shape keeps its lines.
    has_bare = pl.Series(np.isin(trees["tree"], forest.trees[is_bare.to_numpy()]))
    is_plain = ~has_bare & ~pl.col("text").str.contains(r"\\[()]")
    kept = trees.with_row_index().filter(pl.col("stepped") & ~pl.col("reshaped") & is_plain)
    kept = kept.select(
        "index",
        pl.col("node").list.concat(pl.lit("")),
        gap=pl.col("text").str.replace_all(NODE, "\0").str.split("\0"),
    ).filter(pl.col("gap").list.len() == pl.col("node").list.len())
    spliced = (pl.col("gap") + pl.col("node")).str.join("")
    kept = kept.explode("gap", "node").group_by("index").agg(text=spliced)
    return texts.scatter(kept["index"], kept["text"])


def _needs_top(forest: PhraseForest) -> Mask:
    """The graphs with several nodes at the top, or with one that would pass for a top bracket."""
    tops = np.flatnonzero(forest.parents == 0)[1:]
    unlabelled = forest.is_phrase[tops] & (forest.shard.column("label")[forest.nodes[tops]] == 0)
    return np.bincount(forest.trees[tops], 1 + unlabelled, forest.shard.graph_count) > 1


def _before(forest: PhraseForest, widths: Ids, example: pl.DataFrame) -> pl.Series:
    """The space before the bracket of each row."""
    indented, stepped, padded, tabs, returns = (
        example[name].to_numpy()[forest.trees]
        for name in ("indented", "stepped", "padded", "tabs", "returns")
    )
    margins = example["open"].str.extract(r"([^\r\n]*)$").str.len_chars().fill_null(0).to_numpy()
    parents, is_phrase = forest.parents, forest.is_phrase
    is_eldest = (parents == np.arange(len(parents)) - 1) & (parents > 0)
    follows_phrase = np.roll(forest.depths, 1) > forest.depths
    has_phrase = mask_of(parents[~forest.is_word], len(parents))[parents] & (parents > 0)
    breaks = indented & ~stepped & has_phrase & ~is_eldest
    breaks |= indented & (stepped | (parents == 0)) & (is_phrase | follows_phrase)
    columns = margins[forest.trees] + _over_ancestors(parents, np.where(stepped, STEP, widths + 2))

    tab_count = columns // TAB * tabs * breaks
    spaces = np.where(breaks, columns - TAB * tab_count, 1)
    ends = pl.Series(["", "\n", "\r\n"]).gather(breaks * (1 + returns))
    space = ends + repeated("\t", tab_count) + repeated(" ", spaces)
    space = repeated(" ", padded & breaks & (is_eldest | ~follows_phrase)) + space
    return space.scatter(np.flatnonzero(run_starts(forest.trees[1:])) + 1, "")


def _over_ancestors(parents: Ids, widths: Ids) -> Ids:
    """For each row, the sum of its ancestors' widths: each counts up to its last descendant.

    >>> _over_ancestors(np.array([0, 0, 1, 2, 1]), np.array([0, 3, 4, 9, 9])).tolist()
    [0, 0, 3, 7, 3]
    """
    lasts = over_subtrees(parents, np.arange(len(parents)), np.maximum)
    ended = np.bincount(lasts, widths, len(parents)).astype(int)
    return np.roll(np.cumsum(widths - ended), 1)


def _after(forest: PhraseForest, example: pl.DataFrame, is_bare: Mask) -> pl.Series:
    """The brackets that close after each leaf."""
    enclosing = np.maximum(forest.depths - np.roll(forest.depths, -1), 0)
    padded = example["padded"].to_numpy()[forest.trees]
    return (
        repeated(")", ~is_bare) + repeated(" ", padded & (enclosing > 0)) + repeated(")", enclosing)
    )
